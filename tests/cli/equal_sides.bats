#!/usr/bin/env bats
# Whatever differs between two sides, other than the change, is made equal, charged to its side, or
# reported with no verdict.

bats_require_minimum_version 1.5.0
load common
load tiny_repo

setup() {
    work_open
    echo 'CREATE TABLE t AS SELECT 1 AS a, 0 AS b;' >table.sql
}

teardown() {
    work_close
    server_stop
}

# Usage: on_own SETUP SCRIPT [OPTION]... One round of one client, unless the options say otherwise.
on_own() {
    local usual=(--parts 0 --rounds 1)
    [[ " $* " == *' --clients '* ]] || usual+=(--clients 1)
    bench --setup "$1" --script "$2" "${usual[@]}" "${@:3}"
}

build_fact() {
    csv out/manifest.csv item,value kind=build "name=$1" | paste -s -d , -
}

# Each server's script leaves a file that is named for its rows, in their order.
write_random_rows() {
    cat >random.sql <<SQL
CREATE TABLE t AS SELECT x a, (random() * 1000)::int b, clock_timestamp() c FROM generate_series(1, 200) x;
CREATE INDEX ON t (b);
SQL
    cat >name_rows.sql <<SQL
DO \$do\$ BEGIN EXECUTE format('COPY (SELECT 1) TO %L', '$WORK/marks/' ||
    (SELECT md5(string_agg(t::text, '' ORDER BY ctid)) FROM t)); END \$do\$;
SQL
}

rows_were_the_same() {
    same "$(summary status)" ok,ok
    same "$(find marks -type f | wc -l | xargs)" 1
}

@test "builds that can read the same files share one set of random rows" {
    write_random_rows
    on_own random.sql name_rows.sql --build "a=$PG_BIN" --build "b=$PG_BIN"
    rows_were_the_same
    same "$(build_fact tables_from)" 'b a'
}

@test "with --tables each, both build their own tables and still have the same rows" {
    write_random_rows
    on_own random.sql name_rows.sql --build "a=$PG_BIN" --build "b=$PG_BIN" --tables each
    rows_were_the_same
    same "$(build_fact tables_from)" ''
    same "$(build_fact rows)" 'a copied,b copied'
}

@test "two major releases get the same random rows" {
    needs_releases 11 18
    write_random_rows
    on_own random.sql name_rows.sql --build old=release:11 --build new=release:18
    rows_were_the_same
    same "$(build_fact rows)" 'old copied,new copied'
}

@test "many partitions get the same catalogs from the quick way as from plain DDL" {
    cat >catalogs.sql <<SQL
--# table: ht
--# key: id
\\set id 1
DO \$do\$ BEGIN IF (pg_stat_file('$WORK/marks/catalogs', true)).size IS NULL THEN COPY (
    SELECT concat_ws(' ', i.ctid, inhrelid::regclass, inhparent::regclass, inhseqno, relispartition,
                     pg_get_expr(relpartbound, c.oid), reltuples,
                     (SELECT count(*) FROM pg_depend WHERE classid = 1259 AND objid = c.oid))
    FROM pg_inherits i JOIN pg_class c ON c.oid = inhrelid
    UNION ALL SELECT 'bytes ' || pg_relation_size('pg_inherits') || ' ' || pg_indexes_size('pg_inherits')
    UNION ALL SELECT 'rewritten ' || (pg_relation_filenode('pg_inherits') <> 'pg_inherits'::regclass)
    ORDER BY 1) TO '$WORK/marks/catalogs'; END IF; END \$do\$;
SQL
    for tables in shared each; do
        bench --script catalogs.sql --parts 1001 --clients 1 --rounds 1 --tables "$tables" --out "$tables"
        mv marks/catalogs "$tables.txt"
    done
    same "$(grep -c 'FOR VALUES' shared.txt)" 1001
    same "$(diff shared.txt each.txt | grep '^[<>]' | xargs)" '< rewritten true > rewritten false'
}

@test "a server's background work puts every side in unbroken turns" {
    # Only one side checkpoints, which its checkpointer does.
    printf '%s\n' "SELECT current_setting('deadlock_timeout') = '7s' AS marked \\gset" \
        '\if :marked' 'CHECKPOINT;' '\endif' >busy.sql
    run -0 on_own table.sql busy.sql "${PAIR[@]}" --rounds 2
    contains "$output" 'Each server now runs alone'
    same "$(evidence turns unbroken)" 'a checkpoint began during timing,a checkpoint began during timing'
    same "$(csv out/samples.csv slices | xargs)" '1 1 1 1'
    contains "$(summary warnings build=marked)" checkpoint
}

