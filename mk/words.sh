# shellcheck shell=bash
# Turns the text of a make variable into the array `words`. Nothing in the text is ever run.

# Splits at blanks, heeding quotes and backslashes as a shell does. Fails on an open quote.
split_words() {
    local text=$1 word='' quote='' started='' character i
    words=()
    for ((i = 0; i < ${#text}; i++)); do
        character=${text:i:1}
        if [[ $character == \\ && $quote != "'" ]]; then
            i=$((i + 1))
            word+=${text:i:1} started=1
        elif [[ $character == "$quote" ]]; then
            quote=''
        elif [[ -z $quote && $character == [\"\'] ]]; then
            quote=$character started=1
        elif [[ -n $quote || $character != [[:space:]] ]]; then
            word+=$character started=1
        elif [[ -n $started ]]; then
            words+=("$word")
            word='' started=''
        fi
    done
    [[ -z $started ]] || words+=("$word")
    [[ -z $quote ]]
}

# Not every shell expands the ~ in `make SRC=~/postgres`.
with_home() {
    case $1 in
    \~ | \~/*) printf '%s\n' "$HOME${1:1}" ;;
    *) printf '%s\n' "$1" ;;
    esac
}

# The files that one name or glob means, in the order of a numbered series. Fails if there is none.
match_files() {
    local pattern file IFS='' LC_ALL=C
    pattern=$(with_home "$1")
    words=()
    if [[ -f $pattern ]]; then
        words=("$pattern")
        return
    fi
    for file in $pattern; do
        [[ ! -f $file ]] || words+=("$file")
    done
    ((${#words[@]} > 0))
}
