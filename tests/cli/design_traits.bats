#!/usr/bin/env bats
# A design keeps all that its table had, or says what it changed. pg_dump is the judge of "all".
# shellcheck disable=SC2154 # releases_start sets ON_11 and ON_18

bats_require_minimum_version 1.5.0
load common
load dump
load releases

setup_file() {
    server_start
}

teardown_file() {
    releases_stop
    server_stop
}

setup() {
    work_open
    echo 'SELECT 1' >check.sql
}

teardown() {
    work_close
}

# Usage: use_release N. Points psql and pg_dump at that release's server, for the rest of the test.
use_release() {
    releases_start
    { read -r PGHOST && read -r SERVER_BINDIR; } <"$BATS_FILE_TMPDIR/server$1"
    export PGHOST
}

# Runs its input in a new database "design", where `ask` and `schema` look.
load_tables() {
    on postgres -c 'DROP DATABASE IF EXISTS design' -c 'CREATE DATABASE design' \
        -c 'DROP ROLE IF EXISTS keeper, reader, stranger' \
        -c 'CREATE ROLE keeper; CREATE ROLE reader; CREATE ROLE stranger'
    on design -o /dev/null
}

ask() {
    PGTZ=GMT on design -c "$1"
}

schema() {
    "$SERVER_BINDIR/pg_dump" --schema-only design | grep -Ev '^(--|$|.(un)?restrict)'
}

# Usage: redesign COLUMN SCHEME PARTS. Makes the table t again by the SQL alone, which is far quicker
# than a run. Its sentences go to the file "changes", and the guarantees given up to "given-up".
redesign() {
    {
        cat "$BATS_TEST_DIRNAME"/../../scripts/sql/partition_{key,bounds,intervals,traits,kept,demands,dependents,by}.sql
        echo "CREATE TEMP TABLE steps AS SELECT * FROM pg_temp.partition_by('t', '$1', '$2', $3, false, NULL, NULL);"
        echo 'SELECT change FROM steps WHERE change IS NOT NULL \g changes'
        echo 'SELECT given_up FROM steps WHERE given_up IS NOT NULL \g given-up'
        echo 'SELECT statement FROM steps \gexec'
    } | PGTZ=GMT on design >/dev/null
}

# A plain table with every trait that the server's release has.
every_trait() {
    cat <<'SQL'
SELECT current_setting('server_version_num')::int >= 150000 AS newer \gset
CREATE TABLE other (id int PRIMARY KEY);
CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, at date NOT NULL, n serial CHECK (n % 1000 > 0),
    note text DEFAULT '100%s', other int REFERENCES other DEFERRABLE,
    PRIMARY KEY (id) WITH (fillfactor = 60), UNIQUE (n, at) WITH (fillfactor = 50) DEFERRABLE)
    WITH (fillfactor = 70, autovacuum_enabled = false, toast.autovacuum_vacuum_threshold = 9);
INSERT INTO t (at) SELECT '2024-01-01'::date + i FROM generate_series(0, 59) i;
CREATE UNIQUE INDEX by_n ON t (n);
CREATE INDEX by_note ON t (lower(note));
ALTER INDEX by_note ALTER 1 SET STATISTICS 7;
ALTER TABLE t REPLICA IDENTITY USING INDEX by_n, CLUSTER ON t_pkey, ALTER n SET STATISTICS 500,
    ALTER n SET (n_distinct = 12), ALTER note SET STORAGE EXTERNAL, OWNER TO keeper,
    ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE STATISTICS pair (ndistinct) ON n, at FROM t;
