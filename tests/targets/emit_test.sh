#!/usr/bin/env bash
# `stil opt --emit`: programs, debugging, graphs, and text that must stay text.
. tests/support/tap.sh

read -ra cflags <<<"${CFLAGS:--O2}"
read -ra libs <<<"${LIBS:--lgc -lm -pthread}"
gcd=examples/gcd.stil

body_in_c() {
    "$stil" opt --emit c "$@" | sed -n '/^[a-zA-Z].*)$/h; /^{/{x; /^static\|stil_/!{p; x; :a; p; /^}/!{n; ba}}}'
}
check 'C reads as its source' prints 'int64_t gcd(int64_t x, int64_t y)
{
    int64_t a = x;
    int64_t r = y;
    for (;;) {
        if (r == 0) break;
        int64_t next = rem_i64(a, r);
        a = r;
        r = next;
    }
    return a;
}' body_in_c "$gcd"

cat >"$work/shapes.stil" <<'END'
stil 1 base
func @f(%x: f64, %k: i32) -> f64 {
  local $y: f64
  %low = lt_f64 %x, 0.0
  if %low { $y = neg_f64 %x } else {
    %high = gt_f64 %x, 1.0
    if %high { %t = sub_f64 %x, 1.0; $y = mul_f64 %t, 2.0 } else { $y = sqrt_f64 %x }
  }
  do {
    switch %k { case 1, 2 { $y = add_f64 $y, 1.0 } default { return $y } }
    %more = lt_f64 $y, 9.0
  } while %more
  return $y
}
END
check 'else if, a loop and a switch' prints 'double f(double x, int32_t k)
{
    double y = 0;
    if (x < 0.0) {
        y = -x;
    } else if (x > 1.0) {
        y = (x - 1.0) * 2.0;
    } else {
        y = sqrt(x);
    }
    for (;;) {
        switch (k) {
        case 1:
        case 2: {
            y = y + 1.0;
            break;
        }
        default: {
            return y;
        }
        }
        if (!(y < 9.0)) break;
    }
    return y;
}' body_in_c "$work/shapes.stil"

cat >"$work/args.bril" <<'END'
@main(n: int, b: bool, x: float, c: char) {
  print n b x c;
  q: int = div n n;
}
END
# compiled FORM OPTION...: builds args.bril, with debugging information.
compiled() {
    local source=$work/args.${1/llvm/ll}
    "$stil" opt "$work/args.bril" --emit "$@" -o "$source" && clang -g -gdwarf-4 "$source" -lm -o "$work/args"
}
stops_at_the_division() {
    gdb -nx -batch -ex 'break args.bril:3' -ex run --args "$work/args" 1 true 2 c 2>&1 | grep -F 'q: int = div n n;'
}
for form in c llvm; do
    check "a program in $form" compiled "$form" --positions
    check 'parses its arguments' prints '-7 false 0.50000000000000000 é' "$work/args" -7 false 5e-1 é
    check 'counts them' fails 2 'expected arguments: n:i64 b:bool x:f64 c:char' "$work/args" 1
    check 'checks a number' fails 2 'expected arguments' "$work/args" 1x true 2 c
    check 'a truth value' fails 2 'expected arguments' "$work/args" 1 yes 2 c
    check 'and a character' fails 2 'expected arguments' "$work/args" 1 true 2 cd
    check 'traps' fails 3 '^trap 2 divide_by_zero$' "$work/args" 0 true 2 c
    check 'and gdb shows its source' stops_at_the_division
done

dump_from_gdb() {
    "${CC:-cc}" -g -Iinclude -iquote examples examples/fade.c "$BUILD/libstil.a" "${libs[@]}" -o "$work/fade" || return
    gdb -nx -batch -ex 'break stil_compile' -ex run -ex up -ex 'call stil_dump(fade.raw)' "$work/fade" 2>&1 |
        grep -F '%level.2: f64 = lerp %level.1, 1.0, 0.25  # uses: 1'
}
if [[ ${cflags[*]} == *-g* && ${cflags[*]} != *sanitize* ]]; then
    check 'one call dumps a node in gdb' dump_from_gdb
else
    skip 'the library has no debugging information'
fi

