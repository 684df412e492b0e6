#!/usr/bin/env bash
# The library in other people's processes, and under their tools as doc/embedding.md says.
. tests/support/tap.sh

read -ra cflags <<<"${CFLAGS:--O2}"
read -ra libs <<<"${LIBS:--lgc -lm -pthread}"

# host NAME FLAG...: builds hosts/NAME.c.
host() {
    "${CC:-cc}" "${cflags[@]}" -Wall -Wextra -Werror -Iinclude "tests/il/hosts/$1.c" "${@:2}" -o "$work/$1"
}

loads() {
    "$@" "$work/loader" "$BUILD/libstil.so" >"$work/out" && prints 5 grep -c 'return 42' "$work/out"
}
check 'a host that does not link to it' host loader -pthread -ldl
check 'loads it, and uses it on threads that end' loads

if [ "${GC:-boehm}" != boehm ]; then
    finish
    exit
fi

check 'a host that has its own collector' host collected "$BUILD/libstil.a" "${libs[@]}"
check 'finds it as it was' prints "the host's" "$work/collected"

check 'gdb passes on the signals' loads gdb -nx -batch -ex "$(grep -m 1 '^handle SIG' doc/embedding.md)" -ex run --args
check 'valgrind finds nothing' loads valgrind -q --error-exitcode=1 --leak-check=full --suppressions=packaging/stil.supp

check 'a host under AddressSanitizer' host loader -pthread -ldl -fsanitize=address
check 'may watch for uses after return' loads env -u LD_PRELOAD ASAN_OPTIONS=detect_stack_use_after_return=1
finish
