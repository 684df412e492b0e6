#!/usr/bin/env bash
# What must fit in a capped address space, and what must fill it and then fail cleanly.
# shellcheck disable=SC2016
. tests/support/limits.sh

seconds=120

check 'endless standard input' fails 1 '<stdin>: the file is larger than 1 GiB' capped check - < <(yes)

ifs='"stil 1 base\nexport func \@f(%c: bool) {\n", "if %c {\n" x 1e6, "trap 300\n", "}\n" x 1e6, "}\n"'
check 'a million nested ifs' takes a.stil "$ifs" opt -O
check 'a million nested loops' takes a.stil \
    '"stil 1 base\nfunc \@f(%c: bool) {\n", "do {\n" x 1e6, "} while %c\n" x 1e6, "}\n"' opt -O
check 'many functions with the most locals' takes a.wasm \
    'wasm(1, "\1\x60\0\0", 3, sized("\0" x 1e5), 10, number(1e5) . sized("\1" . number(50000) . "\x7f\x0b") x 1e5)'
check 'a spec with the most operators' takes a.spec 'map { "op$_ : kind" . $_ % 256 . " : 1 : 2\n" } 1 .. 65535' gen -o "$work/out"

if can_cap; then
    check 'large globals' runs_out a.stil '"stil 1 tensor\n", map { "global \@g$_: tensor<f64, 1400, 1400>\n" } 1 .. 200'
    check 'functions of four bytes and a thousand parameters' runs_out a.wasm \
        'wasm(1, "\1\x60" . sized("\x7f" x 1000) . "\0", 3, sized("\0" x 1e5), 10, number(1e5) . "\2\0\x0b" x 1e5)'
    check 'products that unroll to too much' runs_out a.stil \
        '"stil 1 tensor\nfunc \@f(%0: tensor<f64, 64, 64>) -> f64 {\n", map({ "%" . ($_ + 1) . " = matmul %$_, %$_\n" } 0 .. 299), "%n = norm %300; return %n }"' \
        opt --emit c -o "$work/never.c"
    check 'which leave no file' test -z "$(find "$work" -name 'never*')"
else
    skip 'a sanitizer does not run under a cap'
fi

# The back ends work on a copy, and the goto builder on a graph of its own.
cap_kib=$((4 << 20))
for form in c llvm wasm; do
    check "a million nested ifs, as $form" takes a.stil "$ifs" opt -O --emit $form
done
check 'a million nested blocks of WebAssembly' takes a.wasm \
    'wasm(1, "\1\x60\1\x7f\0", 3, "\1\0", 10, "\1" . sized("\0" . "\2\x40\x20\0\x0d\0" x 1e6 . "\x0b" x (1e6 + 1)))' opt --emit wasm
check 'a million labels of Bril' takes a.bril '"\@f(c: bool) {\n", map({ ".l$_: br c .l" . ($_ + 1) . " .end;\n" } 0 .. 999999), ".l1000000: .end: }"'
finish
