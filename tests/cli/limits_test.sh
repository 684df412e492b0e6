#!/usr/bin/env bash
# Each limit of doc/limits.md that is quick to reach.  limits_slow.sh has the others.
# shellcheck disable=SC2016
. tests/support/limits.sh

for ending in stil bril wasm spec; do truncate -s 3G "$work/sparse.$ending"; done
for ending in stil bril wasm; do
    check "a sparse .$ending of 3 GiB" fails 1 'larger than 1 GiB' capped check "$work/sparse.$ending"
done
check 'and a .spec' fails 1 'larger than 1 GiB' capped gen "$work/sparse.spec" -o "$work/out"

# with_param TYPE: the expression of a module in which a parameter has the type of this expression.
with_param() {
    printf %s '"stil 1 tensor\nimport func \@f(",' "$1" ', ")\n"'
}
check 'types 64 deep' takes a.stil "$(with_param '"tuple<" x 63, "i64", ">" x 63')"
check 'and 65' refuses ':2:[0-9]+: .*at most 64 deep' a.stil "$(with_param '"tuple<" x 64, "i64", ">" x 64')"
check 'and a million' refuses ':2:[0-9]+: .*at most 64 deep' a.stil "$(with_param '"func() -> " x 1e6, "i64"')"
check 'in Bril too' refuses ':1:[0-9]+: .*at most 64 deep' a.bril '"\@f(x: ", "ptr<" x 1e6, "int", ">" x 1e6, ") {}"'
check 'a type that doubles at each line' refuses ':19:1: .*spelled in at most 1 MiB' a.stil \
    '"stil 1 base\nfunc \@f(%0: i64) {\n", map({ "%" . ($_ + 1) . " = cons %$_, %$_\n" } 0 .. 60), "}"'

check 'a tensor of 16 MiB' takes a.stil "$(with_param '"tensor<f64, 2048, 1024>"')"
check 'and a larger one' refuses ':2:16: .*at most 16 MiB' a.stil "$(with_param '"tensor<f64, 2048, 1025>"')"
check 'and one whose size wraps' refuses 'at most 16 MiB' a.stil "$(with_param '"tensor<f64, 4294967296, 4294967296>"')"
check 'nine axes' refuses ':2:16: .*eight' a.stil "$(with_param '"tensor<f64", ", 1" x 9, ">"')"

square='"stil 1 tensor\nfunc \@f() -> f64 { local \$a: tensor<f64, 1400, 1400>; %m = matmul \$a, \$a; %n = norm %m; return %n }"'
check 'a huge product is not folded' grep -q '= matmul' <(capped opt -O "$(written a.stil "$square")")
check 'nor unrolled' test "$(capped opt --emit c "$(written a.stil "$square")" | wc -l)" -lt 200 -a \
    "$(capped opt --emit c "$(written a.stil "$square")" | grep -c 'for (;;)')" -gt 2

check 'zeros of 4 GiB' takes a.stil '"stil 1 base\nexport data \@d = zeros 4294967296"' opt --emit c
check 'and more' refuses ':2:[0-9]+: .*at most 4 GiB' a.stil '"stil 1 base\ndata \@d = zeros 4294967297"'
check 'a vast alignment' refuses ':2:[0-9]+: .*up to 65536' a.stil '"stil 1 base\ndata \@d align 131072 = zeros 1"'
check 'a vast stack slot' refuses ':2:[0-9]+: .*2\^31 - 1' a.stil '"stil 1 base\nfunc \@f() { stack_slot<2147483648, 8> }"'
check '65 annotations' refuses ':1:[0-9]+: .*at most 64 annotations' a.stil '"stil 1 base [", join(", ", map { "k$_" } 0 .. 64), "]"'

for section in 1 2 3 4 5 6 7 9 10 11; do
    check "a count of 2^32 - 1 in section $section" refuses 'at byte 0x.*the length is 4294967295' a.wasm "wasm($section, number(2**32 - 1))"
done
# with_body BYTES: the expression of a binary with one function.
with_body() {
    printf %s 'wasm(1, "\1\x60\0\0", 3, "\1\0", 10, "\1" . sized(' "$1" '. "\x0b"))'
}
check '50,000 locals' takes a.wasm "$(with_body '"\1" . number(50000) . "\x7f"')"
check 'and one more' refuses 'at most 50000 locals' a.wasm "$(with_body '"\1" . number(50001) . "\x7f"')"
check 'and a sum that wraps' refuses 'at most 50000 locals' a.wasm "$(with_body '"\2\2\x7f" . number(2**32 - 1) . "\x7f"')"
check 'a br_table of 2^32 - 1' refuses 'the length is 4294967295' a.wasm "$(with_body '"\0\x41\0\x0e" . number(2**32 - 1)')"
check '1,001 parameters' refuses 'at most 1000 parameters' a.wasm 'wasm(1, "\1\x60" . sized("\x7f" x 1001) . "\0")'
check '65,537 pages' refuses 'at most 65536' a.wasm 'wasm(5, "\1\0" . number(65537))'
check 'the largest table and memory cost nothing' takes a.wasm \
    'wasm(4, "\1\x70\1" . number(1e7) . number(2**32 - 1), 5, "\1\0" . number(65536))' opt --emit wasm

check '65,536 operators in a spec' refuses 'from 1 to 65535 operators' a.spec 'map { "op$_ : : 0 : 0\n" } 0 .. 65535' gen -o "$work/out"
check '17 attributes' refuses ':1:[0-9]+: .*at most 16 attributes' a.spec '"op : int", " * int" x 16, " : 0 : 0"' gen -o "$work/out"
check '257 unknown types' refuses ':257:9: .*at most 256' a.spec 'map { "op$_ : kind$_ : 0 : 0\n" } 0 .. 256' gen -o "$work/out"

check 'a program that asks for vast memory traps' fails 3 ':1:[0-9]+: .*out of memory' \
    capped run "$(written a.bril '"\@main { n: int = const 100000000000; p: ptr<int> = alloc n; }"')"
if can_cap; then
    check 'data that do not fit under the cap' runs_out a.stil \
        '"stil 1 base\ndata \@d = zeros 3000000000\nfunc \@main() { %p = address_of<\@d> }"' run
    cap_kib=$((128 << 10))
    check 'a tiny module that fills a smaller cap' runs_out a.stil \
        '"stil 1 tensor\n", map { "global \@g$_: tensor<f64, 1400, 1400>\n" } 1 .. 20'
else
    skip 'a sanitizer does not run under a cap'
fi
finish
