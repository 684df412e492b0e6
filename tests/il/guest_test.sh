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

unloads() {
    host plugin -shared -fPIC "$BUILD/libstil.a" "${libs[@]}" && host unloader -pthread -ldl &&
        "$work/unloader" "$work/plugin" >"$work/peak" && { [[ ${cflags[*]} == *sanitize* ]] || (($(<"$work/peak") < 40)); }
}
check 'a plug-in with the archive comes and goes, and leaves no memory behind' unloads

runs_out_of_time() (
    ulimit -S -t 1 -c 0
    printf 'stil 1 base\nfunc @main() { loop { } }' | timeout 60 "$stil" run -
    (($? == 128 + $(kill -l XCPU)))
)
check 'a limit on processor time ends the process' runs_out_of_time

if [ "${GC:-boehm}" != boehm ]; then
    finish
    exit
fi

check 'a host that has its own collector' host collected "$BUILD/libstil.a" "${libs[@]}"
check 'finds it as it was' prints "the host's" "$work/collected"
check 'a host that turns to the collector later' host latecomer "$BUILD/libstil.a" "${libs[@]}"
check 'has its garbage collected' "$work/latecomer"

check 'a host that does everything at once' host busy "$BUILD/libstil.a" "${libs[@]}"
for garbage in none before after; do
    check "is steady, with garbage: $garbage" \
        prints steady timeout 200 "$work/busy" "$work/plugin" "${BUSY_SECONDS:-1}" $garbage
done

check 'gdb needs no setting' loads gdb -nx -batch -ex run --args
check 'valgrind finds nothing' loads valgrind -q --error-exitcode=1 --leak-check=full

check 'a host under AddressSanitizer' host loader -pthread -ldl -fsanitize=address
check 'may watch for uses after return' loads env ASAN_OPTIONS=detect_stack_use_after_return=1
check 'another, whose first call is on a thread' \
    host thread_first -pthread -fsanitize=address -L"$BUILD" -lstil -Wl,-rpath,"$BUILD"
check 'is told of no leak' "$work/thread_first"
finish
