/* control.c - builds blocks, loops, ifs and handlers, and the branches out of them. */
#include <stdlib.h>

#include "builders/readers/wasm/build.h"
#include "il/edit/splice.h"

static stil_types carried_by(const frame *f)
{
    return f->code == CODE_LOOP ? f->params : f->results;
}

/* Whether control can come to the frame's label in more than one way. */
static bool is_join(const frame *f)
{
    return f->label || f->code == CODE_IF || f->code == CODE_ELSE;
}

static void store_carried(const body_builder *s, const frame *f)
{
    stil_var **vars = top_values(s, carried_by(f).count);
    for (size_t i = 0; i < carried_by(f).count; i++)
        stil_set(s->b, s->carriers.at[f->carriers + i], vars[i]);
}

static void load_carried(body_builder *s, const frame *f)
{
    s->stack.count = f->height;
    for (size_t i = 0; i < carried_by(f).count; i++)
        push(s, stil_get(s->b, s->carriers.at[f->carriers + i]));
}

static void copy_params(body_builder *s, const frame *f)
{
    s->stack.count = f->height + (uint32_t)f->params.count;
    for (size_t i = 0; i < f->params.count; i++)
        push(s, s->stack.at[f->height + i]);
}

void enter_frame(body_builder *s, const instruction *in)
{
    stil_var *cond = in->code == CODE_IF ? pop_condition(s) : NULL;
    const bool catches = in->code == CODE_TRY_TABLE && s->r->clauses.count;
    const bool is_targeted = s->r->targeted.at[s->num_opened++] || catches;
    frame f = {in->code == CODE_TRY_TABLE && !catches ? CODE_BLOCK : in->code,
               in->params,
               in->results,
               NULL,
               s->stack.count - (uint32_t)in->params.count,
               s->carriers.count};
    for (size_t i = 0; (is_targeted || cond) && i < carried_by(&f).count; i++)
        vec_push(s->r->heap, &s->carriers,
                 stil_declare_unwritten(s->b, NULL, carried_by(&f).items[i]));
    if (!is_reading(s->r))
        return;
    if (is_targeted && in->code == CODE_LOOP) {
        store_carried(s, &f);
        f.label = stil_while(s->b);
        load_carried(s, &f);
    } else if (is_targeted) {
        f.label = stil_scope(s->b);
    }
    if (cond) {
        stil_if(s->b, cond);
        copy_params(s, &f);
    }
    if (catches) {
        const handler own = {stil_scope(s->b),
                             stil_declare_unwritten(s->b, NULL, exnref_type(s->r)),
                             s->clauses.count};
        vec_push(s->r->heap, &s->handlers, own);
        vec_extend(s->r->heap, &s->clauses, s->r->clauses.at, s->r->clauses.count);
    }
    vec_push(s->r->heap, &s->frames, f);
}

void enter_else(body_builder *s)
{
    frame *f = &vec_top(&s->frames);
    if (!s->is_dead)
        store_carried(s, f);
    stil_else(s->b);
    copy_params(s, f);
    f->code = CODE_ELSE;
    s->is_dead = false;
}

static frame *frame_at(const body_builder *s, uint32_t label)
{
    return &s->frames.at[s->frames.count - 1 - label];
}

void branch_to_label(const body_builder *s, uint32_t label)
{
    const frame *f = frame_at(s, label);
    if (f == s->frames.at) {
        stil_return_values(s->b, top_values(s, f->results.count), f->results.count);
        return;
    }
    store_carried(s, f);
    (f->code == CODE_LOOP ? stil_continue : stil_break)(s->b, f->label);
}

void leave_by_operator(const body_builder *s, int op, const stil_attr *attrs,
                       stil_var *const *operands, size_t count)
{
    stil_emit(s->b, op, attrs, operands, count);
    stil_trap(s->b, STIL_TRAP_UNREACHABLE);
}

void pass_exception_on(const body_builder *s, stil_var *exception)
{
    if (!s->handlers.count) {
        leave_by_operator(s, wasm_OP_throw_ref, NULL, &exception, 1);
        return;
    }
    stil_set(s->b, vec_top(&s->handlers).exception, exception);
    stil_break(s->b, vec_top(&s->handlers).scope);
}

