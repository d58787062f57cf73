#!/usr/bin/env bats
# Runs that are interrupted or killed, and --resume.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
}

teardown() {
    work_close
}

# Its second statement earns a warning, once the first lets it run.
hold_script() {
    hold
    echo 'SELECT 1 WHERE false;'
}

# Starts a run, and returns once it has finished one cell and is stuck in the next.
start_and_hold() {
    hold_script >hold.sql
    bench_start --workload select,hold.sql "$@"
    await_hold
    SERVERS=$(own_servers)
    [[ -n $SERVERS ]]
}

# The same, stuck with its table half made.
start_and_hold_setup() {
    { echo 'CREATE TABLE t (n int);' && hold && echo 'INSERT INTO t VALUES (1);'; } >setup.sql
    echo 'SELECT 1 / count(*) FROM t;' >query.sql
    bench_start --setup setup.sql --script query.sql --parts 0 --rounds 1
    await_hold
    SERVERS=$(own_servers)
    [[ -n $SERVERS ]]
}

servers_are_gone() {
    # shellcheck disable=SC2086 # one id on each line
    nothing_is_left $SERVERS
}

@test "Ctrl-C while measuring reports what there is, and says how to go on" {
    start_and_hold
    bench_end 130 INT
    servers_are_gone
    contains "$(<err)" 'partbench run --resume out'
    contains "$(<printed)" select
    same "$(summary status workload=select)" ok
    same "$(summary tps workload=hold)" ''

    touch marks/go
    cd marks
    run -0 bench --resume ../out/
    cd "$WORK"
    same "$(summary workload,status,rounds)" 'hold ok 2,select ok 2'
    contains "$(tr -s ' \n' ' ' <out/report.txt)" 'the statement never found a row'
    cp out/samples.csv finished.csv
    run -0 bench --resume out
    cmp out/samples.csv finished.csv
}

@test "Ctrl-C and SIGTERM while building tables leave nothing half built" {
    start_and_hold_setup
    bench_end 130 INT
    servers_are_gone
    contains "$(<err)" 'partbench run --resume out'

    rm marks/held
    bench_start --resume out
    await_hold
    bench_end 130 TERM
    servers_are_gone

    touch marks/go
    run -0 bench --resume out
    same "$(summary status)" ok
}

# bats test_tags=posix
@test "kill -9 leaves no server and loses no sample, and --resume copes with a torn line" {
    start_and_hold "${PAIR[@]}"
    local sockets
    sockets=$(dirname "$(sed -n 5p tmp/*/*/data/postmaster.pid)")
    [[ $sockets == */partbench-sock.* && -d $sockets ]]
    bench_end 137 KILL
    eventually servers_are_gone
    eventually test ! -e "$sockets"
    same "$(csv out/samples.csv workload | paste -s -d , -)" select,select,select,select

    cp out/samples.csv saved.csv
    printf 'hold,hash,4,2,prepared,logged,,plain,1,12' >>out/samples.csv
    printf 'hold,hash,4,2,prepared,logged,,plain,o' >>out/outcomes.csv
    touch marks/go
    run -0 bench --resume out
    same "$(head -n 5 out/samples.csv)" "$(<saved.csv)"
    same "$(summary status,rounds)" 'ok 2,ok 2,ok 2,ok 2'
}

@test "--resume on a run that is still building its tables is refused" {
    start_and_hold_setup
    run -2 bench --resume out
    contains "$output" 'another partbench'
    lacks "$output" --resume
    touch marks/go
    bench_end 0
}

@test "a run killed before its folder had files goes on from another folder" {
    start_and_hold_setup
    bench_end 137 KILL
    eventually servers_are_gone
    [[ ! -e out/manifest.csv ]]

    # As if the kill had come a little later, between one new file and the next.
    mkdir -p out
    echo 'workload,scheme' >out/samples.csv
    touch out/manifest.csv.123.tmp marks/go
    cd marks
    run -2 bench --resume ../out --set no_such_setting=1
    run -0 bench --resume ../out
    cd "$WORK"
    same "$(summary status)" ok
}

