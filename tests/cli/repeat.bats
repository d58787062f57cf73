#!/usr/bin/env bats
# The repeat/ folder: what it holds, what it keeps out, and what its run.sh may touch.

bats_require_minimum_version 1.5.0
load common
load dump

setup_file() {
    server_start
    sql "CREATE ROLE clerk LOGIN PASSWORD 'MARKER-role'"
    dump_of shop --create --clean --if-exists >"$BATS_FILE_TMPDIR/shop.sql" <<'SQL'
ALTER DATABASE shop SET app.jwt_secret = 'MARKER-database';
CREATE TYPE mood AS ENUM ('MARKER-label');
CREATE TABLE t (id serial PRIMARY KEY, tenant text NOT NULL, note text DEFAULT 'MARKER-default',
                CHECK (note <> 'MARKER-check')) WITH (fillfactor = 70);
ALTER TABLE t OWNER TO clerk;
COMMENT ON TABLE t IS 'MARKER-comment: create user rows; no dblink';
INSERT INTO t (tenant, note) VALUES ('MARKER-tenant', 'MARKER-row'), ('MARKER-other', E'it''s\n\\.');
CREATE TABLE p (tenant text) PARTITION BY LIST (tenant);
CREATE TABLE p1 PARTITION OF p FOR VALUES IN ('MARKER-bound');
CREATE VIEW v AS SELECT * FROM t WHERE note <> 'MARKER-view';
CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN -- MARKER-remark
    PERFORM 'MARKER-body', $x$MARKER-dollar$x$, E'\'MARKER-escape' /* MARKER-block */;
    RETURN NEW;
END $$;
CREATE TRIGGER hook BEFORE INSERT ON p FOR EACH ROW EXECUTE FUNCTION f('MARKER-argument');
SELECT lo_from_bytea(0, 'MARKER-object');
SQL
}

teardown_file() {
    server_stop
}

setup() {
    work_open
    cp "$BATS_FILE_TMPDIR/shop.sql" .
    checking '(SELECT count(*) FROM t) = 2' "(SELECT length(note) FROM t WHERE id = 2) = 7" >check.sql
}

teardown() {
    work_close
}

check() {
    bench_setup --script check.sql --protocol simple "$@"
}

repeat() {
    PATH=$SERVER_BINDIR:$PATH out/repeat/run.sh
}

# The last is MARKER in hexadecimal, as a large object is dumped.
has_no_marker() {
    run -1 grep -rai -e MARKER -e SCRAM- -e 4d41524b4552 out
}

server_is_as_it_was() {
    same "$(sql "SELECT string_agg(datname, ' ' ORDER BY datname) FROM pg_database")" \
        'postgres shop template0 template1'
    same "$(PGDATABASE=shop sql 'SELECT count(*) FROM t')" 3
    PGDATABASE=shop sql 'DELETE FROM t WHERE id = 0'
}

@test "run.sh runs with stock tools, with the files that a setup and an action name" {
    mkdir more
    printf '%s\n' 'CREATE TABLE t (id int, note text); \ir more/a.sql' "\\copy t from 'more/it''s.csv' csv" >setup.sql
    printf '\\copy t (id) from more/ids.txt\n' >more/a.sql
    echo '2,1234567' >"more/it's.csv"
    echo 1 >more/ids.txt
    printf '\\ir more/b.sql\n' >act.sql
    echo 'CREATE TABLE acted ()' >more/b.sql
    cp check.sql 'a\cut.sql'
    run -0 bench_setup --setup setup.sql --script 'a\cut.sql' --during act.sql --time 0.2
    rm -r more
    mv out/repeat 'sent by mail'
    PATH=$SERVER_BINDIR:$PATH run -0 'sent by mail/run.sh'
    contains "$output" 'a\cut, custom'
    contains "$(unfolded "$output")" 'query mode: prepared number of clients: 1'
    [[ $output =~ tps\ =\ [1-9] ]]
    same "$(sql "SELECT count(*) FROM pg_database WHERE datname LIKE 'partbench%'")" 0
    "$SERVER_BINDIR/psql" -X -q -v ON_ERROR_STOP=1 -f 'sent by mail/action1-act.sql' -c 'DROP TABLE acted'
}

@test "a dump's rows and strings are kept out, and run.sh takes the dump back however it was saved" {
    run -0 check --setup shop.sql
    has_no_marker
    contains "$(<out/repeat/file1-shop.sql)" "WITH (fillfactor='70')"
    contains "$(<out/repeat/file1-shop.sql)" 'RETURN NEW;'
    contains "$(<out/repeat/README)" 'Copy shop.sql into this folder.'
    run -2 repeat
    contains "$output" 'Copy shop.sql into this folder.'

    PGDATABASE=shop sql "INSERT INTO t VALUES (0, 'since the dump')"
    sed 1d shop.sql >out/repeat/shop.sql
    run -2 repeat
    contains "$output" 'is not the file that the run had'
    sed 's/$/\r/' shop.sql | iconv -f UTF-8 -t UTF-16 >out/repeat/shop.sql
    run -0 repeat
    [[ $output =~ tps\ =\ [1-9] ]]
    server_is_as_it_was
}

