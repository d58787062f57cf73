#!/bin/sh
# deps.sh NEED...: installs the missing packages with apt, and elsewhere names them.
# Plain sh, because bash may be one of them.
set -eu

has() {
    command -v "$1" >/dev/null 2>&1
}

compiles() {
    # shellcheck disable=SC2046,SC2086 # CC and the flags are lists of words
    printf '#include <%s>\n' "$1" |
        ${CC:-cc} $(pkg-config --cflags cmocka 2>/dev/null) -E - >/dev/null 2>&1
}

libpq_header() {
    echo "$("${PG_CONFIG:-pg_config}" --includedir 2>/dev/null)/libpq-fe.h"
}

has_libpq() {
    [ -f "$(libpq_header)" ]
}

# A package that is too old is not cured by installing it again.
check_libpq() {
    ! has_libpq || grep -q LIBPQ_HAS_PIPELINING "$(libpq_header)" || {
        echo "deps: this libpq is older than 14, and has no pipeline mode. Install a newer one," \
            "as from postgresql.org's packages, and set PG_CONFIG to its pg_config."
        exit 2
    }
}

has_server() {
    has initdb && has postgres && return
    for server in "$("${PG_CONFIG:-pg_config}" --bindir 2>/dev/null)/postgres" \
        /usr/lib/postgresql/[1-8][0-9]/bin/postgres /usr/pgsql-*/bin/postgres \
        /opt/homebrew/opt/postgresql*/bin/postgres /usr/local/opt/postgresql*/bin/postgres; do
        [ -x "$server" ] && return
    done
    return 1
}

has_fuzzer() {
    echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
        clang -fsanitize=fuzzer,address -x c -o /dev/null - >/dev/null 2>&1
}

# moreutils has a program of the same name.
has_parallel() {
    parallel --version 2>/dev/null </dev/null | grep -q GNU
}

has_sshd() {
    has sshd || [ -x /usr/sbin/sshd ]
}

has_pgbouncer() {
    has pgbouncer || [ -x /usr/sbin/pgbouncer ]
}

has_perl() {
    perl -MFindBin -MFile::Compare -e 1 2>/dev/null
}

manager=other
for candidate in pkg brew dnf apt-get; do
    if has $candidate; then manager=$candidate; fi
done
missing=''

# want TEST APT [DNF BREW PKG]: one name serves for all, and - means that there is no such package.
want() {
    $1 && return
    case $manager in
    dnf) package=${3:-$2} ;;
    brew) package=${4:-$2} ;;
    pkg) package=${5:-$2} ;;
    *) package=$2 ;;
    esac
    case " -$missing " in
    *" $package "*) ;;
    *) missing="$missing $package" ;;
    esac
}

for need; do
    case $need in
    build)
        check_libpq
        want 'has bash' bash
        want 'compiles stdio.h' build-essential gcc gcc gcc
        want has_libpq libpq-dev libpq-devel libpq postgresql17-client
        want 'has gnuplot' gnuplot-nox gnuplot gnuplot gnuplot-lite
        ;;
    server)
        want has_server postgresql 'postgresql-server postgresql-contrib' postgresql@17 \
            postgresql17-server
        ;;
    source)
        for program in git bison flex patch gzip ccache; do want "has $program" $program; done
        want has_perl perl perl perl perl5
        ;;
    meson)
        want 'has meson' meson
        want 'has ninja' ninja-build ninja-build ninja ninja
        ;;
    instructions) want 'has valgrind' valgrind valgrind - valgrind ;;
    test)
        want 'compiles cmocka.h' libcmocka-dev libcmocka-devel cmocka cmocka
        want 'has bats' bats bats bats-core bats-core
        want 'has ps' procps procps-ng - -
        want has_parallel parallel
        want has_pgbouncer pgbouncer
        want 'has valgrind' valgrind valgrind - valgrind
        for program in git patch gzip ccache; do want "has $program" $program; done
        ;;
    lint)
        want 'compiles cmocka.h' libcmocka-dev libcmocka-devel cmocka cmocka
        want 'has clang' clang clang llvm llvm
        want 'has clang-format' clang-format clang-tools-extra clang-format llvm
        want 'has clang-tidy' clang-tidy clang-tools-extra llvm llvm
        want 'has shellcheck' shellcheck ShellCheck shellcheck hs-ShellCheck
        ;;
    fuzz)
        want 'has clang' clang clang llvm llvm
        want has_fuzzer libclang-rt-dev compiler-rt llvm llvm
        ;;
    shards)
        want has_parallel parallel
        want 'has ssh' openssh-client openssh-clients openssh openssh-portable
        ;;
    profile)
        if grep -qs '^ID=ubuntu' /etc/os-release; then
            want 'has perf' linux-tools-generic
        else
            want 'has perf' linux-perf perf - -
        fi
        ;;
    # Only .ci/run asks for this: the package starts a service, which a test suite should not bring.
    sshd) want has_sshd openssh-server ;;
    *)
        echo "deps: unknown need \"$need\"" >&2
        exit 2
        ;;
    esac
done

[ -n "$missing" ] || exit 0
case $manager in
apt-get) ;;
other)
    echo "deps: install what Debian calls:$missing"
    exit 2
    ;;
*)
    echo "deps: some packages are missing. Install them with: $manager install$missing"
    exit 2
    ;;
esac

as_root=''
if [ "$(id -u)" != 0 ]; then
    if ! has sudo; then
        echo "deps: there is no sudo here. As root, run: apt-get install$missing"
        exit 2
    fi
    as_root=sudo
fi
echo "deps: installing$missing"
# One broken source fails the update, yet may have nothing to do with these packages.
$as_root apt-get -qq update || echo 'deps: going on with the package lists as they are'
# shellcheck disable=SC2086 # a list of words
$as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=120 \
    --no-install-recommends install $missing
check_libpq
