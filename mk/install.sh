#!/usr/bin/env bash
# install.sh install PROGRAM | uninstall: under $INSTALL_DESTDIR$INSTALL_PREFIX.
set -eo pipefail
# shellcheck source=mk/words.sh
. mk/words.sh
umask 022

root=$(with_home "${INSTALL_DESTDIR:-}")$(with_home "${INSTALL_PREFIX:-}")
program=$root/bin/partbench
data=$root/share/partbench
manual=$root/share/man/man1/partbench.1
completion=$root/share/bash-completion/completions/partbench

# put MODE FILE TARGET
put() {
    mkdir -p "${3%/*}"
    install -m "$1" "$2" "$3"
}

case $1 in
install)
    put 755 "$2" "$program"
    put 644 docs/partbench.1 "$manual"
    put 644 scripts/shell/completion.bash "$completion"
    find schemas scripts plot -type f ! -name '*~' | while IFS= read -r file; do
        case $file in
        *.sh) put 755 "$file" "$data/$file" ;;
        *) put 644 "$file" "$data/$file" ;;
        esac
    done
    echo "installed $program" >&2
    ;;
uninstall)
    rm -f "$program" "$manual" "$completion"
    # File by file, so that workloads which the user added there stay.
    find schemas scripts plot -type f | while IFS= read -r file; do
        rm -f "$data/$file"
    done
    [[ ! -d $data ]] || find "$data" -depth -type d -empty -delete
    ;;
esac
