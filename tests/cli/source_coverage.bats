#!/usr/bin/env bats
# Which of a patch's lines ran. The tiny server's own functions never do: tests/slow has real ones.

bats_require_minimum_version 1.5.0
load common
load tiny_repo

teardown() {
    work_close
}

setup() {
    work_open
    [ "$(uname)" = Linux ] || skip 'linking again needs ELF objects'
    export PARTBENCH_CACHE=$PWD/cache
    tiny_repo "$PWD/repo"
    tiny_add_backend
    tiny_add_meson
    tiny_commit backend
    # One function in an object and one in an archive, a variable, and a file outside the server.
    sed -i 's/^int a2(int x) { return x/& < 1 ? 0 : x/; s/a_data5\[5\] = {5}/a_data5[6] = {5}/' "$REPO/src/backend/a.c"
    sed -i 's/^int c3(int x) { return/& 0 +/' "$REPO/src/backend/c.c"
    tiny_edit 2 3
    tiny_git diff >change.patch
    tiny_git checkout --quiet .
}

compare() {
    "$PARTBENCH" run --build "master=git:$REPO@backend" --build "patched=git:$REPO@backend+$PWD/change.patch" \
        --layouts 2 --scheme hash --parts 2 --clients 1 --time 0.1 --rounds 2 --no-plots "$@"
}

NEVER_RUN='file,line,function,ran_in,build
src/backend/a.c,4,a2,,patched
src/backend/c.c,6,c3,,patched'

mail() {
    tr '\n' ' ' <"$1/report.txt"
}

# bats test_tags=long
@test "lines that never ran are named, rule nothing out, and survive merging shards" {
    compare --workload select,insert --shard 1/2 --out one
    compare --workload select,insert --shard 2/2 --out two
    [ "$(cat one/coverage.csv)" = "$NEVER_RUN" ]
    "$PARTBENCH" report one two --no-plots --fail-if-slower 99 --out both
    [ "$(cat both/coverage.csv)" = "$NEVER_RUN" ]
    [[ $(mail both) == *'None of the 2 changed lines of patched ran'*'Never run: the changes in a2, c3.'* ]]
    [[ $(mail both) == *'src/lock.c (no object of the server'*'src/backend/a.c (1 line with no code'* ]]
    [[ $(mail both) != *'rule'* && $(mail both) != *'could not be traced'* ]]
    grep -F 'return x &lt; 1 ? 0 : x' both/report.html | grep -F 'not run'
}

@test "clang and meson give the same lines" {
    command -v clang llvm-cov meson | grep -c . | grep -qx 3 || skip 'needs clang, llvm-cov and meson'
    compare --workload select --configure 'CC=clang -Dwerror=false' --out out
    [ "$(cat out/coverage.csv)" = "$NEVER_RUN" ]
}

# bats test_tags=long
@test "without gcov nothing is claimed" {
    mkdir tools
    printf '#!/bin/sh\nexec gcc "$@"\n' >tools/own-gcc
    chmod +x tools/own-gcc
    compare --workload select --configure "CC=$PWD/tools/own-gcc" --out out
    [ ! -e out/coverage.csv ]
    [[ $(mail out) == *'It is not known whether the changes of patched ran.'*'own-gcov is not installed'* ]]
    [[ $(mail out) != *'Never run'* ]]
}
