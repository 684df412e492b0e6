#!/usr/bin/env bash
# The examples on the manual's pages about bodies, arrays, derivatives and linking work as shown.
. tests/support/tap.sh

read -ra cflags <<<"${CFLAGS:--O2}"
read -ra libs <<<"${LIBS:--lgc -lm -pthread}"

mkdir "$work/bin"
ln -s "$stil" "$work/bin/stil"
listing_with doc/bodies.md @squares >"$work/squares.stil"
listing_with doc/arrays.md @odd_squares >"$work/odd.stil"
listing_with doc/derivatives.md 'import func' >"$work/slope.stil"
listing_with doc/linking.md 'export func @square' >"$work/library.stil"
listing_with doc/linking.md 'import func' >"$work/main.stil"

# runs PAGE: each of its commands succeeds, and prints what its comment says.
runs() {
    local line found
    listing_with "$1" 'stil run' >"$work/commands" || return
    while read -r line; do
        found=$(cd "$work" && PATH=$work/bin:$PATH bash -c "$line") || return
        [[ $line != *'# '* ]] || prints "${line##*# }" echo "${found//$'\n'/ }" || return
    done <"$work/commands"
}

# counts N PATTERN COMMAND...: so many lines of its output match.
counts() {
    "${@:3}" >"$work/output" && prints "$1" awk "/$2/ { n++ } END { print n + 0 }" "$work/output"
}

# The IL `mine`, with the operators and the rule of two pages.
mine() {
    cat <<END
#include <math.h>
#include <stil/base.h>
#include <stil/stil.h>
$(listing_with doc/bodies.md 'bool check_series')
$(listing_with doc/bodies.md 'bool lower_series')
#define STIL_IL mine
#define STIL_WITH_BASE
#define STIL_TABLE_1 "mine.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>
END
}

compiles() {
    "${CC:-cc}" "${cflags[@]}" -Iinclude -iquote "$work" -x c - -x none "${@:2}" -o "$work/$1"
}

makes_plugin() {
    {
        listing_with doc/bodies.md STIL_OP && listing_with doc/bodies.md STIL_REWRITE &&
            listing_with doc/derivatives.md STIL_OP
    } >"$work/mine.def" &&
        { mine && echo 'STIL_PLUGIN(registry) { stil_register_il(registry, mine_il()); }'; } |
        compiles mine.so -shared -fPIC
}

with_mine() {
    "$stil" "$1" --load "$work/mine.so" "${@:2}"
}

check 'the operators make a plug-in' makes_plugin
check 'a body is evaluated' prints 28 with_mine run "$work/squares.stil" -- 4 2
check 'a body is lowered' prints 28 with_mine run -p lower "$work/squares.stil" -- 4 2
check 'the rules and the derivative pass their check' with_mine rules

cat >"$work/mine.stil" <<'END'
stil 1 mine
func @times(%i: i64, %k: i64) -> i64 { %y = mul_i64 %i, %k; return %y }
func @two(%n: i64) -> i64 {
  %a = series %n do (%i: i64) -> i64 { return %i }
  %b = series %n do @times(%n)
  %c = add_i64 %a, %b
  return %c
}
func @ramp(%x: f64) -> f64 { %y = softplus %x; return %y }
END
check 'two series are fused' counts 1 '= series' with_mine opt -O "$work/mine.stil"
check 'and give the same' prints 30 with_mine run -O "$work/mine.stil" --entry two -- 4
check 'a derivative from a table' counts 1 '^0.5$' with_mine run "$work/mine.stil" --gradient ramp --entry ramp.gradient -- 0

check 'the commands on arrays' runs doc/arrays.md
check 'the arrays become one loop' counts 1 'while|loop' "$stil" opt -p optimize,lower "$work/odd.stil"
check 'and none is stored' counts 0 'malloc' "$stil" opt -p optimize,lower "$work/odd.stil"

cat >"$work/parallel.stil" <<END
stil 1 array
func @f(%n: i64) -> f64 {
  %a = generate %n do (%i: i64) -> f64 { %x = i64_to_f64 %i; return %x }
  $(listing_with doc/arrays.md '[parallel')
  return %total
}
END
check 'a parallel sum' prints 4950.0 "$stil" run -O -j 2 --engine native "$work/parallel.stil" -- 100
check 'the commands on derivatives' runs doc/derivatives.md
check 'the command that links' runs doc/linking.md

calls_from_c() {
    compiles host "$BUILD/libstil.a" "${libs[@]}" <<END && "$work/host" "$(<"$work/slope.stil")" "$(<"$work/library.stil")"
$(mine)
#include <stdlib.h>
#include <string.h>
static stil_module *read_text(const char *text)
{
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    return stil_read_text(registry, "text", text, strlen(text), NULL);
}
static int64_t builds(void)
{
    stil_module *module = stil_new_module(mine_il(), NULL);
    const stil_type *types[] = {STIL_I64, STIL_I64};
    mine_func f = mine_func_from(stil_new_func(module, "f", stil_func_type(module, types, 2, types, 1)));
    mine_builder b = mine_build(f, 0);
    mine_var n = mine_param(f, 0), scale = mine_param(f, 1);
    $(listing_with doc/bodies.md mine_begin_body)
    mine_return(b, sum);
    mine_finish(b);
    return ((int64_t (*)(int64_t, int64_t))stil_code_func(stil_compile_func(f.raw, NULL), "f"))(4, 2);
}
static bool differentiates(stil_module *module)
{
    $(listing_with doc/derivatives.md stil_gradient_of)
    return stil_body(gradient);
}
static int64_t copies(stil_module *library)
{
    stil_module *module = stil_new_module(mine_il(), NULL);
    $(listing_with doc/linking.md stil_copy_func)
    return ((int64_t (*)(int64_t))stil_code_func(code, "square"))(7);
}
int main(int argc, char **argv)
{
    printf("%d\n", argc == 3 && builds() == 12 && differentiates(read_text(argv[1])) && copies(read_text(argv[2])) == 49);
    fflush(stdout);
    _Exit(0); /* with nothing released */
}
END
}
check 'the listings in C' prints 1 calls_from_c
finish