ALTER STATISTICS pair OWNER TO keeper;
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE TRIGGER off BEFORE INSERT ON t FOR EACH ROW EXECUTE PROCEDURE pass();
CREATE TRIGGER replica AFTER UPDATE OF n ON t FOR EACH ROW EXECUTE PROCEDURE pass();
CREATE TRIGGER always AFTER DELETE ON t EXECUTE PROCEDURE pass();
ALTER TABLE t DISABLE TRIGGER off, ENABLE REPLICA TRIGGER replica, ENABLE ALWAYS TRIGGER always;
CREATE CONSTRAINT TRIGGER watch AFTER INSERT ON other FROM t FOR EACH ROW EXECUTE PROCEDURE pass();
CREATE RULE never AS ON DELETE TO t DO INSTEAD NOTHING;
CREATE RULE along AS ON DELETE TO other DO ALSO DELETE FROM t WHERE other = old.id;
ALTER TABLE t DISABLE RULE never;
ALTER TABLE other DISABLE RULE along;
CREATE MATERIALIZED VIEW days WITH (fillfactor = 80) AS SELECT DISTINCT at FROM t;
CREATE UNIQUE INDEX ON days (at);
ALTER MATERIALIZED VIEW days ALTER at SET STATISTICS 9, OWNER TO keeper;
CREATE POLICY few ON t TO reader USING (n <= 3) WITH CHECK (at IN (TABLE days));
CREATE POLICY used ON other AS RESTRICTIVE FOR SELECT USING (id IN (SELECT other FROM t));
CREATE FUNCTION everything() RETURNS SETOF t SECURITY DEFINER LANGUAGE sql AS 'TABLE t';
ALTER FUNCTION everything OWNER TO keeper;
REVOKE ALL ON FUNCTION everything FROM PUBLIC;
GRANT EXECUTE ON FUNCTION everything TO reader;
GRANT SELECT ON t, days TO reader WITH GRANT OPTION;
GRANT UPDATE (note) ON t TO PUBLIC;
GRANT USAGE ON t_id_seq TO reader;
REVOKE TRUNCATE ON t FROM keeper;
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO stranger;
CREATE PUBLICATION whole FOR TABLE t;
\if :newer
CREATE PUBLICATION part FOR TABLE t (id, n) WHERE (n > 5);
ALTER TABLE t ALTER note SET COMPRESSION pglz;
ALTER STATISTICS pair SET STATISTICS 30;
\endif
SELECT format('COMMENT ON %s IS %L', object, 'of ' || object) FROM unnest('{TABLE t, COLUMN t.n,
    INDEX by_n, CONSTRAINT t_pkey ON t, CONSTRAINT t_n_check ON t, TRIGGER off ON t, RULE never ON t,
    POLICY few ON t, POLICY used ON other, STATISTICS pair, MATERIALIZED VIEW days, COLUMN days.at,
    SEQUENCE t_id_seq, FUNCTION everything}'::text[]) AS object \gexec
SQL
}

# Three months and an empty default partition. As with pg_partman, the parent has no key or index.
partitions_with_traits() {
    cat <<'SQL'
CREATE TABLE other (id int PRIMARY KEY);
CREATE TABLE t (id int, at date NOT NULL, n int, other int) PARTITION BY RANGE (at);
CREATE TABLE t_1 PARTITION OF t FOR VALUES FROM ('2024-01-01') TO ('2024-02-01');
CREATE TABLE t_2 PARTITION OF t FOR VALUES FROM ('2024-02-01') TO ('2024-03-01');
CREATE TABLE t_3 (other int, n int, at date NOT NULL, id int);
ALTER TABLE t ATTACH PARTITION t_3 FOR VALUES FROM ('2024-03-01') TO ('2024-04-01');
CREATE TABLE t_4 PARTITION OF t DEFAULT;
INSERT INTO t SELECT i, '2024-01-01'::date + i, i % 40 FROM generate_series(0, 90) i;
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE PUBLICATION whole;
SELECT format(command, 't_' || i) FROM generate_series(1, 4) i, unnest(ARRAY[
    'ALTER TABLE %1$s ADD PRIMARY KEY (id), ADD UNIQUE (n), ADD CHECK (n >= 0),
         ADD FOREIGN KEY (other) REFERENCES other, ALTER n SET STATISTICS 500, SET (fillfactor = 70),
         ENABLE ROW LEVEL SECURITY',
    'ALTER TABLE %1$s REPLICA IDENTITY USING INDEX %1$s_pkey',
    'CREATE TRIGGER %1$s_pass BEFORE INSERT ON %1$s FOR EACH ROW EXECUTE PROCEDURE pass()',
    'ALTER TABLE %1$s ENABLE ALWAYS TRIGGER %1$s_pass',
    'CREATE STATISTICS %1$s_pair ON id, n FROM %1$s',
    'ALTER PUBLICATION whole ADD TABLE %1$s']) command \gexec
SELECT format('CREATE INDEX ON t_%s (at, n)', i) FROM generate_series(1, 3) i \gexec
CREATE INDEX lone ON t_2 (other);
ALTER TABLE t_1 ADD CONSTRAINT january CHECK (at < '2024-02-01');
SQL
}

