#!/usr/bin/env bats
# One compilation, linked in many layouts.

bats_require_minimum_version 1.5.0
load common
load tiny_repo
load make_helpers

teardown() {
    work_close
}

setup() {
    work_open
    [ "$(uname)" = Linux ] || skip 'layouts need ELF objects'
    export TMPDIR=$WORK/tmp
    export PARTBENCH_CACHE=$PWD/cache
    tiny_repo "$PWD/repo"
    tiny_add_backend
    tiny_add_meson
    tiny_commit backend
}

# servers SPEC CFLAGS CONFIGURE LAYOUTS: prints the path of each layout's server.
servers() {
    "$BUILD/tools/resolve_build" "$@" | sed -n 's/^server=//p'
}

# variety EXPRESSION SERVER...: how many values it takes, where names stand for their addresses.
variety() {
    local server
    for server in "${@:2}"; do (
        eval "$(nm "$server" | awk '$3 ~ /^[abc](_data)?[1-8]$/ { print $3 "=0x" $1 }')"
        echo $(($1))
    ); done | sort -u | grep -c .
}

# Each function adds its number to the sum, and there are three files of eight.
check_layouts() {
    local server
    for server; do
        [ "$("$server" --sum)" = 108 ]
    done
    (($(variety 'a4 % 64' "$@") > 1 && $(variety 'a4 % 4096' "$@") > 4))
    (($(variety 'a5 - a4' "$@") > 3 && $(variety 'c5 - c4' "$@") > 3))
    (($(variety 'a1 < b1' "$@") == 2 && $(variety 'a1 < c1' "$@") == 2))
    [ "$(uname -m)" != x86_64 ] || (($(variety 'a_data5 - a_data4' "$@") > 3))
}

@test "layouts move functions and data, also inside an object or an archive, and compute the same" {
    mapfile -t linked < <(servers "git:$REPO@backend" '' '' 10)
    [ "${#linked[@]}" = 10 ]
    check_layouts "${linked[@]}"
    cmp "${linked[0]}" "$(servers "git:$REPO@backend" '' '' 1)"
    [ "$(for server in "${linked[@]}"; do nm -S "$server" | grep ' a7$' | cut -d ' ' -f 2; done |
        uniq | grep -c .)" = 1 ]
}

@test "more layouts link only what is missing, and a layout is the same each time" {
    mapfile -t few < <(servers "git:$REPO@backend" '' '' 3)
    run -0 "$BUILD/tools/resolve_build" "git:$REPO@backend" '' '' 5
    says 'in layouts 4 to 5'
    [ "$(times_configured)" = 1 ]
    run -0 "$BUILD/tools/resolve_build" "git:$REPO@backend" '' '' 4
    says layouts=4
    [[ $output != *linking* && $output != *'has changed'* ]] || false
    [ "$(servers "git:$REPO@backend" '' '' 3 | tail -n 1)" = "${few[2]}" ]
    again=$(PARTBENCH_CACHE=$PWD/other servers "git:$REPO@backend" '' '' 3 | tail -n 1)
    [ "$(nm -n "$again")" = "$(nm -n "${few[2]}")" ]
}

@test "a build that cannot be linked again has one layout" {
    [ "$(servers "git:$REPO@base" '' '' 4 | grep -c /postgres$)" = 1 ]
    run -0 "$BUILD/tools/resolve_build" "git:$REPO@backend" '-O2 -flto' '' 4
    says 'link-time optimisation'
    says layouts=1
}

@test "meson builds when given its options, or when there is no configure, and has layouts" {
    command -v meson >/dev/null || skip 'there is no meson'
    mapfile -t linked < <(servers "git:$REPO@backend" '' -Db_ndebug=true 10)
    [ "${#linked[@]}" = 10 ]
    check_layouts "${linked[@]}"
    tiny_git rm --quiet configure
    tiny_commit only-meson
    echo 'int unused2;' >>"$REPO/src/backend/a.c"
    tiny_git diff src/backend >built.diff
    tiny_edit 'return 2' 'return 3'
    tiny_git diff src/lock.c >lock.diff
    run -0 "$BUILD/tools/resolve_build" "git:$REPO@only-meson+built.diff+lock.diff"
    grep -x 'unbuilt=lock.diff changes nothing that was built (src/lock.c)' <<<"$output"
    [ "$(times_configured)" = 0 ]
}
