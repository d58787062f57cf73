#!/usr/bin/env bats
# Shards, sent by GNU parallel through an sshd of the test's own on loopback.

bats_require_minimum_version 1.5.0
load common
load make_helpers

teardown() {
    [ -z "${sshd_pid:-}" ] || kill "$sshd_pid"
    work_close
}

setup() {
    work_open
    export PARALLEL_HOME=$PWD/parallel
    mkdir parallel
    export TMPDIR=$WORK/tmp
    # A host's login starts with none of our environment.
    script "$PWD/remote" <<END
export PARTBENCH_CACHE='$PARTBENCH_CACHE' PARTBENCH_DATA='$BATS_TEST_DIRNAME/../..' PATH='$PATH'
export TMPDIR='$WORK/tmp'
echo "\$SSH_CONNECTION" >>'$PWD/connections'
exec '$PARTBENCH' "\$@"
END
}

# stand_in <SCRIPT: a host's program that runs SCRIPT, and then gives a saved run as its shard.
stand_in() {
    local saved=$BATS_TEST_DIRNAME/../fixtures/format-1/two-builds
    script "$PWD/stand-in" <<END
mkdir "\$5" && printf '[%s]' "\${@:6}" >"\$5/arguments"
$(cat)
cp '$saved'/*.csv "\$5"
exit "\${status:-0}"
END
}

# Sets PARALLEL_SSH, under which the hosts alpha and beta both mean this server.
start_sshd() {
    local sshd port
    sshd=$(PATH=$PATH:/usr/sbin:/usr/local/sbin command -v sshd) || skip 'sshd is not installed'
    ssh-keygen -q -t ed25519 -N '' -f host_key
    ssh-keygen -q -t ed25519 -N '' -f user_key
    printf '%s\n' "HostKey $PWD/host_key" "AuthorizedKeysFile $PWD/user_key.pub" 'PidFile none' \
        'ListenAddress 127.0.0.1' 'AuthenticationMethods publickey' 'StrictModes no' \
        'PermitUserRC no' 'DisableForwarding yes' >sshd_config
    # Debian's sshd wants this empty folder when root starts it, and only its service makes it.
    ((EUID != 0)) || [ ! -d /run ] || mkdir -p /run/sshd
    for _ in 1 2 3 4 5; do
        port=$((20000 + RANDOM % 10000))
        : >sshd.log
        "$sshd" -D -f "$PWD/sshd_config" -p "$port" -E "$PWD/sshd.log" 3>&- &
        sshd_pid=$!
        while kill -0 "$sshd_pid" 2>/dev/null && ! grep -q 'Server listening' sshd.log; do
            sleep 0.05
        done
        ! grep -q 'Server listening' sshd.log || break
        sshd_pid='' # the port was taken
    done
    [ -n "$sshd_pid" ] || { cat sshd.log && return 1; }
    echo "test-host $(cat host_key.pub)" >known_hosts
    printf '%s\n' 'HostName 127.0.0.1' "Port $port" "IdentityFile $PWD/user_key" \
        'IdentitiesOnly yes' 'IdentityAgent none' 'BatchMode yes' 'HostKeyAlias test-host' \
        "UserKnownHostsFile $PWD/known_hosts" >ssh_config
    export PARALLEL_SSH="ssh -F $PWD/ssh_config"
}

@test "two shards go through ssh and merge into the full matrix" {
    start_sshd
    run -0 project_make shards PARTBENCH="$PARTBENCH" HOSTS='alpha beta' REMOTE="$PWD/remote" \
        WORKLOADS=insert,select SCHEMES=hash PARTS='0 4' CLIENTS=1 TIME=0.2 OUT="$PWD/my out" \
        ARGS='--no-plots --rounds 2 --define rows=1000'
    [ "$(grep -c '^127.0.0.1 ' connections)" = 2 ]
    [ "$(grep -c ',ok,' 'my out/shard-1/summary.csv')" = 2 ]
    [ "$(grep -c ',ok,' 'my out/shard-2/summary.csv')" = 2 ]
    [ "$(grep -c ',ok,' 'my out/merged/summary.csv')" = 4 ]
}

# bats test_tags=long
@test "an installed partbench takes this machine twice; a comparison stays whole, and a shard may have none" {
    project_make install PARTBENCH="$PARTBENCH" PREFIX="$PWD/prefix"
    run -0 env -u PARTBENCH -u PARTBENCH_DATA PATH="$PWD/prefix/bin:$PATH" \
        partbench shards --hosts :,: --shards 3 --out out --no-plots \
        --workload insert,select --scheme hash --parts 4 --clients 1 --time 0.1 --rounds 2 \
        --vary :rows=100,1000 --compare rows 3>&-
    [ "$(csv out/shard-1/ratios.csv workload,settings,baseline)" = 'insert :rows=1000 100' ]
    [ "$(csv out/merged/ratios.csv workload,axis,paired | tr '\n' ,)" = 'insert rows yes,select rows yes,' ]
    [ "$(csv out/merged/ratios.csv ratio workload=select)" = "$(csv out/shard-2/ratios.csv ratio)" ]
    [ "$(csv out/shard-1/manifest.csv value kind=setting name=fsync)" = off ]
    [ -z "$(csv out/shard-3/manifest.csv name kind=setting)" ]
}

@test "options reach every host as text, with one seed, and a lost shard is reported" {
    start_sshd
    # shellcheck disable=SC2016 # the stand-in expands them
    stand_in <<<'[ "$3" != 3/3 ] || { rm -r "$5" && exit 2; }'
    # shellcheck disable=SC2016 # the point is that nothing expands it
    odd='a={} {1} it'\''s "$HOME" `id`; x'
    run -3 "$PARTBENCH" shards --hosts alpha,beta --shards 3 --remote "$PWD/stand-in" \
        --out out --set "$odd" --fail-if-slower 5 --configure --with-blocksize=16 -Sc4 -D --out=x
    says '3/3 did not finish'
    says 'The merged run is in out/merged'
    grep -F "[--set][$odd][--configure][--with-blocksize=16][-S][-c][4][-D][--out=x][--seed]" \
        out/shard-1/arguments
    run -1 grep -F fail-if-slower out/shard-1/arguments
    cmp out/shard-1/arguments out/shard-2/arguments
}

@test "a host without the program gives a hint" {
    run -2 "$PARTBENCH" shards --hosts : --remote "$PWD/absent" --out out
    says 'no shard measured anything'
}

@test "bad input is refused before any host is asked" {
    run -2 "$PARTBENCH" shards --hosts : --shards 0
    says '--shards cannot take "0"'
    run -2 "$PARTBENCH" shards --hosts : --remote false --clients 0
    says '--clients cannot take "0"'
    run -2 "$PARTBENCH" shards --hosts : --dry-run
    says '--dry-run does not go with shards'
    run -2 "$PARTBENCH" shards --hosts ,
    says 'needs --hosts'
    run -2 "$PARTBENCH" shards --hosts : --out "$PWD"
    says 'is not empty'
    run -2 "$PARTBENCH" shards --hosts : --remote false --build a=postgresql://me:secret@%2Fnowhere/db
    says 'a password cannot be sent'
    run -1 grep secret <<<"$output"
    run -2 "$PARTBENCH" shards --hosts : --remote false --build "a=git:file://me:secret@localhost$PWD@main"
    says 'a password cannot be sent'
}

@test "a shard with a failed cell makes the status 3, and the merge takes the report's options" {
    stand_in <<<'status=3'
    run -3 --separate-stderr "$PARTBENCH" shards --hosts : --remote "$PWD/stand-in" --out out \
        --no-plots --format csv
    same "$output" "$(<out/merged/summary.csv)"
}

# interrupt SIGNAL HOST: sends it to the whole job, as a terminal does, during the second of three.
interrupt() {
    stand_in <<END
[ "\$3" != 2/3 ] || { echo "\$5" >'$PWD/held' && exec sleep 60; }
END
    rm -rf out held
    set -m
    project_make shards PARTBENCH="$PARTBENCH" HOSTS="$2" SHARDS=3 REMOTE="$PWD/stand-in" \
        OUT="$PWD/out" 2>&1 3>&- | (trap '' "$1" && cat >said) 3>&- &
    set +m
    local reader=$! group
    group=$(ps -o pgid= -p "$reader")
    until [ -s held ] && [ -s out/shard-1/samples.csv ]; do
        kill -0 "$reader"
        sleep 0.05
    done
    kill "-$1" -- "-${group// /}"
    wait "$reader" || true
    kept=$(<held)
    [ -f "$kept/arguments" ]
    rm -r "${kept%/run}"
    run cat said
    says 'partbench: interrupted'
    says "what 2/3 measured stays in $kept on "
    cmp "$BATS_TEST_DIRNAME/../fixtures/format-1/two-builds/samples.csv" out/shard-1/samples.csv
    same "$(csv out/merged/summary.csv status | sort -u)" ok
    run -1 compgen -G "$TMPDIR/partbench-shards.*"
}

@test "a closed terminal keeps the finished shards, and names the unfinished one's folder" {
    start_sshd
    interrupt HUP alpha
}

@test "so do Ctrl-C and kill" {
    interrupt INT :
    interrupt TERM :
}
