#!/usr/bin/env bash
# Numeric kernels, emitted as C, beside the same written in C.
. tests/support/tap.sh
"$stil" opt -O --emit c tests/bench/kernels.stil -o "$work/emitted.c" || exit
for compiler in gcc clang clang-19; do
    printf '\nTime of emitted C over that of the same in C, under %s -O2\n' $compiler
    $compiler -std=c11 -O2 -ffp-contract=off "$work/emitted.c" tests/bench/kernels.c -lm -o "$work/kernels" &&
        "$work/kernels" || exit
done
