/* language.c - names, closures, and the statements that the language builder takes apart. */
#include <stil/closure.h>
int main(void)
{
    stil_module *m = stil_new_module(closure_il(), NULL);
    const stil_type *types[] = {STIL_I64, STIL_BOOL},
                    *signature = stil_func_type(m, NULL, 0, types, 1);
    closure_builder b = closure_build(closure_new_func(m, "f", signature), 0);
    closure_var pair =
        closure_cons(b, NULL, (closure_var[]){closure_i64(b, 40), closure_i64(b, 1)}, 2);
    closure_var close = closure_finish_nested(
        closure_build_nested(b, "close", stil_func_type(m, NULL, 0, NULL, 0), 0));

    closure_open_names(b);
    stil_binding *x = closure_bind(b, "x", STIL_I64, STIL_LET);
    closure_define(b, x, closure_i64(b, 1));
    closure_set_binding(b, x, closure_get_binding(b, closure_lookup(b, "x")));
    closure_close_names(b);

    closure_define(b, closure_bind(b, "a", STIL_I64, STIL_CONST), closure_element(b, pair, 0));
    closure_define(b, closure_bind(b, "b", STIL_I64, STIL_CONST), closure_element(b, pair, 1));
    stil_binding *total = closure_bind(b, "count", STIL_I64, STIL_LET);
    closure_define(b, total, closure_get_binding(b, closure_lookup(b, "a")));
    {
        closure_builder inner = closure_build_nested(b, "next", signature, 0);
        stil_binding *count = closure_lookup(inner, "count");
        closure_var more =
            closure_op_add_i64(inner, closure_get_binding(inner, count), closure_i64(inner, 1));
        closure_set_binding(inner, count, more);
        closure_return(inner, more);
        closure_var next = closure_finish_nested(inner);

        closure_call_closure(b, next, NULL, 0);
    }
    closure_builder inner =
        closure_build_nested(b, "items", stil_func_type(m, NULL, 0, types, 2), 0);
    closure_var value =
        closure_op_add_i64(inner, closure_get_binding(inner, total), closure_i64(inner, 1));
    closure_set_binding(inner, total, value);
    closure_return_values(
        inner, (closure_var[]){value, closure_op_lt_i64(inner, value, closure_i64(inner, 44))}, 2);
    closure_var next = closure_finish_nested(inner);

    closure_try(b, STIL_WITH_FINALLY);
    closure_while(b);
    closure_assign item = closure_call_closure(b, next, NULL, 0);
    closure_do(b, closure_result(item, 1));
    closure_open_names(b);
    closure_define(b, closure_bind(b, "x", STIL_I64, STIL_CONST), closure_result(item, 0));
    /* the body */
    closure_close_names(b);
    closure_end(b);
    closure_finally(b);
    closure_call_closure(b, close, NULL, 0);
    closure_end(b);
    closure_return(b, closure_get_binding(b, total));
    closure_finish(b);
    stil_print(stdout, m, 0);
    stil_module_release(m);
}
