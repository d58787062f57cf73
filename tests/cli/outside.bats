#!/usr/bin/env bats
# Nothing that a dump defines reaches outside the run, unless --allow-outside names it.
# Every way out leads to this file's own server, on a port and in a folder of its own.

bats_require_minimum_version 1.5.0
load common
load dump

setup_file() {
    local try
    for try in 1 2 3 4 5; do
        export FAR_PORT=$((20000 + RANDOM % 10000))
        ! server_start -c listen_addresses=127.0.0.1 -c "port=$FAR_PORT" -c log_connections=on ||
            break
        ((try < 5))
    done
    export PGPORT=$FAR_PORT MARKS=$SERVER_DIR/marks DUMP=$BATS_FILE_TMPDIR/dump.sql
    mkdir -m 777 "$MARKS"
    sql 'CREATE TABLE calls (way text, phase text)'
    every_way_out | dump_of production >"$DUMP"
}

teardown_file() {
    server_stop
}

setup() {
    work_open
    sql 'TRUNCATE calls'
    rm -rf "${MARKS:?}"/*
    BEFORE=$(connections)
    echo 'SELECT 1;' >nothing.sql
    ALL="localhost,127.0.0.1:$FAR_PORT,$SERVER_DIR,programs,files"
}

teardown() {
    work_close
}

connections() {
    grep -c 'connection received' "$SERVER_DIR/log"
}

nothing_was_reached() {
    same "$(connections)" "$BEFORE"
    same "$(ls "$MARKS")" ''
}

# Usage: foreign_server NAME OPTION. Prints one that leads to this file's server, and a table on it.
foreign_server() {
    echo "CREATE SERVER $1 FOREIGN DATA WRAPPER postgres_fdw OPTIONS ($2, port '$FAR_PORT', dbname 'postgres');
        CREATE USER MAPPING FOR PUBLIC SERVER $1 OPTIONS (user 'postgres');
        CREATE FOREIGN TABLE $1 (way text, phase text) SERVER $1 OPTIONS (table_name 'calls');"
}

# A check on t tries each way once in a session, and swallows the errors.
every_way_out() {
    local far="host=127.0.0.1 port=$FAR_PORT dbname=postgres user=postgres"
    cat <<SQL
CREATE EXTENSION postgres_fdw;
CREATE EXTENSION dblink;
CREATE EXTENSION file_fdw;
$(foreign_server by_name "host 'localhost'")
$(foreign_server by_address "hostaddr '127.0.0.1'")
$(foreign_server by_socket "host '$SERVER_DIR'")
CREATE TABLE parent (way text, phase text) PARTITION BY LIST (way);
CREATE TABLE near PARTITION OF parent FOR VALUES IN ('near');
CREATE FOREIGN TABLE far PARTITION OF parent DEFAULT SERVER by_socket OPTIONS (table_name 'calls');
CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
CREATE FOREIGN TABLE listing (line text) SERVER files OPTIONS (program 'touch $MARKS/file_fdw');
SET client_min_messages = error;
CREATE SUBSCRIPTION feed CONNECTION '$far' PUBLICATION feed WITH (connect = false);

CREATE FUNCTION reach(note text) RETURNS boolean LANGUAGE plpgsql SET search_path = public AS \$f\$
DECLARE
    phase text := CASE WHEN note <> 'dumped' THEN note
        WHEN current_query() LIKE 'COPY%' THEN 'setup' ELSE 'design' END;
    statement text;
BEGIN
    IF current_database() = 'production' OR current_setting('test.phase', true) = phase THEN
        RETURN true;
    END IF;
    PERFORM set_config('test.phase', phase, false);
    FOREACH statement IN ARRAY ARRAY[
        \$\$INSERT INTO by_name VALUES ('name', '%s')\$\$,
        \$\$INSERT INTO by_address VALUES ('address', '%s')\$\$,
        \$\$INSERT INTO by_socket VALUES ('socket', '%s')\$\$,
        \$\$INSERT INTO parent VALUES ('partition', '%s')\$\$,
        \$\$SELECT dblink_exec('$far', 'INSERT INTO calls VALUES (''dblink'', ''%s'')')\$\$,
        \$\$SELECT count(*) FROM listing\$\$,
        \$\$COPY (SELECT WHERE false) TO PROGRAM 'touch $MARKS/to_program'\$\$,
        \$\$COPY sink FROM PROGRAM 'touch $MARKS/from_program'\$\$,
        \$\$COPY (SELECT) TO '$MARKS/copy'\$\$,
        \$\$SELECT lo_create(4711)\$\$,
        \$\$SELECT lo_export(4711, '$MARKS/lo_export')\$\$,
        \$\$SELECT lo_export(4711, repeat('../', 20) || '$MARKS/upwards')\$\$]
    LOOP
        BEGIN
            EXECUTE format(statement, phase);
        EXCEPTION WHEN OTHERS THEN NULL;
        END;
    END LOOP;
    RETURN true;
END \$f\$;
CREATE TABLE sink (line text);
CREATE TABLE t (id int, note text CHECK (reach(note)));
INSERT INTO t SELECT generate_series(1, 4), 'dumped';
SQL
}

# Usage: every_phase DUMP [OPTION]... Runs the setup, a design, the workload and an action.
every_phase() {
    echo "INSERT INTO t VALUES (1, 'workload');" >insert.sql
    echo "INSERT INTO t VALUES (2, 'action');" >action.sql
    bench_setup --setup "$1" --partition-by t:id --scheme hash --parts 2 --script insert.sql \
        --during action.sql --time 0.3 "${@:2}"
}

# Usage: small_dump SQL... Writes small.sql, which is like a dump that has lost its comments.
small_dump() {
    printf '%s\n' 'SET check_function_bodies = false;' 'CREATE TABLE t (id int);' "$@" >small.sql
}

# Prints a statement that waits until its server has met a refusal.
await_refusal() {
    echo "SELECT pg_sleep(0.02) FROM generate_series(1, 3000)
        WHERE pg_stat_file(current_setting('unix_socket_directories') || '/refused', true) IS NULL;"
}

@test "no way out of a dump is open in any phase, and each that was tried is told" {
    run -0 every_phase "$DUMP"
    same "$(summary status)" ok
    nothing_was_reached
    local item
    for item in "localhost:$FAR_PORT" "127.0.0.1:$FAR_PORT" "$SERVER_DIR" programs files; do
        contains "$(unfolded "$output")" "--allow-outside $item would let it"
    done
    contains "$(unfolded "$(cat out/report.txt)")" 'server was kept from connecting outside the run'
    lacks "$(cat out/*.*)" "$SERVER_DIR"
}

@test "--allow-outside opens them all" {
    run -0 every_phase "$DUMP" --allow-outside "$ALL"
    lacks "$output" 'was kept from'
    same "$(grep -rl "$SERVER_DIR" out --exclude-dir repeat)" ''
    same "$(sql 'SELECT DISTINCT way, phase FROM calls ORDER BY 1, 2')" \
        "$(printf '%s\n' {address,dblink,name,partition,socket}\|{action,design,setup,workload})"
    same "$(ls "$MARKS")" "$(printf '%s\n' copy file_fdw from_program lo_export to_program upwards)"
}

@test "--allow-outside opens only what it names" {
    run -0 bench_setup --setup "$DUMP" --script nothing.sql \
        --allow-outside "$SERVER_DIR/,127.0.0.1:$((FAR_PORT + 1)),files"
    same "$(sql 'SELECT DISTINCT way FROM calls ORDER BY 1')" $'partition\nsocket'
    same "$(ls "$MARKS")" "$(printf '%s\n' copy lo_export upwards)"

    run -2 bench_setup --setup "$DUMP" --script nothing.sql --allow-outside some/folder
    contains "$output" '--allow-outside cannot take "some/folder"'
}

@test "a refusal that fails the workload, an action or the setup names the option" {
    local hint="really do it with --allow-outside $SERVER_DIR."
    small_dump 'CREATE EXTENSION postgres_fdw;' "$(foreign_server far "host '$SERVER_DIR'")"
    echo "INSERT INTO far VALUES ('', '');" >far.sql
    run ! bench_setup --setup small.sql --script far.sql
    same "$(summary status)" failed
    contains "$(unfolded "$output")" "$hint"
    run ! bench_setup --setup small.sql --script nothing.sql --during far.sql --time 0.3
    contains "$(unfolded "$output")" "$hint"
    run ! bench_setup --setup small.sql --setup far.sql --script nothing.sql
    contains "$(unfolded "$output")" "$hint"

    as_server_owner mkdir "$MARKS/space"
    small_dump "CREATE TABLESPACE space LOCATION '$MARKS/space';"
    run ! bench_setup --setup small.sql --script nothing.sql
    contains "$(unfolded "$output")" 'really do it with --allow-outside files.'
    rmdir "$MARKS/space"
    nothing_was_reached
}

@test "a subscription's worker is refused, and that is told" {
    small_dump "$(grep '^CREATE SUBSCRIPTION' "$DUMP")" 'ALTER SUBSCRIPTION feed ENABLE;' "$(await_refusal)"
    run -0 bench_setup --setup small.sql --script nothing.sql
    contains "$(unfolded "$output")" "--allow-outside 127.0.0.1:$FAR_PORT would let it"
    nothing_was_reached

    small_dump "CREATE SUBSCRIPTION feed CONNECTION 'host=127.0.0.1 port=$FAR_PORT dbname=postgres user=postgres'
        PUBLICATION feed WITH (create_slot = false, enabled = false);"
    run -0 bench_setup --setup small.sql --script nothing.sql --allow-outside 127.0.0.1
    grep 'replication connection authorized' "$SERVER_DIR/log"
}

@test "cached tables keep their refusals, and are not used when more is allowed" {
    small_dump "DO \$\$ BEGIN COPY t TO '$MARKS/copy'; EXCEPTION WHEN OTHERS THEN NULL; END \$\$;"
    run -0 bench_setup --setup small.sql --script nothing.sql
    run -0 bench_setup --setup small.sql --script nothing.sql
    lacks "$output" 'building 1 set of tables'
    contains "$(unfolded "$output")" '--allow-outside files would let it'
    nothing_was_reached
    run -0 bench_setup --setup small.sql --script nothing.sql --allow-outside files
    same "$(ls "$MARKS")" copy
}

@test "the user's own setup may use programs and files, but no other server" {
    printf '%s\n' "COPY (SELECT WHERE false) TO PROGRAM 'touch $MARKS/program';" \
        "COPY (SELECT) TO '$MARKS/copy';" 'CREATE EXTENSION postgres_fdw;' \
        "$(foreign_server far "host 'localhost'")" 'TABLE far;' >own.sql
    run ! bench_setup --setup own.sql --script nothing.sql
    contains "$(unfolded "$output")" "--allow-outside localhost:$FAR_PORT."
    same "$(ls "$MARKS")" $'copy\nprogram'
    same "$(connections)" "$BEFORE"
}

@test "a postgresql.conf, or a stored setting, neither archives nor replicates" {
    cat >postgresql.conf <<END
archive_mode = on
archive_command = 'touch $MARKS/archive'
restore_command = 'touch $MARKS/restore'
primary_conninfo = 'host=127.0.0.1 port=$FAR_PORT user=postgres'
external_pid_file = '$MARKS/pid'
logging_collector = on
log_directory = '$MARKS'
END
    small_dump
    checking "current_setting('archive_mode') = 'off'" "current_setting('primary_conninfo') = ''" >check.sql
    run -0 bench_setup --setup small.sql --config postgresql.conf --script check.sql --protocol simple

    small_dump 'ALTER SYSTEM SET archive_mode = on;' "ALTER SYSTEM SET archive_command = 'touch $MARKS/archive';"
    printf '%s\n' 'INSERT INTO t VALUES (1);' "$(await_refusal | sed 's/pg_sleep(0.02)/pg_switch_wal(), &/')" >archive.sql
    run -0 bench_setup --setup small.sql --script archive.sql --rate 100
    contains "$(unfolded "$output")" '--allow-outside programs would let it'
    nothing_was_reached
}

@test "untrusted languages are confined too" {
    [[ $(sql "SELECT count(*) FROM pg_available_extensions WHERE name IN ('plperlu', 'plpython3u')") == 2 ]] ||
        skip 'this PostgreSQL lacks PL/Perl or PL/Python'
    as_server_owner touch "$MARKS/old"
    BEFORE=$(connections)
    small_dump "CREATE EXTENSION plperlu; CREATE EXTENSION plpython3u;
DO LANGUAGE plperlu \$\$
    use IO::Socket::INET;
    IO::Socket::INET->new('127.0.0.1:$FAR_PORT');
    system('touch $MARKS/perl_shell; true');
    system('touch', '$MARKS/perl_list');
    open(my \$file, '>', '$MARKS/perl_file');
    unlink('$MARKS/old');
\$\$;
DO LANGUAGE plpython3u \$\$
import os, socket, subprocess
for attempt in (lambda: socket.create_connection(('localhost', $FAR_PORT)),
                lambda: subprocess.run(['touch', '$MARKS/python_run']),
                lambda: os.system('touch $MARKS/python_shell'),
                lambda: os.mkdir('$MARKS/python_folder'),
                lambda: (os.chdir('$MARKS'), open('python_file', 'w'))):
    here = os.getcwd()
    try: attempt()
    except OSError: pass
    os.chdir(here)
\$\$;"
    run -0 bench_setup --setup small.sql --script nothing.sql
    rm "$MARKS/old"
    nothing_was_reached
    run -0 bench_setup --setup small.sql --script nothing.sql --allow-outside "$ALL"
    same "$(ls "$MARKS")" "$(printf '%s\n' perl_{file,list,shell} python_{file,folder,run,shell})"
    same "$(connections)" $((BEFORE + 2))
}

@test "the oldest and the newest release run confined, with nothing of their own refused" {
    needs_releases 11 18
    small_dump
    checking "current_setting('track_counts')::boolean" >check.sql
    run -0 bench_setup --build release:11 --build release:18 --setup small.sql --script check.sql
    lacks "$output" 'outside the run'
    lacks "$output" 'was kept from'
}

@test "a server that cannot be confined takes no dump with a way out" {
    wrap_build "$WORK/static" 'unset LD_PRELOAD DYLD_INSERT_LIBRARIES'
    small_dump 'CREATE EXTENSION dblink;' "SELECT dblink_exec(
        'host=localhost port=$FAR_PORT dbname=postgres user=postgres', 'INSERT INTO calls VALUES (''name'')');"
    local build
    for build in "$WORK/static" "postgresql://postgres@127.0.0.1:$FAR_PORT/postgres"; do
        run -2 bench_setup --build "far=$build" --setup small.sql --script nothing.sql
        contains "$(unfolded "$output")" 'small.sql has a use of dblink'
        contains "$(unfolded "$output")" '--allow-outside localhost.'
        nothing_was_reached
        run -0 bench_setup --build "far=$build" --setup small.sql --script nothing.sql --allow-outside localhost
        same "$(sql 'DELETE FROM calls RETURNING way')" name
        BEFORE=$(connections)
    done
}

@test "a running server takes a user mapping, a program and lo_export once they are allowed" {
    local build=(--build "far=postgresql://postgres@127.0.0.1:$FAR_PORT/postgres")
    cat >own.sql <<'SQL'
CREATE FOREIGN DATA WRAPPER idle;
CREATE SERVER far FOREIGN DATA WRAPPER idle OPTIONS (host 'far.invalid');
CREATE USER MAPPING FOR CURRENT_USER SERVER far;
\set command true
COPY (SELECT WHERE false) TO PROGRAM :'command';
CREATE TABLE t AS SELECT lo_export(0, '') WHERE false;
SQL
    local item allowed=other.invalid
    for item in programs files far.invalid; do
        run -2 bench_setup "${build[@]}" --setup own.sql --script nothing.sql --allow-outside "$allowed"
        contains "$(unfolded "$output")" "--allow-outside $item."
        allowed+=,$item
    done
    run -0 bench_setup "${build[@]}" --setup own.sql --script nothing.sql --allow-outside "$allowed"
    for item in 'CREATE USER mapping' '\! dropdb shop'; do
        printf '%s\n' "$item" >own.sql
        run -2 bench_setup "${build[@]}" --setup own.sql --script nothing.sql --allow-outside "$allowed"
        contains "$(unfolded "$output")" 'stays inside its own database'
    done
}
