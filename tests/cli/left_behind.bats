#!/usr/bin/env bats
# What a run leaves on the machine when it is stopped or killed, and what others can read meanwhile.
# shellcheck disable=SC2016 # the shells that these tests start expand the variables

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
}

teardown() {
    touch marks/go
    work_close
}

# Prints a shell command that notes its id in the given file of marks/, and waits for marks/go.
waiter() {
    echo "sh -c 'echo \$\$ >$WORK/marks/$1; while [ -d $WORK -a ! -e $WORK/marks/go ]; do sleep 0.1; done'"
}

# Prints the shared memory that a process has mapped: System V ids, and files in /dev/shm.
segments_of() {
    awk '$6 ~ /^\/SYSV/ { print $5 } $6 ~ /^\/dev\/shm\/PostgreSQL/ { print $6 }' "/proc/$1/maps" | LC_ALL=C sort -u
}

# Usage: are_released SEGMENTS. There must be one of each kind.
are_released() {
    local segment
    [[ $1 == /dev/shm/*$'\n'[0-9]* ]] || return
    for segment in $1; do
        [[ ! -e $segment ]] && awk -v id="$segment" '$2 == id { exit 1 }' /proc/sysvipc/shm || return
    done
}

# Starts a run with an empty cache, and sets BACKEND and SEGMENTS while initdb bootstraps its cluster.
catch_bootstrap() {
    rm -rf out cache
    PARTBENCH_CACHE=$WORK/cache bench_start
    until has_ended "$BENCH_PID"; do
        BACKEND=$(sed -n '1s/^-//p' tmp/partbench-data.*/server.*/data/postmaster.pid 2>/dev/null)
        # The backends that only try out settings end at once.
        grep -qsa -e --boot "/proc/$BACKEND/cmdline" && ! grep -qsa -e -x0 "/proc/$BACKEND/cmdline" &&
            SEGMENTS=$(segments_of "$BACKEND") && [[ $SEGMENTS == /dev/shm/* ]] && return
    done
    return 1
}

@test "a stop or a kill during initdb leaves no shared memory" {
    [[ -e /proc/sysvipc/shm ]] || skip 'segments are found through /proc'
    local ending
    for ending in '130 TERM' '137 KILL'; do
        eventually catch_bootstrap
        # shellcheck disable=SC2086 # a status and a signal
        bench_end $ending
        eventually nothing_is_left "$BACKEND"
        are_released "$SEGMENTS"
    done
}

@test "a killed postmaster leaves no shared memory, and no stuck backend whatever its name" {
    [[ -e /proc/sysvipc/shm ]] || skip 'stray backends are found through /proc'
    wrap_build renamed 'exec "$0-2" "$@"'
    ln -s "$PG_BIN/postgres" renamed/bin/postgres-2
    # One backend gets stuck, and the other sees the postmaster go.
    printf '%s\n' '\if :client_id = 0' "$(hold)" '\else' 'SELECT pg_sleep(600);' '\endif' >hold.sql
    bench_start --build "renamed=$WORK/renamed" --script hold.sql --rounds 1
    await_hold
    local backend segments data bystander
    backend=$(<marks/held)
    same "$(<"/proc/$backend/comm")" postgres-2
    segments=$(segments_of "$backend")
    data=$(readlink "/proc/$backend/cwd")
    SERVER_DIR=$data as_server_owner sh -c "$(waiter bystander)" 3>&- &
    eventually test -s marks/bystander
    bystander=$(<marks/bystander)
    kill -STOP "$backend"
    kill -KILL "$(head -n 1 "$data/postmaster.pid")"
    bench_end 3
    has_ended "$backend"
    are_released "$segments"
    run ! has_ended "$bystander"
}

# bats test_tags=posix
@test "what an action or a setup runs does not outlive kill -9" {
    printf '\\! %s &\n\\! %s\n' "$(waiter background)" "$(waiter foreground)" >shell.sql
    echo 'SELECT 1' >query.sql
    local use
    for use in --during --setup; do
        rm -rf out marks/*
        bench_start "$use" shell.sql --script query.sql --parts 0 --rounds 1
        eventually test -s marks/background -a -s marks/foreground
        bench_end 137 KILL
        eventually nothing_is_left "$(<marks/background)" "$(<marks/foreground)"
    done
}

@test "what an action leaves in the background ends with the run" {
    printf '\\! %s &\n\\! until [ -s %s ]; do sleep 0.1; done\n' "$(waiter background)" \
        "$WORK/marks/background" >shell.sql
    run -0 bench --during shell.sql --parts 0 --rounds 1
    nothing_is_left "$(<marks/background)"
}

# Usage: readable_with TEXT FOLDER. Prints the files that hold it, and that any user can read by name.
readable_with() {
    find "$2" -type d ! -perm -001 -prune -o -type f -perm -004 -exec grep -l "$1" {} + || true
}

@test "other users cannot read what the cache keeps of a setup" {
    umask 022
    cat >setup.sql <<'SQL'
CREATE TABLE t AS SELECT 'confidential' AS a;
DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET app.key = confidential', current_database()); END $$;
SQL
    echo 'SELECT 1' >query.sql
    PARTBENCH_CACHE=$WORK/cache run -0 bench --setup setup.sql --script query.sql --parts 0 --rounds 1
    grep -rq confidential cache
    same "$(readable_with confidential cache)" ''
}

@test "other users cannot read the copies of a setup and an action" {
    umask 022
    printf '%s\n' "CREATE TABLE t AS SELECT 'confidential' AS a;" "\\! $(waiter setup)" >setup.sql
    printf '%s\n' "\\echo confidential" "\\! rm $WORK/marks/go; $(waiter action)" >action.sql
    echo 'SELECT 1' >query.sql
    bench_start --setup setup.sql --during action.sql --script query.sql --parts 0 --rounds 1
    local step
    for step in setup action; do
        eventually test -s "marks/$step"
        grep -rq confidential tmp
        same "$(readable_with confidential tmp)" ''
        [[ $step == action ]] || touch marks/go
    done
    bench_end 130 TERM
}

@test "the suite ends a test that hangs, with its daemons, even as a background job" {
    [[ -d /proc/self ]] || skip 'only Linux lets us adopt a daemon'
    printf '#!/bin/sh\n%s\n' "echo ok 1; echo ok 2
        sh -c 'kill -INT \$\$' || echo ok 3
        setsid $(waiter daemon) &
        trap '' INT TERM; $(waiter stuck)" >hangs
    chmod +x hangs
    TEST_TIME_LIMIT=2 bash "$PARTBENCH_DATA/mk/test.sh" '' ./hangs >printed 3>&- &
    local ended=0
    wait $! || ended=$?
    contains "$(<printed)" 'test 4 of ./hangs took longer than 2 s'
    contains "$(<printed)" '3 passed, 1 failed'
    same "$ended" 1
    nothing_is_left "$(<marks/daemon)" "$(<marks/stuck)"
}
