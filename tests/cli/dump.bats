#!/usr/bin/env bats
# Setups as people have them: dumps, several files, includes and shell commands.

bats_require_minimum_version 1.5.0
load common
load dump

setup_file() {
    server_start
    as_server_owner mkdir space
    sql "CREATE TABLESPACE fast LOCATION '$SERVER_DIR/space'"
    sql 'CREATE ROLE "The ""Owner""" SUPERUSER; CREATE ROLE reader; CREATE ROLE auditor; CREATE ROLE visitor'
    dump_of shop >"$BATS_FILE_TMPDIR/dump.sql" <<'SQL'
ALTER DATABASE shop SET work_mem = '7MB';
CREATE TABLE t (id int PRIMARY KEY, note text, at timestamptz DEFAULT now()) TABLESPACE fast;
INSERT INTO t VALUES (1, E'\\.'), (2, E'a\rb\n\\! false\n'), (3, 'ALTER SYSTEM; it''s $$ :parts /*');
CREATE FUNCTION f() RETURNS text LANGUAGE sql AS $$SELECT '
GRANT x TO nobody;
\unrestrict key
'$$;
ALTER TABLE t OWNER TO "The ""Owner""";
GRANT SELECT ON t TO reader;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
CREATE POLICY one ON t TO reader, auditor USING (id = 1);
ALTER DEFAULT PRIVILEGES FOR ROLE auditor GRANT SELECT ON TABLES TO visitor;
SQL
}

teardown_file() {
    server_stop
}

setup() {
    work_open
    DUMP=$BATS_FILE_TMPDIR/dump.sql
    local contents="(SELECT md5(string_agg(note, '' ORDER BY id) || f()) FROM t)"
    checking "$contents = '$(PGDATABASE=shop sql "SELECT $contents")'" >check.sql
}

teardown() {
    work_close
}

check() {
    bench_setup --script check.sql --protocol simple "$@"
}

@test "a dump loads with its owners, privileges and policies, and is cached" {
    {
        echo 'BEGIN; SET LOCAL ROLE reader;'
        checking '(SELECT count(*) FROM t) = 1' "to_regrole('nobody') IS NULL"
        echo 'END;'
    } >>check.sql
    run -0 check --setup "$DUMP"
    run -0 check --setup "$DUMP"
    lacks "$output" 'building '
}

@test "so do its other plain forms, and one that Windows saved" {
    "$SERVER_BINDIR/pg_dump" --inserts --use-set-session-authorization shop >inserts.sql
    run -0 check --setup inserts.sql
    sed 's/$/\r/' "$DUMP" | iconv -f UTF-8 -t UTF-16 >windows.sql
    run -0 check --setup windows.sql
    "$SERVER_BINDIR/pg_dump" --schema-only shop >schema.sql
    "$SERVER_BINDIR/pg_dump" --data-only shop >data.sql
    run -0 check --setup schema.sql --setup data.sql
}

@test "a dump that creates its database keeps its settings, and goes without a missing locale" {
    "$SERVER_BINDIR/pg_dump" --create --clean shop | sed "s/LOCALE = 'C'/LOCALE = 'xx_XX'/" >create.sql
    checking "current_setting('work_mem') = '7MB'" >>check.sql
    run -0 check --setup create.sql
    contains "$output" "as the server refused xx_XX"
}

@test "a newer dump loads on the oldest release" {
    needs_releases 11
    sed -e '/^SET lock_timeout/a\
SET transaction_timeout = 0;' -e '3a\
\\restrict key' -e '/^\\[un]*restrict .\{20\}/d' -e '$a\
\\unrestrict key' "$DUMP" >new.sql
    run -0 check --setup new.sql --build release:11
}

@test "a running server gets no role or database of a dump's" {
    "$SERVER_BINDIR/pg_dump" --create shop | sed 's/visitor/stranger/; s/shop/boutique/' >create.sql
    run -0 check --setup create.sql --build "postgresql://postgres@/postgres?host=$SERVER_DIR"
    sed 's/auditor/stranger/' "$DUMP" >policy.sql
    run ! check --setup policy.sql --build "postgresql://postgres@/postgres?host=$SERVER_DIR"
    contains "$output" 'partbench creates no role on a running server'
    same "$(sql "SELECT to_regrole('stranger'), count(*) FROM pg_database WHERE datname = 'boutique'")" '|0'
}

@test "a dump that is cut short is refused" {
    sed '/^\\restrict/d; /^COPY/{n;q;}' "$DUMP" >cut.sql
    run -2 check --setup cut.sql
    contains "$output" 'is cut short'
}

