# shellcheck shell=bash
# shellcheck disable=SC2030,SC2031 # subshells keep the usual server's variables as they are
# Servers of PostgreSQL 11 and 18 beside server.bash's own. Call releases_stop in teardown_file.

# Sets ON_11 and ON_18 to the start of a connection string each, or skips the test.
releases_start() {
    local release found
    for release in 11 18; do
        if [[ ! -e $BATS_FILE_TMPDIR/server$release ]]; then
            found=$("$BUILD/tools/resolve_build" "release:$release" 3>&-) ||
                skip 'PostgreSQL 11 and 18 are not to be had'
            (
                TEST_PG_BINDIR=$(sed -n 's/^bindir=//p' <<<"$found")
                export TEST_PG_BINDIR
                server_start
                printf '%s\n' "$SERVER_DIR" "$SERVER_BINDIR" >"$BATS_FILE_TMPDIR/server$release"
            )
        fi
        printf -v "ON_$release" 'host=%s' "$(head -n 1 "$BATS_FILE_TMPDIR/server$release")"
    done
}

releases_stop() {
    local file
    for file in "$BATS_FILE_TMPDIR"/server1[18]; do
        [[ ! -e $file ]] || (
            { read -r SERVER_DIR && read -r SERVER_BINDIR; } <"$file"
            server_stop
        )
    done
}

# Usage: on CONNINFO [PSQL_OPTION]... Runs SQL from its input or its options, and prints bare rows.
on() {
    PGOPTIONS='-c client_min_messages=error' \
        "$SERVER_BINDIR/psql" -X -A -t -q -v ON_ERROR_STOP=1 -d "$@"
}

# Usage: empty_out CONNINFO. Far quicker than a new database.
empty_out() {
    on "$1" -c 'DROP SCHEMA IF EXISTS public, "odd ""one" CASCADE; CREATE SCHEMA public'
}
