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
        '"stil 1 tensor\nfunc \@f(%0: tensor<f64, 8, 8>) -> f64 {\n", map({ "%" . ($_ + 1) . " = matmul %$_, %$_\n" } 0 .. 99999), "%n = norm %100000; return %n }"' \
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

# engines_allow WHAT MOST EXPRESSION: Node loads what is written when $n is the most, and one more is an error.
engines_allow() {
    takes a.wasm "my \$n = $2; $3" opt -o "$work/most.wasm" && loads "$work/most.wasm" &&
        refuses "$(($2 + 1)) $1.* engines allow $2\$" a.wasm "my \$n = $2 + 1; $3" opt --emit wasm
}
loads() {
    timeout "$seconds" node --max-old-space-size=2000 -e 'new WebAssembly.Module(fs.readFileSync(process.argv[1]))' "$1"
}
check 'the most imports' engines_allow imports 100000 'wasm(2, number($n) . "\0\0\3\x7f\0" x $n)'
check 'the most exports' engines_allow exports 100000 'wasm(5, "\1\0\0", 7, number($n) . join "", map { sized("e$_") . "\2\0" } 1 .. $n)'
check 'the most globals' engines_allow globals 1000000 'wasm(6, number($n) . "\x7f\0\x41\0\x0b" x $n)'
check 'the most tables' engines_allow tables 100000 'wasm(4, number($n) . "\x70\0\0" x $n)'
check 'the most segments' engines_allow 'data segments' 100000 'wasm(11, number($n) . "\1\0" x $n)'
check 'the most functions' engines_allow functions 1000000 \
    'wasm(1, "\1\x60\0\0", 3, sized("\0" x $n), 10, number($n) . "\2\0\x0b" x $n)'
check 'the most elements' engines_allow elements 10000000 \
    'wasm(1, "\1\x60\0\0", 3, "\1\0", 9, "\1\1\0" . sized("\0" x $n), 10, "\1\2\0\x0b")'
check 'the largest body' engines_allow bytes 7654321 \
    'wasm(1, "\1\x60\0\0", 3, "\1\0", 6, "\1\x7c\1\x44" . "\0" x 8 . "\x0b", 10,
        "\1" . sized("\0" . ("\x44" . "\1" x 8 . "\x24\0") x 695846 . "\x10\0" x 5 . ($n % 2 ? "\x10\0\0" : "\x10\0" x 2) . "\x0b"))'

far_apart() {
    takes a.stil '"stil 1 base\n", map({ "data \@d$_ = \"x\"\ndata \@gap$_ = zeros 40\n" } 1 .. 150000)' opt -o "$work/far.wasm" &&
        loads "$work/far.wasm"
}
check 'wider gaps are filled if there are too many segments' far_apart
finish
