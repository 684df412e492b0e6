#!/usr/bin/env bash
# Object files and native code, as linkers, debuggers and the command's users meet them.
. tests/support/tap.sh

examples=$PWD/examples
cd "$work" || exit
cat >steps.stil <<'END'
stil 1 base
import func @visit(i64) -> i64
export global @visits: i64
const data @"weights?" = "\x01\x02\x03"

func @inner(%n: i64) -> i64 [inline=never] {
  %is_negative = lt_i64 %n, 0
  if %is_negative { return 0 }
  %room = stack_slot<20000, 8>
  %answer = call @visit(%n)
  %share = div_i64 600, %answer
  store_i64 %room, %share; %kept = load_i64 %room; %sum = add_i64 %kept, %n
  return %sum
}

export func @outer(%n: i64) -> i64 {
  %old = get @visits; %new = add_i64 %old, 1; set @visits, %new
  %found = call @inner(%n)
  %weights = address_of<@"weights?">; %at = add_ptr %weights, 2; %weight = uload8_i64 %at
  %result = mul_i64 %found, %weight
  return %result
}
END
cat >host.cpp <<'END'
#include <cstdio>
#include <cstdlib>
#include "steps.h"
extern "C" int64_t visit(int64_t n)
{
    if (n == 13)
        throw 13;
    return n;
}
int main(int, char **argv)
{
    try {
        const long result = outer(atol(argv[1]));
        printf("%ld %ld\n", result, visits);
    } catch (int thrown) {
        printf("caught %d\n", thrown);
    }
}
END
check 'an object is written' "$stil" opt steps.stil -o steps.o
check 'and its header' "$stil" opt steps.stil -o steps.h
check 'the host compiles' g++ -g -fPIC -c host.cpp

links_and_runs() {
    "$@" -Wl,--fatal-warnings host.o -o host && prints '318 1' ./host 100 && prints 'caught 13' ./host 13 &&
        fails 3 '^trap 2 divide_by_zero$' ./host 0 && readelf -lW host | grep -E 'GNU_STACK.* RW +0'
}
check 'clang and lld link it' links_and_runs clang++ -fuse-ld=lld steps.o
check 'it makes a shared library' gcc -shared -Wl,-z,text,--fatal-warnings steps.o -o libsteps.so
check 'which shares its global' links_and_runs g++ -no-pie -Wl,--no-as-needed,-rpath,"$work" libsteps.so
check 'gcc links it' links_and_runs g++ steps.o
check 'its debugging sections are sound' llvm-dwarfdump-19 --verify steps.o

# backtrace BREAKPOINT PROGRAM...: the functions and lines of the innermost frames.
backtrace() {
    gdb -nx -batch -ex 'set breakpoint pending on' -ex "break $1" -ex run -ex 'backtrace 3' --args "${@:2}" 2>&1 |
        sed -En 's/^#[0-9]+ +(0x[0-9a-f]+ in )?([^(]+) \(.*\)( at .*\b([a-z]+\.[a-z]+:[0-9]+))?.*/\2 \4/p' | paste -sd ' '
}
check 'gdb shows the lines of the source' prints 'visit host.cpp:6 inner steps.stil:10 outer steps.stil:18' backtrace visit ./host 5
check 'and unwinds before the frame is made' prints 'inner steps.stil:8 outer steps.stil:18 main host.cpp:13' \
    backtrace steps.stil:8 ./host -1

check 'an object does not depend on the threads' cmp steps.o <("$stil" opt -j 3 steps.stil --emit object)
check 'an unknown target' fails 1 "no native code for 'vax'; the targets are x86_64 and aarch64" "$stil" opt steps.stil --target vax -o none.o
check 'an unknown model' fails 1 'there are x86-64-v2' "$stil" opt steps.stil --target x86_64 --cpu pentium -o none.o
check 'leave no file' test ! -e none.o

mnemonics() {
    echo 'stil 1 base; func @f(%a: i64, %b: i64) -> i64 { %c = shl_i64 %a, %b; %d = clz_i64 %c; return %d }' |
        "$stil" opt - --target x86_64 -o f.o "$@" && x86_64-linux-gnu-objdump -d f.o | grep -Eow 'shlx|lzcnt|bsr|\(bad\)' | xargs
}
check 'by default it needs only x86-64-v2' prints bsr mnemonics
is_for_aarch64() {
    "$stil" opt steps.stil "$@" -o other.o && readelf -h other.o | grep 'Machine: *AArch64'
}
check 'a target is written for from any host' is_for_aarch64 --target aarch64
check 'and a model implies its own' is_for_aarch64 --cpu armv8-a
check 'a newer model has its own instructions' prints 'shlx lzcnt' mnemonics --cpu x86-64-v3

