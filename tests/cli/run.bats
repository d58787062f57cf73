#!/usr/bin/env bats
# What `partbench run` measures and records when all goes well.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
}

teardown() {
    work_close
}

# A script that fails unless its backend finds the table as it was built, and then spoils it.
spoiler() {
    cat <<'SQL'
DO $do$ BEGIN
    IF current_setting('test.seen', true) IS NULL THEN
        ASSERT (SELECT count(*) = 1000 AND sum(value) = 0 FROM bench), 'the rows are not fresh';
        CREATE TABLE spoiled ();
        PERFORM set_config('test.seen', 'yes', false);
        UPDATE bench SET value = 1;
    END IF;
    INSERT INTO bench VALUES (1, 1);
END $do$;
SQL
}

cache_contents() {
    (cd "$PARTBENCH_CACHE/tables" && find . -type f -path '*/data/*' -exec cksum {} + | sort | cksum)
}

# bats test_tags=posix
@test "every cell of the matrix is in summary.csv" {
    run -0 --separate-stderr bench --workload insert,update --parts 0,4 --rounds 1
    same "$(summary workload,scheme,parts,clients,protocol,build,status)" \
        "$(printf '%s 2 prepared plain ok\n' {insert,update}' hash '{0,4} | paste -s -d , -)"
    csv out/summary.csv transactions,tps,p50_ms,p99_ms,locks |
        awk '!(NF == 5 && $1 > 0 && $2 > 0 && $3 > 0 && $4 >= $3 && $5 > 0) { exit 1 }'
    same "$output" "$(<out/report.txt)"
    [[ -s out/report.html ]]
    nothing_is_left
}

# bats test_tags=threads
@test "in every protocol, the transactions that we count are the rows that the server holds" {
    run -0 bench "${PAIR[@]}" --threads 2 --clients 3 --workload insert --rounds 1 \
        --protocol simple,extended,prepared
    local protocol build counted
    for protocol in simple extended prepared; do
        for build in plain marked; do
            local cell=("protocol=$protocol" "build=$build")
            counted=$(csv out/evidence.csv value kind=rows name=counted "${cell[@]}")
            ((counted >= $(summary transactions "${cell[@]}") && counted > 0))
            same "$(csv out/evidence.csv value kind=rows name=held "${cell[@]}")" "$counted"
        done
    done
}

@test "a slow client does not hide a fast one's transactions" {
    # Each client is always in a transaction, so its rate is one over its statement's mean latency.
    printf '%s\n' '\if :client_id = 0' 'SELECT pg_sleep(0.1);' '\else' 'SELECT pg_sleep(0.002);' '\endif' >uneven.sql
    run -0 bench --script uneven.sql --rounds 1 --time 0.02
    csv out/statements.csv mean_ms | awk -v tps="$(summary tps)" '
        { expected += 1000 / $1 } END { exit !(NR == 2 && tps > 0.99 * expected && tps < 1.01 * expected) }'
}

@test "root pins its backends without CAP_SYS_NICE, as in a container" {
    local restricted=(setpriv --bounding-set -sys_nice)
    ((EUID == 0)) && "${restricted[@]}" true || skip 'this needs root and setpriv'
    in_shell "grep Cpus_allowed_list /proc/\$PPID/status >>$WORK/marks/cpus" >where.sql
    bench_command --script where.sql --clients 1 --rounds 1
    run -0 "${restricted[@]}" "${BENCH[@]}" 3>&-
    [[ $(head -n 1 marks/cpus) =~ :[[:space:]]*[0-9]+$ ]]
}

@test "a count that disagrees, or a lookup that finds no row, fails the cell" {
    printf '%s\n' '--# count: SELECT count(*) - :rows FROM bench' \
        'INSERT INTO bench VALUES (1, 0), (2, 0);' >twice.sql
    printf '%s\n' '--# rows: required' 'SELECT FROM bench WHERE id = -1;' >absent.sql
    run -3 bench --workload twice.sql,absent.sql
    same "$(summary status,tps)" 'failed ,failed '
    contains "$(summary message workload=twice)" 'but the tables show'
    contains "$(summary message workload=absent)" 'found no row'
}

@test "every round starts from the same data, on any table, and the cache stays as it was" {
    local -x PARTBENCH_CACHE=$WORK/cache # other files' tests add to the shared one meanwhile
    spoiler >spoil.sql
    run -0 bench --script spoil.sql --clients 1 --scheme hash,range
    same "$(summary scheme,status,rounds)" 'hash ok 2,range ok 2'
    local before
    before=$(cache_contents)
    run -0 bench --script spoil.sql --clients 1 --scheme range,hash --rounds 1 --out again
    lacks "$output" 'building'
    same "$(cache_contents)" "$before"
}

@test "the cache is not used for a changed setup or a changed build" {
    echo "CREATE TABLE t AS SELECT 1 AS n, '$WORK' AS test;" >setup.sql
    echo 'SELECT 1 / (n = :n)::int FROM t;' >check.sql
    local own=(--setup setup.sql --script check.sql --parts 0 --rounds 1)
    run -0 bench "${own[@]}" --define n=1
    echo 'UPDATE t SET n = 2;' >>setup.sql
    run -3 bench "${own[@]}" --define n=1 --out changed
    contains "$output" 'division by zero'

    run -0 bench "${own[@]}" --define n=1 --dry-run
    contains "$output" 'with 0 sets of tables'
    wrap_build other ': another build'
    run -0 bench "${own[@]}" --define n=1 --dry-run --build other
    contains "$output" 'with 1 set of tables'
}