# Prints each different line of catalog facts among the tables that hold the rows of t.
stored_traits() {
    ask "SELECT DISTINCT reloptions, relreplident, relowner::regrole,
        ARRAY(SELECT concat_ws(' ', substring(pg_get_indexdef(indexrelid) FROM '\\([^)]*\\)+'),
                     CASE WHEN indisprimary THEN 'primary' WHEN indisunique THEN 'unique' END,
                     CASE WHEN indisreplident THEN 'identity' END,
                     CASE WHEN indisclustered THEN 'cluster' END) COLLATE \"C\"
              FROM pg_index WHERE indrelid = c.oid ORDER BY 1),
        ARRAY(SELECT contype FROM pg_constraint WHERE conrelid = c.oid AND contype IN ('c', 'f') ORDER BY 1),
        ARRAY(SELECT tgenabled FROM pg_trigger WHERE tgrelid = c.oid AND tgconstraint = 0
              AND tgtype & 1 = 1 ORDER BY 1),
        (SELECT coalesce(attstattarget, -1) FROM pg_attribute WHERE attrelid = c.oid AND attname = 'n'),
        (SELECT count(*) FROM pg_statistic_ext WHERE stxrelid = c.oid),
        relname IN (SELECT tablename FROM pg_publication_tables WHERE pubname = 'whole')
        FROM pg_class c WHERE oid IN (SELECT tableoid FROM t)"
}

plain_table_keeps_all() {
    every_trait | load_tables
    schema >before
    redesign at '' 0
    schema | diff before -
    same "$(cat changes given-up)" ''

    redesign at range 2
    same "$(stored_traits)" '{fillfactor=70,autovacuum_enabled=false}|i|keeper|{"(id, at) primary cluster",(lower(note)),"(n, at) unique","(n, at) unique identity"}|{c,f}|{D,R}|500|1|t'
    same "$(paste -s -d , given-up)" 'unique (id),unique (n)'
    same "$(ask 'SET ROLE reader; SELECT count(*) FROM t')" 3
    same "$(ask "ANALYZE t; SELECT n_distinct FROM pg_stats WHERE tablename = 't' AND attname = 'n'")" 12
    ask "UPDATE t SET note = 'published'"
    schema >after
    lacks "$(grep -v 'DEFAULT PRIVILEGES' after)" stranger
    local about_access='^(GRANT|REVOKE|CREATE POLICY|CREATE RULE|COMMENT)|OWNER TO|ROW LEVEL| RULE '
    same "$(grep -E "$about_access" before | grep -vxFf after | grep -v 'TRIGGER off')" ''
}

partitions_keep_what_they_share() {
    local design
    for design in "at|range|3" "id|hash|2" "at||0"; do
        partitions_with_traits | load_tables
        IFS='|' read -r -a design <<<"$design"
        redesign "${design[@]}"
        same "$(stored_traits)" "{fillfactor=70}|i|postgres|{\"(at, n)\",\"(id) primary identity\",(n)}|{c,f}|{A}|500|1|t"
        contains "$(cat changes)" 'only some of the 4 partitions of public.t had: the index lone (on 1).'
        contains "$(cat changes)" 'had: the constraint january (on 1).'
        contains "$(cat changes)" 'on (n) of each partition is only an index, as rows of different partitions conflict.'
        paste -s -d , given-up >>all-given-up
    done
    same "$(cat all-given-up)" 'constraints of single partitions,primary key (id) across partitions,unique constraint (n)
constraints of single partitions,unique constraint (n)
constraints of single partitions,unique constraint (n)'
    # A partition's row-level security never applied to a query on the table.
    same "$(ask "SELECT relrowsecurity FROM pg_class WHERE relname = 't'")" f
}

