#!/usr/bin/env bats
# The load through a real PgBouncer, whose pools have room for two backends.

bats_require_minimum_version 1.5.0
load common
load benchmark

setup_file() {
    local program
    program=$(PATH=$PATH:/usr/sbin command -v pgbouncer) || skip "no pgbouncer: run 'make deps'"
    server_start
    sql 'CREATE TABLE t (client int)'
    echo '"postgres" ""' >"$SERVER_DIR/users"
    cat >"$SERVER_DIR/pooler.ini" <<END
[databases]
by_session = host=$SERVER_DIR dbname=postgres pool_mode=session
by_transaction = host=$SERVER_DIR dbname=postgres pool_mode=transaction
[pgbouncer]
unix_socket_dir = $SERVER_DIR
listen_port = 6432
auth_type = trust
auth_file = $SERVER_DIR/users
default_pool_size = 2
; A client that is left queueing then fails its test soon.
query_wait_timeout = 30
pidfile = $SERVER_DIR/pooler.pid
logfile = $SERVER_DIR/pooler.log
END
    if [[ $("$program" --version) =~ ([0-9]+)\.([0-9]+) ]] &&
        ((BASH_REMATCH[1] > 1 || BASH_REMATCH[2] >= 21)); then
        echo 'max_prepared_statements = 0' >>"$SERVER_DIR/pooler.ini"
    fi
    chmod a+r "$SERVER_DIR/users" "$SERVER_DIR/pooler.ini"
    as_server_owner "$program" -d -q pooler.ini 3>&-
    eventually test -S "$SERVER_DIR/.s.PGSQL.6432" -a -s "$SERVER_DIR/pooler.pid"
}

teardown_file() {
    if [[ -s ${SERVER_DIR:-}/pooler.pid ]]; then
        pooler_stop "$(<"$SERVER_DIR/pooler.pid")"
    fi
    server_stop
}

setup() {
    TAKE_TURNS=$(cd "${BUILD:-build}/tools" && pwd)/take_turns
    cd "$BATS_TEST_TMPDIR" || return
    sql 'TRUNCATE t'
    echo 'INSERT INTO t VALUES (:client_id);' >insert.sql
}

# bats test_tags=threads
@test "more clients than a session pool has room for all finish" {
    for given in '-T 0.1' '-t 5' '-T 0.1 -j 3 -M prepared' '-t 5 -R 1000' '-t 5 -C'; do
        read -ra options <<<"$given"
        sql 'TRUNCATE t'
        run -0 "$PARTBENCH" load -p 6432 -f insert.sql -c 3 "${options[@]}" by_session
        same "$(sql 'SELECT count(DISTINCT client) FROM t')" 3
        [[ $output =~ processed:\ ([0-9]+) ]]
        same "${BASH_REMATCH[1]}" "$(sql 'SELECT count(*) FROM t')"
    done
}

@test "a built-in script's look at the tables takes no room in the pool" {
    "$SERVER_BINDIR/pgbench" -i -q
    run -0 "$PARTBENCH" load -p 6432 -c 5 -t 3 by_session
    same "$(sql 'SELECT count(*) FROM pgbench_history')" 15
}

@test "clients that must stay connected between turns are refused before the first" {
    export PGPORT=6432 PGDATABASE=by_session
    "$TAKE_TURNS" 0 '2,1,slice,SELECT 1'
    TAKE_TURNS_TIMEOUT=1 run -1 "$TAKE_TURNS" 0 '3,1,slice,SELECT 1'
    contains "$output" 'client 3 of 3'
    contains "$output" 'a pooler in session mode'
}

@test "prepared statements through a transaction pool name the cure, which works" {
    # Even an error that would otherwise be let pass, since it would leave a wrong tps.
    run -3 "$PARTBENCH" load -p 6432 -f insert.sql -c 3 -t 5 -M prepared --continue-on-error by_transaction
    contains "$(unfolded "$output")" 'prepared statement "p0"'
    contains "$(unfolded "$output")" 'max_prepared_statements'
    sql 'TRUNCATE t'
    "$PARTBENCH" load -p 6432 -f insert.sql -c 3 -t 5 --protocol extended by_transaction
    same "$(sql 'SELECT count(*) FROM t')" 15
}

@test "a statement that the backend has lost names the cure, and the script's own does not" {
    printf '%s\n' 'SELECT 1;' 'DEALLOCATE ALL;' >lost.sql
    run -3 "$PARTBENCH" load -f lost.sql -M prepared
    contains "$(unfolded "$output")" 'prepared statement "p0" does not exist'
    contains "$(unfolded "$output")" '--protocol extended'
    echo 'EXECUTE own;' >own.sql
    run -3 "$PARTBENCH" load -f own.sql -M prepared
    lacks "$output" 'pooler'
}
