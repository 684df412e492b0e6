#!/usr/bin/env bash
# Which loops -O vectorises, and what it says of the others.
. tests/support/tap.sh

# with_body STATEMENTS [LOOP'S ANNOTATIONS] [MODULE'S]: the loop is on line 6, and these are on line 8.
with_body() {
    cat >"$work/loop.stil" <<END
stil 1 base ${3:-}
import func @emit(f32)
global @last: f32
export func @f(%p: ptr, %q: ptr, %n: i64) -> f32 {
  local \$i: i64; local \$sum: f32; \$i = 0; \$sum = 0.0
  while ${2:-} { %more = lt_i64 \$i, %n } %more do {
    %offset = mul_i64 \$i, 4; %from = add_ptr %p, %offset; %to = add_ptr %q, %offset; %x = load_f32 %from
    $1
    \$i = add_i64 \$i, 1
  }
  return \$sum
}
END
}

# says WORDS STATEMENTS [LOOP'S ANNOTATIONS]
says() {
    with_body "${@:2}" && fails 0 "loop.stil:6:3: note: this loop is $1" "$stil" opt -O --explain-loops "$work/loop.stil"
}

# shellcheck disable=SC2016
{
    copy='%y = sqrt_f32 %x; store_f32 %to, %y' sum='$sum = add_f32 $sum, %x'
    check 'a plain loop' says 'vectorised, in 4 lanes' "$copy"
    check 'one that declines' says 'not vectorised: it has \[vectorize=no\]' "$copy" '[vectorize=no]'
    check 'a sum of floats' says 'not vectorised: .*unless it has \[reassociate\]' "$sum"
    check 'which may be reordered' says vectorised "$sum" '[reassociate]'
    check 'a function of <math.h>' says 'not vectorised: .*\[approximate\]' '%y = exp_f32 %x; store_f32 %to, %y'
    check 'which may be approximate' says vectorised '%y = exp_f32 %x; store_f32 %to, %y' '[approximate]'
    check 'a call' says 'not vectorised: it calls a function.*see line 8' 'call @emit(%x)'
    check 'a conversion that traps' says 'not vectorised: f32_to_i32 may trap; use its form that ends in _sat' '%y = f32_to_i32 %x; store_i32 %to, %y'
    check 'a recurrence' says 'not vectorised: each round needs %sum' '%y = mul_f32 $sum, 0.5; $sum = add_f32 %y, %x'
    check 'a store that the next round reads' says 'not vectorised: each round touches what the round before' '%next = add_ptr %from, 4; store_f32 %next, %x'
    check 'a search' says 'not vectorised: it can be left early' '%found = gt_f32 %x, 1.0; if %found { return %x }'
    check 'a histogram' says 'not vectorised: a store may touch what another access does' \
        '%k = f32_to_i64_sat %x; %bin = add_ptr %q, %k; %old = uload8_i32 %bin; %new = add_i32 %old, 1; store8_i32 %bin, %new'
}

with_body 'call @emit(%x)' '[vectorize]'
check '[vectorize] makes a refusal an error' fails 1 'loop.stil:6:3: error: .*this loop cannot be vectorised: it calls' "$stil" opt -O "$work/loop.stil"
check 'with a note at the cause' fails 1 'loop.stil:8:5: note: this is what stands in the way' "$stil" opt -O "$work/loop.stil"
check '--explain-loops needs passes' fails 2 'needs -O or -p' "$stil" opt --explain-loops "$work/loop.stil"

# widest OPTION...: the most lanes in the text.
widest() {
    "$stil" opt "$work/loop.stil" "$@" | { grep -oE 'simd<f32, [0-9]+' || echo 1; } | tr -dc '0-9\n' | sed 's/^32//' | sort -n | tail -n 1
}
count() {
    grep -cm 1 "$1" || :
}
disassembly_has() {
    "$stil" opt -O "$work/loop.stil" -o "$work/loop.o" "${@:2}" && x86_64-linux-gnu-objdump -d "$work/loop.o" | count "$1"
}
wasm_has() {
    "$stil" opt -O "$work/loop.stil" -o "$work/loop.wasm" && wasm2wat "$work/loop.wasm" | count "$1"
}

with_body "$copy"
check 'with no target, the text has no vectors' prints 1 widest -O
check '--cpu gives one' prints 8 widest -O --cpu x86-64-v3
check 'as does the writer of objects' prints 1 disassembly_has sqrtps
check 'and that of WebAssembly' prints 1 wasm_has f32x4.sqrt
with_body "$copy" '' '[vectors=none]'
check 'unless the module says no' prints 0 wasm_has f32x4.sqrt
with_body "$copy" '' '[vectors=avx512]'
check 'it may also name a unit' prints 16 widest -O
with_body "$copy" '' '[vectors=avx3]'
check 'which must be known' fails 1 "^error: there is no vector unit called 'avx3'" "$stil" opt -O "$work/loop.stil"

