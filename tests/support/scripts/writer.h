/* writer.h - what the files that write scripts share.  Values are 32-bit integers and functions of
 * one, and loops and calls burn fuel. */
#ifndef TESTS_SCRIPTS_WRITER_H
#define TESTS_SCRIPTS_WRITER_H

#include <stil/closure.h>

#include "tests/support/support.h"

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

static inline int pick(writer *w, int bound)
{
    return (int)roll(&w->seed, (uint32_t)bound);
}

static inline closure_var number(writer *w, int bound)
{
    int value = pick(w, bound);
    JS("%d", value);
    return closure_i32(w->b, value);
}

static inline closure_var is_out_of_fuel(writer *w)
{
    JS("if (--fuel < 0) ");
    closure_var left =
        closure_op_sub_i32(w->b, closure_get_global(w->b, w->fuel), closure_i32(w->b, 1));
    closure_set_global(w->b, w->fuel, left);
    return closure_op_lt_i32(w->b, left, closure_i32(w->b, 0));
}

/* ---- names.c ---- */

name *add_script_name(writer *w, char letter, int number);
const name *some_name(writer *w, bool is_function, bool to_write);
stil_binding *bind_script_name(writer *w, const name *n);
closure_var read_script_name(writer *w, const name *n);
void write_script_name(writer *w, const name *n, closure_var value);
const name *open_with(writer *w, closure_var value, bool is_constant);
void close_names(writer *w, int count);

/* ---- expressions.c ---- */

closure_var script_condition(writer *w);
closure_var function_value(writer *w);
closure_var script_call(writer *w);
closure_var script_expression(writer *w);
void begin_script_function(writer *w, closure_var argument);
void leave_with(writer *w, closure_var value);
void finish_script_function(writer *w);
closure_var script_function(writer *w);

/* ---- statements.c ---- */

void script_block(writer *w);

#endif
