/* build.h - playing a valid body to the structured builder, on a stack of vars.
 *
 * A block or an if is a scope only if a branch names it.  What a label carries goes through locals.
 * A comparison stays a bool on the stack, and becomes an i32 only where one is wanted.
 *
 * The body of a try_table lies in one more scope.  Each call there gives its exception as a result,
 * and a break with one leads to the tests of the clauses.  So handlers are ordinary code, and the
 * builder gives them their phis.
 */
#ifndef BUILDERS_READERS_WASM_BUILD_H
#define BUILDERS_READERS_WASM_BUILD_H

#include "builders/readers/wasm/reader.h"
#include "il/handle.h"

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

/* ---- vectors.c ---- */

/* The same v128. */
stil_var *with_lanes(const body_builder *s, stil_var *v, stil_type_kind lane);
void build_vector_instruction(body_builder *s, const instruction *in);

/* ---- Values ---- */

static inline void push(body_builder *s, stil_var *var)
{
    vec_push(s->r->heap, &s->stack, var);
}

static inline stil_var *apply(const body_builder *s, int op, stil_var *x, stil_var *y)
{
    return stil_result(stil_emit(s->b, op, NULL, (stil_var *[]){x, y}, y ? 2 : 1), 0);
}

static inline bool is_bool(const stil_var *var)
{
    return var && ((const node *)var)->type == STIL_TYPE_BOOL;
}

/* The top of the stack, with no bool among it, and each v128 as lanes of i32. */
static inline stil_var **top_values(const body_builder *s, size_t count)
{
    stil_var **vars = s->stack.at + s->stack.count - count;
    for (size_t i = 0; i < count; i++) {
        const uint32_t type = vars[i] ? ((const node *)vars[i])->type : STIL_TYPE_I32;
        if (type == STIL_TYPE_BOOL)
            vars[i] = apply(s, wasm_OP_bool_to_i32, vars[i], NULL);
        else if (type > STIL_TYPE_F64 && is_vector(stil_type_of(vars[i])))
            vars[i] = with_lanes(s, vars[i], STIL_TYPE_I32);
    }
    return vars;
}

static inline stil_var **pop_values(body_builder *s, size_t count)
{
    stil_var **vars = top_values(s, count);
    s->stack.count -= (uint32_t)count;
    return vars;
}

static inline stil_var *pop_condition(body_builder *s)
{
    stil_var *var = vec_pop(&s->stack);
    return is_bool(var) ? var : apply(s, wasm_OP_ne_i32, var, stil_i32(s->b, 0));
}

static inline void push_results(body_builder *s, const stil_assign *made)
{
    const node *a = assign_node(made);
    for (uint32_t i = 0; a && i < num_results(a); i++)
        push(s, (stil_var *)result(func_of(a), a, i));
}

/* ---- control.c ---- */

void enter_frame(body_builder *s, const instruction *in);
void enter_else(body_builder *s);
void leave_frame(body_builder *s);

/* The first leaves the stack as it is. */
void branch_to_label(const body_builder *s, uint32_t label);
void branch_on_condition(body_builder *s, uint32_t label);
void branch_by_table(body_builder *s);

/* Emits an operator after which control does not go on. */
void leave_by_operator(const body_builder *s, int op, const stil_attr *attrs,
                       stil_var *const *operands, size_t count);

/* It goes to the innermost handler, or else out of the function. */
void pass_exception_on(const body_builder *s, stil_var *exception);

#endif
