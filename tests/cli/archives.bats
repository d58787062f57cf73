#!/usr/bin/env bats
# Dumps in pg_dump's other formats, and compressed ones.

bats_require_minimum_version 1.5.0
load common
load dump

setup_file() {
    server_start
    cd "$BATS_FILE_TMPDIR" || return
    dump_of shop <<<"CREATE TABLE t AS SELECT n, md5(n::text) FROM generate_series(1, 20000) AS n" | gzip >shop.sql.gz
    "$SERVER_BINDIR/pg_dump" -Fc -f shop.dump shop
    "$SERVER_BINDIR/pg_dump" -Fd -f shop.dir shop
    "$SERVER_BINDIR/pg_dump" -Ft -f shop.tar shop
}

teardown_file() {
    server_stop
}

setup() {
    work_open
    FILES=$BATS_FILE_TMPDIR
    checking '(SELECT count(*) FROM t) = 20000' >script.sql
}

teardown() {
    work_close
}

# bats test_tags=long
@test "each format loads, keeps its rows out of repeat/, and can be put back there" {
    local name
    for name in shop.dump shop.dir shop.tar shop.sql.gz; do
        run -0 bench_setup --setup "$FILES/$name" --script script.sql
        run -1 grep -r c4ca4238a0b9 out
        [[ $name == shop.dir || $name == *.gz ]] || continue
        cp -R "$FILES/$name" out/repeat
        PATH=$SERVER_BINDIR:$PATH run -0 out/repeat/run.sh
        contains "$output" 'tps = '
    done
    run -0 bench_setup --setup "$FILES/shop.dump" --script script.sql --dry-run
    contains "$output" 'with 0 sets of tables to build'
}

@test "one that is cut short, or packed twice, is refused" {
    local name
    for name in shop.dump shop.tar shop.sql.gz; do
        head -c 200000 "$FILES/$name" >"$name"
        run -2 bench_setup --setup "$name" --script script.sql
        contains "$output" "$name"
        contains "$output" 'it again'
    done
    gzip <"$FILES/shop.dump" >shop.dump.gz
    run -2 bench_setup --setup shop.dump.gz --script script.sql
    contains "$output" 'unpack it first'
}

@test "a missing extension is named with its cure" {
    echo 'CREATE EXTENSION no_such_extension;' >setup.sql
    run -2 bench_setup --setup setup.sql --script script.sql
    contains "$(unfolded "$output")" 'lacks the extension "no_such_extension". Install its package'
}

@test "--dry-run counts a setup's size" {
    { gzip -dc "$FILES/shop.sql.gz" | sed '/^\\\.$/,$d' | grep -v '^\\restrict' &&
        yes $'1\t0123456789012345678901234567890123456' | head -n 1000000 && echo '\.'; } >large.sql
    run -0 bench_setup --setup large.sql --script script.sql --dry-run
    contains "$output" 'Estimated disk: 126 MB more in the cache'
}
