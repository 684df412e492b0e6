#!/usr/bin/env bash
# The public suites on AArch64: Bril's programs as objects that this machine's stil writes, and
# WebAssembly's scripts on the native engine.  It takes one in every SHARE of them.
. tests/support/tap.sh
suite=$BUILD/tests/run/wasm/suite
newer=$HOST_BUILD/conda/bin
stil=for_aarch64
turn=0

for_aarch64() {
    "$HOST_BUILD/stil" "$@" --target aarch64
}

is_taken() {
    ((turn++ % ${SHARE:-8} == 0))
}

holds() {
    "$@" -o "$work/script.json" && "$suite" "$work/script.json" native && "$suite" "$work/script.json" native -O lower -O
}

for program in "$SUITES"/bril/{benchmarks,interp}/*/*.bril; do
    if [ ! -f "$program" ] || ! is_taken; then continue; fi
    read_bril_args "$program"
    check "${program#"$SUITES"/}" runs_compiled "$program" '' object gcc
    check "${program#"$SUITES"/} with -O" runs_compiled "$program" -O object gcc
done
for script in "$SUITES"/wasm-spec/*.wast; do
    if [ -f "$script" ] && is_taken; then check "${script##*/}" holds wast2json "$script"; fi
done
for script in tests/run/wasm/own.wast "$SUITES"/wasm-proposals/{tail-call,exceptions,simd}/*.wast; do
    if [ -f "$script" ] && { [[ $script == tests/* ]] || is_taken; }; then
        check "${script##*/}" holds "$newer/wast2json" --enable-exceptions --enable-tail-call "$script"
    fi
done
finish
