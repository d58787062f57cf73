#!/usr/bin/env bats
# The command, with real servers. tests/unit/bisect has the search's decisions.

bats_require_minimum_version 1.5.0
load common
load tiny_repo
load make_helpers

teardown() {
    work_close
}

setup() {
    work_open
    export TMPDIR=$WORK/tmp PARTBENCH_CACHE=$PWD/cache GIT_ALLOW_PROTOCOL=file
    tiny_repo "$PWD/my repo"
}

bisect() {
    "$PARTBENCH" bisect --src "$REPO" --good base --bad HEAD --out out "$@" 3>&-
}

found() {
    [ "$(tail -n 1 "$1/result.txt")" = "$(tiny_git rev-parse "$2") $2" ]
}

slow_history() {
    tiny_slow_down
    tiny_commit slow
    tiny_commit later
    tiny_git config uploadpack.allowFilter true
}

# bats test_tags=long
@test "an installed partbench finds a slow commit in a blobless clone, with a script each" {
    slow_history
    project_make install PARTBENCH="$PARTBENCH" PREFIX="$PWD/prefix"
    git clone --quiet --filter=blob:none "file://$REPO" blobless
    git -C blobless rev-list --objects --missing=print base | grep '^?'
    before=$(REPO=blobless tiny_state)
    echo 'INSERT INTO bench VALUES (1, 0);' >old.sql
    echo 'INSERT INTO bench SELECT 1, 0;' >new.sql
    run -0 --separate-stderr env -u PARTBENCH -u PARTBENCH_DATA prefix/bin/partbench bisect \
        --src blobless --good base --bad later --parts 4 -c1 -T0.3 --rounds 4 --define rows=1000 \
        --script good:old.sql --script candidate:new.sql --note --good=slow --out out 3>&-
    found out slow
    same "$output" "$(<out/result.txt)"
    # A letter brings pgbench's protocol, and a script keeps partbench's table.
    same "$(csv "out/$(tiny_git rev-parse --short=12 slow)-0/summary.csv" scheme,protocol)" \
        $'hash simple\nhash simple'
    [ "$(REPO=blobless tiny_state)" = "$before" ]
    nothing_is_left
}

@test "bad input is refused before anything is compiled" {
    slow_history
    refused() {
        run -2 bisect "${@:2}"
        says "$1"
        [ ! -e out ]
    }
    refused '2 cells' --parts 100,1000
    refused '2 cells' -nSc1,4
    refused '3 cells' --parts 0,100,1000 --compare parts
    refused '"selct"' --workload selct
    refused 'Did you mean --parts?' --prats 4
    refused '--build does not go with bisect' --build release:17
    refused 'belongs to no option' --parts 0 100
    refused 'could not read the repository' --src "file://me:s3cret@localhost$PWD/absent"
    [[ $output != *s3cret* ]] || false
    refused 'as a git repository' --src marks
    refused '"c9" is no commit' --good c9
    refused '"c9" is no commit' --src "file://$REPO" --bad c9
    refused 'the same commit' --src "file://$REPO" --good later~1 --bad slow
    refused 'not an ancestor' --good slow --bad base
    refused 'is not empty' --out "$REPO"
    run -2 "$PARTBENCH" bisect --src "$REPO"
    says 'needs --src, --good and --bad'
    same "$(times_configured)" 0
    nothing_is_left
}

@test "a signal stops the step, blames no commit, and leaves no server" {
    slow_history
    "$PARTBENCH" bisect --src "$REPO" --good base --bad HEAD --out out --parts 4 --time 60 \
        --define rows=1000 >printed 2>err 3>&- &
    BENCH_PID=$!
    until compgen -G 'out/*/manifest.csv' || ! kill -0 "$BENCH_PID"; do
        sleep 0.05
    done
    bench_end 130 TERM
    [ ! -e out/result.txt ]
    nothing_is_left
}

real_bisect() {
    project_make bisect PARTBENCH="$PARTBENCH" GOOD=base BAD=later PARTS=4 CLIENTS=1 TIME=0.3 \
        OUT="$PWD/out" "$@"
}

# The slow commit makes each flush of WAL wait, and an unlogged table needs none.
# bats test_tags=slow
@test "make bisect follows a ratio along an axis, from a URL, with real servers" {
    slow_history
    run -0 real_bisect SRC="file://$REPO" BAD=slow COMPARE=storage \
        ARGS='--storage unlogged,logged --rounds 4 --define rows=1000'
    says 'ratio along storage'
    says 'The first commit that is slower'
    found out slow
}

# bats test_tags=slow
@test "make bisect follows a metric, over layouts, with real servers" {
    [ "$(uname)" = Linux ] || skip 'layouts need ELF objects'
    tiny_add_backend
    tiny_commit backend
    slow_history
    echo "SELECT pg_sleep(current_setting('commit_delay')::int / 1e5);" >sleep.sql
    run -0 real_bisect SRC="$REPO" GOOD=backend BAD=slow METRIC=p99 SCRIPT="$PWD/sleep.sql" \
        ARGS='--rounds 4 --define rows=1000'
    says "a commit's p99 over GOOD's"
    says 'The first commit that is slower'
    holds "$(awk 'NR == 2 { print $2 }' out/steps.txt) > 1"
    same "$(csv out/*-0/manifest.csv item,value name=layouts)" $'good 4\ncandidate 4'
}
