#!/usr/bin/env bats
# --config: a real postgresql.conf, on our own servers and on a running one.

bats_require_minimum_version 1.5.0
load common
load dump

setup_file() {
    server_start
}

teardown_file() {
    server_stop
}

# The lines that Debian's pg_createcluster makes active, among those that initdb writes.
setup() {
    work_open
    mkdir conf.d
    cat "$SERVER_DIR/data/postgresql.conf" - >postgresql.conf <<'CONF'
data_directory = '/var/lib/postgresql/15/main'		# use data in another directory
hba_file = '/etc/postgresql/15/main/pg_hba.conf'	# host-based authentication file
ident_file = '/etc/postgresql/15/main/pg_ident.conf'	# ident configuration file
external_pid_file = '/var/run/postgresql/15-main.pid'			# write an extra PID file
port = 5432				# (change requires restart)
unix_socket_directories = '/var/run/postgresql'	# comma-separated list of directories
ssl = on
ssl_cert_file = '/etc/ssl/certs/ssl-cert-snakeoil.pem'
ssl_key_file = '/etc/ssl/private/ssl-cert-snakeoil.key'
log_line_prefix = '%m [%p] %q%u@%d '		# special values:
cluster_name = '15/main'			# added to process titles if nonempty
timezone = 'Etc/UTC'
include_dir = 'conf.d'			# include files ending in '.conf' from
CONF
    echo 'CREATE TABLE t ()' >setup.sql
}

teardown() {
    work_close
}

# Usage: expecting NAME=VALUE... Makes check.sql fail on a server with other settings.
expecting() {
    local setting
    for setting; do
        checking "current_setting('${setting%%=*}') = '${setting#*=}'"
    done >check.sql
}

check() {
    bench_setup --setup setup.sql --script check.sql --protocol simple "$@"
}

left_out() {
    csv out/manifest.csv value kind=left-out "item=$1"
}

@test "Debian's file works on old and new releases, and what it leaves alone is the server's default" {
    needs_releases 12 18
    printf '%s\n' 'work_mem = 9MB' 'old_snapshot_threshold = -1' 'hash_mem_multiplier = 3' >conf.d/tuned.conf
    expecting work_mem=9MB fsync=on full_page_writes=on checkpoint_timeout=5min ssl=off \
        log_checkpoints=on log_autovacuum_min_duration=0
    run -0 check --config postgresql.conf --build old=release:12 --build new=release:18
    contains "$(left_out old)" 'data_directory, hba_file, ident_file, external_pid_file, port, '
    contains "$(left_out old)" hash_mem_multiplier
    lacks "$(left_out new)" hash_mem_multiplier
    contains "$(left_out new)" old_snapshot_threshold
    contains "$output" 'build "new" does not know these settings of --config'
}

@test "a production file's archiving, standbys, missing libraries and timeouts stop nothing" {
    cat >conf.d/production.conf <<'CONF'
archive_mode = on
archive_command = 'false'
synchronous_standby_names = 'far_away'
shared_preload_libraries = 'not_here, $libdir/plpgsql'
not_here.level = 3
lc_monetary = 'xx_XX'
logging_collector = on
statement_timeout = 300ms
work_mem = 9MB
random_page_cost = 2
CONF
    echo 'SELECT pg_sleep(0.4)' >setup.sql
    expecting archive_mode=off synchronous_standby_names= shared_preload_libraries=plpgsql \
        not_here.level=3 work_mem=5MB random_page_cost=3
    run -0 check --config postgresql.conf --set work_mem=5MB --vary random_page_cost=3
    contains "$(left_out plain)" 'archive_mode, archive_command, synchronous_standby_names, '
    contains "$(left_out plain)" 'shared_preload_libraries (not_here)'
    contains "$(left_out plain)" lc_monetary
}

@test "a file for one build leaves the other as durable" {
    echo 'work_mem = 9MB' >tuned.conf
    expecting fsync=on
    run -0 check --build "a=$PG_BIN" --build "b=$PG_BIN" --config b:tuned.conf
    same "$(csv out/manifest.csv item,value kind=setting name=work_mem | paste -s -d , -)" 'a 4MB,b 9MB'
}

@test "a running server keeps its own value of what a preset or a file gives, but not of --set" {
    local server="postgresql://postgres@/postgres?host=$SERVER_DIR"
    printf '%s\n' 'set = fsync=on' 'set = work_mem=9MB' >preset.conf
    printf '%s\n' 'shared_buffers = 17MB' 'random_page_cost = 2' >tuned.conf
    expecting fsync=off work_mem=9MB random_page_cost=2
    run -0 check --build "live=$server" --experiment ./preset.conf --config tuned.conf
    contains "$output" 'keeps its own value where a session can set none: fsync = off, shared_buffers = 128MB'
    same "$(csv out/manifest.csv value kind=setting name=fsync)" off
    run -2 check --build "live=$server" --set fsync=on
    contains "$output" 'never reconfigures a running server'
}
