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

# bats test_tags=threads
@test "a script with its own rate has its own clients, and a slow one delays no other" {
    printf '%s\n' "INSERT INTO t VALUES (:client_id, 0, 'slow');" '\sleep 100 ms' >slow.sql
    run -0 "$PARTBENCH" load -f insert.sql@400/s -f slow.sql@1000/s -c 5 -j 2 -T 0.5 --random-seed 1 -l
    same "$(sql "SELECT DISTINCT client % 2, b FROM t ORDER BY 1")" $'0|\n1|slow'
    # 200 and 500 are due, and two clients have time for 10 of the second kind.
    holds "$(sql 'SELECT count(*) FROM t WHERE b IS NULL') < 260 && $(sql 'SELECT count(b) FROM t') <= 10"
    due=$(($(processed) + $(figure 'number of transactions due but never started:')))
    holds "$due > 600 && $due < 800"
    same "$(awk '$1 % 2 != $4' pgbench_log.*)" ''
}

# bats test_tags=threads,posix
@test "-C gives each transaction a backend of its own, in every protocol" {
    echo 'INSERT INTO t VALUES (:client_id, pg_backend_pid());' >pid.sql
    for protocol in simple extended prepared; do
        sql 'TRUNCATE t'
        run -0 "$PARTBENCH" load -f pid.sql -C -M "$protocol" -c 3 -j 2 -t 5
        same "$(processed) $(sql 'SELECT count(*), count(DISTINCT a) FROM t')" '15 15|15'
        contains "$output" '(including reconnection times)'
        holds "$(figure 'average connection time =') > 0"
        holds "$(figure 'average connection time =') < $(figure 'latency average =')"
    done
}

@test "-C opens a thread's connections side by side, and a refusal leaves no tps" {
    # A backend starts, and then sleeps for a second before it answers.
    echo 'INSERT INTO t SELECT 0, extract(epoch FROM backend_start) * 1000 FROM pg_stat_activity
          WHERE pid = pg_backend_pid();' >start.sql
    PGOPTIONS='-c post_auth_delay=1' "$PARTBENCH" load -f start.sql -C -c 2 -t 1
    same "$(sql 'SELECT count(*), max(a) - min(a) < 1000 FROM t')" '2|t'
    sql 'CREATE ROLE once LOGIN SUPERUSER'
    echo 'ALTER ROLE once NOLOGIN;' >last.sql
    run -3 "$PARTBENCH" load -f last.sql -C -t 2 -U once
    contains "$(unfolded "$output")" 'is not permitted to log in'
    lacks "$output" 'tps ='
}

# Writes flaky.sql, of which a try fails in one of two ways or succeeds, in a fixed order.
make_flaky_script() {
    [[ $("$SERVER_BINDIR/pgbench" --help) == *--max-tries* ]] || skip 'pgbench retries from 15'
    sql "CREATE SEQUENCE IF NOT EXISTS try;
         CREATE OR REPLACE FUNCTION flaky() RETURNS void LANGUAGE plpgsql AS \$\$ BEGIN
             CASE substr('.s.dd.sds.dsdsd..', nextval('try')::int % 17 + 1, 1)
                 WHEN 's' THEN RAISE serialization_failure;
                 WHEN 'd' THEN RAISE deadlock_detected;
                 ELSE NULL;
             END CASE;
         END \$\$"
    printf '%s\n' '\set a random(1, 1000000)' '\set tries :tries + 1' 'BEGIN;' \
        'INSERT INTO t VALUES (:tries, :a);' 'SELECT flaky();' 'COMMIT;' >flaky.sql
}

# Usage: flaky_outcome PROGRAM... Prints its counts, its rows, and its log without the times.
flaky_outcome() {
    sql 'TRUNCATE t; ALTER SEQUENCE try RESTART'
    rm -f pgbench_log.*
    "$@" -n -f flaky.sql -D tries=0 -t 30 --random-seed 7 -l | grep -E '^(total |maximum )?number of'
    sql 'SELECT * FROM t ORDER BY 1'
    awk '{ sub(/^[0-9]+$/, "us", $3); print $1, $2, $3, $4, length($5), $6 < 1e6, $7, NF }' pgbench_log.*
}

@test "retries give pgbench's counts, rows and log" {
    make_flaky_script
    for given in '--max-tries 1 --failures-detailed' '--max-tries 3 --failures-detailed -M prepared' \
        '--max-tries 2 --failures-detailed -C' '--max-tries 0 -L 100000'; do
        read -ra options <<<"$given"
        ours=$(flaky_outcome "$PARTBENCH" load "${options[@]}")
        same "$ours" "$(flaky_outcome "$SERVER_BINDIR/pgbench" "${options[@]}")"
    done
    contains "$ours" 'actually processed: 30/30'
    contains "$(flaky_outcome "$PARTBENCH" load)" '0 1 failed 0'
}

@test "tries without limit end with the time, or at the latency limit" {
    echo 'DO $$ BEGIN RAISE serialization_failure; END $$;' >never.sql
    run -0 "$PARTBENCH" load -f never.sql --max-tries 0 -T 0.1
    same "$(processed) $(figure 'number of failed transactions:')" '0 0'
    run -0 "$PARTBENCH" load -f never.sql --max-tries 0 -t 2 -L 20
    same "$(processed) $(figure 'number of failed transactions:')" '0 2'
}

