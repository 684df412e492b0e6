/* build.c - playing a valid body to the structured builder, on a stack of vars.
 *
 * A block or an if is a scope only if a branch names it.  What a label carries goes through locals.
 * A comparison stays a bool on the stack, and becomes an i32 only where one is wanted.
 *
 * The body of a try_table lies in one more scope.  Each call there gives its exception as a result,
 * and a break with one leads to the tests of the clauses.  So handlers are ordinary code, and the
 * builder gives them their phis.
 */
#include <stdlib.h>

#include "builders/readers/wasm/reader.h"
#include "il/edit/splice.h"
#include "il/handle.h"
#include "il/literal.h"
#include "ops/wasm/rules.h"

typedef struct {
    unsigned code;
    stil_types params, results;
    stil_stmt *label;  /* NULL if no branch names it */
    uint32_t height;   /* of the stack below its parameters.  An if keeps a copy of them there. */
    uint32_t carriers; /* the first of its own */
} frame;

typedef struct {
    stil_stmt *scope;
    stil_local *exception;
    uint32_t first_clause;
} handler;

typedef struct {
    uint32_t label, value;
} table_entry;

typedef struct {
    reader *r;
    stil_builder *b;
    VEC(stil_var *) stack;
    VEC(stil_local *) carriers;
    VEC(frame) frames;
    VEC(handler) handlers;
    VEC(catch_clause) clauses; /* of those */
    VEC(table_entry) entries;
    VEC(int64_t) values;
    uint32_t num_opened;
    bool is_dead; /* control cannot get here */
} body_builder;

/* ---- Values ---- */

static inline void push(body_builder *s, stil_var *var)
{
    vec_push(s->r->heap, &s->stack, var);
}

static stil_var *apply(const body_builder *s, int op, stil_var *x, stil_var *y)
{
    return stil_result(stil_emit(s->b, op, NULL, (stil_var *[]){x, y}, y ? 2 : 1), 0);
}

static bool is_bool(const stil_var *var)
{
    return var && ((const node *)var)->type == STIL_TYPE_BOOL;
}

/* The top of the stack, with no bool among it. */
static inline stil_var **top_values(const body_builder *s, size_t count)
{
    stil_var **vars = s->stack.at + s->stack.count - count;
    for (size_t i = 0; i < count; i++)
        if (is_bool(vars[i]))
            vars[i] = apply(s, wasm_OP_bool_to_i32, vars[i], NULL);
    return vars;
}

static stil_var **pop_values(body_builder *s, size_t count)
{
    stil_var **vars = top_values(s, count);
    s->stack.count -= (uint32_t)count;
    return vars;
}

static stil_var *pop_condition(body_builder *s)
{
    stil_var *var = vec_pop(&s->stack);
    return is_bool(var) ? var : apply(s, wasm_OP_ne_i32, var, stil_i32(s->b, 0));
}

static void push_results(body_builder *s, const stil_assign *made)
{
    const node *a = assign_node(made);
    for (uint32_t i = 0; a && i < num_results(a); i++)
        push(s, (stil_var *)result(func_of(a), a, i));
}

/* A local is made when it is first named. */
static stil_local *local_at(const body_builder *s, uint32_t index)
{
    stil_local **local = &s->r->declared.at[index];
    if (!*local || func_of(*local) != stil_builder_func(s->b))
        *local = stil_declare_unwritten(s->b, NULL, local_type(s->r, index));
    return *local;
}

/* ---- Control ---- */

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

static void open_frame(body_builder *s, const instruction *in)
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
        const handler own = {stil_scope(s->b), stil_declare_unwritten(s->b, NULL, exnref_type(s->r)),
                             s->clauses.count};
        vec_push(s->r->heap, &s->handlers, own);
        vec_extend(s->r->heap, &s->clauses, s->r->clauses.at, s->r->clauses.count);
    }
    vec_push(s->r->heap, &s->frames, f);
}

static void begin_else(body_builder *s)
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

/* Leaves the stack as it is. */
static void branch(const body_builder *s, uint32_t label)
{
    const frame *f = frame_at(s, label);
    if (f == s->frames.at) {
        stil_return_values(s->b, top_values(s, f->results.count), f->results.count);
        return;
    }
    store_carried(s, f);
    (f->code == CODE_LOOP ? stil_continue : stil_break)(s->b, f->label);
}

/* Emits an operator after which control does not go on. */
static void leave_by(const body_builder *s, int op, const stil_attr *attrs, stil_var *const *operands,
                     size_t count)
{
    stil_emit(s->b, op, attrs, operands, count);
    stil_trap(s->b, STIL_TRAP_UNREACHABLE);
}