@test "after SIGTERM, --resume refuses a changed script, build, matrix or method" {
    wrap_build wrapped ':'
    start_and_hold --build wrapped --rounds 1 --threads 1
    bench_end 130 TERM
    servers_are_gone
    touch marks/go
    cp out/samples.csv saved.csv

    echo 'SELECT 1;' >>hold.sql
    run -2 bench --resume out
    contains "$output" 'script "hold" has changed'
    hold_script >hold.sql

    run -2 bench --resume out --parts 5
    contains "$output" 'matrix or method has changed'

    run -2 bench --resume out --threads 2
    contains "$output" 'number of driver threads (--threads, --pin) has changed'
    run -2 bench --resume out --title Other
    contains "$output" '--title cannot change'
    run -2 bench --resume out --margin 5
    contains "$output" '--margin cannot change'

    # In format 2 it can be edited. A kill while such a run is brought to format 3 leaves this mix.
    sed -E -e '/^file,/d' -e 's/,(check|k[0-9a-f]{8})(,[a-z0-9]+,end)$/\2/' \
        -e 's/^(run,,format_version),3,/\1,2,/' out/manifest.csv >manifest.csv
    sed 's/^host,,cores,/&99/' manifest.csv >out/manifest.csv
    run -2 bench --resume out
    contains "$output" 'number of available CPUs has changed'
    sed 's/^run,,placement,"*/&not /' manifest.csv >out/manifest.csv
    run -2 bench --resume out
    contains "$output" 'placement on CPUs (--pin, --threads) has changed'
    # As if a finished cell's tables had needed more.
    sed 's/,shared_buffers,[^,]*,/,shared_buffers,160MB,/' manifest.csv >out/manifest.csv

    wrap_build wrapped ': patched'
    run -2 bench --resume out
    contains "$output" 'build "master" has changed'
    cmp out/samples.csv saved.csv

    wrap_build wrapped ':'
    run -0 bench --resume out --margin 2.0
    same "$(summary status)" ok,ok
    contains "$(<out/repeat/build1-master.conf)" "shared_buffers = '160MB'"
}

@test "a kill between a cell's last round and its outcomes costs no further round" {
    run -0 bench "${PAIR[@]}"
    cp out/samples.csv saved.csv
    local kept
    for kept in 2 1; do
        head -n "$kept" out/outcomes.csv >outcomes.csv
        mv outcomes.csv out
        run -0 bench --resume out
        cmp out/samples.csv saved.csv
        same "$(summary status)" ok,ok
    done

    # With a round lost there is no interval, and so no gate can pass.
    head -n 3 saved.csv >out/samples.csv
    run -3 "$PARTBENCH" report out --no-plots --fail-if-slower 5
    contains "$output" 'Gate not passed'
}

has_no_server() {
    [[ -z $(own_servers) ]]
}

has_said() {
    grep -qs -e "$1" "$WORK/err" || has_ended "$BENCH_PID"
}

# bats test_tags=long
@test "random kills and resumes end with every cell measured once" {
    RANDOM=${TEST_SEED:-7}
    local cues=('getting' 'tables ready' '^\[1/' '^\[1/' '^\[2/') signals=(KILL KILL INT) kill
    bench_start "${PAIR[@]}" --workload insert,update,select
    for ((kill = 0; kill < 6; kill++)); do
        eventually has_said "${cues[RANDOM % ${#cues[@]}]}"
        # Any moment must do. This only spreads them out.
        sleep "0.$((RANDOM % 4))$((RANDOM % 10))"
        kill "-${signals[RANDOM % ${#signals[@]}]}" "$BENCH_PID" || true
        wait "$BENCH_PID" || [[ $? =~ ^13[07]$ ]]
        rm err
        bench_start --resume out
    done
    bench_end 0
    same "$(summary status | tr , '\n' | uniq -c | xargs)" '6 ok'
    same "$(csv out/outcomes.csv workload,build | sort | uniq -u | wc -l | xargs)" 6
    same "$(csv out/samples.csv workload,build,round | sort | uniq -c | awk '{ print $1 }' | xargs)" \
        '1 1 1 1 1 1 1 1 1 1 1 1'
    eventually has_no_server
}
