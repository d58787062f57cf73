#!/usr/bin/env bats
# Every round is timed with its buffers as full as a long run would have them.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
    # Three partitions of 2000 blocks, each with an index and a TOAST table, beside a table that is idle.
    cat >setup.sql <<'SQL'
CREATE TABLE t (id int PRIMARY KEY, pad text, note text) PARTITION BY RANGE (id);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES FROM (%s) TO (%s) WITH (fillfactor = 10)',
              n, n * 2000, n * 2000 + 2000) FROM generate_series(0, 2) AS n \gexec
ALTER TABLE t ALTER note SET STORAGE EXTERNAL;
INSERT INTO t SELECT n, repeat('x', 700), repeat('y', 2100) FROM generate_series(0, 5999) AS n;
CREATE TABLE idle AS SELECT generate_series(1, 10000);
VACUUM ANALYZE;
SQL
    printf '%s\n' '\set id random(0, 5999)' 'SELECT note, pg_sleep(0.001) FROM t WHERE id = :id;' >lookup.sql
}

teardown() {
    work_close
}

lookups() {
    run -0 bench --parts 0 --setup setup.sql --script lookup.sql --clients 1 --metric blocks-read "$@"
}

@test "lookups in tables that fit read no block, in any round" {
    lookups --rounds 3
    same "$(csv out/samples.csv blocks_read | sort -u)" 0
    contains "$(unfolded "$output")" 'of data, all cached.'
}

# bats test_tags=long
@test "so it is where the counts of blocks come late, and under pgbench" {
    needs_releases 12
    lookups --build release:12
    holds "$(summary blocks_read) < 0.01"
    rm -r out
    # Its new connections read the catalogs.
    run -0 bench --parts 0 --setup setup.sql --script lookup.sql --clients 1 --driver pgbench --time 2
    holds "$(summary blocks_read) < 0.1"
}

@test "a scan through the ring reads only the blocks that the buffers cannot hold" {
    echo "CREATE TABLE t WITH (fillfactor = 10) AS SELECT repeat('x', 700) FROM generate_series(1, 6000);
        CREATE TABLE idle WITH (fillfactor = 10) AS TABLE t;" >setup.sql
    echo 'SELECT count(*) FROM t;' >lookup.sql
    lookups --set shared_buffers=32MB --set max_parallel_workers_per_gather=0
    # The catalogs take some of the 4096 buffers.
    holds "$(summary blocks_read) >= 6000 - 4096 && $(summary blocks_read) < 6000 - 3700"
}

@test "a table that the load does not use stays out, and no extension is left behind" {
    echo 'CREATE EXTENSION pg_buffercache;' >>setup.sql
    cat >>lookup.sql <<'SQL'
SELECT 1 / (count(*) = 0)::int FROM pg_buffercache WHERE relfilenode = pg_relation_filenode('idle');
SELECT 1 / (count(*) = 0)::int FROM pg_extension WHERE extname = 'pg_prewarm';
SQL
    lookups
    holds "$(summary blocks_read) < 0.1"
}

@test "the setup's own pg_prewarm serves, whatever its schema and the sessions' settings" {
    echo 'CREATE SCHEMA "Odd one"; CREATE EXTENSION pg_prewarm SCHEMA "Odd one";' >>setup.sql
    lookups --set default_transaction_read_only=on
    same "$(summary blocks_read)" 0
}

@test "a server that refuses pg_prewarm is measured cold, and the report says so" {
    cat >>setup.sql <<'SQL'
CREATE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no'; END $$;
CREATE EVENT TRIGGER refuse ON ddl_command_start WHEN TAG IN ('CREATE EXTENSION') EXECUTE FUNCTION refuse();
SQL
    lookups
    holds "$(summary blocks_read) > 0.5"
    contains "$(unfolded "$output")" 'were still filling'
    contains "$(unfolded "$output")" 'a server lacks pg_prewarm or does not let us create it'
}
