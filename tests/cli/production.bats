#!/usr/bin/env bats
# --production, and a postgresql.conf from a large machine.

bats_require_minimum_version 1.5.0
load common
load dump

setup() {
    work_open
    # It needs a disk.
    DISK=$(mktemp -d /var/tmp/partbench-test.XXXXXX)
    chmod 777 "$DISK"
    rmdir tmp
    ln -s "$DISK" tmp
    # 4096 blocks with one row each, and no index.
    echo "CREATE TABLE t WITH (fillfactor = 10) AS SELECT repeat('x', 700) FROM generate_series(1, 4096);" >setup.sql
    printf '%s\n' '\set block random(0, 4095)' "SELECT FROM t WHERE ctid = ('(' || :block || ',1)')::tid;" >script.sql
}

teardown() {
    work_close
    rm -rf "$DISK"
}

# With buffers for a third of the blocks, two thirds of random reads miss.
check_a_third() {
    run -0 bench_setup --setup setup.sql --script script.sql --production 300GB:100GB --time 0.4 "$@"
    holds "$(summary blocks_read) > 0.6 && $(summary blocks_read) < 0.76"
    contains "$(unfolded "$output")" 'Memory was scaled as 300GB:100GB, to 11 MB.'
}

@test "from release 16, buffers are in proportion and direct I/O is on" {
    needs_releases 18
    check_a_third --build release:18
    same "$(csv out/manifest.csv value name=debug_io_direct)" data
}

# bats test_tags=long
@test "before that, each block that is read comes from the disk" {
    [[ -r /proc/self/io ]] || skip 'this system does not count reads'
    needs_releases 12
    cat >>script.sql <<'SQL'
\if random(1, 300) = 1
SELECT 1 / (substring(pg_read_file('/proc/self/io', 0, 999) FROM 'read_bytes: (\d+)')::numeric >
    0.5 * substring(pg_read_file('/proc/self/io', 0, 999) FROM 'rchar: (\d+)')::numeric)::int;
\endif
SQL
    check_a_third --build release:12
}

# bats test_tags=long
@test "the warm-up does not let inserts outgrow the sample" {
    echo "INSERT INTO t SELECT repeat('x', 700) FROM generate_series(1, 2);" >insert.sql
    run -0 bench_setup --setup setup.sql --script script.sql@20 --script insert.sql --production 300GB:290GB
    holds "$(summary data_bytes) < 1.06 * 4096 * 8192"
}

@test "what cannot be scaled is refused, with the size that would do" {
    run -2 bench_setup --setup setup.sql --script script.sql --production 400GB:20GB
    contains "$(unfolded "$output")" 'the sample is too small to scale: its 32 MB would get'
    contains "$(unfolded "$output")" 'at least 160 MB of tables and indexes, which is 5.0 times its rows'
    run -2 bench_setup --setup setup.sql --script script.sql --production 400:64
    contains "$output" 'as in 400GB:64GB'
    run -2 bench_setup --setup setup.sql --script script.sql --production 4GB:2GB --set shared_buffers=1GB
    contains "$output" 'chooses shared_buffers itself'
}

@test "a large machine's postgresql.conf starts here" {
    printf '%s\n' 'shared_buffers = 4000GB' 'huge_pages = on' 'work_mem = 9MB' >large.conf
    checking "current_setting('work_mem') = '9MB'" >script.sql
    run -0 bench_setup --setup setup.sql --script script.sql --config large.conf
    contains "$(unfolded "$output")" '--config is for a larger machine, so shared_buffers is'
}
