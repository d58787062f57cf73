# shellcheck shell=bash
# bash completion for partbench. `partbench complete [COMMAND [OPTION]]` gives the words.

# _partbench_offer PREFIX CURRENT WORDS: the words that start with CURRENT.
_partbench_offer() {
    local word
    while IFS= read -r word; do
        [[ -z $word || $word != "$2"* ]] || COMPREPLY+=("$1$word")
    done <<<"$3"
}

# Prints the names that the command line gives to --vary. bash may have split them at : and =.
_partbench_varied() {
    local rest="${COMP_WORDS[*]}" pattern='--vary[ =:"'\'']+([A-Za-z_][A-Za-z0-9_.]*)(.*)'
    while [[ $rest =~ $pattern ]]; do
        echo "${BASH_REMATCH[1]}"
        rest=${BASH_REMATCH[2]}
    done
}

# Where this offers nothing, bash offers file names.
_partbench() {
    local program=${1/#\~\//$HOME/} current=$2 previous=$3 words
    COMPREPLY=()
    # bash splits --format=te at the =.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current != = ]] || current=''
    if ((COMP_CWORD == 1)); then
        _partbench_offer '' "$current" "$("$program" complete 2>/dev/null)"
    elif [[ $current == -* ]]; then
        _partbench_offer '' "$current" "$("$program" complete "${COMP_WORDS[1]}" 2>/dev/null)"
    elif [[ ${COMP_WORDS[1]} == cache ]]; then
        ((COMP_CWORD > 2)) || _partbench_offer '' "$current" $'list\nclear'
    else
        words=$("$program" complete "${COMP_WORDS[1]}" "$previous" 2>/dev/null)
        [[ $previous != --compare ]] || words+=$'\n'$(_partbench_varied)
        _partbench_offer "${current%"${current##*,}"}" "${current##*,}" "$words"
    fi
}

complete -o default -F _partbench partbench
