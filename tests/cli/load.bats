#!/usr/bin/env bats
# partbench load, checked against the rows that the server holds and against pgbench.

bats_require_minimum_version 1.5.0
load common
load benchmark

setup_file() {
    server_start -c deadlock_timeout=10ms
}

teardown_file() {
    server_stop
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    sql 'SET client_min_messages = warning; DROP TABLE IF EXISTS t;
         CREATE TABLE t (client int, a bigint, b text)'
    printf '%s\n' '\set a random(1, 1000000)' 'INSERT INTO t VALUES (:client_id, :a);' >insert.sql
}

# Usage: figure LABEL. Prints the number after it in $output.
figure() {
    sed -n "s|^$1 *\([0-9.]*\).*|\1|p" <<<"$output"
}

processed() {
    figure 'number of transactions actually processed:'
}

rows() {
    sql 'SELECT count(*) FROM t'
}

# Copies standard input, as one pipeline.
in_pipeline() {
    printf '%s\n' '\startpipeline' "$(cat)" '\endpipeline'
}

# Usage: leaves_what_pgbench_leaves OPTION...
leaves_what_pgbench_leaves() {
    local version ours contents='SELECT * FROM t ORDER BY 1, 2, 3'
    version=$("$SERVER_BINDIR/pgbench" --version)
    [[ $version =~ [0-9]+ ]]
    ((BASH_REMATCH[0] >= 15)) || skip 'pgbench draws other numbers before 15'
    sql 'TRUNCATE t'
    "$PARTBENCH" load -n --random-seed 42 "$@"
    ours=$(sql "$contents")
    [[ -n $ours ]]
    sql 'TRUNCATE t'
    "$SERVER_BINDIR/pgbench" -n --random-seed 42 "$@"
    same "$ours" "$(sql "$contents")"
}

# bats test_tags=threads,posix
@test "the transactions counted are the rows held, in every protocol, on several threads" {
    for protocol in simple extended prepared; do
        sql 'TRUNCATE t'
        run -0 "$PARTBENCH" load -f insert.sql -M "$protocol" -c 7 -j 3 -T 0.1
        same "$(processed)" "$(rows)"
        same "$(sql 'SELECT count(DISTINCT client) FROM t')" 7
    done
}

@test "-t gives each client that many, and the default is 10" {
    run -0 "$PARTBENCH" load -f insert.sql -c 3 -t 25
    contains "$(unfolded "$output")" 'number of transactions actually processed: 75/75'
    same "$(sql 'SELECT DISTINCT count(*) FROM t GROUP BY client')" 25
    holds "$(figure 'tps =') > 0 && $(figure 'latency p50 =') <= $(figure 'latency p99 =')"
    run -0 "$PARTBENCH" load -f insert.sql
    same "$(processed) $(rows)" '10 85'
}

@test "-h, -p, -U, -D, -s and the database name are used" {
    echo "INSERT INTO t VALUES (:scale, :n, current_user || current_database());" >named.sql
    PGHOST=$PWD PGPORT=1 PGUSER=nobody PGDATABASE=none "$PARTBENCH" load -f named.sql -t 1 \
        -h "$SERVER_DIR" -p 5432 -U postgres -s 3 -D n=9 postgres
    same "$(sql 'TABLE t')" '3|9|postgrespostgres'
}

@test "gset, aset, if, sleep and joined statements leave pgbench's rows" {
    cat >all.sql <<'END'
\set a random(1, 1000)
SELECT :a::int * 2 AS twice, 'x' AS word \gset got_
SELECT n AS last FROM generate_series(1, 1 + :a::int % 5) AS n \aset
SELECT 0 AS last WHERE false \aset
\if :a % 3 = 0
INSERT INTO t VALUES (:client_id, :got_twice, 'first');
\elif :last > 2
\sleep 100 us
INSERT INTO t VALUES (:client_id, :last, 'second');
\else
\set z random_zipfian(1, 100, 1.5)
INSERT INTO t VALUES (:client_id, :z, 'third');
\endif
END
    for protocol in simple extended prepared; do
        leaves_what_pgbench_leaves -f all.sql -M "$protocol" -c 3 -t 20
    done
    cat >joined.sql <<'END'
\set a random(1, 1000)
INSERT INTO t VALUES (:client_id, :a) \; SELECT 1 AS n \; SELECT :a + 1 AS n \gset
INSERT INTO t VALUES (:client_id, :n, 'next');
END
    leaves_what_pgbench_leaves -f joined.sql -c 2 -t 10
}

# bats test_tags=threads
@test "weighted scripts leave pgbench's rows" {
    echo "INSERT INTO t VALUES (:client_id, 0, 'rare');" >rare.sql
    echo "INSERT INTO t VALUES (:client_id, 0, 'never');" >never.sql
    leaves_what_pgbench_leaves -f insert.sql@5 -f rare.sql@2 -f never.sql@0 -c 3 -j 3 -t 50
    same "$(sql 'SELECT DISTINCT b FROM t WHERE b IS NOT NULL')" rare
}

@test "a pipeline leaves pgbench's rows" {
    cat insert.sql insert.sql | in_pipeline >pipeline.sql
    for protocol in extended prepared; do
        leaves_what_pgbench_leaves -f pipeline.sql -M "$protocol" -c 2 -t 10
    done
}

