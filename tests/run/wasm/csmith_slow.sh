#!/usr/bin/env bash
# Csmith's random programs, compiled for WASI, print the checksum that they print on Node.
. tests/support/tap.sh

# Csmith leaves a file in its folder.
build() {
    (cd "$work" && csmith --seed "$1" -o program.c) &&
        clang --target=wasm32-wasi "-O$(($1 % 3))" -w -I/usr/include/csmith -Wl,-z,stack-size=1048576 "$work/program.c" -o "$work/program.wasm"
}

agrees() {
    timeout 20 "$stil" run "$work/program.wasm" "$@" | cmp - "$work/expected"
}

agrees_always() {
    agrees --engine native && agrees --engine native -p optimize,lower,optimize &&
        "$stil" opt "$work/program.wasm" -p optimize -o "$work/optimized.wasm" 2>/dev/null &&
        timeout 20 node --no-warnings tests/run/wasm/on_node.mjs "$work/optimized.wasm" | cmp - "$work/expected"
}

# Some never end on Node, and clang makes a few trap.
for ((seed = ${CSMITH_SEED:-1}, done = 0; done < ${CSMITH_PROGRAMS:-6}; seed++)); do
    build "$seed" || exit
    timeout 2 node --no-warnings tests/run/wasm/on_node.mjs "$work/program.wasm" >"$work/expected" 2>/dev/null
    grep -q checksum "$work/expected" || continue
    check "program $seed" agrees_always
    ((done++))
done
finish
