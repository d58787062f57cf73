#!/bin/sh
# Cleans up after a partbench that could not, as after kill -9.
#
# The arguments are the run's scratch folders. Each line of input lists the postmasters that are
# running now, and the input ends when partbench does.

trap '' HUP INT TERM

servers=
while read -r line; do
    servers=$line
done

for pid in $servers; do
    kill -QUIT "$pid"
    kill -CONT "$pid"
done

# A postmaster gives a stuck backend five seconds before it kills it.
for pid in $servers; do
    patience=8
    while [ "$patience" -gt 0 ] && kill -0 "$pid"; do
        sleep 1
        patience=$((patience - 1))
    done
    [ "$patience" -gt 0 ] || kill -KILL "$pid"
done

# An initdb or psql that is still on its way out may add a file behind rm's back.
rm -rf -- "$@" || {
    sleep 2
    rm -rf -- "$@"
}