# bats test_tags=long
@test "a busy WAL writer is no reason for unbroken turns" {
    needs_releases 12
    # On 12, each commit that wrote only to an unlogged table wakes it.
    echo 'CREATE UNLOGGED TABLE u (a int);' >unlogged.sql
    printf '%s\n' '\if :writes' 'INSERT INTO u VALUES (1);' '\else' 'SELECT 1;' '\endif' >insert.sql
    on_own unlogged.sql insert.sql --build pg=release:12 --vary :writes=0,1 --time 1.5
    same "$(summary status)" ok,ok
    same "$(evidence turns unbroken)" ''
}

# bats test_tags=long
@test "a short autovacuum_naptime gives autovacuum the time to become part of the load" {
    echo 'ALTER TABLE t SET (autovacuum_analyze_threshold = 0, autovacuum_analyze_scale_factor = 0);' >>table.sql
    printf '%s\n' 'UPDATE t SET b = b + 1;' '\sleep 1 ms' >update.sql
    local load
    for load in --clients=1 --rate=200 --driver=pgbench; do
        rm -rf out
        on_own table.sql update.sql --set autovacuum_naptime=1 "$load"
        contains "$(evidence turns unbroken)" autovacuum_naptime
        same "$(evidence turns lead)" 3
        # The three untimed seconds are in neither the count nor the histogram.
        holds "$(summary seconds) < 2.5"
        contains "$(csv out/samples.csv latency)" "n=$(summary transactions) "
    done
}

@test "a baseline that is left alone in a block keeps its rounds of the earlier blocks" {
    printf '%s\n' 'UPDATE t SET b = b + 1 / :n::int;' '\sleep 1 ms' >update.sql
    run -3 on_own table.sql update.sql --vary :n=1,2,0 --memory-limit 100000GB --set autovacuum_naptime=1
    same "$(summary settings,status)" ':n=0 failed,:n=1 ok,:n=2 ok'
    holds "$(ratios ratio settings=:n=2) > 0"
}

@test "parallel workers count in the server's CPU and waits" {
    [[ $(uname) == Linux ]] || skip 'CPU time is read from /proc'
    cat >>table.sql <<'SQL'
CREATE FUNCTION work() RETURNS int LANGUAGE plpgsql PARALLEL SAFE AS
    'BEGIN FOR i IN 1..1000000 LOOP END LOOP; PERFORM pg_sleep(0.03); RETURN 1; END';
SQL
    echo 'SELECT work();' >work.sql
    local setting=debug_parallel_query
    [[ ! $("$PG_BIN/postgres" --version) =~ \)\ 1[0-5] ]] || setting=force_parallel_mode
    on_own table.sql work.sql --vary "$setting=off,on" --protocol simple --time 0.4
    holds "$(summary server_cpu_us "settings=$setting=on") > 0.5 * $(summary server_cpu_us "settings=$setting=off")"
    holds "$(evidence wait share "settings=$setting=on" item=Timeout:PgSleep) > 0"
}

@test "a build that gives another answer is not faster, and fails the gate" {
    cat >wrong.sql <<'SQL'
SELECT a FROM t WHERE CASE current_setting('deadlock_timeout') WHEN '7s' THEN false ELSE pg_sleep(0.02)::text = '' END;
SQL
    run -3 on_own table.sql wrong.sql "${PAIR[@]}" --rounds 3 --protocol simple --fail-if-slower 10
    contains "$(summary warnings build=marked)" answers-differ
    lacks "$(summary warnings build=plain)" answers-differ
    holds "$(ratios ratio) > 1"
    same "$(ratios verdict,withheld)" 'undecided answers-differ'
    same "$(summary verdict build=marked)" undecided
    run -3 "$PARTBENCH" report out --no-plots --fail-if-slower 10
}

@test "a slow baseline's answers are checked past the sixth execution" {
    printf '%s\n' '\set runs :runs + 1' \
        "SELECT pg_sleep(0.06), :runs::int > 7 AND current_setting('deadlock_timeout') = '7s';" >late.sql
    run on_own table.sql late.sql "${PAIR[@]}" --define runs=0
    contains "$(summary warnings build=marked)" answers-differ
}

