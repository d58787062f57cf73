#!/usr/bin/env bats
# Figures other than tps, the causes of a change, and the costs that a warm-up hides.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
    echo 'CREATE TABLE t AS SELECT 1 AS n;' >table.sql
    echo 'SELECT count(*) FROM generate_series(1, :n);' >count.sql
}

teardown() {
    work_close
}

own() {
    bench --parts 0 --setup table.sql --clients 1 "$@"
}

@test "server CPU is compared, more of it is slower, and the gate follows it" {
    printf '%s\n' 'SELECT count(*) FROM generate_series(1, :n);' '\sleep :nap us' >count.sql
    # The side with ten times the work has the higher tps, since the other one sleeps.
    local sides=(--build "idle=$PG_BIN" --build "busy=$PG_BIN" --script count.sql --rounds 4 --time 0.4
        --define idle:n=2000 --define idle:nap=30000 --define busy:n=20000 --define busy:nap=0)
    run -1 own "${sides[@]}" --metric server-cpu --fail-if-slower 30
    same "$(ratios verdict metric=server-cpu)" slower
    holds "$(ratios ratio metric=server-cpu) > 2 && $(ratios ratio metric=tps) > 1"
    same "$(summary ratio build=busy)" "$(ratios ratio metric=tps)"
    "$PARTBENCH" report out --no-plots --format json >ratios.json
    holds "$(sed -n 's/.*server-cpu", "unit": "x", "value": \([^,]*\),.*/\1/p' ratios.json) < 0.5"
}

# bats test_tags=long
@test "the mean latency counts a rare slow transaction, and the median does not" {
    # On one side every fourth takes 120 ms in place of 20, so its mean is 45 ms.
    printf '%s\n' '\set i :i + 1' '\set ms CASE WHEN :i % 4 = 0 THEN :slow ELSE 20 END' \
        'SELECT pg_sleep(:ms / 1000.0);' >sleep.sql
    local sides=(--build "even=$PG_BIN" --build "uneven=$PG_BIN" --script sleep.sql --slice 0 --time 1.5
        --define i=0 --define even:slow=20 --define uneven:slow=120)
    run -0 own "${sides[@]}" --metric mean
    holds "$(ratios ratio metric=mean) > 1.5 && $(ratios ratio metric=mean) < 2.7"
    holds "($(ratios ratio metric=mean) * $(summary mean_ms build=even) \
        / $(summary mean_ms build=uneven) - 1) ^ 2 < 1e-8"
    rm -r out
    run -0 own "${sides[@]}" --metric p50
    holds "$(ratios ratio metric=p50) > 0.7 && $(ratios ratio metric=p50) < 1.4"
    contains "$output" 'Median latency, as a mean of the rounds'
}

@test "planning time is sampled in every round, also when the script is itself an EXPLAIN" {
    echo 'EXPLAIN (COSTS OFF) SELECT pg_sleep(100) FROM bench;' >explain.sql
    run -0 bench --script explain.sql --parts 1,200 --metric planning --rounds 4 --time 0.2 --timeout 20
    same "$(ratios verdict metric=planning)" slower
    holds "$(ratios ratio metric=planning) > 10"
    holds "$(csv out/samples.csv planning_ms parts=200 | grep -c .) == 4"
    same "$(summary execution_ms parts=200)" ''
    echo 'SHOW work_mem;' >show.sql
    run -3 bench --script show.sql --metric planning --out unplanned
    contains "$output" 'no statement that EXPLAIN can plan'
}

@test "planning time covers each script of a mix, and what follows a commit" {
    echo 'SELECT 1;' >usual.sql
    printf '%s\n' 'BEGIN;' 'SELECT 1;' 'COMMIT;' 'SELECT count(*) FROM bench;' >rare.sql
    run -0 bench --script usual.sql@2 --script rare.sql@1 --protocol simple --parts 1,100 --clients 1 \
        --metric planning
    holds "$(ratios ratio metric=planning) > 5"
}

# bats test_tags=long
@test "instructions are counted on the same keys, and the function that gained is named" {
    command -v valgrind >/dev/null || skip 'there is no valgrind'
    echo "SELECT md5(repeat('x', :n::int));" >hash.sql
    run -0 own --script hash.sql --build "one=$PG_BIN" --build "twin=$PG_BIN" --build "more=$PG_BIN" \
        --define n=20000 --define more:n=30000 --instructions
    holds "($(ratios ratio metric=instructions build=twin) - 1) ^ 2 < 0.001 ^ 2"
    same "$(ratios build,verdict metric=instructions)" 'more slower,twin same'
    holds "$(summary instructions build=more) > 1.2 * $(summary instructions build=one)"
    [ -n "$(ratios ratio metric=tps build=more)" ]
    if [[ $(evidence instructions counter build=one) == callgrind ]]; then
        [[ $(unfolded "$output") =~ By\ function:.*\ repeat\ \+[0-9]+ ]]
        grep -q repeat out/plot-data/cause.csv
    fi
    lacks "$(unfolded "$output")" 'twin: instructions'
}

