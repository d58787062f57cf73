#!/usr/bin/env bats
# Source builds of real PostgreSQL, 12 or later, from the folder $PG_SOURCE or else from apt.
# They build it several times, and with ccache only the first is a whole compilation.
# $TEST_SLOW_CACHE names a folder that keeps the builds for the next attempt.

bats_require_minimum_version 1.5.0
load ../cli/server
load ../cli/tiny_repo
load ../cli/make_helpers

fetch_source() {
    local version
    version=$("$(pg_bindir)/postgres" --version)
    [[ $version =~ [0-9]+ ]]
    mkdir fetched
    (cd fetched && apt-get source --download-only "postgresql-${BASH_REMATCH[0]}") || {
        echo 'set PG_SOURCE to a PostgreSQL source folder, or give apt a deb-src line' >&2
        return 1
    }
    tar -xof fetched/*.orig.tar.* --strip-components=1 -C "$REPO"
}

# Adds one line, which locks every partition when tuple routing is set up.
lock_every_partition() {
    local file=$REPO/src/backend/executor/execPartition.c
    awk '/^ExecSetupPartitionTupleRouting\(/ { inside = 1 }
        inside && /^\treturn proute;/ {
            print "\t(void) find_all_inheritors(RelationGetRelid(rel), RowExclusiveLock, NULL);"
            inside = 0
        }
        { print }' "$file" >edited
    mv edited "$file"
}

# Makes each insert through postgres_fdw wait for 10 ms.
slow_down_fdw() {
    local file=$REPO/contrib/postgres_fdw/postgres_fdw.c
    awk '/^postgresBeginForeignInsert\(/ { inside = 1 }
        inside && /^}/ { print "\tpg_usleep(10000);"; inside = 0 }
        { print }' "$file" >edited
    mv edited "$file"
}

setup_file() {
    [[ -z ${PG_SOURCE:-} ]] || PG_SOURCE=$(cd "$PG_SOURCE" && pwd)
    cd "$BATS_FILE_TMPDIR" || return
    export REPO=$PWD/postgres PARTBENCH_CACHE=${TEST_SLOW_CACHE:-$PWD/cache}
    # Fixed dates give the same commits each time, and so the same entries in the cache.
    export GIT_{AUTHOR,COMMITTER}_DATE='2020-01-01 00:00:00 +0000'
    mkdir "$REPO"
    if [[ -n ${PG_SOURCE:-} ]]; then
        tar -cf - -C "$PG_SOURCE" --exclude .git . | tar -xof - -C "$REPO"
    else
        fetch_source
    fi
    tiny_git init --quiet
    tiny_git add --force .
    tiny_commit base
    slow_down_fdw
    tiny_git diff >fdw.patch
    tiny_git checkout --quiet .
    lock_every_partition
    tiny_git diff >lock-all.patch
    [ "$(tiny_git diff --numstat | cut -f 1,2)" = $'1\t0' ]
    tiny_commit lock-all
    tiny_commit later
}

cell=(WORKLOADS=insert SCHEMES=hash PARTS=1000 TIME=2 ARGS='--unlogged --rounds 6')

compare() {
    project_make compare PARTBENCH="$PARTBENCH" SRC="$REPO" REF=base \
        PATCH="$BATS_FILE_TMPDIR/lock-all.patch" OUT="$PWD/$1" "${cell[@]}"
}

@test "locking every partition is over ten times slower, and a second run compiles nothing" {
    cd "$BATS_TEST_TMPDIR"
    local kept base
    kept=$("$PARTBENCH" cache list)
    run -0 compare first
    base=$(tiny_git rev-parse --short=12 base)
    [[ $kept == *"$base"* ]] || [ "$(grep -c "^compiling $base" <<<"$output")" = 2 ]
    echo "# ratio $(summary_column first ratio patched), at most $(summary_column first ratio_hi patched)" >&3
    [ "$(summary_column first verdict patched)" = slower ]
    awk -v high="$(summary_column first ratio_hi patched)" 'BEGIN { exit !(high > 0 && high < 0.1) }'

    run -0 compare second
    run -1 grep '^compiling' <<<"$output"
    [ "$(summary_column second verdict patched)" = slower ]
}

# mark FILE FUNCTION: gives the function one more executable line.
mark() {
    awk -v name="$2(" 'index($0, name) == 1 { inside = 1 }
        { print }
        inside && /^{/ { print "\tvolatile int idle pg_attribute_unused() = 0;"; inside = 0 }' \
        "$REPO/src/backend/$1" >edited
    mv edited "$REPO/src/backend/$1"
}

@test "only the lines that a workload's own backends and workers run are counted" {
    cd "$BATS_TEST_TMPDIR"
    mark commands/tablecmds.c ATExecAttachPartition
    mark executor/execParallel.c ParallelQueryMain
    mark executor/execPartition.c get_partition_for_tuple
    mark postmaster/postmaster.c BackendStartup
    mark utils/init/postinit.c InitPostgres
    tiny_git diff >marks.patch
    tiny_git checkout --quiet .
    local options=(--build "master=git:$REPO@later" --build "patched=git:$REPO@later+$PWD/marks.patch"
        --layouts 1 --scheme hash --parts 4 --clients 2 --time 0.2 --rounds 2 --no-plots)
    "$PARTBENCH" run "${options[@]}" --workload insert,select --out plain
    [ "$(cut -d , -f 3,4 plain/coverage.csv | paste -s -d ' ' -)" = 'function,ran_in ATExecAttachPartition, ParallelQueryMain, get_partition_for_tuple,insert BackendStartup, InitPostgres,' ]
    grep '^1 of the 5 changed lines of patched ran, in insert' plain/report.txt

    printf '%s\n' 'SET parallel_setup_cost = 0;' 'SET min_parallel_table_scan_size = 0;' \
        'SELECT sum(value) FROM bench;' >parallel.sql
    "$PARTBENCH" run "${options[@]}" --script parallel.sql --connect --protocol simple --out other
    [ "$(grep -v ',,' other/coverage.csv | cut -d , -f 3 | paste -s -d ' ' -)" = 'function ParallelQueryMain InitPostgres' ]
}

# described NAME SPEC [LAYOUTS]
described() {
    "$BUILD/tools/resolve_build" "$2" '' '' "${3:-1}" | sed -n "s/^$1=//p"
}

@test "a patch to postgres_fdw is compiled and measured, beside pg_stat_statements" {
    cd "$BATS_TEST_TMPDIR"
    local base=git:$REPO@base patch=$BATS_FILE_TMPDIR/fdw.patch
    cat >setup.sql <<'SQL'
CREATE EXTENSION pg_stat_statements;
SELECT count(*) FROM pg_stat_statements;
CREATE EXTENSION postgres_fdw;
CREATE SERVER loopback FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host :'HOST', port :'PORT');
CREATE USER MAPPING FOR CURRENT_USER SERVER loopback;
CREATE TABLE stored (id int);
CREATE TABLE parent (id int) PARTITION BY LIST (id);
CREATE FOREIGN TABLE far PARTITION OF parent DEFAULT SERVER loopback OPTIONS (table_name 'stored');
SQL
    echo 'INSERT INTO parent VALUES (1);' >insert.sql
    run -0 project_make compare PARTBENCH="$PARTBENCH" SRC="$REPO" REF=base PATCH="$patch" TIME=1 \
        CLIENTS=1 OUT="$PWD/out" ARGS="--setup '$PWD/setup.sql' --script '$PWD/insert.sql' \
        --set shared_preload_libraries=pg_stat_statements --rounds 6"
    echo "# ratio $(summary_column out ratio patched)" >&3
    [ "$(summary_column out verdict patched)" = slower ]
    [ "$(described fingerprint "$base")" != "$(described fingerprint "$base+$patch")" ]
    [ "$(described data_format "$base")" = "$(described data_format "$base+$patch")" ]
    [ -z "$(described unbuilt "$base+$patch")" ]
}

# Prints the address and name of each global function, by name.
functions() {
    nm "$1" | awk '$2 == "T" { print $3, $1 }' | LC_ALL=C sort
}

@test "another layout moves nearly every function, and its server works" {
    cd "$BATS_TEST_TMPDIR"
    local servers
    mapfile -t servers < <(described server "git:$REPO@base" 3)
    [ "${#servers[@]}" = 3 ]
    LC_ALL=C join <(functions "${servers[1]}") <(functions "${servers[2]}") >both
    [ "$(grep -c . both)" = "$(functions "${servers[0]}" | grep -c .)" ]
    awk 'substr($2, 14) != substr($3, 14) { moved++ } END { exit moved < 0.95 * NR }' both

    # A whole installation: under root, a wrapper could not reach into this private cache.
    cp -R "${servers[2]%/bin/*}" layout
    mv -f "layout/bin/${servers[2]##*/}" layout/bin/postgres
    cmp layout/bin/postgres "${servers[2]}"
    "$PARTBENCH" run --build "third=$PWD/layout" --workload insert --scheme hash --parts 10 \
        --clients 1 --time 0.5 --no-plots --out out
    awk -v tps="$(summary_column out tps third)" 'BEGIN { exit !(tps > 0) }'
}

@test "bisection finds that commit" {
    cd "$BATS_TEST_TMPDIR"
    run -0 project_make bisect PARTBENCH="$PARTBENCH" SRC="$REPO" GOOD=base BAD=later \
        OUT="$PWD/out" "${cell[@]}"
    sed 's/^/# /' out/result.txt >&3
    [ "$(tail -n 1 out/result.txt)" = "$(tiny_git rev-parse lock-all) lock-all" ]
}
