# shellcheck shell=bash
# A repository that builds like PostgreSQL's in a moment, and installs a wrapper around the
# machine's server. Its file `settings` holds that server's extra options. Needs server.bash.

tiny_git() {
    git -C "$REPO" -c user.name=Tester -c user.email=tester@example.invalid \
        -c commit.gpgsign=false -c tag.gpgsign=false "$@"
}

# tiny_commit NAME: commits everything, with NAME as its subject and its tag.
tiny_commit() {
    echo "$1" >>"$REPO/history"
    tiny_git add .
    tiny_git commit --quiet -m "$1"
    tiny_git tag "$1"
}

# tiny_repo FOLDER: sets REPO. Each configure adds its arguments to the file $CONFIGURED.
tiny_repo() {
    export REPO=$1 CONFIGURED=$BATS_TEST_TMPDIR/configured TINY_BINDIR
    TINY_BINDIR=$(pg_bindir)
    mkdir -p "$REPO/src"
    : >"$CONFIGURED"
    cat >"$REPO/configure" <<'END'
#!/bin/sh
{ printf '[%s]' "$@" && echo; } >>"$CONFIGURED"
for argument; do
    case $argument in
    CC=* | CFLAGS=*) printf '%s\n' "$argument" >>config.mk ;;
    --with-absent) echo 'configure: error: library absent not found' >&2 && exit 1 ;;
    esac
done
END
    cat >"$REPO/install.sh" <<'END'
bin=$1/bin
mkdir -p "$bin"
ln -s "$TINY_BINDIR/initdb" "$bin/initdb"
printf '#!/bin/sh\nexec "%s/postgres" "$@" %s\n' "$TINY_BINDIR" "$(tr '\n' ' ' <settings)" >"$bin/postgres"
chmod +x "$bin/postgres"
cp src/lock.c "$bin/lock.c"
cp src/lock.o "$bin/lock.o"
END
    # shellcheck disable=SC2016 # make expands them
    printf '%s\n' 'include config.mk' 'src/lock.o: src/lock.c' \
        $'\ttest $(MAKELEVEL) = 0' $'\t$(CC) $(CFLAGS) -c src/lock.c -o $@' \
        'install: src/lock.o' $'\tsh install.sh "$(prefix)"' >"$REPO/Makefile"
    printf '%s\n' 'int lock_count(void)' '{' '    return 2;' '}' >"$REPO/src/lock.c"
    echo '-c synchronous_commit=off' >"$REPO/settings"
    tiny_git init --quiet
    tiny_commit base
}

# Makes each commit of a write sleep for 10 ms, many times what the rest of it takes.
TINY_SLOW='-c fsync=on -c synchronous_commit=on -c commit_siblings=0 -c commit_delay=10000'

tiny_slow_down() {
    echo "$TINY_SLOW" >>"$REPO/settings"
}

# Adds a module that is compiled and installed only with contrib. It prints more server options.
tiny_add_contrib() {
    mkdir "$REPO/contrib"
    printf '%s\n' '#include <stdio.h>' 'int main(void) { return puts("") < 0; }' \
        >"$REPO/contrib/module.c"
    # shellcheck disable=SC2016 # make expands them
    printf '%s\n' 'include ../config.mk' 'module: module.o' 'install: module' \
        $'\tsed "\\|^exec|s|\\$$| $$(./module)|" "$(prefix)/bin/postgres" >wrapper' \
        $'\tcat wrapper >"$(prefix)/bin/postgres"' >"$REPO/contrib/Makefile"
}

# Makes `postgres` a C program that is linked as PostgreSQL's is, from objects and an archive, so
# that it has layouts. It starts the wrapper, unless --sum asks it to call each of its functions.
tiny_add_backend() {
    local folder=$REPO/src/backend file n
    mkdir "$folder"
    for file in a b c; do
        for n in 1 2 3 4 5 6 7 8; do
            echo "int ${file}_data${n}[$n] = {$n};"
            echo "int $file$n(int x) { return x * ${file}_data${n}[0]$(
                seq -f ' + x / %g1' "$n" | tr -d '\n'
            ); }"
        done >"$folder/$file.c"
    done
    echo 'int absent(void); int unused(void) { return absent(); }' >"$folder/unused.c"
    cat >"$folder/main.c" <<END
#include <stdio.h>
#include <string.h>
#include <unistd.h>
$(printf 'int %s(int);\n' {a,b,c}{1..8})
int main(int argc, char **argv)
{
    char wrapper[4096];
    if (argc > 1 && strcmp(argv[1], "--sum") == 0)
        return printf("%d\n", 0$(printf ' + %s(1)' {a,b,c}{1..8})) < 0;
    snprintf(wrapper, sizeof wrapper, "%.*s/wrapper", (int)(strrchr(*argv, '/') - *argv), *argv);
    return execv(wrapper, argv);
}
END
    # shellcheck disable=SC2016 # make expands them
    printf '%s\n' 'include ../../config.mk' 'postgres: main.o a.o b.o libc_srv.a' \
        $'\t$(CC) $(CFLAGS) $^ -o $@' 'libc_srv.a: c.o unused.o' $'\tar crs $@ $^' >"$folder/Makefile"
    printf '%s\n' 'install: backend' 'backend:' $'\t$(MAKE) -C src/backend' >>"$REPO/Makefile"
    cat >>"$REPO/install.sh" <<'END'
mv "$bin/postgres" "$bin/wrapper"
cp src/backend/postgres "$bin/postgres"
END
}

# Lets meson build what tiny_add_backend added.
tiny_add_meson() {
    cat >"$REPO/meson.build" <<'END'
project('tiny', 'c')
subdir('src/backend')
meson.add_install_script('sh', '-c',
    'cd "$MESON_SOURCE_ROOT" && : >src/lock.o && cp "$MESON_BUILD_ROOT/src/backend/postgres" src/backend && sh install.sh "$MESON_INSTALL_PREFIX"')
END
    cat >"$REPO/src/backend/meson.build" <<'END'
executable('postgres', 'main.c', 'a.c', 'b.c', link_with: static_library('c_srv', 'c.c', 'unused.c'))
END
}

# tiny_edit FROM TO: in the one C file.
tiny_edit() {
    sed "s/$1/$2/" "$REPO/src/lock.c" >"$REPO/src/lock.new"
    mv "$REPO/src/lock.new" "$REPO/src/lock.c"
}

times_configured() {
    grep -c . "$CONFIGURED" || true
}

# Prints what would show any change to the repository or its checkout.
tiny_state() {
    (cd "$REPO" && find . -type f -exec cksum {} + | sort)
}
