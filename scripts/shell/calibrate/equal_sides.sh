# shellcheck shell=bash
# shellcheck disable=SC2154 # common.sh sets $work and $bin
# The rows of calibrate.sh that ask whether the two sides are equal in all but the change.

# Writes, rows drawn at random, and a mix with a rare slow transaction: 60 comparisons of twins.
row_equal() {
    local name rms held count repeat
    repeat="calibrate.repeat=$(seq -s , 20)"
    printf '%s\n' 'CREATE TABLE t AS SELECT x a, (random() * 1000)::int b, clock_timestamp() c' \
        'FROM generate_series(1, 20000) x;' 'CREATE INDEX ON t (b);' >"$work/random.sql"
    echo 'SELECT sum(a) FROM t WHERE b = 7;' >"$work/sum.sql"
    printf '%s\n' '\set b random(0, 1000)' 'UPDATE t SET a = a + 1 WHERE b = :b;' >"$work/write.sql"
    echo 'SELECT count(*), pg_sleep(0.005) FROM t;' >"$work/slow.sql"
    local options=(--time 0.6 --compare build --vary "$repeat")
    measure_twins writes "${options[@]}" --workload update --scheme hash --parts 100 --clients 4
    measure_twins random "${options[@]}" --setup "$work/random.sql" --script "$work/sum.sql" --tables each
    measure_twins mix "${options[@]}" --setup "$work/random.sql" --clients 3 \
        --script "$work/sum.sql@80" --script "$work/write.sql@19" --script "$work/slow.sql@1"
    for name in writes random mix; do
        columns "$name" b ratio ratio_lo ratio_hi | tee -a "$work/equal.txt" | truth_is_one >"$work/$name.txt"
    done
    read -r rms held count < <(truth_is_one <"$work/equal.txt")
    verdict "Intervals that hold 1, of $count: writes, random rows, a mix" "$held%" '90% or more' "$held >= 90"
    for name in writes random mix; do
        read -r rms held count <"$work/$name.txt"
        detail "$name: $held% of $count, with an RMS error of $rms%"
    done
}

# Auto-analyze is made costly. The truth is from pgbench, with each server alone.
row_background() {
    local setting ours truth tps=()
    cat >"$work/analyzed.sql" <<'SQL'
DROP TABLE IF EXISTS t;
CREATE OR REPLACE FUNCTION slow(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS
    'BEGIN FOR i IN 1..30000 LOOP n := n # i; END LOOP; RETURN n; END';
CREATE TABLE t (id int PRIMARY KEY, n int)
    WITH (autovacuum_analyze_threshold = 0, autovacuum_analyze_scale_factor = 0);
INSERT INTO t SELECT id, id FROM generate_series(1, 1000) AS id;
CREATE STATISTICS s ON (slow(n)) FROM t;
SQL
    printf '%s\n' '\set id random(1, 1000)' 'UPDATE t SET n = n + 1 WHERE id = :id;' >"$work/update.sql"
    for setting in off on; do
        stock_start one "autovacuum = $setting" 'autovacuum_naptime = 1'
        "$bin/psql" -X -q -h "$work/one" -f "$work/analyzed.sql" 2>/dev/null
        options=(-n -M prepared -h "$work/one" -c 2 -j 2 -f "$work/update.sql")
        "$bin/pgbench" "${options[@]}" -T 3 >/dev/null 2>&1
        tps+=("$("$bin/pgbench" "${options[@]}" -T 8 2>&1 | awk '/^tps = / { print $3 }')")
        stock_stop one
    done
    measure_twins background --setup "$work/analyzed.sql" --script "$work/update.sql" --time 8 \
        --set autovacuum_naptime=1 --set a:autovacuum=off
    ours=$(columns background b ratio) truth=$(calc %.2f "${tps[1]} / ${tps[0]}")
    verdict 'A costly auto-analyze, on over off' "$(calc %.2f "$ours")" "$truth within 0.2" "abs($ours - $truth) <= 0.2 && $ours < 0.9"
    detail "called $(columns background b verdict)"
}
