# shellcheck shell=bash
# What the shell programs and the tests share: messages, options and CSV files.

note() {
    printf '%s: %s\n' "$(basename "$0" .sh)" "$*" >&2
}

# refuse MESSAGE [HINT]
refuse() {
    note "$1"
    [[ -z ${2:-} ]] || printf 'hint: %s\n' "$2" >&2
    exit 2
}

# Prints each option of `partbench run`, from its help, as ":LETTER:NAME:value:pgbench:". The last
# two are there if it takes a value, and if it stands under the heading of pgbench's options.
run_options() {
    "${PARTBENCH:-partbench}" run --help | LC_ALL=C awk '
        /^[^ ].*:$/ { section = /^As in pgbench/ ? "pgbench" : "" }
        /^  -/ {
            letter = $1 ~ /^-.,$/ ? substr($1, 1, 2) : ""
            name = letter != "" ? $2 : $1
            value = $0 ~ "^  (-., )?" name " [^ ]" ? "value" : ""
            print ":" letter ":" name ":" value ":" section ":"
        }'
}

# split_options HANDLER 'OPTION...' ARGUMENT...: reads the options of `partbench run`, and the
# caller's own OPTIONs, which all take a value. For each, it calls HANDLER with the long name and any
# value, while the array `typed` holds the words to pass on. Any other word comes alone.
# `pgbench_style` becomes 1 at the first option that brings pgbench's defaults.
# shellcheck disable=SC2034 # for the handler
split_options() {
    local handler=$1 known word name takes_value section typed
    known=$(run_options) || refuse "could not run \"${PARTBENCH:-partbench}\"" \
        'Put partbench on the PATH, or set PARTBENCH to the program.'
    for name in $2; do
        known+=$'\n'"::$name:value::"
    done
    shift 2
    while (($# > 0)); do
        word=${1%%=*} name=$1 takes_value='' section='' typed=("$1")
        [[ $1 != -[!-]* ]] || word=${1:0:2}
        if [[ $word == -* && $word != *[:[:space:]]* && $known == *":$word:"* ]]; then
            IFS=: read -r _ _ name takes_value section _ < <(grep -F ":$word:" <<<"$known")
            [[ $word == --* && -z $section ]] || pgbench_style=1
            # Letters may be joined, as in -nS and -c4.
            if [[ $1 == -[!-]?* && -n $takes_value ]]; then
                set -- "$word" "${1:2}" "${@:2}"
            elif [[ $1 == -[!-]?* ]]; then
                set -- "$word" "-${1:2}" "${@:2}"
            fi
            typed=("$1")
        fi
        if [[ -z $takes_value ]]; then
            "$handler" "$name"
        elif [[ $1 == --*=* ]]; then
            "$handler" "$name" "${1#*=}"
        else
            (($# > 1)) || refuse "$1 needs a value"
            typed+=("$2")
            "$handler" "$name" "$2"
            shift
        fi
        shift
    done
}

# csv FILE COLUMN,... [COLUMN=VALUE]...: prints those columns of the matching rows, a row on a line
# and spaces between the fields, or else $CSV_SEPARATOR. An unknown column prints "no column NAME",
# and fails.
csv() {
    WANTED=$2 FILTERS=$(printf '%s\n' "${@:3}") LC_ALL=C awk -v separator="${CSV_SEPARATOR:- }" '
        function cut(line,    count, field) {
            for (line = line ","; match(line, /^("([^"]|"")*"|[^",]*),/); line = substr(line, RLENGTH + 1)) {
                field = substr(line, 1, RLENGTH - 1)
                if (field ~ /^"/) {
                    field = substr(field, 2, length(field) - 2)
                    gsub(/""/, "\"", field)
                }
                fields[++count] = field
            }
            return count
        }
        function value(name) {
            if (!(name in place)) {
                print "no column " name
                exit 1
            }
            return fields[place[name]]
        }
        {
            row = $0
            # After an odd number of quotes, a field goes on in the next line.
            while (gsub(/"/, "\"", row) % 2 && (getline more) > 0) row = row "\n" more
            sub(/\r$/, "", row)
            count = cut(row)
        }
        !rows++ { for (i = 1; i <= count; i++) place[fields[i]] = i; next }
        {
            for (i = split(ENVIRON["FILTERS"], filters, "\n"); i > 0; i--) {
                at = index(filters[i], "=")
                if (value(substr(filters[i], 1, at - 1)) "" != substr(filters[i], at + 1)) next
            }
            count = split(ENVIRON["WANTED"], wanted, ",")
            for (i = 1; i <= count; i++) printf "%s%s", value(wanted[i]), i < count ? separator : "\n"
        }' <"$1"
}

# run_fact RUN NAME: a fact about the whole run, from its manifest.
run_fact() {
    csv "$1/manifest.csv" value kind=run "name=$2"
}

# run_metric RUN: the figure that it compared.
run_metric() {
    local metric
    metric=$(run_fact "$1" metric)
    echo "${metric:-tps}"
}
