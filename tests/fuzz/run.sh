#!/usr/bin/env bash
# run.sh SECONDS FUZZER...: runs each fuzzer for that long, and stops at the first fault.  What they
# learn stays in $BUILD/fuzz/corpus for the next time.
set -euo pipefail
export UBSAN_OPTIONS=print_stacktrace=1
. tests/fuzz/seeds.sh

# The words of the text form or of Bril, from the reader's own strings and from the tables.
dictionary() {
    {
        grep -oh '"[a-z_0-9]\{2,\}"' builders/readers/"$1"/*.c
        grep -rh '^STIL_OP(' include/stil/ops ops | sed 's/^STIL_OP(\([a-z_0-9]*\).*/"\1"/'
        printf '"%s"\n' 2147483647 -2147483648 4294967295 9223372036854775807 -9223372036854775808 -0.0 1e308
    } | sort -u
}

for fuzzer in "${@:2}"; do
    seeds=$BUILD/fuzz/seeds/$fuzzer corpus=$BUILD/fuzz/corpus/$fuzzer
    # With this much code covered, the entropic schedule would take over half the time.
    options=(-max_total_time="$1" -entropic=0 -max_len=4096 -timeout=20 -print_final_stats=1 -artifact_prefix="$BUILD/fuzz/$fuzzer-")
    mkdir -p "$seeds" "$corpus"
    "${fuzzer}_seeds" "$seeds"
    if [ "$fuzzer" = text ] || [ "$fuzzer" = bril ]; then
        dictionary "$fuzzer" >"$seeds.dict"
        options+=(-dict="$seeds.dict")
    fi
    # shellcheck disable=SC2086
    "$BUILD/fuzz/tests/fuzz/${fuzzer}_fuzzer" "${options[@]}" ${FUZZ_FLAGS:-} "$corpus" "$seeds"
done