@test "--continue-on-error rolls back, counts and goes on, but not after a lost connection" {
    printf '%s\n' '\set n :n + 1' 'BEGIN;' 'INSERT INTO t VALUES (:n);' 'SELECT 1 / (:n::int % 3);' \
        'COMMIT;' >third.sql
    in_pipeline <third.sql >piped.sql
    sed 's/^COMMIT/\\syncpipeline\nSELECT 1;\n&/' piped.sql >synced.sql
    for script in third.sql piped.sql synced.sql; do
        sql 'TRUNCATE t'
        run -0 "$PARTBENCH" load -f "$script" -D n=0 -M prepared -t 7 --continue-on-error --max-tries 5 \
            -l --log-prefix "$script-log" --failures-detailed
        same "$(processed) $(figure 'number of other failures:') $(figure 'total number of retries:')" '5 2 0'
        same "$(sql "SELECT string_agg(client::text, '' ORDER BY client) FROM t")" 12457
        same "$(awk '$3 == "other" { printf $2 }' "$script"-log.*)" 36
        contains "$output" 'division by zero'
    done
    echo 'SELECT pg_terminate_backend(pg_backend_pid());' >lost.sql
    run -3 "$PARTBENCH" load -f lost.sql --continue-on-error
}

# bats test_tags=threads
@test "-l writes a file for each thread, whose latencies are the summary's" {
    run -0 "$PARTBENCH" load -f insert.sql -c 4 -j 2 -t 50 -R 5000 -l --log-prefix 'a b'
    files=('a b'.*)
    same "${#files[@]} ${files[1]}" "2 ${files[0]}.1"
    same "$(awk '$2 == ++seen[$1] && NF == 7 && $7 <= $3' "${files[@]}" | wc -l | tr -d ' ')" 200
    mean=$(awk '{ sum += $3 } END { print sum / NR / 1000 }' "${files[@]}")
    holds "($mean - $(figure 'latency average =')) ^ 2 < 0.002 ^ 2"
    holds "($(awk 'END { print $5 }' "${files[0]}") - $(date +%s)) ^ 2 < 600 ^ 2"
    "$PARTBENCH" load -f insert.sql -t 1000 -l --sampling-rate 0.1 --random-seed 1
    holds "($(wc -l <pgbench_log.*) - 100) ^ 2 < 40 ^ 2 && $(awk 'END { print $2 }' pgbench_log.*) > 900"
}

@test "progress lines and aggregated logs have pgbench's form, and add up" {
    make_flaky_script
    # The last transaction sleeps, so that the others' intervals are over.
    printf '%s\n' '\if :a = :last' '\sleep 1100 ms' '\endif' >>flaky.sql
    options=(-n -f flaky.sql -D tries=0 -t 30 --random-seed 7 --max-tries 2 --failures-detailed -R 5000
        -L 100000 -P 1 -l --aggregate-interval 1)
    "$PARTBENCH" load -f insert.sql -t 30 --random-seed 7
    last=$(sql 'SELECT a FROM t ORDER BY ctid DESC LIMIT 1')
    sql 'ALTER SEQUENCE try RESTART'
    "$PARTBENCH" load "${options[@]}" -D "last=$last" --log-prefix ours 2>ours-progress
    sql 'ALTER SEQUENCE try RESTART'
    "$SERVER_BINDIR/pgbench" "${options[@]}" -D "last=$last" --log-prefix theirs 2>theirs-progress
    for who in ours theirs; do
        grep -m 1 '^progress' "$who-progress" | sed -E 's/[0-9]+\./N./g; s/ [0-9]+ / N /g; s/[0-9]/9/g' >"$who-form"
        awk '{ for (i = 2; i <= NF; i++) sum[i] += $i; width = NF }
             END { print width, sum[2], sum[11], sum[12], sum[13], sum[14], sum[15] }' "$who".* >>"$who-form"
    done
    cat ours-form ours.*
    same "$(cat ours-form)" "$(cat theirs-form)"
    contains "$(cat ours-form)" 'N retried, N retries'
    same "$(awk '$2 * $5 > $3 || $2 * $6 < $3 || $2 * $4 < $3 * $3 || $7 > $3' ours.*)" ''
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
    for case in '-t 1:no table pgbench_branches' '-b s:cannot take "s"' '--log-prefix x:needs -l' \
        '--sampling-rate 0.5:needs -l' '--aggregate-interval 1:needs -l' '--max-tries 0:needs -T or -L' \
        '-l --aggregate-interval 2 -T 3:a multiple' '--progress-timestamp:needs -P' \
        '-l --aggregate-interval 1 --sampling-rate 0.5:does not go with' \
        '-f insert.sql -l --log-prefix absent/log:could not write the log "absent/log.' \
        '-f insert.sql@5/s -R 5:-R does not go' '-f insert.sql@5/s -f insert.sql@5/s:-c must give'; do
        read -ra options <<<"${case%%:*}"
        run -2 "$PARTBENCH" load "${options[@]}"
        contains "$(unfolded "$output")" "${case#*:}"
    done
    run -2 "$PARTBENCH" load -f insert.sql -t 1 -T 1
    contains "$(unfolded "$output")" '-t does not go with -T'
    run -2 "$PARTBENCH" load -f insert.sql --random-seed soon
    contains "$(unfolded "$output")" '"soon"'
    run -2 "$PARTBENCH" load -f insert.sql absent
    contains "$(unfolded "$output")" '"absent" does not exist'
    same "$(rows)" 0
}
