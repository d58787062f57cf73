#!/usr/bin/env bats
# A postgresql:// build: partbench is a guest there, and leaves no trace.

bats_require_minimum_version 1.5.0
load common

# Each character that means something in a URI, a connection string or .pgpass.
PASSWORD=$'sesame @:/?%&\'\\ open'
ENCODED='sesame%20%40%3A%2F%3F%25%26%27%5C%20open'

setup_file() {
    server_start -c max_connections=20 -c max_locks_per_transaction=10
    sql "CREATE ROLE guest LOGIN CREATEDB PASSWORD \$p\$$PASSWORD\$p\$;
         CREATE ROLE curious LOGIN CREATEDB PASSWORD 'what?sesame';
         CREATE ROLE humble LOGIN"
    printf 'local all %s\n' 'guest,curious scram-sha-256' 'all trust' >"$SERVER_DIR/data/pg_hba.conf"
    sql 'SELECT pg_reload_conf()'
    eventually asks_for_password
}

teardown_file() {
    server_stop
}

asks_for_password() {
    ! PGUSER=guest "$SERVER_BINDIR/psql" -X -w -c ''
}

setup() {
    work_open
    BEFORE=$(server_state)
}

teardown() {
    work_close
}

uri() {
    echo "postgresql://${1:-postgres}@/postgres?host=$SERVER_DIR"
}

server_state() {
    sql "SELECT datname FROM pg_database
         UNION ALL SELECT name || '=' || setting FROM pg_settings
         UNION ALL SELECT name || '=' || setting FROM pg_file_settings
         UNION ALL SELECT setconfig::text FROM pg_db_role_setting
         UNION ALL SELECT rolname FROM pg_roles
         UNION ALL SELECT relname FROM pg_class WHERE oid >= 16384
         UNION ALL SELECT pg_postmaster_start_time()::text ORDER BY 1"
}

has_sessions() {
    [[ $(sql "SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'
              AND ${2:-true} OR pid = pg_backend_pid()") == "$1" ]]
}

is_as_before() {
    diff <(echo "$BEFORE") <(server_state)
    eventually has_sessions 0
}

@test "a run leaves the server's databases and settings as they were" {
    echo "SELECT 1 / (current_setting('work_mem') = '9MB')::int;" >check.sql
    run -0 bench --build "$(uri)" --workload insert,check.sql --set work_mem=9MB
    same "$(summary workload,status,rounds)" 'check ok 2,insert ok 2'
    is_as_before
}

@test "so does Ctrl-C, however often it is pressed, and the run can go on" {
    { echo "SET application_name = 'disguised';" && hold; } >hold.sql
    bench_start --build "$(uri)" --workload select,hold.sql --rounds 1
    await_hold
    until has_ended "$BENCH_PID"; do
        kill -INT "$BENCH_PID" || true
    done
    bench_end 130
    is_as_before

    touch marks/go
    run -0 bench --resume out
    same "$(summary status)" ok,ok
    is_as_before
}

@test "so does SIGTERM while the tables are being built" {
    hold >setup.sql
    echo 'SELECT 1;' >query.sql
    bench_start --build "$(uri)" --setup setup.sql --script query.sql --parts 0
    await_hold
    bench_end 130 TERM
    is_as_before
}

@test "a crash of the server marks the cell, and our databases still go" {
    # shellcheck disable=SC2016 # the backend's shell expands it
    echo "$(in_shell 'kill -KILL $PPID');" >crash.sql
    run -3 bench --build "$(uri)" --script crash.sql --clients 1
    same "$(summary status)" crashed
    is_as_before
}

@test "databases that a killed run left are named, and not touched" {
    sql 'CREATE DATABASE partbench_0123456789ab_1'
    run -2 bench --build "$(uri)" --clients 100
    sql 'DROP DATABASE partbench_0123456789ab_1'
    contains "$output" 'DROP DATABASE partbench_0123456789ab_1'
}

@test "too little room is refused, with the setting and the value that it needs" {
    run -2 bench --build "$(uri)" --clients 30
    contains "$output" 'max_connections = 32'
    run -2 bench --build "$(uri)" --parts 1000
    contains "$output" 'max_locks_per_transaction = 202'
    [[ ! -e out ]]
    is_as_before
}

@test "whatever would reach beyond our own database is refused" {
    run -2 bench --build "$(uri)" --set shared_buffers=1GB
    contains "$output" 'never reconfigures'
    echo "ALTER SYSTEM SET work_mem = '9MB';" >setup.sql
    echo 'SELECT 1;' >query.sql
    run -2 bench --build "$(uri)" --setup setup.sql --script query.sql
    contains "$output" 'ALTER SYSTEM'
    run -2 bench --build "$(uri humble)"
    contains "$output" CREATEDB
    is_as_before
}

@test "a password may come from PGPASSWORD or .pgpass" {
    PGPASSWORD=$PASSWORD run -0 bench --build "$(uri guest)" --rounds 1
    lacks "$output" sesame

    # Only for the URI's database, as people write it.
    local escaped=${PASSWORD//\\/\\\\}
    (umask 077 && printf '*:*:postgres:guest:%s\n' "${escaped//:/\\:}" >pgpass)
    PGPASSFILE=$WORK/pgpass run -0 bench --build "$(uri guest)" --rounds 1 --out second
    lacks "$output" sesame
    run -1 grep -r sesame out second
    is_as_before
}

@test "a password in the URI reaches neither psql's nor pgbench's command line, nor a file" {
    # Each of the two lists the command lines of partbench and of its children, while it runs.
    cat >look.sh <<SH
ps -A -ww -o pid= -o ppid= -o args= | awk -v run="\$(cat $WORK/pid)" '\$1 == run || \$2 == run' >>$WORK/seen
SH
    printf '%s\n' "\\! until [ -s $WORK/pid ]; do sleep 0.02; done; sh $WORK/look.sh" \
        'CREATE TABLE t ();' >setup.sql
    printf '%s\n' "\\shell sh $WORK/look.sh" '\sleep 100 ms' 'SELECT FROM t;' >query.sql
    bench_start --build "$(uri "guest:$ENCODED")" --setup setup.sql --script query.sql --parts 0 \
        --driver pgbench --pgbench "$PG_BIN/pgbench" --rounds 1 --clients 1
    echo "$BENCH_PID" >pid
    bench_end 0
    same "$(summary status)" ok
    grep -q 'psql .*guest' seen
    grep -q 'pgbench .*-T.*guest' seen
    run -1 grep -r sesame seen out err printed
    is_as_before
}

@test "an interrupted run keeps no password, in any form that libpq takes" {
    echo 'SELECT pg_sleep(600);' >sleep.sql
    export PARTBENCH_CACHE=$WORK/cache
    bench_start --build "$(uri 'curious:what?sesame')" --build "$(uri curious)&password=what?sesame" \
        --script sleep.sql --clients 1
    eventually has_sessions 1 "wait_event = 'PgSleep'"
    lacks "$(ps -ww -o args= -p "$BENCH_PID")" sesame
    bench_end 130 INT
    run -1 grep -r sesame out err printed cache
    run -2 bench --resume out
    contains "$output" PGPASSWORD
    is_as_before
}

@test "a wrong or malformed password is not repeated" {
    local password
    for password in wrong-sesame 'sesame%zz' 'sesame@sesame' 'sesame/sesame'; do
        run -2 bench --build "$(uri "guest:$password")"
        lacks "$output" sesame
    done
}
