# shellcheck shell=bash
# shellcheck disable=SC2154 # calibrate.sh sets $repo, and common.sh $work and $usual_cache
# shellcheck disable=SC2016 # awk expands them
# The rows of calibrate.sh that review patches to PostgreSQL 18. $REVIEW_ARGS has more options.

# review NAME SPEC OPTION...: a review of that build against $repo's HEAD, into $work/NAME.
review() {
    local more
    read -ra more <<<"${REVIEW_ARGS:-}"
    rm -rf "${work:?}/$1"
    PARTBENCH_CACHE=$usual_cache "$partbench" review --no-plots --out "$work/$1" \
        --build "git:$repo@HEAD" --build "$2" "${@:3}" ${more[@]+"${more[@]}"} >"$work/$1.log" 2>&1 ||
        (($? == 3)) || die "partbench failed: $(tail -n 5 "$work/$1.log")"
}

# reports NAME PATTERN: prints whether that review's mail, unfolded, has the extended pattern.
reports() {
    if tr -s ' \n' '  ' <"$work/$1/report.txt" | grep -Eq -- "$2"; then echo yes; else echo no; fi
}

# check_found NAME HEADING FUNCTION: that the search reports such a case, in that function.
check_found() {
    local found
    found=$(reports "$1" "- $2: [^:]* Function: $3[.,]")
    verdict "$2, in $3" "$found" yes "\"$found\" == \"yes\""
}

# check_size NAME SPEC PROBE PARTS METRIC VERDICT EXPECTED. The search may have preferred a probe
# with a larger effect, so the one whose effect is known may have to be confirmed by itself.
check_size() {
    local ratio called cell=("workload=$3" "parts=$4" "metric=$5" settings=)
    read -r ratio called <<<"$(csv "$work/$1/ratios.csv" ratio,verdict "${cell[@]}")"
    if [[ -z $ratio ]]; then
        review "$1-$4" "$2" --only "$3" --parts "$4" --budget 60
        read -r ratio called <<<"$(csv "$work/$1-$4/ratios.csv" ratio,verdict "${cell[@]}")"
    fi
    verdict "  $3 at $4, $5 (${called:-no verdict})" "$(calc %.3f "${ratio:-0}")" "$7 +-25%" \
        "\"$called\" == \"$6\" && abs(${ratio:-0} / $7 - 1) <= 0.25"
}

uncached_patch() {
    make_patch uncached src/backend/executor/execPartition.c \
        '/last_found_count >=/ { sub(/>= [A-Z_]+/, "== PG_INT32_MAX") } { print }'
}

