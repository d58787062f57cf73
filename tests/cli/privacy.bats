#!/usr/bin/env bats
# Each place where a user's input can hold a secret or a row gets a marker of its own, which starts
# with "zq_". None may reach the run's folder, but for the copies of SQL that the user wrote.
# repeat.bats has the markers for those, and for dumps.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
    cat >setup.sql <<'SQL'
CREATE TABLE people (id int, name text CHECK (name NOT LIKE '%bad'), UNIQUE (name))
    PARTITION BY LIST (name);
CREATE TABLE people_1 PARTITION OF people FOR VALUES IN ('zq_bound', 'zq_row', 'zq_failing bad');
INSERT INTO people VALUES (1, 'zq_bound'), (2, 'zq_row');
SQL
    echo 'SELECT 1;' >one.sql
}

teardown() {
    server_stop
    work_close
}

# Usage: holds_no_marker [FOLDER]. Also in what `partbench report` prints.
holds_no_marker() {
    local folder=${1:-out} format
    for format in text markdown json; do
        "$PARTBENCH" report "$folder" --out "$folder/again" --no-plots --format "$format" \
            >"$folder/printed.$format" || true
    done
    [ -s "$folder/printed.text" ]
    run -1 grep -ra --exclude='*.png' --exclude='file1-setup.sql' --exclude='script[0-9]*.sql' \
        --exclude='action[0-9]*.sql' zq_ "$folder"
}

manifest() {
    csv out/manifest.csv value "kind=$1" "name=$2" | paste -s -d ' ' -
}

@test "settings and variables show only harmless values, and arms stay apart" {
    cat >>setup.sql <<'SQL'
SELECT current_database() AS db \gset
ALTER DATABASE :"db" SET app.stored = 'zq_database';
ALTER ROLE CURRENT_USER SET app.of_role = 'zq_role';
ALTER SYSTEM SET cluster_name = 'zq_system';
SQL
    printf "app.settings.jwt = 'zq_config'\nsearch_path = 'public, zq_path'\nwal_level = logical\n" >my.conf
    cat >query.sql <<'SQL'
SELECT id AS :alias /* zq_comment */ FROM people WHERE name IN ('zq_literal', 'zq_row', ':key', $$zq_dollar$$)
    AND id < 7 AND now() > '2020-01-02' AND current_setting('app.mode') <> ':token';
SQL
    bench_command "${PAIR[@]}" --setup setup.sql --script query.sql --config my.conf --protocol simple \
        --set plain:app.side=zq_left --set marked:app.side=zq_right --set application_name=zq_name \
        --vary app.mode=zq_first,zq_second -D key=zq_define -D 'token=zq_ two words' -D alias=zq_alias \
        --set work_mem=5MB -D day=2024-02-29 --rounds 1
    run -0 "${BENCH[@]/--no-plots/--seed=1}" 3>&-
    [ -s out/ratios.svg ]
    holds_no_marker
    same "$(summary settings,build,status)" \
        'app.mode=***1 marked ok,app.mode=***1 plain ok,app.mode=***2 marked ok,app.mode=***2 plain ok'
    same "$(manifest setting app.side)" '***1 ***2'
    same "$(manifest setting app.settings.jwt)" '*** ***'
    same "$(manifest setting app.stored)" '*** ***'
    same "$(manifest setting wal_level) $(manifest setting work_mem)" 'logical logical 5MB 5MB'
    same "$(manifest variable day)" "'2024-02-29 '2024-02-29"
    contains "$(manifest run command)" "--vary 'app.mode=***1,***2'"
    contains "$(manifest statement 1)" "id < 7 AND now() > '2020-01-02'"
    contains "$(evidence plan text)" "people.name = ANY ('***'::text[])"
}

@test "a running server's own settings and its URI's parameters are hidden" {
    server_start -c log_line_prefix=zq_prefix -c cluster_name=zq_cluster -c search_path=public,zq_path \
        -c shared_buffers=20MB -c backtrace_functions=zq_refused
    sql 'CREATE ROLE guest LOGIN CREATEDB'
    printf 'backtrace_functions = other\nshared_buffers = 1GB\n' >my.conf
    run -0 bench --config my.conf --rounds 1 --build \
        "postgresql://guest:zq_word@/postgres?host=$SERVER_DIR&application_name=zq_app&options=-capp.k%3Dzq_option"
    holds_no_marker
    contains "$(csv out/manifest.csv value kind=warning)" 'backtrace_functions, shared_buffers = 20MB'
}

@test "errors and logs keep their cause, and lose the rows" {
    cat >>setup.sql <<'SQL'
CREATE FUNCTION refuse(who text) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    RAISE 'customer % with card 4111 1111 is over the limit', who
        USING ERRCODE = 'check_violation', DETAIL = 'zq_detail', HINT = 'zq_hint';
END $$;
SQL
    echo "INSERT INTO people VALUES (3, 'zq_failing bad');" >check.sql
    echo "INSERT INTO people SELECT 3, name FROM people;" >unique.sql
    echo "INSERT INTO people VALUES (3, 'zq_unrouted' || chr(10) || 'zq_line');" >route.sql
    echo "SELECT name::int FROM people;" >syntax.sql
    echo "SELECT refuse(name) FROM people;" >raise.sql
    printf 'SELECT min(name) AS name FROM people \\gset\n\\set n :name + 1\n' >variable.sql
    run -3 bench --setup setup.sql --workload check.sql,unique.sql,route.sql,syntax.sql,raise.sql,variable.sql \
        --clients 1
    contains "$output" 'customer zq_bound with card'
    holds_no_marker
    local all
    all=$(csv out/outcomes.csv message,log)
    contains "$all" 'new row for relation "people_1" violates check constraint "people_name_check"'
    contains "$all" 'Failing row contains (***).'
    contains "$all" 'Key (name)=(***) already exists.'
    contains "$all" 'Partition key of the failing row contains (name) = (***).'
    contains "$all" 'syntax.sql:1: invalid input syntax for type integer: "***" (SQLSTATE 22P02)'
    contains "$all" 'function refuse(text) line 2 at RAISE'
    lacks "$all" '4111 1111'
}

