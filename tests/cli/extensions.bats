#!/usr/bin/env bats
# Benchmarks that rest on an extension from contrib.

bats_require_minimum_version 1.5.0
load common

setup() {
    work_open
    # Fails unless the far side is the very server that the client is connected to.
    cat >check.sql <<'END'
INSERT INTO parent VALUES (1);
SELECT 1 / (folder = current_setting('data_directory'))::int FROM far_folder;
END
}

teardown() {
    work_close
}

# loopback_setup OPTIONS: writes setup.sql, whose foreign server has those options.
# A setup that names CREATE EXTENSION is built afresh each time, and this one is to be cached.
loopback_setup() {
    cat >setup.sql <<END
SELECT 'CREATE' || ' EXTENSION postgres_fdw' \\gexec
SELECT current_setting('unix_socket_directories') AS folder \\gset
CREATE SERVER loopback FOREIGN DATA WRAPPER postgres_fdw $1;
CREATE USER MAPPING FOR CURRENT_USER SERVER loopback;
CREATE TABLE stored (id int);
CREATE TABLE parent (id int) PARTITION BY LIST (id);
CREATE FOREIGN TABLE far PARTITION OF parent DEFAULT SERVER loopback OPTIONS (table_name 'stored');
INSERT INTO parent SELECT generate_series(1, 10);
CREATE VIEW own_folder AS SELECT current_setting('data_directory') AS folder;
CREATE FOREIGN TABLE far_folder (folder text) SERVER loopback OPTIONS (table_name 'own_folder');
END
}

@test "a loopback reaches each arm's own server, on shared tables and on cached ones" {
    loopback_setup "OPTIONS (host :'folder', port :'PORT', dbname :'DBNAME')"
    run -0 bench "${PAIR[@]}" --setup setup.sql --script check.sql --parts 1
    contains "$output" 'building 1 set of tables'
    lacks "$(summary warnings)" answers-differ
    same "$(summary status)" ok,ok
    rm -r out
    run -0 bench "${PAIR[@]}" --setup setup.sql --script check.sql --parts 1
    lacks "$output" 'building 1 set of tables'
    same "$(summary status)" ok,ok
}

@test "a foreign server without options is a loopback" {
    # Were PGHOST not ours, the next lines would reach the machine's own server.
    cat >first.sql <<'END'
SELECT format('COPY (SELECT WHERE false) TO PROGRAM %L', format('test "$PGHOST" = %L', :'HOST')) \gexec
END
    loopback_setup ''
    run -0 bench --setup first.sql --setup setup.sql --script check.sql --parts 1
    same "$(summary status)" ok
}

@test "localhost is a loopback on the server's own port only" {
    # No table uses these servers, so nothing connects through them.
    cat >setup.sql <<'END'
CREATE EXTENSION postgres_fdw;
CREATE SERVER a FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host 'localhost', port :'PORT');
CREATE SERVER b FOREIGN DATA WRAPPER postgres_fdw OPTIONS (hostaddr '127.0.0.1');
CREATE SERVER c FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host 'localhost', port '1');
CREATE SERVER d FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host 'far.invalid');
END
    echo "SELECT 1 / (string_agg(srvname, '' ORDER BY srvname) = 'cd')::int
        FROM pg_foreign_server WHERE srvoptions::text ~ 'host';" >hosts.sql
    run -0 bench --setup setup.sql --script hosts.sql --parts 0
    same "$(summary status)" ok
    rm -r out
    sed 's/cd/acd/' hosts.sql >allowed.sql
    run -0 bench --setup setup.sql --script allowed.sql --parts 0 --allow-outside localhost
    same "$(summary status)" ok
}

@test "pg_stat_statements counts the client's statements" {
    printf '%s\n' 'CREATE EXTENSION pg_stat_statements;' 'CREATE TABLE counted (id int);' >setup.sql
    printf '%s\n' 'SELECT count(*) FROM counted;' \
        "SELECT 1 / count(*) AS seen FROM pg_stat_statements WHERE query = 'SELECT count(*) FROM counted';" \
        >count.sql
    run -0 bench "${PAIR[@]}" --setup setup.sql --script count.sql --parts 0 \
        --set shared_preload_libraries=pg_stat_statements
    same "$(summary status)" ok,ok
}
