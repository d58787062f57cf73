#!/usr/bin/env bats
# Intervals, rival keys, as-is, and the choice among designs.

bats_require_minimum_version 1.5.0
load common
load dump

setup() {
    work_open
    cat >setup.sql <<'SQL'
CREATE TABLE events (id int PRIMARY KEY, tenant int NOT NULL, at timestamptz NOT NULL, clock int);
INSERT INTO events SELECT n, n % 10, at, extract(epoch FROM at) FROM generate_series(0, 239) AS n,
    LATERAL (SELECT timestamptz '2025-03-03 00:30 UTC' + n * interval '1 h') AS t (at);
CREATE TABLE notes AS SELECT tenant, at + '1 min' AS at FROM events WHERE id BETWEEN 100 AND 120;
SQL
    echo 'SELECT count(*) FROM events;' >script.sql
}

teardown() {
    work_close
}

# Usage: sleeping SQL. A script that sleeps for so many ms, given how many partitions there are.
sleeping() {
    printf '%s\n' "SELECT count(*), pg_sleep(($1) / 1000.0) FROM events,
        (SELECT count(*) FROM pg_inherits WHERE inhparent = 'events'::regclass) AS p (n) GROUP BY n;" >script.sql
}

choose() {
    rm -rf out
    TMPDIR=$WORK/tmp "$PARTBENCH" run --build "$PG_BIN" --setup setup.sql --script script.sql --clients 1 \
        --no-plots --out out "$@" 3>&-
}

bounds() {
    echo "(SELECT array_agg(pg_get_expr(relpartbound, oid) ORDER BY length(relname), relname) FROM pg_inherits
        JOIN pg_class ON oid = inhrelid WHERE inhparent = '$1'::regclass)"
}

@test "a time gets each interval and another column each count, all against one plain table" {
    run -0 bench_setup --setup setup.sql --script script.sql --partition-by events:at \
        --partition-by public.events:tenant --interval day,week --parts 3
    same "$(summary scheme,parts)" 'hash on tenant 3,range 0,range on at by day 14,range on at by week 6'
    same "$(ratios axis,baseline)" 'parts 0,parts 0,parts 0'
    run -2 bench_setup --setup setup.sql --script script.sql --partition-by events:tenant --interval day
    contains "$output" '--interval is for times, and events:tenant holds none'
}

@test "an epoch's days are whole, four are empty, and the present still finds a partition" {
    checking ":parts = 0 OR $(bounds events) @> '{\"FOR VALUES FROM (1741046400) TO (1741132800)\"}'" \
        ":parts = 0 OR array_to_string($(bounds events), '') NOT SIMILAR TO '%(MAXVALUE|DEFAULT)%'" \
        "(SELECT count(DISTINCT tableoid) FROM events WHERE id < 240) = greatest(:parts - 4, 1)" >script.sql
    echo 'INSERT INTO events VALUES (240, 1, now(), extract(epoch FROM now())) ON CONFLICT DO NOTHING;' >>script.sql
    run -0 bench_setup --setup setup.sql --script script.sql --partition-by events:clock --interval day \
        --protocol simple
    same "$(summary parts)" 0,14
}

# bats test_tags=long
@test "a few rows far from the others do not make thousands of partitions" {
    echo "INSERT INTO events VALUES (-1, 1, '1970-01-01', 0), (-2, 1, 'infinity', 0);" >>setup.sql
    run -0 bench_setup --setup setup.sql --script script.sql --partition-by events:at --interval day
    same "$(summary parts,status)" '0 ok,14 ok'
}

@test "tables that are partitioned together get the same bounds" {
    checking "$(bounds events) IS NOT DISTINCT FROM $(bounds notes)" \
        ":parts = coalesce(cardinality($(bounds notes)), 0)" >script.sql
    run -0 bench_setup --setup setup.sql --script script.sql --protocol simple --interval week --parts 2 \
        --partition-by events:at --partition-by notes:at --partition-by events:tenant --partition-by notes:tenant
    same "$(summary scheme,parts)" 'hash on tenant 2,range 0,range on at by week 6'
}

@test "a partitioned table's own layout is added, and is the baseline once it is named" {
    cat >setup.sql <<'SQL'
CREATE TABLE events (id int, tenant int) PARTITION BY LIST (tenant);
CREATE TABLE odd PARTITION OF events FOR VALUES IN (1);
CREATE TABLE rest PARTITION OF events DEFAULT;
INSERT INTO events SELECT n, n % 2 FROM generate_series(1, 100) AS n;
SQL
    run -0 bench_setup --setup setup.sql --script script.sql --partition-by events:id --scheme hash --parts 0,4
    same "$(ratios scheme,parts,baseline)" 'as-is 2 0,hash 4 0'
    run -0 bench_setup --setup setup.sql --script script.sql --partition-by events:id --scheme hash,as-is --parts 4
    same "$(ratios scheme,parts,baseline)" 'hash 4 as-is'
}

@test "the best design is confirmed on new rounds, clear losers are dropped, and its DDL loads" {
    sleeping 'CASE n WHEN 0 THEN 20 WHEN 3 THEN 2 ELSE 40 END'
    run -0 choose --partition-by events:tenant --scheme hash --parts 0,2,3,4,5 --time 0.5
    contains "$(unfolded "$output")" '= Choose hash on events:tenant, in 3 partitions. It has'
    contains "$(unfolded "$output")" 'It gives up unique (id).'
    same "$(csv out/evidence.csv parts kind=choice name=dropped | sort | paste -s -d , -)" 2,4,5
    local after
    after=$(evidence choice after parts=3)
    same "$(csv out/samples.csv round,parts | awk -v after="$after" '$1 > after { print $2 }' | sort | uniq -c | xargs)" '6 0 6 3'
    holds "$(summary rounds parts=2) < $(summary rounds parts=3) - 6"

    same "$(find out/design.sql -perm 600)" out/design.sql
    cp out/design.sql .
    checking "cardinality($(bounds events)) = 3" '(SELECT count(*) FROM events) = 240' >script.sql
    run -0 bench_setup --setup setup.sql --setup design.sql --script script.sql
}

@test "where every design loses the table stays, and the statement that loses most is named" {
    sleeping 'CASE n WHEN 0 THEN 2 ELSE 30 END'
    echo 'SELECT 42 FROM events LIMIT 1;' >>script.sql
    run -0 choose --partition-by events:tenant --scheme hash --parts 0,2 --time 1.5 --rounds 4
    contains "$(unfolded "$output")" '= No design beats the table as it is. The best is hash'
    [[ $(unfolded "$output") =~ 'This statement loses most. It takes '[^:]*': SELECT count(*), pg_sleep' ]]
    same "$(summary rounds)" 4,4
    [ ! -e out/design.sql ]
}

@test "a quick design with other answers is not chosen" {
    sleeping 'CASE n WHEN 0 THEN 20 ELSE 1 END'
    echo "BEGIN; DELETE FROM events WHERE ctid = '(0,1)'; ROLLBACK;" >>script.sql
    run choose --partition-by events:tenant --scheme hash --parts 0,2 --time 0.2 --rounds 3
    contains "$(unfolded "$output")" '= This run cannot tell which design to choose'
    [ ! -e out/design.sql ]
}
