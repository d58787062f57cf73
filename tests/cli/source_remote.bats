#!/usr/bin/env bats
# git: builds from a URL, a partial clone or a commitfest branch. Every repository is a local one.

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
    export PARTBENCH_CACHE=$PWD/cache GIT_ALLOW_PROTOCOL=file
    tiny_repo "$PWD/origin"
    URL=file://$REPO
    tiny_git branch -M main
    tiny_edit 'return 2' 'return 3'
    tiny_commit three
}

resolve() {
    "$BUILD/tools/resolve_build" "$@"
}

built_source() {
    cat "$(sed -n 's/^bindir=//p' <<<"$output")/lock.c"
}

# Commits the changes as the commitfest bot does: cf/1234 becomes a merge of them into main.
post_entry() {
    tiny_git checkout --quiet --detach main
    tiny_commit "$1"
    tiny_git checkout --quiet -B cf/1234 main
    tiny_git merge --quiet --no-ff -m '[CF 1234]' "$1"
}

@test "a URL's branch is fetched again when it moves, and a commit only once" {
    run -0 resolve "git:$URL@main"
    says fetching
    built_source | grep 'return 3'
    run -0 resolve "git:$URL@main~1"
    built_source | grep 'return 2'
    run -1 grep fetching <<<"$output"

    tiny_edit 'return 3' 'return 4'
    tiny_commit four
    run -0 resolve "git:$URL"
    built_source | grep 'return 4'
    run -2 resolve "git:$URL@absent"
    says '"absent" is no branch or tag'

    three=$(tiny_git rev-parse three)
    mv "$REPO" gone
    run -0 resolve "git:$URL@$three"
    built_source | grep 'return 3'
    run -2 resolve "git:$URL@main"
    says 'could not read the repository'
}

@test "a URL takes a short hash, an annotated tag and patches" {
    tiny_git tag -a -m note v1 base
    tiny_git diff base three >three.diff
    run -0 resolve "git:$URL@$(tiny_git rev-parse --short=8 base)"
    built_source | grep 'return 2'
    run -0 resolve "git:$URL@v1+three.diff"
    built_source | grep 'return 3'
}

@test "a URL's password is in no file and no message" {
    private=file://alice:s3cret@localhost$REPO
    "$PARTBENCH" run --build "git:$private@main" --workload insert --scheme hash --parts 2 \
        --clients 1 --time 0.1 --rounds 2 --no-plots --out out >said 2>&1
    run -2 resolve "git:$private@absent"
    echo "$output" >>said
    run -2 resolve "git:$private-gone@main"
    echo "$output" >>said
    run -2 resolve "git:file://alice:s3cret/x@localhost$REPO@main"
    echo "$output" >>said
    grep "$(tiny_git rev-parse --short=12 main)" out/manifest.csv
    run -1 grep -r s3cret said out cache
}

@test "a blobless clone is built from, and not written to" {
    tiny_git config uploadpack.allowFilter true
    git clone --quiet --filter=blob:none "$URL" blobless
    git -C blobless rev-list --objects --missing=print base | grep '^?'
    before=$(REPO=blobless tiny_state)
    run -0 resolve git:blobless@base
    built_source | grep 'return 2'
    [ "$(REPO=blobless tiny_state)" = "$before" ]
    mv origin gone
    run -1 resolve git:blobless@base -O1
    says 'could not fetch the files that the partial clone lacks'
}

# bats test_tags=long
@test "make compare goes from a commitfest entry to a verdict, and records both commits" {
    mkdir "$REPO/doc"
    echo text >"$REPO/doc/ddl.sgml"
    post_entry v1
    resolve "git:$URL@cf/1234"
    tiny_slow_down
    post_entry v2
    run -0 project_make compare PARTBENCH="$PARTBENCH" CF=1234 CF_REPO="$URL" WORKLOADS=insert \
        SCHEMES=hash PARTS=4 CLIENTS=1 TIME=0.6 OUT="$PWD/out" ARGS='--rounds 6 --no-plots --define rows=1000'
    [ "$(summary_column out verdict patched)" = slower ]
    grep "^build,master,source,.\?$(tiny_git rev-parse --short=12 main)" out/manifest.csv
    grep "^build,patched,source,.\?$(tiny_git rev-parse --short=12 cf/1234)" out/manifest.csv
    grep -F "$URL@$(tiny_git rev-parse cf/1234)" out/manifest.csv
}

@test "a commitfest entry that changes only the manual is named" {
    tiny_git checkout --quiet --detach
    mkdir "$REPO/doc"
    echo text >"$REPO/doc/ddl.sgml"
    tiny_git add doc
    tiny_git commit --quiet -m manual
    tiny_git tag manual
    tiny_git checkout --quiet -B cf/1234 main
    tiny_git merge --quiet --no-ff -m '[CF 1234]' manual
    run -0 resolve "git:$URL@cf/1234"
    says 'unbuilt=cf/1234 changes nothing that was built (doc/ddl.sgml)'
}
