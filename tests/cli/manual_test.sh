#!/usr/bin/env bash
# The commands in the manual work as they stand, and so do the listings that are not whole functions.
. tests/support/tap.sh

read -ra cflags <<<"${CFLAGS:--O2}"
read -ra libs <<<"${LIBS:--lgc -lm -pthread}"
top=$PWD

# The commands run in a folder that looks like the top of the tree, with stil as if installed.
mkdir "$work/top" "$work/bin"
cp -r examples examples/complex/* "$work/top"
ln -s "$BUILD" "$work/top/build"
cp examples/gcd.stil "$work/top/FILE"
cp tests/cli/sample.spec "$work/top/mid.spec"
"$stil" opt examples/gcd.stil --emit wasm -o "$work/top/app.wasm"
ln -s "$stil" "$work/bin/stil"
printf '#!/bin/sh\necho -I%s/include\n' "$top" >"$work/bin/pkg-config"
chmod +x "$work/bin/pkg-config"

# runs PAGE WORDS: the listing that has those words, but for what would build or test all of stil.
runs() {
    listing_with "$1" "$2" | grep -v '^make setup' >"$work/commands" &&
        (cd "$work/top" && MAKEFLAGS='' PATH=$work/bin:$PATH bash -eo pipefail "$work/commands")
}

# compiles NAME FLAG...: C from standard input, with the headers on its path.
compiles() {
    "${CC:-cc}" "${cflags[@]}" -Iinclude -iquote "$work/top" -x c - -x none "${@:2}" -o "$work/top/$1"
}

plugin_with() {
    cat >"$work/top/mine.def"
    compiles mine.so -shared -fPIC <<END
#include <stil/base.h>
$1
#define STIL_IL mine
#define STIL_WITH_BASE
#define STIL_TABLE_1 "mine.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>
STIL_PLUGIN(registry) { stil_register_il(registry, mine_il()); $2 }
END
}

check 'the README' runs README.md 'stil run'
check 'back ends' runs doc/backends.md c-header
check 'the page' runs doc/debugging.md 'emit html'
check 'machine code' runs doc/debugging.md select,allocate
check 'graphs' runs doc/debugging.md 'emit dot'
check 'passes' runs doc/passes.md 'stil opt'
check 'a plug-in' runs doc/plugins.md complex.so
check 'a spec file' runs doc/plugins.md 'stil gen'
check 'the example compiler' runs doc/diderot.md diderotc
check 'writing WebAssembly' runs doc/wasm.md gcd.stil
check 'reading WebAssembly' runs doc/wasm.md 'stil check'

shows_its_c() {
    [[ $("$stil" opt examples/gcd.stil -O --emit c) == *"$(listing_with doc/backends.md 'int64_t gcd')"* ]]
}
check 'the C that is shown' shows_its_c

reads_spec() {
    listing_with doc/plugins.md 'Splat :' >"$work/shown.spec" && "$stil" gen "$work/shown.spec" -o "$work/shown"
}
check 'the spec that is shown' reads_spec

rules_hold() {
    listing_with doc/rules.md STIL_REWRITE | plugin_with '
        static bool is_power_of_two(int64_t k) { return k > 0 && !(k & (k - 1)); }
        static int log2_of(int64_t k) { return __builtin_ctzll(k); }' &&
        runs doc/rules.md 'stil rules'
}
check 'rewrite rules' rules_hold

wrong_rule_is_shown() {
    echo 'STIL_REWRITE(add_zero, add_f64(x, 0.0), x, NONE)' | plugin_with &&
        "$stil" rules --load "$work/top/mine.so" 2>&1 |
        grep -F "$(listing_with doc/rules.md add_zero | cut -d : -f 3-)"
}
check 'a rule that is wrong' wrong_rule_is_shown

tables_load() {
    for words in STIL_PRELUDE STIL_OP STIL_TYPE STIL_ITEM; do
        listing_with doc/tables.md $words
    done | plugin_with 'static const char *vector_shape(stil_shape *shape) { return shape ? NULL : ""; }' &&
        "$stil" ops --load "$work/top/mine.so" | grep -c '^| .\(gamma<\|vector\|palette<\)' | grep -x 3
}
check 'the entries of tables' tables_load

shrinks() {
    cp examples/gcd.stil "$work/top/big.stil"
    plugin_with '
        static bool fail(stil_func *f, void *user) { stil_error(f, (stil_pos){0}, "no"); return user; }
        static const stil_pass hoist = {.name = "hoist", .run_func = fail};' \
        'stil_register_pass(registry, &hoist);' </dev/null &&
        runs doc/debugging.md 'stil reduce' && ! grep while "$work/top/big.reduced.stil"
}
check 'shrinking' shrinks

# Each fragment stands in a scope that has the names that it takes for granted.
fragments_run() {
    compiles fragments "$BUILD/libstil.a" "${libs[@]}" <<END && "$work/top/fragments"
#include <stil/closure.h>
$(listing_with doc/il.md STIL_PROPERTY | head -n 1)
$(listing_with doc/passes.md run_func | sed -n '1,/^ .*run_func/ { s/\.\.\.;/bool changed = !func \&\& user;/; p; }')
int main(void)
{
    static const char text[] = "stil 1 base\nfunc @f(%x: i64) -> i64 { %y = neg_i64 %x; return %y }";
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    stil_module *module = stil_read_text(registry, "f", text, sizeof text - 1, NULL);
    stil_func *f = stil_first_func(module);
    stil_block *b = stil_first_block(f), *idom = b;
    FILE *file = fopen("/dev/null", "w");
    int seen = 0;
    $(listing_with doc/il.md stil_walk_from | sed 's/\.\.\./seen++;/')
    $(listing_with doc/il.md STIL_PROPERTY | tail -n +2)
    seen += depths_get(table, b);
    $(listing_with doc/passes.md run_func | tail -n 2)
    $(listing_with doc/passes.md stil_optimize)
    $(listing_with doc/debugging.md stil_new_view)
    $(listing_with doc/languages.md allocator)
    bool ok = stil_ok(module) && seen == 6;
    stil_module_release(module);
    {
        module = stil_new_module(closure_il(), NULL);
        const stil_type *word = STIL_I32, *signature = stil_func_type(module, &word, 1, NULL, 0);
        closure_func parse = closure_func_from(stil_import_func(
            module, "parse", stil_throwing_type(module, signature, word), STIL_EFFECTS));
        closure_builder b = closure_build(closure_new_func(module, "f", signature), 0);
        closure_var text = closure_i32(b, 1);
        $(listing_with doc/languages.md closure_may_throw | sed 's/\.\.\./(void)error;/')
        ok = closure_finish(b) && stil_verify(module) && ok;
        stil_module_release(module);
    }
    stil_registry_release(registry);
    return fclose(file) != 0 || !ok;
}
END
}
check 'walking, properties, passes, views and exceptions' fragments_run

engines_run() {
    compiles engines "$BUILD/libstil.a" "${libs[@]}" <<END && "$work/top/engines" <examples/gcd.stil
#include <stil/stil.h>
static void log_row(void) {}
$(listing_with doc/engines.md stil_guard | head -n 1 | sed 's/\.\.\./if (!rows) stil_raise(300, "no rows");/')
int main(void)
{
    static char text[2000];
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    stil_module *module = stil_read_text(registry, "f", text, fread(text, 1, sizeof text, stdin), NULL);
    void *rows = NULL, *limit = NULL;
    { $(listing_with doc/engines.md 'gcd(1071') }
    { $(listing_with doc/engines.md num_imports) stil_code_release(code); }
    $(listing_with doc/engines.md stil_guard | tail -n +2)
    stil_module_release(module);
    stil_registry_release(registry);
    return trap.code != 300;
}
END
}
check 'engines' prints 21 engines_run

lowers() {
    compiles complex.so -shared -fPIC <<END &&
#include <stil/base.h>
#define STIL_LOWERING cplx_to_base
$(listing_with doc/plugins.md STIL_PLUGIN)
$(listing_with doc/lowering.md split_type)
END
        printf 'stil 1 cplx\nfunc @f(%%z: complex) -> complex { %%w = conj %%z; return %%w }' |
        prints $'1.0\n-2.0' "$stil" run --load "$work/top/complex.so" -p lower - -- 1 2
}
check 'a lowering' lowers

specialises() {
    listing_with doc/lowering.md UNSPECIALIZED | plugin_with '
        typedef int32_t handle;
        #define read evaluate_read
        static const char *axes(stil_shape *shape) { return shape ? NULL : ""; }
        static stil_trap_code read(const stil_eval *eval) { return !eval; }' &&
        printf 'stil 1 mine\nfunc @f(%%i: image<2>) -> i64 { %%x = read_signed %%i; return %%x }' |
        "$stil" opt --load "$work/top/mine.so" -p specialize - | grep 'iimage<2>'
}
check 'specialising' specialises

# Both loops are unrolled, and the inner one hands its values round.
unrolls() {
    (($(listing_with doc/loops.md unroll_by_four | wc -l) < 25)) &&
        plugin_with "$(listing_with doc/loops.md unroll_by_four)"'
            static const stil_pass four = {"four", "", STIL_ALL_ANALYSES, .run_func = unroll_by_four};' \
            'stil_register_pass(registry, &four);' </dev/null || return
    cat >"$work/nest.stil" <<'END'
stil 1 mine
func @f(%n: i64) -> i64 {
  local $i: i64; local $j: i64; local $a: i64; local $b: i64
  while { %more = lt_i64 $i, %n } %more do {
    $j = $i
    while { %inner = gt_i64 $j, 0 } %inner do { %c = xor_i64 $a, $j; $a = $b; $b = mul_i64 %c, 3; $j = sub_i64 $j, 1 }
    $i = add_i64 $i, 1
  }
  return $a
}
END
    "$stil" opt --load "$work/top/mine.so" -p enter-ssa,four --verify-each "$work/nest.stil" -o "$work/four.stil" &&
        prints 25 grep -c xor_i64 "$work/four.stil" &&
        for n in {0..13}; do
            prints "$("$stil" run --load "$work/top/mine.so" "$work/nest.stil" -- "$n")" \
                "$stil" run --load "$work/top/mine.so" "$work/four.stil" -- "$n" || return
        done
}
check 'a pass that unrolls by four' unrolls

guards_division() {
    plugin_with "static bool guard(stil_func *f, void *user)
        {
            base_builder b = base_new_cursor(base_func_from(f));
            base_assign division = base_assign_from(stil_first_assign(stil_first_block(f)));
            $(listing_with doc/builders.md divisor)
            return !user;
        }"'
        static const stil_pass pass = {"guard", "", STIL_ALL_ANALYSES, .run_func = guard};' \
        'stil_register_pass(registry, &pass);' </dev/null &&
        printf 'stil 1 mine\nfunc @f(%%x: i64) -> i64 { %%y = div_i64 7, %%x; return %%y }' |
        prints 7 "$stil" run --load "$work/top/mine.so" -p guard --verify-each - -- 0
}
check 'an if at a cursor' guards_division

# The recipes of CONTRIBUTING.md, as a plug-in.
extends() {
    listing_with CONTRIBUTING.md STIL_OP | plugin_with "$(listing_with CONTRIBUTING.md stil_pass)" \
        'stil_register_pass(registry, &drop_copies_pass);' &&
        printf 'stil 1 mine\nfunc @f(%%x: i64) -> i64 { %%y: i64 = %%x; %%z = double_i64 %%y; return %%z }' |
        prints $'executed: 1\n42' bash -c "'$stil' run --load '$work/top/mine.so' -p drop-copies --count - -- 21 2>&1 | sort -r"
}
check 'an operator and a pass' extends
finish
