#!/bin/sh
# Repeats the run's cells with psql and pgbench, on the server that PGHOST and PGPORT name.
# Start that server with one of the .conf files here, then run this once for each build.
set -e
cd "$(dirname "$0")"

cell() {
    setup=$1
    shift
    createdb partbench_repeat
    trap 'dropdb partbench_repeat' EXIT
    psql -X -q -v ON_ERROR_STOP=1 -o /dev/null -f "$setup" -c 'VACUUM (FREEZE, ANALYZE)' \
        partbench_repeat
    "$@" partbench_repeat
    trap - EXIT
    dropdb partbench_repeat
}

printf '%s\n' 'insert, hash, 0 partitions, 4 clients, prepared, unlogged'
cell setup1-plain-0-unlogged.sql pgbench -T 10 -n -r -M prepared -c 4 -j 2 -D rows=100000 -D parts=0 -f script1-insert.sql

printf '%s\n' 'insert, hash, 100 partitions, 4 clients, prepared, unlogged'
cell setup2-hash-100-unlogged.sql pgbench -T 10 -n -r -M prepared -c 4 -j 2 -D rows=100000 -D parts=100 -f script1-insert.sql

printf '%s\n' 'insert, hash, 1000 partitions, 4 clients, prepared, unlogged'
cell setup3-hash-1000-unlogged.sql pgbench -T 10 -n -r -M prepared -c 4 -j 2 -D rows=100000 -D parts=1000 -f script1-insert.sql

printf '%s\n' 'insert, hash, 10000 partitions, 4 clients, prepared, unlogged'
cell setup4-hash-10000-unlogged.sql pgbench -T 10 -n -r -M prepared -c 4 -j 2 -D rows=100000 -D parts=10000 -f script1-insert.sql
