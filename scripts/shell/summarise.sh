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

rows() {
    local run metric
    for run; do
        metric=$(run_metric "$run")
        printf '%s\037' run "${run##*/}" "$(run_fact "$run" title | tr '\n' ' ')" "$metric" \
            "$(run_fact "$run" shape)"
        echo
        [[ $metric != tps || ! -f $run/published-ratios.csv ]] ||
            csv "$run/published-ratios.csv" "$key,ratio,credit" | tagged published
        # Format 1 shares no tables, and lacks the column.
        ! grep -qs measured_under "$run/cells.csv" ||
            csv "$run/cells.csv" "${key%,build},measured_under" | tagged cell
        csv "$run/ratios.csv" "$key,axis,baseline,ratio,ratio_lo,ratio_hi,verdict,withheld" \
            "metric=$metric" | tagged ratio
        csv "$run/summary.csv" "$key,status,deadlocks" | tagged arm
    done
}

rows "$@" | LC_ALL=C awk -F "$CSV_SEPARATOR" -f "$(dirname "$0")/summarise.awk"
