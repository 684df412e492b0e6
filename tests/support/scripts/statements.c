/* statements.c - a script's statements and blocks. */
#include "tests/support/scripts/writer.h"

/* NOLINTBEGIN(misc-no-recursion): the budget and the depth bound it */

static int new_label(writer *w)
{
    JS("L%d: ", ++w->num_labels);
    return w->num_labels;
}

static void targeted_block(writer *w, target t)
{
    w->targets[w->num_targets++] = t;
    JS("{ ");
    if (t.is_loop) {
        closure_if(w->b, is_out_of_fuel(w));
        JS("break; ");
        closure_break(w->b, t.stmt);
        closure_end(w->b);
    }
    script_block(w);
    JS("}");
    w->num_targets--;
}

static void for_loop(writer *w)
{
    target t = {.label = new_label(w), .is_loop = true};
    const name *n = open_with(w, closure_i32(w->b, 0), false);
    JS("for (let %s = 0; ", n->text);
    closure_renew(w->b, closure_lookup(w->b, n->text));
    t.stmt = closure_for(w->b);
    if (pick(w, 4)) {
        JS("%s < ", n->text);
        closure_var index = read_script_name(w, n);
        closure_do(w->b, closure_op_lt_i32(w->b, index, number(w, 5)));
    } else {
        closure_do(w->b, pick(w, 2) ? script_condition(w) : closure_bool(w->b, true));
    }
    JS("; %s = %s + 1 | 0) ", n->text, n->text);
    targeted_block(w, t);
    closure_step(w->b);
    closure_renew(w->b, closure_lookup(w->b, n->text));
    write_script_name(w, n, closure_op_add_i32(w->b, read_script_name(w, n), closure_i32(w->b, 1)));
    closure_end(w->b);
    close_names(w, 1);
}

static void range_loop(writer *w)
{
    target t = {.label = new_label(w), .is_loop = true};
    int from = pick(w, 6), to = pick(w, 6), by = (1 + pick(w, 2)) * (pick(w, 2) ? 1 : -1);
    closure_var index = closure_range(w->b, closure_i32(w->b, from), closure_i32(w->b, to), by);
    t.stmt = closure_current_loop(w->b);
    JS("for (const %s of range(%d, %d, %d)) ", open_with(w, index, true)->text, from, to, by);
    targeted_block(w, t);
    close_names(w, 1);
    closure_end(w->b);
}

static void tested_loop(writer *w, bool tests_first)
{
    target t = {.label = new_label(w), .is_loop = true};
    t.stmt = (tests_first ? closure_while : closure_do_while)(w->b);
    JS(tests_first ? "while " : "do ");
    if (!tests_first) {
        targeted_block(w, t);
        closure_step(w->b);
        JS(" while ");
    }
    closure_do(w->b, script_condition(w));
    if (tests_first)
        targeted_block(w, t);
    closure_end(w->b);
}

static void switch_statement(writer *w)
{
    target t = {.label = new_label(w)};
    JS("switch (");
    t.stmt = closure_switch_through(
        w->b, closure_op_and_i32(w->b, script_expression(w), closure_i32(w->b, 7)));
    JS(" & 7) {\n");
    int arms = pick(w, 5), default_at = pick(w, 5), offset = pick(w, 8);
    for (int i = 0; i < arms; i++) {
        const int64_t values[] = {(offset + i) % 8, (offset + i + 4) % 8};
        size_t count = i == default_at ? 0 : pick(w, 2) ? 2 : 1;
        for (size_t k = 0; k < count; k++)
            JS("case %d: ", (int)values[k]);
        JS(count ? "" : "default: ");
        if (count)
            closure_case(w->b, values, count);
        else
            closure_default(w->b);
        targeted_block(w, t);
        if (pick(w, 2)) {
            JS(" break;\n");
            closure_break(w->b, t.stmt);
        }
    }
    JS("}");
    closure_end(w->b);
}

static void try_statement(writer *w)
{
    unsigned parts = 1 + (unsigned)pick(w, 3);
    JS("try ");
    closure_try(w->b, parts);
    script_block(w);
    if (parts & STIL_WITH_CATCH) {
        JS("catch (%s) {", open_with(w, closure_catch(w->b, STIL_I32), false)->text);
        script_block(w);
        JS("}");
        close_names(w, 1);
    }
    if (parts & STIL_WITH_FINALLY) {
        JS("finally ");
        closure_finally(w->b);
        script_block(w);
    }
    closure_end(w->b);
}

static void exit_statement(writer *w)
{
    bool is_tested = pick(w, w->depth > 2 ? 4 : 20);
    if (is_tested) {
        JS("if ");
        closure_if(w->b, script_condition(w));
    }
    int kind = pick(w, 6), choices = w->num_targets - w->first_target;
    if (kind > 2 && choices) {
        target t = w->targets[w->first_target + pick(w, choices)];
        bool continues = t.is_loop && pick(w, 2);
        JS("%s L%d", continues ? "continue" : "break", t.label);
        (continues ? closure_continue : closure_break)(w->b, t.stmt);
    } else if (kind % 2) {
        JS("throw ");
        closure_throw(w->b, script_expression(w));
    } else {
        JS("return ");
        leave_with(w, script_expression(w));
    }
    if (is_tested)
        closure_end(w->b);
}

