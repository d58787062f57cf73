# shellcheck shell=bash
# shellcheck disable=SC2154 # common.sh sets $work and $bin
# The rows of calibrate.sh on comparisons whose intervals are hard to keep narrow.

# check_width WHAT LIMIT FILE, whose lines are "RATIO LOW HIGH".
check_width() {
    local width
    width=$(cut -d ' ' -f 2,3 "$3" | median_half_width)
    verdict "$1" "$width%" "$2% or less" "$width <= $2"
}

# check_held WHAT FILE: the same lines, where the truth is 1.
check_held() {
    local rms held count
    read -r rms held count < <(truth_is_one <"$2")
    verdict "Intervals that hold 1, of $count: $1" "$held%" '90% or more' "$held >= 90"
    detail "with an RMS error of $rms%"
}

row_latency() {
    local metric
    for metric in p99 p50; do
        measure_twins "latency-$metric" --workload select --scheme hash --parts 100 --rate 1000 \
            --time 10 --metric "$metric" --compare build --vary calibrate.repeat=1,2,3,4,5
        csv "$work/latency-$metric/ratios.csv" ratio,ratio_lo,ratio_hi "metric=$metric" >"$work/$metric.txt"
    done
    check_width 'Median half-width of p99, at a rate of 1000 for 10 s' 15 "$work/p99.txt"
    check_width 'The same, of p50' 3 "$work/p50.txt"
    cat "$work"/{p99,p50}.txt >"$work/latency.txt"
    check_held 'p99 and p50' "$work/latency.txt"
}

# The programs of a release that a run has fetched, or found installed.
release_bin() {
    local fetched=$PARTBENCH_CACHE/releases/$1/pgsql/bin
    if [[ -d $fetched ]]; then echo "$fetched"; else echo "/usr/lib/postgresql/$1/bin"; fi
}

# stock_scan RELEASE SECONDS: prints pgbench's tps on that release's server, whose turn it is.
stock_scan() {
    "$bin/pgbench" -n -M prepared -h "$work/scan-$1" -c 2 -j 2 -T "$2" -f "$work/scan.sql" 2>&1 |
        awk '/^tps = / { print $3 }'
}

row_scan() {
    local release turn ours truth settings=(shared_buffers=64MB max_parallel_workers_per_gather=0)
    printf '%s\n' "CREATE TABLE t AS SELECT n, repeat('x', 200) AS note FROM generate_series(1, 400000) AS n;" \
        'VACUUM (FREEZE, ANALYZE);' >"$work/scanned.sql"
    echo 'SELECT count(*) FROM t;' >"$work/scan.sql"
    local options=(--setup "$work/scanned.sql" --script "$work/scan.sql" "${settings[@]/#/--set=}")
    measure scan --build old=release:17 --build new=release:18 "${options[@]}" --time 10
    columns scan new ratio ratio_lo ratio_hi >"$work/scan.txt"
    check_width 'Half-width of a scan past the buffers, 18 over 17, in 10 s' 3 "$work/scan.txt"
    for release in 17 18; do
        bin=$(release_bin "$release") stock_start "scan-$release" "${settings[@]}"
        "$bin/psql" -X -q -h "$work/scan-$release" -f "$work/scanned.sql" -c CHECKPOINT
        # Each scan leaves only its ring in the buffers, so it takes hundreds to fill them.
        stock_scan "$release" 8 >/dev/null
    done
    truth=$(for turn in {1..32}; do
        release=$((17 + turn / 2 % 2))
        echo "$release $(stock_scan "$release" 1)"
    done |
        awk '{ sum[$1] += $2 } END { printf "%.2f", sum[18] / sum[17] }')
    stock_stop scan-17
    stock_stop scan-18
    ours=$(columns scan new ratio)
    verdict "That ratio, beside pgbench's" "$(calc %.2f "$ours")" "$truth +-10%" "abs($ours / $truth - 1) <= 0.1"
    measure scan-twins --build a=release:18 --build b=release:18 "${options[@]}" --time 1 \
        --compare build --vary ":repeat=$(seq -s , 20)"
    columns scan-twins b ratio ratio_lo ratio_hi >"$work/scan-twins.txt"
    check_held 'that scan on twins of 18' "$work/scan-twins.txt"
}
