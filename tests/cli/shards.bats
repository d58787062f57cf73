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
    shards=$BATS_TEST_DIRNAME/../../scripts/shards.sh
    # A host's login starts with none of our environment.
    script "$PWD/remote" <<END
export PARTBENCH_CACHE='$PARTBENCH_CACHE' PARTBENCH_DATA='$BATS_TEST_DIRNAME/../..' PATH='$PATH'
export TMPDIR='$WORK/tmp'
echo "\$SSH_CONNECTION" >>'$PWD/connections'
exec '$PARTBENCH' "\$@"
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

@test "a comparison stays whole on one shard, and a shard may have none" {
    run -0 "$shards" --hosts : --shards 3 --remote "$PWD/remote" --out out --no-plots \
        --workload insert,select --scheme hash --parts 4 --clients 1 --time 0.1 --rounds 2 \
        --vary :rows=100,1000 --compare rows
    [ "$(csv out/shard-1/ratios.csv workload,settings,baseline)" = 'insert :rows=1000 100' ]
    [ "$(csv out/merged/ratios.csv workload,axis,paired | tr '\n' ,)" = 'insert rows yes,select rows yes,' ]
    [ "$(csv out/merged/ratios.csv ratio workload=select)" = "$(csv out/shard-2/ratios.csv ratio)" ]
    [ "$(csv out/shard-1/manifest.csv value kind=setting name=fsync)" = off ]
    [ -z "$(csv out/shard-3/manifest.csv name kind=setting)" ]
}

@test "options reach every host as text, with one seed, and a lost shard is reported" {
    start_sshd
    script "$PWD/stand-in" <<END
[ "\$2" != --help ] || exec '$PARTBENCH' "\$@"
[ "\$1" != report ] || exec printf '[%s]' "\$@"
[ "\$3" != 3/3 ] || exit 2
mkdir "\$5" && printf '[%s]' "\${@:6}" >"\$5/samples.csv"
END
    # shellcheck disable=SC2016 # the point is that nothing expands it
    odd='a={} {1} it'\''s "$HOME" `id`; x'
    PARTBENCH=./stand-in run -3 "$shards" --hosts alpha,beta --shards 3 --remote "$PWD/stand-in" \
        --out out --set "$odd" --fail-if-slower 5 --configure --with-blocksize=16 -Sc4 -D --out=x
    says '3/3 did not finish'
    says '[report][out/shard-1][out/shard-2][--out][out/merged][--fail-if-slower][5]'
    grep -F "[--set][$odd][--configure][--with-blocksize=16][-S][-c][4][-D][--out=x]" out/shard-1/samples.csv
    grep -E '\[--seed\]\[[0-9]+\]' out/shard-1/samples.csv
    cmp out/shard-1/samples.csv out/shard-2/samples.csv
}

@test "a host without the program gives a hint" {
    run -2 "$shards" --hosts : --remote "$PWD/absent" --out out
    says 'no shard measured anything'
}

@test "bad input is refused before any host is asked" {
    run -2 "$shards" --hosts : --shards 0
    says '--shards "0"'
    run -2 "$shards" --hosts : --out "$PWD"
    says 'is not empty'
    run -2 "$shards" --hosts : --remote false --build a=postgresql://me:secret@%2Fnowhere/db
    says 'a password cannot be sent'
    run -1 grep secret <<<"$output"
    run -2 "$shards" --hosts : --remote false --build "a=git:file://me:secret@localhost$PWD@main"
    says 'a password cannot be sent'
}

@test "a shard with a failed cell makes the status 3" {
    script "$PWD/stand-in" <<END
[ "\$2" != --help ] || exec '$PARTBENCH' "\$@"
[ "\$1" != report ] || exit 0
mkdir "\$5" && touch "\$5/samples.csv"
exit 3
END
    PARTBENCH=./stand-in run -3 "$shards" --hosts : --remote "$PWD/stand-in" --out out
}

@test "an interruption keeps the finished shards, and names the unfinished one's folder" {
    start_sshd
    script "$PWD/stand-in" <<END
[ "\$2" != --help ] || exec '$PARTBENCH' "\$@"
[ "\$1" != report ] || exec printf '[%s]' "\$@"
mkdir "\$5" && touch "\$5/samples.csv"
[ "\$3" = 2/3 ] || exit 0
echo "\$5" >'$PWD/held'
exec sleep 60
END
    PARTBENCH=./stand-in "$shards" --hosts alpha --shards 3 --remote "$PWD/stand-in" --out out \
        >said 2>&1 3>&- &
    local pid=$! ended=0 kept
    while [ ! -s held ] && kill -0 "$pid"; do
        sleep 0.05
    done
    kill -TERM "$pid"
    wait "$pid" || ended=$?
    kept=$(<held)
    rm "$kept/samples.csv"
    rmdir "$kept" "${kept%/run}"
    run cat said
    [ "$ended" = 130 ]
    says "what 2/3 measured stays in $kept on "
    says '[report][out/shard-1][--out][out/merged]'
}
