# shellcheck shell=bash
# shellcheck disable=SC2154 # bats's run sets $output and $stderr
# Short runs with the default matrix and build. Load common first.

# Usage: brief_run [OPTION]... Leaves the run in ./out.
brief_run() {
    rm -rf out
    "$PARTBENCH" run --time 0.05 --rounds 1 --no-plots --out out "$@"
}

# Usage: run_on_11_and_12 [OPTION]... As brief_run, but skips the test without those releases.
run_on_11_and_12() {
    run --separate-stderr brief_run --build old=release:11 --build new=release:12 "$@"
    if [[ $status != 0 && ! -e out/samples.csv && $stderr == *release:1[12]* ]]; then
        skip 'PostgreSQL 11 and 12 are not to be had'
    fi
    same "$status" 0
}
