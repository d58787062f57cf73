#!/usr/bin/env bats
# --partition-by: the user's table is made again in each design, with all that belongs to it.
# shellcheck disable=SC2154 # bats's run sets $stderr

bats_require_minimum_version 1.5.0
load common
load dump

ALL_ROWS="(SELECT md5(string_agg(e::text, '' ORDER BY id)) FROM events e)"

setup_file() {
    server_start
    sql 'CREATE ROLE shopkeeper'
    dump_of shop >"$BATS_FILE_TMPDIR/dump.sql" <<'SQL'
CREATE TABLE accounts (id int PRIMARY KEY);
CREATE TABLE events (id uuid PRIMARY KEY DEFAULT md5(random()::text)::uuid,
    account int NOT NULL REFERENCES accounts, created_at timestamptz NOT NULL DEFAULT now(),
    payload jsonb);
CREATE INDEX ON events (created_at);
CREATE INDEX ON events (account, created_at DESC);
CREATE INDEX ON events USING gin (payload);
ALTER TABLE events OWNER TO shopkeeper;
INSERT INTO accounts SELECT generate_series(1, 9);
INSERT INTO events (account, created_at, payload)
SELECT 1 + i % 9, '2024-01-01 12:00Z'::timestamptz + i * interval '1 day', jsonb_build_object('n', i)
FROM generate_series(0, 395) i;
SQL
}

teardown_file() {
    server_stop
}

setup() {
    work_open
    DUMP=$BATS_FILE_TMPDIR/dump.sql
}

teardown() {
    work_close
}

# Usage: designs TABLE:COLUMN [OPTION]... On setup.sql, with check.sql as the workload.
designs() {
    bench_setup --setup setup.sql --script check.sql --protocol simple --partition-by "$@"
}

# Usage: repeated DESIGN DUMP SQL. Builds a design from repeat/, and asks it in pgbench's place.
repeated() {
    cp "$2" out/repeat
    mkdir -p stand-ins
    printf '#!/bin/sh\nPGTZ=UTC exec psql -XAt -c "%s" partbench_repeat\n' "$3" >stand-ins/pgbench
    chmod +x stand-ins/pgbench
    awk -v wanted="$1.sql" '!/^cell / || (index($2, wanted) && !seen++)' out/repeat/run.sh |
        grep -v '^printf ' >out/repeat/one.sh
    PATH=$PWD/stand-ins:$SERVER_BINDIR:$PATH sh out/repeat/one.sh
}

# bats test_tags=long
@test "an unedited dump is partitioned in each way, with the same rows, and from the cache next time" {
    checking "$ALL_ROWS = '$(PGTZ=UTC PGDATABASE=shop sql "SELECT $ALL_ROWS")'" \
        "(SELECT count(DISTINCT tableoid) FROM events) = greatest(:parts, 1)" \
        "(SELECT count(*) FROM pg_index WHERE indrelid = 'events'::regclass) = 4" \
        "EXISTS (SELECT FROM pg_constraint WHERE conrelid = 'events'::regclass AND contype = 'f')" \
        "(SELECT tableowner FROM pg_tables WHERE tablename = 'events') = 'shopkeeper'" >check.sql
    echo "INSERT INTO events (account, created_at) VALUES (1, now()), (2, '1900-01-01')" >insert.sql
    local command=(bench_setup --setup "$DUMP" --partition-by events:created_at --scheme 'range,hash'
        --parts '0,13' --workload 'insert.sql,check.sql' --protocol simple)
    run -0 "${command[@]}"
    same "$(summary scheme,parts,status workload=check)" 'hash 0 ok,hash 13 ok,range 0 ok,range 13 ok'
    same "$(manifest partition-changes)" \
        'The primary key events_pkey gains created_at, so its own columns may now repeat.'

    run -0 "${command[@]}" --dry-run
    contains "$output" 'with 0 sets of tables to build'
    run -0 "${command[@]}"
    lacks "$output" 'building '
    contains "$(manifest partition-changes)" 'events_pkey gains created_at'
    contains "$(cat out/repeat/setup*range-13.sql)" \
        "FOR VALUES FROM ('2024-02-01 00:00:00+00') TO ('2024-03-01 00:00:00+00')"
    same "$(repeated range-13 "$DUMP" 'SELECT count(*) FROM events_p2')" 29
}