@test "so does the output of psql and pgbench" {
    cat >action.sql <<'SQL'
\echo zq_echo
DO $$ BEGIN RAISE NOTICE 'zq_notice'; END $$;
SELECT nothing FROM people WHERE name = 'zq_action';
SQL
    run -3 bench --setup setup.sql --script one.sql --during action.sql
    contains "$output" zq_action
    holds_no_marker
    contains "$(csv out/outcomes.csv message)" 'column "nothing" does not exist'

    echo 'SELECT name::int FROM people;' >syntax.sql
    run -3 bench --setup setup.sql --script syntax.sql --driver pgbench --out other
    holds_no_marker other
    contains "$(csv other/outcomes.csv message)" 'invalid input syntax for type integer'
}

@test "a crash keeps its signal and its statement" {
    echo "$(in_shell "kill -SEGV \$PPID # zq_shell");" >crash.sql
    run -3 bench --setup setup.sql --script crash.sql --clients 1
    holds_no_marker
    contains "$(csv out/outcomes.csv log)" 'was terminated by signal 11: Segmentation fault'
    contains "$(csv out/outcomes.csv log)" "running: COPY (SELECT WHERE false) TO PROGRAM '***'"
}

@test "differing answers show which values differ, and not the text in them" {
    cat >differ.sql <<'SQL'
SELECT min(name) AS first FROM people \gset
SELECT id, name, name || current_setting('deadlock_timeout') FROM people WHERE name = :first;
SQL
    run -0 bench "${PAIR[@]}" --setup setup.sql --script differ.sql
    holds_no_marker
    same "$(evidence answers values)" 'first = ***1'
    same "$(evidence answers baseline)" '1 row: (1, ***1, ***2)'
    same "$(evidence answers answer)" '1 row: (1, ***1, ***3)'
}

@test "the statements of a lock wait lose their literals" {
    echo "SELECT count(*) FROM people WHERE name = 'zq_waiter';" >waiter.sql
    echo "BEGIN; LOCK people; SELECT pg_sleep(0.3), 'zq_holder'; COMMIT;" >holder.sql
    run -0 bench --setup setup.sql --script waiter.sql --during holder.sql --rounds 1
    holds_no_marker
    contains "$(evidence load-wait statement)" "WHERE name = '***'"
}

# bats test_tags=long
@test "--resume notices a hidden value that changed, and asks for those that it lacks" {
    hold >hold.sql
    local own=(--setup setup.sql --script hold.sql --config my.conf)
    echo "app.jwt = 'zq_config'" >my.conf
    bench_start "${own[@]}" -D key=zq_define -D n=1 --vary :side=zq_left,zq_right
    await_hold
    bench_end 130 INT
    touch marks/go
    holds_no_marker
    cp -r out moved
    cp -r out elsewhere
    same "$(find "$PARTBENCH_CACHE" -maxdepth 1 -type f \( -name 'hidden-*' -o -name 'unfinished-*' \) -perm -004)" ''

    run -2 bench --resume moved
    contains "$(unfolded "$output")" "--define 'key=***' --vary ':side=***1,***2'"
    run -2 bench --resume moved --define key=zq_other --vary :side=zq_left,zq_right
    contains "$output" 'the value of a hidden setting, variable or string has changed'
    run -2 bench --resume moved --define key=zq_define --vary :side=zq_right,zq_left
    echo "app.jwt = 'zq_changed'" >my.conf
    run -2 bench --resume out
    contains "$output" 'the value of a hidden setting, variable or string has changed'

    # With other secrets the manifest's digests are the same, so none can be guessed from them.
    bench "${own[@]}" -D key=zq_other -D n=1 --vary :side=zq_a,zq_b --out other
    same "$(csv other/manifest.csv name,value kind=input)" "$(csv out/manifest.csv name,value kind=input)"
    contains "$("$PARTBENCH" diff other other)" 'The hidden values, shown as ***, may differ.'

    echo "app.jwt = 'zq_config'" >my.conf
    run -0 bench --resume out
    lacks "$output" 'hidden values'
    same "$(summary settings,status)" ':side=***1 ok,:side=***2 ok'
    holds_no_marker
    run -0 bench --resume elsewhere --vary :side=zq_left,zq_right --define key=zq_define
    contains "$(unfolded "$(<elsewhere/report.txt)")" 'nothing shows that its hidden values stayed the same'
    holds_no_marker elsewhere
}

@test "a report on a run that an earlier release saved holds none of its secrets" {
    cp -r "$BATS_TEST_DIRNAME/../fixtures/format-2/private" saved
    grep -q zq_ saved/manifest.csv
    run -0 "$PARTBENCH" report saved --out out
    lacks "$output" zq_
    run -1 grep -ra --exclude='*.png' zq_ out
    same "$(csv out/summary.csv settings,status workload=differ build=plain | paste -s -d , -)" \
        ':side=***1 ok,:side=***2 ok'
    run "$PARTBENCH" diff --format csv saved saved
    contains "$output" ':side=***1'
    lacks "$output" zq_
}
