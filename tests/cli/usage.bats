#!/usr/bin/env bats
# Mistakes are refused before anything is measured, naming the value and the cure.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
}

teardown() {
    work_close
}

# Usage: refused VALUE CURE OPTION...
refused() {
    run -2 --separate-stderr bench "${@:3}"
    # shellcheck disable=SC2154 # run sets it
    local said=$stderr
    contains "$said" "$1"
    contains "$said" "$2"
    same "$output" ''
    [[ ! -e out ]]
    nothing_is_left
}

@test "a mistyped option or command" {
    refused --prats 'Did you mean --parts?' --prats 4
    refused '"--part"' 'Did you mean --parts?' --part 4
    refused '"--unlog"' 'Did you mean --unlogged?' --unlog
    refused '"--p"' hint: --p=4
    refused '"--time"' 'belongs to no option' -- --time 1
    refused --frobnicate --help --frobnicate
    refused -x --help -x
    refused '--time needs a value' '--time SECONDS' --time
    refused '--seed needs a value' '--seed N' --seed --unlogged
    refused --unlogged 'takes no value' --unlogged=yes
    refused '"100"' '--parts 0,100' --parts 0 100
    run -2 "$PARTBENCH" rnu
    contains "$output" '"rnu"'
    run -2 "$PARTBENCH"
    contains "$output" Usage
}

@test "a mistyped name" {
    refused '"selct"' 'select, ' --workload selct
    refused '"hsah"' 'hash, ' --scheme hsah
    refused '"prepard"' 'simple, extended, prepared' --protocol prepard
    refused '"jdbc"' 'libpq, pgbench' --driver jdbc
    refused '"pdf"' markdown --format pdf
    refused nonesuch hint: --experiment nonesuch
}

@test "a number that is negative, huge or no number" {
    refused '"-1"' 'from 0 to 100000' --parts -1
    refused '"100001"' 'from 0 to 100000' --parts 100001
    refused '"10,000"' 10k --parts 10,000
    refused '"0"' 'from 1 to 10000' --clients 0
    refused '"99999999999999999999"' 'from 1 to 10000' --clients 99999999999999999999
    refused '"0,5"' 'decimal point' --time 0,5
    refused '"nan"' 'a number from' --time nan
    refused '"1e99"' 'a number from' --timeout 1e99
    refused '"4"' 4GB --memory-limit 4
    refused '"3/2"' 1/4 --shard 3/2
    PARTBENCH_SETUP_TIMEOUT=soon refused '"soon"' seconds
}

@test "a matrix or a script past the limits" {
    refused 'limit of 100000 cells' Shorten --parts "$(seq -s , 400)" --clients "$(seq -s , 400)"
    local builds=() i
    for ((i = 0; i < 33; i++)); do
        builds+=(--build "b$i=$PG_BIN")
    done
    refused '33 builds' 'limit of 32' "${builds[@]}"
    awk 'BEGIN { for (i = 0; i < 120000; i++) print "SELECT 1;" }' >huge.sql
    refused huge.sql 'limit' --script huge.sql
    awk 'BEGIN { for (i = 0; i < 5000; i++) print "\\if true" }' >deep.sql
    refused deep.sql 'nested more than' --script deep.sql
}

@test "a path that leads nowhere" {
    echo 'SELECT 1;' >query.sql
    refused missing.sql 'No such file' --script missing.sql
    refused missing.sql 'No such file' --workload missing.sql
    refused missing.sql 'No such file' --setup missing.sql --script query.sql
    refused "$WORK/missing" hint: --build "$WORK/missing"
    refused "$WORK/marks" hint: --build "$WORK/marks"
    refused missing/pgbench 'No such file' --driver pgbench --pgbench missing/pgbench
    refused '"query.sql" is not a folder' --out --out query.sql/out
    refused 'is not empty' --out --out .
    refused missing hint: --resume missing
    run -2 "$PARTBENCH" report missing
    contains "$output" missing
}

