#!/usr/bin/env bash
# Each fuzzer's checks hold on its seeds.  The public suites are left to `make fuzz`.
. tests/support/tap.sh
. tests/fuzz/seeds.sh

SUITES=$work/none

replays() {
    mkdir "$work/$1" && "$1_seeds" "$work/$1" || return
    local seeds=("$work/$1"/*)
    prints "replayed ${#seeds[@]}" "$BUILD/tests/fuzz/$1_fuzzer" "${seeds[@]}"
}
for source in tests/fuzz/*_fuzzer.c; do
    fuzzer=$(basename "$source" _fuzzer.c)
    check "$fuzzer" replays "$fuzzer"
done
finish
