#!/usr/bin/env bats
# pgbench's tables, built-in scripts and flags, checked against stock pgbench.

bats_require_minimum_version 1.5.0
load common
load benchmark

setup_file() {
    server_start -c autovacuum=off
}

teardown_file() {
    server_stop
}

setup() {
    SCHEMAS=$BATS_TEST_DIRNAME/../../schemas/pgbench
    work_open
    [[ $("$SERVER_BINDIR/pgbench" --version) =~ [0-9]+ ]]
    ((BASH_REMATCH[0] >= 15)) || skip 'pgbench draws other numbers before 15'
}

teardown() {
    work_close
}

forget_tables() {
    sql 'SET client_min_messages = warning; DROP SCHEMA public CASCADE; CREATE SCHEMA public'
}

# Usage: our_tables SCHEME SCALE PARTS [UNLOGGED]
our_tables() {
    forget_tables
    "$SERVER_BINDIR/psql" -X -q -v ON_ERROR_STOP=1 -v "scale=$2" -v "parts=$3" \
        -v "partitioned=$(($3 > 0))" -v "unlogged=${4:-}" -f "$SCHEMAS/$1.sql"
}

# Prints the tables' definitions, and a digest of the rows and of where each lies.
describe_tables() {
    local table
    "$SERVER_BINDIR/pg_dump" --schema-only | grep -v '^\\.*restrict '
    for table in accounts branches tellers history; do
        sql "SELECT count(*), sum(hashtext(tableoid::regclass || t::text)) FROM pgbench_$table AS t"
    done
}

# Prints all that the built-in scripts change, but for the times.
changed_rows() {
    sql 'SELECT tid, bid, aid, delta, filler FROM pgbench_history ORDER BY 1, 2, 3, 4'
    sql 'SELECT * FROM pgbench_accounts WHERE abalance <> 0 ORDER BY 1'
    sql 'SELECT * FROM pgbench_tellers ORDER BY 1'
    sql 'SELECT * FROM pgbench_branches ORDER BY 1'
}

# Usage: outcome PROGRAM... Prints its summary without the times, what it sent, and the rows.
outcome() {
    local before
    sql 'UPDATE pgbench_accounts SET abalance = 0 WHERE abalance <> 0;
         UPDATE pgbench_tellers SET tbalance = 0; UPDATE pgbench_branches SET bbalance = 0'
    before=$(wc -l <"$SERVER_DIR/log")
    PGOPTIONS='-c log_statement=all' "$@" -t 20 --random-seed 11 |
        sed -n '/^transaction type/,/^number of failed/p'
    tail -n "+$((before + 1))" "$SERVER_DIR/log" |
        sed -nE 's/.*statement: (.*(balance|INSERT|BEGIN|END).*)/\1/p'
    changed_rows
}

@test "the shipped tables are those of pgbench -i" {
    for case in 'range 2 7' 'hash 1 3' 'hash 1 0 UNLOGGED'; do
        read -r scheme scale parts unlogged <<<"$case"
        our_tables "$scheme" "$scale" "$parts" "$unlogged"
        ours=$(describe_tables)
        contains "$ours" "${scale}00000|"
        options=(-s "$scale" ${unlogged:+--unlogged-tables})
        ((parts == 0)) || options+=(--partitions "$parts" --partition-method "$scheme")
        forget_tables
        "$SERVER_BINDIR/pgbench" -i -q "${options[@]}"
        same "$ours" "$(describe_tables)"
    done
}

@test "each built-in script sends what pgbench sends, and leaves its rows" {
    our_tables hash 2 3
    sql 'CREATE INDEX changed ON pgbench_accounts (aid) WHERE abalance <> 0; ANALYZE'
    for given in '' '-N' '-S' '-b tpc -M prepared' '-b simple@2 -S -b tpcb-like@3' '-s 9 -N' '-D scale=1 -S'; do
        read -ra options <<<"$given"
        ours=$(outcome "$PARTBENCH" load "${options[@]}")
        theirs=$(outcome "$SERVER_BINDIR/pgbench" "${options[@]}")
        # With -D, pgbench shows the tables' scale and not the one that it uses.
        [[ $given != -D* ]] || theirs=${theirs/factor: 2/factor: 1}
        same "$ours" "$theirs"
    done
    contains "$ours" 'SELECT abalance FROM pgbench_accounts WHERE aid = '
}

@test "only a built-in script without -n empties the history" {
    our_tables range 1 0
    echo 'SELECT 1;' >own.sql
    echo '\set' >broken.sql
    "$PARTBENCH" load -t 3
    "$PARTBENCH" load -t 4 -n
    "$PARTBENCH" load -f own.sql
    run -2 "$PARTBENCH" load -S -f broken.sql
    same "$(sql 'SELECT count(*) FROM pgbench_history')" 7
    "$PARTBENCH" load -t 2
    same "$(sql 'SELECT count(*) FROM pgbench_history')" 2
}

pgbench_run() {
    TMPDIR=$WORK/tmp "$PARTBENCH" run --build "one=$PG_BIN" --rounds 2 --no-plots --out out "$@" 3>&-
}

@test "run takes pgbench's flags" {
    pgbench_run --build "two=$PG_BIN" -s 1 --partitions 0,10 --partition-method hash -S -M prepared -c 2 -T 0.1
    same "$(summary build,parts,clients,protocol)" \
        'one 0 2 prepared,one 10 2 prepared,two 0 2 prepared,two 10 2 prepared'
    same "$(summary workload,scheme parts=10 build=one)" 'select-only hash'
}

@test "run has pgbench's defaults, and gives :scale to tables and scripts alike" {
    pgbench_run --partitions 2 -T 0.1
    same "$(summary workload,scheme,parts,clients,protocol)" 'tpcb-like range 2 1 simple'
    rm -r out
    echo 'SELECT 1 / (count(*) = :scale AND :scale = 2)::int FROM pgbench_branches;' >scale.sql
    pgbench_run -s 2 -f scale.sql -T 0.1
    same "$(summary parts)" 0
}

@test "run refuses a script with \$1 before it builds a table" {
    echo "SELECT * FROM t WHERE id = \$1;" >pasted.sql
    echo 'SELECT 1 / 0;' >setup.sql
    run -2 pgbench_run --setup setup.sql --script pasted.sql
    contains "$output" "pasted.sql:1:28: nothing gives \$1 a value"
    contains "$output" '\set p1 random('
    lacks "$output" 'division by zero'
}
