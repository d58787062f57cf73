#!/usr/bin/env bash
# Finds the commit that changed one cell, or the ratio of two. docs/bisect.md gives the method.
set -eo pipefail
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=bisect_step.sh
source "$(dirname "$0")/bisect_step.sh"

usage='usage: bisect.sh --src REPO --good REF --bad REF [--out DIR] [--time SECONDS] [RUN OPTION]...'
partbench=${PARTBENCH:-partbench}
src='' good='' bad='' out='' seconds=5 time_option=--time compare='' list='' pgbench_style=''
given=' ' options=()
readonly doublings=3
readonly one_cell='Give one value of each, or two on the one axis that --compare names.'
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE CDPATH
export GIT_TERMINAL_PROMPT=0

is_given() {
    local name
    for name; do
        [[ $given != *" $name "* ]] || return 0
    done
    return 1
}

take_option() {
    given+="$1 "
    case $1 in
    -h | --help) echo "$usage" && exit ;;
    --src) src=$2 ;;
    --good) good=$2 ;;
    --bad) bad=$2 ;;
    --out) out=$2 ;;
    # -T stays a letter, since a letter brings pgbench's defaults.
    --time) seconds=${2%s} time_option=${typed[0]%%=*} ;;
    --build | --resume | --shard | --dry-run) refuse "$1 does not go with a bisection" ;;
    *) options+=("${typed[@]}") ;;
    esac
    case $1 in
    --compare) compare=$2 ;;
    --workload | --scheme | --parts | --clients | --protocol | --storage | --scale | --partitions | \
        --partition-method | --client)
        [[ $2 == *[,\ ]* && ! -f $2 ]] || return 0
        [[ -z $list && ! $2 =~ [^,\ ][,\ ]+[^,\ ]+[,\ ]+[^,\ ] ]] ||
            refuse "$1 \"$2\" makes too many cells, and a bisection follows one cell or two" "$one_cell"
        list="$1 \"$2\""
        ;;
    esac
}

# `partbench run` would fill in a matrix. pgbench's defaults are one cell already.
choose_one_cell() {
    ! is_given --experiment || return 0
    [[ -n $pgbench_style ]] || is_given --script --workload || options+=(--workload insert)
    ! is_given --setup --scale || return 0
    [[ -z $pgbench_style ]] || is_given --script --workload || return 0
    is_given --scheme --partition-method || options+=(--scheme hash)
    is_given --parts --partitions || options+=(--parts 1000)
}

read_arguments() {
    split_options take_option '--src --good --bad' "$@"
    [[ -n $src && -n $good && -n $bad ]] || refuse 'it needs --src, --good and --bad' "$usage"
    [[ $seconds =~ ^[0-9]*\.?[0-9]+$ ]] || refuse "--time \"$seconds\" is not a number of seconds"
    [[ -z $list || ${compare:-build} != build ]] ||
        refuse "$list is a list, and a bisection follows one cell" "$one_cell"
    choose_one_cell
}

# measure COMMIT DOUBLINGS: sets what read_step does. Fails with partbench's exit status.
measure() {
    local folder=$out/${1:0:12}-$2 time status=0
    time=$(calculate "$seconds * 2 ^ $2")
    note "measuring ${1:0:12} for $time s"
    "$partbench" run --build "good=git:$src@$good" --build "candidate=git:$src@$1" \
        --out "$folder" "$time_option" "$time" --no-plots "${options[@]}" >&2 || status=$?
    [[ $status == [013] ]] || return "$status"
    [[ -f $folder/ratios.csv ]] || return 3
    find_axis "$folder" "$compare" ||
        refuse 'these options give several cells, and a bisection follows one' "$one_cell"
    read_step "$folder" || return 3
}

record() {
    printf '%-12s  %9s  %9s  %9s  %s\n' "${1:0:12}" "${@:2}" >>"$out/steps.txt"
}

# stop_early [STATUS]
stop_early() {
    note "stopped early; $out/bisect.log has the steps so far"
    exit "${1:-130}"
}

# judge COMMIT: sets `side` to good, bad or skip.
judge() {
    local doubled status why=undecided
    for ((doubled = 0; doubled <= doublings; doubled++)); do
        status=0 side=skip
        measure "$1" "$doubled" || status=$?
        case $status in
        0) ;;
        2) record "$1" - - - 'skipped: does not build or start' && return ;;
        3) record "$1" - - - 'skipped: the cell failed' && return ;;
        4) stop_early 4 ;;
        *) stop_early ;;
        esac
        side=$(side_of "$gap")
        why=${withheld:-undecided}
        [[ -z $side ]] || break
        # More time does not mend an answer.
        [[ $withheld != answers-differ || -z $(nearer_end "$gap") ]] || break
    done
    record "$1" "$ratio" "$low" "$high" "${side:-skipped: $why}${side:+${withheld:+, $withheld}}"
    side=${side:-skip}
}

