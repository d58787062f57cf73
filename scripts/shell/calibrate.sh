#!/usr/bin/env bash
# Measures partbench itself, beside pgbench. docs/calibration.md explains each row.
#
# Usage: calibrate.sh [--build PREFIX] [--source REPO] [--keep DIR] [ROW]...
# Exit status: 0 when every target holds, 1 when one does not, 2 when it could not measure.
set -euo pipefail
export LC_ALL=C

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=calibrate/common.sh
source "$here/calibrate/common.sh"
# shellcheck source=calibrate/accuracy.sh
source "$here/calibrate/accuracy.sh"
# shellcheck source=calibrate/equal_sides.sh
source "$here/calibrate/equal_sides.sh"
# shellcheck source=calibrate/intervals.sh
source "$here/calibrate/intervals.sh"
# shellcheck source=calibrate/source_builds.sh
source "$here/calibrate/source_builds.sh"
# shellcheck source=calibrate/cost.sh
source "$here/calibrate/cost.sh"
# shellcheck source=calibrate/users.sh
source "$here/calibrate/users.sh"
# shellcheck source=calibrate/probes.sh
source "$here/calibrate/probes.sh"
# shellcheck source=calibrate/review.sh
source "$here/calibrate/review.sh"
# shellcheck source=calibrate/designs.sh
source "$here/calibrate/designs.sh"

all_rows='error bursty axes equal background durable users scaling choice power bias rate latency scan tps cpu bench overhead memory'
source_rows='layouts instructions tables probes patches planted harmless'
all_rows+=" $source_rows"
rows=() prefix='' keep='' repo=''
while (($# > 0)); do
    case $1 in
    --build) prefix=${2:?} && shift ;;
    --source) repo=${2:?} && shift ;;
    --keep) keep=${2:?} && shift ;;
    -h | --help) echo "usage: calibrate.sh [--build PREFIX] [--source REPO] [--keep DIR] [${all_rows// /|}]..." && exit ;;
    *)
        [[ " $all_rows " == *" $1 "* ]] || die "there is no row \"$1\"; choose from: $all_rows"
        rows+=("$1")
        ;;
    esac
    shift
done
((${#rows[@]} > 0)) || read -ra rows <<<"$all_rows"

open_workspace "$prefix" "$keep"
printf '%-58s %9s  %-14s %s\n' what measured target holds
for name in "${rows[@]}"; do
    note "$name"
    if [[ -z $repo && $name != tables && " $source_rows " == *" $name "* ]]; then
        detail "The row \"$name\" was left out: it needs --source, a git clone of PostgreSQL."
    else
        "row_$name"
    fi
done
((missed == 0))
