#!/usr/bin/env bash
# Spreads a run's comparisons over hosts with GNU parallel, and merges them. See docs/shards.md.
set -eo pipefail
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

usage='usage: shards.sh --hosts LOGIN,... [--shards N] [--remote PROGRAM] [--out DIR] [RUN OPTION]...'
partbench=${PARTBENCH:-partbench}
hosts='' shards='' remote=partbench out='' seed='' options=() report_options=()

take_option() {
    case $1 in
    -h | --help) echo "$usage" && exit ;;
    --hosts) hosts=$2 ;;
    --shards) shards=$2 ;;
    --remote) remote=$2 ;;
    --out) out=$2 ;;
    --seed) seed=$2 ;;
    # These are about the whole matrix, so they go to the merge.
    --fail-if-slower | --format | --no-plots) report_options+=("${typed[@]}") ;;
    --shard | --resume | --dry-run) refuse "$1 does not go with shards" ;;
    *) options+=("${typed[@]}") ;;
    esac
}
split_options take_option '--hosts --shards --remote' "$@"

# The command crosses ssh's command line, which other users can read.
for option in "${options[@]}"; do
    [[ ! $option =~ postgres(ql)?://([^/@]*:[^/]*@|.*[?\&]password=) ]] ||
        refuse 'a password cannot be sent to the hosts' 'Put it in ~/.pgpass on each of them.'
    [[ ! $option =~ git:[a-z+]+://[^/@]*:[^/]*@ ]] ||
        refuse 'a password cannot be sent to the hosts' "Give it to git's credential helper on each."
done

[[ -n $hosts ]] || refuse 'it needs --hosts' "$usage"
# A list of plain names may use spaces. A login that is a whole ssh command has spaces of its own.
[[ $hosts == *ssh\ * ]] || hosts=${hosts// /,}
logins=()
IFS=, read -r -a listed <<<"$hosts"
for host in "${listed[@]}"; do
    [[ -z $host ]] || logins+=(--sshlogin "$host")
done
shards=${shards:-$((${#logins[@]} / 2))}
[[ $shards =~ ^[1-9][0-9]{0,3}$ ]] || refuse "--shards \"$shards\" is not a number from 1 to 9999"
[[ $(parallel --version 2>/dev/null </dev/null) == GNU* ]] ||
    refuse 'GNU parallel is not installed' '"make deps shards" installs it.'
out=${out:-results/$(date +%Y%m%d-%H%M%S)}
[[ ! -e $out || -z $(ls -A "$out") ]] || refuse "\"$out\" is not empty" 'Choose another --out.'
seed=${seed:-$((RANDOM * 32768 + RANDOM))}

quote() {
    local word
    for word; do
        printf "'%s' " "$(printf '%s\n' "$word" | sed "s/'/'\\\\''/g")"
    done
}

case $remote in
\~/*) program="\"\$HOME\"/$(quote "${remote:2}")" ;;
*) program=$(quote "$remote") ;;
esac

# What each host runs. Its folder comes back as a tar file on standard output, so that a host needs
# no rsync. It travels in a variable, where parallel does not replace the {} that an option may hold.
# An unfinished folder stays on the host. It is named first, as a cut connection carries no more.
export PARTBENCH_SHARD_JOB
PARTBENCH_SHARD_JOB="
    folder=\$(mktemp -d) || exit 2
    trap 'rmdir \"\$folder\" 2>/dev/null' EXIT
    trap 'exit 130' HUP INT TERM
    printf 'shards: %s works in %s on %s\\n' \"\$1/$shards\" \"\$folder/run\" \"\$(uname -n)\" >&2
    $program run --shard \"\$1/$shards\" --out \"\$folder/run\" --no-plots \\
        $(quote --seed "$seed" "${options[@]}") >/dev/null
    status=\$?
    test ! -d \"\$folder/run\" || tar -cf - -C \"\$folder/run\" . || exit 4
    case \$status in 0 | 3) rm -rf \"\$folder\" ;; esac
    exit \$status"

scratch=$(mktemp -d "${TMPDIR:-/tmp}/partbench-shards.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
interrupted='' runner=''
trap 'interrupted=1; [[ -z $runner ]] || kill -TERM "$runner" 2>/dev/null || true' INT TERM

printf 'shards: running %s of them, with seed %s\n' "$shards" "$seed" >&2
# One job at a time on a host, as two would disturb each other. A failed shard shows further down.
# shellcheck disable=SC2016,SC2046 # the host expands the variable; seq gives plain numbers
parallel --jobs 1 "${logins[@]}" --env PARTBENCH_SHARD_JOB --joblog "$scratch/jobs" \
    --results "$scratch/{}.tar" 'sh -c "$PARTBENCH_SHARD_JOB" sh {}' ::: $(seq "$shards") \
    </dev/null >/dev/null &
runner=$!
[[ -z $interrupted ]] || kill -TERM "$runner"
# A signal ends the wait before parallel has ended.
while kill -0 "$runner" 2>/dev/null; do
    wait "$runner" || true
done
runner=''

# name_leftover SHARD: says where its unfinished folder is, if it got as far as having one.
name_leftover() {
    local place
    place=$(sed -n "s|^shards: $1/$shards works in ||p" "$scratch/$1.tar.err" 2>/dev/null) || true
    [[ -z $place ]] || printf 'shards: what %s/%s measured stays in %s\n' "$1" "$shards" "$place" >&2
}

folders=() incomplete=''
for ((shard = 1; shard <= shards; shard++)); do
    folder=$out/shard-$shard
    status=$(awk -F '\t' -v job="$shard" '$1 == job { print ($8 > 0 ? 128 + $8 : $7) }' \
        "$scratch/jobs" 2>/dev/null) || true
    if [[ -s $scratch/$shard.tar ]]; then
        mkdir -p "$folder"
        tar -xof "$scratch/$shard.tar" -C "$folder" || {
            status='a damaged archive'
            rm -rf "$folder"
        }
    fi
    [[ ! -f $folder/samples.csv ]] || folders+=("$folder")
    if [[ $status != [03] ]]; then
        printf 'shards: %s/%s did not finish (exit status: %s)\n' "$shard" "$shards" \
            "${status:-none}" >&2
        # A run that was refused, or a program that is not there, made no folder.
        [[ ! -d $folder && $status =~ ^(2|126|127)$ ]] || name_leftover "$shard"
    fi
    [[ $status == 0 ]] || incomplete=1
done
[[ -z $interrupted || ${#folders[@]} != 0 ]] || exit 130
((${#folders[@]} > 0)) || refuse 'no shard measured anything' \
    "Check that ssh reaches each host without a prompt, and that \"$remote\" runs there."

status=0
"$partbench" report "${folders[@]}" --out "$out/merged" "${report_options[@]}" || status=$?
[[ ! -f $out/merged/report.html ]] || printf 'The merged run is in %s; open report.html there.\n' "$out/merged" >&2
[[ -z $interrupted ]] || exit 130
((status == 0)) || exit "$status"
[[ -z $incomplete ]] || exit 3
