#!/usr/bin/env bash
# test.sh TAGS FILE...: runs unit-test programs, then bats files, and adds up their TAP output.
set -o pipefail

tags=${1:-!slow,!long}
shift
# A program built outside the checkout cannot find the schemas and scripts by itself.
export BUILD PARTBENCH=$BUILD/partbench PARTBENCH_DATA=$PWD
# glibc overwrites what is freed, so that a use after an arena has ended shows at once.
export MALLOC_PERTURB_=165
# Tests run make themselves, and it should behave as it does for a user.
unset MAKEFLAGS MAKELEVEL MFLAGS "${!GIVEN_@}"

# Under /tmp, where the servers' user can reach the cache.
work=$(mktemp -d /tmp/partbench-tests.XXXXXX) || exit
chmod 755 "$work"
log=$work/log
export PARTBENCH_CACHE=${PARTBENCH_CACHE:-$work/cache}
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
# The seconds that one test may take. Slow ones compile PostgreSQL.
[[ $tags == slow || $* == *tests/slow/* ]] && limit=7200 || limit=300
export TEST_TIME_LIMIT=${TEST_TIME_LIMIT:-$limit}
passed=0 skipped=0 failures=()

# tally NAME COMMAND...
tally() {
    local name=$1 status line before=${#failures[@]}
    shift
    printf '# %s\n' "$name"
    "$@" 2>&1 | tee "$log"
    status=$?
    while IFS= read -r line; do
        case $line in
        'ok '*'# '[sS][kK][iI][pP]* | 'not ok '*'# SKIP'*) skipped=$((skipped + 1)) ;;
        'ok '*) passed=$((passed + 1)) ;;
        'not ok '*) failures+=("$name: ${line#not ok }") ;;
        esac
    done <"$log"
    # A crash or a sanitizer's report comes with no line of its own.
    ((status == 0 || ${#failures[@]} > before)) || failures+=("$name: exit status $status")
}

# Prints each file's results whole, as it ends. The largest go first, so that none is left to the end.
run_bats() {
    local cores
    cores=$(getconf _NPROCESSORS_ONLN)
    # shellcheck disable=SC2011,SC2012,SC2016 # the names are plain, and the inner shell expands these
    ls -S "$@" | xargs -n 1 -P "$((cores < 4 ? cores + 1 : 4))" bash -c '
        output=$("$BUILD/tools/time_limit" "$TEST_TIME_LIMIT" \
            bats --tap --timing --print-output-on-failure --filter-tags "$0" "$1" 2>&1)
        status=$?
        printf "# %s took %d s\n%s\n" "$1" "$SECONDS" "$output"
        exit "$((status != 0))"' "$tags"
}

bats_files=()
for file; do
    case $file in
    *.bats) bats_files+=("$file") ;;
    *) tally "${file#*/unit/}" env CMOCKA_MESSAGE_OUTPUT=TAP "$BUILD/tools/time_limit" "$TEST_TIME_LIMIT" "$file" ;;
    esac
done
if ((${#bats_files[@]} > 0)); then
    tally bats run_bats "${bats_files[@]}"
fi

for failure in "${failures[@]}"; do
    printf 'FAILED %s\n' "$failure"
done
((skipped == 0)) || echo "$skipped skipped"
echo "$passed passed, ${#failures[@]} failed"
((passed > 0 && ${#failures[@]} == 0))
