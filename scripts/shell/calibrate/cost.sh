# shellcheck shell=bash
# shellcheck disable=SC2154 # common.sh sets $work, $bin, $partbench and $options
# The rows of calibrate.sh that ask what the numbers cost.

# driver_cost NAME COMMAND...: adds its CPU seconds and transactions to $work/NAME.cost.
driver_cost() {
    local timed_log=$work/$1.out times
    times=$(timed "${@:2}")
    awk -v times="$times" -F ': ' '/actually processed/ { split(times, t, " "); print t[2] + t[3], $2 }' \
        "$timed_log" >>"$work/$1.cost"
}

microseconds_each() {
    awk '{ cpu += $1; count += $2 } END { print 1e6 * cpu / count }' "$work/$1.cost"
}

# Two standard errors of the logarithm of our cost over pgbench's, from the pairs of runs.
cost_noise() {
    paste -d ' ' "$work"/{ours,theirs}.cost | awk '
        { x = log(($1 / $2) / ($3 / $4)); sum += x; squares += x ^ 2 }
        END { print 2 * sqrt((squares - sum ^ 2 / NR) / (NR - 1) / NR) }'
}

# Both at once against one server, so that they share the machine's every mood.
row_cpu() {
    local clients noise ours theirs
    measure cpu --build "a=$bin" --scheme hash --parts 100 --workload select --time 0.1
    stock_start one 'max_connections = 300'
    stock_tables one cpu
    for clients in 1 16 128; do
        stock_options one select "$clients" 2
        rm -f "$work"/{ours,theirs}.cost
        for _ in $(seq $((clients == 1 ? 24 : 8))); do # a lone client's cost is the noisiest
            driver_cost ours "$partbench" load "${options[@]}" &
            driver_cost theirs "$bin/pgbench" "${options[@]}"
            wait $!
        done
        ours=$(microseconds_each ours) theirs=$(microseconds_each theirs)
        noise=$(cost_noise)
        verdict "Driver CPU for a transaction over pgbench's, $clients client(s)" \
            "$(calc %.2f "$ours / $theirs")" "$(calc %.2f "exp($noise)") or less" \
            "log($ours / $theirs) <= $noise"
        detail "$(calc %.1f "$ours") us against $(calc %.1f "$theirs") us. The target is 1, within noise."
    done
    stock_stop one
}

# The default matrix on one scheme, with its plots. The first run fills the cache.
row_overhead() {
    local name wall measured ratio builds=()
    measure overhead --build "a=$bin" --scheme hash --workload select --time 0.1 --rounds 1
    for name in a b; do
        builds+=("--build=$name=$bin")
        rm -rf "$work/overhead"
        read -r wall _ < <(timed "$partbench" run "${builds[@]}" --scheme hash --out "$work/overhead")
        measured=$({ columns overhead a seconds && columns overhead b seconds; } |
            awk '{ sum += $1 } END { print sum }')
        ratio=$(calc %.2f "$wall / $measured")
        verdict "Wall time over measured time, ${#builds[@]} build(s)" "$ratio" '1.5 or less' \
            "$wall <= 1.5 * $measured"
    done
}

await_first_round() {
    until grep -qs '^nothing,' "$work/tables/samples.csv"; do
        kill -0 "$1" 2>/dev/null || return 0
        sleep 0.1
    done
}

# Prints the seconds from a run's start until both builds have been measured on their tables.
time_until_ready() {
    local seconds
    rm -rf "$work/tables"
    "$@" --scheme hash --parts 10000 --script "$work/nothing.sql" --clients 1 --rounds 1 --time 0.01 &
    local run=$!
    read -r seconds _ < <(timed await_first_round "$run")
    wait "$run" || exit 2
    echo "$seconds"
}

# Without --source, two servers of one build stand in for two builds that can share tables.
row_tables() {
    local cold cached by_hand command=(measure_twins tables)
    printf '%s\n' '--# key: id' '\set id 1' 'SELECT :id;' >"$work/nothing.sql"
    if [[ -n $repo ]]; then
        command=(measure_patch tables "$(moving_patch 0)")
        "${command[@]}" --parts 0 --scheme hash --workload select --rounds 1 --time 0.01
        # The usual cache must not have these tables yet.
        command+=(--define "rows=$((100000 + $(date +%s) % 1000))")
    fi
    cold=$(time_until_ready "${command[@]}")
    cached=$(time_until_ready "${command[@]}")
    stock_start one 'max_locks_per_transaction = 2048' 'autovacuum = off'
    read -r by_hand _ < <(timed stock_tables one tables)
    stock_stop one
    by_hand=$(calc %.1f "2 * $by_hand")
    verdict "Two builds' 10000 partitions over psql's time, cold" "$(calc %.2f "$cold / $by_hand")" \
        '0.35 or less' "$cold <= 0.35 * $by_hand"
    verdict "Two builds' 10000 partitions over psql's time, cached" \
        "$(calc %.2f "$cached / $by_hand")" '0.1 or less' "$cached <= 0.1 * $by_hand"
    detail "$(calc %.0f "$cold") s and $(calc %.1f "$cached") s, against $(calc %.0f "$by_hand") s for psql on each build in turn"
}

# What `make bench` runs, with nothing in the cache.
row_bench() {
    local wall width
    read -r wall _ < <(PARTBENCH_CACHE=$work/cache/bench timed "$partbench" run --build "a=$bin" --out "$work/bench")
    width=$(csv "$work/bench/ratios.csv" ratio_lo,ratio_hi | median_half_width)
    verdict 'Seconds for the default run, from an empty cache' "$(calc %.0f "$wall")" '150 or less' "$wall <= 150"
    verdict 'Median half-width of its intervals' "$width%" '4% or less' "$width <= 4"
}

# Prints the most megabytes that a run of that many seconds held, on two builds.
peak_memory() {
    local pid size peak=0
    rm -rf "$work/memory"
    "$partbench" run --no-plots --out "$work/memory" --build "a=$bin" --build "b=$bin" --parts 0 \
        --scheme hash --workload select --clients 1000 --rounds 2 --time "$1" >"$work/memory.log" 2>&1 &
    pid=$!
    while size=$(ps -o rss= -p "$pid") && ((size > 0)); do
        peak=$((size > peak ? size : peak))
        sleep 0.2
    done
    wait "$pid" || die "partbench failed: $(tail -n 5 "$work/memory.log")"
    calc %.1f "$peak / 1024"
}

row_memory() {
    local short long
    short=$(peak_memory 1)
    long=$(peak_memory 10)
    verdict 'Driver memory, 1000 clients on each of two builds' "$long MB" 'under 64 MB' "$long < 64"
    verdict 'Its growth in a run ten times as long' "$(calc %.2f "$long / $short")" '1.1 or less' \
        "$long <= 1.1 * $short"
}
