#!/usr/bin/env bats
# Arms with their own phases, clients and threads, taking turns on one pool of two threads.

bats_require_minimum_version 1.5.0
load common
load benchmark

setup_file() {
    server_start
}

teardown_file() {
    server_stop
}

setup() {
    TAKE_TURNS=$(cd "${BUILD:-build}/tools" && pwd)/take_turns
    cd "$BATS_TEST_TMPDIR" || return
}

# Usage: total ARM COLUMN
total() {
    csv totals.csv "$2" "arm=$1"
}

# Usage: looks_for OWN OTHER. Prints a script that holds the advisory lock OWN, and runs its last
# statement only if it sees the lock OTHER. Later clients are slower, so the second thread drains last.
looks_for() {
    local count="FROM pg_locks WHERE locktype = 'advisory' AND objid = $2 \\gset"
    printf '%s\n' "SELECT pg_advisory_lock_shared($1);" "SELECT count(*) AS early $count" \
        '\set pause :client_id * random(2000, 6000)' '\sleep :pause us' \
        "SELECT count(*) AS late $count" "SELECT pg_advisory_unlock_shared($1);" \
        '\if :early + :late > 0' 'SELECT 1;' '\endif'
}

# Usage: never_overlap PHASE PHASE, for an arm of one client and an arm of three.
never_overlap() {
    "$TAKE_TURNS" 0101100101001101 "1,1,$1,$(looks_for 1 2)" "3,2,$2,$(looks_for 2 1)" >totals.csv
    cat totals.csv
    (($(total 0 transactions) >= 8 && $(total 1 transactions) >= 24))
    same "$(total 0 timed_runs_of_last) $(total 1 timed_runs_of_last)" '0 0'
    # The second thread's idle time would make these add up to more than the whole.
    (($(total 1 wall) + $(total 0 busy) <= $(total 0 elapsed)))
}

# bats test_tags=threads,posix
@test "no transaction is timed while another arm has one in flight" {
    never_overlap slice slice
    # The script does notice a lock that is held.
    "$TAKE_TURNS" 0 "1,1,slice,$(looks_for 1 1)" >totals.csv
    same "$(total 0 timed_runs_of_last)" "$(total 0 transactions)"
}

# bats test_tags=threads
@test "nor is one timed then in a phase with no ramp or no drain" {
    never_overlap no-lead slice
    never_overlap slice plain
}

# bats test_tags=threads
@test "an arm's totals are those of all its turns, and a trace adds up to them" {
    sql 'CREATE TABLE t (arm int)'
    "$TAKE_TURNS" 01310 '3,2,traced,INSERT INTO t VALUES (0)' '3,1,plain,INSERT INTO t VALUES (1)' \
        '2,2,slice,INSERT INTO t VALUES (2)' '1,1,slice,SELECT pg_sleep(0.02)' >totals.csv
    same "$(total 0 succeeded)" "$(sql 'SELECT count(*) FROM t WHERE arm = 0')"
    same "$(total 0 trace_transactions,trace_busy)" "$(total 0 transactions,busy)"
    same "$(total 1 transactions,trace_busy)" '12 0'
    same "$(total 2 succeeded,wall,longest)" '0 0 0'
    # Of its two transactions, one is the ramp.
    same "$(total 3 succeeded,transactions,trace_busy)" '2 1 0'
    (($(total 3 longest) >= $(total 3 busy) && $(total 3 longest) < $(total 3 wall)))
}

# bats test_tags=threads
@test "a failure names its arm and ends all turns, also for a thread that is idle" {
    sql 'CREATE TABLE later (a int)'
    run -1 "$TAKE_TURNS" 01202 '3,2,slice,SELECT 1' '1,1,slice,SELECT 1 / 0' \
        '2,2,plain,INSERT INTO later VALUES (1)'
    contains "$output" 'arm 1: '
    contains "$output" 'division by zero'
    same "$(sql 'SELECT count(*) FROM later')" 0
}

# bats test_tags=threads
@test "what a stall delays past the end is counted, or run in overtime" {
    sql 'CREATE SEQUENCE stall'
    script="SELECT pg_sleep(0.15) WHERE nextval('stall') = 1"
    "$TAKE_TURNS" 0 "1,1,rated,$script" >totals.csv
    (($(total 0 transactions) <= 1))
    due=$(($(total 0 transactions) + $(total 0 unstarted)))
    ((due > 150 && due < 250))
    sql 'ALTER SEQUENCE stall RESTART'
    "$TAKE_TURNS" 0 "1,1,overtime,$script" >totals.csv
    same "$(total 0 transactions,unstarted,open)" "$due 0 100000000"
    # Each waited for at least the 50 ms by which the stall outlasted the phase.
    (($(total 0 busy) > due * 50000000))
}

# bats test_tags=threads
@test "a phase that is held open goes on past its length, and ends when released" {
    "$TAKE_TURNS" 0 '3,2,held,SELECT 1' >totals.csv
    (($(total 0 transactions) >= 100 && $(total 0 open) > 50000000))
}

# bats test_tags=threads
@test "slices can connect for each transaction, and leave each client a connection" {
    sql 'CREATE TABLE pids (pid int)'
    "$TAKE_TURNS" 0101 '3,2,connect,INSERT INTO pids VALUES (pg_backend_pid())' '1,1,slice,SELECT 1' >totals.csv
    (($(total 0 transactions) >= 6))
    same "$(total 0 succeeded,connected)" "$(sql 'SELECT count(DISTINCT pid) FROM pids') 1"
}

@test "a client set refuses more threads than the pool or its clients" {
    run -1 "$TAKE_TURNS" 0 '4,3,slice,SELECT 1'
    contains "$output" 'cannot run 4 clients on 3 of 2 threads'
    run -1 "$TAKE_TURNS" 0 '1,2,slice,SELECT 1'
    contains "$output" 'cannot run 1 clients on 2 of 2 threads'
}
