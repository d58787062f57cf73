# shellcheck shell=bash
# What the tests of `partbench run` share.

load server
# shellcheck source=../../scripts/shell/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/shell/common.sh"

# One cache for the whole suite, so that tables are built once.
export PARTBENCH_CACHE=${PARTBENCH_CACHE:-$BATS_SUITE_TMPDIR/cache}
# A fetched release runs only where it is, so the servers' account must get through to it.
chmod a+x "$BATS_RUN_TMPDIR" "$BATS_SUITE_TMPDIR"

# Most of a small run's time goes on copying clusters, which is far quicker in memory.
fast_folder() {
    local free
    free=$(df -Pk /dev/shm 2>/dev/null | awk 'NR == 2 { print $4 }')
    if [[ -w /dev/shm && ${free:-0} -gt 2000000 ]] && ! grep -qs ' /dev/shm .*noexec' /proc/mounts; then
        echo /dev/shm
    else
        echo /tmp
    fi
}

# Enters a new folder, $WORK, that the servers' account can reach. Runs keep their scratch folders
# in $WORK/tmp, which tells their servers from anyone else's, and backends may write in $WORK/marks.
work_open() {
    PG_BIN=${PG_BIN:-$(pg_bindir)}
    WORK=$(cd "$(mktemp -d "$(fast_folder)/partbench-test.XXXXXX")" && pwd -P)
    mkdir "$WORK/tmp" "$WORK/marks"
    chmod 755 "$WORK"
    chmod 777 "$WORK/tmp" "$WORK/marks"
    cd "$WORK" || return
    # The same programs twice. A script can tell "marked" by a setting that leaves the tables alone.
    # shellcheck disable=SC2034 # for the tests
    PAIR=(--build "plain=$PG_BIN" --build "marked=$PG_BIN" --set marked:deadlock_timeout=7s)
}

work_close() {
    if [[ -n ${BENCH_PID:-} ]]; then
        kill -TERM "$BENCH_PID" || true
        wait "$BENCH_PID" || true
        cat "$WORK/err"
    fi
    cd / && rm -rf "$WORK"
}

# Sets BENCH to a `partbench run` command that is small in whatever way the arguments leave open.
bench_command() {
    local given=" $* "
    BENCH=(env "TMPDIR=${BENCH_TMPDIR:-$WORK/tmp}" "$PARTBENCH" run)
    if [[ $given != *' --resume '* ]]; then
        BENCH+=(--time 0.1 --rounds 2 --no-plots --define rows=1000)
        [[ $given == *' --build '* ]] || BENCH+=(--build "plain=$PG_BIN")
        [[ $given == *' --parts '* ]] || BENCH+=(--parts 4)
        [[ $given == *' --clients '* ]] || BENCH+=(--clients 2)
        [[ $given == *' --scheme '* || $given == *' --setup '* ]] || BENCH+=(--scheme hash)
        [[ $given == *' --workload '* || $given == *' --script '* ]] || BENCH+=(--workload select)
        [[ $given == *' --out '* ]] || BENCH+=(--out out)
    fi
    BENCH+=("$@")
}

bench() {
    bench_command "$@"
    "${BENCH[@]}" 3>&-
}

# The same in the background, with its output in $WORK/printed and $WORK/err.
bench_start() {
    bench_command "$@"
    "${BENCH[@]}" >"$WORK/printed" 2>"$WORK/err" 3>&- &
    BENCH_PID=$!
}

# Usage: bench_end STATUS [SIGNAL]. Waits for that run, and checks its exit status.
bench_end() {
    local ended=0
    [[ -z ${2:-} ]] || kill "-$2" "$BENCH_PID"
    eventually has_ended "$BENCH_PID" || return
    wait "$BENCH_PID" || ended=$?
    BENCH_PID=''
    cat "$WORK/err"
    same "$ended" "$1"
}

# Repeats a command until it succeeds. The limit only keeps a failure from hanging the suite.
eventually() {
    local deadline=$((SECONDS + 90))
    until "$@"; do
        if ((SECONDS > deadline)); then
            echo "never came true: $*" >&2
            return 1
        fi
        sleep 0.03
    done
}