# bats test_tags=threads
@test "--set reaches its builds, and --vary makes an axis" {
    cat >check.sql <<'SQL'
SELECT 1 / (current_setting('jit') = 'on')::int;
SQL
    on_marked "ASSERT current_setting('plan_cache_mode') = 'auto'" >>check.sql
    run -3 bench "${PAIR[@]}" --threads 2 --script check.sql --set jit=on --rounds 1 \
        --vary plan_cache_mode=auto,force_generic_plan
    same "$(summary build,status settings=plan_cache_mode=auto)" 'marked ok,plain ok'
    same "$(summary build,status settings=plan_cache_mode=force_generic_plan)" 'marked failed,plain ok'
    same "$(csv out/manifest.csv item,value kind=setting name=deadlock_timeout)" $'plain 1s\nmarked 7s'
}

@test "a build whose defaults differ keeps its own" {
    # shellcheck disable=SC2016 # the wrapper expands it
    wrap_build other '[ "$1" != -D ] || set -- -c work_mem=9MB "$@"'
    echo "SELECT 1 / (current_setting('work_mem') = '9MB')::int;" >check.sql
    run -3 bench --build other=other --build "plain=$PG_BIN" --script check.sql --rounds 1
    same "$(summary build,status)" 'other ok,plain failed'
}

@test "--precision ends a cell before --time is used up" {
    echo '\sleep 2 ms' $'\nSELECT 1;' >steady.sql
    run -0 bench --script steady.sql --time 30 --rounds 600 --precision 100
    (($(summary rounds) < 600))
}

@test "--slice 0 gives each build one unbroken run in a round" {
    run -0 bench "${PAIR[@]}" --slice 0
    same "$(csv out/samples.csv slices | paste -s -d , -)" 1,1,1,1
    [[ $(summary ratio,ratio_lo,ratio_hi build=marked) =~ ^[0-9][^\ ]*\ [0-9][^\ ]*\ [0-9] ]]
    same "$(summary ratio,verdict build=plain)" ' '
}

@test "--dry-run lists the cells, with time and disk, and writes nothing" {
    PARTBENCH_CACHE=$WORK/cache run -0 bench --dry-run --parts 0,10k --workload insert,select
    contains "$output" '4 cells on 1 build, with 2 sets of tables'
    contains "$output" 'select, hash, 10000 partitions'
    contains "$output" 'Estimated time'
    contains "$output" 'Estimated disk'
    [[ ! -e out && ! -e cache/tables ]]
}

# bats test_tags=long
@test "the gate fails a build that is truly slower" {
    on_marked 'PERFORM pg_sleep(0.05)' >slow.sql
    run -1 bench "${PAIR[@]}" --script slow.sql --protocol simple --rounds 4 --time 0.2 \
        --fail-if-slower 10 --format markdown
    same "$(summary verdict build=marked)" slower
    contains "$output" '| '
    run -1 "$PARTBENCH" report out --no-plots --fail-if-slower 10
    run -0 "$PARTBENCH" report out --no-plots
}

@test "private folders, a long TMPDIR and libpq's variables are no obstacle, and are not recorded" {
    export HOME=$WORK/home-of-quentin USER=quentin LOGNAME=quentin
    mkdir -m 700 "$HOME"
    # Like a build that was moved, it loads something from beside its bin folder.
    # shellcheck disable=SC2016 # the wrapper expands it
    wrap_build "$HOME/build" '. "${0%/*}/../lib/needed"'
    mkdir "$HOME/build/lib"
    touch "$HOME/build/lib/needed"
    echo "SELECT 1 / (current_setting('work_mem') <> '77MB')::int;" >"$HOME/check.sql"
    BENCH_TMPDIR=$WORK/tmp/$(printf 'long name %.0s' {1..15})
    mkdir -m 777 "$BENCH_TMPDIR"
    # The address is not even valid, so libpq would fail on it before it tried to connect.
    PGHOSTADDR=no-address PGOPTIONS='-c work_mem=77MB' PGPORT=none PGUSER=quentin PGSERVICE=none \
        PGDATA=/none PARTBENCH_CACHE=$HOME/cache \
        run -0 bench --build "$HOME/build" --script "$HOME/check.sql" --rounds 1
    same "$(summary status)" ok
    run -1 grep -r -e quentin -e "$WORK" out
    local host
    host=$(uname -n)
    # A short name is a common word too.
    [[ ${#host} -lt 8 || $host == localhost ]] || run -1 grep -rF "$host" out
}

@test "a private build that cannot be moved gets the cure" {
    ((EUID == 0)) || skip 'only root starts servers as another user'
    mkdir -m 700 private
    wrap_build private/build :
    rm private/build/bin/initdb
    printf '#!/bin/sh\nexec cat "%s"\n' "$WORK/private/build/bin/postgres" >private/build/bin/initdb
    chmod 755 private/build/bin/initdb
    run -2 bench --build private/build
    contains "$output" 'a folder that everyone can enter'
}

@test "an ordinary user can run it" {
    ((EUID == 0)) || skip 'every other test shows that'
    mkdir -m 777 share mine
    cp "$PARTBENCH" share/partbench
    cp -R "$BATS_TEST_DIRNAME"/../../{schemas,scripts,plot} share
    chmod -R a+rX share
    PARTBENCH=$WORK/share/partbench bench_command --rounds 1
    SERVER_DIR=$WORK/mine PARTBENCH_DATA=$WORK/share PARTBENCH_CACHE=$WORK/mine/cache \
        run -0 as_server_owner "${BENCH[@]}" 3>&-
    same "$(csv mine/out/summary.csv status)" ok
    nothing_is_left
}
