#!/usr/bin/env bats
# shellcheck disable=SC2154 # releases_start sets $ON_11 and $ON_18
# Digesting, dumping and loading a database's rows.

load common
load releases

# Two databases whose owner is no superuser.
make_databases() {
    on "$1" -c 'CREATE ROLE keeper LOGIN' -c 'CREATE DATABASE a OWNER keeper' \
        -c 'CREATE DATABASE b OWNER keeper'
    on "$1 dbname=a" -c 'ALTER SCHEMA public OWNER TO keeper'
    on "$1 dbname=b" -c 'ALTER SCHEMA public OWNER TO keeper'
}

setup_file() {
    server_start -c max_locks_per_transaction=10 -c max_connections=10
    make_databases dbname=postgres
}

teardown_file() {
    releases_stop
    server_stop
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    A='dbname=a user=keeper' B='dbname=b user=keeper'
    empty_out "$A"
    on dbname=b -c 'DROP SCHEMA IF EXISTS "odd ""one" CASCADE'
    empty_out "$B"
}

rows() {
    "$BUILD/tools/rows" "$@"
}

copy_rows() {
    rows dump "$1" file
    rows load "$2" file
}

# Everything that stands in the way of loading rows, filled at random.
awkward_tables() {
    on "$1" <<'SQL'
CREATE SCHEMA "odd ""one";
CREATE TABLE "odd ""one"."it's; a
table" ("a ""b" int, json text, gone int, "system_user" bytea);
ALTER TABLE "odd ""one"."it's; a
table" DROP gone;
INSERT INTO "odd ""one"."it's; a
table" VALUES (random() * 1e6, E'\\.\n\t\\N é', '\x00ff'), (NULL, '', NULL);
CREATE TABLE kinds (d float8, f float4, ds float8[], p point, at timestamptz, span interval);
INSERT INTO kinds SELECT random() / 3, random(), ARRAY[0.1, random()], point(0.1, random()),
    clock_timestamp(), '-1 day 2 hours' FROM generate_series(1, 50);
INSERT INTO kinds (d, f) VALUES ('NaN', '-0'), ('Infinity'::float8 * 0, 'Infinity');
CREATE TABLE owners (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, boss int REFERENCES owners);
INSERT INTO owners (boss) SELECT NULL FROM generate_series(1, 20 + (random() * 500)::int);
CREATE TABLE items (id serial, owner int REFERENCES owners, note text) PARTITION BY HASH (id);
CREATE TABLE items_0 PARTITION OF items FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE items_1 (note text, owner int, id int NOT NULL);
ALTER TABLE items ATTACH PARTITION items_1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE INDEX ON items (owner);
INSERT INTO items (owner, note) SELECT 1 + random() * 19, repeat('x', (random() ^ 4 * 1800)::int)
    FROM generate_series(1, 1000);
ALTER TABLE items_0 ADD CHECK (owner < 0) NOT VALID;
CREATE TABLE parent AS SELECT random() AS x;
CREATE TABLE child (y int) INHERITS (parent);
INSERT INTO child VALUES (random(), 1);
CREATE TABLE bare ();
INSERT INTO bare SELECT FROM generate_series(0, (random() * 100)::int);
CREATE MATERIALIZED VIEW z_first AS SELECT max(id) FROM owners;
CREATE MATERIALIZED VIEW a_second AS TABLE z_first;
CREATE MATERIALIZED VIEW unfilled AS TABLE z_first WITH NO DATA;
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'fired'; END $$;
CREATE TRIGGER each_row AFTER INSERT ON items FOR EACH ROW EXECUTE PROCEDURE refuse();
CREATE TRIGGER always BEFORE INSERT OR TRUNCATE ON owners EXECUTE PROCEDURE refuse();
ALTER TABLE owners ENABLE ALWAYS TRIGGER always;
CREATE RULE nothing AS ON INSERT TO kinds DO INSTEAD NOTHING;
SQL
}

constraints_of() {
    on "$1" -c "SELECT conrelid::regclass, conname, pg_get_constraintdef(oid) FROM pg_constraint
        WHERE connamespace = 'public'::regnamespace ORDER BY 1, 2" -c "SELECT tgrelid::regclass,
        tgname, tgenabled FROM pg_trigger WHERE tgfoid = 'refuse'::regproc ORDER BY 1, 2"
}

# What is compared besides the digest, so that the two cannot be wrong together.
contents_of() {
    on "$1" -c 'SELECT id, owner, length(note) FROM items' -c 'TABLE a_second' \
        -c 'SELECT float8send(ds[2]), float4send(f), at FROM kinds' -c 'SELECT count(*) FROM bare' \
        -c 'SELECT last_value, is_called FROM owners_id_seq'
}

copies_awkward_tables() {
    awkward_tables "$1"
    awkward_tables "$2"
    local constraints
    constraints=$(constraints_of "$2")
    [[ $(rows digest "$1") != "$(rows digest "$2")" ]]
    copy_rows "$1 options='-c DateStyle=German -c IntervalStyle=sql_standard'" "$2"
    same "$(rows digest "$2 options='-c TimeZone=JST-9'")" "$(rows digest "$1")"
    same "$(contents_of "$2")" "$(contents_of "$1")"
    same "$(constraints_of "$2")" "$constraints"
}