@test "another answer fails a gate on any axis" {
    echo "SELECT current_setting('deadlock_timeout') = '7s';" >wrong.sql
    run -3 on_own table.sql wrong.sql "${PAIR[@]}" --vary :n=1,2 --compare :n --rounds 2 --fail-if-slower 99
    same "$(summary status)" ok,ok,ok,ok
}

@test "what a build writes is an answer too, and a volatile value is not" {
    echo "UPDATE t SET b = b + length(current_setting('deadlock_timeout')::interval::text || current_setting('work_mem'));" >writes.sql
    echo 'SELECT random(), now(), a FROM t;' >volatile.sql
    run bench "${PAIR[@]}" --set marked:work_mem=10MB --setup table.sql --workload writes.sql,volatile.sql \
        --parts 0 --clients 1 --rounds 1
    contains "$(summary warnings workload=writes build=marked)" answers-differ
    lacks "$(summary warnings workload=volatile)" answers-differ
    (($(evidence answers same_in workload=volatile) > 0))
}

# bats test_tags=long
@test "a side whose warm-up stops short is marked cold" {
    { on_marked 'PERFORM pg_sleep(0.02)' && echo '\set id random(1, :rows)'; } >slow.sql
    { cat slow.sql && echo 'SELECT FROM bench WHERE id = :id;'; } >any.sql
    { cat slow.sql && echo 'SELECT FROM bench WHERE id = 1;'; } >one.sql
    { cat slow.sql && echo 'SELECT FROM bench LIMIT 1;'; } >all.sql
    bench "${PAIR[@]}" --workload any.sql,one.sql,all.sql --parts 40 --clients 1 --rounds 1
    contains "$(summary warnings build=marked workload=any)" cold
    holds "$(evidence warmup covered build=marked workload=any) < 1"
    # These have met every partition that they ever will.
    same "$(evidence warmup covered build=marked workload=one)" 1
    same "$(evidence warmup covered build=marked workload=all)" 1
}

@test "each script of a mix is warmed up, however rare it is" {
    printf '%s\n' 'CREATE SEQUENCE s;' 'SELECT :parts;' >>table.sql
    echo "SELECT nextval('s');" >rare.sql
    echo "COPY (SELECT last_value FROM s) TO '$WORK/marks/rare';" >usual.sql
    bench --setup table.sql --script usual.sql@100000 --script rare.sql@1 --parts 50 --clients 1 --rounds 1
    holds "$(<marks/rare) >= 4 * 50"
}

@test "the modules that a backend has loaded are recorded" {
    [[ $(uname) == Linux ]] || skip 'they are read from /proc'
    echo 'SELECT 1;' >sql.sql
    echo "DO 'BEGIN END';" >plpgsql.sql
    bench --setup table.sql --workload sql.sql,plpgsql.sql --parts 0 --clients 1 --rounds 1
    same "$(evidence modules digest workload=sql)" ''
    [[ $(evidence modules digest workload=plpgsql) =~ ^[0-9a-f]{16}$ ]]
}

@test "pgbench's backends are recorded as cold" {
    bench --driver pgbench --rounds 1 --clients 1
    same "$(evidence warmup covered)" 0
    contains "$(summary warnings)" cold
}

@test "a cell's fast-path locks on 18 do not depend on the other cells" {
    needs_releases 18
    echo "SELECT 1 / (current_setting('max_locks_per_transaction') = '64')::int, count(*) FROM bench;" >all.sql
    bench --build new=release:18 --script all.sql --rounds 1 --time 0.02 --protocol simple --clients 1 \
        --parts 40,120
    same "$(summary status)" ok,ok
    # The default has 64 places in the fast path, in groups that may fill before the others do.
    holds "$(summary fast_path_locks parts=40) <= 64 && $(summary locks parts=40) > 80"
}

@test "ALTER SYSTEM in a setup takes effect and is recorded, and no side has huge pages" {
    printf 'ALTER SYSTEM SET %s;\n' "work_mem = '9MB'" 'jit = on' "shared_buffers = '40MB'" >>table.sql
    cat >check.sql <<'SQL'
SELECT 1 / (ARRAY[current_setting('work_mem'), current_setting('jit'), current_setting('shared_buffers'),
                  current_setting('huge_pages')] = '{9MB,on,40MB,off}')::int;
SQL
    on_own table.sql check.sql
    local name
    same "$(for name in work_mem jit shared_buffers huge_pages; do
        csv out/manifest.csv value kind=setting "name=$name"
    done | xargs)" '9MB on 40MB off'
}