# ---- stil run --engine ----

cat >loop.stil <<'END'
stil 1 tensor
func @third(%x: f64, %n: i64) -> f64 [inline=never] {
  %real = i64_to_f64 %n; %whole = f64_to_i32 %x
  %result = cos_f64 %real
  return %result
}
method @main(%v: tensor<f64, 2>, %pair: tuple<bool, i64>) -> (tensor<f64, 2>, f32, tuple<bool, i64>) {
  %x = element %v, 0; %n = element %pair, 1; %is_endless = element %pair, 0
  while { } %is_endless do { }
  %cosine = call @third(%x, %n); %narrow = f64_to_f32 %cosine; %twice = scale 2.0, %v
  stabilize %twice, %narrow, %pair
}
END
mkdir private
export TMPDIR=$work/private
for engine in native cc; do
    run=("$stil" run loop.stil --engine "$engine")
    check "$engine prints what the interpreter does" prints "$("$stil" run loop.stil -- '(1.5, 2.0)' '(false, 3)')" \
        "${run[@]}" -- '(1.5, 2.0)' '(false, 3)'
    check "$engine shows where it traps" fails 3 '^loop.stil:3:26: error: trapped: integer overflow' "${run[@]}" -- '(1e30, 2.0)' '(false, 3)'
    check "$engine heeds --max-steps" fails 3 '^loop.stil:9:.*step limit' "${run[@]}" --max-steps 99 -- '(1.0, 2.0)' '(true, 3)'
done
check 'an unknown engine' fails 2 'there are interpreter, native and cc' "$stil" run loop.stil --engine llvm

names_in_gdb() {
    backtrace third "$stil" run loop.stil --engine native --debug-names -- '(1.5, 2.0)' '(false, 3)' | grep -E '^third loop.stil:[23] .*loop.stil:10'
}
check 'gdb is told of code in memory' names_in_gdb

names_for_perf() {
    "$stil" run "$examples/gcd.stil" --engine native --debug-names -- 4 6 &
    wait $! && grep -E '^[0-9a-f]+ [0-9a-f]+ gcd$' "/tmp/perf-$!.map" && rm "/tmp/perf-$!.map"
}
check 'so is perf' names_for_perf

listing() {
    "$stil" opt "$examples/gcd.stil" --target x86_64 --print-after "$1" 2>&1 >/dev/null | grep -E "$2"
}
check 'the machine IR after selection' listing select '^    %[a-z.]+v[0-9]+ = rem.signed.64 %[a-z.]+v[0-9]+, '
check 'and after allocation' listing allocate '/rdx = rem.signed.64'

# The loop has two entries, so its tree has a switch.  No jump may lead to that.
threads_states() {
    "$stil" opt - -O --target x86_64 -o states.o <<'END' &&
stil 1 base
import func @visit(i64) -> i64
export func @states(%n: i64) {
  local $state: i32
  local $x: i64
  $x = %n
  loop {
    switch $state {
      case 0 { $x = call @visit($x); %odd = eq_i64 $x, 1; if %odd { $state = i32 77; continue }; $state = i32 0 }
      case 77 { $x = call @visit(77); $state = i32 0 }
      default { return }
    }
  }
}
END
        x86_64-linux-gnu-objdump -d --no-show-raw-insn states.o >states.s &&
        switch=$(sed -n 's/^ *\([0-9a-f]*\):.cmp  *[$]0x0,.*/\1/p' states.s) && [ "$switch" ] && ! grep " $switch <" states.s
}
check 'a state machine jumps from state to state' threads_states

cat >slow <<'END'
#!/bin/sh
touch "$TMPDIR/its own" "$TMPDIR/../../started"
sleep 60
END
chmod +x slow
is_interrupted() {
    CC=./slow "$stil" run "$examples/gcd.stil" --engine cc -- 4 6 &
    for _ in {1..200}; do [ -e started ] || sleep 0.05; done
    kill $!
    wait $!
    [ $? = 143 ]
}
check 'a failing compiler has its say' fails 1 'the C compiler .gcc. has failed: .*-fnonsense' \
    env CC='gcc -fnonsense' "$stil" run "$examples/gcd.stil" --engine cc -- 4 6
check 'a signal ends the compiler too' is_interrupted
check 'no temporary file is left' prints '' ls -A private
finish
