#!/usr/bin/env bash
# Whole processes on two real WebAssembly programs, beside Binaryen's wasm-opt.
. tests/support/tap.sh

WASM_OPT=${WASM_OPT:-wasm-opt}
RUNS=${RUNS:-3}
LIMIT=${LIMIT:-60} # seconds

# measure LABEL COMMAND...: the run with the median wall time.
measure() {
    local label=$1 run status
    shift
    : >"$work/times"
    for ((run = 0; run < RUNS; run++)); do
        env time -q -a -o "$work/times" -f '%e %U %S %M' timeout "$LIMIT" "$@" -o "$work/out.wasm" 2>"$work/log"
        status=$?
        if [ "$status" = 124 ]; then
            tail -n 1 "$work/times" | awk -v label="$label" '
                { printf "  %-34s not ended after %.0f s (%.0f s of CPU), and %.0f MiB\n", label, $1, $2 + $3, $4 / 1024 }'
            return
        elif [ "$status" != 0 ]; then
            printf '  %-34s failed: %s\n' "$label" "$(head -n 1 "$work/log")"
            return
        fi
    done
    sort -g "$work/times" | awk -v label="$label" -v middle=$(((RUNS + 1) / 2)) '
        NR == middle { printf "  %-34s %8.2f %8.2f %8.0f\n", label, $1, $2 + $3, $4 / 1024 }'
}

binaryen() {
    local threads
    for threads in 1 2; do
        BINARYEN_CORES=$threads measure "wasm-opt${1:+ $1}, on $threads" "$WASM_OPT" "$program" "$@" \
            --enable-bulk-memory --enable-sign-ext --enable-nontrapping-float-to-int --enable-mutable-globals
    done
}

for program in "$BUILD"/npm/node_modules/{sql.js/dist/sql-wasm,esbuild-wasm/esbuild}.wasm; do
    printf '\n%-36s %8s %8s %8s\n' "${program##*/}" 'wall s' 'CPU s' MiB
    measure stil "$stil" opt "$program" --emit wasm
    binaryen
    measure 'stil --locals -p ssaify' "$stil" opt "$program" --locals -p ssaify --emit wasm
    binaryen --ssa
    measure 'stil -O' "$stil" opt "$program" -O --emit wasm
done