@test "all that belongs to a table with awkward names is carried over" {
    cat >setup.sql <<'SQL'
CREATE SCHEMA "my: app";
SET search_path = "my: app";
CREATE TABLE "Ev (1)" (gone int, id int GENERATED ALWAYS AS IDENTITY (START 5 INCREMENT 5) PRIMARY KEY,
    n serial CHECK (n > 0), "The Day" date NOT NULL DEFAULT '2030-01-01', note text,
    twice int GENERATED ALWAYS AS (n * 2) STORED, UNIQUE (n, "The Day"),
    EXCLUDE (n WITH =)) WITH (fillfactor = 70);
ALTER TABLE "Ev (1)" DROP gone;
CREATE UNIQUE INDEX "odd (" ON "Ev (1)" (lower(note || ')')) INCLUDE (n) WHERE n > 0;
CREATE STATISTICS both_columns ON n, note FROM "Ev (1)";
INSERT INTO "Ev (1)" ("The Day") SELECT '2024-01-01'::date + i FROM generate_series(0, 99) i;
CREATE TABLE by_id (id int REFERENCES "Ev (1)");
CREATE TABLE by_day (n int, day date, FOREIGN KEY (n, day) REFERENCES "Ev (1)" (n, "The Day"));
CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note = NEW.n; RETURN NEW; END';
CREATE TRIGGER stamp BEFORE INSERT ON "Ev (1)" FOR EACH ROW EXECUTE FUNCTION stamp();
CREATE VIEW recent AS SELECT id FROM "Ev (1)";
CREATE VIEW public.total AS SELECT count(*) FROM recent;
CREATE MATERIALIZED VIEW days AS SELECT DISTINCT "The Day" FROM "Ev (1)";
CREATE VIEW public.day_count AS SELECT count(*) FROM days;
CREATE FUNCTION public.everything() RETURNS SETOF "Ev (1)" LANGUAGE sql AS 'TABLE "my: app"."Ev (1)"';
CREATE ROLE reader;
GRANT USAGE ON SCHEMA "my: app" TO reader;
GRANT SELECT ON "Ev (1)" TO reader;
ALTER TABLE "Ev (1)" ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON "Ev (1)" TO reader USING (n <= 3);
SQL
    local table='"my: app"."Ev (1)"'
    {
        echo "BEGIN; INSERT INTO $table DEFAULT VALUES;"
        checking "(SELECT id = 5 * n AND note = n::text AND twice = 2 * n FROM $table WHERE n > 100)" \
            "(TABLE total) = 101 AND (TABLE day_count) = 100" \
            "(SELECT count(*) FROM everything()) = 101" \
            "(SELECT count(note) FROM $table) = 1" \
            "(SELECT bool_and(reloptions = '{fillfactor=70}') FROM pg_class WHERE oid IN (SELECT tableoid FROM $table))" \
            "(SELECT count(*) FROM pg_index WHERE indrelid = '$table'::regclass) = 4" \
            "(SELECT count(*) FROM pg_statistic_ext) = 1 + :parts" \
            "pg_get_serial_sequence('$table', 'n') IS NOT NULL" \
            "(SELECT count(*) FROM pg_constraint WHERE contype = 'c' AND conrelid = '$table'::regclass) = 1" \
            "(SELECT count(*) FROM pg_constraint WHERE confrelid = '$table'::regclass) = 2 - sign(:parts)"
        echo 'SET LOCAL ROLE reader;'
        checking "(SELECT count(*) FROM $table) = 3"
        echo 'ROLLBACK;'
    } >check.sql
    run -0 designs "$table"':"The Day"' --scheme range --parts 0,4
    same "$(manifest partition-changes | LC_ALL=C sort)" 'The exclusion constraint "Ev (1)_n_excl" is only an index, and enforces nothing.
The foreign key by_id_id_fkey of "my: app".by_id is dropped, as it would have to include "The Day".
The primary key "Ev (1)_pkey" gains "The Day", so its own columns may now repeat.
The unique index "odd (" gains "The Day", so its own columns may now repeat.'
}

@test "ranges share the rows evenly, for integers, uuids and text, and in spite of an outlier" {
    cat >setup.sql <<'SQL'
CREATE TABLE t AS SELECT i AS n, md5(i::text)::uuid AS u, 'k' || i AS word,
    CASE i WHEN 400 THEN '9999-01-01' ELSE '2024-01-01'::timestamp + i * interval '1 min' END AS at
FROM generate_series(1, 400) i;
SQL
    checking '100 = ALL (SELECT count(*) FROM t GROUP BY tableoid)' >check.sql
    local column
    for column in n u word at; do
        run -0 designs "t:$column" --scheme range --parts 4
    done
    contains "$(manifest partition-changes)" 'The 4 ranges differ in width, as equal ones would leave 2 empty.'
}

