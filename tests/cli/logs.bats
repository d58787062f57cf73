#!/usr/bin/env bats
# --workload-from, on logs that a real server wrote.

bats_require_minimum_version 1.5.0
load common
load dump

# The dump is taken after the log, so it already has each key that the log inserts.
setup_file() {
    local formats=stderr,csvlog protocol
    (($("$(pg_bindir)/postgres" --version | tr -dc '0-9.' | cut -d . -f 1) < 15)) || formats+=,jsonlog
    server_start -c logging_collector=on -c "log_destination=$formats" -c log_directory=logs -c log_filename=shop.log
    cd "$BATS_FILE_TMPDIR" || return
    dump_of shop >/dev/null <<'SQL'
CREATE TABLE orders (id bigint PRIMARY KEY, token uuid UNIQUE, mail varchar(24) UNIQUE, at timestamptz NOT NULL);
CREATE TABLE items (order_id bigint REFERENCES orders, line int, note text, PRIMARY KEY (order_id, line));
CREATE TABLE gone (a int);
INSERT INTO orders SELECT n, md5(n::text)::uuid, 'm' || n, timestamptz '2025-01-01' + n * interval '1 h'
FROM generate_series(1, 2000) AS n;
SQL
    cat >order.sql <<'SQL'
\set id random(10000, 1000000000)
SELECT md5(:id::text) AS token, :id || '@marker.org' AS mail \gset
BEGIN;
INSERT INTO orders VALUES (:id, :token, :mail, '2025-03-20');
INSERT INTO items (order_id, line, note) VALUES (:id, 1, 'private marker');
COMMIT;
SQL
    printf '%s\n' '\set id random(1, 2000)' 'SELECT mail FROM orders WHERE id = :id;' >read.sql
    export PGDATABASE=shop PGOPTIONS='-c log_min_duration_statement=0'
    for protocol in extended prepared; do
        "$SERVER_BINDIR/pgbench" -n -M "$protocol" -c 2 -t 10 -f order.sql >/dev/null
    done
    "$SERVER_BINDIR/pgbench" -n -t 200 -f read.sql >/dev/null
    sql 'INSERT INTO gone VALUES (1)'
    sql 'DROP TABLE gone'
    eventually grep -q 'DROP TABLE gone' "$SERVER_DIR/data/logs/shop.csv"
    unset PGOPTIONS
    "$SERVER_BINDIR/pg_dump" -Fc -f shop.dump
    server_stop_keeping_logs
}

server_stop_keeping_logs() {
    as_server_owner "$SERVER_BINDIR/pg_ctl" stop -w -D data >/dev/null
    cp "$SERVER_DIR"/data/logs/* .
    server_stop
}

setup() {
    work_open
    FILES=$BATS_FILE_TMPDIR
}

teardown() {
    work_close
}

@test "each format gives the same shares, with inserts that never collide" {
    local log
    for log in "$FILES"/shop.{csv,log,json}; do
        [[ -e $log ]] || continue
        run -0 bench_setup --setup "$FILES/shop.dump" --workload-from "$log" --time 0.3
        contains "$(unfolded "$output")" "400 of the 402 statements in ${log##*/}, as 5 kinds of transaction"
        contains "$(unfolded "$output")" '0.2% are DDL or maintenance; 0.2% fail on the setup'
        same "$(csv out/manifest.csv value kind=log name=transactions | paste -s -d , -)" 200,20,20,20,20
        same "$(summary status,errors)" 'ok 0'
        # Far more than the log has.
        holds "$(csv out/statements.csv executions,sql | awk '/INSERT INTO items/ { n += $1 } END { print n }') > 40"
    done
}

@test "values stay bound or pasted as they were, and none reaches the run's folder" {
    cat >watch.sql <<'SQL'
CREATE FUNCTION watch() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN
    ASSERT current_query() LIKE '%($1, %, ''private %'')%'; RETURN NEW; END$$;
CREATE TRIGGER watch BEFORE INSERT ON items FOR EACH ROW EXECUTE PROCEDURE watch();
SQL
    run -0 bench_setup --setup "$FILES/shop.dump" --setup watch.sql --workload-from "$FILES/shop.csv" \
        --partition-by orders:at --interval month --rounds 2 --time 0.1
    same "$(summary parts,status,errors)" '0 ok 0,7 ok 0'
    contains "$(unfolded "$output")" 'as 5 kinds of transaction'
    lacks "$output" marker
    run -1 grep -r marker out
    run -2 out/repeat/run.sh
    contains "$output" 'came from a log'
}

@test "a log that does not fit the setup or the options is refused with the cause" {
    echo 'CREATE TABLE t (a int);' >other.sql
    grep -v 'SELECT md5' "$FILES/shop.csv" >reads.csv
    run -2 bench_setup --setup other.sql --workload-from reads.csv
    contains "$output" 'no transaction of the log runs on the setup'\''s tables: '
    contains "$output" 'relation "orders" does not exist'
    run -2 bench_setup --workload-from reads.csv
    contains "$output" 'has no tables to run on'
    run -2 bench_setup --setup other.sql --workload-from reads.csv --protocol simple
    contains "$output" 'by the protocol that was logged'
    run -2 bench_setup --setup other.sql --workload-from "$FILES/shop.dump"
    contains "$output" 'is not a log of PostgreSQL'
}

# Usage: logged SQL [PARAMETERS]
logged() {
    echo "2025-01-01 00:00:00 UTC [1] LOG:  execute <unnamed>: $1"
    [[ -z ${2:-} ]] || echo "2025-01-01 00:00:00 UTC [1] DETAIL:  parameters: $2"
}

# shellcheck disable=SC2016 # those are SQL's parameters
@test "a time series keeps its devices, a constant default makes no key, and types are guessed" {
    cat >setup.sql <<'SQL'
CREATE TABLE m (device int CHECK (device < 5), at timestamptz, PRIMARY KEY (device, at));
INSERT INTO m SELECT n % 5, timestamptz '2025-01-01' + n / 5 * interval '1 h' FROM generate_series(1, 500) AS n;
CREATE TABLE u (mail varchar(30), deleted varchar(3) DEFAULT 'no', UNIQUE (mail, deleted));
INSERT INTO u VALUES ('a@b');
SQL
    {
        logged 'INSERT INTO m VALUES ($1, $2)' "\$1 = '1', \$2 = '2025-01-02 00:00:00+00'"
        logged 'INSERT INTO u (mail) VALUES ($1)' "\$1 = 'a@b'"
        logged "SELECT count(*) FROM m WHERE at > \$1 - interval '1 day'" "\$1 = '2025-01-02 00:00:00+00'"
    } >server.log
    run -0 bench_setup --setup setup.sql --workload-from server.log
    contains "$(unfolded "$output")" 'The workload is all 3 statements'
    same "$(summary errors)" 0

    logged 'COPY m FROM stdin' >>server.log
    run -0 bench_setup --setup setup.sql --workload-from server.log --partition-by m:at --interval year --rounds 2
    contains "$(unfolded "$output")" 'cannot tell which design to choose, as its workload lacks 25% of'
}
