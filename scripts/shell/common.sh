# shellcheck shell=bash
# What calibration and the tests share: messages, and CSV files.

note() {
    printf '%s: %s\n' "$(basename "$0" .sh)" "$*" >&2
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
            for (i = 1; i <= count; i++) printf "%s%s", value(wanted[i]), (i < count ? separator : "\n")
        }' <"$1"
}
