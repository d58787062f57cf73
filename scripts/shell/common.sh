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

# split_options HANDLER 'OPTION...' ARGUMENT...: calls HANDLER with each of those options and its
# value, and with every other word alone. --name=value counts as two words.
split_options() {
    # The values of these options of `partbench run` may look like options, and must not be split.
    local handler=$1 with_value=" $2 --configure --cflags --title --thread --note "
    shift 2
    while (($# > 0)); do
        [[ $1 != --*=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
        if [[ $1 != *' '* && $with_value == *" $1 "* ]]; then
            (($# > 1)) || refuse "$1 needs a value"
            "$handler" "$1" "$2"
            shift
        else
            "$handler" "$1"
        fi
        shift
    done
}

# csv FILE COLUMN,... [COLUMN=VALUE]...: prints those columns of the matching rows, a row on a line
# and spaces between the fields. An unknown column prints "no column NAME", and fails.
csv() {
    WANTED=$2 FILTERS=$(printf '%s\n' "${@:3}") LC_ALL=C awk '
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
            for (i = 1; i <= count; i++) printf "%s%s", value(wanted[i]), i < count ? " " : "\n"
        }' <"$1"
}
