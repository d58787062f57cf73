# shellcheck shell=bash
# shellcheck disable=SC2154 # calibrate.sh sets $repo, and common.sh $work, $bin and $partbench
# Runs the catalogue of probes on one server, and the row of calibrate.sh that counts their lines.

probes=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../probes" && pwd)

# probes_set_up PARTS: makes a database for each setup, under its name.
probes_set_up() {
    local file name
    for file in "$probes"/setups/*.sql; do
        name=$(basename "$file" .sql)
        "$bin/createdb" "$name" &&
            "$bin/psql" -X -q -v ON_ERROR_STOP=1 -v "parts=$1" -o /dev/null -f "$file" \
                -c 'VACUUM (FREEZE, ANALYZE)' "$name" || return
    done
}

# probe_load FILE PARTS RELEASE OPTION...: partbench load, as the probe's directives have it. It does
# nothing if that release is too early.
probe_load() {
    local mark name value database settings='' options=(-M prepared)
    while read -r mark name value; do
        case "$mark $name" in
        '--# setup:') database=$value ;;
        '--# since:') ((value <= $3)) || return 0 ;;
        '--# set:') settings="-c ${value// / -c }" ;;
        '--# protocol:') options[1]=$value ;;
        '--# connect:') options+=(-C) ;;
        '--# clients:') options+=(-c "$value") ;;
        esac
    done <"$1"
    PGOPTIONS=$settings "$partbench" load -n -f "$1" -D "parts=$2" "${options[@]}" "${@:4}" "$database"
}

# probes_run PARTS: runs each that the server can, until it has chosen its plans. Prints its name.
probes_run() {
    local file printed version
    version=$("$bin/psql" -X -A -t -c 'SHOW server_version_num')
    for file in "$probes"/*.sql; do
        if ! printed=$(probe_load "$file" "$1" $((version / 10000)) -t 7 --random-seed 1 2>&1) ||
            [[ $printed == *warning* || $printed == *'failed transactions: '[1-9]* ]]; then
            printf '%s\n' "$file:" "$printed" >&2
            return 1
        fi
        [[ -z $printed ]] || echo "${file##*/}"
    done
}

# counted_build PREFIX FILE...: installs $repo's HEAD, with counters in those files of the backend.
counted_build() (
    local file
    mkdir "$work/source" && git -C "$repo" archive HEAD | tar -x -C "$work/source" &&
        cd "$work/source" &&
        ./configure "--prefix=$1" --without-readline --without-zlib --without-icu CFLAGS=-O0 &&
        for file in "${@:2}"; do echo "$(basename "$file").o: CFLAGS += --coverage"; done >src/Makefile.custom &&
        export MAKEFLAGS='' MAKELEVEL=0 &&
        make -s "-j$(getconf _NPROCESSORS_ONLN)" LDFLAGS_EX=--coverage install &&
        make -s -C contrib/postgres_fdw install
)

# count_probes_lines FOLDER FILE...: prints each file with its lines that ran, and all its lines.
# $bin is a build whose backend was compiled in FOLDER.
count_probes_lines() {
    local file parts=20
    ((EUID != 0)) || chown -R "${PARTBENCH_USER:-nobody}" "$1"
    PGHOST=$work/probes stock_start probes 'max_locks_per_transaction = 1000' 'autovacuum = off'
    PGHOST=$work/probes probes_set_up "$parts" || die 'a setup of the probes failed'
    # A backend writes its counts as it ends, which is sure only once the server has stopped.
    as_owner "$bin/pg_ctl" stop -w -D "$work/probes/data" >/dev/null
    find "$1" -name '*.gcda' -delete
    PGHOST=$work/probes as_owner "$bin/pg_ctl" start -w -D "$work/probes/data" -l "$work/probes/log" >/dev/null
    PGHOST=$work/probes probes_run "$parts" >/dev/null || die 'a probe failed'
    as_owner "$bin/pg_ctl" stop -w -D "$work/probes/data" >/dev/null
    for file in "${@:2}"; do
        (cd "$1/${file%/*}" && gcov -t "${file#*/}.c") | awk -F : -v name="${file#*/}.c" '
            $3 == "Source" { own = $4 == name }
            own && $1 ~ /[0-9#]/ { all++; ran += $1 ~ /[0-9]/ }
            END { print name, ran, all }'
    done
}

row_probes() {
    local name ran all total_ran=0 total=0 bin=$work/counted/bin
    local files=(partitioning/part{prune,bounds,desc} executor/{execPartition,nodeAppend,nodeMergeAppend})
    counted_build "$work/counted" "${files[@]}" >"$work/counted.log" 2>&1 ||
        die "could not compile PostgreSQL: $(tail -n 5 "$work/counted.log")"
    count_probes_lines "$work/source/src/backend" "${files[@]}" >"$work/probes.txt"
    rm -rf "$work/source" "$work/counted" "$work/probes"
    while read -r name ran all; do
        detail "$name: $ran of $all lines, $(calc %.0f "100 * $ran / $all")%"
        total_ran=$((total_ran + ran)) total=$((total + all))
    done <"$work/probes.txt"
    verdict 'Lines of the partitioning code that the probes run' \
        "$(calc %.1f "100 * $total_ran / $total")%" '80% or more' "$total_ran >= 0.8 * $total"
}