static void log_value(writer *w, closure_var value)
{
    closure_var wide = closure_op_i32_to_i64(w->b, value);
    closure_call(w->b, w->emit, &wide, 1);
    JS(")");
}

/* So that a stale value is likely to show. */
static void log_some_names(writer *w)
{
    closure_var all = closure_i32(w->b, 0);
    JS("log(0");
    for (int i = 0; i < 3; i++) {
        const name *n = some_name(w, false, false);
        if (n) {
            JS(" ^ %s", n->text);
            all = closure_op_xor_i32(w->b, all, read_script_name(w, n));
        }
    }
    log_value(w, all);
    JS(";\n");
}

static void simple_statement(writer *w)
{
    int kind = w->budget > 0 ? pick(w, 12) : 5 + pick(w, 3);
    const name *n = some_name(w, kind == 0, true);
    if (kind == 0 && n) {
        JS("%s = ", n->text);
        write_script_name(w, n, function_value(w));
    } else if (kind == 1) {
        JS("kept = ");
        closure_set_global(w->b, w->kept, function_value(w));
        closure_may_change_escaped(w->b);
    } else if (kind == 2) {
        name *hoisted = &w->names[w->first_own + pick(w, 2)];
        JS("var %s = ", hoisted->text);
        closure_var value = script_expression(w);
        closure_define(w->b, bind_script_name(w, hoisted), value);
        hoisted->is_usable = true;
    } else if (kind == 3 && n && pick(w, 2)) {
        JS("eval('%s = (%s | 0) + 1 | 0')", n->text, n->text);
        closure_var cell = closure_cell_of(w->b, closure_lookup(w->b, n->text));
        closure_call(w->b, w->bump, &cell, 1);
        if (pick(w, 2))
            closure_may_change_scope(w->b);
    } else if (kind > 0 && kind < 7 && n) {
        JS("%s = ", n->text);
        closure_var value = kind < 5 ? script_call(w) : script_expression(w);
        JS(" + ");
        write_script_name(w, n, closure_op_add_i32(w->b, value, number(w, 1000)));
        JS(" | 0");
    } else if (kind < 11 && w->budget > 0) {
        script_call(w);
    } else {
        JS("log(");
        log_value(w, script_expression(w));
    }
}

static void statement(writer *w)
{
    int kind = --w->budget > 0 && w->depth < 7 ? pick(w, 26) : 25;
    if (kind < 2) {
        JS("if ");
        closure_if(w->b, script_condition(w));
        script_block(w);
        JS("else ");
        closure_else(w->b);
        script_block(w);
        closure_end(w->b);
    } else if (kind == 2) {
        int label = new_label(w);
        targeted_block(w, (target){closure_scope(w->b), label, false});
        closure_end(w->b);
    } else if (kind < 5) {
        tested_loop(w, kind == 3);
    } else if (kind < 13) {
        (kind < 7    ? for_loop
         : kind == 7 ? range_loop
         : kind == 8 ? switch_statement
                     : try_statement)(w);
    } else {
        (kind < 16 ? exit_statement : simple_statement)(w);
    }
    JS(";\n");
}

/* A function may use all the names of its block, so none is called until all are defined. */
static void define_all(writer *w, name *first, int count)
{
    for (int i = 0; i < count; i++) {
        bool is_function = first[i].text[0] == 'f';
        JS("%s %s = ", first[i].is_constant ? "const" : "let", first[i].text);
        for (int k = 0; k < count; k++)
            first[k].is_usable = is_function || (k < i && first[k].text[0] != 'f');
        closure_var value = is_function ? script_function(w) : script_expression(w);
        closure_define(w->b, closure_lookup(w->b, first[i].text), value);
        JS(";\n");
    }
    for (int k = 0; k < count; k++)
        first[k].is_usable = true;
}

void script_block(writer *w)
{
    JS("{\n");
    closure_open_names(w->b);
    name *first = &w->names[w->num_names];
    int count = w->budget > 0 && w->depth < 6 ? pick(w, w->depth ? 3 : 5) : 0, offset = pick(w, 5);
    for (int i = 0; i < count; i++) {
        name *n = add_script_name(w, pick(w, 3) ? 'v' : 'f', (offset + i) % 5);
        n->is_constant = pick(w, 3) == 0;
        bind_script_name(w, n);
    }
    w->depth++;
    define_all(w, first, count);
    for (int left = 1 + pick(w, w->depth == 1 ? 8 : 3); left > 0; left--)
        statement(w);
    if (pick(w, 2))
        log_some_names(w);
    w->depth--;
    close_names(w, count);
    JS("}\n");
}

/* NOLINTEND(misc-no-recursion) */
