#!/usr/bin/env bash
# Whole processes on two real WebAssembly programs, beside Binaryen's wasm-opt.
. tests/bench/rounds.sh

WASM_OPT=${WASM_OPT:-wasm-opt}

# timed WHO COMMAND...: what has been stopped once is not tried again.
timed() {
    local who=$1 spent
    shift
    grep -q "^$who stopped" "$log" && return
    spent=$(seconds env time -q -o "$work/peak" -f %M timeout "$LIMIT" "$@" "$program" -o "$work/out.wasm" 2>"$work/errors")
    case $? in
    0) ;;
    124) spent=$LIMIT && echo "$who stopped" >>"$log" ;;
    *) cat "$work/errors" >&2 && exit 1 ;;
    esac
    printf '%s\n' "$who time $spent" "$who peak $(cat "$work/peak")" >>"$log"
}

# compare LABEL OURS THEIRS
compare() {
    row "$1$(grep -q "^$3 stopped" "$log" && echo ', stopped')" "$(median "$2" time)" "$(median "$3" time)"
    row '  peak memory (MiB)' $(($(median "$2" peak) / 1024)) $(($(median "$3" peak) / 1024))
}

export BINARYEN_CORES=1
binaryen=("$WASM_OPT" --enable-bulk-memory --enable-sign-ext --enable-nontrapping-float-to-int --enable-mutable-globals)
for program in "$BUILD"/npm/node_modules/{sql.js/dist/sql-wasm,esbuild-wasm/esbuild}.wasm; do
    : >"$log"
    for ((round = 0; round < ROUNDS; round++)); do
        timed plain "$stil" opt --emit wasm
        timed peer "${binaryen[@]}"
        timed ssaify "$stil" opt -p ssaify --emit wasm
        timed peer-ssa "${binaryen[@]}" --ssa
        timed one "$stil" opt -O --emit wasm
        timed two "$stil" opt -O -j 2 --emit wasm
    done
    heading "${program##*/}, beside $("$WASM_OPT" --version); seconds" stil wasm-opt
    compare 'read and write' plain peer
    compare '-p ssaify, and --ssa' ssaify peer-ssa
    compare '-O, and only read and write' one peer
    row '-O on two threads, and on one' "$(median two time)" "$(median one time)"
done
