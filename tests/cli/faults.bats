#!/usr/bin/env bats
# Servers that crash, hang or swell, and a machine that gets in the way.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
}

teardown() {
    [[ -z ${MOUNTED:-} ]] || umount "$MOUNTED"
    work_close
}

# Usage: survives STATUS PLPGSQL [OPTION]...
# Only "marked" misbehaves, in the first cell. The other build and the next cell must not suffer.
survives() {
    on_marked "$2" >fault.sql
    run -3 bench "${PAIR[@]}" --workload fault.sql,select --rounds 1 "${@:3}"
    same "$(summary workload,build,status)" \
        "fault marked $1,fault plain ok,select marked ok,select plain ok"
    same "$(summary transactions,tps,ratio workload=fault build=marked)" '  '
    # shellcheck disable=SC2046 # one id on each line
    eventually nothing_is_left $(cat marks/pids 2>/dev/null)
}

server_log() {
    csv out/outcomes.csv log workload=fault build=marked
}

# These are for in_shell. A backend's working folder holds its postmaster's id.
# shellcheck disable=SC2016
BACKEND='$PPID' POSTMASTER='$(head -n 1 postmaster.pid)'

note() {
    echo "echo $BACKEND >>$WORK/marks/pids"
}

@test "a backend that crashes marks its cell, with the server's log" {
    survives crashed "$(in_shell "kill -KILL $BACKEND")"
    contains "$(server_log)" 'terminated by signal 9'
}

@test "a postmaster that crashes is replaced, and its stuck backend does not stay" {
    [[ -d /proc/self ]] || skip 'stray backends are found through /proc'
    # One backend gets stuck, and the other sees the postmaster go.
    survives crashed "$(in_shell "$(note); if mkdir $WORK/marks/first; then kill -STOP $BACKEND;
        else kill -KILL $POSTMASTER; fi"); PERFORM pg_sleep(600)"
}

@test "a backend and a postmaster that hang are a timeout" {
    survives timeout "RAISE LOG 'last words';
        $(in_shell "$(note); kill -STOP $POSTMASTER $BACKEND")" --timeout 2
    contains "$(server_log)" 'last words'
    contains "$(summary message workload=fault build=marked)" --timeout
}

# Usage: when_checked PLPGSQL PLPGSQL. The first runs on "plain" and the second on "marked".
# Only the check of the answers sets extra_float_digits.
when_checked() {
    echo "DO \$do\$ BEGIN IF current_setting('extra_float_digits') <> '0' THEN RETURN; END IF;
        IF current_setting('deadlock_timeout') <> '7s' THEN $1; ELSE $2; END IF; END \$do\$;"
}

