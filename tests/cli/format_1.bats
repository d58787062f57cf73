#!/usr/bin/env bats
# Runs that were saved in format version 1. Each fixture's summary.csv and statements.csv are as
# the release that measured it wrote them.

bats_require_minimum_version 1.5.0
load common

SAVED=$BATS_TEST_DIRNAME/../fixtures/format-1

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
    cp "$SAVED/$1"/{manifest,cells,samples,outcomes,evidence}.csv out
}

# Usage: is_as_released RUN FILE [COLUMN=VALUE]...
is_as_released() {
    local columns
    columns=$(head -n 1 "$SAVED/$1/$2" | tr -d '\r')
    diff <(csv "$SAVED/$1/$2" "$columns" "${@:3}") <(csv "out/$2" "$columns" "${@:3}")
}

@test "they open with the same numbers in every released column" {
    local name
    for name in one-build two-builds vary killed; do
        copy_saved "$name"
        run -0 "$PARTBENCH" report out --no-plots
        is_as_released "$name" summary.csv
        is_as_released "$name" statements.csv
    done
}

@test "their ratios are the released report's, and only those between builds are paired" {
    copy_saved one-build
    "$PARTBENCH" report out --no-plots
    same "$(ratios scheme,axis,baseline,paired,verdict)" 'hash parts 0 no undecided,range parts 0 no undecided'
    same "$(ratios ratio,ratio_lo,ratio_hi scheme=hash | LC_ALL=C xargs printf '%.3f ')" '0.239 0.065 0.880 '
    copy_saved vary
    "$PARTBENCH" report out --no-plots
    same "$(ratios axis,baseline,paired)" 'plan_cache_mode force_generic_plan no'
    same "$(ratios ratio,ratio_lo,ratio_hi | LC_ALL=C xargs printf '%.3f ')" '0.725 0.127 4.137 '
    copy_saved two-builds
    "$PARTBENCH" report out --no-plots
    same "$(ratios parts,axis,baseline,paired)" '0 build master yes,4 build master yes'
}

@test "diff takes them, beside each other and beside a new run" {
    "$PARTBENCH" diff --format csv "$SAVED/two-builds" "$SAVED/two-builds" >diff.csv
    same "$(csv diff.csv change | xargs)" '1 1 1 1'
    bench --build "postgres=$PG_BIN" --parts 0,4
    "$PARTBENCH" diff --format csv "$SAVED/one-build" out >diff.csv
    local cell=(scheme=hash parts=4)
    holds "($(csv diff.csv change "${cell[@]}") * $(csv "$SAVED/one-build/summary.csv" tps "${cell[@]}") \
        / $(summary tps "${cell[@]}") - 1) ^ 2 < 1e-8"
    run -0 "$PARTBENCH" diff "$SAVED/vary" out
}

@test "one that was killed goes on, and loses nothing" {
    # --resume takes only the same programs on the same CPUs, so the run is told that it had ours.
    bench --rounds 1 --out here
    copy_saved killed
    sed -e "s|/pg/bin|$PG_BIN|g" -e '/^host,,c/s/^host/then/' -e '/^run,,placement/s/^run/then/' \
        -e '/^run,,threads/s/^run/then/' \
        -e "s/,fingerprint,[^,]*/$(grep -o ',fingerprint,[^,]*' here/manifest.csv)/" \
        "$SAVED/killed/manifest.csv" >out/manifest.csv
    run -0 bench --resume out
    same "$(summary status,rounds | tr , '\n' | uniq -c | xargs)" '6 ok 3'
    same "$(head -n 9 out/samples.csv)" "$(<"$SAVED/killed/samples.csv")"
    same "$(csv out/samples.csv round parts=4 build=master | xargs)" '1 2 3'
    is_as_released killed statements.csv parts=0
    same "$(ratios parts,axis,paired)" '0 build yes,4 build yes,8 build yes'
}
