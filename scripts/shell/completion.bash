# shellcheck shell=bash
# bash completion for partbench. Commands and options come from --help, so that none is missed.

# _partbench_offer PREFIX CURRENT WORDS: the words that start with CURRENT.
_partbench_offer() {
    local word
    while IFS= read -r word; do
        COMPREPLY+=("$1$word")
    done < <(compgen -W "$3" -- "$2")
}

# Prints the names of the files with that ending in one of the program's own folders.
_partbench_shipped() {
    local program root file
    program=$(command -v "$1")
    for root in "${PARTBENCH_DATA:-}" "${program%/*}/../share/partbench" "${program%/*}/.."; do
        [[ -n $root && -f $root/schemas/hash.sql ]] || continue
        for file in "$root/$2"/*"$3"; do
            file=${file##*/}
            [[ $file == \** ]] || printf '%s\n' "${file%"$3"}"
        done
        return
    done
}

# _partbench_choices PROGRAM OPTION: the program lists an option's values when it refuses one.
_partbench_choices() {
    "$1" "${COMP_WORDS[1]}" "$2" '?' 2>&1 | sed -n 's/^hint: *Choose from \(.*\)\.$/\1/p' | tr -d ,
}

# Prints the names that the command line gives to --vary. bash may have split them at : and =.
_partbench_varied() {
    local rest="${COMP_WORDS[*]}" pattern='--vary[ =:"'\'']+([A-Za-z_][A-Za-z0-9_.]*)(.*)'
    while [[ $rest =~ $pattern ]]; do
        echo "${BASH_REMATCH[1]}"
        rest=${BASH_REMATCH[2]}
    done
}

# _partbench_values PROGRAM OPTION
_partbench_values() {
    case $2 in
    --workload) _partbench_shipped "$1" scripts/workloads .sql && _partbench_shipped "$1" scripts .sql ;;
    --scheme) _partbench_shipped "$1" schemas .sql ;;
    --experiment) _partbench_shipped "$1" scripts/experiments .conf ;;
    --storage | --driver | --format | --shape | --metric | --tables) _partbench_choices "$1" "$2" ;;
    --protocol | -M) echo simple extended prepared ;;
    --builtin | -b) echo tpcb-like simple-update select-only ;;
    --partition-method) echo range hash ;;
    --compare) echo build parts clients scheme protocol storage workload && _partbench_varied ;;
    --pin) echo auto none ;;
    esac
}

# Where this offers nothing, bash offers file names.
_partbench() {
    local program=${1/#\~\//$HOME/} current=$2 previous=$3 words listed
    COMPREPLY=()
    # bash splits --format=te at the =.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current != = ]] || current=''
    if ((COMP_CWORD == 1)); then
        words=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z]*\)   *.*/\1/p')
        _partbench_offer '' "$current" "$words --help --version"
    elif [[ $current == -* ]]; then
        words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n 's/^  \(-[A-Za-z], \)\{0,1\}\(--[a-z-]*\).*/\2/p')
        _partbench_offer '' "$current" "$words --help"
    elif [[ ${COMP_WORDS[1]} == cache ]]; then
        ((COMP_CWORD > 2)) || _partbench_offer '' "$current" 'list clear'
    else
        listed=${current%"${current##*,}"}
        _partbench_offer "$listed" "${current##*,}" "$(_partbench_values "$program" "$previous")"
    fi
}

complete -o default -F _partbench partbench