@test "a plain table comes out of its plain design as it was, and passes its traits to partitions" {
    plain_table_keeps_all
}

@test "what each partition has is in every design, and what only some have is said" {
    partitions_keep_what_they_share
}

@test "the oldest and the newest release keep the same" {
    local release
    for release in 11 18; do
        use_release "$release"
        rm -f all-given-up
        plain_table_keeps_all
        partitions_keep_what_they_share
    done
}

@test "a table with two levels keeps its parent's traits once, and those of the level between" {
    load_tables <<'SQL'
CREATE TABLE t (id int, k int, n int CHECK (n > 0), PRIMARY KEY (id, k)) PARTITION BY LIST (k);
CREATE TABLE mid PARTITION OF t DEFAULT PARTITION BY HASH (id);
CREATE TABLE a PARTITION OF mid FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE b PARTITION OF mid FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE INDEX ON mid (n);
ALTER TABLE a REPLICA IDENTITY USING INDEX a_pkey;
ALTER TABLE b REPLICA IDENTITY USING INDEX b_pkey;
CREATE TABLE child (id int, k int, FOREIGN KEY (id, k) REFERENCES a ON DELETE CASCADE);
INSERT INTO t SELECT i, i, i FROM generate_series(1, 20) i;
SQL
    redesign k range 2
    same "$(stored_traits)" '|i|postgres|{"(id, k) primary identity",(n)}|{c}|{}|-1|0|f'
    same "$(cat changes given-up)" 'The foreign key child_id_k_fkey of public.child is dropped, as it refers to one of the old partitions.
cascading foreign key from child'
}

@test "what no design can have is said, and a published table can still be updated" {
    load_tables <<'SQL'
CREATE TYPE shape AS (id int, at date);
CREATE TABLE t OF shape (PRIMARY KEY (id));
INSERT INTO t VALUES (1, NULL), (2, '2024-01-01'), (3, '2024-01-01');
CREATE PUBLICATION whole FOR TABLE t;
\set ON_ERROR_STOP off
CREATE UNIQUE INDEX CONCURRENTLY failed ON t (at);
SQL
    redesign at hash 2
    contains "$(cat changes)" 'Every design lacks the row type public.shape of public.t.'
    contains "$(cat changes)" 'Every design lacks the invalid index failed of public.t.'
    contains "$(cat changes)" 'The replica identity is FULL, as the key on (id) cannot identify a row.'
    ask 'UPDATE t SET id = id + 10'
}

@test "a NOT NULL that is NOT VALID or NO INHERIT stays so, also when the rows are copied" {
    use_release 18
    cat >setup.sql <<'SQL'
CREATE TABLE t (id int PRIMARY KEY, k int, old int, own int NOT NULL NO INHERIT, chance float8);
INSERT INTO t SELECT i, i, nullif(i, 1), i, extract(epoch FROM clock_timestamp()) FROM generate_series(1, 9) i;
ALTER TABLE t ADD CONSTRAINT late NOT NULL old NOT VALID, ADD CONSTRAINT late_key NOT NULL k NOT VALID;
SQL
    load_tables <setup.sql
    schema >before
    redesign k '' 0
    schema | diff before -
    redesign k range 2
    run ! ask 'INSERT INTO t VALUES (10, 10, NULL, 10)'
    contains "$output" 'null value in column "old"'
    run ! ask 'INSERT INTO t VALUES (10, 10, 10, NULL)'
    contains "$output" 'null value in column "own"'

    checking '(SELECT count(*) - count(old) FROM t) = 1' \
        "(SELECT NOT convalidated FROM pg_constraint WHERE conrelid = 't'::regclass AND conname = 'late')" >check.sql
    run -0 bench_setup --setup setup.sql --script check.sql --protocol simple --partition-by t:old \
        --scheme hash --parts 2 --build a=release:18 --build b=release:18 --set b:datestyle=German
    same "$(summary status)" ok,ok
    contains "$output" 'giving every side the rows'
    lacks "$output" 'could not be copied'
}

