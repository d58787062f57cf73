#!/usr/bin/env bats
# Runs that were saved in earlier formats. Each fixture's summary.csv, statements.csv and ratios.csv
# are as the release that measured it wrote them.

bats_require_minimum_version 1.5.0
load common

SAVED=$BATS_TEST_DIRNAME/../fixtures

setup() {
    work_open
}

teardown() {
    work_close
}

# Copies a saved run's raw files to ./out.
copy_saved() {
    rm -rf out
    mkdir out
    cp "$SAVED/$1"/*.csv out
    rm -f out/{summary,statements,ratios}.csv
}

# Usage: is_as_released RUN FILE [COLUMN=VALUE]...
is_as_released() {
    local columns
    columns=$(head -n 1 "$SAVED/$1/$2" | tr -d '\r')
    diff <(csv "$SAVED/$1/$2" "$columns" "${@:3}") <(csv "out/$2" "$columns" "${@:3}")
}

# --resume takes only the same programs on the same CPUs, so the run is told that it had ours.
copy_killed() {
    bench --rounds 1 --out here
    copy_saved "$1/killed"
    sed -e "s|/pg/bin|$PG_BIN|g" -e '/^host,,c/s/^host/then/' -e '/^run,,placement/s/^run/then/' \
        -e '/^run,,threads/s/^run/then/' \
        -e "s/,fingerprint,[^,]*/$(grep -o ',fingerprint,[^,]*' here/manifest.csv)/" \
        "$SAVED/$1/killed/manifest.csv" >out/manifest.csv
}

# Usage: resumes_whole FORMAT
resumes_whole() {
    local saved=$SAVED/$1/killed/samples.csv columns
    copy_killed "$1"
    run -0 bench --resume out
    lacks "$output" 'lacks'
    same "$(summary status,rounds | tr , '\n' | uniq -c | xargs)" '6 ok 3'
    columns=$(head -n 1 "$saved")
    same "$(csv out/samples.csv "$columns" | head -n 8)" "$(csv "$saved" "$columns")"
    same "$(csv out/samples.csv round parts=4 build=master | xargs)" '1 2 3'
    is_as_released "$1/killed" statements.csv parts=0
    same "$(ratios parts,axis,paired)" '0 build yes,4 build yes,8 build yes'
    same "$(csv out/manifest.csv value name=format_version)" 3
    same "$(csv out/manifest.csv value name=began_in_format)" "${1#format-}"
    # It is still taken for the run that it began as.
    cp out/ratios.csv first.csv
    run -0 bench --resume out
    cmp out/ratios.csv first.csv
}

