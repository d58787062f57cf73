#!/usr/bin/env bats
# The make commands, in a copy of the makefiles whose program only prints its arguments.
# shellcheck disable=SC2016,SC2088 # $ and ~ are meant to reach make as text

bats_require_minimum_version 1.5.0
load make_helpers

setup() {
    export PROJECT=$BATS_TEST_TMPDIR/project HOME=$BATS_TEST_TMPDIR/home
    mkdir -p "$PROJECT/drivers/cli" "$HOME"
    cp -R "$BATS_TEST_DIRNAME"/../../{Makefile,mk} "$PROJECT"
    cd "$PROJECT" || return
    built=$BUILD
    unset BUILD SANITIZE POSIX CFLAGS
    echo '#include <stdio.h>
        int main(void) { return puts(MESSAGE) < 0; }' >drivers/cli/main.c
    script "$HOME/echo" <<'END'
printf '[%s]' "$@" && echo
[[ $* != *"${FAIL_ON:-never}"* ]] || exit "$FAIL_WITH"
END
}

echo_make() {
    project_make PARTBENCH="$HOME/echo" "$@"
}

@test "variables become options, as text" {
    run -0 echo_make bench PARTS='0 10k' CLIENTS=1,4 WORKLOADS=insert SCHEMES=hash \
        PROTOCOL=simple TIME=0.5 DRIVER=pgbench OUT='~/it'\''s $(out) #1' \
        ARGS='--set "a=b c" --define x=$y;z\ *'
    [ "$output" = "[run][--out][$HOME/it's \$(out) #1]$(
        printf '[%s]' --workload insert --scheme hash --parts '0 10k' --clients 1,4 \
            --protocol simple --time 0.5 --driver pgbench --set 'a=b c' --define 'x=$y;z *'
    )" ]
}

@test "so do the variables that choose a comparison and its input" {
    run -0 echo_make bench COMPARE=rows VARY=:rows=1,2 METRIC=p99 LAYOUTS=5 RATE=100 \
        SETUP='~/my dump.sql' SCRIPT=a.sql@2 PARTITION_BY=events:day CONFIG=postgresql.conf
    [ "$output" = "$(printf '[%s]' run --config postgresql.conf --layouts 5 --vary :rows=1,2 \
        --compare rows --setup "$HOME/my dump.sql" --script a.sql@2 --partition-by events:day \
        --rate 100 --metric p99)" ]
}

@test "the help names every variable" {
    names=$(project_make -f Makefile -f - names <<<'names: ; echo $(RUN_VARIABLES)')
    grep -w PARTBENCH <<<"$names" | grep -w PARTS
    for name in $names; do
        grep "[[ ]$name=" mk/help.txt
    done
}

@test "the environment does not leak in, and a mistyped variable is pointed out" {
    TIME='%e s' OUT=x SRC=y ARGS=z run -0 echo_make bench
    [ "$output" = '[run]' ]
    run -0 echo_make bench PART=100
    says 'does not use PART'
}

@test "compare names its builds, and needs two" {
    run -0 echo_make compare MASTER=release:11 PATCHED='~/my pg'
    [ "$output" = "[run][--build][master=release:11][--build][patched=$HOME/my pg]" ]
    run -2 echo_make compare MASTER=release:11
    says 'two builds are needed'
    run -2 echo_make compare SRC=pg PATCH='v9-*.patch'
    says 'no file matches "v9-*.patch"'
}

@test "PATCH takes a glob or a list, and STEPS builds each step" {
    mkdir "$HOME/a b"
    echo 'Subject: [PATCH v2 0/2] cover' >"$HOME/a b/v2-0.patch"
    touch "$HOME/a b/v2-1.patch" "$HOME/a b/v2-2.patch" last.diff
    one="$HOME/a b/v2-1.patch" two="$HOME/a b/v2-2.patch"
    run -0 echo_make compare SRC='~/pg' PATCH="'~/a b/v2-[12].patch' last.diff"
    says "[master=git:$HOME/pg@HEAD][--build][patched=git:$HOME/pg@HEAD+$one+$two+last.diff]"
    run -0 echo_make compare SRC=pg REF=v1 PATCH='~/a b/v2-*.patch' STEPS=1
    says "[master=git:pg@v1][--build][step1=git:pg@v1+$one][--build][patched=git:pg@v1+$one+$two]"
}

@test "CF names a commitfest branch and its first parent" {
    run -0 echo_make compare CF=1234
    spec=git:https://github.com/postgresql-cfbot/postgresql.git@cf/1234
    [ "$output" = "[run][--build][master=$spec^1][--build][patched=$spec]" ]
    run -2 echo_make compare CF=12x
    says 'not the number of a commitfest entry'
    run -2 echo_make compare CF=1234 SRC=pg
    says 'does not go with SRC'
}

