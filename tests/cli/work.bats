#!/usr/bin/env bats
# A ratio gets a verdict only if both sides do the same work, and do some.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
    cat >setup.sql <<'END'
CREATE TABLE t (id serial PRIMARY KEY, created_at timestamptz NOT NULL DEFAULT now(), v float8);
INSERT INTO t (created_at, v) SELECT timestamptz '2020-01-01 UTC' + n % 20 * interval '1 day', n
FROM generate_series(1, 2000) n;
END
}

teardown() {
    work_close
}

# Usage: script NAME LINE...
script() {
    printf '%s\n' "${@:2}" >"$1.sql"
}

designs() {
    bench --setup setup.sql --partition-by t:created_at --scheme range --parts 0,4 --clients 1 "$@"
}

report() {
    unfolded "$(cat out/report.txt)"
}

@test "designs that touch or leave other numbers of rows get no verdict, and pass no gate" {
    script ctid 'BEGIN;' 'DELETE FROM t WHERE ctid IN (SELECT ctid FROM t LIMIT 5);' 'ROLLBACK;'
    script upsert '\set id random(1, 2000)' \
        'INSERT INTO t VALUES (:id, now(), random()) ON CONFLICT ON CONSTRAINT t_pkey DO UPDATE SET v = 0;'
    run -3 designs --workload ./ctid.sql,./upsert.sql --fail-if-slower 5
    same "$(ratios workload,verdict,withheld)" 'ctid undecided answers-differ,upsert undecided answers-differ'
    contains "$(report)" 'statement: DELETE FROM t WHERE ctid IN (SELECT ctid FROM t LIMIT 5);'
    same "$(evidence answers baseline workload=ctid) $(evidence answers answer workload=ctid)" 'DELETE 5 DELETE 20'
    contains "$(report)" 'statement: INSERT INTO t VALUES'
    lacks "$(report)" 'surely keep 90%'
}

# bats test_tags=long
@test "a DELETE that no longer cascades gets no verdict, and what was given up stands by the ratio" {
    cat >>setup.sql <<'END'
CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE);
INSERT INTO child SELECT id FROM t;
END
    script delete '\set id random(1, 2000)' 'DELETE FROM t WHERE id = :id;' 'INSERT INTO t (id) VALUES (:id);'
    script read "SELECT pg_sleep(0.02 * (relkind = 'r')::int) FROM pg_class WHERE relname = 't';"
    run -0 designs --workload ./delete.sql,./read.sql --rounds 6 --time 0.3
    same "$(ratios workload,verdict,withheld)" 'delete undecided answers-differ,read faster '
    contains "$(report)" 'the rows of table child after'
    [[ $(report) =~ faster\.\ It\ gives\ up\ [^.]*cascading\ foreign\ key\ from\ child ]]
    [[ $(report) =~ 4\ surely\ keep\ 90%[^:]*but\ give\ up\ [^.]*cascading ]]
    same "$(grep -c '^Given up by range, 4 partitions' out/report.txt)" 3
}

# bats test_tags=long
@test "what rightly differs between designs keeps its verdict" {
    cat >>setup.sql <<'END'
CREATE TABLE log (n serial, id int);
CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE);
INSERT INTO child SELECT id FROM t, generate_series(1, 3) n WHERE n <= id % 4;
END
    script right 'SELECT id FROM t WHERE id < 50;' 'SELECT * FROM t LIMIT 3;' \
        'SELECT ctid, tableoid::regclass FROM t WHERE id < 9;' \
        'SELECT tableoid::regclass, count(*) FROM t GROUP BY 1 LIMIT 9;' 'EXPLAIN SELECT * FROM t;' \
        'SELECT * FROM t WHERE random() < 0.01 LIMIT 100;' "SHOW work_mem;" \
        'INSERT INTO log (id) SELECT id FROM t WHERE id < 9;'
    script queue 'DELETE FROM t WHERE (tableoid, ctid) IN (SELECT tableoid, ctid FROM t LIMIT 5);' \
        'INSERT INTO t (v) SELECT generate_series(1, 5);'
    script parts 'SELECT :parts FROM t WHERE id = 1;'
    run -0 bench --setup setup.sql --partition-by t:id --scheme hash --parts 0,4 --clients 1 \
        --workload ./right.sql,./queue.sql,./parts.sql
    lacks "$(ratios withheld)" answers-differ
    same "$(csv out/evidence.csv workload kind=answers name=same_in | paste -s -d , -)" right,queue
}

# bats test_tags=long
@test "settings are checked over the same rows, and variables that give other rows are not" {
    echo 'DELETE FROM t WHERE id > :kept;' >>setup.sql
    script count 'SELECT count(*), 1 = NULL FROM t WHERE id > 0 OR v = NULL;'
    run -0 bench --setup setup.sql --script count.sql --parts 0 --clients 1 --vary :kept=10,20 \
        --vary transform_null_equals=off,on --compare kept,transform_null_equals
    same "$(csv out/ratios.csv axis withheld=answers-differ | paste -s -d , -)" \
        transform_null_equals,transform_null_equals
}

