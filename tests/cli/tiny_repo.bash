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
    --prefix=*) printf '%s\n' "${argument#*=}" >prefix ;;
    CC=* | CFLAGS=*) printf '%s\n' "$argument" >>config.mk ;;
    --with-absent) echo 'configure: error: library absent not found' >&2 && exit 1 ;;
    esac
done
END
    cat >"$REPO/install.sh" <<'END'
bin=$(cat prefix)/bin
mkdir -p "$bin"
ln -s "$TINY_BINDIR/initdb" "$bin/initdb"
printf '#!/bin/sh\nexec "%s/postgres" "$@" %s\n' "$TINY_BINDIR" "$(tr '\n' ' ' <settings)" >"$bin/postgres"
chmod +x "$bin/postgres"
cp src/lock.c "$bin/lock.c"
END
    # shellcheck disable=SC2016 # make expands them
    printf '%s\n' 'include config.mk' 'lock.o: src/lock.c' \
        $'\ttest $(MAKELEVEL) = 0' $'\t$(CC) $(CFLAGS) -c src/lock.c' \
        'install: lock.o' $'\tsh install.sh' >"$REPO/Makefile"
    printf '%s\n' 'int lock_count(void)' '{' '    return 2;' '}' >"$REPO/src/lock.c"
    echo '-c synchronous_commit=off' >"$REPO/settings"
    tiny_git init --quiet
    tiny_commit base
}

# Makes each commit of a write sleep for 10 ms, many times what the rest of it takes.
tiny_slow_down() {
    echo '-c fsync=on -c synchronous_commit=on -c commit_siblings=0 -c commit_delay=10000' \
        >>"$REPO/settings"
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
