#!/usr/bin/env bats
# The search runs against a stand-in whose answers are known, and once against real servers.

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
    tiny_repo "$PWD/my repo"
    export WORK REAL=$PARTBENCH PARTBENCH_CACHE=$PWD/cache GIT_ALLOW_PROTOCOL=file
    # A commit's file `speed` has its ratio, the interval's half-width after one second, and what
    # withholds its verdict. Under --compare, GOOD's ratio along the axis is 0.1, and a commit's is
    # its speed times that.
    script "$PWD/stand-in" <<'END'
[ "$2" != --help ] || exec "$REAL" "$@"
printf '[%s]' "${@:8}" >"$WORK/arguments"
commit=${5##*@} out=$7 time=$9 metric=tps axis=''
while (($#)); do
    case $1 in
    --metric) metric=$2 ;;
    --compare) axis=$2 ;;
    esac
    shift
done
read -r ratio width withheld <<<"$(git -C "$REPO" show "$commit:speed")"
echo "$(git -C "$REPO" log -1 --format=%s "$commit") $time" >>"$WORK/measured"
[[ $ratio != exit ]] || exit "$width"
mkdir "$out" && cd "$out" || exit 2
printf '%s\n' kind,item,name,value run,,margin,2 "run,,metric,$metric" >manifest.csv
printf '%s\n' build,status good,ok candidate,ok ${axis:+good,ok candidate,ok} >summary.csv
LC_ALL=C awk -v r="$ratio" -v w="$width" -v t="$time" -v metric="$metric" -v axis="$axis" \
    -v withheld="$withheld" '
    function row(build, axis, metric, r, w,    low, high, verdict) {
        low = r > w ? r - w : 0.001; high = r + w
        verdict = low > 1 || high < 1 ? ((r > 1) == (metric == "tps") ? "faster" : "slower") : \
            w < 0.02 ? "same" : "undecided"
        if (withheld != "" && (withheld != "answers-differ" || verdict != "slower")) verdict = "undecided"
        printf "%s,\"a,\"\"b\"\"\nc\",%s,%s,%s,%s,%s,%s,%s\r\n", high, verdict, build, low, r, axis, metric, withheld
    }
    BEGIN {
        printf "ratio_hi,note,verdict,build,ratio_lo,ratio,axis,metric,withheld\r\n"
        if (metric != "tps") row("candidate", "build", "tps", 1, 0.001)
        row("candidate", "build", metric, axis == "" ? r : 1, w / t)
        withheld = ""
        if (axis != "") row("good", axis, metric, 0.1, 0.004)
        if (axis != "") row("candidate", axis, metric, r / 10, w / t / 10)
    }' >ratios.csv
END
}

# Commits c0, c1 and so on, one for each speed.
make_history() {
    local i=0 speed
    for speed; do
        echo "$speed" >"$REPO/speed"
        tiny_commit "c$i"
        i=$((i + 1))
    done
}

bisect() {
    PARTBENCH=./stand-in "$BATS_TEST_DIRNAME/../../scripts/bisect.sh" --src "$REPO" --good c0 \
        --bad HEAD --time 1 --out out "$@"
}

found() {
    [ "$(tail -n 1 "$1/result.txt")" = "$(tiny_git rev-parse "$2") $2" ]
}

@test "a slow-down is found, past a small change that is not the gap" {
    make_history '1 .01' '1 .01' '.9 .01' '.9 .01' '.9 .01' '.2 .01' '.2 .01'
    before=$(tiny_state)
    run -0 bisect --configure --with-blocksize=16 --cflags=-march=native
    says 'The first commit that is slower'
    found out c5
    grep -F '[--configure][--with-blocksize=16][--cflags=-march=native]' arguments
    [ "$(tiny_state)" = "$before" ]
}

@test "a speed-up is found" {
    make_history '1 .01' '1 .01' '3 .01' '3 .01' '3 .01' '3 .01'
    run -0 bisect
    says 'The first commit that is faster'
    found out c2
}

@test "a cost that rose is slower, and one that fell is faster" {
    make_history '1 .01' '1 .01' '2 .01' '2 .01' '.5 .01'
    run -0 bisect --metric server-cpu --bad c3
    says 'The first commit that is slower'
    found out c2
    run -0 bisect --metric server-cpu --out fell
    says 'The first commit that is faster'
    found fell c4
}

@test "along an axis, a commit's ratio is set against GOOD's, with the error of both" {
    make_history '1 .01' '1 .01' '3 .09' '3 .09'
    run -0 bisect --parts 0,1000 --compare parts
    says 'The first commit that is faster'
    found out c2
    # Errors of 3% and 4% make one of 5%.
    awk '/faster than/ { right = $2 == 3 && $3 > 2.853 && $3 < 2.854 && $4 > 3.153 && $4 < 3.155 }
        END { exit !right }' out/steps.txt
    run -0 bisect --parts 0,1000 --compare parts --metric p99 --out cost
    says 'The first commit that is slower'
}

