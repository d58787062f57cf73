#!/usr/bin/env bash
# summarise.sh RUN...: one summary of several experiments' runs, beside the published ratios.
set -eo pipefail
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

export CSV_SEPARATOR=$'\037'
readonly key=workload,scheme,parts,clients,protocol,storage,settings,build

# tagged TAG: puts it before each row, as its first field.
tagged() {
    sed "s/^/$1$CSV_SEPARATOR/"
}

# A file of the user's may give a cell the name of a shipped workload or scheme.
uses_own_files() {
    csv "$1/manifest.csv" value kind=argument | awk '
        /^--(script|setup)$/ || (last ~ /^--(workload|scheme)$/ && /\//) { own = 1 }
        { last = $0 }
        END { exit !own }'
}

rows() {
    local run experiment metric
    for run; do
        experiment=$(run_fact "$run" experiment) metric=$(run_metric "$run")
        printf '%s\037' run "${run##*/}" "$(run_fact "$run" title | tr '\n' ' ')" "$metric" \
            "$(run_fact "$run" shape)"
        echo
        [[ $metric != tps ]] || uses_own_files "$run" ||
            csv "$(dirname "$0")/../experiments/published.csv" \
                workload,scheme,parts,clients,protocol,variant,measured_by,build,value \
                "experiment=$experiment" metric=tps | tagged published
        csv "$run/ratios.csv" "$key,axis,baseline,ratio,ratio_lo,ratio_hi,verdict,withheld" \
            "metric=$metric" | tagged ratio
        csv "$run/summary.csv" "$key,status,deadlocks" | tagged arm
    done
}

rows "$@" | LC_ALL=C awk -F "$CSV_SEPARATOR" -f "$(dirname "$0")/summarise.awk"
