#!/usr/bin/env bash
# Finds the commit that changed one cell's speed. docs/bisect.md gives the method.
set -eo pipefail
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

usage='usage: bisect.sh --src REPO --good REF --bad REF [--out DIR] [--time SECONDS] [RUN OPTION]...'
partbench=${PARTBENCH:-partbench}
arguments=("$@")
src='' good='' bad='' out='' seconds=5 options=()
readonly doublings=3 skip=125 abort=255
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE CDPATH

is_given() {
    local name option
    for name; do
        for option in "${options[@]}"; do
            [[ $option != "$name" ]] || return 0
        done
    done
    return 1
}

take_option() {
    case $1 in
    -h | --help) echo "$usage" && exit ;;
    --src) src=$2 ;;
    --good) good=$2 ;;
    --bad) bad=$2 ;;
    --out) out=$2 ;;
    --time) seconds=$2 ;;
    --build | --resume | --shard | --dry-run) refuse "$1 does not go with a bisection" ;;
    --workload | --scheme | --parts | --clients | --protocol)
        [[ $2 != *[,\ ]* ]] || refuse "$1 \"$2\" is a list, and a bisection follows one cell"
        options+=("$@")
        ;;
    *) options+=("$@") ;;
    esac
}

read_arguments() {
    split_options take_option \
        '--src --good --bad --out --time --workload --scheme --parts --clients --protocol' "$@"
    [[ -n $src && -n $good && -n $bad ]] || refuse 'it needs --src, --good and --bad' "$usage"
    [[ $seconds =~ ^[0-9]*\.?[0-9]+$ ]] || refuse "--time \"$seconds\" is not a number of seconds"
    is_given --experiment --setup || is_given --scheme || options+=(--scheme hash)
    is_given --experiment --setup || is_given --parts || options+=(--parts 1000)
    is_given --experiment --script || is_given --workload || options+=(--workload insert)
}

# calculate EXPRESSION: through awk, as bash has no fractions. A comparison gives 1 or 0.
calculate() {
    LC_ALL=C awk "BEGIN { printf \"%.6g\", ($1) }"
}

# measure COMMIT ROUND: sets verdict, ratio, low and high. Fails with partbench's exit status.
measure() {
    local folder=$out/${1:0:12}-$2 time rows status=0
    time=$(calculate "$seconds * 2 ^ $2")
    note "measuring ${1:0:12} for $time s"
    "$partbench" run --build "good=git:$clone@$good" --build "candidate=git:$clone@$1" \
        --out "$folder" --time "$time" --no-plots "${options[@]}" >&2 || status=$?
    ((status <= 1)) || return "$status"
    rows=$(csv "$folder/summary.csv" verdict,ratio,ratio_lo,ratio_hi build=candidate) || return 3
    [[ $rows != *$'\n'* ]] || refuse 'these options give several cells, and a bisection follows one' \
        'Give one workload, scheme, partition count, client count and protocol.'
    [[ $rows != ' '* ]] || rows=undecided$rows
    read -r verdict ratio low high <<<"$rows"
    [[ -n $ratio ]] || return 3
    [[ -n $high ]] || low=0 high=1e30 # too few rounds for an interval
}

# side_of GAP: which end the last interval lies nearer to, by ratio, or nothing if it spans both.
side_of() {
    local above below
    above=$(calculate "$low > sqrt($1)")
    below=$(calculate "$high < sqrt($1)")
    case $above$below$(calculate "$1 > 1") in
    101 | 010) echo bad ;;
    100 | 011) echo good ;;
    esac
}

record() {
    printf '%-12s  %9s  %9s  %9s  %s\n' "${1:0:12}" "${@:2}" >>"$out/steps.txt"
}

# The command that `git bisect run` calls: exits with 0 for good and 1 for bad.
judge_candidate() {
    local commit round status side
    commit=$(git -C "$clone" rev-parse BISECT_HEAD) || exit "$abort"
    for ((round = 0; round <= doublings; round++)); do
        status=0
        measure "$commit" "$round" || status=$?
        case $status in
        0) ;;
        2) record "$commit" - - - 'skipped: does not build or start' && exit "$skip" ;;
        3) record "$commit" - - - 'skipped: the cell failed' && exit "$skip" ;;
        *) exit "$abort" ;;
        esac
        side=$(side_of "$BISECT_GAP")
        [[ -z $side ]] || break
    done
    record "$commit" "$ratio" "$low" "$high" "${side:-skipped: undecided}"
    case $side in
    good) exit 0 ;;
    bad) exit 1 ;;
    *) exit "$skip" ;;
    esac
}

