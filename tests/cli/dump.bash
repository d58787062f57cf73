# shellcheck shell=bash
# What the tests that start from a dump share. Load common first.

# Usage: dump_of NAME [PG_DUMP_OPTION]... Runs SQL from its input in a new database, and dumps that.
dump_of() {
    sql "CREATE DATABASE $1"
    "$SERVER_BINDIR/psql" -X -q -v ON_ERROR_STOP=1 -o /dev/null -d "$1"
    "$SERVER_BINDIR/pg_dump" "${@:2}" "$1"
}

# Usage: checking CONDITION... Prints a script that fails unless each is true.
checking() {
    local condition
    for condition; do
        echo "DO \$check\$ BEGIN ASSERT $condition, \$text\$$condition\$text\$; END \$check\$;"
    done
}

# As bench, without a partition count or a variable of its own, and with one round of one client.
bench_setup() {
    rm -rf out
    local build=(--build "plain=$PG_BIN")
    [[ " $* " != *' --build '* ]] || build=()
    TMPDIR=$WORK/tmp "$PARTBENCH" run --time 0.03 --rounds 1 --clients 1 --no-plots --out out \
        "${build[@]}" "$@" 3>&-
}

# Usage: manifest KIND. Prints the values of that section, one to a line.
manifest() {
    csv out/manifest.csv value "kind=$1"
}