@test "a partitioned table is partitioned another way, and NULL keys and new values find a place" {
    cat >setup.sql <<'SQL'
CREATE TABLE t (id int PRIMARY KEY, k int) PARTITION BY HASH (id);
CREATE TABLE t_p1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE t_p2 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE INDEX ON t (k);
INSERT INTO t SELECT i, nullif(i % 10, 0) FROM generate_series(1, 100) i;
SQL
    {
        echo 'BEGIN; INSERT INTO t VALUES (101, NULL), (102, -50), (103, 50);'
        checking '(SELECT count(*) FROM t) = 103 AND (SELECT count(k) FROM t) = 92' \
            '(SELECT count(DISTINCT tableoid) FROM t) = greatest(:parts, 1)' \
            "(SELECT count(*) FROM pg_index WHERE indrelid = 't'::regclass AND indisvalid) = 2"
        echo 'ROLLBACK;'
    } >check.sql
    run -0 designs t:k --scheme range,list --parts 0,3
    contains "$(manifest partition-changes)" 'The primary key t_pkey is only UNIQUE, as k has NULLs.'
    contains "$(manifest partition-changes)" 'The last partition is a DEFAULT one for the rows whose k is NULL'
}

@test "every design on the oldest and the newest release has the same rows, though they are random" {
    needs_releases 11 18
    cat >setup.sql <<'SQL'
CREATE TABLE t (id int GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY, at timestamptz NOT NULL);
INSERT INTO t (at) SELECT clock_timestamp() - random() * interval '9 days' FROM generate_series(1, 99);
CREATE TABLE copied AS TABLE t;
CREATE TABLE child (id int REFERENCES t);
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE TRIGGER pass BEFORE INSERT ON t FOR EACH ROW EXECUTE PROCEDURE pass();
SQL
    echo "COPY (SELECT md5(string_agg(t::text, '' ORDER BY id)) FROM t) TO PROGRAM 'cat >>$WORK/marks/rows';" >check.sql
    run -0 designs t:id --scheme range --parts 0,3 --build old=release:11 --build new=release:18
    same "$(summary status)" ok,ok,ok,ok
    same "$(sort -u marks/rows | wc -l)" 1
    contains "$(manifest partition-changes)" 'none can refer to a partitioned table before PostgreSQL 12.'
    contains "$(manifest partition-changes)" 'Before PostgreSQL 13, the trigger pass is on each partition.'
}

@test "another shard's design is in repeat/ too, and a running server makes designs" {
    checking '(SELECT count(*) FROM events) = 396' >check.sql
    cp "$DUMP" setup.sql
    run -0 designs events:id --scheme hash --parts 2,3 --compare build --shard 1/2 \
        --build "postgresql://postgres@/postgres?host=$SERVER_DIR" --build "$PG_BIN"
    same "$(manifest partition-changes)" ''
    same "$(repeated hash-3 setup.sql 'SELECT count(DISTINCT tableoid), count(*) FROM events')" '3|396'
}

@test "what cannot be partitioned is refused with the reason, before anything is measured" {
    cat >setup.sql <<'SQL'
CREATE TABLE t (n int, j json, g int GENERATED ALWAYS AS (n + 1) STORED);
CREATE TABLE parent (n int);
CREATE TABLE child () INHERITS (parent);
CREATE TABLE held (n int);
CREATE TABLE holder (whole held);
SQL
    echo 'SELECT 1' >check.sql
    local case
    for case in 't|cannot take "t"' 'absent:n|the setup makes no table absent' \
        't:x|public.t has no column x' 't:g|g is a generated column' \
        'parent:n|public.parent uses inheritance' 't:n|n has 0 different values'; do
        run -2 designs "${case%%|*}" --scheme range --parts 2
        contains "$output" "${case#*|}"
        [[ ! -e out/samples.csv ]]
    done
    run ! designs held:n --scheme hash --parts 2
    contains "$output" 'column whole of table holder depends on'
    run ! designs t:j --scheme hash --parts 2
    contains "$output" 'json has no default operator class'
    [[ ! -e out/samples.csv ]]
    run -2 designs t:n --scheme two-level
    contains "$output" 'cannot make the scheme "two-level"'
}

@test "a preset's schemes hold for another setup" {
    printf '%s\n' 'partition-by = events:id' 'scheme = list' 'parts = 5' >preset.conf
    echo 'SELECT 1' >check.sql
    run -0 bench_setup --experiment ./preset.conf --setup "$DUMP" --script check.sql --dry-run
    contains "$output" 'check, list, 5 partitions'
}
