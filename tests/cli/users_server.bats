#!/usr/bin/env bats
# What is measured is the user's server, and not a tidier one.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
    echo 'CREATE TABLE t AS SELECT 1 AS a;' >setup.sql
}

teardown() {
    work_close
    server_stop
}

# Usage: sees CONDITION [OPTION]... Fails unless that is true for the clients.
sees() {
    echo "SELECT 1 / ($1)::int;" >check.sql
    rm -rf out
    local usual=(--rounds 1 --clients 1)
    [[ $* == *--parts* ]] || usual+=(--parts 0)
    bench --setup setup.sql --script check.sql "${usual[@]}" "${@:2}"
}

has_statistics() {
    echo "EXISTS (SELECT FROM pg_stats WHERE tablename = '$1')"
}

is_vacuumed() {
    echo "(SELECT relallvisible > 0 FROM pg_class WHERE relname = '$1')"
}

as_dump() {
    printf '%s\n' '-- PostgreSQL database dump' "$@" '-- PostgreSQL database dump complete' >setup.sql
}

@test "a build keeps its JIT, and one that has none says so of a costly plan" {
    sees "(SELECT source = 'default' FROM pg_settings WHERE name = 'jit')"
    run -0 sees true --set jit=on --set jit_above_cost=0 --set jit_provider=absent
    contains "$output" 'has no JIT to start'
}

@test "a setup's tables get what autovacuum would give them, and no more" {
    cat >setup.sql <<'SQL'
CREATE TABLE p (a int) PARTITION BY RANGE (a);
CREATE TABLE leaf PARTITION OF p DEFAULT;
INSERT INTO p SELECT generate_series(1, 5000);
CREATE TABLE excluded WITH (autovacuum_enabled = false) AS TABLE p;
CREATE TABLE patient WITH (autovacuum_vacuum_insert_threshold = 9000) AS TABLE p;
CREATE TABLE tiny AS SELECT 1 AS a;
SQL
    run -0 sees "$(has_statistics leaf) AND $(is_vacuumed leaf) AND NOT $(has_statistics p) AND
        NOT $(has_statistics excluded) AND NOT $(is_vacuumed excluded) AND
        $(has_statistics patient) AND NOT $(is_vacuumed patient) AND NOT $(has_statistics tiny)"
    contains "$output" 'no statistics'
    sees "NOT $(has_statistics leaf) AND NOT $(is_vacuumed leaf)" --set autovacuum=off
}

@test "a design is analysed exactly when the setup analysed its table" {
    echo 'CREATE TABLE t AS SELECT generate_series(1, 5000) AS a;' >setup.sql
    sees "NOT $(has_statistics t)" --partition-by t:a --scheme hash --parts 2
    echo 'ANALYZE t;' >>setup.sql
    sees "$(has_statistics t)" --partition-by t:a --scheme hash --parts 2
}

@test "no table is read through a ring by our choice, and the user's choice is told" {
    echo "CREATE TABLE t WITH (fillfactor = 10) AS SELECT generate_series(1, 100000) AS a;" >setup.sql
    run -0 sees "4 * pg_relation_size('t') BETWEEN 2 ^ 27 AND pg_size_bytes(current_setting('shared_buffers'))"
    lacks "$output" 'ring of buffers'
    run -0 sees true --set shared_buffers=128MB
    contains "$output" 'ring of buffers'
}

@test "a dump gets its own locale, or a linguistic one, unless --locale gives another" {
    as_dump 'CREATE TABLE public.t (a text PRIMARY KEY);'
    run -0 sees "'a' < 'B'"
    contains "$output" 'the dump names no locale'
    sees "'a' > 'B'" --locale C
    run -2 sees true --locale 'no such'
    contains "$output" 'does not have the locale "no such"'
    as_dump "CREATE DATABASE postgres WITH TEMPLATE = template0 ENCODING = 'LATIN1' LOCALE = 'C';" \
        '\connect postgres' 'CREATE TABLE public.t (a text);'
    sees "'a' > 'B' AND current_setting('server_encoding') = 'LATIN1'"
}

@test "a bypassed policy withholds the verdict, and --role brings the role's policies and settings" {
    cat >>setup.sql <<'SQL'
CREATE ROLE app;
ALTER ROLE app SET work_mem = '7MB';
GRANT SELECT ON t TO app;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
SQL
    local pair=(--build "a=$PG_BIN" --build "b=$PG_BIN")
    run -0 sees 'SELECT count(*) = 1 FROM t' "${pair[@]}"
    same "$(ratios withheld)" policy-bypassed
    contains "$output" --role
    sees true "${pair[@]}"
    same "$(ratios withheld)" ''
    sees "SELECT count(*) = 0 AND current_setting('work_mem') = '7MB' FROM t" "${pair[@]}" --role app
    same "$(ratios withheld)" ''
    run -2 sees true --role absent
    contains "$output" 'there is no role "absent"'
}

@test "a running server gets the locale and the role too" {
    server_start
    sql "CREATE ROLE app; ALTER ROLE app SET work_mem = '7MB'"
    as_dump 'CREATE TABLE public.t (a text PRIMARY KEY);'
    sees "'a' < 'B' AND current_user = 'app' AND current_setting('work_mem') = '7MB'" --role app \
        --build "postgresql://postgres@/postgres?host=$SERVER_DIR"
}
