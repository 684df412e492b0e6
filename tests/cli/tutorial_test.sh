#!/usr/bin/env bash
# The tutorial's files and commands, against an installed stil, give the output that it shows.
. tests/support/tap.sh

page=$PWD/doc/tutorial.md
root=$work/prefix
read -ra cflags <<<"${CFLAGS:--O2}"
compiler=$(command -v "${CC:-cc}")
check 'make install' make -s -o all install BUILD="$BUILD" GC="${GC:-boehm}" PREFIX="$root"
export PATH=$root/bin:$PATH PKG_CONFIG_PATH=$root/lib/pkgconfig LD_LIBRARY_PATH=$root/lib

cc() {
    "$compiler" "${cflags[@]}" -Wall -Wextra -Werror "$@"
}

mkdir "$work/empty" && cd "$work/empty" || exit
awk '/^```/ { file = ""; kind = kind ? "" : $0; first = 1; next }
     kind == "```c" && first { file = $2 }
     kind == "```console" { file = "../shown" }
     file { print >file }
     { first = 0 }' "$page"

session() {
    sed -n 's/^\$ //p' ../shown | while IFS= read -r command; do
        echo "\$ $command"
        eval "$command" </dev/null 2>&1
    done
}
check 'the page has commands' test "$(grep -c '^\$ ' ../shown)" -gt 10
check 'they print what it shows' diff ../shown <(session)
finish
