#!/usr/bin/env bash
# Running WebAssembly from the command, and as C, LLVM IR and objects.  `make test-wasm` runs the suites.
. tests/support/tap.sh

assemble() {
    wat2wasm --enable-tail-call - -o "$work/$1.wasm" <<<"(module $2)"
}

# ---- Commands of WASI ----

sees_its_system() {
    "$stil" run "$work/system.wasm" "$@" -- 'two words' '' é <<<'a line' >"$work/out" 2>"$work/errors"
    (($? == 44)) && prints 'done' cat "$work/errors" && diff - "$work/out" <<'END'
[two words][][é]
variables: none
a line
slept: 1
after 2020: 1
random: 1
file: refused
seek: 1
memory grows: 1
END
}
check 'a program in C compiles' clang --target=wasm32-wasi -O1 tests/run/wasm/system.c -o "$work/system.wasm"
check 'and runs on the interpreter' sees_its_system
check 'natively' sees_its_system --engine native
check 'with -O' sees_its_system --engine native -O
# The module's memory is then from the C library's calloc, and lasts until the process ends.
ASAN_OPTIONS=detect_leaks=0 check 'after a lowering of its own' sees_its_system --engine native -p lower

# gives STATUS NAME TYPES ARGUMENT...: the function of WASI returns that status, in a memory of one page.
gives() {
    assemble call "(import \"wasi_snapshot_preview1\" \"$2\" (func \$f (param $3) (result i32)))
        (import \"wasi_snapshot_preview1\" \"proc_exit\" (func \$exit (param i32)))
        (memory (export \"memory\") 1) (data (i32.const 0) \"\\ff\\ff\\00\\00\\02\\00\\00\\00\")
        (func (export \"_start\") (call \$exit (call \$f $(printf '(i32.const %s)' "${@:4}"))))"
    "$stil" run "$work/call.wasm" --engine native -- argument </dev/zero >"$work/out"
    (($? == $1)) && [ ! -s "$work/out" ]
}
bad_descriptor=8 fault=21 no_socket=57
check 'a buffer that ends outside the memory is not written' gives $fault fd_write 'i32 i32 i32 i32' 1 0 1 16
check 'nor read into' gives $fault fd_read 'i32 i32 i32 i32' 0 0 1 16
check 'nor is a list of buffers that wraps round' gives $fault fd_write 'i32 i32 i32 i32' 1 8 0x20000000 16
check 'nor room for arguments' gives $fault args_get 'i32 i32' 16 65530
check 'nor for random bytes' gives $fault random_get 'i32 i32' -1 2
check 'nor for events' gives $fault poll_oneoff 'i32 i32 i32 i32' 0 65520 1 64
check "the host's other descriptors are not the command's" gives $bad_descriptor fd_write 'i32 i32 i32 i32' 3 8 0 16
check 'there are no sockets' gives $no_socket sock_shutdown 'i32 i32' 1 0

refuses_import() {
    assemble import "(import $2) (func (export \"_start\"))" && fails 1 "$1" "$stil" run "$work/import.wasm"
}
check 'a function of the C library is not given' refuses_import "imports 'system' from 'env'" '"env" "system" (func (param i32))'
check "nor one of WASI's as another type" refuses_import 'must import .*fd_close as a func\(i32\) -> i32' \
    '"wasi_snapshot_preview1" "fd_close" (func (param i64) (result i32))'
check 'nor as a memory' refuses_import 'must import' '"wasi_snapshot_preview1" "fd_close" (memory 1)'

ends_with() {
    assemble ending "(memory 1) (func (export \"_start\") $2)" &&
        fails 3 "trapped: .*$1" "$stil" run "$work/ending.wasm" --engine native "${@:3}"
}
check 'an access outside the memory is a trap' ends_with 'access' '(drop (i32.load (i32.const 65533)))'
check 'so is runaway recursion' ends_with 'stack' '(call 0)'
check 'and an endless loop can be stopped' ends_with 'limit' '(loop (br 0))' --max-steps 1000

# ---- One function of a module ----

# shellcheck disable=SC2016
assemble counter '(import "env" "cos" (func $cos (param f64) (result f64))) (memory 1) (data (i32.const 8) "\05")
    (global $calls (mut i32) (i32.const 0)) (func $begin (global.set $calls (i32.const 100))) (start $begin)
    (func (export "peek") (param i32) (result i32 f64)
      (i32.add (global.get $calls) (i32.load8_u (local.get 0))) (call $cos (f64.const 0)))'
for options in '' '-O' '-p lower' '--engine native' '--engine cc'; do
    # shellcheck disable=SC2086
    check "its segments and its start come first: run $options" prints $'105\n1.0' "$stil" run "$work/counter.wasm" --entry peek $options -- 8
done
check 'a mistake in the arguments names it' fails 2 '@peek expects 1' "$stil" run "$work/counter.wasm" --entry peek

in_little_stack() (
    ulimit -s 512
    "$@"
)
"$stil" opt tests/run/wasm/unwinding.stil -o "$work/unwinding.wasm"
check 'a million tail calls take no stack' prints 500000500000 \
    in_little_stack "$stil" run "$work/unwinding.wasm" --entry total --engine native -- 1000000 0
check 'on the interpreter too' prints 500000500000 "$stil" run "$work/unwinding.wasm" --entry total -- 1000000 0
check '-O gives the input where it would grow' cmp "$work/unwinding.wasm" <("$stil" opt -O "$work/unwinding.wasm" --emit wasm)

# ---- In a program of the user's ----

listing_with doc/wasm.md 'wasm_memory()' >"$work/host.c"

# links FORM FILE COMPILER
links() {
    "$stil" opt "$work/unwinding.wasm" --emit c-header -o "$work/app.h" && "$stil" opt "$work/unwinding.wasm" --emit "$1" -o "$work/$2" &&
        "$3" -O2 -w -Iinclude "$work/host.c" "$work/$2" -o "$work/host" && prints '5050 5050' "$work/host"
}
check 'as C' links c app.c gcc
check 'as LLVM IR' links llvm app.ll clang
check 'as an object' links object app.o gcc

assemble names '(import "posix" "spawn" (func)) (func (export "malloc") (call 0)) (func (export "a-b")) (func (export "a_2db"))'
check 'no name of a module is one of the C library' prints $'host_posix_spawn\ninstantiate_wasm\nwasm_a_2db\nwasm_a_2db_7\nwasm_malloc' \
    sh -c "'$stil' opt '$work/names.wasm' -o '$work/names.o' && nm -gj '$work/names.o' | grep -E 'spawn|wasm|malloc' | LC_ALL=C sort"

# ---- What the binary format cannot say ----

refuses_text() {
    fails 1 "$1" "$stil" opt - "${@:3}" <<<"stil 1 wasm
$2"
}
for options in '-p lower' '--emit wasm'; do
    # shellcheck disable=SC2086
    check "a tail call with other results: $options" refuses_text 'must have the results' \
        'func @f() -> i32 { return 1 }
        func @g() { tail_call<@f>; trap unreachable }' $options
    # shellcheck disable=SC2086
    check "catching with no call: $options" refuses_text 'must be the next indirect call' \
        'func @f() { %g: func() -> exnref = catching<@f> }' $options
done
check 'an exception within an exception' refuses_text 'has an exnref' 'item @t = tag<func(exnref) -> ()>' -p lower
check 'a memory where a table belongs' refuses_text 'kind table' 'item @m = memory<1, 1>
    func @f() -> i32 { %n = table_size<@m>; return %n }' -p lower

# checks_left COUNT ROUNDS: in a loop that clears so many words of a memory of one page.
checks_left() {
    assemble clear "(memory 1) (func (export \"clear\") (local \$i i32)
        (loop (i32.store (i32.shl (local.get \$i) (i32.const 2)) (i32.const 0))
            (br_if 0 (i32.lt_u (local.tee \$i (i32.add (local.get \$i) (i32.const 1))) (i32.const $2)))))"
    [ "$("$stil" opt -p optimize,lower "$work/clear.wasm" | sed -n '/^ *\(do\|loop\|while\) /,/^}/p' | grep -c check_bounds)" = "$1" ]
}
check 'a loop within the declared memory needs no checks' checks_left 0 16384
check 'one that goes a word further does' checks_left 1 16385

# An operator that WebAssembly lacks makes the writer lower the module, whose tag comes last.
lowers_with_tag() {
    "$stil" opt - -o "$work/tagged.wasm" <<'END' && "$stil" check "$work/tagged.wasm"
stil 1 wasm
func @f(%x: i32) { %y = min_i32 %x, 5; throw<@oops> %y }
item @oops = tag<func(i32) -> ()>
END
}
check 'a tag is known to the functions before it' lowers_with_tag
finish
