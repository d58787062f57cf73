#!/usr/bin/env bats
# The search runs against a stand-in whose answers are known, and once against real servers.

bats_require_minimum_version 1.5.0
load server
load tiny_repo
load make_helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    tiny_repo "$PWD/my repo"
    # A commit's file `speed` is its ratio, and the interval's half-width after one second.
    script "$PWD/stand-in" <<'END'
printf '[%s]' "$@" >"$BATS_TEST_TMPDIR/arguments"
while (($#)); do
    case $1 in
    candidate=git:*) spec=${1#*:} ;;
    --out) out=$2 ;;
    --time) time=$2 ;;
    esac
    shift
done
read -r ratio width <<<"$(git -C "${spec%@*}" show "${spec##*@}:speed")"
echo "$(git -C "${spec%@*}" log -1 --format=%s "${spec##*@}") $time" >>"$BATS_TEST_TMPDIR/measured"
[[ $ratio != exit ]] || exit "$width"
mkdir "$out" || exit 2
LC_ALL=C awk -v r="$ratio" -v w="$width" -v t="$time" 'BEGIN {
    low = r - w / t; high = r + w / t
    verdict = low > 1 ? "faster" : high < 1 ? "slower" : high - low < 0.04 ? "same" : "undecided"
    printf "ratio_hi,note,verdict,build,ratio_lo,ratio\r\n,,,good,,\r\n"
    printf "%s,\"a,\"\"b\"\"\nc\",%s,candidate,%s,%s\r\n", high, verdict, low, r
}' >"$out/summary.csv"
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
    grep -F '[--configure][--with-blocksize=16][--cflags][-march=native]' arguments
    [ "$(tiny_state)" = "$before" ]
}

@test "a speed-up is found" {
    make_history '1 .01' '1 .01' '3 .01' '3 .01' '3 .01' '3 .01'
    run -0 bisect
    says 'The first commit that is faster'
    found out c2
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
    run -2 bisect --good c9
    says '"c9" is no commit'
    run -2 bisect --good c1 --bad c0
    says 'not an ancestor'
    run -2 bisect --out "$REPO"
    says 'is not empty'
    [ ! -e measured ]
}

@test "make bisect finds a slow commit with real servers" {
    export PARTBENCH_CACHE=$PWD/cache
    tiny_commit harmless
    tiny_slow_down
    tiny_commit slow
    tiny_commit later
    run -0 project_make bisect PARTBENCH="$PARTBENCH" SRC="$REPO" GOOD=base BAD=later PARTS=4 \
        CLIENTS=1 TIME=0.5 ARGS='--rounds 5' OUT="$PWD/out"
    found out slow
}