@test "STEPS splits a file of several mails" {
    for step in 1 2; do
        printf 'From %040d Mon Sep 17 00:00:00 2001\nSubject: [PATCH %d/2]\n\nx\n' $step $step
    done | gzip >series.gz
    run -0 echo_make compare SRC=pg PATCH=series.gz STEPS=1
    grep -E 'step1=git:pg@HEAD\+[^+]*/0001\].*patched=.*/0001\+.*/0002\]$' <<<"$output"
    grep -F 'PATCH 2/2' build/steps/*/0002
}

@test "threads goes on after a failed cell or a refusal, and stops when the machine does" {
    FAIL_ON=update-key FAIL_WITH=3 run -2 echo_make threads MASTER=a PATCHED=b OUT=o TIME=60
    [ "$(grep -c '^\[run\]' <<<"$output")" = 7 ]
    says '[mixed-range][--out][o/mixed-range][--build][master=a][--build][patched=b][--time][60]'
    FAIL_ON=insert-hash FAIL_WITH=2 run -2 echo_make threads OUT=o
    [ "$(grep -c '^\[run\]' <<<"$output")" = 7 ]
    FAIL_ON=update-key FAIL_WITH=4 run -2 echo_make threads OUT=o
    [ "$(grep -c '^\[run\]' <<<"$output")" = 3 ]
}

@test "threads does not repeat a mistake that every experiment shares" {
    FAIL_ON=run FAIL_WITH=2 run -2 echo_make threads OUT=o
    [ "$(grep -c '^\[run\]' <<<"$output")" = 2 ]
    says 'the others were not tried'
}

@test "threads ends with a summary of the runs that it made, past a refusal" {
    mkdir -p o/{update-key,ddl-deadlock,mixed-range}
    touch o/{update-key,ddl-deadlock,mixed-range}/ratios.csv
    FAIL_ON=update-key FAIL_WITH=2 run -2 echo_make threads OUT=o
    says 'not measured, for the errors above: update-key'
    says '[summary][o/ddl-deadlock][o/mixed-range]'
    [ "$(<o/summary.txt)" = '[summary][o/ddl-deadlock][o/mixed-range]' ]
}

@test "bisect and shards become those commands" {
    run -0 echo_make bisect SRC='~/pg' GOOD=a BAD=b PARTS=4
    [ "$output" = "[bisect][--src][$HOME/pg][--good][a][--bad][b][--parts][4]" ]
    run -0 echo_make shards HOSTS='a b' SHARDS=4 REMOTE='~/pb' MASTER=m
    [ "$output" = '[shards][--hosts][a b][--build][master=m][--shards][4][--remote][~/pb]' ]
}

@test "plots takes the latest run, with its sub-folders, else the reference" {
    mkdir -p results/{reference,old,new/a,new/b,empty}
    touch results/reference/samples.csv
    run -0 echo_make plots
    [ "$output" = '[report][results/reference]' ]
    touch -t 202001010000 results/old/samples.csv
    touch -t 202101010000 results/new/{a,b}/samples.csv
    run -0 echo_make plots
    [ "$(grep '^\[' <<<"$output" | tr -d '\n')" = '[report][results/new/a][report][results/new/b]' ]
    run -0 echo_make plots RUN=results/old
    [ "$output" = '[report][results/old]' ]
    mkdir -p spread/{merged,shard-1,shard-2}
    touch spread/shard-{1,2}/samples.csv
    run -0 echo_make plots RUN=spread
    [ "$output" = '[report][spread/shard-1][spread/shard-2][--out][spread/merged]' ]
}

@test "standard output is the program's alone, and a change of flags rebuilds" {
    run -0 --separate-stderr project_make bench CPPFLAGS='-DMESSAGE=\"one\"'
    [ "$output" = one ]
    run -0 project_make V=1 CPPFLAGS='-DMESSAGE=\"one\"'
    [ "$output" = '' ]
    run -0 --separate-stderr project_make -j4 clean bench CPPFLAGS='-DMESSAGE=\"one\"'
    [ "$output" = one ]
    run -0 --separate-stderr project_make bench CPPFLAGS='-DMESSAGE=\"two\"'
    [ "$output" = two ]
    project_make clean
    [ ! -e build ]
}

@test "a new commit compiles one file, and a tarball keeps the commit" {
    mkdir drivers/base
    cp "$BATS_TEST_DIRNAME"/../../drivers/base/version.[ch] drivers/base
    echo '$Format:%H$' >mk/commit.txt
    echo 'mk/commit.txt export-subst' >.gitattributes
    printf '%s\n' '#include <stdio.h>' '#include "base/version.h"' \
        'int main(void) { return puts(version_commit()) < 0; }' >drivers/cli/main.c
    commit() {
        git -c user.name=T -c user.email=t@invalid -c commit.gpgsign=false commit -q --allow-empty -m x
    }
    git init -q && git add . && commit
    project_make
    commit
    head=$(git rev-parse --short=12 HEAD)
    run -0 project_make V=1
    [ "$(grep -o 'drivers/.*\.c$' <<<"$output")" = drivers/base/version.c ]
    [ "$(build/partbench)" = "$head" ]

    # Both are unpacked inside the checkout, whose next commit is not theirs.
    project_make dist
    tar -xzf partbench-*.tar.gz
    git archive --prefix=archive/ HEAD | tar -xf -
    commit
    for folder in partbench-*/ archive; do
        [ "$(PROJECT=$folder project_make bench)" = "$head" ]
    done
    echo >>Makefile
    [ "$(project_make bench)" = "$(git rev-parse --short=12 HEAD)-dirty" ]
}