/* It goes to the innermost handler, or else out of the function. */
static void pass_exception_on(const body_builder *s, stil_var *exception)
{
    if (!s->handlers.count) {
        leave_by(s, wasm_OP_throw_ref, NULL, &exception, 1);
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
        branch(s, clause.label + 1);
    if (clause.tag)
        stil_end(s->b);
}

static void close_handler(body_builder *s)
{
    if (!s->is_dead)
        branch(s, 0);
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

static void close_frame(body_builder *s)
{
    if (vec_top(&s->frames).code == CODE_TRY_TABLE)
        close_handler(s);
    if (vec_top(&s->frames).code == CODE_IF)
        begin_else(s);
    const frame *f = &vec_top(&s->frames);
    if (s->frames.count == 1 && !s->is_dead)
        branch(s, 0);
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
static void branch_by_table(body_builder *s)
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
            branch(s, entry.label);
            s->values.count = 0;
        }
    }
    stil_default(s->b);
    branch(s, vec_top(labels));
    stil_end(s->b);
}

static void branch_if(body_builder *s, uint32_t label)
{
    stil_var *cond = pop_condition(s);
    /* Here, so that the conversions also dominate what follows. */
    top_values(s, carried_by(frame_at(s, label)).count);
    stil_if(s->b, cond);
    branch(s, label);
    stil_end(s->b);
}

/* ---- Instructions ---- */

static stil_assign *emit_operator(body_builder *s, int op, const instruction *in)
{
    size_t count = s->r->m->il->ops[op]->num_operands;
    stil_var **operands = pop_values(s, count);
    if (!in->type)
        return stil_emit(s->b, op, in->attrs, operands, count);
    stil_rhs rhs = {STIL_RHS_OP, op, in->attrs, operands, count, .result_types = &in->type};
    return stil_emit_rhs(s->b, &rhs, NULL, 0);
}

static void call_and_catch(body_builder *s, const instruction *in)
{
    const bool is_indirect = in->code == CODE_CALL_INDIRECT;
    const size_t count = in->params.count;
    stil_var **args = pop_values(s, count + is_indirect);
    const stil_type *type = with_exception(s->r->m, in->type);
    const stil_rhs rhs = {STIL_RHS_OP,  is_indirect ? wasm_OP_catching_callee : wasm_OP_catching,
                          in->attrs,    args + count,
                          is_indirect, .result_types = &type};
    stil_var *callee = stil_result(stil_emit_rhs(s->b, &rhs, NULL, 0), 0);
    push_results(s, stil_call_indirect(s->b, callee, args, count));
    if (!is_reading(s->r))
        return;
    stil_var *exception = vec_pop(&s->stack);
    stil_if(s->b, apply(s, wasm_OP_ref_is_null, exception, NULL));
    stil_else(s->b);
    pass_exception_on(s, exception);
    stil_end(s->b);
}

static void build_throw(body_builder *s, const instruction *in)
{
    const size_t count = in->code == CODE_THROW ? in->params.count : 1;
    stil_var **vars = pop_values(s, count);
    if (in->code == CODE_THROW && !s->handlers.count) {
        leave_by(s, wasm_OP_throw, in->attrs, vars, count);
    } else if (in->code == CODE_THROW) {
        pass_exception_on(
            s, stil_result(stil_emit(s->b, wasm_OP_new_exception, in->attrs, vars, count), 0));
    } else {
        if (s->handlers.count)
        {
            stil_if(s->b, apply(s, wasm_OP_ref_is_null, *vars, NULL));
            stil_trap(s->b, STIL_TRAP_BAD_ACCESS);
            stil_end(s->b);
        }
        pass_exception_on(s, *vars);
    }
}

static void build_tail_call(body_builder *s, const instruction *in)
{
    const size_t count = in->params.count;
    if (in->code == CODE_RETURN_CALL) {
        leave_by(s, wasm_OP_tail_call, in->attrs, pop_values(s, count), count);
        return;
    }
    stil_var *callee = stil_result(emit_operator(s, wasm_OP_callee, in), 0);
    const stil_rhs rhs = {STIL_RHS_OP, wasm_OP_tail_call_indirect, .operands = &callee,
                          .num_operands = 1};
    stil_emit_rhs(s->b, &rhs, pop_values(s, count), count);
    stil_trap(s->b, STIL_TRAP_UNREACHABLE);
}

