# shellcheck shell=bash
# For tests of the make commands.

# make in $PROJECT, which is the repository unless a test chose a copy, as a user would call it.
project_make() (
    cd "${PROJECT:-$BATS_TEST_DIRNAME/../..}" || exit
    unset MAKEFLAGS MAKELEVEL MFLAGS
    "$(command -v gmake || echo make)" "$@"
)

# script PATH: makes a bash program of standard input.
script() {
    mkdir -p "${1%/*}"
    { echo "#!$BASH" && cat; } >"$1"
    chmod +x "$1"
}

# says TEXT: whether the last `run` printed it. A bare [[ ]] does not fail a test in bash 3.2.
says() {
    # shellcheck disable=SC2154 # bats sets it
    [[ $output == *"$1"* ]]
}

# summary_column RUN NAME BUILD: that column of the build's rows, for a file with no quoted comma.
summary_column() {
    awk -F, -v name="$2" -v build="$3" '
        { sub(/\r$/, "") }
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        NR > 1 && $at["build"] == build { print $at[name] }' "$1/summary.csv"
}
