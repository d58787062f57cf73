# shellcheck shell=bash
# What the tests of `partbench run` share.

load server

# One cache for the whole suite, so that tables are built once.
export PARTBENCH_CACHE=${PARTBENCH_CACHE:-$BATS_SUITE_TMPDIR/cache}
