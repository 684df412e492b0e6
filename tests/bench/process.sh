#!/usr/bin/env bash
# What it costs to have stil at all: starting, many modules, the library's size, and its build.
. tests/bench/rounds.sh

hundred_times() {
    for _ in {1..100}; do "$@" || return; done
}

: >"$work/empty.ll"
for ((round = 0; round < ROUNDS; round++)); do
    echo "stil start $(seconds hundred_times "$BUILD/bench/small")"
    echo "llvm start $(seconds hundred_times "${OPT:-opt-19}" -S "$work/empty.ll")"
    echo "stil make $(MAKEFLAGS='' seconds make -j2 BUILD="$work/build$round")"
done >"$log"
heading 'A process that builds, optimises and emits a small function, and opt on an empty module' stil 'LLVM 19'
row 'a hundred of each (s)' "$(median stil start)" "$(median llvm start)"
echo
"$BUILD/bench/small" 100000
strip -o "$work/stripped.so" "$work/build0/libstil.so"
printf 'libstil.so, stripped: %d bytes\n' "$(wc -c <"$work/stripped.so")"
printf 'a clean make -j2: %.1f s\n' "$(median stil make)"