unfreed_patch() {
    make_patch unfreed src/backend/optimizer/path/joinrels.c '
        /^try_partitionwise_join\(/ { inside = 1 }
        /^}/ { inside = 0 }
        !(inside && /^\t+[a-z_]*free[a-z_]*\(.*;$/) { print }'
}

charged_patch() {
    make_patch charged src/backend/utils/cache/plancache.c \
        '/\+= .*cpu_operator_cost/ { sub(/\+= /, "+= 1000 * ") } { print }'
}

row_patches() {
    local spec
    spec=$(uncached_patch)
    review uncached "$spec" --budget 400
    check_found uncached 'Worst case' get_partition_for_tuple
    check_size uncached "$spec" insert-sorted 1000 tps slower 0.86
    spec=$(unfreed_patch)
    review unfreed "$spec" --budget 400
    check_found unfreed 'Peak memory, at worst' try_partitionwise_join
    check_size unfreed "$spec" join-five-way 1000 memory slower 1.32
    spec=$(charged_patch)
    review charged "$spec" --budget 400
    check_found charged 'Worst case' cached_plan_cost
    check_found charged 'Best case' cached_plan_cost
    # Contention for locks depends on the machine, so an ordinary comparison gives this one's size.
    measure_patch compared "$spec" --workload select --scheme range --parts 1000 --layouts 10
    check_size charged "$spec" select-prepared-contended 1000 tps slower \
        "$(calc %.3f "$(columns compared b ratio)")"
    check_size charged "$spec" select-prepared 4 tps faster 2.15
    spec=$(reports charged 'Crossover: a gain turns to a loss')
    verdict '  A crossover is named' "$spec" yes "\"$spec\" == \"yes\""
}

# Prints "FILE FUNCTION" for all of the partitioning code: whole files, and elsewhere by name.
partitioning_functions() {
    local file
    for file in partitioning/part{prune,bounds,desc} executor/{execPartition,nodeAppend,nodeMergeAppend} \
        catalog/partition utils/cache/partcache optimizer/util/{inherit,appendinfo} \
        +commands/tablecmds +executor/nodeModifyTable +optimizer/{path/joinrels,path/allpaths,plan/planner,util/relnode}; do
        git -C "$repo" show "HEAD:src/backend/${file#+}.c" | awk -v file="$file" '
            /^[A-Za-z_][A-Za-z_0-9]*\(/ { name = substr($0, 1, index($0, "(") - 1) }
            /^[{]/ && name != "" && (file !~ /^[+]/ || name ~ /[Pp]artition/) {
                print substr(file, 1 + (file ~ /^[+]/)), name
            }
            /^[{]/ || /;$/ { name = "" }'
    done
}

# drawn_functions SEED: ten lines of "FILE FUNCTION", of which the first three are fixed.
drawn_functions() {
    local file name
    {
        printf '0 %s\n' 'executor/nodeModifyTable ExecOnConflictUpdate' \
            'commands/tablecmds ATExecAttachPartition' 'optimizer/plan/planner create_partitionwise_grouping_paths'
        partitioning_functions | while read -r file name; do
            echo "1$(git hash-object --stdin <<<"$1 $name") $file $name"
        done | sort
    } | awk '!seen[$3]++ && count++ < 10 { print $2, $3 }'
}

# planted_patch LIST: an idle loop in each of that file's functions. It is longer in DDL, whose
# statements are, and shorter in what runs for each row or comparison.
planted_patch() {
    local file
    : >"$work/planted.patch"
    while read -r file; do
        LIST=$1 FILE=$file make_patch one "src/backend/$file.c" '
            BEGIN { while ((getline < ENVIRON["LIST"]) > 0) if ($1 == ENVIRON["FILE"]) drawn[$2] }
            /^[A-Za-z_][A-Za-z_0-9]*\(/ { name = substr($0, 1, index($0, "(") - 1) }
            { print }
            /^[{]/ && name in drawn {
                turns = name ~ /cmp|bsearch|hash_value|for_tuple|KeyDatum|^Exec(FindPartition|Append|MergeAppend)$/ ? 1000 : \
                    ENVIRON["FILE"] ~ /tablecmds/ ? 1000000 : 100000
                print "\tfor (volatile int idle = 0; idle < " turns "; idle++);"
            }
            /^[{]/ { name = "" }' >/dev/null
        cat "$work/one.patch" >>"$work/planted.patch"
    done < <(cut -d ' ' -f 1 "$1" | sort -u)
    echo "git:$repo@HEAD+$work/planted.patch"
}

row_planted() {
    local name found confirmed=0 seconds
    drawn_functions "${PLANTED_SEED:-1}" >"$work/drawn.txt"
    review planted "$(planted_patch "$work/drawn.txt")"
    while read -r _ name; do
        found=$(reports planted "(Function: ${name}[.,]|[^,] $name: [0-9])")
        [[ $found == no ]] || confirmed=$((confirmed + 1))
        detail "$name: $found"
    done <"$work/drawn.txt"
    verdict 'Planted loops confirmed with the right function, of 10' "$confirmed" '8 or more' "$confirmed >= 8"
    seconds=$(csv "$work/planted/manifest.csv" value kind=review name=seconds | tr -d "'")
    verdict 'The seconds for that search' "$(calc %.0f "$seconds")" '900 or less' "$seconds <= 900"
}

# A test that is never true, in a function that nearly every probe runs.
harmless_patch() {
    make_patch harmless src/backend/tcop/pquery.c '
        /^PortalStart\(/ { inside = 1 }
        { print }
        inside && /^[{]/ { print "\tif (eflags == -12345)\n\t\telog(ERROR, \"odd flags\");"; inside = 0 }'
}

row_harmless() {
    local trial spec reported=0 cases=0
    spec=$(harmless_patch)
    for trial in {1..20}; do
        review harmless "$spec" --budget 30 --parts 4,100 --seed "$trial"
        [[ $(reports harmless '- (Worst case|Best case|Peak memory, at [a-z]*):') == no ]] || reported=$((reported + 1))
        cases=$((cases + $(csv "$work/harmless/ratios.csv" ratio metric=tps settings= | wc -l)))
    done
    verdict 'Of 20 reviews of a harmless patch, those with a finding' "$reported" '1 or none' "$reported <= 1"
    detail "They measured $cases cases afresh"
}
