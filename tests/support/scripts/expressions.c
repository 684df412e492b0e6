/* expressions.c - a script's expressions, and the functions among them. */
#include "tests/support/scripts/writer.h"

/* NOLINTBEGIN(misc-no-recursion): the budget and the depth bound it */

/* ---- Expressions ---- */

closure_var script_condition(writer *w)
{
    int kind = --w->budget > 0 ? pick(w, 6) : 2;
    JS("(");
    closure_var left = kind < 2 ? script_condition(w) : script_expression(w), made;
    if (kind < 2) {
        JS(kind ? " && " : " || ");
        (kind ? closure_and_then : closure_or_else)(w->b, left);
        made = closure_end_with(w->b, script_condition(w));
    } else if (kind == 3) {
        JS(" < ");
        made = closure_op_lt_i32(w->b, left, script_expression(w));
    } else {
        JS(" & 1");
        made = closure_op_ne_i32(w->b, closure_op_and_i32(w->b, left, closure_i32(w->b, 1)),
                                 closure_i32(w->b, 0));
    }
    JS(")");
    return made;
}

closure_var function_value(writer *w)
{
    const name *n = pick(w, 4) ? some_name(w, true, false) : NULL;
    if (!n)
        return script_function(w);
    JS("%s", n->text);
    return read_script_name(w, n);
}

closure_var script_call(writer *w)
{
    bool is_kept = pick(w, 4) == 0;
    JS(is_kept ? "(callKept" : "(");
    closure_var callee = is_kept ? (closure_var){NULL} : function_value(w);
    JS("(");
    closure_var argument = script_expression(w);
    JS("))");
    closure_assign made = is_kept ? closure_call(w->b, w->call_kept, &argument, 1)
                                  : closure_call_closure(w->b, callee, &argument, 1);
    return closure_result(closure_may_throw(w->b, made), 0);
}

closure_var script_expression(writer *w)
{
    int kind = --w->budget > 0 ? pick(w, 12) : 11;
    const name *n = some_name(w, false, kind < 2);
    closure_var made;
    JS("(");
    if (kind < 2 && n) {
        JS("%s = ", n->text);
        write_script_name(w, n, made = script_expression(w));
    } else if (kind < 4) {
        closure_var left = script_expression(w);
        JS(kind == 2 ? " ^ " : " + ");
        made =
            (kind == 2 ? closure_op_xor_i32 : closure_op_add_i32)(w->b, left, script_expression(w));
    } else if (kind == 4) {
        closure_if(w->b, script_condition(w));
        JS(" ? ");
        closure_else_with(w->b, script_expression(w));
        JS(" : ");
        made = closure_end_with(w->b, script_expression(w));
    } else if (kind == 5) {
        made = script_call(w);
    } else if (kind > 6 && n) {
        JS("%s", n->text);
        made = read_script_name(w, n);
    } else {
        made = number(w, 100);
    }
    JS(" | 0)");
    return made;
}

/* ---- Functions ---- */

void begin_script_function(writer *w, closure_var argument)
{
    w->first_own = w->num_names;
    w->first_target = w->num_targets;
    name *param = add_script_name(w, 'h', 0);
    param->is_usable = true;
    closure_define(w->b, bind_script_name(w, param), argument);
    add_script_name(w, 'h', 1 + pick(w, 2));
}

void leave_with(writer *w, closure_var value)
{
    closure_return(w->b, w->is_nested ? value : closure_op_i32_to_i64(w->b, value));
}

void finish_script_function(writer *w)
{
    script_block(w);
    JS("return ");
    leave_with(w, script_expression(w));
    JS("; }");
}

static void count_down_with_gotos(writer *w, const name *sum)
{
    JS("let n = h0 & 3; while (n) { %s = %s + n | 0; n--; }", sum->text, sum->text);
    closure_builder b = w->b;
    closure_label test = closure_new_label(b, "test"), body = closure_new_label(b, "body"),
                  done = closure_new_label(b, "done");
    stil_binding *n = closure_bind(b, "n", STIL_I32, STIL_LET);
    closure_define(
        b, n, closure_op_and_i32(b, closure_param(closure_builder_func(b), 1), closure_i32(b, 3)));
    closure_goto(b, test);
    closure_place(b, body);
    closure_var left = closure_get_binding(b, n);
    write_script_name(w, sum, closure_op_add_i32(b, read_script_name(w, sum), left));
    closure_set_binding(b, n, closure_op_sub_i32(b, left, closure_i32(b, 1)));
    closure_place(b, test);
    closure_branch(b, closure_op_ne_i32(b, closure_get_binding(b, n), closure_i32(b, 0)), body,
                   done);
    closure_place(b, done);
    JS("return %s; }", sum->text);
    closure_return_values(
        b, (closure_var[]){read_script_name(w, sum), closure_i32(b, 0), closure_bool(b, false)}, 3);
}

closure_var script_function(writer *w)
{
    const closure_builder outer = w->b;
    const int num_names = w->num_names, first_own = w->first_own, first_target = w->first_target;
    const bool was_nested = w->is_nested;
    const name *sum = pick(w, 8) ? NULL : some_name(w, false, true);
    JS("(function (h0) {\n");
    if (sum && sum->text[0] == 'v') {
        w->b = closure_build_nested_gotos(outer, "count", w->signature, w->flags);
        count_down_with_gotos(w, sum);
    } else {
        w->b = closure_build_nested(outer, NULL, w->signature, w->flags | STIL_THROWS);
        w->is_nested = true;
        begin_script_function(w, closure_param(closure_builder_func(w->b), 1));
        closure_if(w->b, is_out_of_fuel(w));
        JS("return ");
        leave_with(w, number(w, 9));
        JS(";\n");
        closure_end(w->b);
        int budget = w->budget, share = budget / (3 + pick(w, 8));
        w->budget = share;
        finish_script_function(w);
        w->budget += budget - share;
    }
    JS(")");
    closure_var made = closure_finish_nested(w->b);
    w->b = outer;
    w->num_names = num_names;
    w->first_own = first_own;
    w->first_target = first_target;
    w->is_nested = was_nested;
    return made;
}

/* NOLINTEND(misc-no-recursion) */