# A machine with no pg_config until the stand-in for apt-get installs it.
fresh_machine() {
    local real
    real=$(command -v "${PG_CONFIG:-pg_config}")
    export PATH=$HOME/bin:$PATH PG_CONFIG=$HOME/pg_config CPPFLAGS='-DMESSAGE=\"ran\"'
    script "$HOME/bin/apt-get" <<END
echo "\$*" >>"$HOME/apt"
[[ \$* != *libpq-dev* ]] || { sleep 0.3 && ln -s "$real" "$HOME/pg_config"; }
END
    script "$HOME/bin/id" <<<'echo 1000'
    script "$HOME/bin/sudo" <<<'echo used >>"$HOME/sudo"; exec "$@"'
    script "$HOME/bin/gnuplot" <<<'exit'
}

@test "deps installs what is missing before anything compiles, and then needs no sudo" {
    fresh_machine
    run -0 --separate-stderr project_make -j4 deps bench
    [ "$output" = ran ]
    grep 'install libpq-dev' "$HOME/apt"
    rm "$HOME/apt" "$HOME/sudo"
    run -0 project_make deps bench
    [ "$output" = ran ]
    [ ! -e "$HOME/apt" ]
    [ ! -e "$HOME/sudo" ]
}

@test "without deps nothing is installed, and the cure is named" {
    fresh_machine
    run -2 project_make bench
    says 'make deps'
    [ "${#lines[@]}" = 2 ]
    [ ! -e "$HOME/apt" ]
    run -0 project_make help
    [ "$output" = "$(grep -v '^#' mk/help.txt)" ]
}

@test "a libpq without pipeline mode is named by deps and by the build" {
    fresh_machine
    script "$PG_CONFIG" <<<'echo "$HOME"'
    echo 'extern PGconn *PQconnectdb(const char *);' >"$HOME/libpq-fe.h"
    for goal in deps all; do
        run -2 project_make $goal
        says 'older than 14'
    done
    [ ! -e "$HOME/apt" ]
}

@test "deps asks for what the options need" {
    echo 'echo "$@"' >mk/deps.sh
    for args in --instructions '--metric  instructions' --metric=instructions; do
        run -0 project_make deps ARGS="--unlogged $args"
        [ "$output" = 'build server instructions' ]
    done
    run -0 project_make deps METRIC=instructions
    [ "$output" = 'build server instructions' ]
    run -0 project_make deps ARGS='--metric tps --title instructions'
    [ "$output" = 'build server' ]
    run -0 project_make deps CF=1 ARGS='--configure -Dcassert=true'
    [ "$output" = 'build source meson' ]
}

@test "the test count takes in failures, skips and crashes" {
    script "$HOME/mixed" <<<'printf "%s\n" "ok 1" "ok 2 # skip" "not ok 3 - wrong"; exit 1'
    script "$HOME/crash" <<<'echo "ok 1"; exit 134'
    script "$HOME/sound" <<<'echo "ok 1"'
    BUILD=$built run -1 bash mk/test.sh '' "$HOME"/{mixed,crash,sound}
    [ "${output##*$'\n'}" = '3 passed, 2 failed' ]
    BUILD=$built run -0 bash mk/test.sh '' "$HOME/sound"
    [ "${output##*$'\n'}" = '1 passed, 0 failed' ]
}
