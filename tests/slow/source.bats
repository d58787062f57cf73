#!/usr/bin/env bats
# Source builds of real PostgreSQL, 12 or later, from the folder $PG_SOURCE or else from apt.
# They build it four times, and with ccache only the first is a whole compilation.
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

setup_file() {
    [[ -z ${PG_SOURCE:-} ]] || PG_SOURCE=$(cd "$PG_SOURCE" && pwd)
    cd "$BATS_FILE_TMPDIR" || return
    export REPO=$PWD/postgres PARTBENCH_CACHE=${TEST_SLOW_CACHE:-$PWD/cache}
    # Fixed dates give the same commits each time, and so the same entries in the cache.
    export GIT_{AUTHOR,COMMITTER}_DATE='2020-01-01 00:00:00 +0000'
    if command -v ccache >/dev/null; then
        # Each build has a folder of its own, which must not count.
        export CC="ccache ${CC:-cc}" CCACHE_DIR=$PARTBENCH_CACHE-objects CCACHE_NOHASHDIR=1
    fi
    mkdir "$REPO"
    if [[ -n ${PG_SOURCE:-} ]]; then
        tar -cf - -C "$PG_SOURCE" --exclude .git . | tar -xof - -C "$REPO"
    else
        fetch_source
    fi
    tiny_git init --quiet
    tiny_git add --force .
    tiny_commit base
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

@test "bisection finds that commit" {
    cd "$BATS_TEST_TMPDIR"
    run -0 project_make bisect PARTBENCH="$PARTBENCH" SRC="$REPO" GOOD=base BAD=later \
        OUT="$PWD/out" "${cell[@]}"
    sed 's/^/# /' out/result.txt >&3
    [ "$(tail -n 1 out/result.txt)" = "$(tiny_git rev-parse lock-all) lock-all" ]
}
