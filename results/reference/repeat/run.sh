#!/bin/sh
# Repeats the run's cells with psql and pgbench, on the server that PGHOST and PGPORT name.
# Start that server with one of the .conf files here, then run this once for each build.
# It works only in the database partbench_repeat, which it creates and drops.
set -e
cd "$(dirname "$0")"
here=$PWD
created=false
missing=false

# The files that are put back are made ready in a private folder, beside links to the others.
work=$(mktemp -d)
trap 'rm -rf "$work"; ! "$created" || dropdb partbench_repeat' EXIT
trap 'exit 130' HUP INT TERM
ln -s "$here"/* "$work"
cd "$work"

# shellcheck disable=SC2034 # the cells that partbench adds read $missing
lacks() {
    printf '%s\n' "$1" >&2
    missing=true
}

# Prints a file as UTF-8, with LF line ends.
plain_text() {
    case $(od -An -N2 -tx1 <"$1") in
    *ff*fe* | *fe*ff*) iconv -f UTF-16 -t UTF-8 ;;
    *) cat ;;
    esac <"$1" | LC_ALL=C awk '
        NR == 1 { sub(/^\357\273\277/, ""); crlf = /\r$/ }
        crlf { sub(/\r$/, "") }
        { print }'
}

# pg_restore draws a new key for two of its lines at each reading.
# shellcheck disable=SC2317 # the lines that partbench adds name it
archive_as_sql() {
    pg_restore --create -f - "$1" | LC_ALL=C sed -E 's/^\\(un)?restrict .*//'
}

checksum() {
    cksum | awk '{ print $1 }'
}

# Usage: put_back_dump ORIGINAL CHECKSUM COPY UNPACKER MESSAGE. COPY.edits has the lines that would
# touch roles, tablespaces or other databases, by their numbers. So no other file will do.
put_back_dump() {
    if [ -e "$1" ] && [ "$($4 "$1" | checksum)" = "$2" ]; then
        rm -f "./$3"
        $4 "$1" | LC_ALL=C awk -v file="./$3.edits" '
            BEGIN { while ((getline <file) > 0) edits[$1] = substr($0, length($1) + 2) }
            { print ((NR in edits) ? edits[NR] : $0) }' >"./$3"
    elif [ -e "$1" ]; then
        lacks "$1 is not the file that the run had."
        [ "$4" != archive_as_sql ] || lacks 'An archive also needs the release of pg_restore that the run had.'
    else
        lacks "$5"
    fi
}

# Usage: put_back_rows ORIGINAL COPY MESSAGE
put_back_rows() {
    if [ -f "$1" ]; then ln -s "$here/$1" "./$2"; else lacks "$3"; fi
}

# Usage: put_back_values FILE CHECKSUM MESSAGE. Any change to the file will do.
put_back_values() {
    [ "$(checksum <"$1")" != "$2" ] || lacks "$3"
}

# Usage: put_back_variable VALUE MESSAGE
put_back_variable() {
    [ -n "$1" ] || lacks "$2"
}

# Usage: cell SETUP PGBENCH_COMMAND...
cell() {
    setup=$1
    shift
    clause=$(sed -n 's/^-- run.sh creates the database with: //p' "$setup")
    if [ -n "$clause" ]; then
        psql -X -q -c "CREATE DATABASE partbench_repeat $clause" postgres
    else
        createdb partbench_repeat
    fi
    created=true
    psql -X -q -v ON_ERROR_STOP=1 -o /dev/null -f "$setup" partbench_repeat
    "$@" partbench_repeat
    created=false
    dropdb partbench_repeat
}

! "$missing" || exit 2

printf '%s\n' 'insert, hash, 0 partitions, 4 clients, prepared, unlogged'
cell setup1-plain-0-unlogged.sql pgbench -T 10 -n -r -M prepared -c 4 -j 2 -D rows=100000 -D parts=0 -f script1-insert.sql

printf '%s\n' 'insert, hash, 100 partitions, 4 clients, prepared, unlogged'
cell setup2-hash-100-unlogged.sql pgbench -T 10 -n -r -M prepared -c 4 -j 2 -D rows=100000 -D parts=100 -f script1-insert.sql

printf '%s\n' 'insert, hash, 1000 partitions, 4 clients, prepared, unlogged'
cell setup3-hash-1000-unlogged.sql pgbench -T 10 -n -r -M prepared -c 4 -j 2 -D rows=100000 -D parts=1000 -f script1-insert.sql

printf '%s\n' 'insert, hash, 10000 partitions, 4 clients, prepared, unlogged'
cell setup4-hash-10000-unlogged.sql pgbench -T 10 -n -r -M prepared -c 4 -j 2 -D rows=100000 -D parts=10000 -f script1-insert.sql
