# shellcheck shell=bash
# What the rows of calibrate.sh share: a workspace, stock servers, and arithmetic.

# shellcheck source=../common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

partbench=${PARTBENCH:-partbench}
missed=0 work='' kept='' bin='' usual_cache='' background=()

die() {
    note "$*"
    exit 2
}

# calc FORMAT EXPRESSION
calc() {
    awk "function abs(x) { return x < 0 ? -x : x } BEGIN { printf \"$1\", ($2) }"
}

# verdict WHAT MEASURED TARGET CONDITION
verdict() {
    local holds=yes
    if [[ $(calc %d "$4") == 0 ]]; then
        holds=NO missed=$((missed + 1))
    fi
    printf '%-58s %9s  %-14s %s\n' "$1" "$2" "$3" "$holds"
}

detail() {
    printf '    %s\n' "$*"
}

# timed COMMAND...: prints its wall, user and system seconds. Its output goes to $work/timed.log.
timed() {
    local TIMEFORMAT='%R %U %S'
    { time "$@" >"${timed_log:-$work/timed.log}" 2>&1; } 2>&1
}

# measure NAME OPTION...: a partbench run into $work/NAME.
measure() {
    rm -rf "${work:?}/$1"
    "$partbench" run --no-plots --out "$work/$1" "${@:2}" >"$work/$1.log" 2>&1 ||
        die "partbench failed: $(tail -n 5 "$work/$1.log")"
}

# measure_twins NAME OPTION...: the same, on two servers of one build, a and b.
measure_twins() {
    measure "$1" --build "a=$bin" --build "b=$bin" "${@:2}"
}

# columns NAME BUILD COLUMN...: from that run's summary, a line for each cell.
columns() {
    local names=${*:3}
    csv "$work/$1/summary.csv" "${names// /,}" "build=$2"
}

median() {
    sort -g | awk '{ all[NR] = $1 } END { print (all[int((NR + 1) / 2)] + all[int(NR / 2) + 1]) / 2 }'
}

# From lines of "LOW HIGH", in percent.
median_half_width() {
    awk '{ print 100 * (sqrt($2 / $1) - 1) }' | median | awk '{ printf "%.1f", $1 }'
}

# From lines of "RATIO LOW HIGH": the RMS error, the share that hold 1, both in percent, and the count.
truth_is_one() {
    awk '{ squares += log($1) ^ 2; held += $2 <= 1 && 1 <= $3 }
        END { printf "%.1f %.0f %d\n", 100 * sqrt(squares / NR), 100 * held / NR, NR }'
}

find_build() {
    local folder
    for folder in ${1:+"$1/bin" "$1"} $(pg_config --bindir 2>/dev/null) /usr/lib/postgresql/*/bin; do
        if [[ -x $folder/initdb && -x $folder/pgbench ]]; then
            bin=$folder
            return
        fi
        [[ -z $1 || $folder != "$1" ]] || break
    done
    die 'found no PostgreSQL with initdb and pgbench: give --build PREFIX'
}

as_owner() (
    cd /
    if ((EUID == 0)); then
        su -m "${PARTBENCH_USER:-nobody}" -c "$(printf '%q ' "$@")"
    else
        "$@"
    fi
)

# stock_start NAME [SETTING]...: an ordinary server with partbench's settings, in $work/NAME.
stock_start() {
    local home=$work/$1
    mkdir "$home"
    ((EUID != 0)) || chown "${PARTBENCH_USER:-nobody}" "$home"
    as_owner "$bin/initdb" -N -A trust -U partbench -E UTF8 --locale=C -D "$home/data" >/dev/null
    {
        # Only those that this release has.
        "$bin/postgres" --describe-config | awk 'NR == FNR { known[$1]; next } $1 in known' \
            - "$(dirname "${BASH_SOURCE[0]}")/../../server.conf"
        printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$home'" "${@:2}"
    } >>"$home/data/postgresql.conf"
    as_owner "$bin/pg_ctl" start -w -D "$home/data" -l "$home/log" >/dev/null
}

stock_stop() {
    as_owner "$bin/pg_ctl" stop -w -m immediate -D "$work/$1/data" >/dev/null
    rm -rf "${work:?}/$1"
}

# stock_tables NAME RUN: gives a stock server, afresh, the tables of a partbench run.
stock_tables() {
    "$bin/psql" -X -q -h "$work/$1" -v ON_ERROR_STOP=1 -o /dev/null \
        -c 'SET client_min_messages = error' -c 'DROP TABLE IF EXISTS bench' \
        -f "$(echo "$work/$2"/repeat/setup1-*.sql)" -c CHECKPOINT
}

# stock_options NAME WORKLOAD CLIENTS SECONDS: fills $options, for pgbench or partbench load.
stock_options() {
    options=(-n -M prepared -h "$work/$1" -c "$3" -T "$4" -D rows=100000
        -f "$(dirname "${BASH_SOURCE[0]}")/../../workloads/$2.sql")
}

pgbench_tps() {
    stock_options "$@"
    "$bin/pgbench" "${options[@]}" 2>&1 | awk '/^tps = / { tps = $3 } END { print tps; exit !tps }'
}

close_workspace() {
    local pid data
    for pid in ${background[@]+"${background[@]}"}; do
        kill "$pid" 2>/dev/null || true
    done
    for data in "$work"/*/data/postmaster.pid; do
        [[ ! -f $data ]] || stock_stop "$(basename "${data%/data/*}")" || true
    done
    [[ -z $kept ]] || { mkdir -p "$kept" && rm -rf "$work/cache" && cp -R "$work/." "$kept"; }
    rm -rf "$work"
}

open_workspace() {
    find_build "$1"
    kept=$2
    # Under /tmp for a short socket path, with a cache of its own so that "cold" means cold.
    work=$(mktemp -d /tmp/partbench-calibrate.XXXXXX)
    chmod 755 "$work"
    trap close_workspace EXIT
    trap 'exit 130' INT TERM
    unset PGHOSTADDR PGSERVICE PGOPTIONS PGPORT
    # shellcheck disable=SC2034 # for the rows on source builds
    usual_cache=${PARTBENCH_CACHE:-}
    export PARTBENCH_CACHE=$work/cache PGUSER=partbench PGDATABASE=postgres
    printf '%s; %s; %s cores\n\n' "$("$partbench" --version)" "$("$bin/pgbench" --version)" \
        "$(getconf _NPROCESSORS_ONLN)"
}
