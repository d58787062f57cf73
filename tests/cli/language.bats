#!/usr/bin/env bats
# Gives the same scripts to our ScriptState and to real pgbench. The server echoes each statement and
# its parameters to the client, so both traces show what was sent among the values of debug().
# LANGUAGE_SEED picks other scripts, and LANGUAGE_FACTOR multiplies their number.

load server

setup_file() {
    [[ $("$(pg_bindir)/pgbench" --version) =~ [0-9]+ ]]
    export PGBENCH_VERSION=${BASH_REMATCH[0]}
    server_start
}

teardown_file() {
    server_stop
}

setup() {
    ((PGBENCH_VERSION >= 15)) || skip "pgbench draws other random numbers before version 15"
    tools=$(cd "${BUILD:-build}/tools" && pwd)
    seed=${LANGUAGE_SEED:-1}
    cd "$BATS_TEST_TMPDIR" || return
}

# Prints a run's trace up to its error, whose wording is each program's own, and its exit status.
trace() {
    local status=0
    LC_ALL=C PGOPTIONS='-c log_statement=all -c client_min_messages=log' \
        "$@" >/dev/null 2>stderr || status=$?
    sed -e '/^[a-z_]*: error: /,$d' -e '/^pgbench: setting random seed/d' \
        -e 's/^LOG:  execute [^:]*:/LOG:  execute:/' stderr
    echo "exit $status"
}

# Usage: agree SCRIPT [OPTION]... Sets $outcome to the exit status that both gave.
agree() {
    local ours theirs
    theirs=$(trace "$SERVER_BINDIR/pgbench" -n -f "$@")
    ours=$(trace "$tools/language_trace" -n -f "$@")
    outcome=${ours##*exit }
    [[ $ours == "$theirs" ]] && return
    echo "pgbench (<) and partbench (>) disagree on: $*"
    cat "$1" stderr
    diff <(echo "$theirs") <(echo "$ours")
}

# Usage: agree_on_generated RULE COUNT [OPTION]... Counts the scripts by exit status in $outcomes.
agree_on_generated() {
    local i count=$(($2 * ${LANGUAGE_FACTOR:-1}))
    "$tools/language_cases" "$1" "$seed" "$count" .
    outcomes=(0 0 0)
    for ((i = 1; i <= count; i++)); do
        agree "$i.sql" -t 2 --random-seed=$((seed + i)) -D given=007 -D real=1e3 -D flag=of "${@:3}"
        outcomes[outcome]=$((outcomes[outcome] + 1))
    done
    echo "ran to the end, refused, failed on the way: ${outcomes[*]}"
}

@test "generated expressions give pgbench's values, draws and errors" {
    agree_on_generated E 80
    ((outcomes[0] >= 10 && outcomes[2] >= 10))
}

@test "jumbled tokens parse exactly when pgbench parses them" {
    agree_on_generated T 80
    ((outcomes[0] >= 5 && outcomes[1] >= 5 && outcomes[2] >= 5))
}

@test "generated scripts send pgbench's text under the simple protocol" {
    agree_on_generated S 40
    ((outcomes[0] >= 10))
}

@test "generated scripts send pgbench's text and parameters under the other protocols" {
    for protocol in extended prepared; do
        agree_on_generated P 20 -M "$protocol"
        ((outcomes[0] >= 5))
    done
}

@test "the text of a variable reads as it does in pgbench" {
    printf '%s\n' '\set x debug(:v)' "SELECT ':v :x';" >text.sql
    for value in t YES on o of n nul NULL ' 12' '12 ' +5 - 1e3 0x10 inf nan 99999999999999999999; do
        agree text.sql -t 1 -D "v=$value"
    done
}

@test "with one seed, weighted scripts and several clients leave the same rows" {
    sql 'CREATE TABLE drawn (driver text, client int, script int, key bigint, hashed bigint)'
    for script in 1 2 3; do
        printf '%s\n' "\\set key random_zipfian(1, 100000, 1.$script) + random(1, 1000)" \
            '\set hashed hash(:key)' \
            "INSERT INTO drawn VALUES (:driver, :client_id, $script, :key, :hashed);" >"$script.sql"
    done
    options=(-n -c 3 -j 3 -t 100 -M prepared --random-seed="$seed" -f 1.sql@5 -f 2.sql@0 -f 3.sql@2)
    "$SERVER_BINDIR/pgbench" "${options[@]}" -D driver=theirs
    "$tools/language_trace" "${options[@]}" -D driver=ours

    rows='SELECT client, script, key, hashed FROM drawn WHERE driver ='
    [[ $(sql "$rows 'ours' ORDER BY 1, 2, 3") == "$(sql "$rows 'theirs' ORDER BY 1, 2, 3")" ]]
    [[ $(sql 'SELECT count(*), count(DISTINCT script) FROM drawn') == '600|2' ]]
}

@test "what we refuse before the run, pgbench cannot run either" {
    for script in '' '\if 1' '\else' '\gset' '\set 1a 1' '\sleep 1.5' '\sleep 1 h' '\nosuch' \
        '\setrandom a 1 2' "SELECT 'a;" 'SELECT (1;' 'SELECT 1 /*' '\endpipeline' \
        $'\\startpipeline\nSELECT 1;' $'\\startpipeline\nSELECT 1 AS a \\gset\n\\endpipeline' \
        "SELECT $(printf ':scale::int + %.0s' {1..256}) 1" \
        "\\set a least($(printf '1, %.0s' {1..16}) 1)"; do
        printf '%s\n' "$script" | tee bad.sql
        [[ $(trace "$tools/language_trace" -M extended -f bad.sql) == 'exit 1' ]]
        [[ $(trace "$SERVER_BINDIR/pgbench" -n -t 1 -M extended -f bad.sql) != *'exit 0' ]]
    done
}
