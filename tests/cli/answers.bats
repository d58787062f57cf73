#!/usr/bin/env bats
# shellcheck disable=SC2154 # releases_start sets $ON_11 and $ON_18
# shellcheck disable=SC2030,SC2031 # each test changes $TABLES and $SIDES for itself
# Comparing builds' answers. A database that differs stands for a build that is wrong.

load common
load releases

setup_file() {
    server_start -c autovacuum=off
    for name in baseline other again; do
        sql "CREATE DATABASE $name"
    done
}

teardown_file() {
    releases_stop
    server_stop
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    SIDES=(dbname=baseline dbname=other dbname=again)
    TABLES='CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t SELECT x, 0 FROM generate_series(1, 100) x'
}

# Usage: check SQL_FOR_THE_OTHER SCRIPT [OPTION]... Compares fresh copies of $TABLES.
check() {
    local side
    for side in "${SIDES[@]}"; do
        on "$side" -c "DROP SCHEMA public CASCADE; CREATE SCHEMA public; $TABLES"
    done
    [[ -z $1 ]] || on "${SIDES[1]}" -c "$1"
    printf '%s\n' "$2" >script.sql
    "$BUILD/tools/answers" -t 20 -f script.sql "${@:3}" "${SIDES[@]}"
}

# Prints SQL for a trigger that runs the given PL/pgSQL before each row that is written to t.
trigger() {
    echo "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN $1; RETURN NEW; END';
        CREATE TRIGGER f BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE PROCEDURE f();"
}

@test "answers: lost keys show in each protocol, with the statement and its values" {
    for protocol in simple extended prepared; do
        same "$(check 'DELETE FROM t WHERE id % 2 = 1' $'\\set id :client_id + 6\n\\sleep 100 s
            SELECT v FROM t WHERE id = :id AND v > 0 - :id;' -M $protocol -c 2)" \
            'SELECT v FROM t WHERE id = :id AND v > 0 - :id;|id = 7|1 row: (0)|no rows'
    done
    same "$(check 'DELETE FROM t' 'UPDATE t SET v = 1 WHERE id = 1')" 'UPDATE t SET v = 1 WHERE id = 1||UPDATE 1|UPDATE 0'
}

@test "answers: a wrong value, or the right one in the wrong row, shows in the table" {
    same "$(check "$(trigger 'NEW.v := NEW.v + 1')" 'UPDATE t SET v = v + 1 WHERE id = 7')" \
        'the rows of table t after 20 transactions||100 rows, with (7, 20)|100 rows, with (7, 40)'
    TABLES+='; CREATE FUNCTION key() RETURNS int LANGUAGE sql AS $$ SELECT 7 $$'
    same "$(check 'CREATE OR REPLACE FUNCTION key() RETURNS int LANGUAGE sql AS $$ SELECT 8 $$' \
        'UPDATE t SET v = 1 WHERE id = key()')" \
        'the rows of table t after 20 transactions||100 rows, with (7, 1)|100 rows, with (8, 1)'
}

@test "answers: tables are read only once a transaction id is used" {
    same "$(check 'DELETE FROM t WHERE id = 2' 'SELECT v FROM t WHERE id = 1')" 'same after 20'
    contains "$(check 'DELETE FROM t WHERE id = 2' 'UPDATE t SET v = 1 WHERE id = 1')" '|100 rows|99 rows'
    # shellcheck disable=SC2016 # SQL's own quoting
    contains "$(check 'DELETE FROM t' 'DO $$ BEGIN UPDATE t SET v = 1 WHERE id = 1; END $$')" \
        '|1 row written|nothing written'
}

