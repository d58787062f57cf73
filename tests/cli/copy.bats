#!/usr/bin/env bats
# COPY FROM STDIN in a script, checked against the rows that the server holds.

bats_require_minimum_version 1.5.0
load common
load benchmark

setup_file() {
    server_start
}

teardown_file() {
    server_stop
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    echo 'CREATE TABLE t (a int CHECK (a >= 0), b text);' >table.sql
    sql "SET client_min_messages = warning; DROP TABLE IF EXISTS t; $(<table.sql)"
}

# Usage: copy_script LINE... Prints a COPY of those lines.
copy_script() {
    printf '%s\n' 'COPY t FROM STDIN (FORMAT csv);' "$@" '\.'
}

# bats test_tags=threads,posix
@test "every row arrives, in every protocol, though the socket cannot take them at once" {
    copy_script '\rows 2000' '\set a :row + :client_id' ":a,$(printf '%0500d' 0)" >copy.sql
    copy_script "1,it's" '2,' >>copy.sql
    copy_script >>copy.sql
    for protocol in simple extended prepared; do
        sql 'TRUNCATE t'
        run -0 "$PARTBENCH" load -n -f copy.sql -M "$protocol" -c 2 -t 2
        same "$(sql 'SELECT length(b), count(*), sum(a) FROM t GROUP BY 1 ORDER BY 1')" \
            $'4|4|4\n500|8000|8000000\n|4|8'
    done
}

@test "a row that the server refuses fails its transaction, and the next can still copy" {
    { echo '\set n :n + 1' && copy_script '\rows 50000' '\set a :row - :n % 2' ':a,some text'; } >copy.sql
    for protocol in simple prepared; do
        sql 'TRUNCATE t'
        run -0 "$PARTBENCH" load -n -f copy.sql -M "$protocol" -D n=0 -t 3 --continue-on-error
        same "$(sql 'SELECT count(*) FROM t')" 50000
    done
    run ! "$PARTBENCH" load -n -f copy.sql -D n=0 -t 1
    contains "$output" 'copy.sql:2: new row for relation "t" violates check constraint'
}

@test "a run checks the copied rows, looks at their locks, and can be repeated" {
    { echo 'SELECT clock_timestamp() AS at \gset' && copy_script '1,:at'; } >volatile.sql
    { printf '%s' 'SELECT 1 \; ' && copy_script '\rows 3' '\set a random(1, 9)' ':a,x'; } >steady.sql
    run -0 brief_run --build "old=$SERVER_BINDIR" --build "new=$SERVER_BINDIR" --clients 1 \
        --setup table.sql --workload volatile.sql,steady.sql --protocol simple
    same "$(summary status,locks)" 'ok 1,ok 1,ok 1,ok 1'
    lacks "$(summary warnings)" answers
    (($(evidence answers same_in workload=steady) > 0))
    contains "$(<out/repeat/README)" 'pgbench cannot send COPY FROM STDIN'
    PATH=${PARTBENCH%/*}:$SERVER_BINDIR:$PATH run -0 out/repeat/run.sh
    contains "$output" 'tps = '
}

@test "pgbench cannot send rows, and nothing can take them" {
    copy_script 1,x >in.sql
    run -2 brief_run --setup table.sql --script in.sql --driver pgbench
    contains "$output" 'in.sql:1:31: pgbench cannot send the rows of COPY FROM STDIN'
    echo 'COPY t TO STDOUT;' >out.sql
    run ! "$PARTBENCH" load -n -f out.sql -t 1
    contains "$output" 'out.sql:1: COPY to or from STDOUT cannot run in a script'
}
