# shellcheck shell=bash
# shellcheck disable=SC2154 # bats's run sets $output and $stderr
# Short runs, and reading what they leave.

# Usage: brief_run [OPTION]... Leaves the run in ./out.
brief_run() {
    rm -rf out
    "$PARTBENCH" run --time 0.05 --rounds 1 --no-plots --out out "$@"
}

# Usage: summary COLUMN... Prints those columns of out/summary.csv, with spaces between the fields
# and semicolons between the rows.
summary() {
    awk -v wanted="$*" '
        function split_csv(line, fields,    count, quoted, at, character) {
            fields[count = 1] = ""
            for (at = 1; at <= length(line); at++) {
                character = substr(line, at, 1)
                if (character == "\"" && quoted && substr(line, at + 1, 1) == "\"")
                    fields[count] = fields[count] substr(line, ++at, 1)
                else if (character == "\"")
                    quoted = !quoted
                else if (character == "," && !quoted)
                    fields[++count] = ""
                else if (character != "\r")
                    fields[count] = fields[count] character
            }
            return count
        }
        NR == 1 {
            for (i = split_csv($0, header); i > 0; i--)
                place[header[i]] = i
            columns = split(wanted, names, " ")
            next
        }
        {
            split_csv($0, row)
            for (i = 1; i <= columns; i++)
                printf "%s%s", (i > 1 ? " " : NR > 2 ? ";" : ""),
                    (names[i] in place ? row[place[names[i]]] : "?")
        }' out/summary.csv
}

# Usage: is ACTUAL EXPECTED
is() {
    [[ $1 == "$2" ]] && return
    printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2
    return 1
}

# Usage: says TEXT WORDS. Any run of white space counts as one space, since reports are folded.
says() {
    [[ $(tr -s ' \n' '  ' <<<"$1") == *"$2"* ]] && return
    printf 'expected: %s\n      in: %s\n' "$2" "$1" >&2
    return 1
}

# Usage: holds 'AWK CONDITION', for figures with fractions.
holds() {
    LC_ALL=C awk "BEGIN { exit !($1) }" && return
    printf 'not true: %s\n' "$1" >&2
    return 1
}

# Usage: run_on_11_and_12 [OPTION]... As brief_run, but skips the test without those releases.
run_on_11_and_12() {
    run --separate-stderr brief_run --build old=release:11 --build new=release:12 "$@"
    if [[ $status != 0 && ! -e out/samples.csv && $stderr == *release:1[12]* ]]; then
        skip 'PostgreSQL 11 and 12 are not to be had'
    fi
    is "$status" 0
}
