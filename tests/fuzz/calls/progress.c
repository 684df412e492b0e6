/* progress.c - which builder is in use and what it has open, so that most calls can be legal. */
#include "tests/fuzz/calls/calls.h"

void open_statement(stil_stmt *stmt)
{
    keep(STMTS, stmt);
    state.builder->depth++;
    state.first_var[state.depth++ % MAX_DEPTH] = state.pools[VARS].count;
}

void leave_arm(void)
{
    for (size_t i = state.first_var[(state.depth - 1) % MAX_DEPTH];
         state.depth && i < state.pools[VARS].count; i++)
        state.pools[VARS].at[i].spent = true;
}

void close_statement(void)
{
    leave_arm();
    state.depth -= state.depth > 0;
    state.builder->depth -= state.builder->depth > 0;
}

void use_builder(entry *e)
{
    state.builder = e ? e : &state.no_builder;
    state.b = state.builder->handle;
    state.f = stil_builder_func(state.b);
}

void begin(stil_builder *builder, bool is_nested)
{
    if (!keep(BUILDERS, builder))
        return;
    use_builder(&state.pools[BUILDERS].at[state.pools[BUILDERS].count - 1]);
    state.builder->is_nested = is_nested;
    for (size_t i = 0; i < stil_num_params(state.f); i++)
        keep(VARS, stil_param(state.f, i));
}

void begin_editing(stil_func *func)
{
    begin(stil_new_cursor(func), false);
    keep_body();
    stil_cursor_at_end(state.b, stil_first_block(func));
    state.builder->spent = true;
}

void give_results(uint8_t choice, bool stabilize)
{
    stil_var *vars[MAX_LIST];
    stil_types types = stil_type_results(stil_type_of(state.f));
    types.count -= stil_annotation(state.f, "throws") && types.count >= 2 ? 2 : 0;
    (stabilize ? stil_stabilize : stil_return_values)(state.b, vars, vars_of(types, choice, vars));
}

/* Does what it can to leave a function that is whole. */
void finish(uint8_t choice)
{
    for (; state.builder->depth; close_statement())
        stil_end(state.b);
    for (entry *label; (label = choose(LABELS, 0, NULL)); label->spent = true)
        stil_place(state.b, label->handle);
    give_results(choice, false);
    state.builder->spent = true;
    stil_var *closure = state.builder->is_nested ? stil_finish_nested(state.b) : NULL;
    if (!state.builder->is_nested)
        stil_finish(state.b);
    stil_func *finished = state.f;
    entry *outer = choose(BUILDERS, 0, NULL);
    use_builder(outer);
    keep(VARS, closure);
    if (!outer)
        begin_editing(finished);
}