product='%y = mul_f32 %x, %x; %z = add_f32 %y, 1.0; store_f32 %to, %z'
with_body "$product"
check 'products and sums stay apart' prints 0 disassembly_has vfmadd --cpu x86-64-v3
with_body "$product" '[contract]'
check 'unless they may be contracted' prints 1 disassembly_has 'vfmadd...ps' --cpu x86-64-v3
with_body "$product" '[contract=no]' '[contract]'
check 'the nearest annotation counts' prints 0 disassembly_has vfmadd --cpu x86-64-v3
for wish in vectorize=8 vectorize=off reassociate=false; do
    with_body "$copy" "[$wish]"
    check "[$wish] is refused" fails 1 "loop.stil:6:3: error: .*cannot be '${wish#*=}'" "$stil" opt -O "$work/loop.stil"
done

# gives RESULTS TEXT: 0.1 * 10 - 1 is 0.0 unless it is fused.
gives() {
    printf 'stil 1 base\n%s\n' "$2" >"$work/free.stil" &&
        "$stil" opt -O --cpu x86-64-v3 "$work/free.stil" -o "$work/freed.stil" &&
        prints "$1" "$stil" run "$work/freed.stil" -- 0.1 10 -1
}
fused=5.551115123125783e-17 takes='(%a: f64, %b: f64, %c: f64)'
exact='%p = mul_f64 %a, %b; %s = add_f64 %p, %c'
check 'an exact operation is not merged with a free one' gives "$fused"$'\n0.0' "export func @main$takes -> (f64, f64) {
  %q = mul_f64 %a, %b [contract]; %r = add_f64 %q, %c [contract]; $exact; return %r, %s }"
check 'a callee does not take the freedom of its caller' gives 0.0 "func @f$takes -> f64 { $exact; return %s }
export func @main$takes -> f64 [contract] { %r = call @f(%a, %b, %c); return %r }"
check 'not even for its product' gives 0.0 "func @f$takes -> f64 { %p = mul_f64 %a, %b; return %p }
export func @main$takes -> f64 [contract] { %p = call @f(%a, %b, %c); %s = add_f64 %p, %c; return %s }"
check 'and keeps its own' gives "$fused" "func @f$takes -> f64 [contract] { $exact; return %s }
export func @main$takes -> f64 { %r = call @f(%a, %b, %c); return %r }"
check 'what is hoisted stays exact' gives 0.0 "export func @main$takes -> f64 [contract] {
  local \$x: f64; local \$last: f64
  while [contract=no] { $exact; \$last = %s; %more = lt_f64 \$x, %b } %more do { \$x = add_f64 \$x, 1.0 }
  return \$last }"
check 'as does what is moved into a statement' gives 0.0 "export func @main$takes -> f64 {
  local \$r: f64
  'out: scope { %t = gt_f64 %a, %b; if %t [contract] { \$r = sin_f64 %a; break 'out }; $exact; \$r = sin_f64 %s }
  return \$r }"

cat >"$work/sum.stil" <<'END'
stil 1 base
func @sum(%p: ptr, %n: i64) -> f32 {
  local $i: i64; local $s: f32
  while { %more = lt_i64 $i, %n } %more do {
    %offset = mul_i64 $i, 4; %from = add_ptr %p, %offset; %x = load_f32 %from
    $s = add_f32 $s, %x; $i = add_i64 $i, 1
  }
  return $s
}
export func @f(%p: ptr, %n: i64) -> f32 { %r = call @sum(%p, %n); return %r }
END
# explains_with FUNCTION WORDS: that function has [reassociate].
explains_with() {
    sed "/func $1(/s/ {/ [reassociate] {/" "$work/sum.stil" >"$work/loop.stil" &&
        fails 0 "this loop is $2" "$stil" opt -O --explain-loops "$work/loop.stil"
}
check 'an inlined sum stays in order' explains_with @f 'not vectorised'
check 'or stays free' explains_with @sum vectorised

cat >"$work/held.stil" <<'END'
stil 1 closure
func @body(%self: closure<func() -> simd<i16, 5>>) -> simd<i16, 5> [inline=never] {
  %all: tuple<simd<bool, 5>, cell<simd<i16, 5>>, i32> = captures %self
  %mask = element %all, 0; %cell = element %all, 1; %k = element %all, 2
  %old = read_cell %cell; %more = add_i32 %old, %k; %new = select %mask, %more, %old
  write_cell %cell, %new
  return %new
}
export func @main(%v: simd<i16, 5>) -> simd<i16, 5> {
  %mask = gt_i32 %v, 2; %cell = new_cell %v; %f = make_closure<@body> %mask, %cell, i32 10
  %code = closure_code %f; %first = call %code(%f); %second = call %code(%f)
  return %second
}
END
for engine in cc native; do
    check "closures, cells and results hold vectors with $engine" \
        prints '(1, 2, 23, 24, 25)' "$stil" run --engine "$engine" "$work/held.stil" -- '(1, 2, 3, 4, 5)'
done
finish
