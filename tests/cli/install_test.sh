#!/usr/bin/env bash
# `make install`, and a user's program built against what it installs.
. tests/support/tap.sh

root=$work/stage/opt/stil
export PKG_CONFIG_PATH=$root/lib/pkgconfig PKG_CONFIG_SYSROOT_DIR=$work/stage
read -ra cflags <<<"${CFLAGS:--O2}"

# The files are built already, and -o keeps make from building them again with other settings.
run_make() {
    make -s -o all "$1" BUILD="$BUILD" GC="${GC:-boehm}" DESTDIR="$work/stage" PREFIX=/opt/stil
}

# build_example HOW: builds a copy of the example, outside the tree, and runs it.
build_example() (
    cp examples/fade.* "$work" && cd "$work" || exit
    if [ "$1" = static ]; then
        flags=$(pkg-config --cflags --libs --static stil | sed 's/-lstil/-l:libstil.a/')
    else
        flags="$(pkg-config --cflags --libs stil) -Wl,-rpath,$root/lib"
    fi
    # shellcheck disable=SC2086
    "${CC:-cc}" "${cflags[@]}" -I. fade.c $flags -o fade && ./fade
)

# exports_only_the_api LIBRARY NM-OPTION: its global names are the functions that the headers declare.
exports_only_the_api() {
    diff <(nm "$2" --defined-only "$root/lib/$1" | awk 'NF == 3 && $3 !~ /^_/ { print $3 }' | sort) \
        <(cat include/stil/*.h | grep -E '^[a-zA-Z]' | grep -v '^typedef' | grep -oE '\b(stil_\w+|base_il|bril_il)\(' |
            tr -d '(' | sort -u)
}

check 'make install' run_make install
check 'the command runs' prints 21 "$root/bin/stil" run examples/gcd.stil -- 1071 462
check 'the library has a versioned name' grep -q 'soname: \[libstil\.so\.[0-9]' <(readelf -d "$root/lib/libstil.so")
check 'the shared library exports only the API' exports_only_the_api libstil.so -D
check 'and so does the archive' exports_only_the_api libstil.a -g
check 'the example links to the shared library' prints "$("$BUILD/examples/fade")" build_example shared
check 'and to the archive' prints "$("$BUILD/examples/fade")" build_example static
check 'the example gives 0.578125 to the power 2.2' grep -qx 'fade(0, 0.5) = 0.299535' <("$BUILD/examples/fade")
check 'make uninstall' run_make uninstall
check 'leaves no file' prints '' find "$work/stage" ! -type d
finish
