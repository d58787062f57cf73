# shellcheck shell=bash
# A throw-away PostgreSQL server for bats: server_start in setup_file, server_stop in teardown_file.

# Prints the bin folder of the machine's newest PostgreSQL server, or $TEST_PG_BINDIR.
pg_bindir() {
    if [[ -n ${TEST_PG_BINDIR:-} ]]; then
        printf '%s\n' "$TEST_PG_BINDIR"
        return
    fi
    local folder version best='' best_version=0
    # Debian, Red Hat and Homebrew all keep the server off PATH.
    for folder in "$(dirname "$(command -v postgres || echo /nowhere/postgres)")" \
        "$(pg_config --bindir 2>/dev/null)" /usr/lib/postgresql/*/bin /usr/pgsql-*/bin \
        /usr/local/pgsql/bin /{opt/homebrew,usr/local}/opt/postgresql*/bin; do
        # A folder of links to only some of the programs will not do.
        [[ -x $folder/postgres && -x $folder/initdb && -x $folder/psql && -x $folder/pgbench ]] ||
            continue
        version=$("$folder/postgres" --version)
        [[ $version =~ [0-9]+ ]] || continue
        if ((BASH_REMATCH[0] > best_version)); then
            best=$folder best_version=${BASH_REMATCH[0]}
        fi
    done
    if [[ -z $best ]]; then
        echo "no PostgreSQL server found: run 'make deps', or set TEST_PG_BINDIR" >&2
        return 1
    fi
    printf '%s\n' "$best"
}

# PostgreSQL refuses to run as root. The folder changes because nobody may not read ours.
as_server_owner() (
    cd "$SERVER_DIR" || exit
    if ((EUID != 0)); then
        "$@"
    elif command -v setpriv >/dev/null; then
        setpriv --reuid="$(id -u nobody)" --regid="$(id -g nobody)" --clear-groups "$@"
    else
        # shellcheck disable=SC2016 # the inner shell expands them
        su -m nobody -c 'exec "$0" "$@"' "$@"
    fi
)

# Usage: server_start [SERVER_OPTION]..., such as `server_start -c max_connections=20`.
# The server listens only on a socket in $SERVER_DIR, and logs to $SERVER_DIR/log.
server_start() {
    local bin option options=''
    bin=$(pg_bindir) || return
    # Not $TMPDIR: a socket's path must be short, and nobody must be able to reach it.
    SERVER_DIR=$(mktemp -d /tmp/partbench-test.XXXXXX) || return
    unset PGHOSTADDR PGSERVICE PGOPTIONS PGDATA
    export SERVER_DIR SERVER_BINDIR=$bin
    export PGHOST=$SERVER_DIR PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
    ((EUID != 0)) || chown nobody "$SERVER_DIR"
    for option in -k "$SERVER_DIR" -c listen_addresses= -c fsync=off "$@"; do
        options+=" '${option//\'/\'\\\'\'}'"
    done
    # bats waits for whoever holds descriptor 3, so the server must not inherit it.
    if ! {
        as_server_owner "$bin/initdb" -D data -U "$PGUSER" -A trust -E UTF8 --no-locale --no-sync &&
            as_server_owner "$bin/pg_ctl" start -w -D data -l log -o "$options"
    } >"$SERVER_DIR/start.log" 2>&1 3>&-; then
        cat "$SERVER_DIR/start.log" "$SERVER_DIR/log" >&2 || true
        server_stop
        return 1
    fi
}

# Stops the server and removes its folder. Does nothing when there is none.
server_stop() {
    [[ -n ${SERVER_DIR:-} && -d $SERVER_DIR ]] || return 0
    if [[ -f $SERVER_DIR/data/postmaster.pid ]]; then
        as_server_owner "$SERVER_BINDIR/pg_ctl" stop -w -m immediate -D data >/dev/null || true
    fi
    rm -rf "$SERVER_DIR"
    unset SERVER_DIR
}

# Runs SQL, and prints its rows bare with | between the columns.
sql() {
    "$SERVER_BINDIR/psql" -X -A -t -q -v ON_ERROR_STOP=1 -c "$1"
}
