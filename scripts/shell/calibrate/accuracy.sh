# shellcheck shell=bash
# shellcheck disable=SC2154 # common.sh sets $work, $bin and $partbench
# The rows of calibrate.sh that ask whether the numbers are right.

# Two workloads at three client counts, this many times each, are 30 comparisons.
repeats=${CALIBRATE_REPEATS:-5}
table=(--scheme hash --parts 100)

# A made-up setting as an axis repeats each cell, with new keys and a new order.
compare_twins() {
    measure_twins "$1" "${table[@]}" --workload select,insert --clients 1,4,32 --time "$2" \
        --compare build --vary "calibrate.repeat=$(seq -s , "$repeats")"
}

# Each run is compared with the one before it, which was on the other server.
pgbench_error() {
    local run servers=(first second)
    stock_tables first twins
    stock_tables second twins
    for ((run = 0; run <= repeats; run++)); do
        pgbench_tps "${servers[run % 2]}" "$1" "$2" 1
    done | awk 'NR > 1 { sum += log($1 / last) ^ 2 } { last = $1 } END { print sqrt(sum / (NR - 1)) }'
}

# An interval's half-width, over Student's t, is the error that it claims.
report_coverage() {
    local share count width
    read -r share count width < <(columns "$1" b ratio ratio_lo ratio_hi rounds | awk '
        { held += $2 <= 1 && 1 <= $3; seen += log($1) ^ 2; df = $4 - 1
          t = 1.96 + 2.37 / df + 2.82 / df ^ 2 + 2.56 / df ^ 3 + 1.6 / df ^ 4
          claimed += (log($3 / $2) / 2 / t) ^ 2 }
        END { printf "%.1f %d %.2f\n", 100 * held / NR, NR, sqrt(claimed / seen) }')
    verdict "Intervals that hold 1, of $count, $2" "$share%" '90% or more' "$share >= 90"
    verdict "Error that they claim over the error seen, $2" "$width" 'under 1.3' "$width < 1.3"
}

row_error() {
    local workload clients ours theirs
    compare_twins twins 1
    stock_start first
    stock_start second
    for workload in select insert; do
        for clients in 1 4 32; do
            ours=$(columns twins b workload clients ratio | awk -v cell="$workload $clients" '
                $1 " " $2 == cell { sum += log($3) ^ 2; count++ } END { print sqrt(sum / count) }')
            theirs=$(pgbench_error "$workload" "$clients")
            verdict "RMS error over pgbench's: $workload, $clients client(s)" \
                "$(calc %.2f "$ours / $theirs")" '0.25 or less' "$ours <= $theirs / 4"
            detail "$(calc %.2f "100 * $ours")% against $(calc %.2f "100 * $theirs")%"
        done
    done
    stock_stop first
    stock_stop second
    report_coverage twins quiet
}

# Busy for 20 to 300 ms, then idle for as long.
burst_for_ever() {
    local spinner=''
    trap 'kill "$spinner" 2>/dev/null; exit' TERM
    while :; do
        while :; do :; done &
        spinner=$!
        sleep "0.$(printf %03d $((20 + RANDOM % 280)))"
        kill "$spinner"
        wait "$spinner" 2>/dev/null || true
        sleep "0.$(printf %03d $((20 + RANDOM % 280)))"
    done
}

row_bursty() {
    burst_for_ever &
    local burster=$!
    background+=("$burster")
    compare_twins bursty 0.5
    kill "$burster"
    wait "$burster" || true
    report_coverage bursty 'busy loop'
}

row_power() {
    local trial slower=0 ratios='' ratio called
    : >"$work/power.txt"
    for trial in {1..10}; do
        measure_twins power "${table[@]}" --clients 2 --time 10 --seed "$trial" --margin 0.3 \
            --script "$(dirname "${BASH_SOURCE[0]}")/extra-work.sql" \
            --define a:extra=0 --define b:extra=1 --define runs=0
        read -r ratio called < <(columns power b ratio verdict)
        [[ $called != slower ]] || slower=$((slower + 1))
        ratios+=" $(calc %.3f "$ratio")"
        columns power b ratio_lo ratio_hi >>"$work/power.txt"
    done
    verdict '1% more work, in 10 s, is called slower' "$slower of 10" '9 of 10' "$slower >= 9"
    detail "ratios (true: 0.990):$ratios; median half-width $(median_half_width <"$work/power.txt")%"
}

# An axis that changes nothing: a setting, a variable, and a count that the setup ignores.
row_axes() {
    local axis rms held count
    local options=(--build "a=$bin" --workload 'select,insert' --time 2)
    local values=1,2,3,4,5,6
    printf '%s\n' '-- :parts is only mentioned.' 'SELECT :parts;' \
        'CREATE TABLE bench AS SELECT id, 0 AS value FROM generate_series(1, 100000) AS id;' \
        'CREATE INDEX ON bench (id);' >"$work/ignores-parts.sql"
    measure settings "${options[@]}" "${table[@]}" --vary "calibrate.repeat=$values"
    measure variables "${options[@]}" "${table[@]}" --vary ":repeat=$values"
    measure counts "${options[@]}" --setup "$work/ignores-parts.sql" --parts "$values" --define rows=100000
    for axis in settings variables counts; do
        csv "$work/$axis/ratios.csv" ratio,ratio_lo,ratio_hi | tee -a "$work/axes.txt" | truth_is_one >"$work/one.txt"
        read -r rms held count <"$work/one.txt"
        verdict "RMS error of $count ratios along idle $axis" "$rms%" '2% or less' "$rms <= 2"
    done
    read -r rms held count < <(truth_is_one <"$work/axes.txt")
    verdict "Intervals that hold 1, of those $count" "$held%" '90% or more' "$held >= 90"
}

# Both drivers follow one schedule, against one server.
row_rate() {
    local turn tps ours theirs
    stock_start one
    : >"$work/rate.txt"
    for turn in {1..5}; do
        measure rate "${table[@]}" --clients 4 --workload select --time 3 --rounds 1 --seed "$turn" \
            --rate 1000 --build "a=postgresql:///postgres?host=$work/one"
        ((turn > 1)) || stock_tables one rate
        stock_options one select 4 3
        "$bin/pgbench" "${options[@]}" -R 1000 -l --log-prefix="$work/rate-$turn" >/dev/null 2>&1
        echo "$(columns rate a tps p50_ms) $(cut -d ' ' -f 3 "$work/rate-$turn".* | median)" >>"$work/rate.txt"
    done
    stock_stop one
    read -r tps ours theirs < <(awk '{ a += $1; b += $2; c += $3 / 1000 } END { print a / NR, b / NR, c / NR }' "$work/rate.txt")
    verdict 'Tps at a rate of 1000' "$(calc %.0f "$tps")" '950 to 1050' "abs($tps - 1000) <= 50"
    verdict "Its median latency over pgbench -R's" "$(calc %.2f "$ours / $theirs")" '0.8 to 1.25' \
        "abs(log($ours / $theirs)) <= log(1.25)"
    detail "$(calc %.3f "$ours") ms against $(calc %.3f "$theirs") ms"
}

# Usage: slicing_bias WHAT PAIRS T OPTION..., where T is Student's t for that many pairs. The true
# ratio moves with the machine, so sliced and unbroken runs alternate, and are compared in pairs.
slicing_bias() {
    local turn ratio gap resolved
    : >"$work/bias.txt"
    for turn in $(seq "$2"); do
        measure_twins sliced "${@:4}" --seed "$turn" --time 2 --rounds 2
        measure_twins long "${@:4}" --seed "$turn" --time 2 --rounds 2 --slice 0
        echo "$(columns sliced b ratio) $(columns long b ratio)" >>"$work/bias.txt"
    done
    read -r ratio gap resolved < <(awk -v t="$3" '
        { long += $2; d = log($1 / $2); sum += d; squares += d ^ 2 }
        END { printf "%.3g %+.1f %.1f\n", long / NR, 100 * sum / NR,
                  100 * t * sqrt((squares - sum ^ 2 / NR) / (NR - 1) / NR) }' "$work/bias.txt")
    verdict "Bias of slicing, $1, at a ratio of $ratio" "$gap%" "3%, or $resolved%" \
        "abs($gap) <= 3 || abs($gap) <= $resolved"
}

# Without pruning a server scans every partition, so the count sets the size of the gap.
row_bias() {
    local parts
    for parts in 24 1000; do
        slicing_bias reads 6 2.571 --workload select --scheme hash --clients 4 --parts "$parts" \
            --set a:enable_partition_pruning=off
    done
}

# One twin commits twice as often. Twins that wait for the disk unequally must not be sliced at all.
row_durable() {
    local slices options=("${table[@]}" --clients 4 --set fsync=on --set full_page_writes=on)
    printf '%s\n' '--# key: id' '\set id random(1, :rows)' 'INSERT INTO bench VALUES (:id, 0);' \
        '\if :twice' 'INSERT INTO bench VALUES (:id, 0);' '\endif' >"$work/commits.sql"
    slicing_bias 'fsync=on' 16 2.131 "${options[@]}" --script "$work/commits.sql" \
        --define a:twice=1 --define b:twice=0
    detail "the last sliced run had $(csv "$work/sliced/samples.csv" slices | median) slices in a round"
    measure_twins unequal "${options[@]}" --workload insert --time 2 --set b:synchronous_commit=off
    # The last round, since samples.csv also keeps the sliced ones that were discarded.
    slices=$(csv "$work/unequal/samples.csv" slices | tail -n 1)
    verdict "Slices in a round, when only one twin's commits wait" "$slices" '1' "$slices == 1"
}

row_tps() {
    local turn ratio ours theirs
    stock_start one
    : >"$work/tps.txt"
    for turn in {1..8}; do
        measure tps "${table[@]}" --clients 4 --workload select --time 2 --seed "$turn" \
            --build "a=postgresql:///postgres?host=$work/one"
        ((turn > 1)) || stock_tables one tps
        echo "$(columns tps a tps) $(pgbench_tps one select 4 2)" >>"$work/tps.txt"
    done
    stock_stop one
    read -r ours theirs < <(awk '{ a += $1; b += $2 } END { print a / NR, b / NR }' "$work/tps.txt")
    ratio=$(calc %.3f "$ours / $theirs")
    verdict "Our tps over pgbench's, on one server" "$ratio" '0.9 to 1.1' "abs($ratio - 1) <= 0.1"
}