@test "answers: volatile values are no difference, even where the baseline agrees with itself" {
    TABLES+="; CREATE TABLE log (id int, xid bigint, at timestamptz DEFAULT now(), coin bool);
        CREATE VIEW tossed AS SELECT id, v, random() < 0.5 AS coin FROM t"
    script="SELECT now(), date_trunc('second', now()), version(), pg_backend_pid(), v FROM t WHERE id = 1;
        SELECT 1 + (random() * 98)::int AS r, random() < 0.5 AS heads \\gset
        \\set next :r + 1
        SELECT id FROM t WHERE id = :next;
        \\if :heads
        \\set unused random(1, 10)
        SELECT 1;
        \\endif
        \\set id random(1, 100)
        INSERT INTO log (id, xid, coin) VALUES (:id, txid_current(), random() < 0.5);
        SELECT * FROM log WHERE id = :id;
        SELECT * FROM tossed WHERE id = 2;
        EXPLAIN ANALYZE SELECT * FROM t;"
    SIDES=(dbname=baseline dbname=other)
    same "$(check '' "$script")" 'same after 20'
    contains "$(check 'UPDATE t SET v = 5 WHERE id = 1' "$script")" 'pg_backend_pid(), v FROM t'
    contains "$(check 'UPDATE t SET v = 5 WHERE id = 2' "$script")" 'FROM tossed WHERE id = 2;||1 row: (2, 0, '
    contains "$(check 'INSERT INTO log VALUES (0)' "$script")" 'the rows of table log'
}

@test "answers: what only a second collection shows to be volatile is left out, column by column" {
    script="INSERT INTO log VALUES (1, 'now'); SELECT 'now'::timestamp, v FROM t WHERE id = 1;"
    TABLES+='; CREATE TABLE log (id int, at timestamp)'
    same "$(check '' "$script")" 'same after 20'
    contains "$(check 'UPDATE t SET v = 5' "$script")" ', 5)'
    contains "$(check 'UPDATE t SET v = 5 WHERE id = 2' "$script")" 'the rows of table t'
}

@test "answers: another physical order changes nothing, but a setting does" {
    TABLES='CREATE TABLE t AS SELECT x AS id, x % 5 AS k, 1 / x::float8 AS f FROM generate_series(1, 3000) x'
    same "$(check 'CREATE TABLE u AS TABLE t ORDER BY id DESC; DROP TABLE t; ALTER TABLE u RENAME TO t' "
        SELECT * FROM t; SELECT * FROM t ORDER BY k; SELECT * FROM t ORDER BY k LIMIT 700 OFFSET 3;
        SELECT id FROM t LIMIT 1; SELECT sum(f), sum(f::float4), sum(f)::text, array_agg(id) FROM t;
        SELECT max(id) FROM (SELECT id FROM t LIMIT 5) AS s; SELECT DISTINCT ON (k) id FROM t;
        UPDATE t SET k = 9 WHERE id IN (SELECT id FROM t WHERE k = 1 LIMIT 1);" -t 2)" 'same after 2'
    SIDES[1]+=" options='-c work_mem=5MB'"
    contains "$(check '' "SELECT current_setting('work_mem')")" '|1 row: (4MB)|1 row: (5MB)'
}

@test "answers: an error is an answer, and only a deadlock or a serialization failure goes on" {
    same "$(check 'UPDATE t SET v = 1' 'BEGIN; SELECT 1 / (v - 1) FROM t WHERE id = 1; END;')" \
        'SELECT 1 / (v - 1) FROM t WHERE id = 1;||1 row: (-1)|ERROR 22012: division by zero'
    same "$(check '' 'SELECT nothing' -M prepared)" 'same after 1'
    same "$(check '' 'SELECT v FROM t WHERE id = 0 \gset')" 'same after 1'
    TABLES+="; $(trigger 'RAISE deadlock_detected')"
    same "$(check '' 'BEGIN; UPDATE t SET v = 1; END;')" 'same after 20'
    run check '' 'SELECT pg_sleep(30)' -w 500
    contains "$output" 'the server did not answer within 0.5 s'
    run check '' 'BEGIN'
    contains "$output" 'the script ended inside a transaction'
}