static void try_clause(body_builder *s, catch_clause clause, stil_var *exception)
{
    stil_attr attrs[] = {{.symbol = clause.tag}, {.integer = 0}};
    const int64_t count = (int64_t)stil_type_params(tag_signature(clause.tag)).count;
    if (clause.tag)
        stil_if(s->b, stil_result(stil_emit(s->b, wasm_OP_has_tag, attrs, &exception, 1), 0));
    s->stack.count = vec_top(&s->frames).height;
    for (; attrs[1].integer < count; attrs[1].integer++)
        push_results(s, stil_emit(s->b, wasm_OP_payload, attrs, &exception, 1));
    if (clause.flags & CATCH_GIVES_EXCEPTION)
        push(s, exception);
    if (is_reading(s->r))
        branch_to_label(s, clause.label + 1);
    if (clause.tag)
        stil_end(s->b);
}

static void close_handler(body_builder *s)
{
    if (!s->is_dead)
        branch_to_label(s, 0);
    const handler own = vec_pop(&s->handlers);
    stil_end(s->b);
    stil_var *exception = stil_get(s->b, own.exception);
    bool goes_on = stil_is_reachable(stil_current_block(s->b));
    for (uint32_t i = own.first_clause; goes_on && i < s->clauses.count; i++) {
        try_clause(s, s->clauses.at[i], exception);
        goes_on = s->clauses.at[i].tag;
    }
    if (goes_on)
        pass_exception_on(s, exception);
    s->clauses.count = own.first_clause;
    s->is_dead = true;
}

void leave_frame(body_builder *s)
{
    if (vec_top(&s->frames).code == CODE_TRY_TABLE)
        close_handler(s);
    if (vec_top(&s->frames).code == CODE_IF)
        enter_else(s);
    const frame *f = &vec_top(&s->frames);
    if (s->frames.count == 1 && !s->is_dead)
        branch_to_label(s, 0);
    if (is_join(f) && is_reading(s->r)) {
        if (!s->is_dead && f->code == CODE_LOOP)
            stil_break(s->b, f->label);
        else if (!s->is_dead)
            store_carried(s, f);
        if (f->code == CODE_ELSE)
            stil_end(s->b);
        if (f->label)
            stil_end(s->b);
        s->is_dead = !stil_is_reachable(stil_current_block(s->b));
        if (!s->is_dead && f->code != CODE_LOOP)
            load_carried(s, f);
    }
    s->carriers.count = f->carriers;
    s->frames.count--;
}

static int compare_entries(const void *a, const void *b)
{
    const table_entry *x = a, *y = b;
    return x->label != y->label ? (x->label > y->label) - (x->label < y->label)
                                : (x->value > y->value) - (x->value < y->value);
}

/* A switch, with an arm for each label. */
void branch_by_table(body_builder *s)
{
    const index_vec *labels = &s->r->labels;
    stil_var *value = *pop_values(s, 1);
    top_values(s, carried_by(frame_at(s, vec_top(labels))).count);
    s->entries.count = s->values.count = 0;
    for (uint32_t i = 0; i < labels->count; i++)
        if (labels->at[i] != vec_top(labels))
            vec_push(s->r->heap, &s->entries, (table_entry){labels->at[i], i});
    if (s->entries.count)
        qsort(s->entries.at, s->entries.count, sizeof *s->entries.at, compare_entries);
    stil_switch(s->b, value);
    for (uint32_t i = 0; i < s->entries.count; i++) {
        table_entry entry = s->entries.at[i];
        vec_push(s->r->heap, &s->values, entry.value);
        if (i + 1 == s->entries.count || s->entries.at[i + 1].label != entry.label) {
            stil_case(s->b, s->values.at, s->values.count);
            branch_to_label(s, entry.label);
            s->values.count = 0;
        }
    }
    stil_default(s->b);
    branch_to_label(s, vec_top(labels));
    stil_end(s->b);
}

void branch_on_condition(body_builder *s, uint32_t label)
{
    stil_var *cond = pop_condition(s);
    /* Here, so that the conversions also dominate what follows. */
    top_values(s, carried_by(frame_at(s, label)).count);
    stil_if(s->b, cond);
    branch_to_label(s, label);
    stil_end(s->b);
}
