#!/usr/bin/env bats
# What a verdict holds for: the data, the buffers, and the network to a running server.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
}

teardown() {
    [[ -z ${PROXY_PID:-} ]] || kill "$PROXY_PID"
    server_stop
    work_close
}

@test "the data's size and the blocks read are measured, and the first lines give them" {
    echo 'CREATE TABLE t AS SELECT n FROM generate_series(1, 100000) n;' >table.sql
    echo 'SELECT count(*) FROM t;' >scan.sql
    run -0 bench --parts 0 --setup table.sql --script scan.sql --clients 1 --metric blocks-read \
        --build "large=$PG_BIN" --build "small=$PG_BIN" --set small:shared_buffers=1MB
    holds "$(summary data_bytes build=small) >= 443 * 8192 && $(summary data_bytes build=small) < 460 * 8192"
    holds "$(summary blocks_read build=small) > 300 && $(summary blocks_read build=small) < 460"
    same "$(summary blocks_read build=large)" 0
    contains "$(unfolded "$output")" 'of data, not all in the buffers'
    contains "$(unfolded "$output")" "The builds' answers agreed."
    same "$(summary round_trip_ms)" ,
}

@test "round trips to a distant server are counted, and its tps gets no verdict" {
    server_start
    "$BUILD/tools/delay_proxy" "$WORK/.s.PGSQL.5432" "$SERVER_DIR/.s.PGSQL.5432" 3 3>&- &
    PROXY_PID=$!
    eventually test -S "$WORK/.s.PGSQL.5432"
    local far="postgresql://postgres@/postgres?host=$WORK"
    echo 'CREATE TABLE t ();' >table.sql
    printf '%s\n' 'BEGIN;' 'SELECT pg_sleep(:ms / 1000.0);' 'COMMIT;' >three.sql
    printf '%s\n' '\startpipeline' 'SELECT 1;' 'SELECT 2;' '\endpipeline' >one.sql
    run -0 bench --parts 0 --setup table.sql --workload three.sql,one.sql --clients 1 \
        --build "a=$far" --build "b=$far" --define a:ms=2 --define b:ms=20
    same "$(summary round_trips)" 1,1,3,3
    holds "$(summary round_trip_ms build=a round_trips=3) >= 3"
    same "$(ratios verdict,withheld metric=tps)" 'undecided network,undecided network'
    contains "$(unfolded "$output")" "The verdicts are on the server's time"
}
