# shellcheck shell=bash disable=SC2034 # bisect.sh reads what these set
# Reads one step of a bisection, which is a run of the builds "good" and "candidate", and judges it.

# calculate EXPRESSION: through awk, as bash has no fractions. A comparison gives 1 or 0.
calculate() {
    LC_ALL=C awk "BEGIN { printf \"%.6g\", ($1) }"
}

# find_axis RUN COMPARE: sets `metric`, and `axis`, which is "build" for one cell, or else the axis
# that joins two. Fails if the run has cells that are neither.
find_axis() {
    local cells
    metric=$(run_metric "$1") axis=build
    cells=$(csv "$1/summary.csv" status build=candidate)
    [[ $cells == *$'\n'* ]] || return 0
    [[ $2 != build && $cells != *$'\n'*$'\n'* ]] || return
    axis=$(csv "$1/ratios.csv" axis "metric=$metric" | grep -vx build | sort -u) || true
    # A cell that failed has no ratio.
    [[ -n $axis ]] || csv "$1/summary.csv" status | grep -vx ok >/dev/null
}

# read_ratio RUN BUILD: that build's row along `axis`.
read_ratio() {
    IFS=, read -r verdict ratio low high withheld < <(CSV_SEPARATOR=, csv "$1/ratios.csv" \
        verdict,ratio,ratio_lo,ratio_hi,withheld "build=$2" "axis=$axis" "metric=$metric") || return
    [[ -n $high ]] || low=1e-30 high=1e30 # too few rounds for an interval
}

# is_better A B: whether A is the better of two values of `metric`. All but tps are costs.
is_better() {
    if [[ $metric == tps ]]; then
        (($(calculate "$1 > $2")))
    else
        (($(calculate "$1 < $2")))
    fi
}

# The candidate's ratio along the axis, over good's. The two come from four different arms, so their
# errors add in squares, on the scale of logarithms.
read_ratio_of_ratios() {
    local base base_error base_withheld error margin
    read_ratio "$1" good || return
    base=$ratio base_error="log($high / $low) / 2" base_withheld=$withheld
    read_ratio "$1" candidate || return
    error=$(calculate "sqrt(($base_error) ^ 2 + (log($high / $low) / 2) ^ 2)")
    ratio=$(calculate "$ratio / $base")
    low=$(calculate "$ratio / exp($error)") high=$(calculate "$ratio * exp($error)")
    withheld=${withheld:-$base_withheld}
    [[ -z $(csv "$1/ratios.csv" build withheld=answers-differ) ]] || withheld=answers-differ
    margin=$(run_fact "$1" margin)
    if [[ -n $withheld ]]; then
        verdict=undecided
    elif (($(calculate "$low >= 1 - $margin / 100 && $high <= 1 + $margin / 100"))); then
        verdict=same
    elif (($(calculate "$low <= 1 && $high >= 1"))); then
        verdict=undecided
    elif is_better "$ratio" 1; then
        verdict=faster
    else
        verdict=slower
    fi
}

# read_step RUN: sets verdict, ratio, low, high and withheld, as in ratios.csv, and `followed`, which
# says what the ratio is. Fails if a cell did.
read_step() {
    ! csv "$1/summary.csv" status | grep -vx ok >/dev/null || return
    if [[ $axis == build ]]; then
        followed="a commit's $metric over GOOD's"
        read_ratio "$1" candidate
    else
        followed="a commit's $metric ratio along $axis, over the same ratio at GOOD"
        read_ratio_of_ratios "$1"
    fi
}

# nearer_end GAP: the end that the whole interval is nearer to, by ratio, if there is one.
nearer_end() {
    case $(calculate "$low > sqrt($1)")$(calculate "$high < sqrt($1)")$(calculate "$1 > 1") in
    101 | 010) echo bad ;;
    100 | 011) echo good ;;
    esac
}

# side_of GAP: the same, unless what withheld the run's verdict may be what put the step there.
side_of() {
    local end
    end=$(nearer_end "$1")
    case $withheld in
    '') ;;
    # A wrong answer may come sooner, but a build that is wrong and slow is slow all the same.
    answers-differ) [[ $axis == build ]] && is_better "sqrt($1)" "$ratio" || end='' ;;
    paused) end='' ;;
    # A cold arm may account for a difference from GOOD.
    *) [[ $end == good ]] || end='' ;;
    esac
    echo "$end"
}