cat >"$work/odd.stil" <<'END'
stil 1 base
export func @"f */ \n#error \\N <b>&\" \xff"(%"a\\": i64) -> i64 [note="]> \\"] at "x\"\n#error ??/\\":3:1 {
  '"\\l": loop {
    ^"\n":
    %"*/" = lt_i64 %"a\\", 0 at "x\"\n#error ??/\\":4:1
    scope { switch %"a\\" { case 1 { break '"\\l" } } }
    if %"*/" { return 1 }
  }
  return 2
}
END
odd_c() {
    "$stil" opt --emit c --positions "$work/odd.stil" | gcc -std=c11 -Wall -Wextra -Werror -c -x c - -o "$work/odd.o"
}
odd_llvm() {
    "$stil" opt --emit llvm "$work/odd.stil" | clang -c -x ir - -o "$work/odd.o"
}
check 'odd names stay text in C' odd_c
check 'in LLVM IR' odd_llvm
check 'and in a graph' grep -qF '\\N&#160;&lt;b&gt;&amp;' <("$stil" opt --emit dot "$work/odd.stil" | dot -Tsvg | sed 's/N /N\&#160;/')

cat >"$work/imports.stil" <<'END'
stil 1 base
import func @printf(ptr, i64, f64) -> i32
import func @strlen(ptr) -> i64 pure
import func @qsort(ptr, i64, i64, func(ptr, ptr) -> i32)
import func @remove(i64, i64) -> i64
import func @"rt.größe$"(i64) -> i64
import func @stil_on_trap(i32)
const data @format = "%ld %.1f\n\0"
func @order(%a: ptr, %b: ptr) -> i32 { return 0 }
export func @main() {
  %format = address_of<@format>; %order = func @order; %slot = stack_slot<16, 8>
  call @qsort(%slot, 2, 8, %order)
  %length = call @strlen(%format); %negative = lt_i64 %length, -1
  if %negative { call @stil_on_trap(9) }
  %a = call @remove(50, 8); %b = call @"rt.größe$"(%a); %c = div_i64 %b, %a
  call @printf(%format, %c, 1.5)
}
export method @stuck() -> (i64, bool) { trap 9 }
export func @plain(%a: i32, %x: f32, %co_await: bool) -> (bool, bool, i32) {
  %wide = u32_to_i64 %a; %always = ge_i64 %wide, 0
  %y = f32_to_f64 %x; %never = eq_f64 %y, 0.1; %ten = xor_i32 2, 8
  return %always, %never, %ten
}
export func @towlower(%x: f64) { }
END
cat >"$work/host.c" <<'END'
long remove(long a, long b) { return a - b; }
long twice(long a) __asm__("rt.größe$");
long twice(long a) { return 2 * a; }
END
# with_host FORM COMPILER
with_host() {
    local source=$work/imports.${1/llvm/ll}
    "$stil" opt --emit "$1" "$work/imports.stil" -o "$source" &&
        "$2" -Wall -Wextra -Werror -Wno-override-module "$source" "$work/host.c" -o "$work/imports" && "$work/imports"
}
check 'imports keep their names and types in gcc' prints '2 1.5' with_host c gcc
check 'in clang' prints '2 1.5' with_host c clang
check 'and in LLVM IR' prints '2 1.5' with_host llvm clang
check 'where printf is variadic' grep -qF 'call i32 (i8*, ...) bitcast' "$work/imports.ll"

# beside_traps FORM DECLARATION USE: an import that gives %v, in a function that can trap and calls sin.
beside_traps() {
    local source=$work/beside.${1/llvm/ll}
    printf 'stil 1 base\nimport %s\nfunc @f(%%x: i64, %%y: f64) -> (i64, f64) { %s; %%q = div_i64 %%v, %%x; %%s = sin_f64 %%y; return %%q, %%s }\n' "$2" "$3" |
        "$stil" opt - --emit "$1" -o "$source" && clang -c "$source" -o "$work/beside.o"
}
for form in c llvm; do
    check "$form: a global named exit" fails 1 'the import @exit clashes' beside_traps $form 'global @exit: i64' '%v = get @exit'
    check "$form: a function named abort" beside_traps $form 'func @abort(f64) -> i64' '%v = call @abort(%y)'
    check "$form: data named sin" fails 1 'the import @sin clashes' \
        beside_traps $form 'data @sin align 8 size 8' '%p = address_of<@sin>; %v = load_i64 %p'
    check "$form: the hook at another type" fails 1 ':2:[0-9]+: error: @stil_on_trap is the hook' \
        beside_traps $form 'func @stil_on_trap() -> i64' '%v = call @stil_on_trap()'
done

header_for() {
    printf 'stil 1 base\nexport func @%s(%%f: %s, %%t: %s) { }\n' "$@" >"$work/$1.stil"
    "$stil" opt --emit c-header "$work/$1.stil"
}
two_headers() {
    {
        header_for a 'func(i64) -> i64' 'tuple<tuple<i64>, i64>'
        header_for b 'func(i64, i64) -> ()' 'tuple<tuple<i64, i64>>'
    } | gcc -E -P -x c - | grep -c '^typedef.*\(func\|tuple\)_'
}
check 'two headers keep types apart that differ only in punctuation' prints 6 two_headers

renders() {
    "$stil" opt --emit dot "$1" -o "$work/graph.dot" && prints '' dot -Tsvg "$work/graph.dot" -o "$work/graph.svg" 2>&1
}
count_in_graph() {
    for pattern; do grep -c "$pattern" "$work/graph.svg"; done | xargs
}
check 'dot renders a graph' renders "$gcd"
check 'with its clusters, blocks, edges, phis and back edge' prints '2 4 4 2 1 1 1' \
    count_in_graph 'class="cluster"' 'class="node"' 'class="edge"' '= phi' ' true<' ' false<' dasharray
check 'and one with every statement' renders "$work/shapes.stil"

check 'no colour in a pipe' cmp "$gcd" <("$stil" opt "$gcd")
check 'unless it is asked for' grep -q $'\033\\[1;35mwhile' <("$stil" opt --color always "$gcd")
check '--show' grep -qF '%r: i64 = phi ^entry %y, ^body %next  # uses: 3' <("$stil" opt --show uses,edges "$gcd")
check 'what cannot be shown' fails 2 "cannot show 'use'" "$stil" opt --show edges,use "$gcd"
finish
