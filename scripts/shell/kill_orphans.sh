#!/bin/sh
# Kills the backends that outlived a killed postmaster. The argument is its data folder.
#
# A stuck backend never notices that its postmaster has gone, and no new server starts on that
# folder while it lives. Each is in a session of its own, so only its working folder gives it away.
# Without /proc this finds nothing.

data=$(cd "$1" && pwd -P) || exit

for process in /proc/[0-9]*; do
    read -r name <"$process/comm" || continue
    if [ "$name" = postgres ] && [ "$(readlink "$process/cwd")" = "$data" ]; then
        kill -KILL "${process#/proc/}"
    fi
done
