#!/usr/bin/env bats
# Machines and servers that lack something: containers, managed servers, other compilers.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
}

teardown() {
    server_stop
    work_close
}

# Usage: stand_in NAME COMMANDS. Puts a program first on PATH.
stand_in() {
    mkdir -p "$WORK/bin"
    printf '#!/bin/sh\n%s\n' "$2" >"$WORK/bin/$1"
    chmod 755 "$WORK/bin" "$WORK/bin/$1"
    PATH=$WORK/bin:$PATH
}

@test "a running server that refuses to give its WAL position loses only that figure" {
    server_start
    # partbench's databases are copies of template0.
    sql 'ALTER DATABASE template0 ALLOW_CONNECTIONS true'
    PGDATABASE=template0 sql 'REVOKE EXECUTE ON FUNCTION pg_current_wal_insert_lsn FROM PUBLIC'
    sql 'CREATE ROLE guest LOGIN CREATEDB'
    uri="postgresql://guest@/postgres?host=$SERVER_DIR"
    run -0 bench --build "a=$uri" --build "b=$uri" --workload update
    same "$(summary status)" ok,ok
    same "$(csv out/summary.csv wal_bytes | tr -d ' \n')" ''
    same "$(evidence wal bytes)" ''
    holds "$(summary tps build=a) > 0"
    grep -q 'permission denied for function pg_current_wal_insert_lsn' "$SERVER_DIR/log"

    run -0 bench --build "a=$uri" --workload update --rate 200 --rounds 1 --out rated
    same "$(csv rated/summary.csv status)" ok
    same "$(csv rated/series.csv wal_bytes | tr -d ' \n')" ''
}

@test "a full /dev/shm is named, and is not called a full disk" {
    cat >full.sql <<'SQL'
DO $$ BEGIN RAISE 'could not resize shared memory segment "/PostgreSQL.1" to 4194304 bytes: No space left on device'; END $$;
SQL
    run -4 bench --script full.sql
    contains "$output" '/dev/shm, is full'
    contains "$(unfolded "$output")" '--shm-size'
    lacks "$output" disk
}

@test "perf's own reason for recording nothing is shown" {
    # shellcheck disable=SC2016 # the stand-in expands it
    stand_in perf 'echo "[ perf record: Woken up ]"; echo "no $1 for this kernel" >&2; exit 2'
    run -0 bench --profile
    contains "$(unfolded "$output")" 'there is no profile. It said: no record for this kernel'
    same "$(summary status)" ok
}

@test "a build whose debug information valgrind cannot read is told the cure" {
    stand_in valgrind 'echo "==1== Valgrind: debuginfo reader: Possibly corrupted debuginfo file."; exit 1'
    run bench --instructions
    [[ $(evidence instructions counter) != hardware ]] || skip 'this machine has hardware counters'
    same "$status" 3
    contains "$(unfolded "$output")" 'Compile it with -gdwarf-4'
}
