#!/usr/bin/env bats
# The shape of drivers/, as docs/architecture.md gives it.

FOLDERS='preload base lang replay stats builds server dataset plan load store analysis repeat answers diagnose measure review report bisect cli'

# Usage: includes ENDING. Prints "FOLDER/FILE FOLDER/HEADER" for each include in such files.
includes() {
    cd "$BATS_TEST_DIRNAME/../../drivers" || return
    grep -r --include "*.$1" '^#include "' -- * | sed -E 's/\.[ch]:#include "(.*)\.h".*/ \1/' | sort -u
}

@test "a folder includes only itself and earlier folders" {
    includes '[ch]' >"$BATS_TEST_TMPDIR/includes"
    awk -F '[ /]' -v folders="$FOLDERS" '
        BEGIN { for (i = split(folders, names, " "); i > 0; i--) place[names[i]] = i }
        !($1 in place) || !($3 in place) || place[$3] > place[$1] { print; wrong = 1 }
        END { exit wrong || NR == 0 }' "$BATS_TEST_TMPDIR/includes"
}

@test "no files include each other, with a source file and its header as one" {
    # Not every tsort fails on a loop, but each names it.
    loops=$(includes '[ch]' | tsort 2>&1 >/dev/null || true)
    echo "$loops"
    [ -z "$loops" ]
}

@test "no files call each other, directly or through others" {
    cd "$BUILD/obj" || return
    for source in "$BATS_TEST_DIRNAME"/../../drivers/*/*.c; do
        object=${source##*/drivers/}
        echo "${object%.c}.o"
    done | xargs nm -A -P -g | awk '
        $3 == "U" { users[$2] = users[$2] " " $1 }
        $3 == "T" { owner[$2] = $1 }
        END { for (name in owner) for (i = split(users[name], files, " "); i > 0; i--) print files[i], owner[name] }
    ' >"$BATS_TEST_TMPDIR/calls"
    [ -s "$BATS_TEST_TMPDIR/calls" ]
    loops=$(tsort "$BATS_TEST_TMPDIR/calls" 2>&1 >/dev/null || true)
    echo "$loops"
    [ -z "$loops" ]
}