# Bisecting noise would still name a commit, so the two ends must first be shown to differ.
confirm_gap() {
    local doubled status
    for ((doubled = 0; doubled <= doublings; doubled++)); do
        status=0
        measure "$bad" "$doubled" || status=$?
        ((status != 2 && status != 3)) || refuse 'could not compare GOOD with BAD: see above'
        ((status == 0)) || exit "$status"
        [[ $verdict != same ]] || break
        if [[ $verdict != undecided && $(side_of "$ratio") == bad ]]; then
            gap=$ratio change=$verdict
            record commit ratio low high judged
            record "$bad" "$ratio" "$low" "$high" "bad: $verdict than ${good:0:12}${withheld:+, $withheld}"
            return
        fi
        [[ $withheld != answers-differ || $verdict == slower ]] ||
            refuse 'GOOD and BAD give different answers, so their speeds cannot be compared' \
                "$out/${bad:0:12}-$doubled/report.txt shows the difference."
    done
    refuse "GOOD and BAD do not differ clearly in this cell: ratio $ratio ($low to $high)" \
        'Find a cell that differs with "make compare", or give more time.'
}

# commit_of REPOSITORY REF. A URL may hold a password, so no message shows it.
commit_of() {
    git -C "$1" rev-parse --verify --quiet "$2^{commit}" ||
        refuse "\"$2\" is no commit in the repository"
}

# The clone serves only the search, and has no files: partbench gets each commit from the source.
make_clone() {
    local names=$src repository
    scratch=$(mktemp -d "${TMPDIR:-/tmp}/partbench-bisect.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    trap 'exit 130' INT TERM
    clone=$scratch/clone.git
    if [[ ! -d $src && ($src == *://* || $src =~ ^[^/]+@[^/]+:) ]]; then
        note 'fetching the history'
        git clone --quiet --bare --filter=tree:0 -- "$src" "$clone" 2>/dev/null ||
            refuse 'could not read the repository' \
                'Check the URL with "git ls-remote". git cannot ask for a password here.'
        names=$clone
    else
        repository=$(git -C "$src" rev-parse --absolute-git-dir) ||
            refuse "\"$src\" is not a git repository"
        git clone --quiet --mirror --shared "$repository" "$clone"
    fi
    good=$(commit_of "$names" "$good")
    bad=$(commit_of "$names" "$bad")
    [[ $good != "$bad" ]] || refuse 'GOOD and BAD are the same commit'
    git -C "$clone" merge-base --is-ancestor "$good" "$bad" ||
        refuse 'GOOD is not an ancestor of BAD' \
            'GOOD is the older end, also for a speed-up. Across branches, use their "git merge-base".'
}

suspects() {
    git -C "$clone" rev-list refs/bisect/bad --not "$good" '--glob=refs/bisect/good-*'
}

is_finished() {
    ! suspects | grep -Fvx "$(git -C "$clone" rev-parse refs/bisect/bad '--glob=refs/bisect/skip-*')" \
        >/dev/null
}

# At its last step git prints the commit's diff, and fails where a partial clone lacks the files.
git_bisect() {
    local said
    said=$(git -C "$clone" bisect "$@" 2>&1) || is_finished || refuse "git bisect failed: $said"
    git -C "$clone" bisect log >"$out/bisect.log"
}

search() {
    local commit
    git_bisect start --no-checkout "$bad" "$good" --
    until is_finished; do
        commit=$(git -C "$clone" rev-parse BISECT_HEAD)
        note "$(suspects | grep -c .) commits may hold the change"
        judge "$commit"
        git_bisect "$side" "$commit"
    done
}

conclude() {
    local left
    left=$(suspects)
    {
        echo "Each ratio is $followed."
        cat "$out/steps.txt"
        echo
        if [[ $left == *$'\n'* ]]; then
            echo 'Skipped commits hide the change. It is in one of these:'
        else
            echo "The first commit that is $change:"
        fi
        git -C "$clone" log --no-walk=unsorted --no-mailmap --format='%H %s' --stdin <<<"$left"
    } | tee "$out/result.txt"
    [[ $left != *$'\n'* ]] || exit 3
}

read_arguments "$@"
out=${out:-results/$(date +%Y%m%d-%H%M%S)}
[[ ! -e $out || -z $(ls -A "$out") ]] || refuse "\"$out\" is not empty" 'Choose another --out.'
make_clone
mkdir -p "$out"
confirm_gap
search
conclude
