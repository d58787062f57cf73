#!/usr/bin/env bats
# A rate, actions beside the load, and steady state. A busy machine only ever adds to a latency, so
# the bounds from above are loose, and tests/unit/measure has the exact figures.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
    printf '%s\r\n' 'BEGIN;' 'LOCK TABLE bench;' 'SELECT pg_sleep(0.3);' 'COMMIT' >lock.sql
    echo 'SELECT 1;' >idle.sql
}

teardown() {
    work_close
}

# Usage: latencies PERIOD. Prints each bucket's lower and upper edge in ms, and its count.
latencies() {
    csv out/evidence.csv value kind=action "name=$1" | tr ' =' '\n ' | LC_ALL=C awk '$1 ~ /^[0-9]/ {
        width = 2 ^ (int($1 / 32) - 1) / 1e6
        print (32 + $1 % 32) * width, (33 + $1 % 32) * width, $2
    }'
}

# Prints the latency in ms past which a transaction is delayed: twice the p95 from before, plus 1.
delay_limit() {
    latencies before | LC_ALL=C awk '{ edges[NR] = $1 + $2; upto[NR] = n += $3 }
        END { for (i = 1; 100 * upto[i] < 95 * n; i++); print edges[i] + 1 }'
}

# A stall before the action raises that limit, and so lowers the count. At one transaction for each
# ms, the count falls by one for each ms of the limit.
delayed_follows_its_limit() {
    local limit due least most
    limit=$(delay_limit)
    read -r due least most < <(latencies during | LC_ALL=C awk -v limit="$limit" '{ due += $3 }
        $1 > limit { least += $3 } $2 > limit { most += $3 } END { print due, least + 0, most + 0 }')
    holds "$due >= 220 && $(summary delayed) >= 222 - $limit"
    holds "$(summary delayed) >= $least && $(summary delayed) <= $most"
}

# bats test_tags=threads,posix
@test "a lock held for 300 ms is charged to all that it delayed, and its holder is named" {
    run -0 bench --workload insert --rate 1000 --during lock.sql --time 1.5 --rounds 1
    holds "$(summary max_ms) >= 290 && $(summary stall_ms) >= 290 && $(summary action_ms) >= 300"
    delayed_follows_its_limit
    holds "$(summary delayed) <= 2 * $(summary max_ms)"
    contains "$(unfolded "$output")" 'waited for RowExclusiveLock on bench, held by lock, in "SELECT pg_sleep(0.3);"'
    holds "($(csv out/series.csv max_ms | sort -g | tail -n 1) - $(summary max_ms)) ^ 2 < 0.01 ^ 2"
    same "$(csv out/series.csv transactions | awk '{ sum += $1 } END { print sum }')" "$(summary transactions)"
    grep -q '^action,' out/plot-data/series.csv
    grep -q -- '-R 1000' out/repeat/run.sh
    grep -q 'LOCK TABLE' out/repeat/action1-lock.sql
}

@test "a stall before the action raises the limit for a delayed transaction" {
    printf '%s\n' 'CREATE TABLE bench (id int);' 'CREATE SEQUENCE calls;' >setup.sql
    echo "INSERT INTO bench SELECT 1 FROM pg_sleep(0.1 * (nextval('calls') % 300 = 0)::int);" >stalls.sql
    run -0 bench --setup setup.sql --script stalls.sql --clients 1 --rate 1000 --during lock.sql \
        --time 1.5 --rounds 1
    delayed_follows_its_limit
    holds "$(delay_limit) >= 50"
}

@test "an action that is queued behind a reader is not called the holder" {
    echo 'SELECT count(*), pg_sleep(1.5) FROM bench;' >reader.sql
    run -0 bench --rate 200 --during lock.sql --alongside reader.sql --time 0.6 --rounds 1
    contains "$(unfolded "$output")" 'on bench, in the queue behind lock, in "LOCK TABLE bench;"'
    contains "$(unfolded "$output")" 'AccessExclusiveLock on bench, held by reader'
}

@test "a long lock wait is timed whole, though its details are read only when the waiters change" {
    echo 'SELECT pg_advisory_lock(1), pg_sleep(1.5);' >holder.sql
    # The action also runs once alone and unwatched, for its WAL.
    printf '%s\n' 'SELECT pg_advisory_lock(1);' 'CREATE EXTENSION pg_stat_statements;' \
        '\pset tuples_only' '\pset format unaligned' \
        "SELECT sum(calls), count(*) > 0 AS watched FROM pg_stat_statements WHERE query ~ 'AS holder_statement' \\gset" \
        '\if :watched' "SELECT :sum \\g $WORK/marks/reads" '\endif' >waiter.sql
    run -0 bench --rate 200 --during waiter.sql --alongside holder.sql --time 0.6 --rounds 1 \
        --set shared_preload_libraries=pg_stat_statements
    contains "$(unfolded "$output")" 'ExclusiveLock on advisory, held by holder'
    holds "$(csv out/evidence.csv kind,name,value | awk '$1 == "action-wait" && $2 == "ms" { print $3 }') >= 500"
    holds "$(<marks/reads) >= 1 && $(<marks/reads) <= 6"
}

@test "actions are arms of one comparison, and one that a release lacks is skipped" {
    printf '%s\n' '--# since: 99' 'FROBNICATE;' >future.sql
    sed -i.old s/0.3/0.8/ lock.sql
    run -0 bench --rate 200 --during idle.sql --during lock.sql --during future.sql --metric max --time 0.4
    same "$(summary settings,status)" ':during=future skipped,:during=idle ok,:during=lock ok'
    same "$(ratios axis,baseline,metric)" ':during idle max'
    holds "$(ratios ratio) > 1"
    contains "$(unfolded "$output")" 'skipped: future needs PostgreSQL 99 or later'
    [[ $(unfolded "$output") =~ best\ first.*\ idle\ .*\ lock\  ]]
}

@test "an action is repeated with --every, and its error or its deadlock is told" {
    echo 'CREATE TABLE made_:repetition ();' >create.sql
    run -0 bench --during create.sql --every 0.1 --time 1 --rounds 1
    holds "$(evidence action runs) >= 2"
    echo 'CREATE TABLE made ();' >create.sql
    run -3 bench --during create.sql --every 0.1 --time 1 --rounds 1 --out twice
    contains "$(csv twice/summary.csv message)" 'relation "made" already exists'

    printf '%s\n' 'CREATE TABLE a ();' 'CREATE TABLE b ();' >tables.sql
    printf '%s\n' 'BEGIN;' 'LOCK a;' '\sleep 20 ms' 'LOCK b;' 'COMMIT;' >forward.sql
    printf '%s\n' 'BEGIN;' 'LOCK b;' 'SELECT pg_sleep(0.2);' 'LOCK a;' 'COMMIT;' >backward.sql
    rm -r out
    run -0 bench --parts 0 --setup tables.sql --script forward.sql --during backward.sql --clients 1 \
        --set deadlock_timeout=300ms --rounds 1
    holds "$(evidence action deadlocks) + $(summary deadlocks) == 1"
}

@test "an action fails with any shell command of its own" {
    local command
    echo '\! exit 7' >included.sql
    # shellcheck disable=SC2016 # psql's own backquotes
    for command in '\! exit 7' '\set x `true` `exit 7`' '\echo first \! exit 7' 'SELECT 1 \g | exit 7' '\ir included.sql'; do
        printf '%s\n' "$command" >shell.sql
        rm -rf out
        run -3 bench --during shell.sql --rounds 1
        contains "$(summary message)" '.sql:1: ERROR:  the shell command failed with status 7'
    done
}

# Usage: twins OPTION... Two servers under a rate, each with one client.
twins() {
    bench --build "a=$PG_BIN" --build "b=$PG_BIN" --clients 1 --rounds 1 "$@"
}

# bats test_tags=threads
@test "under a rate the arms take slices, and a stall is charged to all that fall due in it" {
    printf '%s\n' '\set i :i + 1' 'SELECT pg_sleep(CASE :i % 200 WHEN 0 THEN :nap ELSE 0 END / 1000.0);' >stalls.sql
    run -0 twins --script stalls.sql --protocol simple --define i=0 --define a:nap=0 --define b:nap=100 \
        --rate 500 --time 2 --metric mean
    holds "$(csv out/samples.csv slices build=b) > 4"
    # A stall delays 50 by 50 ms on average, and a quarter of them if the slice's end cuts it off.
    holds "$(csv out/samples.csv latency build=b | sed 's/^n=\([0-9]*\) sum=\([0-9]*\).*/\2 \/ \1/') > 5e6"
    local build
    for build in a b; do
        holds "($(summary transactions "build=$build") / $(summary seconds "build=$build") - 500) ^ 2 < 80 ^ 2"
        same "$(csv out/series.csv transactions "build=$build" | awk '{ n += $1 } END { print n }')" \
            "$(summary transactions "build=$build")"
    done
}

@test "slices do not hide a backlog that grows" {
    echo 'SELECT pg_sleep(:nap / 1000.0);' >slow.sql
    run -0 twins --script slow.sql --protocol simple --define a:nap=0 --define b:nap=10 --rate 200 --time 0.6 --slice 40
    contains "$(summary warnings build=b)" rate-not-held
    holds "$(summary max_ms build=b) > 250"
}

# bats test_tags=long
@test "each script has its own rate and row, and a rate that is not held is said to be" {
    echo 'SELECT pg_sleep(0.05);' >slow.sql
    run -0 bench --script idle.sql@300/s --script slow.sql@2/s --time 1 --rounds 1
    holds "($(summary transactions) - 302) ^ 2 < 80 ^ 2"
    [[ $(unfolded "$output") =~ idle\ 300\ .*\ slow\ 2\  ]]
    rm -r out
    run -0 bench --script slow.sql --rate 200 --clients 1 --time 0.5 --rounds 1
    contains "$(summary warnings)" rate-not-held
    holds "$(summary unstarted) > 0 && $(summary max_ms) > 500"
    rm -r out
    run -0 bench --script slow.sql --rate 200 --latency-limit 10 --clients 1 --time 0.5 --rounds 1
    holds "$(summary skipped) > 0 && $(summary late) == $(summary transactions)"
}

@test "a steady run is durable, saves its series as it goes, and goes on after a kill" {
    bench_start --workload update --steady --time 3 --rounds 1
    eventually grep -qs '^update,.*,[0-9][0-9]*,[0-9][0-9]*,[0-9][0-9]*,0,0,k[0-9a-f]*,[0-9]*,end' out/series.csv
    bench_end 137 KILL
    same "$(csv out/manifest.csv value kind=setting name=fsync)" on
    eventually nothing_is_left
    run -0 bench --resume out
    same "$(csv out/series.csv round | uniq | paste -s -d , -)" 1,2
    same "$(csv out/samples.csv round)" 2
    contains "$(summary warnings)" short-round
    holds "$(csv out/series.csv wal_bytes | tail -n 1) > 0"
}