# A container may have nobody to collect an orphan, so a zombie counts.
has_ended() {
    local state
    state=$(ps -o stat= -p "$1") || return 0
    [[ $state == *Z* ]]
}

# Usage: pooler_stop PID. PgBouncer has no signal that always ends it at once, except this.
pooler_stop() {
    kill -KILL "$1"
    eventually has_ended "$1"
}

same() {
    [[ $1 == "$2" ]] && return
    printf 'got:\n%s\nexpected:\n%s\n' "$1" "$2" >&2
    return 1
}

contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'no "%s" in:\n%s\n' "$2" "$1" >&2
    return 1
}

lacks() {
    [[ $1 != *"$2"* ]] && return
    printf '"%s" in:\n%s\n' "$2" "$1" >&2
    return 1
}

# Usage: holds 'AWK CONDITION', for figures with fractions.
holds() {
    LC_ALL=C awk "BEGIN { exit !($1) }" && return
    printf 'not true: %s\n' "$1" >&2
    return 1
}

# Prints the text with one space for each run of white space, since reports are folded and aligned.
unfolded() {
    tr -s ' \n' '  ' <<<"$1"
}

# Usage: summary COLUMN,... [COLUMN=VALUE]... As csv on out/summary.csv, sorted and on one line.
summary() {
    csv out/summary.csv "$@" | LC_ALL=C sort | paste -s -d , -
}

# Usage: ratios COLUMN,... [COLUMN=VALUE]... The same for out/ratios.csv.
ratios() {
    csv out/ratios.csv "$@" | LC_ALL=C sort | paste -s -d , -
}

# Usage: evidence KIND NAME [COLUMN=VALUE]... Prints the values of that fact, on one line.
evidence() {
    csv out/evidence.csv value "kind=$1" "name=$2" "${@:3}" | paste -s -d , -
}

# Skips the test unless each of those PostgreSQL releases can be had.
needs_releases() {
    local release
    for release; do
        "$BUILD/tools/resolve_build" "release:$release" >/dev/null 3>&- ||
            skip "PostgreSQL $release is not to be had"
    done
}

# Prints a statement that runs the given PL/pgSQL on the build "marked" only.
on_marked() {
    echo "DO \$do\$ BEGIN IF current_setting('deadlock_timeout') = '7s' THEN $1; END IF; END \$do\$;"
}

# Prints PL/pgSQL that has the backend run a shell command, in which $PPID is that backend.
in_shell() {
    echo "COPY (SELECT WHERE false) TO PROGRAM '$1'"
}

# Prints a statement that puts its backend's id in marks/held, and waits until marks/go exists.
hold() {
    echo "DO \$do\$ BEGIN IF (pg_stat_file('$WORK/marks/go', true)).size IS NULL THEN
        COPY (SELECT pg_backend_pid()) TO '$WORK/marks/held';
        WHILE (pg_stat_file('$WORK/marks/go', true)).size IS NULL LOOP
            PERFORM pg_sleep(0.02);
        END LOOP; END IF; END \$do\$;"
}

await_hold() {
    eventually test -s "$WORK/marks/held"
}

# Prints the ids of this test's postmasters, then those of their children.
own_servers() {
    ps -A -ww -o pid= -o ppid= -o args= | FOLDER="$WORK/tmp/" awk '
        { parent[$1] = $2 }
        index($0, "-D " ENVIRON["FOLDER"]) { own[$1]; print $1 }
        END { for (pid in parent) if (parent[pid] in own) print pid }'
}

# Whether this test's runs have left no server, none of the given processes, and no scratch folder.
nothing_is_left() {
    local pid
    for pid; do
        has_ended "$pid" || return
    done
    [[ -z $(own_servers) && -z $(ls -A "$WORK/tmp") ]]
}

# Makes a build in the given folder whose server first runs the given shell command.
wrap_build() {
    mkdir -p "$1/bin"
    ln -sf "$PG_BIN/initdb" "$PG_BIN/psql" "$1/bin"
    printf '#!/bin/sh\n%s\nexec "%s/postgres" "$@"\n' "$2" "$PG_BIN" >"$1/bin/postgres"
    chmod 755 "$1" "$1/bin" "$1/bin/postgres"
}