@test "a script or setup that is empty or wrong" {
    : >empty.sql
    printf '%s\n' '-- nothing' '\set a 1' >silent.sql
    printf '%s\n' 'SELECT 1;' '\set a randon(1, 2)' >typo.sql
    echo 'SELECT 1;' >query.sql
    printf '%s\n' 'SELECT 1;' 'CREATE TABEL t ();' >setup.sql
    refused empty.sql hint: --script empty.sql
    : >empty.conf
    refused empty.conf 'gives no option' --experiment empty.conf
    refused silent.sql hint: --script silent.sql
    refused typo.sql:2 randon --script typo.sql
    refused empty.sql 'create the tables' --setup empty.sql --script query.sql
    refused setup.sql:2 TABEL --setup setup.sql --script query.sql
}

@test "a mistyped setting" {
    refused work_mme '--set, --vary and --config' --set work_mme=4MB
    refused lots '--set, --vary and --config' --vary work_mem=4MB,lots
    refused '"work_mem"' SETTING=VALUE --set work_mem
    refused '"nobody"' --build --set nobody:work_mem=4MB
    refused '"port"' 'Leave it out' --set port=5433
}

@test "builds that make no sense, or do not start" {
    refused '"a"' 'own name' --build "a=$PG_BIN" --build "a=$PG_BIN"
    refused --fail-if-slower 'two builds' --fail-if-slower 5
    refused '--rounds 1' 'more rounds' "${PAIR[@]}" --fail-if-slower 5 --rounds 1
    # shellcheck disable=SC2016 # the wrapper expands it
    wrap_build broken '[ "$1" != -D ] || { echo "a symbol is missing"; exit 1; }'
    refused 'build "patched"' 'a symbol is missing' --build "$PG_BIN" --build broken
}

@test "a preset's values may stand in quotes" {
    printf '%s\n' 'parts = "0, 10"' "workload = 'select'" 'scheme = hash' >mine.conf
    run -0 "$PARTBENCH" run --experiment mine.conf --dry-run
    contains "$output" '2 cells on 1 build'
    contains "$output" 'select, hash, 10 partitions'
}

@test "a second value that would lose the first is refused" {
    local option
    for option in alongside configure cflags experiment note; do
        refused "--$option is given twice" once "--$option" a:b "--$option" c:d
    done
    refused '--metric is given twice' once --metric p99 --metric max
    printf '%s\n' 'metric = p99' 'metric = max' >twice.conf
    refused 'twice.conf:2: --metric is given twice' once --experiment twice.conf
    run -0 "$PARTBENCH" run --dry-run --time 1 --time 2 --format csv --format text --note a --note a
}

@test "a run says which flag brought pgbench's defaults, and which they are" {
    run -0 "$PARTBENCH" run --dry-run --parts 4 -c 4 -M extended
    contains "$output" "-c is pgbench's flag, and brings its defaults: --builtin tpcb-like --scale 1 --scheme range"$'\n'
    run -0 "$PARTBENCH" run --dry-run --workload select --client 4
    contains "$output" "--client is pgbench's flag, and brings its defaults: --protocol simple"$'\n'
    run -0 "$PARTBENCH" run --dry-run --clients 4
    run -1 grep pgbench <<<"$output"
}

@test "a refused run leaves no results folder" {
    run -2 "$PARTBENCH" run --build "$PG_BIN" --set work_mme=4MB 3>&-
    [[ ! -e results ]]
}

@test "--help and --version work everywhere" {
    local command
    for command in '' run report diff summary bisect shards load cache; do
        run -0 --separate-stderr "$PARTBENCH" $command --help
        contains "$output" "Usage: partbench $command"
        run -0 --separate-stderr "$PARTBENCH" $command --version
        [[ $output =~ ^partbench\ [0-9]+\.[0-9]+ ]]
    done
}
