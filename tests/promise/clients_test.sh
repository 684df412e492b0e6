#!/usr/bin/env bash
# Programs that were written as a released manual shows still compile, run and give their results.
#
# Each folder in clients/ has a client's files, and a `session`: its commands, each after "$ ", and
# what they print.  A client is changed only by an upgrade step that CHANGELOG.md gives.
. tests/support/tap.sh

root=$work/prefix
read -ra cflags <<<"${CFLAGS-} -O0"
compiler=$(command -v "${CC:-cc}")
check 'make install' make -s -o all install BUILD="$BUILD" GC="${GC:-boehm}" PREFIX="$root"
export PATH=$root/bin:$PATH PKG_CONFIG_PATH=$root/lib/pkgconfig LD_LIBRARY_PATH=$root/lib MAKEFLAGS=''

cc() {
    "$compiler" "${cflags[@]}" -Wall -Wextra -Werror "$@"
}

# replay FOLDER: runs the session's commands in a copy of the folder, and prints them as it does.
replay() (
    cp -r "$1" "$work/" && cd "$work/$(basename "$1")" || exit
    sed -n 's/^\$ //p' session | while IFS= read -r command; do
        echo "\$ $command"
        eval "$command" </dev/null 2>&1
    done
)

for client in tests/promise/clients/*; do
    check "$(basename "$client")" diff "$client/session" <(replay "$client")
done
finish