@test "they open with the same numbers in every released column" {
    local name
    for name in format-1/{one-build,two-builds,vary,killed} format-2/{answers,action,killed}; do
        copy_saved "$name"
        run -0 "$PARTBENCH" report out --no-plots
        is_as_released "$name" summary.csv
        is_as_released "$name" statements.csv
        [[ $name == format-1/* ]] || is_as_released "$name" ratios.csv
    done
}

@test "format 1: the ratios are the released report's, and only those between builds are paired" {
    copy_saved format-1/one-build
    "$PARTBENCH" report out --no-plots
    same "$(ratios scheme,axis,baseline,paired,verdict)" 'hash parts 0 no undecided,range parts 0 no undecided'
    same "$(ratios ratio,ratio_lo,ratio_hi scheme=hash | LC_ALL=C xargs printf '%.3f ')" '0.239 0.065 0.880 '
    copy_saved format-1/vary
    "$PARTBENCH" report out --no-plots
    same "$(ratios axis,baseline,paired)" 'plan_cache_mode force_generic_plan no'
    same "$(ratios ratio,ratio_lo,ratio_hi | LC_ALL=C xargs printf '%.3f ')" '0.725 0.127 4.137 '
    copy_saved format-1/two-builds
    "$PARTBENCH" report out --no-plots
    same "$(ratios parts,axis,baseline,paired)" '0 build master yes,4 build master yes'
}

@test "diff takes them, beside each other and beside a new run" {
    "$PARTBENCH" diff --format csv "$SAVED/format-1/two-builds" "$SAVED/format-1/two-builds" >diff.csv
    same "$(csv diff.csv change | xargs)" '1 1 1 1'
    bench --build "postgres=$PG_BIN" --parts 0,4
    "$PARTBENCH" diff --format csv "$SAVED/format-1/one-build" out >diff.csv
    local cell=(scheme=hash parts=4)
    holds "($(csv diff.csv change "${cell[@]}") * $(csv "$SAVED/format-1/one-build/summary.csv" tps "${cell[@]}") \
        / $(summary tps "${cell[@]}") - 1) ^ 2 < 1e-8"
    run -0 "$PARTBENCH" diff "$SAVED/format-1/vary" out
}

@test "format 2: differing answers and an action's series are all there" {
    copy_saved format-2/answers
    run -3 "$PARTBENCH" report out --no-plots --fail-if-slower 90
    contains "$output" 'SELECT int4send(id) FROM bench WHERE id = :id;'
    same "$(ratios withheld)" answers-differ,answers-differ
    copy_saved format-2/action
    run -0 "$PARTBENCH" report out
    contains "$(unfolded "$output")" 'The longest stall beside an action was 51.2 ms'
    lacks "$output" .csv
    grep -q '^action,' out/plot-data/series.csv
}

# Usage: damaged RUN FILE SED_PROGRAM
damaged() {
    copy_saved "$1"
    sed -e "$3" "$SAVED/$1/$2" >"out/$2"
}

@test "format 2: differing answers cannot be lost" {
    local change
    # Cuts at a line's end, rows lost or doubled, and rows that no longer say what they said.
    for change in {1,42,43,46,92,96,97}q /,answers,/d 93d 43p s/,statement,/,statemens,/ \
        '/,statement,/s/,patched,/,master,/'; do
        damaged format-2/answers evidence.csv "$change"
        run -2 "$PARTBENCH" report out --no-plots --fail-if-slower 90
        contains "$output" evidence.csv
    done
}

@test "earlier formats: a loss that can be told is said, and passes no gate" {
    copy_saved format-1/two-builds
    run -0 "$PARTBENCH" report out --no-plots --fail-if-slower 90
    damaged format-1/two-builds samples.csv 3d
    run -3 "$PARTBENCH" report out --no-plots --fail-if-slower 90
    contains "$(unfolded "$output")" 'samples.csv lacks 1 of the rows'
    damaged format-1/two-builds manifest.csv \$d
    run -3 "$PARTBENCH" report out --no-plots --fail-if-slower 90
    contains "$(unfolded "$output")" 'manifest.csv is cut short'
    for change in 1q \$d; do
        damaged format-2/action series.csv "$change"
        run -0 "$PARTBENCH" report out --no-plots
        contains "$(unfolded "$output")" 'series.csv lacks part of some rounds'
    done
}

@test "a new run whose answers differ passes no gate, wherever a file is cut" {
    echo 'SELECT int4send(7);' >bytes.sql
    run bench "${PAIR[@]}" --set marked:bytea_output=escape --script bytes.sql --out whole
    same "$(csv whole/ratios.csv withheld)" answers-differ
    local file first
    first=$(grep -n -m 1 ,answers, whole/evidence.csv)
    for file in evidence.csv:$((${first%%:*} - 1)) evidence.csv:1 outcomes.csv:2 samples.csv:3 \
        cells.csv:1 manifest.csv:60; do
        rm -rf out
        cp -R whole out
        head -n "${file#*:}" "whole/${file%:*}" >"out/${file%:*}"
        run ! "$PARTBENCH" report out --no-plots --fail-if-slower 90
        contains "$output" "${file%:*}"
    done
}

@test "format 1: one that was killed goes on, and loses nothing" {
    resumes_whole format-1
}

@test "format 1: it does not go on under an option that came later" {
    local option
    copy_killed format-1
    cp out/samples.csv before.csv
    for option in --connect '--rate 100' '--metric p99' '--max-tries 2' '--define patched:x=1'; do
        # shellcheck disable=SC2086 # an option and its value
        run -2 bench --resume out $option
        contains "$output" 'has changed since the run began'
    done
    cmp out/samples.csv before.csv
}

@test "format 2: one that was stopped goes on, and loses nothing" {
    resumes_whole format-2
}

@test "masking adds no difference between the builds of the reference run" {
    run -0 "$PARTBENCH" report "$BATS_TEST_DIRNAME/../../results/reference" --out out --no-plots
    contains "$(<out/report.txt)" 'patched: version 12.3'
    lacks "$(<out/report.txt)" '***'
}
