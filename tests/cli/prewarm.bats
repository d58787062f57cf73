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
    server_stop
    work_close
}

lookups() {
    run -0 bench --parts 0 --setup setup.sql --script lookup.sql --clients 1 --metric blocks-read "$@"
}

on_create_extension() {
    cat >>setup.sql <<SQL
CREATE FUNCTION react() RETURNS event_trigger LANGUAGE plpgsql AS \$\$ BEGIN $1; END \$\$;
CREATE EVENT TRIGGER react ON ddl_command_start WHEN TAG IN ('CREATE EXTENSION') EXECUTE FUNCTION react();
SQL
}

@test "lookups in tables that fit read no block, in any round" {
    lookups --rounds 3
    same "$(csv out/samples.csv blocks_read | sort -u)" 0
    contains "$(unfolded "$output")" 'of data, all cached.'
}

# bats test_tags=long
@test "the buffers are filled on release 12, whose counts come late, and under pgbench" {
    needs_releases 12
    lookups --build release:12
    holds "$(summary blocks_read) < 0.01"
    rm -r out
    # Its new connections read the catalogs.
    run -0 bench --parts 0 --setup setup.sql --script lookup.sql --clients 1 --driver pgbench --time 2
    holds "$(summary blocks_read) < 0.1"
}

# bats test_tags=long
@test "the timeouts that are set for the load do not stop it" {
    needs_releases 12 18
    run -0 bench --parts 0 --setup setup.sql --script lookup.sql --build release:12 --set statement_timeout=500ms
    rm -r out
    on_create_extension 'PERFORM pg_sleep(2.5)'
    lookups --build release:18 --set transaction_timeout=2s --set statement_timeout=2s --rounds 1
    holds "$(summary blocks_read) < 0.1"
}

# bats test_tags=long
@test "on a running server the load fills the buffers, of each arm" {
    server_start -c shared_buffers=256MB
    local uri="postgresql://postgres@/postgres?host=$SERVER_DIR"
    sed -i 's/, pg_sleep(0.001)//' lookup.sql
    lookups --build "a=$uri" --build "b=$uri" --rounds 1 --time 0.02
    holds "$(summary blocks_read build=a) < 0.3 && $(summary blocks_read build=b) < 0.3"
    [[ $output != *pg_prewarm* ]]
}

@test "a scan through the ring reads only the blocks that the buffers cannot hold" {
    # Only the server's counts tell which table is behind the view.
    echo "CREATE TABLE t WITH (fillfactor = 10) AS SELECT repeat('x', 700) FROM generate_series(1, 6000);
        CREATE TABLE idle WITH (fillfactor = 10) AS TABLE t; CREATE VIEW v AS TABLE t;" >setup.sql
    echo 'SELECT count(*) FROM v;' >lookup.sql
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

# bats test_tags=long
@test "the setup's own pg_prewarm serves, whatever its schema and the sessions' settings" {
    echo 'CREATE SCHEMA "Odd one"; CREATE EXTENSION pg_prewarm SCHEMA "Odd one";' >>setup.sql
    lookups --set default_transaction_read_only=on
    same "$(summary blocks_read)" 0
}

# bats test_tags=long
@test "a table in a branch that the warm-up never takes is read too" {
    echo 'CREATE EXTENSION pg_buffercache;' >>setup.sql
    cat >>lookup.sql <<'SQL'
\if :id < 0
TABLE idle;
\endif
SQL
    echo "SELECT 1 / count(*) FROM pg_buffercache WHERE relfilenode = pg_relation_filenode('idle');" >check.sql
    lookups --during check.sql --time 0.4 --rounds 1
}

# bats test_tags=long
@test "where pg_prewarm is refused, the load fills the buffers, and the report says so" {
    on_create_extension "RAISE 'no'"
    sed -i 's/, pg_sleep(0.001)//' lookup.sql
    lookups --rounds 1 --time 0.02
    # Cold, it is over 1.
    holds "$(summary blocks_read) < 0.3"
    contains "$(unfolded "$output")" "\"plain\" could not use contrib's pg_prewarm"
}