# bats test_tags=posix
@test "a pipeline that overfills the socket both ways finishes" {
    for _ in {1..200}; do
        echo 'INSERT INTO t VALUES (:client_id, 1, :wide) RETURNING b;'
    done | in_pipeline >large.sql
    for protocol in extended prepared; do
        sql 'TRUNCATE t'
        run -0 "$PARTBENCH" load -f large.sql -M "$protocol" -c 2 -t 2 \
            -D "wide=$(printf 'x%.0s' {1..8000})"
        same "$(processed) $(sql 'SELECT count(*), min(length(b)) FROM t')" '4 800|8000'
    done
}

@test "a deadlock is counted and taken back, in a pipeline too" {
    # Each client waits, holding its own lock, until the other holds one as well.
    sql "CREATE OR REPLACE FUNCTION meet() RETURNS void LANGUAGE plpgsql AS \$\$ BEGIN
             WHILE (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory') < 2 LOOP
                 PERFORM pg_sleep(0.001);
             END LOOP;
         END \$\$"
    printf '%s\n' 'BEGIN;' 'SELECT pg_advisory_xact_lock(:client_id::int);' 'SELECT meet();' \
        'SELECT pg_advisory_xact_lock(1 - :client_id::int);' 'INSERT INTO t VALUES (:client_id);' \
        'COMMIT;' >cross.sql
    in_pipeline <cross.sql >piped.sql
    for script in cross.sql piped.sql; do
        sql 'TRUNCATE t'
        run -0 "$PARTBENCH" load -f "$script" -M prepared -c 2 -t 1
        same "$(processed) $(figure 'number of deadlock failures:') $(rows)" '1 1 1'
    done
}

@test "a client goes on after a serialization failure in a pipeline" {
    sql "CREATE SEQUENCE turn; CREATE FUNCTION fail_odd() RETURNS void LANGUAGE plpgsql AS \$\$ BEGIN
             IF nextval('turn') % 2 = 1 THEN RAISE serialization_failure; END IF;
         END \$\$"
    printf '%s\n' '\startpipeline' 'BEGIN;' 'SELECT fail_odd();' 'INSERT INTO t VALUES (1);' \
        'COMMIT;' '\endpipeline' >odd.sql
    run -0 "$PARTBENCH" load -f odd.sql -M prepared -t 6
    same "$(processed) $(figure 'number of serialization failures:') $(rows)" '3 3 3'
}

@test "-R keeps to a schedule" {
    # About 30 are due. A slow machine does fewer, and only a lack of any limit does over 100.
    run -0 "$PARTBENCH" load -f insert.sql -c 2 -R 100 -T 0.3 --random-seed 1
    same "$(processed)" "$(rows)"
    holds "$(processed) > 0 && $(processed) < 100"
    contains "$(unfolded "$output")" 'rate limit schedule lag: avg'
}

@test "-L counts late transactions, and under -R skips those that would start late" {
    { cat insert.sql && echo '\sleep 5 ms'; } >slow.sql
    run -0 "$PARTBENCH" load -f slow.sql -t 4 -L 2
    contains "$(unfolded "$output")" 'above the 2.0 ms latency limit: 4/4'
    sql 'TRUNCATE t'
    run -0 "$PARTBENCH" load -f slow.sql -t 50 -L 2 -R 2000
    skipped=$(figure 'number of transactions skipped:')
    holds "$skipped > 0"
    same "$((skipped + $(processed))) $(processed)" "50 $(rows)"
}

@test "-r gives each statement its own latency" {
    printf '%s\n' 'SELECT pg_sleep(0.01);' '\if false' 'SELECT 2;' '\endif' >two.sql
    run -0 "$PARTBENCH" load -f two.sql -t 3 -r
    holds "$(awk '/pg_sleep/ { print $1 }' <<<"$output") >= 10"
    contains "$(unfolded "$output")" '- - - SELECT 2'
}

@test "a client that fails leaves no tps" {
    printf '%s\n' 'SELECT 1;' 'SELECT 1 / (:client_id - 2);' >divide.sql
    echo 'SELECT pg_terminate_backend(pg_backend_pid());' >lost.sql
    echo 'BEGIN;' >open.sql
    printf '%s\n' 'SELECT 1 AS n WHERE false \gset' >none.sql
    printf 'SELECT\xc2\xa01;\n' >pasted.sql
    for case in 'divide.sql:2: division by zero' 'lost.sql:' 'open.sql:inside a transaction' \
        'none.sql:needs one row' 'pasted.sql:no-break space'; do
        run -3 "$PARTBENCH" load -f "${case%%:*}" -c 3 -t 5
        contains "$(unfolded "$output")" "${case#*:}"
        [[ $output != *'tps ='* ]]
    done
}

@test "bad usage, and a database that is not there, exit with 2" {
    run -2 "$PARTBENCH" load -t 1
    contains "$(unfolded "$output")" 'no script'
    run -2 "$PARTBENCH" load -f insert.sql -t 1 -T 1
    contains "$(unfolded "$output")" '-t does not go with -T'
    run -2 "$PARTBENCH" load -f insert.sql --random-seed soon
    contains "$(unfolded "$output")" '"soon"'
    run -2 "$PARTBENCH" load -f insert.sql absent
    contains "$(unfolded "$output")" '"absent" does not exist'
    same "$(rows)" 0
}