@test "installed builds keep their own defaults" {
    # shellcheck disable=SC2016 # the wrapper expands it
    wrap_build other '[ "$1" != -D ] || set -- -c work_mem=9MB "$@"'
    bench --build other=other --build "plain=$PG_BIN" --rounds 1
    same "$(csv out/manifest.csv item,value kind=setting name=work_mem)" $'other 9MB\nplain 4MB'
}

@test "two source builds keep their own defaults" {
    tiny_repo "$WORK/repo"
    echo '-c work_mem=9MB' >>"$REPO/settings"
    tiny_commit more
    echo 'SELECT 1;' >query.sql
    on_own table.sql query.sql --build "a=git:$REPO@base" --build "b=git:$REPO@more" --layouts 1
    same "$(csv out/manifest.csv item,value kind=setting name=work_mem)" $'a 4MB\nb 9MB'
    same "$(csv out/manifest.csv name kind=default)" ''
}

@test "a round in which the run was stopped and continued is taken again" {
    hold >hold.sql
    bench_start "${PAIR[@]}" --script hold.sql --parts 0 --clients 1
    await_hold
    kill -STOP "$BENCH_PID"
    kill -CONT "$BENCH_PID"
    touch marks/go
    bench_end 0
    contains "$(<err)" 'takes that round again'
    lacks "$(csv out/samples.csv round)" 1
    same "$(summary status,rounds)" 'ok 2,ok 2'
}

@test "a stop that outlasts --timeout while answers are checked is no timeout" {
    printf '%s\n' "SELECT (pg_stat_file('$WORK/out/samples.csv')).size > 1000 AS measured \\gset" \
        '\if :measured' "$(hold)" '\endif' >late.sql
    bench_start "${PAIR[@]}" --script late.sql --parts 0 --clients 1 --rounds 1 --timeout 3
    await_hold
    kill -STOP "$BENCH_PID"
    sleep 3
    kill -CONT "$BENCH_PID"
    sleep 0.2
    touch marks/go
    bench_end 0
}

@test "serialization failures are a warning, and a failure when nothing else happens" {
    printf '%s\n' '\set fails random(1, 2) <= :halves' '\if :fails' \
        "$(on_marked "RAISE serialization_failure")" '\endif' 'SELECT 1;' >fails.sql
    run -3 on_own table.sql fails.sql "${PAIR[@]}" --vary :halves=1,2 --time 0.3
    same "$(summary settings,build,status)" \
        ':halves=1 marked ok,:halves=1 plain ok,:halves=2 marked failed,:halves=2 plain ok'
    contains "$(summary warnings settings=:halves=1 build=marked)" failed-transactions
    lacks "$(summary warnings build=plain)" failed-transactions
    contains "$(summary message settings=:halves=2 build=marked)" 'serialization failures'
    same "$(summary tps settings=:halves=2 build=marked)" ''
}

@test "a rare long sleep neither multiplies the slices' cost nor hides in the waits" {
    printf '%s\n' '\set ms CASE WHEN random(1, 50) = 1 THEN 500 ELSE 2 END' \
        'SELECT pg_sleep(:ms / 1000.0);' >rare.sql
    on_own table.sql rare.sql --clients 5 --time 2
    # Each slice may end with a wait of 500 ms, so there must be few of them.
    holds "$(csv out/samples.csv slices) <= 12"
    same "$(summary top_wait)" Timeout:PgSleep
    holds "$(summary top_wait_share) > 0.6"
}

@test "two builds on one running server each get their own WAL" {
    server_start
    local uri="postgresql://postgres@/postgres?host=$SERVER_DIR"
    echo 'INSERT INTO t SELECT n, n FROM generate_series(1, :rows_each) n;' >insert.sql
    on_own table.sql insert.sql --build "few=$uri" --build "many=$uri" --define rows_each=1 \
        --define many:rows_each=100
    # A row's record is 64 bytes, and a commit's is 40.
    holds "$(summary wal_bytes build=few) > 90 && $(summary wal_bytes build=few) < 400"
    holds "$(summary wal_bytes build=many) > 6000 && $(summary wal_bytes build=many) < 7500"
}

@test "drift is seen in unbroken turns" {
    cat >slowing.sql <<'SQL'
\set done :done + 1
SELECT pg_sleep(0.002 + :done * :done * :done / 1e6);
SQL
    on_own table.sql slowing.sql --define done=0 --slice 0 --rounds 6 --time 2.4 --protocol simple
    contains "$(summary warnings)" drift
}
