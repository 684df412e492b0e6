#!/usr/bin/env bash
# The public Bril programs, as LLVM IR.  Both versions of clang take each, and one runs it.
. tests/support/tap.sh

both_clangs() {
    clang-19 -c "$1" -o "$work/program.o" && clang "$@"
}
compiles_bril llvm both_clangs
finish
