# shellcheck shell=bash
# The row "users": cases in which a tidier server than the user's would give another ratio.
# shellcheck disable=SC2154 # common.sh sets $work and $bin

# Divides the rows and the seconds, to try the row itself.
users_divisor=${CALIBRATE_DIVISOR:-1}

users_sql() {
    "$bin/psql" -X -q -At -h "$work/users" -v ON_ERROR_STOP=1 "$@"
}

# What initdb makes, but that autovacuum comes sooner and the buffers hold every table four times.
users_start() {
    local home=$work/users
    mkdir "$home"
    ((EUID != 0)) || chown "${PARTBENCH_USER:-nobody}" "$home"
    as_owner "$bin/initdb" -N -A trust -U partbench -E UTF8 -D "$home/data" >/dev/null
    printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$home'" \
        'autovacuum_naptime = 1s' 'shared_buffers = 1GB' >>"$home/data/postgresql.conf"
    as_owner "$bin/pg_ctl" start -w -D "$home/data" -l "$home/log" >/dev/null
}

users_await_autovacuum() {
    local quiet=0
    while ((quiet < 12)); do
        sleep 0.25
        quiet=$(($(users_sql -c "SELECT count(*) FROM pg_stat_activity
            WHERE backend_type = 'autovacuum worker' AND query <> ''") > 0 ? 0 : quiet + 1))
    done
}

# users_case NAME SECONDS SETUP_A SETUP_B SCRIPT_A SCRIPT_B [ROLE] [CREATE_DATABASE_OPTIONS]
users_case() {
    local name=$1 seconds=$((($2 + users_divisor - 1) / users_divisor)) role=${7:-} side ours withheld
    local files=$work/users-$1 theirs
    printf '%s\n' "$3" >"$files-a.sql"
    printf '%s\n' "$4" >"$files-b.sql"
    printf '%s\n' "$5" >"$files-a.script"
    printf '%s\n' "$6" >"$files-b.script"
    measure_twins "users-$name" --setup "a:$files-a.sql" --setup "b:$files-b.sql" --clients 1 \
        --script "a:$files-a.script" --script "b:$files-b.script" --protocol simple \
        --time "$((2 * seconds))" --rounds 3 ${role:+--role "$role"}
    read -r ours withheld < <(csv "$work/users-$name/ratios.csv" ratio,withheld)

    for side in a b; do
        users_sql -c "CREATE DATABASE $side TEMPLATE template0 ${8:-}"
        users_sql -d "$side" -o /dev/null -f "$files-$side.sql"
    done
    users_await_autovacuum
    users_sql -c CHECKPOINT
    # The first two turns are the warm-up.
    theirs=$(for side in a b a b b a; do
        PGUSER=${role:-partbench} "$bin/pgbench" -n -h "$work/users" -T "$(((seconds + 1) / 2))" \
            -f "$files-$side.script" "$side" 2>&1 | awk -v side="$side" '/^tps = / { tps = $3 } END { print side, tps }'
    done | awk 'NR > 2 { sum[$1] += $2 } END { print sum["b"] / sum["a"] }')
    users_sql -c 'DROP DATABASE a' -c 'DROP DATABASE b'
    verdict "$name: our ratio over pgbench's" "$(calc %.2f "$ours / $theirs")" 'within 25%' \
        "abs($ours / $theirs - 1) <= 0.25 || \"$withheld\" == \"no-collation\""
    detail "Ours is $ours${withheld:+, withheld as $withheld}, and pgbench's $theirs."
}

# users_table ROWS PARTITIONS
users_table() {
    if (($2 == 0)); then
        echo 'CREATE TABLE t (a int, b int);'
    else
        echo "CREATE TABLE t (a int, b int) PARTITION BY HASH (a);
            SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES WITH (MODULUS $2, REMAINDER %s)', n, n)
            FROM generate_series(0, $2 - 1) AS n \\gexec"
    fi
    echo "INSERT INTO t SELECT n, n % 1000 FROM generate_series(1, $(($1 / users_divisor))) AS n;"
}

row_users() {
    local setup script locale="LC_COLLATE 'en_US.UTF-8'"
    users_start
    # The filter takes the plan's cost past jit_above_cost, and is compiled for each partition.
    script='SELECT sum(b) FROM t WHERE a % 7 <> b % 5;'
    users_case jit 8 "$(users_table 7000000 0)" "$(users_table 7000000 400)" "$script" "$script"
    script='SELECT sum(b) FROM t;'
    users_case ring 3 "$(users_table 1600000 0)" "$(users_table 1600000 8)" "$script" "$script"

    setup="$(users_table 200000 0 | sed '1s/;/ WITH (autovacuum_enabled = false);/')
        CREATE INDEX ON t (a); VACUUM ANALYZE t;"
    script='SELECT count(*) FROM t WHERE a BETWEEN 1 AND 2000;'
    users_case dead-rows 2 "$setup" "$setup UPDATE t SET b = b + 1;" "$script" "$script"

    setup="$(users_table 200000 8) CREATE INDEX ON t (a); CREATE INDEX ON t (b);"
    # Without the parent's statistics the first join seems large, so the second reads all of z.
    script='SELECT count(*) FROM t x JOIN t y ON y.a = x.a JOIN t z ON z.a = y.b WHERE x.a BETWEEN 1 AND 20;'
    users_case parent 2 "$setup ANALYZE t;" "$setup" "$script" "$script"

    setup="-- PostgreSQL database dump
CREATE TABLE t AS SELECT md5(n::text) AS a FROM generate_series(1, $((200000 / users_divisor))) AS n;
CREATE INDEX ON t (a);"
    locale -a | grep -qi '^en_US.utf' || locale="LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"
    users_case collation 2 "$setup" "$setup" "SELECT count(*) FROM t WHERE a BETWEEN 'abc' AND 'abd';" \
        "SELECT count(*) FROM t WHERE a LIKE 'abc%';" '' "$locale"

    setup="$(users_table 200000 0) CREATE INDEX ON t (abs(a));
        SELECT 'CREATE ROLE app LOGIN' WHERE to_regrole('app') IS NULL \\gexec
        GRANT SELECT ON t TO app; CREATE POLICY some_rows ON t USING (b >= 0);"
    script='SELECT b FROM t WHERE abs(a) = 7;'
    users_case policy 2 "$setup" "$setup ALTER TABLE t ENABLE ROW LEVEL SECURITY;" "$script" "$script" app
    stock_stop users
}
