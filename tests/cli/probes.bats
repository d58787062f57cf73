#!/usr/bin/env bats
# The catalogue of probes, on a few partitions. PROBE_PARTS gives another count.

bats_require_minimum_version 1.5.0
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    # shellcheck source=../../scripts/shell/calibrate/probes.sh
    source "$BATS_TEST_DIRNAME/../../scripts/shell/calibrate/probes.sh"
}

teardown() {
    server_stop
}

# Prints the definitions and rows of every database, in no order. Each dump has a key of its own.
contents() {
    "$SERVER_BINDIR/pg_dumpall" | grep -v '^\\\(un\)\{0,1\}restrict ' | sort
}

@test "every probe is short and opens with what it does, and every setup is used" {
    same "$(awk 'FNR == 1 && !/^-- [A-Z].*[.]$/ || FNR > 14 { print FILENAME }' "$probes"/*.sql)" ''
    same "$(sed -n 's/^--# setup: \(.*\)/\1.sql/p' "$probes"/*.sql | sort -u)" "$(ls "$probes/setups")"
}

# bats test_tags=long
@test "every probe runs, and leaves the rows and the definitions as they were" {
    server_start -c max_locks_per_transaction=1000 -c autovacuum=off -c jit=off
    # shellcheck disable=SC2034,SC2153 # for probes.sh, from common.bash
    bin=$SERVER_BINDIR partbench=$PARTBENCH
    probes_set_up "${PROBE_PARTS:-4}"
    contents >before
    probes_run "${PROBE_PARTS:-4}" >ran
    (($(wc -l <ran) >= $(grep -L '^--# since' "$probes"/*.sql | wc -l)))
    contents | diff before -
}
