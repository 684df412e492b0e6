#!/usr/bin/env bash
# What an emulator forgives, or random programs are too small for: distances and offsets beyond one
# instruction's reach, the stack's alignment, unwinding, and output from another processor.
. tests/support/tap.sh
host_stil=$HOST_BUILD/stil
cd "$work" || exit

# Over a megabyte of code lies within a loop and an if, and before the constants and the table.
awk 'BEGIN {
    print "stil 1 base\nexport func @main(%n: i64, %x: f64) -> i64 {"
    print "local $sum: i64\nlocal $lap: i64\n%scaled = mul_f64 %x, 1234.567\n%share = div_i64 600, %n"
    print "%narrow = i64_to_i32 %n; %all: simd<i32, 4> = splat %narrow"
    print "%lanes = mul_i32 %all, simd<i32, 4>(3, 5, 7, 11); %total = reduce_add %lanes"
    print "switch %n { case 1 { $sum = 10 } case 2 { $sum = 20 } case 3 { $sum = 35 } case 4 { $sum = 47 } default { } }"
    print "while { %more = lt_i64 $lap, 3 } %more do {\n%odd = and_i64 $lap, 1; %is_odd = ne_i64 %odd, 0\nif %is_odd {"
    for (i = 0; i < 45000; i++)
        printf "$sum = mul_i64 $sum, 81985529216%06d1; $sum = xor_i64 $sum, %d00000001\n", i, 1234567 + i
    print "}\n$lap = add_i64 $lap, 1\n}\n%whole = f64_to_i64 %scaled; %wide = i32_to_i64 %total"
    print "%a = add_i64 $sum, %share; %b = add_i64 %a, %whole; %c = add_i64 %b, %wide\nreturn %c\n}"
}' >far.stil
check 'a large function is written' "$host_stil" opt far.stil --target aarch64 -o far.o
check 'and is beyond the reach of a branch' test "$(stat -c %s far.o)" -gt 1500000
cat >far_host.c <<'END'
#include <stdio.h>
#include <stdlib.h>
long main_2(long, double);
int main(int argc, char **argv) { return argc != 3 || printf("%ld\n", main_2(atol(argv[1]), atof(argv[2]))) < 0; }
END
check 'it links' gcc far_host.c far.o -o far
check 'and runs' prints "$("$host_stil" run far.stil -- 3 2.5)" ./far 3 2.5
check 'and traps' fails 3 divide_by_zero ./far 0 2.5

# Each frame has a slot, at whose end it keeps a number while it calls the host.
sizes=(0 8 248 504 2040 4088 4104 32776 100000)
{
    echo 'stil 1 base'
    echo 'import func @visit(i64) -> i64'
    for size in "${sizes[@]}"; do
        echo "export func @frame_$size(%n: i64, %x: f64) -> i64 {
          %room = stack_slot<$((size + 8)), 8>; %end = add_ptr %room, $size; %zero = load_i64 %end; store_i64 %end, %n
          %answer = call @visit(%n); %kept = load_i64 %end; %whole = f64_to_i64 %x
          %a = add_i64 %kept, %answer; %b = add_i64 %a, %zero; %c = add_i64 %b, %whole; %d = add_i64 %c, %n
          return %d }"
    done
} >frames.stil
cat >host.cpp <<END
#include <cstdio>
#include "frames.h"
extern "C" int64_t visit(int64_t n)
{
    if (n == 13)
        throw 13;
    return (uintptr_t)__builtin_frame_address(0) % 16 ? -1000 : 100;
}
int main(int argc, char **)
{
    double kept = argc; /* in a register that the unwinder must give back */
    int64_t (*const frames[])(int64_t, double) = {$(printf 'frame_%s, ' "${sizes[@]}")};
    for (auto frame : frames) {
        try {
            printf("%d ", (int)frame(5, 1000));
            frame(13, 1000);
        } catch (int) {
            kept *= 2;
        }
    }
    printf("%g\n", kept);
}
END
expected="$(printf '1110 %.0s' "${sizes[@]}")512"
frames_hold() {
    "$@" host.o -Wl,--fatal-warnings -o host && prints "$expected" ./host
}
for form in o h ll; do
    check "frames.$form is written" "$host_stil" opt frames.stil --target aarch64 -o "frames.$form"
done
check 'the host compiles' g++ -O2 -c host.cpp
check 'frames are aligned, zeroed and unwound' frames_hold g++ frames.o
check 'lld takes them too' frames_hold clang++ -fuse-ld=lld frames.o
check 'they make a shared library' gcc -shared -Wl,-z,text,--fatal-warnings frames.o -o libframes.so
check 'which works' frames_hold g++ -Wl,--no-as-needed,-rpath,"$work" libframes.so
check 'the debugging sections are sound' llvm-dwarfdump-19 --verify frames.o

cat >structs.stil <<'END'
stil 1 base
export func @f(%a: tuple<f32, f32, f32>, %b: tuple<i64, i64, i64>, %c: tuple<i32, f64>) -> tuple<f32, f32, f32> { return %a }
END
alike_from_both() {
    cmp <("$host_stil" opt structs.stil --emit "$1" --target "$2") <("$stil" opt structs.stil --emit "$1" --target "$2")
}
for target in aarch64 x86_64; do
    check "an object for $target is the same from either processor" alike_from_both object "$target"
    check 'and so is LLVM IR' alike_from_both llvm "$target"
done
check 'which passes structs as the target does' grep -F 'define [3 x float] @f([3 x float]' \
    <("$host_stil" opt structs.stil --emit llvm --target aarch64)
check 'no other processor is native' fails 1 'this processor is no aarch64' \
    "$host_stil" opt structs.stil --target aarch64 --cpu native -o none.o
finish