# Bisecting noise would still name a commit, so the two ends must first be shown to differ.
confirm_gap() {
    local round status
    for ((round = 0; round <= doublings; round++)); do
        status=0
        measure "$bad" "$round" || status=$?
        ((status != 2 && status != 3)) || refuse 'could not compare GOOD with BAD: see above'
        ((status == 0)) || exit "$status"
        [[ $verdict != same ]] || break
        if [[ $verdict != undecided && $(side_of "$ratio") == bad ]]; then
            record commit ratio low high judged
            record "$bad" "$ratio" "$low" "$high" "bad: $verdict than ${good:0:12}"
            return
        fi
    done
    refuse "GOOD and BAD do not differ clearly in this cell: ratio $ratio ($low to $high)" \
        'Find a cell that differs with "make compare", or give more time.'
}

commit_of() {
    git -C "$src" rev-parse --verify --quiet "$1^{commit}" ||
        refuse "\"$1\" is no commit in \"$src\""
}

make_clone() {
    local repository
    repository=$(git -C "$src" rev-parse --absolute-git-dir) ||
        refuse "\"$src\" is not a git repository"
    good=$(commit_of "$good")
    bad=$(commit_of "$bad")
    [[ $good != "$bad" ]] || refuse 'GOOD and BAD are the same commit'
    git -C "$src" merge-base --is-ancestor "$good" "$bad" ||
        refuse 'GOOD is not an ancestor of BAD' \
            'GOOD is the older end, also for a speed-up. Across branches, use their "git merge-base".'
    scratch=$(mktemp -d "${TMPDIR:-/tmp}/partbench-bisect.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    trap 'exit 130' INT TERM
    clone=$scratch/clone.git
    # It borrows the objects and has no files: partbench unpacks each commit itself.
    git clone --quiet --mirror --shared "$repository" "$clone"
}

conclude() {
    local suspects
    suspects=$(git -C "$clone" rev-list refs/bisect/bad --not "$good" '--glob=refs/bisect/good-*')
    {
        cat "$out/steps.txt"
        echo
        if [[ $suspects == *$'\n'* ]]; then
            echo 'Skipped commits hide the change. It is in one of these:'
        else
            echo "The first commit that is $verdict:"
        fi
        git -C "$clone" log --no-walk=unsorted --format='%H %s' --stdin <<<"$suspects"
    } | tee "$out/result.txt"
    [[ $suspects != *$'\n'* ]] || exit 3
}

if [[ -n ${BISECT_GAP:-} ]]; then
    # git would take the status of any mishap here for "bad".
    set -E
    trap 'exit "$abort"' ERR
    cd "$BISECT_FOLDER" # git runs us in the clone, and options may hold paths
    read_arguments "$@"
    clone=$BISECT_CLONE good=$BISECT_GOOD out=$BISECT_OUT
    judge_candidate
fi

read_arguments "$@"
out=${out:-results/$(date +%Y%m%d-%H%M%S)}
[[ ! -e $out || -z $(ls -A "$out") ]] || refuse "\"$out\" is not empty" 'Choose another --out.'
make_clone
mkdir -p "$out"
confirm_gap

self=$(cd "$(dirname "$0")" && pwd)/${0##*/}
git -C "$clone" bisect start --no-checkout "$bad" "$good" -- >&2
status=0
if (($(git -C "$clone" rev-list --count "$good..$bad") > 1)); then
    BISECT_GAP=$ratio BISECT_FOLDER=$PWD BISECT_CLONE=$clone BISECT_GOOD=$good BISECT_OUT=$out \
        git -C "$clone" bisect run "$BASH" "$self" "${arguments[@]}" >&2 || status=$?
fi
git -C "$clone" bisect log >"$out/bisect.log"
if ((status != 0)) && ! grep -q '^# only skipped commits left' "$out/bisect.log"; then
    note "stopped early; $out/bisect.log has the steps so far"
    exit 130
fi
conclude
