#!/usr/bin/env bash
# The code in the manual does what it says.
. tests/support/tap.sh

read -ra cflags <<<"${CFLAGS:--O2}"
read -ra libs <<<"${LIBS:--lgc -lm -pthread}"

# listing PAGE N: the Nth block of code on a page.
listing() {
    awk -v n="$2" '/^```/ { fences++; next } fences == 2 * n - 1' "$1"
}

# builds N PARAMS ARG...: builds a function with that listing of builders.md, and runs it.
builds() {
    cat >"$work/use.c" <<END
#include <stil/base.h>
int main(void)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    const stil_type *ints[] = {STIL_I64, STIL_I64};
    base_func f = base_new_func(m, "f", stil_func_type(m, ints, $2, ints, 1));
    $(listing doc/builders.md "$1")
    stil_print(stdout, m, 0);
    stil_module_release(m);
}
END
    "${CC:-cc}" "${cflags[@]}" -Iinclude "$work/use.c" "$BUILD/libstil.a" "${libs[@]}" -o "$work/use" &&
        "$work/use" | "$stil" run - -- "${@:3}"
}

check 'the structured builder' prints 21 builds 1 2 1071 462
check 'the goto builder' prints 2 builds 2 1 100
check 'the constructors' prints 5 builds 3 1 -5
check 'the text form' prints 21 "$stil" run - -- 1071 462 < <(listing doc/text.md 1)
check 'locals in text' prints 55 "$stil" run - -- 10 < <(echo 'stil 1 base' && listing doc/text.md 5)

# Runs listings of languages.md in one function, after a closure `close` that only returns.
builds_with_closures() {
    cat >"$work/use.c" <<END
#include <stil/closure.h>
int main(void)
{
    stil_module *m = stil_new_module(closure_il(), NULL);
    const stil_type *types[] = {STIL_I64, STIL_BOOL}, *signature = stil_func_type(m, NULL, 0, types, 1);
    closure_builder b = closure_build(closure_new_func(m, "f", signature), 0);
    closure_var pair = closure_cons(b, NULL, (closure_var[]){closure_i64(b, 40), closure_i64(b, 1)}, 2);
    closure_var close = closure_finish_nested(closure_build_nested(b, "close", stil_func_type(m, NULL, 0, NULL, 0), 0));
    $(listing doc/languages.md 2)
    $(listing doc/languages.md 5)
    stil_binding *total = closure_bind(b, "count", STIL_I64, STIL_LET);
    closure_define(b, total, closure_get_binding(b, closure_lookup(b, "a")));
    { $(listing doc/languages.md 3)
    }
    closure_builder inner = closure_build_nested(b, "items", stil_func_type(m, NULL, 0, types, 2), 0);
    closure_var value = closure_op_add_i64(inner, closure_get_binding(inner, total), closure_i64(inner, 1));
    closure_set_binding(inner, total, value);
    closure_return_values(inner, (closure_var[]){value, closure_op_lt_i64(inner, value, closure_i64(inner, 44))}, 2);
    closure_var next = closure_finish_nested(inner);
    $(listing doc/languages.md 6)
    closure_return(b, closure_get_binding(b, total));
    closure_finish(b);
    stil_print(stdout, m, 0);
    stil_module_release(m);
}
END
    "${CC:-cc}" "${cflags[@]}" -Iinclude "$work/use.c" "$BUILD/libstil.a" "${libs[@]}" -o "$work/use" &&
        "$work/use" | "$stil" run - --entry f
}
check 'names, closures and what is desugared' prints 44 builds_with_closures

check 'the API reference is that of the headers' cmp doc/api.md <(MAKEFLAGS='' make -s api-reference)

readme_shows_the_demo() {
    [[ $("$BUILD/examples/fade" | sed 's/^  //') == *"$(listing README.md 4)"* ]]
}
check "the README's IL" readme_shows_the_demo
finish
