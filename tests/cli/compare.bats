#!/usr/bin/env bats
# Any axis can be compared, and whatever a report divides takes turns in the same rounds.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
    echo 'CREATE TABLE t AS SELECT 1 AS n;' >table.sql
    echo 'SELECT pg_sleep(:ms / 1000.0);' >sleep.sql
}

teardown() {
    work_close
}

# Usage: compare OPTION... One client on the plain table, unless the options say otherwise.
compare() {
    local usual=(--rounds 3 --time 0.3)
    [[ " $* " == *' --setup '* ]] || usual+=(--setup table.sql)
    [[ " $* " == *' --clients '* ]] || usual+=(--clients 1)
    [[ " $* " == *' --protocol '* ]] || usual+=(--protocol simple)
    bench --parts 0 "${usual[@]}" "$@"
}

# Usage: ratio_is TRUTH [COLUMN=VALUE]... One paired ratio with an interval. A sleep may overrun by
# much on a busy machine, so the truth is far from 1 and must be met within a factor of 2.
ratio_is() {
    local ratio low high paired
    read -r ratio low high paired <<<"$(ratios ratio,ratio_lo,ratio_hi,paired "${@:2}")"
    same "$paired" yes
    holds "$ratio > $1 / 2 && $ratio < $1 * 2 && 0 < $low && $low < $ratio && $ratio < $high"
}

# bats test_tags=long
@test "--vary :NAME is compared, judged by the gate, and followed by diff" {
    run -1 compare --script sleep.sql --vary :ms=10,50 --rounds 5 --fail-if-slower 10
    same "$(ratios settings,axis,baseline,metric,verdict)" ':ms=50 :ms 10 tps slower'
    ratio_is 0.2
    same "$(summary ratio)" ,
    run -1 "$PARTBENCH" report out --no-plots --fail-if-slower 10
    run -0 "$PARTBENCH" report out --no-plots --fail-if-slower 95

    mv out before
    echo 'SELECT pg_sleep((60 - :ms) / 1000.0);' >sleep.sql
    run -0 compare --script sleep.sql --vary :ms=10,50 --fail-if-slower 10
    ratio_is 5
    "$PARTBENCH" diff --format csv before out >diff.csv
    same "$(csv diff.csv axis settings=:ms=50)" :ms
    holds "($(csv diff.csv ratio_change settings=:ms=50) * $(csv before/ratios.csv ratio) / $(ratios ratio) - 1) ^ 2 < 1e-8"
}

@test "two schemas are compared" {
    local ms
    for ms in 10 50; do
        echo "CREATE VIEW v AS SELECT pg_sleep($ms / 1000.0)::text;" >"takes$ms.sql"
    done
    echo 'SELECT * FROM v;' >view.sql
    bench --scheme takes10.sql,takes50.sql --script view.sql --compare scheme --parts 0 --clients 1 \
        --protocol simple --rounds 3 --time 0.3
    same "$(ratios scheme,axis,baseline)" 'takes50 scheme takes10'
    ratio_is 0.2
}

@test "two protocols are compared" {
    # Only the simple protocol has the value in the statement's text.
    echo "SELECT pg_sleep(CASE WHEN current_query() ~ '[\$][1]' THEN 0.01 ELSE :ms / 1000.0 END);" >told.sql
    compare --script told.sql --define ms=50 --protocol simple,extended --compare protocol
    same "$(ratios protocol,axis,baseline)" 'extended protocol simple'
    ratio_is 5
}

# bats test_tags=threads
@test "client counts are compared" {
    compare --script sleep.sql --define ms=30 --clients 1,5 --threads 2 --compare clients
    same "$(ratios clients,axis,baseline)" '5 clients 1'
    ratio_is 5
    same "$(csv out/samples.csv clients,threads round=1 | xargs)" '1 1 5 2'
}

@test "two builds with a setup, a script and a variable each are compared" {
    echo 'CREATE TABLE u AS SELECT 5 AS n;' >other.sql
    echo 'SELECT pg_sleep(n * :ms / 1000.0) FROM t;' >old.sql
    echo 'SELECT n, pg_sleep(n * :ms / 1000.0) FROM u;' >new.sql
    compare "${PAIR[@]}" --setup plain:table.sql --setup marked:other.sql --script plain:old.sql \
        --script marked:new.sql --define ms=50 --define marked:ms=2
    same "$(ratios workload,build,axis,baseline,withheld)" 'old-vs-new marked build plain '
    ratio_is 5
    same "$(summary ratio build=marked)" "$(ratios ratio)"
    contains "$(csv out/statements.csv sql build=marked)" 'FROM u'
}

