#!/bin/sh
# Removes the scratch folders of a partbench that could not, as after kill -9.
#
# The arguments are the folders. The input ends once partbench and its children have.

trap '' HUP INT TERM

read -r _

# A process that is still on its way out may add a file behind rm's back.
rm -rf -- "$@" || {
    sleep 2
    rm -rf -- "$@"
}
