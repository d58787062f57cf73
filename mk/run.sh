#!/usr/bin/env bash
# run.sh GOAL BUILD: carries out one of mk/run.mk's goals, from the GIVEN_* variables.
set -eo pipefail
# shellcheck source=mk/words.sh
. mk/words.sh

goal=$1 build=$2
PARTBENCH=$(with_home "${GIVEN_PARTBENCH:-$build/partbench}")
[[ $PARTBENCH != */* || $PARTBENCH == /* ]] || PARTBENCH=$PWD/$PARTBENCH
export PARTBENCH
# BUILD may be outside the checkout, where the program would not find the schemas and scripts.
[[ -n $GIVEN_PARTBENCH ]] || export PARTBENCH_DATA=${PARTBENCH_DATA:-$PWD}
out=$(with_home "${GIVEN_OUT:-}")
src=$(with_home "${GIVEN_SRC:-}")
options=() builds=() patches=()

refuse() {
    printf 'make %s: %s\n' "$goal" "$1" >&2
    [[ -z $2 ]] || printf 'hint: %s\n' "$2" >&2
    exit 2
}

add_option() {
    [[ -z $2 ]] || options+=("$1" "$2")
}

add_args() {
    split_words "$GIVEN_ARGS" || refuse 'a quote is not closed in ARGS'
    options+=("${words[@]}")
}

add_matrix() {
    local pair given
    for pair in $OPTION_VARIABLES; do
        given=GIVEN_${pair%=*}
        add_option "${pair#*=}" "$(with_home "${!given}")"
    done
    add_args
}

# PATCH is one name or glob, which may hold spaces, or else a list of them.
find_patches() {
    local pattern
    if match_files "$GIVEN_PATCH"; then
        patches=("${words[@]}")
        return
    fi
    split_words "$GIVEN_PATCH" || refuse "no file matches PATCH=$GIVEN_PATCH"
    for pattern in "${words[@]}"; do
        match_files "$pattern" || refuse "no file matches \"$pattern\" in PATCH" \
            "A path that is not absolute starts from $PWD."
        patches+=("${words[@]}")
    done
}

count_lines() {
    gzip -dcf <"$2" | LC_ALL=C grep -aEc "$1" || true
}

# Makes `patches` one for each step: a file of several mails is split, and a cover letter goes.
split_steps() {
    local patch step folder steps=()
    for patch in "${patches[@]}"; do
        if (($(count_lines '^From [0-9a-f]{40,} ' "$patch") < 2)); then
            steps+=("$patch")
            continue
        fi
        folder=$build/steps/$(git hash-object --stdin <"$patch")
        mkdir -p "$folder"
        gzip -dcf <"$patch" | git mailsplit --keep-cr "-o$folder" >/dev/null
        steps+=("$folder"/*)
    done
    patches=()
    for step in "${steps[@]}"; do
        (($(count_lines '^Subject: \[[^]]* 0+/' "$step") > 0)) || patches+=("$step")
    done
}

add_source_builds() {
    [[ -z $GIVEN_MASTER$GIVEN_PATCHED ]] || refuse 'give SRC or MASTER and PATCHED, not both'
    [[ -n $GIVEN_PATCH ]] || refuse 'SRC needs PATCH' \
        'To compare two refs: make compare MASTER=git:REPO@REF PATCHED=git:REPO@REF'
    local spec="git:$src@${GIVEN_REF:-HEAD}" by_steps='' i
    find_patches
    case ${GIVEN_STEPS:-0} in
    1) by_steps=1 ;;
    0) ;;
    *) refuse "STEPS=$GIVEN_STEPS is neither 1 nor 0" ;;
    esac
    [[ -z $by_steps ]] || split_steps
    ((${#patches[@]} > 0)) || refuse "PATCH=$GIVEN_PATCH holds no diff"
    builds=(--build "master=$spec")
    for ((i = 1; i <= ${#patches[@]}; i++)); do
        spec+=+${patches[i - 1]}
        if ((i == ${#patches[@]})); then
            builds+=(--build "patched=$spec")
        elif [[ -n $by_steps ]]; then
            builds+=(--build "step$i=$spec")
        fi
    done
}

# The tip of the commitfest bot's branch is a merge, whose first parent is the entry's baseline.
add_commitfest_builds() {
    [[ -z $src$GIVEN_REF$GIVEN_PATCH$GIVEN_MASTER$GIVEN_PATCHED ]] ||
        refuse 'CF names both builds, so it does not go with SRC, REF, PATCH, MASTER or PATCHED'
    [[ $GIVEN_CF != *[!0-9]* ]] || refuse "CF=$GIVEN_CF is not the number of a commitfest entry"
    local spec
    spec=git:$(with_home "${GIVEN_CF_REPO:-https://github.com/postgresql-cfbot/postgresql.git}")
    builds=(--build "master=$spec@cf/$GIVEN_CF^1" --build "patched=$spec@cf/$GIVEN_CF")
}

add_builds() {
    if [[ -n $GIVEN_CF ]]; then
        add_commitfest_builds
        return
    fi
    [[ -z $GIVEN_CF_REPO ]] || refuse 'CF_REPO needs CF, the number of a commitfest entry'
    if [[ -n $src ]]; then
        add_source_builds
        return
    fi
    [[ -z $GIVEN_PATCH$GIVEN_REF ]] || refuse 'PATCH and REF need SRC, a git clone or a URL'
    [[ -z $GIVEN_PATCHED || -n $GIVEN_MASTER ]] || refuse 'PATCHED needs MASTER, its baseline'
    [[ -z $GIVEN_MASTER ]] || builds+=(--build "master=$(with_home "$GIVEN_MASTER")")
    [[ -z $GIVEN_PATCHED ]] || builds+=(--build "patched=$(with_home "$GIVEN_PATCHED")")
}

# summarise FOLDER RUN...: saves the summary, and prints it unless the output is meant for a program.
summarise() {
    "$PARTBENCH" summary "${@:2}" >"$1/summary.txt"
    if [[ " ${options[*]} " =~ \ --format[\ =](csv|json)\  ]]; then
        cat "$1/summary.txt" >&2
    else
        cat "$1/summary.txt"
    fi
    printf 'This summary is in %s.\n' "$1/summary.txt" >&2
}

run_threads() {
    local name status worst=0 runs=() refused=()
    out=${out:-results/$(date +%Y%m%d-%H%M%S)}
    for name in insert-hash insert-clients update-key ddl-deadlock select-all-partitions \
        select-one-partition mixed-range; do
        printf '== %s\n' "$name" >&2
        status=0
        "$PARTBENCH" run --experiment "$name" --out "$out/$name" "${builds[@]}" "${options[@]}" ||
            status=$?
        # A cell that failed or is too slow is a finding, and no reason to leave out the rest.
        # Nor is a variable that this experiment refuses, as another may take it.
        [[ $status == [0123] ]] || exit "$status"
        ((status <= worst)) || worst=$status
        if ((status == 2)); then
            refused+=("$name")
        elif [[ -f $out/$name/ratios.csv ]]; then
            runs+=("$out/$name")
        fi
        # A mistake that they all share, such as a patch that does not compile, is slow to repeat.
        [[ ${refused[*]} != 'insert-hash insert-clients' ]] ||
            refuse 'the first two experiments were refused, so the others were not tried'
        echo
    done
    ((${#runs[@]} == 0)) || summarise "$out" "${runs[@]}"
    ((${#refused[@]} == 0)) ||
        printf 'make threads: not measured, for the errors above: %s\n' "${refused[*]}" >&2
    exit "$worst"
}

latest_run() {
    local samples newest=''
    for samples in results/*/samples.csv results/*/*/samples.csv; do
        [[ -f $samples && $samples != results/reference/* ]] || continue
        [[ -n $newest && $newest -nt $samples ]] || newest=$samples
    done
    newest=${newest:-results/reference/}
    newest=${newest#results/}
    printf 'results/%s\n' "${newest%%/*}"
}

run_plots() {
    local run samples shards=() runs=()
    run=$(with_home "${GIVEN_RUN:-$(latest_run)}")
    for samples in "$run"/shard-*/samples.csv; do
        [[ ! -f $samples ]] || shards+=("${samples%/*}")
    done
    ((${#shards[@]} == 0)) ||
        exec "$PARTBENCH" report "${shards[@]}" "${options[@]}" --out "${out:-$run/merged}"
    if [[ ! -f $run/samples.csv ]]; then
        for samples in "$run"/*/samples.csv; do
            [[ -f $samples ]] || continue
            [[ -z $out ]] || refuse "OUT needs one run, and \"$run\" holds several"
            printf '== %s\n' "${samples%/*}" >&2
            "$PARTBENCH" report "${samples%/*}" "${options[@]}" || [[ $? == 3 ]] || exit 2
            runs+=("${samples%/*}")
            echo
        done
    fi
    add_option --out "$out"
    ((${#runs[@]} > 0)) || exec "$PARTBENCH" report "$run" "${options[@]}"
    [[ ! -f $run/summary.txt ]] || summarise "$run" "${runs[@]}"
}

for name in $GIVEN_UNKNOWN; do
    printf 'warning: make %s does not use %s; "make help" lists the variables\n' "$goal" "$name" >&2
done

case $goal in
bench | compare | review)
    [[ $goal == bench || -n $src$GIVEN_PATCHED$GIVEN_PATCH$GIVEN_CF ]] || refuse 'two builds are needed' \
        "make $goal MASTER=SPEC PATCHED=SPEC, or SRC=REPO PATCH=FILES, or CF=NUMBER"
    add_builds
    add_option --out "$out"
    add_matrix
    [[ $goal != review ]] || exec "$PARTBENCH" review "${builds[@]}" "${options[@]}"
    exec "$PARTBENCH" run "${builds[@]}" "${options[@]}"
    ;;
threads)
    add_builds
    add_matrix
    run_threads
    ;;
plots)
    add_args
    run_plots
    ;;
calibrate)
    add_option --source "$src"
    add_args
    exec bash scripts/shell/calibrate.sh "${options[@]}"
    ;;
bisect)
    [[ -n $src && -n $GIVEN_GOOD && -n $GIVEN_BAD ]] || refuse 'SRC, GOOD and BAD are needed' \
        'make bisect SRC=~/postgres GOOD=REL_17_0 BAD=HEAD WORKLOADS=insert PARTS=1000'
    add_option --out "$out"
    add_matrix
    exec "$PARTBENCH" bisect --src "$src" --good "$GIVEN_GOOD" --bad "$GIVEN_BAD" "${options[@]}"
    ;;
shards)
    [[ -n $GIVEN_HOSTS ]] || refuse 'HOSTS is needed' 'make shards HOSTS=alpha,beta'
    add_builds
    add_option --shards "$GIVEN_SHARDS"
    add_option --remote "$GIVEN_REMOTE"
    add_option --out "$out"
    add_matrix
    exec "$PARTBENCH" shards --hosts "$GIVEN_HOSTS" "${builds[@]}" "${options[@]}"
    ;;
esac
