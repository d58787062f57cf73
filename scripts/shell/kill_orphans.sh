#!/bin/sh
# Kills the backends that outlived a killed postmaster. The argument is its data folder.
#
# A stuck backend never notices that its postmaster has gone, and no new server starts on that
# folder while it lives. Each is in a session of its own, and is named after its layout or after
# valgrind. So it is known by its working folder, and by the System V segment that tells it from a
# shell that someone has there. Without /proc this finds nothing.

data=$(cd "$1" && pwd -P) || exit

is_backend() {
    [ "$(readlink "/proc/$1/cwd")" = "$data" ] && grep -q ' /SYSV' "/proc/$1/maps"
}

killed=
for process in /proc/[0-9]*; do
    pid=${process#/proc/}
    # Its group holds what it runs for COPY ... PROGRAM.
    if [ -r "$process/cwd" ] && is_backend "$pid"; then
        kill -KILL "$pid" "-$pid"
        killed="$killed $pid"
    fi
done

for pid in $killed; do
    while is_backend "$pid"; do
        sleep 0.1
    done
done
