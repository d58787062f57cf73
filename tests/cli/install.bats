#!/usr/bin/env bats
# make install, uninstall and dist.

bats_require_minimum_version 1.5.0
load make_helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export PARTBENCH_CACHE=$PWD/cache
    unset PARTBENCH_DATA
}

@test "install honours DESTDIR and PREFIX under any umask, and uninstall leaves only the user's" {
    where=(DESTDIR="$PWD/my stage" PREFIX=/opt/pb)
    root="my stage/opt/pb"
    (umask 077 && project_make install PARTBENCH="$PARTBENCH" "${where[@]}")
    [ -x "$root/bin/partbench" ]
    [ -x "$root/share/partbench/scripts/bisect.sh" ]
    [ -s "$root/share/man/man1/partbench.1" ]
    [ -s "$root/share/bash-completion/completions/partbench" ]
    for folder in schemas scripts plot; do
        diff -r "$BATS_TEST_DIRNAME/../../$folder" "$root/share/partbench/$folder"
    done
    [ -z "$(find 'my stage' ! -perm -004)" ]

    touch "$root/share/partbench/scripts/mine.sql"
    project_make uninstall "${where[@]}"
    [ "$(find 'my stage' -type f)" = "$root/share/partbench/scripts/mine.sql" ]
}

@test "the tarball makes itself again, installs, and runs with its source gone" {
    project_make dist OUT="$PWD" BUILD="$PWD/scratch"
    tar -xzf partbench-*.tar.gz
    PROJECT=$(echo "$PWD"/partbench-*/)
    [ ! -e "$PROJECT/.git" ]
    project_make dist OUT="$PWD/again" BUILD=build
    [ "$(tar -tzf partbench-*.tar.gz | sort)" = "$(tar -tzf again/partbench-*.tar.gz | sort)" ]

    project_make -j2 install BUILD=build PREFIX="$PWD/my prefix" CFLAGS=-O0 SANITIZE=
    rm -rf "$PROJECT"
    mkdir elsewhere
    cd elsewhere
    run -0 '../my prefix/bin/partbench' run --workload insert --scheme hash --parts 4 --time 0.2 \
        --out run
    grep ',ok,' run/summary.csv
}
