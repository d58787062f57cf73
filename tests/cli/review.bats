#!/usr/bin/env bats
# `partbench review`, on one installed build whose second side is made to differ by a setting.

bats_require_minimum_version 1.5.0
load common
load tiny_repo

setup() {
    work_open
    printf '%s\n' 'CREATE TABLE t (a int) PARTITION BY LIST (a);' \
        "SELECT format('CREATE TABLE t_%s PARTITION OF t FOR VALUES IN (%s)', n, n) FROM generate_series(1, :parts) n \\gexec" >list.sql
}

teardown() {
    work_close
}

review() {
    TMPDIR=$WORK/tmp "$PARTBENCH" review "$@" 3>&-
}

# probe NAME LINE...: one of our own, on list.sql.
probe() {
    printf '%s\n' '--# setup: list.sql' "${@:2}" >"$1.sql"
}

# nap MARKED PLAIN: a statement that sleeps for so many milliseconds on each side.
nap() {
    echo "SELECT pg_sleep(CASE current_setting('deadlock_timeout') WHEN '7s' THEN $1 ELSE $2 END / 1000.0);"
}

# bats test_tags=long
@test "a review finds a loss and a gain, their growth and crossover, and its command repeats them" {
    probe crosses '--# protocol: simple' '--# set: work_mem=77kB' \
        "SELECT 1 / (current_setting('work_mem') = '77kB')::int;" "$(nap '1.5 * :parts' 18)"
    probe future '--# since: 99' 'SELECT no such thing;'
    run -1 --separate-stderr review "${PAIR[@]}" --probe crosses.sql --probe future.sql --only crosses \
        --parts 4,40 --fail-if-slower 20 --budget 80 --out out
    local mail
    mail=$(unfolded "$output")
    contains "$mail" 'Screened 1 of 2 probes'
    contains "$mail" 'need a later release: 1.'
    [[ $mail =~ Worst\ case:\ 0\.[0-9]+x\ \([^\)]*\)\ in\ crosses\ at\ 40\ partitions ]]
    [[ $mail =~ Best\ case:\ [0-9.]+x\ \([^\)]*\)\ in\ crosses\ at\ 4\ partitions ]]
    contains "$mail" 'a gain turns to a loss between 4 and 40 partitions'
    contains "$mail" 'linear, was constant'
    contains "$mail" 'Gate failed: 1 confirmed ratio is'
    # shellcheck disable=SC2154 # bats sets it
    contains "$stderr" '[confirm 1/2'
    (($(wc -l <out/report.txt) <= 60))
    same "$(ratios workload,parts,verdict metric=tps settings=)" 'crosses 4 faster,crosses 40 slower'
    same "$(ratios parts,verdict metric=tps settings=screen=on)" '4 ,40 '
    same "$(csv out/samples.csv round build=marked parts=40 settings=screen=on)" 1
    ! command -v gnuplot || grep -q crosses out/ratios.svg

    # Neither a report nor resuming what is finished measures or changes anything.
    cp out/samples.csv samples.before
    same "$("$PARTBENCH" report out --no-plots)" "$output"
    run -1 bench --resume out --no-plots
    cmp out/samples.csv samples.before

    local command
    command=$(sed -n 's/^  partbench \(run .*--parts 40\)$/\1/p' out/report.txt)
    rm -r out
    eval "TMPDIR=\$WORK/tmp \"\$PARTBENCH\" $command --time 0.3 --rounds 2 --no-plots --out out 3>&-"
    same "$(summary workload,parts,protocol,clients,status build=marked)" 'crosses 40 simple 1 ok'
    holds "$(ratios ratio metric=tps) < 0.6"
}

