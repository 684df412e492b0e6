/* scripts.c - the generator.  Values are 32-bit integers and functions of one, and loops and calls
 * burn fuel.  A name is used only where JavaScript is sure to have initialised it. */
#include "tests/support/scripts.h"

#include <stil/closure.h>

enum { MOST_NAMES = 200, MOST_TARGETS = 32, FUEL = 60 };

typedef struct {
    char text[4]; /* v: an integer; h: a hoisted one; f: a function */
    bool is_usable, is_constant;
} name;

typedef struct {
    closure_stmt stmt;
    int label;
    bool is_loop;
} target;

typedef struct {
    uint64_t seed;
    FILE *js;
    stil_module *m;
    unsigned flags;
    const stil_type *signature, *function;
    closure_func emit, bump, call_kept;
    stil_global *fuel, *kept;

    closure_builder b;
    int budget, num_labels, depth;
    bool is_nested;
    name names[MOST_NAMES];
    int num_names, first_own;
    target targets[MOST_TARGETS];
    int num_targets, first_target;
} writer;

#define JS(...) fprintf(w->js, __VA_ARGS__)

static int pick(writer *w, int bound)
{
    return (int)roll(&w->seed, (uint32_t)bound);
}

/* ---- Names ---- */

static name *add_name(writer *w, char letter, int number)
{
    assert_true(w->num_names < MOST_NAMES);
    w->names[w->num_names] = (name){{letter, (char)('0' + number)}, .is_usable = false};
    return &w->names[w->num_names++];
}

static const name *some_name(writer *w, bool is_function, bool to_write)
{
    for (int tries = 0; tries < 8; tries++) {
        const name *n = &w->names[pick(w, w->num_names)];
        for (const name *later = n; later < w->names + w->num_names; later++)
            n = strcmp(later->text, n->text) == 0 ? later : n;
        if (n->is_usable && (n->text[0] == 'f') == is_function && !(to_write && n->is_constant))
            return n;
    }
    return NULL;
}

static stil_binding *bind_name(writer *w, const name *n)
{
    return closure_bind(w->b, n->text, n->text[0] == 'f' ? w->function : STIL_I32,
                        n->text[0] == 'h' ? STIL_HOISTED
                        : n->is_constant  ? STIL_CONST
                                          : STIL_LET);
}

static closure_var get(writer *w, const name *n)
{
    return closure_get_binding(w->b, closure_lookup(w->b, n->text));
}

static void set(writer *w, const name *n, closure_var value)
{
    closure_set_binding(w->b, closure_lookup(w->b, n->text), value);
}

/* Opens a block of names with one variable in it, which close_names takes away. */
static const name *open_with(writer *w, closure_var value, bool is_constant)
{
    name *n = add_name(w, 'v', pick(w, 5));
    n->is_usable = true;
    n->is_constant = is_constant;
    closure_open_names(w->b);
    closure_define(w->b, bind_name(w, n), value);
    return n;
}

static void close_names(writer *w, int count)
{
    closure_close_names(w->b);
    w->num_names -= count;
}

static closure_var number(writer *w, int bound)
{
    int value = pick(w, bound);
    JS("%d", value);
    return closure_i32(w->b, value);
}

static closure_var is_out_of_fuel(writer *w)
{
    JS("if (--fuel < 0) ");
    closure_var left =
        closure_op_sub_i32(w->b, closure_get_global(w->b, w->fuel), closure_i32(w->b, 1));
    closure_set_global(w->b, w->fuel, left);
    return closure_op_lt_i32(w->b, left, closure_i32(w->b, 0));
}

/* NOLINTBEGIN(misc-no-recursion): the budget and the depth bound it */

/* ---- Expressions ---- */

static closure_var expression(writer *w);
static closure_var function(writer *w);
static void block(writer *w);

static closure_var condition(writer *w)
{
    int kind = --w->budget > 0 ? pick(w, 6) : 2;
    JS("(");
    closure_var left = kind < 2 ? condition(w) : expression(w), made;
    if (kind < 2) {
        JS(kind ? " && " : " || ");
        (kind ? closure_and_then : closure_or_else)(w->b, left);
        made = closure_end_with(w->b, condition(w));
    } else if (kind == 3) {
        JS(" < ");
        made = closure_op_lt_i32(w->b, left, expression(w));
    } else {
        JS(" & 1");
        made = closure_op_ne_i32(w->b, closure_op_and_i32(w->b, left, closure_i32(w->b, 1)),
                                 closure_i32(w->b, 0));
    }
    JS(")");
    return made;
}

static closure_var function_value(writer *w)
{
    const name *n = pick(w, 4) ? some_name(w, true, false) : NULL;
    if (!n)
        return function(w);
    JS("%s", n->text);
    return get(w, n);
}