@test "a commit with other answers never counts as the faster side" {
    make_history '1 .01' '1 .01 answers-differ' '.5 .01 answers-differ' '2 .01 answers-differ' '2 .01'
    run -3 bisect --bad c2
    says 'skipped: answers-differ'
    [ "$(grep '^c1' measured)" = 'c1 1' ]
    run -2 bisect --bad c3 --out wrong
    says 'give different answers'
    run -3 bisect --good c2 --out hidden
    [ "$(sed '1,/one of these/d' hidden/result.txt | cut -d' ' -f2 | tr '\n' ,)" = c4,c3, ]
    run -2 bisect --bad c2 --parts 0,1000 --compare parts --out axis
    says 'give different answers'
}

@test "a step during which the machine paused is not judged" {
    make_history '1 .01' '.5 .01 paused' '.5 .01'
    run -3 bisect
    says 'skipped: paused'
}

@test "pgbench's flags keep pgbench's defaults, and no value is taken for an option" {
    make_history '1 .01' '.5 .01'
    run -0 bisect -nSc4 -T3 --note --good=c1 -M prepared
    [ "$(<arguments)" = '[-T][3][--no-plots][-n][-S][-c][4][--note][--good=c1][-M][prepared]' ]
    run -0 bisect -c 4 --script good:a.sql --script candidate:b.sql --out own
    grep -F '[candidate:b.sql][--scheme][hash][--parts][1000]' arguments
    run -0 bisect --scale=10 --partitions 100 --out long
    [ "$(<arguments)" = '[--time][1][--no-plots][--scale=10][--partitions][100]' ]
}

@test "a URL's history is searched, by the URL's own names" {
    make_history '1 .01' '1 .01' '.5 .01' '.5 .01' '.5 .01'
    tiny_git config uploadpack.allowFilter true
    run -0 bisect --src "file://$REPO" --bad c4~1
    found out c2
    grep -x "git bisect good $(tiny_git rev-parse c1)" out/bisect.log
}

@test "neighbours need no search" {
    make_history '1 .01' '.5 .01'
    run -0 bisect
    found out c1
}

@test "an undecided commit is measured for longer" {
    make_history '1 .01' '.5 .6' '.5 .01'
    run -0 bisect
    found out c1
    [ "$(grep '^c1' measured | tr '\n' ,)" = 'c1 1,c1 2,c1 4,' ]
}

@test "commits that do not build or run are skipped" {
    make_history '1 .01' 'exit 2' 'exit 3' 'exit 2' '1 .01' '.5 .01' '.5 .01'
    run -0 bisect
    says 'skipped: '
    found out c5
}

@test "when skipped commits hide the change, all suspects are named" {
    make_history '1 .01' '1 .01' 'exit 2' '.7 9' '.5 .01' '.5 .01'
    run -3 bisect
    [ "$(sed '1,/one of these/d' out/result.txt | cut -d' ' -f2 | tr '\n' ,)" = c4,c3,c2, ]
}

@test "an interrupted measurement blames no commit" {
    make_history '1 .01' 'exit 130' '.5 .01'
    run -130 bisect
    [ ! -e out/result.txt ]
}

@test "a full disk in a later step blames no commit, and keeps its exit status" {
    make_history '1 .01' 'exit 4' '.5 .01'
    run -4 bisect
    [ ! -e out/result.txt ]
}

@test "ends that do not differ are refused" {
    make_history '1 .01' '.5 .01' '1.001 .01'
    run -2 bisect
    says 'do not differ'
    [ "$(cat measured)" = 'c2 1' ]
}

@test "bad input is refused before anything is measured" {
    make_history '1 .01' '.5 .01'
    run -2 bisect --parts 100,1000
    says 'one cell'
    run -2 bisect -c1,4
    says 'one cell'
    run -2 bisect --parts 0,100,1000 --compare parts
    says 'too many cells'
    run -2 bisect --src "file://me:s3cret@localhost$PWD/absent"
    says 'could not read the repository'
    [[ $output != *s3cret* ]] || false
    run -2 bisect --good c9
    says '"c9" is no commit'
    run -2 bisect --good c1 --bad c0
    says 'not an ancestor'
    run -2 bisect --out "$REPO"
    says 'is not empty'
    [ ! -e measured ]
}

slow_history() {
    tiny_slow_down
    tiny_commit slow
    tiny_commit later
    tiny_git config uploadpack.allowFilter true
}

real_bisect() {
    project_make bisect PARTBENCH="$PARTBENCH" GOOD=base BAD=later PARTS=4 CLIENTS=1 TIME=0.3 \
        OUT="$PWD/out" "$@"
}

@test "make bisect finds a slow commit in a blobless clone, with a script each and real servers" {
    slow_history
    git clone --quiet --filter=blob:none "file://$REPO" blobless
    git -C blobless rev-list --objects --missing=print base | grep '^?'
    before=$(REPO=blobless tiny_state)
    echo 'INSERT INTO bench VALUES (1, 0);' >old.sql
    echo 'INSERT INTO bench SELECT 1, 0;' >new.sql
    run -0 real_bisect SRC="$PWD/blobless" \
        ARGS="--rounds 4 --define rows=1000 --script 'good:$PWD/old.sql' --script 'candidate:$PWD/new.sql'"
    found out slow
    [ "$(REPO=blobless tiny_state)" = "$before" ]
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
