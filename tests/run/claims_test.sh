#!/usr/bin/env bash
# What a program claims about its memory is checked by the interpreter, and told to compilers.
. tests/support/tap.sh

# program CLAIM_OF_PARAMETER CLAIM_OF_STORE CLAIM_OF_LOADS: @main's argument is how far apart the pointers are.
program() {
    cat >"$work/claims.stil" <<END
stil 1 base
data @cells align 8 = zeros 64
export func @bump(%p: ptr $1, %q: ptr) -> i64 {
  %before = load_i64 %q $3
  store_i64 %p, 5 $2
  %after = load_i64 %q $3
  %change = sub_i64 %after, %before
  return %change
}
export func @main(%distance: i64) -> i64 {
  %p = address_of<@cells>; %q = add_ptr %p, %distance
  %change = call @bump(%p, %q)
  return %change
}
END
}

runs() {
    "$stil" run "$work/claims.stil" --entry main -- "$1"
}

# The compiler has believed it if @bump returns 0 and loads nothing.
is_believed() {
    "$stil" opt "$work/claims.stil" --emit "$2" -o "$work/claims.$3" &&
        "$1" -O2 -c "$work/claims.$3" -o "$work/claims.o" &&
        objdump -d --disassemble=bump "$work/claims.o" >"$work/code" &&
        grep 'xor' "$work/code" && ! grep '(%rsi)' "$work/code"
}

holds_and_is_checked() {
    check "$1 holds" prints 0 runs 8
    check 'and is found to be false' fails 3 "false claim: .*$2" runs 0
    check 'by one byte too' fails 3 'false claim' runs 7
    check 'stil relies on it' grep -q 'return 0' <("$stil" opt -O "$work/claims.stil")
    check 'so does LLVM' is_believed clang-19 llvm ll
}

program '' '' ''
check 'with no claim, pointers may be equal' prints 5 runs 0
check 'and -O allows for that' prints 5 "$stil" run -O "$work/claims.stil" --entry main -- 0

program '[noalias]' '' ''
holds_and_is_checked noalias 'the parameter %p is \[noalias\]'
check 'and gcc' is_believed gcc c c
check 'and clang' is_believed clang c c

program '' '[region=left]' '[region=right]'
holds_and_is_checked 'a region' "'left' and in 'right'"
check 'and gcc' is_believed gcc c c
check 'and clang' is_believed clang c c

program '' '' '[region=constant]'
holds_and_is_checked constant "region 'constant'"

program '' '[region=left]' ''
check 'an access of no region may touch any' prints 5 runs 0

# keeps RESULT ARGUMENT...: a program on standard input has that result, however it is run.
keeps() {
    { echo 'stil 1 base' && cat; } >"$work/true.stil"
    for way in '' -O '-p optimize,optimize' '-O --engine native' '-O --engine cc'; do
        # shellcheck disable=SC2086
        prints "$1" "$stil" run $way "$work/true.stil" --entry main -- "${@:2}" || return
    done
}

check 'a load that never runs claims no region' keeps 42 0 0 <<'END'
data @d align 8 = zeros 16
func @main(%rounds: i64, %offset: i64) -> i64 {
  local $i: i64
  %d = address_of<@d>; %p = add_ptr %d, %offset
  store_i64 %p, 42 [region=b]
  while { %more = lt_i64 $i, %rounds } %more do { %x = load_i64 %d [region=a]; $i = add_i64 $i, %x }
  %y = load_i64 %d; %sum = add_i64 $i, %y
  return %sum
}
END
check 'nor does it break a claim of noalias' keeps 0 0 <<'END'
data @d align 8 = zeros 8
func @f(%p: ptr [noalias], %rounds: i64) -> i64 {
  local $i: i64
  %d = address_of<@d>
  store_i64 %p, 1
  while { %more = lt_i64 $i, %rounds } %more do { %x = load_i64 %d; $i = add_i64 $i, %x }
  return $i
}
func @main(%rounds: i64) -> i64 { %d = address_of<@d>; %r = call @f(%d, %rounds); return %r }
END
check 'memory that is freed and allocated again is another' keeps 2 <<'END'
import func @calloc(i64, i64) -> ptr
import func @free(ptr)
func @f(%p: ptr [noalias]) -> i64 {
  store_i64 %p, 1; call @free(%p)
  %q = call @calloc(1, 8); store_i64 %q, 2; %x = load_i64 %q; call @free(%q)
  return %x
}
func @main() -> i64 { %p = call @calloc(1, 8); %r = call @f(%p); return %r }
END
check 'a pointer that has been a number still comes from its parameter' keeps 2 <<'END'
func @f(%p: ptr [noalias]) -> i64 {
  %number = ptr_to_i64 %p; %q = i64_to_ptr %number
  store_i64 %p, 1; store_i64 %q, 2; %x = load_i64 %p
  return %x
}
func @main() -> i64 { %p = stack_slot<8, 8>; %r = call @f(%p); return %r }
END

# compiled RESULT COMPILER EXTENSION HOST: the same for @f, from a host in C.
compiled() {
    { echo 'stil 1 base' && cat; } | "$stil" opt - -o "$work/module.$3" &&
        printf '#include <stdio.h>\n%s\n' "$4" >"$work/host.c" &&
        "$2" -w -O2 "$work/module.$3" "$work/host.c" -o "$work/host" && prints "$1" "$work/host"
}
check 'a region may overlap a global of another type' \
    compiled 7 gcc c 'extern long g; long f(void *); int main(void) { printf("%ld\n", f(&g)); }' <<'END'
export global @g: i64 = 0
export func @f(%p: ptr) -> i64 { set @g, 1; store_i32 %p, 7 [region=a]; %x = get @g; return %x }
END
check 'a constant stack slot is zero' \
    compiled 5 clang-19 ll 'long f(long); int main(void) { printf("%ld\n", f(8)); }' <<'END'
export func @f(%k: i64) -> i64 {
  %slot = stack_slot<64, 8>; %p = add_ptr %slot, %k; %x = load_i64 %p [region=constant]; %y = add_i64 %x, 5
  return %y
}
END
finish