@test "rows: the digest tells rows from their order, and ignores partitioning" {
    on "$A" -c 'CREATE TABLE t AS SELECT x AS a, x / 7::float8 AS b FROM generate_series(1, 100) x'
    read -r rows order < <(rows digest "$A")
    [[ $rows =~ ^[0-9a-f]{16}$ ]]
    on "$B" -c 'CREATE TABLE t AS SELECT x AS a, x / 7::float8 AS b FROM generate_series(1, 100) x'
    same "$(rows digest "$B")" "$rows $order"
    on "$B" -c 'UPDATE t SET a = a WHERE a = 99'
    [[ $(rows digest "$B") == "$rows "* && $(rows digest "$B") != *" $order" ]]
    on "$B" -c 'ALTER TABLE t RENAME TO u'
    [[ $(rows digest "$B") != "$rows "* ]]
    on "$B" -c 'CREATE TABLE t (a int, b float8) PARTITION BY LIST (a);
        CREATE TABLE t_1 PARTITION OF t FOR VALUES IN (5, 50); CREATE TABLE t_2 PARTITION OF t DEFAULT;
        INSERT INTO t TABLE u; DROP TABLE u'
    [[ $(rows digest "$B") == "$rows "* ]]
    on "$B" -c 'UPDATE t SET b = b + 2e-16 WHERE a = 7'
    [[ $(rows digest "$B") != "$rows "* ]]
}

@test "rows: an owner copies awkward tables" {
    copies_awkward_tables "$A" "$B"
}

@test "rows: a superuser copies awkward tables" {
    copies_awkward_tables "$A" dbname=b
}

@test "rows: generated columns are computed, and rows find partitions with other bounds" {
    for side in "$A/10" "$B/20"; do
        on "${side%/*}" -c "CREATE TABLE t (a int, b int GENERATED ALWAYS AS (2 * a) STORED);
            CREATE TABLE p (a int) PARTITION BY RANGE (a);
            CREATE TABLE p_1 PARTITION OF p FOR VALUES FROM (0) TO (${side#*/});
            CREATE TABLE p_2 PARTITION OF p DEFAULT;
            INSERT INTO t VALUES (${side#*/}); INSERT INTO p SELECT generate_series(1, 30 + ${side#*/})"
    done
    copy_rows "$A" "$B"
    same "$(on "$B" -c 'SELECT *, (SELECT count(*) FROM p_1), (SELECT count(*) FROM p) FROM t')" '10|20|19|40'
}

@test "rows: a table of one side is left alone, and other columns are refused before any change" {
    on "$A" -c 'CREATE TABLE here AS SELECT 1 a; CREATE TABLE t AS SELECT 1 a; CREATE TABLE u AS SELECT 1 a'
    on "$B" -c 'CREATE TABLE there AS SELECT 2 a; CREATE TABLE t AS SELECT 2 a; CREATE TABLE u AS SELECT 2 b'
    run copy_rows "$A" "$B"
    contains "$output" 'SQL: table u has other columns'
    same "$(on "$B" -c 'TABLE t')" 2
    on "$B" -c 'ALTER TABLE u RENAME b TO a'
    head -c -5 file >short
    run rows load "$B" short
    contains "$output" '"short" is not a whole file of rows'
    rows load "$B" file
    same "$(on "$B" -c 'SELECT * FROM t, u, there')" '1|1|2'
}

@test "rows: a failed load puts the constraints back" {
    on "$A" -c 'CREATE TABLE t AS SELECT 5 a'
    on "$B" -c 'CREATE TABLE t (a int PRIMARY KEY CHECK (a < 5)); CREATE TABLE u (a int REFERENCES t)'
    run copy_rows "$A" "$B"
    contains "$output" 'SQL: table t: new row for relation "t" violates check constraint'
    same "$(on "$B" -c "SELECT count(*) FROM pg_constraint WHERE contype = 'f'")" 1
}

@test "rows: more partitions than a transaction takes" {
    for side in "$A/1000" "$B/1"; do
        on "${side%/*}" <<SQL
CREATE TABLE t (a int) PARTITION BY HASH (a);
SELECT format('CREATE TABLE t_%s PARTITION OF t FOR VALUES WITH (MODULUS 130, REMAINDER %1\$s)', n)
FROM generate_series(0, 129) n \\gexec
INSERT INTO t SELECT generate_series(1, ${side#*/});
SQL
    done
    copy_rows "$A" "$B"
    same "$(on "$B" -c 'SELECT sum(a) FROM t')" 500500
    same "$(rows digest "$B")" "$(rows digest "$A")"
}

@test "rows: from release 11 to 18, and back" {
    releases_start
    make_databases "$ON_11"
    make_databases "$ON_18"
    copies_awkward_tables "$ON_11 $A" "$ON_18 $B"
    copies_awkward_tables "$ON_18 $A" "$ON_11 $B"
}