static closure_var call(writer *w)
{
    bool is_kept = pick(w, 4) == 0;
    JS(is_kept ? "(callKept" : "(");
    closure_var callee = is_kept ? (closure_var){NULL} : function_value(w);
    JS("(");
    closure_var argument = expression(w);
    JS("))");
    closure_assign made = is_kept ? closure_call(w->b, w->call_kept, &argument, 1)
                                  : closure_call_closure(w->b, callee, &argument, 1);
    return closure_result(closure_may_throw(w->b, made), 0);
}

static closure_var expression(writer *w)
{
    int kind = --w->budget > 0 ? pick(w, 12) : 11;
    const name *n = some_name(w, false, kind < 2);
    closure_var made;
    JS("(");
    if (kind < 2 && n) {
        JS("%s = ", n->text);
        set(w, n, made = expression(w));
    } else if (kind < 4) {
        closure_var left = expression(w);
        JS(kind == 2 ? " ^ " : " + ");
        made = (kind == 2 ? closure_op_xor_i32 : closure_op_add_i32)(w->b, left, expression(w));
    } else if (kind == 4) {
        closure_if(w->b, condition(w));
        JS(" ? ");
        closure_else_with(w->b, expression(w));
        JS(" : ");
        made = closure_end_with(w->b, expression(w));
    } else if (kind == 5) {
        made = call(w);
    } else if (kind > 6 && n) {
        JS("%s", n->text);
        made = get(w, n);
    } else {
        made = number(w, 100);
    }
    JS(" | 0)");
    return made;
}

/* ---- Functions ---- */

static void begin_function(writer *w, closure_var argument)
{
    w->first_own = w->num_names;
    w->first_target = w->num_targets;
    name *param = add_name(w, 'h', 0);
    param->is_usable = true;
    closure_define(w->b, bind_name(w, param), argument);
    add_name(w, 'h', 1 + pick(w, 2));
}

static void leave_with(writer *w, closure_var value)
{
    closure_return(w->b, w->is_nested ? value : closure_op_i32_to_i64(w->b, value));
}

static void finish_function(writer *w)
{
    block(w);
    JS("return ");
    leave_with(w, expression(w));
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
    set(w, sum, closure_op_add_i32(b, get(w, sum), left));
    closure_set_binding(b, n, closure_op_sub_i32(b, left, closure_i32(b, 1)));
    closure_place(b, test);
    closure_branch(b, closure_op_ne_i32(b, closure_get_binding(b, n), closure_i32(b, 0)), body,
                   done);
    closure_place(b, done);
    JS("return %s; }", sum->text);
    closure_return_values(
        b, (closure_var[]){get(w, sum), closure_i32(b, 0), closure_bool(b, false)}, 3);
}

static closure_var function(writer *w)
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
        begin_function(w, closure_param(closure_builder_func(w->b), 1));
        closure_if(w->b, is_out_of_fuel(w));
        JS("return ");
        leave_with(w, number(w, 9));
        JS(";\n");
        closure_end(w->b);
        int budget = w->budget, share = budget / (3 + pick(w, 8));
        w->budget = share;
        finish_function(w);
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

/* ---- Statements ---- */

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
    block(w);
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
        closure_var index = get(w, n);
        closure_do(w->b, closure_op_lt_i32(w->b, index, number(w, 5)));
    } else {
        closure_do(w->b, pick(w, 2) ? condition(w) : closure_bool(w->b, true));
    }
    JS("; %s = %s + 1 | 0) ", n->text, n->text);
    targeted_block(w, t);
    closure_step(w->b);
    closure_renew(w->b, closure_lookup(w->b, n->text));
    set(w, n, closure_op_add_i32(w->b, get(w, n), closure_i32(w->b, 1)));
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
    closure_do(w->b, condition(w));
    if (tests_first)
        targeted_block(w, t);
    closure_end(w->b);
}

static void switch_statement(writer *w)
{
    target t = {.label = new_label(w)};
    JS("switch (");
    t.stmt =
        closure_switch_through(w->b, closure_op_and_i32(w->b, expression(w), closure_i32(w->b, 7)));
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
    block(w);
    if (parts & STIL_WITH_CATCH) {
        JS("catch (%s) {", open_with(w, closure_catch(w->b, STIL_I32), false)->text);
        block(w);
        JS("}");
        close_names(w, 1);
    }
    if (parts & STIL_WITH_FINALLY) {
        JS("finally ");
        closure_finally(w->b);
        block(w);
    }
    closure_end(w->b);
}

