#!/usr/bin/env bats
# make install, uninstall and dist, and the manual and completion that they bring.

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
    [ -x "$root/share/partbench/scripts/shell/calibrate.sh" ]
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

# bats test_tags=long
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
    # The tarball knows the commit without git.
    run -0 '../my prefix/bin/partbench' --version
    # The manifest puts an apostrophe before what a spreadsheet would take for a number.
    version=$(csv run/manifest.csv value name=partbench_version | tr -d "'")
    commit=$(csv run/manifest.csv value name=partbench_commit | tr -d "'")
    [ "$commit" = "$(tar -xzOf ../partbench-*.tar.gz "$(basename "$PROJECT")/mk/commit.txt")" ]
    [ "$output" = "partbench $version${commit:+ (commit $commit)}" ]
}

@test "the manual and the makefiles have the options as make docs writes them" {
    cp -R "$BATS_TEST_DIRNAME"/../../{Makefile,mk,docs} .
    for file in docs/options.md docs/partbench.1 mk/help.txt mk/run.mk; do
        awk '/make docs. ends/ { within = 0 } !within; /make docs. writes/ { within = 1 }' \
            "$BATS_TEST_DIRNAME/../../$file" >"$file"
        run -1 cmp -s "$BATS_TEST_DIRNAME/../../$file" "$file"
    done
    PROJECT=$PWD project_make docs PARTBENCH="$PARTBENCH"
    diff -r "$BATS_TEST_DIRNAME/../../docs" docs
    diff -r "$BATS_TEST_DIRNAME/../../mk" mk
}

# Prints what the installed completion offers for the last word.
offers() {
    COMP_WORDS=(prefix/bin/partbench "$@") COMP_CWORD=$#
    _partbench "${COMP_WORDS[0]}" "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
    echo "${COMPREPLY[*]}"
}

@test "completion offers commands, options and the installed names" {
    project_make install PARTBENCH="$PARTBENCH" PREFIX="$PWD/prefix"
    # shellcheck source=../../scripts/shell/completion.bash
    . prefix/share/bash-completion/completions/partbench
    [ "$(offers r)" = 'run review report' ]
    [ "$(offers cache c)" = clear ]
    [ "$(offers run --fail)" = --fail-if-slower ]
    [ "$(offers bisect --b)" = '--bad --builtin' ]
    [ "$(offers shards -M e)" = extended ]
    [ "$(offers load --cl)" = --client ]
    [ "$(offers run --scheme hash,two)" = hash,two-level ]
    [ "$(offers run --experiment ddl)" = ddl-deadlock ]
    [ "$(offers report --format = m)" = markdown ]
    [ "$(offers run --metric pl)" = planning ]
    [ "$(offers run --tables '')" = 'shared each' ]
    [ "$(offers run -b s)" = 'simple-update select-only' ]
    [ "$(offers run --partition-m)" = --partition-method ]
    [ "$(offers run --vary : width = 1,2 --vary work_mem=1MB,1GB --compare w)" = 'workload width work_mem' ]
    [ -z "$(offers run --out re)" ]
}

@test "an installed copy has every experiment of make threads" {
    project_make install PARTBENCH="$PARTBENCH" PREFIX="$PWD/prefix"
    run -0 project_make threads PARTBENCH="$PWD/prefix/bin/partbench" OUT="$PWD/out" ARGS=--dry-run
    [ "$(grep -c '^Estimated time' <<<"$output")" = 7 ]
}
