#!/usr/bin/env bats
# A user's own setup and scripts, as they are posted to a mailing list.

bats_require_minimum_version 1.5.0
load common
load benchmark

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cat >setup.sql <<'END'
create table t (a int, b int) partition by hash (a);
select 'create table t' || n || ' partition of t for values with (modulus ' || :parts ||
       ', remainder ' || n || ')' from generate_series(0, :parts - 1) n
\gexec
insert into t select n, 0 from generate_series(1, 100) n;
END
    printf '%s\n' '\set a random(1, 100)' 'select b from t where a = :a;' >select.sql
}

teardown() {
    server_stop
}

own_run() {
    brief_run --setup setup.sql --parts 4 --clients 1 "$@"
}

@test "a setup may use \\o, and a procedure that commits" {
    cat >posted.sql <<'END'
create table t (a int, b int) partition by list (a);
create procedure fill(parts int) language plpgsql as $$
begin
    for n in 1..parts loop
        execute format('create table t%s partition of t for values in (%s)', n, n);
        commit;
    end loop;
end $$;
call fill(3);
\t
\o generated.sql
select 'insert into t values (' || n || ', :b);' from generate_series(1, 3) n;
\o
\i generated.sql
END
    printf '%s\n' 'select 1 / (sum(b) = 3 * :b)::int from t;' >check.sql
    brief_run --setup posted.sql --script check.sql --define b=7 --clients 1
    same "$(summary status,partitions_scanned)" 'ok 3'
}

@test "a setup stops at its first error" {
    printf '%s\n' 'create table t (a int);' 'select nonsense;' "\\! touch '$PWD/went-on'" >bad.sql
    run -2 brief_run --setup bad.sql --script select.sql
    contains "$(unfolded "$output")" 'bad.sql:2'
    contains "$(unfolded "$output")" '"nonsense" does not exist'
    [ ! -e went-on ]
}

@test "a forgotten \\gexec is named" {
    sed -e 's/^\\gexec/;/' -e '/^insert/d' setup.sql >forgot.sql
    run -2 brief_run --setup forgot.sql --script select.sql --parts 4
    contains "$(unfolded "$output")" '"t" is left with no partitions'
    contains "$(unfolded "$output")" '\gexec'
}

@test "CRLF, a byte-order mark, no last newline or semicolon, and odd paths change nothing" {
    mkdir 'mes données'
    for name in setup select; do
        text=$(sed -e '$s/;$//' -e $'$!s/$/\r/' "$name.sql")
        printf '\xef\xbb\xbf%s' "$text" >"mes données/$name é.sql"
    done
    run -0 brief_run --setup 'mes données/setup é.sql' --script 'mes données/select é.sql' \
        --parts 4 --clients 1
    same "$(summary workload,status,partitions_scanned)" 'select é ok 1'
    [[ $output != *'never found a row'* ]]
}

@test "a script's error has its file, line and column, and comes before any run" {
    printf '%s\n' 'select 1;' '\set a 1 + * 2' >broken.sql
    run -2 own_run --script broken.sql
    contains "$(unfolded "$output")" 'broken.sql:2:12'
    printf '%s\n' 'select 1;' '\shell true' >shell.sql
    run -2 own_run --script shell.sql
    contains "$(unfolded "$output")" 'shell.sql:2:1'
    contains "$(unfolded "$output")" '--driver pgbench'
    [ ! -e out ]
}

@test "a statement that finds no row is a warning, or a failure if the script requires rows" {
    echo 'update t set b = 1 where a = -1;' >misses.sql
    { echo '--# rows: required' && cat misses.sql; } >strict.sql
    run -3 own_run --workload ./misses.sql,./strict.sql
    same "$(csv out/summary.csv workload,status,tps | sed 's/ok [0-9.]*/ok/')" \
        $'misses ok\nstrict failed '
    contains "$(unfolded "$output")" 'misses.sql:1: the statement never found a row'
    contains "$(unfolded "$output")" 'strict.sql:2: the statement found no row'
}

@test "a workload whose count is not what was committed fails" {
    printf '%s\n' '--# count: SELECT count(*) - :rows FROM bench' \
        'INSERT INTO bench VALUES (1, 0), (2, 0);' >twice.sql
    run -3 brief_run --workload ./twice.sql --scheme hash --parts 4 --define rows=200
    contains "$(unfolded "$output")" 'transactions were committed, but the tables show'
}

@test "--driver pgbench fills the same columns, and runs a shell command" {
    { printf '%s\n' '\setshell one echo 1' && cat select.sql; } >shell.sql
    own_run --script shell.sql --script select.sql@3 --driver pgbench --time 1
    same "$(summary workload,status)" 'shell+select ok'
    holds "$(summary transactions) > 0 && $(summary p50_ms) <= $(summary p99_ms)"
    holds "$(summary tps) * $(summary seconds) / $(summary transactions) - 1 < 0.001"
    grep -q ',driver,pgbench' out/manifest.csv
}

@test "the evidence is that of the workload" {
    echo 'select count(*) from t;' >scan.sql
    echo 'insert into t values (1, 1);' >write.sql
    echo 'select pg_sleep(0.01);' >sleep.sql
    own_run --workload ./scan.sql,./write.sql,./sleep.sql
    local locks=locks,fast_path_locks,partitions_scanned,plan
    same "$(csv out/summary.csv workload)" $'scan\nwrite\nsleep'
    same "$(summary $locks workload=scan)" '5 5 4 generic'
    contains "$(summary $locks workload=write)" '2 2'
    contains "$(summary $locks workload=sleep)" '0 0'
    scan=$(summary wal_bytes workload=scan) write=$(summary wal_bytes workload=write)
    # The smallest insert record and a commit record come to about 100 bytes.
    holds "$scan < 50 && $write > 80 && $write < 400"
    contains "$(summary workload,top_wait)" 'sleep Timeout:PgSleep'
    holds "$(summary execution_ms workload=sleep) >= 10"
    [[ $(uname) == Linux ]] || return 0
    sleep=$(summary server_cpu_us workload=sleep)
    holds "$sleep > 0 && $sleep < 5000"
    holds "$(summary backend_bytes workload=scan) > 100000"
}

@test "--profile saves folded stacks, or says what it lacks" {
    run -0 own_run --script select.sql --profile
    if [[ $output == *'needs perf'* || $output == *'perf recorded nothing'* ]]; then
        same "$(summary status)" ok
        skip 'perf cannot record here'
    fi
    contains "$(unfolded "$output")" 'function, by self time'
    grep -Eq ';.* [0-9]+$' out/profiles/*.folded
}

@test "awkward names stay text" {
    # shellcheck disable=SC2016 # nothing may expand it
    name='=1+1<b>"_`touch${IFS}ran`'\'
    cp select.sql "$name.sql"
    run -0 "$PARTBENCH" run --setup setup.sql --script "$name.sql" --parts 4 --clients 1 \
        --time 0.05 --rounds 1 --title '<script>alert(1)</script>' --out out
    contains "$(unfolded "$output")" "$name"
    same "$(summary workload)" "'$name"
    grep -q '=1+1&lt;b&gt;' out/report.html
    run -1 grep -e '<b>"' -e '<script>alert' out/report.html
    sh -n out/repeat/run.sh
    same "$(find . -name ran)" ''
}