@test "time ranges follow the calendar for an epoch too, and spare ones lie empty in the future" {
    local bounds="SELECT pg_get_expr(relpartbound, oid) FROM pg_class WHERE relname IN"
    load_tables <<'SQL'
CREATE TABLE t AS SELECT 1704067500 + i * 3600 AS clock, 1000::int8 * (1704067500 + i * 3600) AS ms
FROM generate_series(0, 12 * 24 - 1) i;
ALTER TABLE t ALTER clock SET NOT NULL, ALTER ms SET NOT NULL;
SQL
    redesign clock range 12
    same "$(ask "$bounds ('t_p2')")" 'FOR VALUES FROM (1704153600) TO (1704240000)'
    redesign ms range 16
    same "$(ask "$bounds ('t_p12')")" "FOR VALUES FROM ('1705017600000') TO ('1705104000000')"
    same "$(ask 'SELECT count(DISTINCT tableoid), (SELECT count(*) FROM pg_inherits) FROM t')" '12|16'
    same "$(cat changes)" 'Of 16 ranges of one day, the rows leave 4 empty for the future.'
    same "$(ask 'INSERT INTO t VALUES (0, 9e12) RETURNING tableoid::regclass')" t_p16
}

@test "the newest range is never the default partition, and a query for recent rows prunes that" {
    local recent="EXPLAIN (COSTS OFF) SELECT FROM t WHERE at >= '2024-03-01'"
    local insert="INSERT INTO t VALUES (NULL), ('2024-03-31') RETURNING tableoid::regclass"
    load_tables <<'SQL'
CREATE TABLE t (at date, made date DEFAULT now());
INSERT INTO t SELECT day, day FROM generate_series(date '2024-01-01', '2024-03-31', '1 day') AS day;
CREATE INDEX ON t (made);
SQL
    redesign at range 3
    same "$(ask "$recent" | grep -o 't_p[0-9]')" t_p3
    same "$(ask "$insert" | xargs)" 't_p1 t_p3'
    redesign at range 4
    same "$(ask "$recent" | grep -o 't_p[0-9]')" t_p3
    same "$(ask "$insert" | xargs)" 't_p4 t_p3'
    redesign made range 3
    lacks "$(ask 'SET enable_sort = off; EXPLAIN SELECT FROM t ORDER BY made DESC LIMIT 1')" 'Merge Append'
    same "$(cat given-up)" 'NULL in made'
}

@test "each arm is saved with the guarantees that its own design gave up" {
    cat >setup.sql <<'SQL'
CREATE TABLE t (id int PRIMARY KEY, k int, EXCLUDE (id WITH =));
CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE);
INSERT INTO t SELECT i, i FROM generate_series(1, 9) i;
SQL
    for _ in built cached; do
        run -0 bench_setup --setup setup.sql --script check.sql --partition-by t:k --scheme hash --parts 0,2
        same "$(csv out/evidence.csv parts,name,value kind=given-up)" '2 1 unique (id)
2 2 exclusion constraint t_id_excl
2 3 cascading foreign key from child'
    done
}

@test "a dump of a parent without its partitions is refused, and one with them keeps their keys" {
    partitions_with_traits | load_tables
    "$SERVER_BINDIR/pg_dump" -t t design >parent.sql
    echo 'CREATE TABLE more (n int);' >more.sql
    run -2 bench_setup --setup parent.sql --setup more.sql --script check.sql
    contains "$(unfolded "$output")" 'the dump has the partitioned table "t", but none of its partitions'
    contains "$(unfolded "$output")" '--table-and-children'

    # A role that is no superuser can make the designs, on a running server.
    "$SERVER_BINDIR/pg_dump" design | grep -v PUBLICATION >whole.sql
    sql 'CREATE ROLE bencher LOGIN CREATEDB'
    checking "(SELECT bool_and(tableoid IN (SELECT indrelid FROM pg_index WHERE indisprimary)) FROM t)" >check.sql
    run -0 bench_setup --setup whole.sql --script check.sql --protocol simple --partition-by t:at \
        --scheme range --parts 0,3 --build "postgresql://bencher@/postgres?host=$SERVER_DIR"
    same "$(summary scheme,status)" 'as-is ok,range ok,range ok'
    contains "$(manifest partition-changes)" 'the index lone (on 1)'
}