@test "--vary reaches the building of tables, with a setting or a variable" {
    printf '%s\n' 'CREATE TABLE t AS SELECT generate_series(1, :n) AS n;' 'ANALYZE t;' >numbers.sql
    cat >check.sql <<'SQL'
SELECT 1 / (cardinality(histogram_bounds) - 1 = current_setting('default_statistics_target')::int
            AND (SELECT count(*) FROM t) = :n)::int
FROM pg_stats WHERE tablename = 't';
SQL
    compare --setup numbers.sql --script check.sql --rounds 1 --time 0.02 \
        --vary default_statistics_target=10,20 --vary :n=50,60
    same "$(summary status)" ok,ok,ok,ok
    lacks "$(cat out/*.csv)" 'never found a row'
}

@test "a value may have a space in it" {
    echo "SELECT 1 / (current_setting('transaction_isolation') = 'read committed')::int;" >check.sql
    run -3 compare --script check.sql --rounds 1 --time 0.02 \
        --vary 'default_transaction_isolation=read committed,repeatable read'
    same "$(summary settings,status)" \
        'default_transaction_isolation=read committed ok,default_transaction_isolation=repeatable read failed'
}

@test "the plain table is measured once, and has its row under each scheme" {
    bench --scheme hash,range --parts 0,4
    same "$(csv out/samples.csv scheme,round parts=0 | xargs)" 'hash 1 hash 2'
    same "$(summary status,tps scheme=range parts=0)" "$(summary status,tps scheme=hash parts=0)"
    same "$(ratios scheme,parts,axis,baseline,paired)" 'hash 4 parts 0 yes,range 4 parts 0 yes'
    same "$(csv out/samples.csv round | xargs)" '1 1 1 2 2 2'
}

@test "schemes that are compared with list get its rows, and others are warned of" {
    printf '%s\n' "SELECT 1 / (count(*) = 2000)::int FROM bench;" >few.sql
    local command=(env "TMPDIR=$WORK/tmp" "$PARTBENCH" run --build "plain=$PG_BIN" --out out --no-plots
        --time 0.1 --rounds 2 --workload ./few.sql --scheme 'hash,list' --parts 4)
    run -0 "${command[@]}" --compare scheme
    same "$(summary scheme,status)" 'hash ok,list ok'
    [[ $output != *'not comparable'* ]]
    run -0 "${command[@]}" --out other --dry-run
    contains "$(unfolded "$output")" 'list has 2000 rows and the other schemes 100000'
}

@test "a list that is too long for one partition is refused with the cure" {
    run -2 bench --scheme list --parts 1 --define rows=5000
    contains "$output" 'fewer rows, as with --define rows=500'
    run -0 bench --scheme list --parts 1 --define rows=500 --out fewer
}

@test "arms that do not fit in memory together go in blocks, each with the baseline" {
    # With this limit, each server may need half of the machine.
    compare --script sleep.sql --vary :ms=10,50,60 --memory-limit 100000GB --rounds 2
    same "$(csv out/samples.csv round,settings | xargs)" \
        '1 :ms=10 1 :ms=50 2 :ms=10 2 :ms=50 3 :ms=10 3 :ms=60 4 :ms=10 4 :ms=60'
    ratio_is 0.2 settings=:ms=50
    ratio_is 0.167 settings=:ms=60
}

@test "a comparison that was killed goes on with whole rounds" {
    # The third arm stops the run once samples.csv has a round.
    cat >held.sql <<SQL
SELECT (pg_stat_file('$WORK/out/samples.csv')).size > 1000 AS begun \\gset
\\if :arm = 3 and :begun
$(hold)
\\endif
SELECT 1;
SQL
    bench_start --script held.sql --vary :arm=1,2,3 --parts 0 --clients 1 --rounds 3
    await_hold
    bench_end 137 KILL
    cp out/samples.csv saved.csv
    touch marks/go
    run -0 bench --resume out
    same "$(head -n 4 out/samples.csv)" "$(<saved.csv)"
    same "$(csv out/samples.csv round | xargs)" '1 1 1 2 2 2 3 3 3'
    same "$(ratios settings,baseline,paired)" ':arm=2 1 yes,:arm=3 1 yes'
    run -2 bench --resume out --vary :arm=2,1,3
}