# bats test_tags=long
@test "a new connection's first transaction, the sixth execution's locks and peak memory are recorded" {
    run -0 bench --parts 200
    same "$(summary locks)" 3
    holds "$(summary peak_locks) > 400"
    holds "$(summary first_ms) > $(summary p50_ms)"
    # The maximum is exact, and a percentile that equals it is rounded to six digits.
    holds "sprintf(\"%.6g\", $(summary max_ms)) + 0 >= $(summary p999_ms) && $(summary p999_ms) >= $(summary p99_ms)"
    contains "$(unfolded "$output")" "locks peak at $(summary peak_locks), against 3 later"
    rm -r out
    echo "SELECT length(repeat('x', 100000000 + n)) FROM t;" >large.sql
    run -0 own --script large.sql --protocol simple --rounds 1
    [[ -z $(summary backend_bytes) ]] ||
        holds "$(summary peak_backend_bytes) > 95e6 && $(summary backend_bytes) < 20e6"
    lacks "$(unfolded "$output")" 'memory peaks at'
    [[ -z $(summary backend_bytes) ]] || contains "$(unfolded "$output")" 'during a warm transaction'
}

# bats test_tags=long
@test "peak memory is compared, and a peak that only the warm-up has is told as hidden" {
    [ "$(uname)" = Linux ] || skip 'only Linux tells of peak memory'
    # The first transaction of each connection builds a value of :mb megabytes.
    cat >first.sql <<'SQL'
SELECT length(repeat('x', CASE WHEN current_setting('my.seen', true) = 'y' THEN 0 ELSE :mb * 1048576 END));
SELECT set_config('my.seen', 'y', false);
SQL
    run -0 own --script first.sql --protocol simple --metric memory --rounds 3 \
        --build "small=$(pg_bindir)" --build "large=$(pg_bindir)" --define small:mb=50 --define large:mb=66
    # A backend has a few megabytes of its own.
    awk -F , 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        $at["metric"] == "memory" { found = $at["verdict"] == "slower" && $at["ratio_lo"] > 1.27 && $at["ratio_hi"] < 1.33 }
        END { exit !found }' out/ratios.csv
    contains "$(unfolded "$output")" 'memory peaks at'
}

@test "-C connects for each transaction, and errors and retries are counted" {
    echo 'CREATE TABLE t (pid int PRIMARY KEY); CREATE SEQUENCE s;' >table.sql
    echo 'INSERT INTO t VALUES (pg_backend_pid());' >once.sql
    run -0 own --script once.sql --connect --continue-on-error
    same "$(summary errors)" 0
    holds "$(summary transactions) > 1"
    grep -q -- ' -C ' out/repeat/run.sh

    echo "DO \$\$ BEGIN IF nextval('s') % 2 = 0 THEN RAISE USING ERRCODE = '40001'; END IF; END \$\$;" >half.sql
    run -0 own --script half.sql --max-tries 2 --out retried
    same "$(csv retried/summary.csv retries)" "$(csv retried/summary.csv transactions)"
    same "$(csv retried/summary.csv serialization_failures)" 0

    echo "SELECT 1 / (nextval('s') % 2);" >divide.sql
    run -3 own --script divide.sql --out stopped
    run -0 own --script divide.sql --continue-on-error --out continued
    contains "$(csv continued/summary.csv warnings)" failed-transactions
    holds "($(csv continued/summary.csv errors) / $(csv continued/summary.csv transactions) - 1) ^ 2 < 0.5 ^ 2"
}

@test "options of the load that cannot go together are refused before anything is built" {
    local options
    while read -ra options; do
        run -2 own --script count.sql --define n=1 "${options[@]:1}"
        contains "$output" "${options[0]//_/ }"
        [ ! -e out ]
    done <<'END'
no_file_to_repeat --every 1
no_action_to_run --alongside table.sql
own_driver --steady --driver pgbench
--slice_does_not_go --steady --slice 5
tps_is_the_rate --rate 10 --metric tps
stays_open --connect --instructions
END
    run -2 own --script count.sql@5/s --script table.sql@5/s --define n=1
    contains "$output" 'cannot share 1 client'
}