static void exit_statement(writer *w)
{
    bool is_tested = pick(w, w->depth > 2 ? 4 : 20);
    if (is_tested) {
        JS("if ");
        closure_if(w->b, condition(w));
    }
    int kind = pick(w, 6), choices = w->num_targets - w->first_target;
    if (kind > 2 && choices) {
        target t = w->targets[w->first_target + pick(w, choices)];
        bool continues = t.is_loop && pick(w, 2);
        JS("%s L%d", continues ? "continue" : "break", t.label);
        (continues ? closure_continue : closure_break)(w->b, t.stmt);
    } else if (kind % 2) {
        JS("throw ");
        closure_throw(w->b, expression(w));
    } else {
        JS("return ");
        leave_with(w, expression(w));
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
            all = closure_op_xor_i32(w->b, all, get(w, n));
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
        set(w, n, function_value(w));
    } else if (kind == 1) {
        JS("kept = ");
        closure_set_global(w->b, w->kept, function_value(w));
        closure_may_change_escaped(w->b);
    } else if (kind == 2) {
        name *hoisted = &w->names[w->first_own + pick(w, 2)];
        JS("var %s = ", hoisted->text);
        closure_var value = expression(w);
        closure_define(w->b, bind_name(w, hoisted), value);
        hoisted->is_usable = true;
    } else if (kind == 3 && n && pick(w, 2)) {
        JS("eval('%s = (%s | 0) + 1 | 0')", n->text, n->text);
        closure_var cell = closure_cell_of(w->b, closure_lookup(w->b, n->text));
        closure_call(w->b, w->bump, &cell, 1);
        if (pick(w, 2))
            closure_may_change_scope(w->b);
    } else if (kind > 0 && kind < 7 && n) {
        JS("%s = ", n->text);
        closure_var value = kind < 5 ? call(w) : expression(w);
        JS(" + ");
        set(w, n, closure_op_add_i32(w->b, value, number(w, 1000)));
        JS(" | 0");
    } else if (kind < 11 && w->budget > 0) {
        call(w);
    } else {
        JS("log(");
        log_value(w, expression(w));
    }
}

static void statement(writer *w)
{
    int kind = --w->budget > 0 && w->depth < 7 ? pick(w, 26) : 25;
    if (kind < 2) {
        JS("if ");
        closure_if(w->b, condition(w));
        block(w);
        JS("else ");
        closure_else(w->b);
        block(w);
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
        closure_var value = is_function ? function(w) : expression(w);
        closure_define(w->b, closure_lookup(w->b, first[i].text), value);
        JS(";\n");
    }
    for (int k = 0; k < count; k++)
        first[k].is_usable = true;
}

static void block(writer *w)
{
    JS("{\n");
    closure_open_names(w->b);
    name *first = &w->names[w->num_names];
    int count = w->budget > 0 && w->depth < 6 ? pick(w, w->depth ? 3 : 5) : 0, offset = pick(w, 5);
    for (int i = 0; i < count; i++) {
        name *n = add_name(w, pick(w, 3) ? 'v' : 'f', (offset + i) % 5);
        n->is_constant = pick(w, 3) == 0;
        bind_name(w, n);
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

/* ---- Modules ---- */

static void script(writer *w, uint64_t seed)
{
    char called[40];
    snprintf(called, sizeof called, "script_%llu", (unsigned long long)seed);
    closure_func f = closure_func_from(new_int_func(w->m, called, 3));
    stil_set_linkage(f.raw, STIL_EXPORTED);
    w->seed = seed;
    w->num_names = w->budget = 0;
    w->b = closure_build(f, w->flags);
    JS("function %s(h0) {\nfuel = %d;\nkept = ", called, FUEL);
    closure_set_global(w->b, w->fuel, closure_i32(w->b, FUEL));
    begin_function(w, closure_op_i64_to_i32(w->b, closure_param(f, 0)));
    closure_set_global(w->b, w->kept, function(w));
    JS(";\n");
    w->budget = 60 + pick(w, 200);
    finish_function(w);
    JS("\n");
    closure_finish(w->b);
}

stil_module *new_script_module(void)
{
    stil_module *m =
        read_with(NULL, "stil 1 closure\n"
                        "import func @emit(i64)\n"
                        "global @fuel: i32 = 0\n"
                        "global @kept: closure<func(i32) -> (i32, i32, bool)> = \"null\"\n"
                        "func @bump(%c: cell<i32>) { %old = read_cell %c; %new = add_i32 %old, 1; "
                        "write_cell %c, %new }\n"
                        "func @call_kept(%x: i32) -> (i32, i32, bool) [inline=never] {\n"
                        "  %f = get @kept; %code = closure_code %f; %r, %e, %thrown = call "
                        "%code(%f, %x); return %r, %e, %thrown\n"
                        "}\n");
    assert_verifies(m);
    return m;
}

void write_scripts(stil_module *m, uint64_t first_seed, uint64_t count, unsigned flags,
                   FILE *javascript)
{
    fputs("let fuel, kept;\nconst callKept = (x) => kept(x);\n"
          "function* range(i, to, by) { for (; by > 0 ? i < to : i > to; i += by) yield i; }\n",
          javascript);
    const stil_type *i32 = STIL_I32,
                    *signature = stil_throwing_type(m, stil_func_type(m, &i32, 1, &i32, 1), i32);
    writer w = {0,
                javascript,
                m,
                flags,
                signature,
                stil_closure_type(m, signature),
                {stil_find_func(m, "emit")},
                {stil_find_func(m, "bump")},
                {stil_find_func(m, "call_kept")},
                stil_find_symbol(m, "fuel"),
                .kept = stil_find_symbol(m, "kept")};
    for (uint64_t i = 0; i < count; i++)
        script(&w, first_seed + i);
}
