/* shorthand.h - short names with which a test builds one function in the IL `closure`. */
#ifndef TESTS_BUILDERS_SHORTHAND_H
#define TESTS_BUILDERS_SHORTHAND_H

#include <stil/closure.h>

#include "tests/support/compiled.h"

static stil_module *m;
static closure_func f;
static closure_builder b;
static stil_global *logged;

/* Begins @f, from one i64 to one. */
static inline closure_var begin(void)
{
    m = stil_new_module(closure_il(), NULL);
    logged = stil_new_global(m, "logged", STIL_I64, NULL);
    f = closure_func_from(new_int_func(m, "f", 1));
    stil_set_linkage(f.raw, STIL_EXPORTED);
    b = closure_build(f, 0);
    return closure_param(f, 0);
}

static inline closure_var num(int64_t value)
{
    return closure_i64(b, value);
}

static inline closure_var is(closure_var x, int64_t value)
{
    return closure_op_eq_i64(b, x, num(value));
}

static inline void log_digit(int digit)
{
    closure_var shifted = closure_op_mul_i64(b, closure_get_global(b, logged), num(10));
    closure_set_global(b, logged, closure_op_add_i64(b, shifted, num(digit)));
}

static inline stil_binding *let(const char *name, closure_var value)
{
    stil_binding *made = closure_bind(b, name, closure_type_of(value), STIL_LET);
    closure_define(b, made, value);
    return made;
}

static inline closure_var get(const char *name)
{
    return closure_get_binding(b, closure_lookup(b, name));
}

static inline void set(const char *name, closure_var value)
{
    closure_set_binding(b, closure_lookup(b, name), value);
}

static inline const stil_type *thunk(void)
{
    const stil_type *result = STIL_I64;
    return stil_func_type(m, NULL, 0, &result, 1);
}

/* Begins a nested function of no arguments, and returns the outer builder. */
static inline closure_builder nest(void)
{
    closure_builder outer = b;
    b = closure_build_nested(outer, "inner", thunk(), 0);
    stil_annotate(closure_builder_func(b).raw, "inline", "never");
    return outer;
}

static inline closure_var unnest(closure_builder outer, closure_var result)
{
    closure_return(b, result);
    closure_var made = closure_finish_nested(b);
    b = outer;
    return made;
}

static inline closure_var call(closure_var closure)
{
    return closure_result(closure_call_closure(b, closure, NULL, 0), 0);
}

static inline void finish(closure_var result)
{
    closure_return(b, result);
    closure_finish(b);
    assert_verifies(m);
}

static inline void assert_gives(int64_t argument, int64_t expected)
{
    assert_int_equal(run_ints(f.raw, ARGS(argument)), expected);
    stil_optimize(m, NULL);
    assert_int_equal(run_ints(f.raw, ARGS(argument)), expected);
    stil_module_release(m);
}

static inline closure_var writer_of(const char *name)
{
    closure_builder outer = nest();
    set(name, num(2));
    return unnest(outer, num(0));
}

#endif
