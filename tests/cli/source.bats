#!/usr/bin/env bats
# git: builds, on a tiny repository.

bats_require_minimum_version 1.5.0
load common
load tiny_repo
load make_helpers

teardown() {
    work_close
}

setup() {
    work_open
    export TMPDIR=$WORK/tmp
    export PARTBENCH_CACHE="$PWD/my cache"
    tiny_repo "$PWD/pg@home+x y"
    tiny_edit 'return 2' 'return 3'
    tiny_commit three
    tiny_edit 'return 3' 'return 4'
    tiny_commit four
    tiny_git diff base three >three.diff
}

resolve() {
    "$BUILD/tools/resolve_build" "$@"
}

# Prints the C file that the last `run resolve` installed.
built_source() {
    cat "$(sed -n 's/^bindir=//p' <<<"$output")/lock.c"
}

@test "a ref is built optimised and without assertions, whatever the environment holds" {
    CFLAGS=-no-such-flag MAKELEVEL=2 GIT_DIR=/nowhere run -0 resolve "git:$REPO@three"
    built_source | grep 'return 3'
    says "source=$(tiny_git rev-parse --short=12 three)"
    grep -F '[CFLAGS=-O2 ' "$CONFIGURED"
    run -1 grep cassert "$CONFIGURED"
}

@test "the checkout is never changed, and its uncommitted work is pointed out" {
    tiny_edit 'return 4' 'return 99'
    before=$(tiny_state)
    run -0 resolve "git:$REPO@HEAD"
    says 'uncommitted changes'
    built_source | grep 'return 4'
    run -0 resolve "git:$REPO@base+three.diff"
    [ "$(tiny_state)" = "$before" ]
}