@test "the output of --clean loads, and so does that of pg_dumpall, without its tablespaces" {
    "$SERVER_BINDIR/pg_dump" --clean shop >clean.sql
    run -0 check --setup clean.sql
    run -0 check --setup "$DUMP" --setup clean.sql
    run -0 check --setup clean.sql --build "postgresql://postgres@/postgres?host=$SERVER_DIR"
    printf 'DROP INDEX misspelt;\n' >>clean.sql
    run ! check --setup clean.sql
    contains "$output" '"misspelt" does not exist'

    "$SERVER_BINDIR/pg_dumpall" --clean | sed "s|$SERVER_DIR/space|$WORK/marks|" >all.sql
    run -0 check --setup all.sql
    same "$(ls marks)" ''
    run -2 check --setup all.sql --build "postgresql://postgres@/postgres?host=$SERVER_DIR"
    contains "$output" 'pg_dumpall'
}

@test "a dump cannot have psql run a program, or connect elsewhere" {
    local command
    # shellcheck disable=SC2016 # psql's own backquotes
    for command in '\! touch marks/ran' '\echo `touch marks/ran`' '\echo \! touch marks/ran' \
        '\o | touch marks/ran' "\\connect shop postgres $SERVER_DIR"; do
        {
            grep -v -e '^--' -e '^.u*n*restrict' "$DUMP"
            printf '%s\n' "$command"
        } >edited.sql
        run -2 check --setup edited.sql
        contains "$output" 'a dump may not use this'
    done
    same "$(ls marks)" ''
}

@test "a dump of any size and line end is read in little memory, and another file is refused at once" {
    ! grep -q '__[at]san_init' "$PARTBENCH" || skip 'a sanitizer needs more address space'
    {
        sed '/^COPY/q' "$DUMP"
        yes "$(printf '%01000d' 1)" | head -n 150000
        sed '1,/^COPY/d' "$DUMP"
    } | sed 's/$/\r/' >large.sql
    echo 'CREATE TABLE t ();' >huge.sql
    dd of=huge.sql bs=1048576 seek=3072 count=0 2>/dev/null
    ulimit -v 140000
    run -0 check --setup large.sql --dry-run
    run -2 check --setup huge.sql --dry-run
    contains "$output" 'is larger than the limit of 1'
}

@test "the cache and --resume notice a change in an included file" {
    mkdir more
    printf '\\i %s\n\\ir more/a.sql\n' "$DUMP" >setup.sql
    printf 'RESET search_path; \\ir b.sql\n' >more/a.sql
    echo 'CREATE TABLE extra AS SELECT 1 AS n' >more/b.sql
    checking '(TABLE extra) = :wanted' >>check.sql
    run -0 check --setup setup.sql --define wanted=1

    echo 'CREATE TABLE extra AS SELECT 2 AS n' >more/b.sql
    run -2 bench --resume out
    contains "$output" 'the setup or schema has changed'
    run -3 check --setup setup.sql --define wanted=1
    contains "$output" '(TABLE extra) = '

    printf '\nSELECT nonsense;\n' >more/b.sql
    run ! check --setup setup.sql --define wanted=1
    contains "$output" 'more/b.sql:2: ERROR'
}

@test "a shell command reaches the setup's own database, and :scale is found" {
    printf 'CREATE DATABASE other;\n\\c other\n\\! pgbench -i -q -I dtG -s 2\n' >setup.sql
    checking ':scale = 2' '(SELECT count(*) FROM pgbench_tellers) = 20' >check.sql
    run -0 check --setup setup.sql
    same "$(sql "SELECT to_regclass('pgbench_tellers')")" ''
}

@test "a shell command that fails ends the setup" {
    printf '%s\n' 'CREATE TABLE t ();' "\\! echo 'it said so'; exit 7 # why" "\\! touch marks/later" >setup.sql
    run ! check --setup setup.sql
    contains "$output" 'it said so'
    contains "$output" 'setup.sql:2: ERROR:  the shell command failed with status 7'
    [[ ! -e marks/later ]]
}

@test "children by inheritance count as partitions, and --dry-run claims no count" {
    echo 'CREATE TABLE p (); CREATE TABLE a () INHERITS (p); CREATE TABLE b () INHERITS (p);
          CREATE TABLE c () INHERITS (p)' >setup.sql
    echo 'TABLE p' >check.sql
    run -0 check --setup setup.sql --dry-run
    lacks "$output" ' partitions'
    run -0 check --setup setup.sql
    same "$(summary parts)" 3
}
