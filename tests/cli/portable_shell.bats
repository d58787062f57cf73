#!/usr/bin/env bats
# The shell that is shipped must run on macOS, which has bash 3.2 and BSD awk.

bats_require_minimum_version 1.5.0
load common

setup() {
    cd "$BATS_TEST_DIRNAME/../.." || return
}

shipped() {
    find mk scripts -name '*.sh' -o -name '*.bash'
}

@test "no script uses what bash gained after 3.2" {
    later='[@+!?*]\([^)]*\|[^)]*\) +\]\]|(declare|local) -[a-z]*[Agn]|mapfile|readarray|coproc'
    later+='|\$\{[A-Za-z_0-9]+(,,?|\^\^?|@[A-Za-z])\}|\[-[0-9]+\]\}|:-[0-9]+: *-[0-9]|\|&|&>>|;;?&'
    later+='|wait -n|\[\[ -v |EPOCH(SECONDS|REALTIME)|BASHPID|globstar|lastpipe'
    # shellcheck disable=SC2016 # these are the text of scripts
    for line in '[[ $a != @(faster|slower) ]]' 'declare -A seen' 'echo "${name,,}" |& cat'; do
        grep -E "$later" <<<"$line"
    done
    # shellcheck disable=SC2046 # the names are plain
    run -1 grep -nE "$later" $(shipped)
}

@test "BSD awk takes every awk program, and reads a CSV file as this one does" {
    command -v original-awk || skip 'original-awk is not installed'
    # Prints each program that stands in single quotes after awk and its options.
    # shellcheck disable=SC2046 # the names are plain
    perl -0777 -ne 'print "$1\0" while /\bawk(?: +-[Fv] *(?:\x27[^\x27]*\x27|(?:"[^"]*"|[^\s"])+)| *\\\n)* +\x27([^\x27]*)\x27/g' \
        $(shipped) >"$BATS_TEST_TMPDIR/programs"
    local program count=0
    while IFS= read -r -d '' program; do
        original-awk "BEGIN { exit } END { exit } $program" </dev/null
        count=$((count + 1))
    done <"$BATS_TEST_TMPDIR/programs"
    # shellcheck disable=SC2046
    same "$count" "$(grep -hv '^ *#' $(shipped) | grep -o 'awk [^"]' | grep -c .)"

    printf '%s\r\n' a,b,c $'1,"x,""y""\nz",3' 4,,6 >"$BATS_TEST_TMPDIR/table.csv"
    awk() { original-awk "$@"; }
    same "$(csv "$BATS_TEST_TMPDIR/table.csv" c,b a=1)" $'3 x,"y"\nz'
}
