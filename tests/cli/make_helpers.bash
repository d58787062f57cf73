# shellcheck shell=bash
# For tests of the make commands.

# shellcheck source=../../scripts/shell/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/shell/common.sh"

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

# summary_column RUN NAME BUILD: that column of the build's rows.
summary_column() {
    csv "$1/summary.csv" "$2" "build=$3"
}