@test "a gzipped CRLF series applies in order, with @, + and spaces in its paths" {
    tiny_git tag 'v1+x' base
    tiny_git format-patch --quiet --cover-letter -o "$PWD/series" base
    spec="git:$REPO@v1+x"
    for patch in series/*; do
        sed $'s/$/\r/' "$patch" | gzip >"$patch a+b@c.gz"
        spec+="+$patch a+b@c.gz"
    done
    run -0 resolve "$spec"
    built_source | grep 'return 4'
    says ' + 0001-three.patch a+b@c.gz + 0002-four.patch a+b@c.gz'
}

@test "a build is kept by commit, patch content, flags and compiler" {
    resolve "git:$REPO@base+three.diff"
    git clone --quiet "$REPO" other
    gzip <three.diff >renamed.gz
    resolve 'git:other@HEAD~2+renamed.gz'
    [ "$(times_configured)" = 1 ]

    tiny_git diff base four >three.diff
    run -0 resolve "git:$REPO@base+three.diff"
    built_source | grep 'return 4'
    resolve "git:$REPO@base+three.diff" -O1
    resolve "git:$REPO@base+three.diff" '' "--with-extra-version='a b'"
    grep -F '[--with-extra-version=a b]' "$CONFIGURED"
    [ "$(times_configured)" = 4 ]

    script "$PWD/mycc" <<'END'
[ "$1" = --version ] && exec echo "mycc $MYCC_VERSION"
exec cc "$@"
END
    for version in 1 1 2; do
        CC=$PWD/mycc MYCC_VERSION=$version resolve "git:$REPO@base"
    done
    [ "$(times_configured)" = 6 ]
}

@test "a cached build that was altered is built again" {
    run -0 resolve "git:$REPO@base"
    echo stale >"$(sed -n 's/^bindir=//p' <<<"$output")/lock.c"
    run -0 resolve "git:$REPO@base"
    built_source | grep 'return 2'
}

@test "a patch that does not apply gives its name, the hunk and a log that stays" {
    run -2 resolve "git:$REPO@four+three.diff"
    says 'three.diff does not apply at '
    says 'patch failed: src/lock.c:1'
    says 'return 2;'
    grep 'src/lock.c' "${output##*The log is }"
}

@test "a patch that does not compile gives the compiler's error, and is not kept" {
    tiny_edit 'return 4' 'return undeclared'
    tiny_git diff >broken.diff
    run -2 resolve "git:$REPO@four+broken.diff"
    grep 'src/lock.c:3:.*error:.*undeclared' <<<"$output"
    grep undeclared "${output##*The log is }"
    [ -z "$(find "$PARTBENCH_CACHE/builds" -mindepth 1 -type d)" ]
}

@test "a failed configure gives its error" {
    run -2 resolve "git:$REPO@base" '' --with-absent
    says 'library absent not found'
}

@test "a compiler that defaults to C23 compiles code from before it" {
    script "$PWD/cc23" <<'END'
exec cc -std=gnu2x "$@"
END
    printf '%s\n' '#if __STDC_VERSION__ > 201710L' '#error C23' '#endif' >>"$REPO/src/lock.c"
    tiny_commit old
    CC=$PWD/cc23 run -0 resolve "git:$REPO@old"
    CC=$PWD/cc23 run -2 resolve "git:$REPO@old" -std=gnu2x
    says '#error C23'
}

@test "ccache spares unchanged files, sees a changed header, and is part of the cache" {
    command -v ccache >/dev/null || skip 'there is no ccache'
    script "$PWD/mycc" <<END
[[ " \$* " != *' -c '* || " \$* " == *' -E '* ]] || echo compiled >>"$PWD/compiled"
exec cc "\$@"
END
    export CC=$PWD/mycc CCACHE_DISABLE=1
    echo '#define COUNT "old count"' >"$REPO/src/lock.h"
    printf '%s\n' '#include "lock.h"' 'const char *count = COUNT;' >>"$REPO/src/lock.c"
    tiny_commit header
    tiny_commit same
    echo '#define COUNT "new count"' >"$REPO/src/lock.h"
    tiny_git diff >header.diff
    resolve "git:$REPO@header"
    resolve "git:$REPO@same"
    [ "$(grep -c . compiled)" = 1 ]
    run -0 resolve "git:$REPO@same+header.diff"
    grep -q 'new count' "$(sed -n 's/^bindir=//p' <<<"$output")/lock.o"
    run -0 "$PARTBENCH" cache list
    says 'compiled files'
    "$PARTBENCH" cache clear
    [ -z "$(find "$PARTBENCH_CACHE" -type f)" ]
}

@test "each patch that changes nothing that was built is named" {
    mkdir "$REPO/doc"
    echo text >"$REPO/doc/ddl.sgml"
    echo 'int ssl;' >"$REPO/src/ssl.c"
    tiny_commit more
    echo more >>"$REPO/doc/ddl.sgml"
    tiny_git diff doc >doc.diff
    echo 'int tls;' >>"$REPO/src/ssl.c"
    tiny_git diff src/ssl.c >ssl.diff
    tiny_edit 'return 4' 'return 5'
    tiny_git diff src/lock.c >lock.diff
    tiny_git diff >all.diff
    run -0 resolve "git:$REPO@more+all.diff"
    grep -x unbuilt= <<<"$output"
    resolve "git:$REPO@more+doc.diff+lock.diff+ssl.diff"
    mv doc.diff fix.patch
    run -0 resolve "git:$REPO@more+fix.patch+lock.diff+ssl.diff"
    says 'unbuilt=fix.patch changes nothing that was built (doc/ddl.sgml); ssl.diff changes nothing that was built (src/ssl.c)'
}

@test "a mistyped spec names the part that is wrong, and builds nothing" {
    run -2 resolve git:nowhere@HEAD
    says 'no folder "nowhere"'
    run -2 resolve "git:$REPO@fiev+three.diff"
    says '"fiev" is no commit'
    run -2 resolve "git:$REPO@base+three.diff+v2.patch"
    says 'no patch file "v2.patch"'
    run -2 resolve "git:$REPO@base+$REPO/settings"
    says 'holds no diff'
    run -2 resolve "git:$REPO@base" '' --prefix=/usr
    says 'cannot take --prefix'
    [ "$(times_configured)" = 0 ]
}

@test "a build is readable by everyone under a strict umask" {
    (umask 077 && resolve "git:$REPO@base")
    [ -z "$(find "$PARTBENCH_CACHE" \( -type d -o -name postgres \) ! -perm -005)" ]
}

# bats test_tags=slow
@test "make compare goes from a patch to a verdict, and compiles only once" {
    tiny_slow_down
    tiny_git diff >'v2-0001 slow.patch'
    for out in first second; do
        run -0 project_make compare PARTBENCH="$PARTBENCH" SRC="$REPO" REF=four \
            PATCH="$PWD/v2-*.patch" WORKLOADS=insert SCHEMES=hash PARTS=4 CLIENTS=1 TIME=0.6 \
            OUT="$PWD/$out" ARGS='--rounds 6 --no-plots --define rows=1000'
        [ "$(summary_column $out verdict patched)" = slower ]
        [ "$(times_configured)" = 2 ]
    done
}

# bats test_tags=long
@test "make compare measures a patch to contrib" {
    tiny_add_contrib
    tiny_commit contrib
    echo "#include <stdio.h>
        int main(void) { return puts(\"$TINY_SLOW\") < 0; }" >"$REPO/contrib/module.c"
    tiny_git diff >module.patch
    run -0 project_make compare PARTBENCH="$PARTBENCH" SRC="$REPO" REF=contrib \
        PATCH="$PWD/module.patch" WORKLOADS=insert SCHEMES=hash PARTS=4 CLIENTS=1 TIME=0.6 \
        OUT="$PWD/out" ARGS='--rounds 6 --no-plots --define rows=1000'
    [ "$(summary_column out verdict patched)" = slower ]
    run -1 grep 'changes nothing' out/manifest.csv
}

@test "make compare says that a patch changes nothing that was built" {
    mkdir "$REPO/doc"
    echo text >"$REPO/doc/ddl.sgml"
    tiny_commit manual
    echo more >>"$REPO/doc/ddl.sgml"
    tiny_git diff >doc.patch
    run -0 project_make compare PARTBENCH="$PARTBENCH" SRC="$REPO" REF=manual PATCH="$PWD/doc.patch" \
        WORKLOADS=insert SCHEMES=hash PARTS=4 CLIENTS=1 TIME=0.1 OUT="$PWD/out" \
        ARGS='--rounds 2 --no-plots --define rows=1000'
    csv out/manifest.csv value kind=warning | grep -F 'doc.patch changes nothing that was built (doc/ddl.sgml)'
    tr -s ' \n' ' ' <out/report.txt | grep -F 'doc.patch changes nothing that was built'
}
