#!/usr/bin/env bats
# `partbench run` on a running server: through a real PgBouncer, and how its databases are copied.

bats_require_minimum_version 1.5.0
load common
load dump

# Usage: pooler_start PORT DATABASES_LINE
pooler_start() {
    cat >"$SERVER_DIR/$1.ini" <<END
[databases]
$2
[pgbouncer]
unix_socket_dir = $SERVER_DIR
listen_port = $1
auth_type = trust
auth_file = $SERVER_DIR/users
pool_mode = transaction
ignore_startup_parameters = options
query_wait_timeout = 30
pidfile = $SERVER_DIR/$1.pid
logfile = $SERVER_DIR/$1.log
END
    chmod a+r "$SERVER_DIR/$1.ini"
    as_server_owner "$PGBOUNCER" -d -q "$1.ini" 3>&-
    eventually test -S "$SERVER_DIR/.s.PGSQL.$1" -a -s "$SERVER_DIR/$1.pid"
}

setup_file() {
    PGBOUNCER=$(PATH=$PATH:/usr/sbin command -v pgbouncer) || skip "no pgbouncer: run 'make deps'"
    server_start
    echo '"postgres" ""' >"$SERVER_DIR/users"
    chmod a+r "$SERVER_DIR/users"
    pooler_start 6001 "* = host=$SERVER_DIR"
    pooler_start 6002 "postgres = host=$SERVER_DIR"
    pooler_start 6003 "* = host=$SERVER_DIR dbname=postgres"
    dump_of shop >"$BATS_FILE_TMPDIR/dump.sql" <<<'CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)'
    sql 'DROP DATABASE shop'
}

teardown_file() {
    local file
    for file in "${SERVER_DIR:-/nowhere}"/600?.pid; do
        [[ -s $file ]] || continue
        pooler_stop "$(<"$file")"
    done
    server_stop
}

setup() {
    work_open
    echo 'UPDATE t SET id = 1 WHERE id = 1' >script.sql
}

teardown() {
    work_close
}

# Usage: through PORT [OPTION]...
through() {
    bench_setup --setup "$BATS_FILE_TMPDIR/dump.sql" --script script.sql --protocol extended \
        --build "postgresql://postgres@/postgres?host=$SERVER_DIR&port=$1" "${@:2}"
}

server_is_clean() {
    same "$(sql "SELECT count(*), to_regclass('t') FROM pg_database")" '3|'
}

@test "through a transaction pool, locks are counted truly and server CPU is not claimed" {
    run -0 through 6001 --rounds 2
    same "$(csv out/evidence.csv value kind=locks name=relation)" 2
    lacks "$output" 'Server CPU'
    server_is_clean
    run -2 through 6001 --metric server-cpu
    contains "$output" 'the CPU that a running server uses cannot be read'
}

@test "a setting that the pooler drops is refused" {
    run -2 through 6001 --set work_mem=9MB
    contains "$output" 'A pooler does not pass on the settings'
}

@test "a pooler that does not lead to our own database is refused before the setup runs" {
    local port
    for port in 6002 6003; do
        run -2 through "$port"
        contains "$output" "the pooler gives no way to partbench's own database"
        server_is_clean
    done
}

@test "a database is copied without flooding the WAL, and takes no ICU from the template" {
    (($(sql 'SHOW server_version_num') >= 150000)) || skip 'older servers always copy files'
    local before locale=daticulocale
    (($(sql 'SHOW server_version_num') < 170000)) || locale=datlocale
    if sql "SELECT 'a' COLLATE \"en-x-icu\""; then
        sql "UPDATE pg_database SET datlocprovider = 'i', $locale = 'en' WHERE datname = 'template0'"
    fi
    checking "'B' < 'a'" >script.sql
    before=$(sql 'SELECT pg_current_wal_insert_lsn()')
    run -0 through 5432 --locale C
    # One logged copy of an empty database is over 4 MB.
    holds "$(sql "SELECT pg_current_wal_insert_lsn() - '$before'") < 3000000"
}
