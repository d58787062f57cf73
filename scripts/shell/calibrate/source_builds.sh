# shellcheck shell=bash
# shellcheck disable=SC2154 # calibrate.sh sets $repo, and common.sh $work and $usual_cache
# The rows of calibrate.sh that patch PostgreSQL's source. Their builds stay in the usual cache.

# make_patch NAME FILE AWK-PROGRAM: prints the spec of $repo's HEAD with that edit.
make_patch() {
    git -C "$repo" show "HEAD:$2" >"$work/original"
    awk "$3" "$work/original" >"$work/edited"
    diff -u --label "a/$2" --label "b/$2" "$work/original" "$work/edited" >"$work/$1.patch" &&
        die "the edit \"$1\" found no place in $2"
    echo "git:$repo@HEAD+$work/$1.patch"
}

# moving_patch NUMBER: a function that is never called, which moves all the code after it.
moving_patch() {
    local files=(access/common/heaptuple.c executor/execExprInterp.c access/heap/heapam.c)
    make_patch "moves-$1" "src/backend/${files[$1]}" '{ print }
        END { print "extern void never_called(volatile int *n);"
              print "void never_called(volatile int *n) {"
              for (i = 0; i < 37 + 54 * '"$1"'; i++) print "*n += " i ";"
              print "}" }'
}

# looping_patch TURNS: a needless loop in each search for a row's partition.
looping_patch() {
    make_patch "loop-$1" src/backend/executor/execPartition.c '
        /^ExecFindPartition\(/ { inside = 1 }
        inside && /^\t\/\* use per-tuple context here/ {
            print "\tfor (volatile int turn = 0; turn < '"$1"'; turn++);"
            inside = 0
        }
        { print }'
}

# measure_patch NAME SPEC OPTION...: HEAD as a, against that as b.
measure_patch() {
    PARTBENCH_CACHE=$usual_cache measure "$1" --build "a=git:$repo@HEAD" --build "b=$2" "${@:3}"
}

row_layouts() {
    local trial rms held count false_verdicts=0
    echo 'CREATE TABLE t AS SELECT x a, x % 1000 b FROM generate_series(1, 5000) x;' >"$work/rows.sql"
    echo 'SELECT sum(a) FROM t WHERE b = 7;' >"$work/scan.sql"
    for trial in {1..20}; do
        measure_patch layouts "$(moving_patch $((trial % 3)))" --setup "$work/rows.sql" \
            --script "$work/scan.sql" --time 3 --seed "$trial" --margin 0.3
        columns layouts b ratio ratio_lo ratio_hi >>"$work/layouts.txt"
        case $(columns layouts b verdict) in
        faster | slower) false_verdicts=$((false_verdicts + 1)) ;;
        esac
    done
    read -r rms held count < <(truth_is_one <"$work/layouts.txt")
    verdict "Intervals that hold 1, of $count patches that only move code" "$held%" '90% or more' "$held >= 90"
    verdict 'Of those runs, the ones with a false verdict' "$false_verdicts" '1 or none' "$false_verdicts <= 1"
    detail "RMS error $rms%"
}

# count_instructions NAME SPEC: prints the seconds that one cell took, the ratio and the verdict.
count_instructions() {
    local seconds options=(--workload insert --scheme hash --parts 100)
    measure_patch "$1" "$2" "${options[@]}" --time 0.1
    read -r seconds _ < <(timed measure_patch "$1" "$2" "${options[@]}" --metric instructions)
    echo "$seconds $(csv "$work/$1/ratios.csv" ratio,verdict metric=instructions)"
}

row_instructions() {
    local seconds ratio called named=no
    read -r seconds ratio called < <(count_instructions moved "$(moving_patch 0)")
    verdict 'Instructions of builds that do the same' "$(calc %.5f "$ratio")" 'within 0.1%' "abs($ratio - 1) <= 0.001"
    read -r seconds ratio called < <(count_instructions looped "$(looping_patch 24)")
    verdict "A loop that adds $(calc %.2f "100 * ($ratio - 1)")% is called" "$called" slower "\"$called\" == \"slower\""
    verdict 'The seconds for that cell' "$(calc %.0f "$seconds")" 'under 60' "$seconds < 60"
    [[ $(tr -s ' \n' '  ' <"$work/looped/report.txt") != *'ExecFindPartition +'*'(called by '* ]] || named=yes
    verdict 'report.txt names the function and its caller' "$named" yes "\"$named\" == \"yes\""
}