@test "the standard table answers alike in each scheme, and other rows in a schema are no fault" {
    script update '\set id random(1, :rows)' 'UPDATE bench SET value = value + 1 WHERE id = :id;'
    script ones 'CREATE TABLE bench (id int, value int) PARTITION BY LIST (id);' \
        'CREATE TABLE rest PARTITION OF bench DEFAULT;' 'INSERT INTO bench SELECT generate_series(1, :rows), 1;'
    run -0 bench --script update.sql --scheme hash,range,./ones.sql --compare scheme --parts 1 --clients 1
    same "$(csv out/evidence.csv scheme,name kind=answers)" 'range same_in'
}

# bats test_tags=long
@test "a script that empties its queue, or asks for rows that are not there, gets no verdict" {
    script queue 'DELETE FROM t WHERE id IN (SELECT id FROM t LIMIT 1000);'
    script logged 'DELETE FROM t WHERE id IN (SELECT id FROM t WHERE id BETWEEN 2 AND 22 LIMIT 1);' \
        'SELECT v FROM t WHERE id = 1;'
    script day 'SELECT 1;' "SELECT * FROM t WHERE created_at > now() - interval '1 day';"
    script count "SELECT count(*) FROM t WHERE created_at > now() - interval '1 day';"
    script sum "SELECT sum(v) FROM t WHERE created_at > now() - interval '1 day';"
    run -3 designs --workload ./queue.sql,./logged.sql,./day.sql,./count.sql,./sum.sql --time 0.3 \
        --fail-if-slower 5
    same "$(ratios verdict,withheld | tr , '\n' | uniq -c | xargs)" '5 undecided no-work'
    contains "$(report)" 'This statement stopped touching rows'
    contains "$(report)" 'Give it keys and dates that the tables have.'
    contains "$(report)" "SELECT * FROM t WHERE created_at > now() - interval '1 day';"
}

@test "a statement that rightly finds nothing keeps its verdict" {
    echo 'CREATE TABLE e (a int) PARTITION BY LIST (a); CREATE TABLE e1 PARTITION OF e DEFAULT;' >>setup.sql
    script empty 'SELECT * FROM e WHERE a = 1;'
    script check 'SELECT * FROM t WHERE id = -1;' 'SELECT v FROM t WHERE id = 1;'
    script ddl 'CREATE TEMP TABLE x ();' 'DROP TABLE x;' 'SELECT * FROM t WHERE id = -1;'
    script one 'SELECT 1;'
    script zero 'SELECT sum(0) FROM t WHERE id = 1;'
    script planned 'SELECT * FROM t LIMIT 0;'
    script meant '--# rows: optional' 'SELECT * FROM t WHERE id = -1;'
    run -0 bench --setup setup.sql --parts 0 --clients 1 --rounds 1 \
        --workload ./empty.sql,./check.sql,./ddl.sql,./one.sql,./zero.sql,./planned.sql,./meant.sql
    lacks "$(cat out/summary.csv out/evidence.csv)" no-work
    lacks "$(report)" meant.sql:2
}

# Usage: migration NAME FIRST_STATEMENT CONDITION
migration() {
    script "$1" 'BEGIN;' "$2;" 'CREATE TABLE n (LIKE t INCLUDING ALL);' \
        "INSERT INTO n SELECT * FROM t WHERE $3;" 'SELECT pg_sleep(0.2);' \
        'ALTER TABLE t RENAME TO old;' 'ALTER TABLE n RENAME TO t;' 'COMMIT;'
}

actions() {
    script load 'INSERT INTO t (v) VALUES (1);'
    bench --setup setup.sql --script load.sql --parts 0 --clients 1 --rate 200 --metric max \
        --time 0.2 --rounds 1 "$@"
}

@test "a migration that loses rows, alone or under the load, has no verdict and no rank" {
    migration short 'LOCK t' 'id > 294'
    migration locked 'LOCK t' true
    migration online 'SELECT 1' true
    run -0 actions --during locked.sql --during short.sql --during online.sql
    same "$(csv out/summary.csv settings,warnings | grep action-rows-differ | cut -d ' ' -f 1 | xargs)" \
        ':during=short :during=online'
    same "$(ratios withheld metric=max)" action-rows-differ,action-rows-differ
    contains "$(report)" 'short leaves 294 fewer rows in t than another action'
    [[ $(report) =~ online\ lost\ [0-9]+\ rows?\ of\ t\ under\ the\ load ]]
    [[ $(report) =~ locked\ [0-9].*\(not\ ranked\).*\(not\ ranked\) ]]
}

@test "actions that remove the same rows keep their rank, beside one that is exempt or idle" {
    script delete 'DELETE FROM t WHERE id <= 100;'
    script halves 'DELETE FROM t WHERE id <= 50;' 'DELETE FROM t WHERE id <= 100;'
    script other '--# rows: any' 'DELETE FROM t WHERE id <= 7;'
    script idle 'SELECT 1;'
    run -0 actions --during delete.sql --during halves.sql --during other.sql --during idle.sql
    lacks "$(cat out/summary.csv out/report.txt)" action-rows-differ
    lacks "$(report)" 'not ranked'
}

@test "rows that the load itself removes unseen are not taken for lost" {
    cat >>setup.sql <<'END'
CREATE FUNCTION trim_t() RETURNS void LANGUAGE sql AS 'DELETE FROM t WHERE id = (SELECT min(id) FROM t)';
END
    script trim 'SELECT trim_t();'
    migration locked 'LOCK t' true
    run -0 actions --script trim.sql --during locked.sql
    lacks "$(summary warnings)" action-rows-differ
}