@test "a baseline that fails while it confirms a difference does not clear it" {
    local fault once="current_setting('test.seen', true) IS NULL"
    for fault in 'failed:false' "crashed:kill -KILL $BACKEND"; do
        rm -rf out marks/*
        when_checked "IF $once THEN SET test.seen = 1; $(in_shell "mkdir $WORK/marks/first || ${fault#*:}"); END IF" \
            "RAISE 'wrong'" >fault.sql
        run -3 bench "${PAIR[@]}" --script fault.sql --parts 0 --rounds 1
        same "$(summary status build=plain)" "${fault%%:*}"
        same "$(evidence answers same_in)" ''
    done
}

# bats test_tags=threads
@test "one client that fails in mid-run leaves no tps from the rest" {
    cat >fault.sql <<SQL
\\if :client_id = 1
$(on_marked "PERFORM set_config('test.n', (coalesce(current_setting('test.n', true), '0')::int + 1)::text, false);
    IF current_setting('test.n')::int = 60 THEN PERFORM pg_terminate_backend(pg_backend_pid()); END IF")
\\endif
\\sleep 1 ms
SELECT 1;
SQL
    run -3 bench "${PAIR[@]}" --script fault.sql --time 1 --rounds 1 --clients 3
    same "$(summary status,tps build=marked)" 'failed '
    same "$(summary status,rounds build=plain)" 'ok 1'
    # The failing server may have disturbed the first round, so the other build took a new one.
    same "$(csv out/samples.csv build,round)" 'plain 2'
}

# bats test_tags=posix
@test "the memory limit marks a cell, and larger ones without trying them" {
    on_marked "DECLARE hoard text := repeat('x', 200 * 1000 * 1000); BEGIN PERFORM pg_sleep(600); END" >fault.sql
    run -3 bench "${PAIR[@]}" --script fault.sql --clients 1,2 --memory-limit 128MB --rounds 1
    same "$(summary clients,build,status)" \
        '1 marked out-of-memory,1 plain ok,2 marked out-of-memory,2 plain ok'
    contains "$(summary message clients=1 build=marked)" 'past the limit of 128'
    contains "$(summary message clients=2 build=marked)" 'not tried'
    nothing_is_left
}

# bats test_tags=long
@test "a build that fails, crashes or hangs while it makes its tables does not end the run" {
    cat >setup.sql <<SQL
DO \$do\$ BEGIN CASE current_setting('test.fault', true)
    WHEN 'error' THEN RAISE 'refused';
    WHEN 'crash' THEN $(in_shell "kill -KILL $BACKEND");
    WHEN 'hang' THEN PERFORM pg_sleep(600);
    ELSE CREATE TABLE t ();
END CASE; END \$do\$;
SQL
    echo 'SELECT FROM t;' >query.sql
    local own=(--setup setup.sql --script query.sql --parts 0 --rounds 1 --build "plain=$PG_BIN")
    run -3 bench "${own[@]}" --build "error=$PG_BIN" --set error:test.fault=error \
        --build "crash=$PG_BIN" --set crash:test.fault=crash
    same "$(summary build,status)" 'crash crashed,error failed,plain ok'

    # By now the sound build has its tables, so the short limit cannot touch it.
    rm -r out
    PARTBENCH_SETUP_TIMEOUT=1 run -3 bench "${own[@]}" --build "hang=$PG_BIN" --set hang:test.fault=hang
    same "$(summary build,status)" 'hang timeout,plain ok'
    nothing_is_left
}

@test "a full disk under the servers stops the run, which goes on once there is room" {
    bench_command --rounds 1
    # shellcheck disable=SC2016 # the inner shell expands it
    run -4 bash -c 'ulimit -f 64 && exec "$@"' bash "${BENCH[@]}" 3>&-
    contains "$output" 'disk is full'
    contains "$output" '--resume out'
    nothing_is_left
    run -0 bench --resume out
    same "$(summary status)" ok
}

@test "a full disk under the results loses nothing that was saved" {
    mkdir small
    mount -t tmpfs -o size=1m none small || skip 'this user cannot mount a small file system'
    MOUNTED=$WORK/small
    hold >hold.sql
    bench_start --workload select,hold.sql --rounds 12 --time 0.12 --out small/out
    await_hold
    cp small/out/samples.csv saved.csv
    run -1 dd if=/dev/zero of=small/filler bs=4096
    touch marks/go
    bench_end 4
    contains "$(<err)" 'disk is full'
    same "$(head -n 13 small/out/samples.csv)" "$(<saved.csv)"
    rm small/filler
    run -0 bench --resume small/out
    same "$(csv small/out/summary.csv status,rounds)" $'ok 12\nok 12'
}

@test "two runs at once share the cache, warn of each other, and cannot share a folder" {
    hold >hold.sql
    bench_start --script hold.sql --rounds 1
    await_hold
    run -0 bench --out second --rounds 1
    contains "$output" 'disturb each other'
    contains "$(<second/report.txt)" 'another partbench run'
    run -2 bench --resume out
    contains "$output" 'another partbench is writing'
    lacks "$output" --resume
    touch marks/go
    bench_end 0
    same "$(summary status)" ok

    local before
    before=$(cksum out/*.*)
    run -2 bench
    contains "$output" '"out" holds an earlier run'
    same "$(cksum out/*.*)" "$before"
}

@test "a spreadsheet's CSVs and a decimal-comma locale give the same report" {
    mkdir locales
    local german=(LC_ALL=de_DE.UTF-8)
    if localedef -i de_DE -f ISO-8859-1 "$WORK/locales/de_DE" 2>/dev/null; then
        # glibc itself leaks its copy of LOCPATH.
        echo leak:__argz_add_sep >glibc.supp
        german=("LOCPATH=$WORK/locales" LC_ALL=de_DE "LSAN_OPTIONS=suppressions=$WORK/glibc.supp")
    fi
    bench_command "${PAIR[@]}"
    run -0 env "${german[@]}" "${BENCH[@]}" 3>&-
    local original
    original=$(LC_ALL=C "$PARTBENCH" report out --no-plots --out elsewhere)
    same "$(<out/report.txt)" "$original"

    # A byte-order mark, semicolons, decimal commas, CRLF, reversed columns and empty rows.
    {
        printf '\357\273\277'
        awk -F , '{
            for (i = NF; i > 0; i--) {
                if ($i ~ /^[0-9]+\.[0-9]+(e-[0-9]+)?$/) sub(/\./, ",", $i)
                printf "%s%s", $i, (i > 1 ? ";" : "\r\n;;;\r\n")
            }
        }' out/samples.csv
    } >saved.csv
    mv saved.csv out/samples.csv
    same "$(env "${german[@]}" "$PARTBENCH" report out --no-plots)" "$original"
}

@test "rows cut off the end of samples.csv are noted, and no cell is ok without any" {
    bench "${PAIR[@]}" --rounds 3
    cp out/samples.csv saved.csv
    head -n 5 saved.csv >out/samples.csv
    run -0 "$PARTBENCH" report out --no-plots
    contains "$(unfolded "$output")" 'samples.csv lacks some of the rounds of 2'

    head -n 1 saved.csv >out/samples.csv
    run -3 "$PARTBENCH" report out --no-plots --fail-if-slower 5
    contains "$(unfolded "$output")" 'samples.csv has no rows for 2'
    same "$(summary status)" ''
    bench --resume out
    same "$(summary status,rounds)" 'ok 3,ok 3'
}

@test "a run whose folder is removed stops, and does not say that it is there" {
    hold >hold.sql
    bench_start --workload hold.sql,select --rounds 1
    await_hold
    rm -r out
    touch marks/go
    bench_end 4
    contains "$(<err)" 'was removed during the run'
    lacks "$(<err)" '[2/2'
    lacks "$(<err)" 'The run is in'
    lacks "$(<err)" --resume
    [[ ! -e out ]]
}