@test "answers: pipelines, commands of several statements, and commits that fail" {
    script=$'\\startpipeline\nUPDATE t SET v = id WHERE id < 3;\n\\syncpipeline\nSELECT id FROM t WHERE id = 9;\n\\endpipeline'
    for protocol in extended prepared; do
        same "$(check '' "$script" -M $protocol)" 'same after 20'
        contains "$(check 'DELETE FROM t WHERE id = 9' "$script" -M $protocol)" '|1 row: (9)|no rows'
    done
    deferred='UPDATE t SET v = id + 1; ALTER TABLE t ADD UNIQUE (v) INITIALLY DEFERRED'
    contains "$(check "$deferred" $'\\startpipeline\nUPDATE t SET v = 1;\n\\endpipeline' -M extended)" '|UPDATE 100|ERROR 23505'
    contains "$(check "$deferred" 'UPDATE t SET v = 1' -M prepared)" '|UPDATE 100|ERROR 23505'
    contains "$(check 'DELETE FROM t' 'SELECT random() \; SELECT count(*) FROM t \; SELECT 1')" '|1 row: (100)|1 row: (0)'
}

@test "answers: every script runs ten times however short the time, and reaches its generic plan" {
    echo 'SELECT count(*) FROM t' >second.sql
    same "$(check '' 'SELECT 1' -f second.sql -t 0 -T 0)" 'same after 20'
    same "$(check '' $'\\set id 1\nSELECT v FROM t WHERE id = :id' -M prepared -t 0)" 'same after 300'
    # Folded while planning, so a generic plan keeps the value that it had then.
    TABLES+="; CREATE SEQUENCE s; CREATE FUNCTION n() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN nextval(''s''); END'"
    contains "$(check 'ALTER FUNCTION n IMMUTABLE' $'\\set id 1\nSELECT n() WHERE :id = 1' -M prepared)" '|1 row: (7)|1 row: (6)'
}

# Runs each shipped workload on both sides, which share their tables between workloads.
workloads_agree() {
    local workload side table last=''
    while read -r table workload; do
        [[ $table == "$last" ]] || for side; do
            schemas=("$PARTBENCH_DATA/schemas/${table#.}"/*.sql)
            empty_out "$side"
            on "$side" -o /dev/null -v partitioned=true -v parts=3 -v rows=100 -v scale=1 -v unlogged= \
                -f "${schemas[0]}"
        done
        last=$table count=12
        [[ $workload != */insert-recent.sql ]] || last='' # it leaves each side's own clock in the table
        [[ $table != batch && $table != copied ]] || count=1
        same "$workload: $("$BUILD/tools/answers" -t $count -M prepared -D rows=100 -D scale=1 -f "$workload" "$@")" \
            "$workload: same after $count"
    done < <(for workload in "$PARTBENCH_DATA"/scripts/workloads/*.sql; do
        echo "$(sed -n 's/^--# table: //p' "$workload" | grep . || echo .) $workload"
    done | sort)
    [[ -n $last ]]
}

# bats test_tags=long
@test "answers: no shipped workload differs from itself" {
    workloads_agree dbname=baseline dbname=other
}

# bats test_tags=slow
@test "answers: releases 11 and 18 agree on the shipped workloads, and on floats" {
    releases_start
    workloads_agree "$ON_11" "$ON_18"
    SIDES=("$ON_11" "$ON_18")
    TABLES='CREATE TABLE t (f float8, g float4, s text)'
    script="SELECT 0.1::float8 + 0.2 AS f, 1 / 3::float4 AS g, extract(epoch FROM interval '1.5 s') AS e \\gset
        INSERT INTO t VALUES (:f, 1 / 7.0, (1 / 3::float8)::text);
        SELECT f, point(f, g), to_json(t), true, version() FROM t;"
    same "$(check '' "$script")" 'same after 20'
    contains "$(check 'INSERT INTO t VALUES (1)' "$script")" 'SELECT f, point'
}
