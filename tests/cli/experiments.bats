#!/usr/bin/env bats
# The shipped experiments, workloads and schemas, at a small size. A cell is only "ok" if its
# workload found its rows, and the server holds what was counted.

bats_require_minimum_version 1.5.0
load common
load benchmark

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# Usage: experiment NAME [OPTION]...
experiment() {
    brief_run --parts 4 --experiment "$@"
}

needs_plan_cache_mode() {
    [[ $("$(pg_bindir)/postgres" --version) != *') 11.'* ]] || skip '11 has no plan_cache_mode'
}

@test "this file runs every preset" {
    for preset in "$BATS_TEST_DIRNAME"/../../scripts/experiments/*.conf; do
        grep -Eq "experiment $(basename "$preset" .conf)( |\$)" "$BATS_TEST_FILENAME"
    done
}

@test "accounts work as a plain table, and with more partitions than keys" {
    brief_run --workload mixed --scheme range --parts 0,101 --clients 1
    same "$(csv out/summary.csv parts,status)" $'0 ok\n101 ok'
}

@test "insert-hash has both kinds of storage, and flushes" {
    experiment insert-hash
    same "$(csv out/summary.csv storage,clients,protocol,status)" \
        $'logged 4 prepared ok\nunlogged 4 prepared ok'
    grep -q "^fsync = 'on'" out/repeat/build1-*.conf
}

@test "insert-clients has a row for each client count" {
    run -0 experiment insert-clients --clients 1,2
    same "$(csv out/summary.csv clients,protocol,status)" $'1 simple ok\n2 simple ok'
    [[ $output == *$'\nclients '*$'\n1 '*$'\n2 '* ]]
}

@test "update-key moves rows between two partitions" {
    experiment update-key --define rows=200
    same "$(csv out/summary.csv scheme,status)" $'hash ok\nrange ok'
    same "$(summary partitions_scanned scheme=range)" 2
}

@test "select-all-partitions prunes nothing" {
    experiment select-all-partitions
    same "$(summary status,partitions_scanned)" 'ok 4'
}

@test "select-one-partition prunes all but one" {
    experiment select-one-partition
    same "$(summary status,partitions_scanned)" 'ok 1'
}

@test "mixed-range shows each statement's latency" {
    run -0 experiment mixed-range
    same "$(summary status,clients,protocol)" 'ok 1 simple'
    contains "$(unfolded "$output")" '2 UPDATE 3 SELECT 4 INSERT'
}

@test "list and two-level prune to one leaf, also when the leaves do not divide evenly" {
    experiment list --workload select --scheme list
    same "$(summary scheme,status,partitions_scanned)" 'list ok 1'
    brief_run --experiment two-level --workload select --scheme two-level --parts 5 --define rows=200
    same "$(summary scheme,status,partitions_scanned)" 'two-level ok 1'
}

@test "generic-plan gets each kind of plan" {
    needs_plan_cache_mode
    run -0 experiment generic-plan --define rows=200 \
        --vary plan_cache_mode=force_custom_plan,force_generic_plan
    contains "$(csv out/summary.csv settings,status,plan,partitions_scanned)" \
        $'force_custom_plan ok custom 1\nplan_cache_mode=force_generic_plan ok generic 1'
}

@test "fast-path-locks locks both tables, every partition and their indexes" {
    needs_plan_cache_mode
    experiment fast-path-locks --clients 1 --define rows=20000 --vary max_locks_per_transaction=128
    same "$(summary settings,status,partitions_scanned)" 'max_locks_per_transaction=128 ok 4'
    holds "$(summary locks) >= 2 + 1 + 2 * 4"
}

@test "bulk-load inserts and copies whole batches" {
    experiment bulk-load
    same "$(csv out/summary.csv workload,status)" \
        "$(printf '%s ok\n' {batch,copy}-{newest,sorted,random})"
    lacks "$(summary warnings)" cold
}

@test "delete always finds its row" {
    experiment delete --scheme hash --define rows=200
    same "$(summary status)" ok
    holds "$(summary transactions) > 0"
}

@test "generic-plan-locks locks every partition of pgbench's table" {
    needs_plan_cache_mode
    experiment generic-plan-locks
    same "$(summary status,plan)" 'ok generic'
    holds "$(summary locks) > 4"
}

@test "partitionwise-planning compares planning time, and first-query connects each time" {
    experiment partitionwise-planning
    same "$(ratios axis,metric metric=planning)" 'enable_partitionwise_join planning'
    experiment first-query
    same "$(csv out/manifest.csv value name=connect)" yes
    holds "$(summary mean_ms) > $(summary first_ms) / 2"
}

# bats test_tags=long
@test "retention and add-partition run each of their actions" {
    printf '%s\n' 'SELECT max(created_at), pg_sleep(0.4) FROM events;' >reader.sql
    brief_run --experiment retention --define rows=12000 --alongside reader.sql
    same "$(evidence action runs)" 1,1,1,1
    same "$(summary parts settings=:during=delete) $(summary parts settings=:during=drop)" '0 12'
    # A month's partition goes at once, and a DELETE logs each of its 1000 rows.
    holds "$(summary action_freed_bytes settings=:during=drop) > 50000"
    holds "$(summary action_freed_bytes settings=:during=delete) <= 0"
    holds "$(summary action_wal_bytes settings=:during=delete) > 50000"
    holds "$(summary action_wal_bytes settings=:during=drop) < 20000"
    brief_run --experiment add-partition --define rows=12000 --vary :default_rows=0,100
    same "$(ratios baseline,metric)" 'create max,create max'
}

# bats test_tags=long
@test "each way of conversion takes the shipped table, whose rows are far older than the load's" {
    brief_run --experiment conversion --define rows=100000
    same "$(summary status)" ok,ok,ok,ok
}

# bats test_tags=long
@test "each way of conversion keeps every row of the user's own table" {
    cat >setup.sql <<'SQL'
CREATE TABLE "Owners" AS SELECT 1 AS id; ALTER TABLE "Owners" ADD PRIMARY KEY (id);
CREATE TABLE "Log" (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, owner int REFERENCES "Owners", "At" int8 NOT NULL);
INSERT INTO "Log" (owner, "At") SELECT 1, 1735689600000 + n * 500000::int8 FROM generate_series(1, 20000) AS n;
SQL
    echo 'INSERT INTO "Log" (owner, "At") VALUES (1, extract(epoch FROM now()) * 1000);' >insert.sql
    brief_run --experiment conversion --setup setup.sql --partition-by 'Log:At' --script insert.sql@300/s
    same "$(summary status)" ok,ok,ok,ok
    lacks "$(summary warnings)" action-rows-differ
    same "$(evidence action-rows '"Log"' item=1 | tr , '\n' | sort -u)" 20000
    holds "$(summary action_wal_bytes settings=:during=copy-locked) > 1.5 * $(summary action_wal_bytes settings=:during=attach)"
}

# bats test_tags=long
@test "ddl-deadlock has none on 11, some on 12, and none with LOCK TABLE" {
    run_on_11_and_12 --experiment ddl-deadlock --time 0.4
    counts=$(csv out/summary.csv workload,build,deadlocks | paste -s -d ";" -)
    expected='^truncate old 0;truncate new [1-9][0-9]*;lock-truncate old 0;lock-truncate new 0$'
    echo "$counts"
    [[ $counts =~ $expected ]]
}

@test "an INSERT locks every partition on 11, and one on 12" {
    run_on_11_and_12 --experiment insert-hash --parts 100 --unlogged --clients 1 --time 0.3 --rounds 4
    same "$(csv out/summary.csv build,locks)" $'old 101\nnew 2'
    contains "$(unfolded "$output")" 'locks held from 101 to 2'
    contains "$(unfolded "$output")" '[1] Tomas Vondra'
    run -1 grep -rF "$PARTBENCH_CACHE" out
}
