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
        <(cat include/stil/*.h include/stil/ops/{tensor,image,closure}.h | grep -E '^[a-zA-Z]' | grep -v '^typedef' | grep -oE '\b(stil_\w+|\w+_il)\(' |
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

# The plug-in for complex numbers, built and used outside the tree.
build_plugin() (
    cp examples/complex/* "$work" && cd "$work" || exit
    # shellcheck disable=SC2046
    "${CC:-cc}" "${cflags[@]}" -Wall -Wextra -pedantic -Werror -shared -fPIC -iquote . complex.c \
        $(pkg-config --cflags --libs stil) -Wl,-rpath,"$root/lib" -o complex.so
)
with_plugin() (
    cd "$work" && "$root/bin/stil" --load complex.so "$@"
)
lowered_alone() {
    with_plugin opt -p optimize,lower --verify-each mandelbrot.stil | "$stil" run - -- -0.75 0.1
}
check 'a plug-in builds' build_plugin
check 'its IL is checked' prints '' with_plugin check mandelbrot.stil
check 'and listed' grep -q '^# The IL .cplx.' <(with_plugin ops)
check 'its rules hold' prints 'cplx: no counterexample to 4 rules' with_plugin rules
check 'and -O applies them' grep -q '%size: f64 = norm2' <(with_plugin opt -O mandelbrot.stil)
# At -0.75 + 0.1i, the steps times 0.1 are near pi.
check 'it runs' prints 33 with_plugin run mandelbrot.stil -- -0.75 0.1
check 'optimised too' prints 33 with_plugin run -O mandelbrot.stil -- -0.75 0.1
check 'and lowered' prints 33 with_plugin run -p lower mandelbrot.stil -- -0.75 0.1
check 'which needs the plug-in no more' prints 33 lowered_alone

generated_plugin() (
    cd "$work" && echo 'Twice : : 1 : 1 : doubles' >tiny.spec && "$root/bin/stil" gen tiny.spec -o tiny &&
        grep -qF "$root/include" tiny/GNUmakefile && make -s -C tiny && "$root/bin/stil" ops --load tiny/tiny.so | grep -q Twice
)
check 'stil gen finds the installed headers' generated_plugin

check 'make uninstall' run_make uninstall
check 'leaves no file' prints '' find "$work/stage" ! -type d
finish
