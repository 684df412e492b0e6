#!/usr/bin/env bash
# Three numeric kernels, emitted as C, beside the same written in C.
. tests/support/tap.sh
"$stil" opt -O --emit c tests/bench/kernels.stil -o "$work/emitted.c" &&
    ${CC:-cc} -std=c11 -O2 "$work/emitted.c" tests/bench/kernels.c -lm -o "$work/kernels" && "$work/kernels"