@test "so are those of a dump with INSERTs, without comments, from a pipe, and of its designs" {
    "$SERVER_BINDIR/pg_dump" --inserts shop | grep -v '^--' >bare.sql
    echo '3,MARKER-csv' >more.csv
    printf '%s\n' '\ir bare.sql' '\copy public.p1 from /dev/null' \
        '\copy public.t (id, tenant) from more.csv csv' 'DELETE FROM public.t WHERE id = 3;' >setup.sql
    run -0 check --setup setup.sql --partition-by t:tenant --scheme list --parts 2
    has_no_marker
    contains "$(cat out/repeat/setup*list-2.sql)" "FOR VALUES IN ('***')"
    cp bare.sql out/repeat
    run -2 repeat
    contains "$output" 'Copy more.csv into this folder.'
    cp more.csv out/repeat
    run -0 repeat
    run -0 check --setup <(cat shop.sql)
    has_no_marker
}

@test "run.sh refuses what a running server does" {
    "$SERVER_BINDIR/pg_dumpall" --clean --if-exists >all.sql
    PGDATABASE=shop sql "INSERT INTO t VALUES (0, 'since the dump')"
    run -0 check --setup all.sql
    has_no_marker
    cp all.sql out/repeat
    cp all.sql out/repeat/file1-all.sql
    run -2 repeat
    contains "$output" 'cannot be repeated on a running server'
    "$SERVER_BINDIR/psql" -X -q -f out/repeat/setup1-custom.sql

    printf '%s\n' '\ir shop.sql' '\c postgres' 'DROP DATABASE shop;' 'CREATE TABLE t AS SELECT generate_series(1, 2) AS id, 1234567::text AS note' >setup.sql
    run -0 check --setup setup.sql
    cp shop.sql out/repeat
    run -2 repeat
    contains "$output" 'setup.sql uses \c'
    server_is_as_it_was
}

@test "passwords and custom settings in the user's own files must be typed in again" {
    cat >setup.sql <<'SQL'
-- psql postgresql://me:MARKER-comment@nowhere.invalid/db
\set api_key 'MARKER-variable'
\setenv PGPASSWORD MARKER-environment
SET app.jwt = 'MARKER-set';
SELECT set_config('app.jwt', 'MARKER-config', false), 'user=me password=MARKER-string';
CREATE TABLE t (id int, note text, token text);
DO $$ BEGIN UPDATE t SET token = 'MARKER-token'; END $$;
INSERT INTO t VALUES (1, 'kept as it is'), (2, '1234567');
SQL
    echo "SET app.tenant TO 'MARKER-script';" >>check.sql
    run -0 check --setup setup.sql
    has_no_marker
    contains "$(<out/repeat/file1-setup.sql)" "(1, 'kept as it is')"
    run -2 repeat
    contains "$output" 'Type in the values that *** stands for in file1-setup.sql.'
    contains "$output" 'in script1-check.sql.'
    sed -i.old 's/\*\*\*/typed/' out/repeat/*.sql
    run -0 repeat

    # So that a guess at one cannot be checked.
    local digests
    digests=$(grep -o ',d[0-9a-f]\{16\},' out/manifest.csv)
    sed -i.old 's/MARKER/OTHER/' setup.sql check.sql
    run -0 check --setup setup.sql
    same "$(grep -o ',d[0-9a-f]\{16\},' out/manifest.csv)" "$digests"
}

@test "a variable that may be private comes from the environment" {
    echo "CREATE TABLE t AS SELECT :'word'::text AS w, :n AS n" >setup.sql
    echo "CREATE TABLE t AS SELECT :'word'::text AS w, :n AS n;" >schema.sql
    echo 'SELECT 1 / count(*) FROM t WHERE w = :word AND length(w) = 13 AND n = :n' >check.sql
    local tables
    for tables in --setup=setup.sql '--scheme=./schema.sql --parts=0'; do
        # shellcheck disable=SC2086 # one option or two
        run -0 bench_setup $tables --script check.sql --define "word=MARKER it's a" --define n=5
        has_no_marker
        run -2 repeat
        contains "$output" 'Set VALUE1 in the environment to the value of :word.'
        VALUE1="MARKER it's a" run -0 repeat
    done
}

@test "run.sh refuses a setup that loads what partbench has not read" {
    PGDATABASE=shop sql "INSERT INTO t VALUES (0, 'since the dump')"
    printf '%s\n' 'DROP DATABASE IF EXISTS shop;' 'CREATE TABLE t ();' >unread.sql
    echo 'SELECT 1' >one.sql
    local setup
    for setup in "\\cd $WORK \\i unread.sql" "\\! psql -X -f $WORK/unread.sql"; do
        printf '%s\n' "$setup" >setup.sql
        run -0 bench_setup --setup setup.sql --script one.sql
        run -2 repeat
        contains "$output" 'may reach other databases'
    done
    server_is_as_it_was
}

@test "rows are kept out when a dump has lost its first lines, or they were cut out of one" {
    "$SERVER_BINDIR/pg_dump" shop | grep -v -e '^--' -e set_config >bare.sql
    run -0 check --setup bare.sql
    has_no_marker
    "$SERVER_BINDIR/pg_dump" --schema-only shop >schema.sql
    sed -n '/^COPY public.t /,/^\\\.$/p' bare.sql >rows.sql
    run -0 check --setup schema.sql --setup rows.sql
    has_no_marker
    cp schema.sql rows.sql out/repeat
    run -0 repeat
}
