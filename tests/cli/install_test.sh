#!/usr/bin/env bash
# `make install`, and a user's program built against what it installs.
. tests/support/tap.sh

root=$work/prefix
export PKG_CONFIG_PATH=$root/lib/pkgconfig
# Nothing that is built here runs for long.
export CFLAGS="${CFLAGS-} -O0"
read -ra cflags <<<"$CFLAGS"
cp -r examples "$work"

# The files are built already, and -o keeps make from building them again with other settings.
run_make() {
    make -s -o all BUILD="$BUILD" GC="${GC:-boehm}" PREFIX="$root" "$@"
}

# fades PROGRAM COUNT: it gives 0.578125 to the power 2.2, and needs that many shared libraries of stil's.
fades() {
    "$1" | grep -x 'fade(0, 0.5) = 0.299535' && [ "$(readelf -d "$1" | grep -c 'NEEDED.*libstil')" = "$2" ]
}

# build_example HOW ARG...: builds in the copy of the examples, outside the tree.
build_example() (
    if [ "$1" = static ]; then
        flags=$(pkg-config --cflags --libs --static stil | sed 's/-lstil/-l:libstil.a/')
    else
        flags="$(pkg-config --cflags --libs stil) -Wl,-rpath,$root/lib"
    fi
    # shellcheck disable=SC2086
    cd "$work" && "${CC:-cc}" "${cflags[@]}" "${@:2}" $flags
)
fade_links() {
    build_example "$1" -iquote examples examples/fade.c -o fade && fades "$work/fade" "$2"
}
compiler_links() {
    build_example shared -O0 -iquote examples/diderot/high "$work"/examples/diderot/{,*/}*.c -lteem -lm -o diderotc &&
        "$work/diderotc" --run examples/diderot/programs/knot.diderot -- -side 5 -o - | grep -aq '^sizes: 5 5 5$'
}

# exports_only_the_api LIBRARY NM-OPTION: its global names are the functions that the headers declare.
exports_only_the_api() {
    diff <(nm "$2" --defined-only "$root/lib/$1" | awk 'NF == 3 && $3 !~ /^_/ { print $3 }' | sort) \
        <(cat include/stil/*.h include/stil/ops/*.h include/stil/ops/int.def | grep -E '^[a-zA-Z]' | grep -Ev '^(typedef|STIL_|static)' | grep -oE '\b(stil_\w+|\w+_il)\(' |
            tr -d '(' | sort -u)
}

check 'make install' run_make install
check 'the command runs' prints 21 "$root/bin/stil" run examples/gcd.stil -- 1071 462
check 'the library has a versioned name' grep -q 'soname: \[libstil\.so\.[0-9]' <(readelf -d "$root/lib/libstil.so")
check 'the shared library exports only the API' exports_only_the_api libstil.so -D
check 'and so does the archive' exports_only_the_api libstil.a -g
check 'the man page' cmp doc/stil.1 "$root/share/man/man1/stil.1"
check "valgrind's suppressions" cmp packaging/stil.supp "$root/share/stil/stil.supp"
check 'the example links to the shared library' fade_links shared 1
check 'and to the archive' fade_links static 0
check 'the example compiler links' compiler_links

# with_cmake PREFIX
with_cmake() {
    rm -rf "$work/cmake" && cmake -S "$work/examples" -B "$work/cmake" -DCMAKE_PREFIX_PATH="$1" &&
        cmake --build "$work/cmake" && fades "$work/cmake/fade" 1 && fades "$work/cmake/fade_static" 0 &&
        prints 33 "$1/bin/stil" run --load "$work/cmake/complex.so" examples/complex/mandelbrot.stil -- -0.75 0.1
}
cmake_finds() {
    mkdir -p "$work/asks" && rm -rf "$work/asks/build" &&
        printf 'cmake_minimum_required(VERSION 3.19)\nproject(asks NONE)\nfind_package(stil %s REQUIRED)\n' "$1" \
            >"$work/asks/CMakeLists.txt" && cmake -S "$work/asks" -B "$work/asks/build" -DCMAKE_PREFIX_PATH="$root"
}
version=$(pkg-config --modversion stil)
check 'pkg-config has the version' prints "stil $version" "$root/bin/stil" --version
check 'CMake builds the examples' with_cmake "$root"
for request in '' "$version EXACT" "0.0.1...$version"; do
    check "CMake finds stil $request" cmake_finds "$request"
done
for request in "$version.1" 99 "0.0.1...<$version"; do
    check "but not $request" fails 1 "version: $version" cmake_finds "$request"
done

# The plug-in for complex numbers, built and used outside the tree.
build_plugin() {
    build_example shared -Wall -Wextra -pedantic -Werror -shared -fPIC -iquote examples/complex examples/complex/complex.c \
        -o examples/complex/complex.so
}
with_plugin() (
    cd "$work/examples/complex" && "$root/bin/stil" --load complex.so "$@"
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

check 'DESTDIR stages the same files' run_make install DESTDIR="$work/stage"
check 'with the same paths in them' diff -r "$root" "$work/stage$root"
check 'and uninstalls them' run_make uninstall DESTDIR="$work/stage"
check 'make uninstall' run_make uninstall

odd="$work/R&D café"
check 'a prefix with odd characters' run_make install PREFIX="$odd"
check 'serves CMake' with_cmake "$odd"
check 'and uninstalls' run_make uninstall PREFIX="$odd"
check "no file is left, and no folder of stil's" prints '' find "$root" "$work/stage" "$odd" ! -type d -o -name '*stil*'
finish
