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
finish