# bats test_tags=long
@test "a stopped review resumes, and finds a wrong answer in its screen" {
    probe differs "SELECT current_setting('deadlock_timeout');" "$(nap 1 6)"
    probe waits "$(hold)" "$(nap 30 5)"
    TMPDIR=$WORK/tmp "$PARTBENCH" review "${PAIR[@]}" --probe differs.sql --probe waits.sql --only waits \
        --parts 4 --budget 40 --no-plots --out out >printed 2>err 3>&- &
    # shellcheck disable=SC2034 # for bench_end
    BENCH_PID=$!
    await_hold
    bench_end 130 INT
    contains "$(cat err)" 'To go on: partbench review --resume out'
    contains "$(unfolded "$(cat printed)")" 'The search is not finished'
    contains "$(unfolded "$(cat printed)")" 'marked answers otherwise than plain in differs'
    run -3 "$PARTBENCH" report out --no-plots --fail-if-slower 99

    touch marks/go
    run -0 review --resume out
    lacks "$output" 'not finished'
    same "$(ratios verdict workload=waits metric=tps settings=)" slower
    same "$(csv out/samples.csv round workload=differs build=marked settings=screen=on)" 1
    nothing_is_left
}

# bats test_tags=long
@test "a review of two sides alike gives the plain table's cost, and no case" {
    run -0 review "${PAIR[@]}" --only 'plain-select-p*' --margin 50 --budget 2 --no-plots --out out
    contains "$output" '- No loss was confirmed.'
    contains "$output" '- No gain was confirmed.'
    contains "$(unfolded "$output")" 'in plain-select-prepared,'
    same "$(ratios parts metric=tps settings=)" 0
}

# bats test_tags=long
@test "make review leaves out the probes that run no changed line, and names what never ran" {
    [ "$(uname)" = Linux ] || skip 'linking again needs ELF objects'
    tiny_repo "$PWD/repo"
    tiny_add_backend
    tiny_commit backend
    sed -i 's/^int c3(int x) { return/& 0 +/' "$REPO/src/backend/c.c"
    tiny_git diff >change.patch
    probe first "$(nap 6 1)"
    probe second 'SELECT 2;'
    TMPDIR=$WORK/tmp MAKEFLAGS='' run -0 make -s -C "$BATS_TEST_DIRNAME/../.." review "PARTBENCH=$PARTBENCH" \
        "SRC=$REPO" "PATCH=$PWD/change.patch" "OUT=$PWD/out" PARTS=4 LAYOUTS=1 \
        "ARGS=--probe $PWD/first.sql --probe $PWD/second.sql --only first --no-plots --set patched:deadlock_timeout=7s" 3>&-
    contains "$(unfolded "$output")" 'Never run: the changes in c3.'
    contains "$(unfolded "$output")" 'Probes that run no changed line: 1.'
    lacks "$output" 'could not be traced'
    same "$(csv out/cells.csv workload | sort -u)" first
    same "$(csv out/coverage.csv function,ran_in)" 'c3 '
}

@test "a probe's tables have statistics, and it may bypass their policies" {
    TMPDIR=$WORK/tmp run -0 "$PARTBENCH" run --build "$PG_BIN" --probe foreign-key-out --parts 4 \
        --time 0.05 --rounds 1 --no-plots --out out 3>&-
    lacks "$output" 'no statistics'
    lacks "$(summary warnings)" policy-bypassed
}

@test "a review refuses bad input before it starts a server" {
    run -2 review --build "$PG_BIN"
    contains "$output" 'a review compares two builds, not 1'
    run -2 review "${PAIR[@]}" --only 'atach-*'
    contains "$output" 'no probe matches "atach-*"'
    run -2 review "${PAIR[@]}" --clients 2
    contains "$output" '--clients'
    echo 'SELECT 1;' >bare.sql
    run -2 review "${PAIR[@]}" --probe bare.sql
    contains "$output" 'a probe must name its setup'
    probe truncate 'SELECT 1;'
    run -2 review "${PAIR[@]}" --probe truncate.sql
    contains "$output" 'would both be called "truncate"'
    local line
    for line in 'clients: 0' 'parts: few' 'protocol: quick' 'set: work_mem' 'set: port=1' 'plain: maybe'; do
        probe bad "--# $line" 'SELECT 1;'
        run -2 review "${PAIR[@]}" --probe bad.sql
        contains "$output" "the directive \"${line%:*}\" cannot take"
    done
    [[ ! -e results ]]
}