static void build_value(body_builder *s, const instruction *in)
{
    stil_builder *b = s->b;
    stil_var *var, **pair;
    switch (in->code) {
    case CODE_CALL:
        push_results(s, stil_call(b, in->attrs[0].symbol, pop_values(s, in->params.count),
                                  in->params.count));
        break;
    case CODE_CALL_INDIRECT:
        var = stil_result(emit_operator(s, wasm_OP_callee, in), 0);
        push_results(s,
                     stil_call_indirect(b, var, pop_values(s, in->params.count), in->params.count));
        break;
    case CODE_DROP:
        s->stack.count--;
        break;
    case CODE_SELECT:
    case CODE_SELECT_TYPED:
        var = pop_condition(s);
        pair = pop_values(s, 2);
        push_results(s,
                     stil_emit(b, wasm_OP_select, NULL, (stil_var *[]){var, pair[0], pair[1]}, 3));
        break;
    case CODE_LOCAL_GET:
        push(s, stil_get(b, local_at(s, in->index)));
        break;
    case CODE_LOCAL_SET:
    case CODE_LOCAL_TEE:
        stil_set(b, local_at(s, in->index), *top_values(s, 1));
        s->stack.count -= in->code == CODE_LOCAL_SET;
        break;
    case CODE_GLOBAL_GET:
        push(s, stil_get_global(b, in->attrs[0].symbol));
        break;
    case CODE_GLOBAL_SET:
        stil_set_global(b, in->attrs[0].symbol, *pop_values(s, 1));
        break;
    case CODE_I32_CONST:
        push(s, stil_i32(b, (int32_t)in->value.i64));
        break;
    case CODE_I64_CONST:
        push(s, stil_i64(b, in->value.i64));
        break;
    case CODE_F32_CONST:
    case CODE_F64_CONST:
    case CODE_REF_NULL:
        push(s, (stil_var *)literal(stil_builder_func(b), in->type,
                                    value_bytes(in->type, &in->value)));
        break;
    case CODE_I32_EQZ:
        var = vec_pop(&s->stack);
        push(s, is_bool(var) ? apply(s, wasm_OP_not_bool, var, NULL)
                             : apply(s, wasm_OP_eq_i32, var, stil_i32(b, 0)));
        break;
    case CODE_I64_EQZ:
        var = vec_pop(&s->stack);
        push(s, apply(s, wasm_OP_eq_i64, var, stil_i64(b, 0)));
        break;
    default:
        push_results(s, emit_operator(s, operator_codes[in->code].op, in));
    }
}

static void build(body_builder *s, const instruction *in)
{
    switch (in->code) {
    case CODE_NOP:
        return;
    case CODE_BLOCK:
    case CODE_LOOP:
    case CODE_IF:
    case CODE_TRY_TABLE:
        open_frame(s, in);
        return;
    case CODE_CALL:
    case CODE_CALL_INDIRECT:
        (s->handlers.count ? call_and_catch : build_value)(s, in);
        return;
    case CODE_ELSE:
        begin_else(s);
        return;
    case CODE_END:
        close_frame(s);
        return;
    case CODE_BR_IF:
        branch_if(s, s->r->labels.at[0]);
        return;
    case CODE_UNREACHABLE:
        stil_trap(s->b, STIL_TRAP_UNREACHABLE);
        break;
    case CODE_BR:
    case CODE_RETURN:
        branch(s, in->code == CODE_BR ? s->r->labels.at[0] : s->frames.count - 1);
        break;
    case CODE_THROW:
    case CODE_THROW_REF:
        build_throw(s, in);
        break;
    case CODE_RETURN_CALL:
    case CODE_RETURN_CALL_INDIRECT:
        build_tail_call(s, in);
        break;
    case CODE_BR_TABLE:
        branch_by_table(s);
        break;
    default:
        build_value(s, in);
        return;
    }
    s->is_dead = true;
}

/* Reads up to the `else` or `end` of the frame in hand. */
static bool skip_dead_code(body_builder *s, instruction *in)
{
    for (uint32_t depth = 0; decode(s->r, in);) {
        if (depth == 0 && (in->code == CODE_ELSE || in->code == CODE_END))
            return true;
        bool opens = opens_frame(in->code);
        s->num_opened += opens;
        depth = depth + opens - (in->code == CODE_END);
    }
    return false;
}

void build_body(reader *r, stil_func *f)
{
    body_builder s = {r, stil_build(f, r->flags | STIL_DEFAULT_UNWRITTEN), .num_opened = 1};
    if (vec_reserve(r->heap, &s.stack, 16))
        vec_push(r->heap, &s.frames,
                 (frame){CODE_BLOCK, .results = stil_type_results(f->symbol.type)});
    for (uint32_t i = 0; s.frames.count && i < stil_num_params(f); i++)
        stil_set(s.b, local_at(&s, i), stil_param(f, i));
    for (instruction in = {0};
         s.frames.count && (s.is_dead ? skip_dead_code(&s, &in) : decode(r, &in));)
        build(&s, &in);
    stil_finish(s.b);
    vec_free(r->heap, &s.stack);
    vec_free(r->heap, &s.carriers);
    vec_free(r->heap, &s.frames);
    vec_free(r->heap, &s.handlers);
    vec_free(r->heap, &s.clauses);
    vec_free(r->heap, &s.entries);
    vec_free(r->heap, &s.values);
}
