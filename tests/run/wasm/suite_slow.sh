#!/usr/bin/env bash
# Runs WebAssembly's test suites, and scripts of our own, on the engines.  What stil writes of those
# with tail calls, exceptions and SIMD also runs on Node.
. tests/support/tap.sh

suite=$BUILD/tests/run/wasm/suite
newer=$BUILD/conda/bin
proposals=(--enable-exceptions --enable-tail-call)

# on_engines SCRIPT: the counts go to a file.
on_engines() {
    local engine
    for engine in interpreter native; do
        "$suite" "$1" "$engine" >"$work/count" || { cat "$work/count" && return 1; }
        "$suite" "$1" "$engine" -O lower -O || return
    done
    cat "$work/count" >>"$work/counts"
}

# rewritten SCRIPT OPTION...: Node runs it, with each module as `stil opt` writes it.
rewritten() {
    BUILD=$BUILD "$newer/node" tests/targets/wasm_spec.mjs "$@" --verify-each
}

with_proposals() {
    rm -rf "$work/script" && mkdir "$work/script"
    local script=$work/script/all.json
    "$newer/wast2json" "${proposals[@]}" "$1" -o "$script" && on_engines "$script" &&
        rewritten "$script" -p optimize && rewritten "$script" -p ssaify && rewritten "$script" --locals -p ssaify &&
        "$suite" "$script" native -O again leave-ssa again
}

# answered_by_node GENERATOR SEED
answered_by_node() {
    node "tests/run/wasm/$1" "$2" >"$work/random.wast" &&
        "$newer/wat2wasm" "${proposals[@]}" "$work/random.wast" -o "$work/random.wasm" &&
        "$newer/node" tests/run/wasm/answers.mjs "$work/random.wasm" >>"$work/random.wast" &&
        with_proposals "$work/random.wast"
}

if [ -d "$SUITES/wasm-spec" ]; then
    for file in "$SUITES"/wasm-spec/*.wast; do
        wast2json "$file" -o "$work/script.json"
        check "${file##*/}" on_engines "$work/script.json"
    done
    for file in "$SUITES"/wasm-proposals/{tail-call,exceptions,simd}/*.wast; do
        check "${file##*/}" with_proposals "$file"
    done
    awk '{ run += $1; left += $2 } END { print "# " run " assertions hold, and " left " are about the text format" }' "$work/counts"
else
    skip "there is no WebAssembly suite in $SUITES"
fi

check 'our own script' with_proposals tests/run/wasm/own.wast
check 'which the C compiler runs too' "$suite" "$work/script/all.json" cc

compact_imports() {
    "$newer/wat2wasm" --enable-compact-imports - -o "$work/compact.wasm" <<<"(module $1)" && wat2wasm - -o "$work/plain.wasm" <<<"(module $1)" &&
        ! cmp -s "$work"/{compact,plain}.wasm && diff <("$stil" opt "$work/compact.wasm") <("$stil" opt "$work/plain.wasm")
}
check 'compact imports of several kinds' compact_imports '(import "m" "a" (func)) (import "m" "b" (memory 1)) (import "n" "c" (func))'
check 'and of one' compact_imports '(import "m" "a" (global i32)) (import "m" "b" (global i32)) (import "n" "c" (func))'

for ((seed = 0; seed < 30 * ${STIL_TEST_EFFORT:-1}; seed++)); do
    check "random module $seed" answered_by_node random.mjs "$seed"
done
for ((seed = 0; seed < ${STIL_TEST_EFFORT:-1}; seed++)); do
    check "every instruction of SIMD, with seed $seed" answered_by_node simd.mjs "$seed"
done
finish
