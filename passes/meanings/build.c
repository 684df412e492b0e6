/* build.c - plays the expressions and statements of a meaning to the structured builder.
 *
 * Computing an expression pushes its scalars on a stack.  A function of a prelude becomes an
 * internal function of the module, unless it is one short formula, which is built in place.
 */
#include "passes/meanings/build.h"

#include <stdio.h>

#include "builders/builder.h"
#include "passes/lower/named.h"

/* Weights, which count operations: what is computed to spare a branch, and to spare a call. */
enum { MOST_IN_VAIN = 8, MOST_IN_PLACE = 48 };

typedef struct {
    lowerer *l;
    var_vec stack;
    VEC(void *)
    homes; /* for each scalar of a variable: its local, or if it is never written, its var */
    stil_stmt *breaks, *continues;
    c_function *to_build;
} c_builder;

/* Where a value is kept: in memory if there is an address, and else in the homes of a variable. */
typedef struct {
    stil_var *address;
    uint32_t home;
    bool has_locals;
} place;

static void push(c_builder *c, stil_var *var)
{
    vec_push(c->l->heap, &c->stack, var);
}

/* Takes off the scalars from `start` on.  They stay in place until the next push. */
static stil_var **pop_from(c_builder *c, uint32_t start)
{
    c->stack.count = start < c->stack.count ? start : c->stack.count;
    return c->stack.at + c->stack.count;
}

static const char *name_in(char *room, size_t size, span name, const char *part)
{
    snprintf(room, size, "%.*s%s%s", SPAN_ARGS(name), *part ? "_" : "", part);
    return name.length ? room : NULL;
}

/* ---- Places ---- */

static stil_var *address_of_constant(lowerer *l, c_variable *v)
{
    char name[64];
    if (!v->data)
        v->data =
            new_storage(l, part_name(l, l->from->il->name, name_in(name, sizeof name, v->name, "")),
                        v->bytes, v->type->size, true);
    return address_of_data(l, v->data);
}

static place place_of(c_builder *c, c_variable *v)
{
    if (v->bytes || v->is_exposed)
        return (place){.address = v->bytes ? address_of_constant(c->l, v) : v->address};
    return (place){NULL, v->home, v->is_written};
}

static place make_room(c_builder *c, c_variable *v)
{
    char name[128];
    v->home = c->homes.count;
    if (v->is_exposed)
        v->address = new_slot(c->l, v->type->size);
    for (uint32_t i = 0; !v->is_exposed && i < v->type->num_scalars; i++) {
        stil_local *local = NULL;
        if (v->is_written) {
            const c_scalar s = scalar_at(v->type, i);
            local = stil_declare_unwritten(c->l->b, name_in(name, sizeof name, v->name, s.name),
                                           holder_of(s.type));
        }
        vec_push(c->l->heap, &c->homes, local);
    }
    return place_of(c, v);
}

static place part_of(const c_builder *c, place whole, uint32_t offset, uint32_t first_scalar)
{
    whole.home += first_scalar;
    if (whole.address)
        whole.address = offset_by(c->l, whole.address, offset);
    return whole;
}

static void load(c_builder *c, place from, const c_type *type)
{
    if (from.address)
        load_scalars(c->l, type, from.address, &c->stack);
    for (uint32_t i = 0; !from.address && i < type->num_scalars && is_going(c->l); i++)
        push(c, from.has_locals ? stil_get(c->l->b, c->homes.at[from.home + i])
                                : c->homes.at[from.home + i]);
}

static void store(c_builder *c, place to, const c_type *type, stil_var *const *scalars)
{
    if (to.address)
        store_scalars(c->l, type, to.address, scalars);
    for (uint32_t i = 0; !to.address && i < type->num_scalars && is_going(c->l); i++) {
        if (to.has_locals)
            stil_set(c->l->b, c->homes.at[to.home + i], scalars[i]);
        else
            c->homes.at[to.home + i] = scalars[i];
    }
}

static void clear(c_builder *c, place to, const c_type *type)
{
    const uint32_t start = c->stack.count;
    if (to.address) {
        stil_var *operands[] = {to.address, stil_i32(c->l->b, 0), stil_i64(c->l->b, type->size)};
        emit_by_name(c->l, "fill_memory", NULL, operands, 3);
        return;
    }
    for (uint32_t i = 0; i < type->num_scalars; i++)
        push(c, build_constant(c->l, scalar_at(type, i).type, 0));
    store(c, to, type, pop_from(c, start));
}

static void bind(c_builder *c, c_variable *v, stil_var *const *scalars)
{
    store(c, make_room(c, v), v->type, scalars);
}

/* ---- Expressions ---- */

/* NOLINTBEGIN(misc-no-recursion): the reader has limited how deep these nest */

static void compute(c_builder *c, const c_expr *e);

static stil_var *compute_scalar(c_builder *c, const c_expr *e)
{
    const uint32_t start = c->stack.count;
    compute(c, e);
    return c->stack.count > start ? *pop_from(c, start) : NULL;
}

/* A named variable is defined only once, and a switch may already have made its room. */
static place define(c_builder *c, const c_expr *e)
{
    c_variable *v = e->variable;
    const place whole = v->name.length && v->address ? place_of(c, v) : make_room(c, v);
    if (e->inits && (e->inits->type != v->type || e->inits->next))
        clear(c, whole, v->type);
    for (const c_init *init = e->inits; init; init = init->next) {
        const uint32_t start = c->stack.count;
        if (init->value)
            compute(c, init->value);
        const place part = part_of(c, whole, init->offset, init->first_scalar);
        if (init->value)
            store(c, part, init->type, pop_from(c, start));
        else
            clear(c, part, init->type);
    }
    return whole;
}

static place locate(c_builder *c, const c_expr *e)
{
    switch (e->kind) {
    case EXPR_VARIABLE:
        return place_of(c, e->variable);
    case EXPR_DEFINE:
        return define(c, e);
    case EXPR_PART:
        return part_of(c, locate(c, e->a), e->offset, e->first_scalar);
    default:
        return (place){.address = compute_scalar(c, e->a)};
    }
}

static void compute_assignment(c_builder *c, const c_expr *e)
{
    const place to = locate(c, e->a);
    const uint32_t start = c->stack.count;
    if (e->old) {
        load(c, to, e->type);
        bind(c, e->old, pop_from(c, start));
    }
    compute(c, e->b);
    store(c, to, e->type, c->stack.at + start);
    if (e->gives_old && e->old) {
        pop_from(c, start);
        load(c, place_of(c, e->old), e->type);
    }
}

static bool is_truth(const c_expr *e, bool truth)
{
    return e->kind == EXPR_CONSTANT && e->type == &c_bool && e->bits == truth;
}

/* Both sides are computed. */
static void compute_selection(c_builder *c, const c_expr *e, stil_var *cond)
{
    const uint32_t start = c->stack.count, count = e->type->num_scalars;
    if (is_truth(e->b, true) || is_truth(e->c, false)) {
        const bool is_or = is_truth(e->b, true);
        stil_var *operands[] = {cond, compute_scalar(c, is_or ? e->c : e->b)};
        push(c, emit_stock(c->l, is_or ? "or_bool" : "and_bool", NULL, NULL, operands, 2));
        return;
    }
    compute(c, e->b);
    compute(c, e->c);
    for (uint32_t i = start; i < start + count && is_going(c->l); i++) {
        stil_var *operands[] = {cond, c->stack.at[i], c->stack.at[i + count]};
        c->stack.at[i] = emit_stock(c->l, "select", NULL, NULL, operands, 3);
    }
    pop_from(c, start + count);
}

static void compute_choice(c_builder *c, const c_expr *e)
{
    stil_var *cond = compute_scalar(c, e->a);
    if (e->b->is_harmless && e->c->is_harmless && e->b->weight + e->c->weight <= MOST_IN_VAIN &&
        !c->l->goal.checks_meanings) {
        compute_selection(c, e, cond);
        return;
    }
    const uint32_t start = c->stack.count;
    const place chosen = make_room(c, &(c_variable){.type = e->type, .is_written = true});
    stil_if(c->l->b, cond);
    compute(c, e->b);
    store(c, chosen, e->type, pop_from(c, start));
    stil_else(c->l->b);
    compute(c, e->c);
    store(c, chosen, e->type, pop_from(c, start));
    stil_end(c->l->b);
    load(c, chosen, e->type);
}

/* The formula that is all of a function, if it is short and calls only the library; else NULL. */
static const c_expr *short_formula_of(const c_function *f)
{
    const c_stmt *only = f->body->body;
    for (const c_call *call = f->calls; call; call = call->next)
        if (!call->callee->real)
            return NULL;
    return only && only->kind == STMT_RETURN && only->value && only->value->weight <= MOST_IN_PLACE
               ? only->value
               : NULL;
}

static void add_holders(lowerer *l, const c_type *type, type_vec *types)
{
    for (uint32_t i = 0; i < type->num_scalars; i++)
        vec_push(l->heap, types, holder_of(scalar_at(type, i).type));
}

/* Its body is built once the builder is free. */
static stil_func *func_for(c_builder *c, c_function *f)
{
    lowerer *l = c->l;
    if (f->built || !is_going(l))
        return f->built;
    type_vec params = {0}, results = {0};
    for (const c_member *param = f->type->members; param; param = param->next)
        add_holders(l, param->type, &params);
    add_holders(l, f->type->inner, &results);
    char name[128];
    f->built = stil_new_func(
        l->to, part_name(l, l->from->il->name, name_in(name, sizeof name, f->name, "")),
        stil_func_type(l->to, params.at, params.count, results.at, results.count));
    stil_set_position(f->built, l->position);
    if (f->built)
        f->built->is_meaning = true;
    f->next_to_build = c->to_build;
    c->to_build = f;
    vec_free(l->heap, &params);
    vec_free(l->heap, &results);
    return f->built;
}

static void bind_params(c_builder *c, const c_function *f, stil_var *const *scalars)
{
    for (uint32_t i = 0; i < f->type->count; scalars += f->params[i++]->type->num_scalars)
        bind(c, f->params[i], scalars);
}

static void compute_call(c_builder *c, const c_expr *e)
{
    c_function *f = e->callee;
    const uint32_t start = c->stack.count;
    for (uint32_t i = 0; i < f->type->count; i++)
        compute(c, e->args[i]);
    const uint32_t count = c->stack.count - start;
    stil_var *const *args = pop_from(c, start);
    if (!is_going(c->l))
        return;
    if (c->l->goal.checks_meanings)
        check_library_call(c->l, f, args);
    if (!f->body) {
        push(c, build_library_call(c->l, f, args));
    } else if (short_formula_of(f)) {
        bind_params(c, f, args);
        compute(c, short_formula_of(f));
    } else {
        const stil_assign *call = stil_call(c->l->b, func_for(c, f), args, count);
        for (uint32_t i = 0; i < e->type->num_scalars; i++)
            push(c, stil_result(call, i));
    }
}

static void compute_for_effect(c_builder *c, const c_expr *e)
{
    const uint32_t start = c->stack.count;
    if (e && e->kind == EXPR_DEFINE)
        define(c, e);
    else if (e)
        compute(c, e);
    pop_from(c, start);
}

static void compute(c_builder *c, const c_expr *e)
{
    stil_var *a;
    switch (e->kind) {
    case EXPR_CONSTANT:
        push(c, build_constant(c->l, e->type, e->bits));
        break;
    case EXPR_ADDRESS:
        push(c, locate(c, e->a).address);
        break;
    case EXPR_CONVERT:
        if (e->type == &c_void)
            compute_for_effect(c, e->a);
        else
            push(c, build_conversion(c->l, compute_scalar(c, e->a), e->a->type, e->type));
        break;
    case EXPR_OPERATE:
        a = compute_scalar(c, e->a);
        push(c, build_operation(c->l, e, a, e->b ? compute_scalar(c, e->b) : NULL));
        break;
    case EXPR_CHOOSE:
        compute_choice(c, e);
        break;
    case EXPR_COMMA:
        compute_for_effect(c, e->a);
        compute(c, e->b);
        break;
    case EXPR_ASSIGN:
        compute_assignment(c, e);
        break;
    case EXPR_CALL:
        compute_call(c, e);
        break;
    default:
        load(c, locate(c, e), e->type);
    }
}

/* ---- Statements ---- */

static void run(c_builder *c, const c_stmt *s);

static void run_if(c_builder *c, const c_stmt *s)
{
    size_t open = 0;
    for (; s && s->kind == STMT_IF; s = s->otherwise, open++) {
        stil_if(c->l->b, compute_scalar(c, s->value));
        run(c, s->body);
        stil_else(c->l->b);
    }
    if (s)
        run(c, s);
    for (; open > 0; open--)
        stil_end(c->l->b);
}

static void run_loop(c_builder *c, const c_stmt *s)
{
    stil_builder *b = c->l->b;
    stil_stmt *const breaks = c->breaks, *const continues = c->continues;
    c->breaks = stil_while(b);
    if (s->kind == STMT_WHILE && s->value)
        stil_do(b, compute_scalar(c, s->value));
    c->continues = stil_scope(b);
    run(c, s->body);
    stil_end(b);
    compute_for_effect(c, s->step);
    if (s->kind == STMT_DO)
        stil_do(b, compute_scalar(c, s->value));
    stil_end(b);
    c->breaks = breaks;
    c->continues = continues;
}

/* A later case may use a variable whose definition it has jumped over. */
static void make_room_early(c_builder *c, const c_expr *e)
{
    if (e && e->kind == EXPR_DEFINE && e->variable->is_exposed && e->variable->name.length)
        make_room(c, e->variable);
    if (e && e->type == &c_void && (e->kind == EXPR_CONVERT || e->kind == EXPR_COMMA)) {
        make_room_early(c, e->a);
        make_room_early(c, e->b);
    }
}

/* Each label ends a scope, and its case leaves that scope.  So one case runs on into the next. */
static void run_switch(c_builder *c, const c_stmt *s)
{
    stil_builder *b = c->l->b;
    stil_var *value = compute_scalar(c, s->value);
    stil_stmt *const breaks = c->breaks;
    VEC(stil_stmt *) scopes = {0};
    for (const c_stmt *inner = s->body; inner; inner = inner->next)
        make_room_early(c, inner->kind == STMT_COMPUTE ? inner->value : NULL);
    c->breaks = stil_scope(b);
    for (const c_stmt *inner = s->body; inner; inner = inner->next)
        if (inner->kind == STMT_CASE)
            vec_push(c->l->heap, &scopes, stil_scope(b));
    stil_switch(b, value);
    for (const c_stmt *inner = s->body; inner && scopes.count; inner = inner->next) {
        if (inner->kind != STMT_CASE)
            continue;
        const uint64_t bits = inner->value ? inner->value->bits : 0;
        if (inner->value)
            stil_case(b, &(int64_t){s->value->type->size == 4 ? (int32_t)bits : (int64_t)bits}, 1);
        else
            stil_default(b);
        stil_break(b, vec_pop(&scopes));
    }
    stil_end(b);
    stil_break(b, c->breaks);
    for (const c_stmt *inner = s->body; inner; inner = inner->next)
        run(c, inner);
    stil_end(b);
    c->breaks = breaks;
    vec_free(c->l->heap, &scopes);
}

static void run(c_builder *c, const c_stmt *s)
{
    const uint32_t start = c->stack.count;
    switch (s->kind) {
    case STMT_COMPUTE:
        compute_for_effect(c, s->value);
        break;
    case STMT_BLOCK:
        for (const c_stmt *inner = s->body; inner; inner = inner->next)
            run(c, inner);
        break;
    case STMT_IF:
        run_if(c, s);
        break;
    case STMT_WHILE:
    case STMT_DO:
        run_loop(c, s);
        break;
    case STMT_SWITCH:
        run_switch(c, s);
        break;
    case STMT_CASE:
        stil_end(c->l->b);
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
        stil_break(c->l->b, s->kind == STMT_BREAK ? c->breaks : c->continues);
        break;
    case STMT_RETURN:
        if (s->value)
            compute(c, s->value);
        stil_return_values(c->l->b, c->stack.at + start, c->stack.count - start);
        pop_from(c, start);
        break;
    }
}

/* NOLINTEND(misc-no-recursion) */

/* ---- Functions and operators ---- */

static void build_function(c_builder *c, const c_function *f)
{
    lowerer *l = c->l;
    char name[128];
    l->b = stil_build(f->built, STIL_DEFAULT_UNWRITTEN);
    stil_at(l->b, l->position);
    for (uint32_t i = 0; i < f->type->count; i++) {
        const c_variable *param = f->params[i];
        for (uint32_t k = 0; k < param->type->num_scalars && is_going(l); k++) {
            stil_var *var = stil_param(f->built, c->stack.count);
            stil_set_name(var,
                          name_in(name, sizeof name, param->name, scalar_at(param->type, k).name));
            push(c, var);
        }
    }
    if (!is_going(l))
        return;
    bind_params(c, f, pop_from(c, 0));
    run(c, f->body);
    if (f->type->inner == &c_void)
        stil_return_values(l->b, NULL, 0);
    else
        stil_trap(l->b, STIL_TRAP_UNREACHABLE);
    stil_finish(l->b);
}

stil_var *build_attr(lowerer *l, unsigned kind, const stil_attr *attr)
{
    switch (kind) {
    case STIL_ATTR_INT:
        return stil_i64(l->b, attr->integer);
    case STIL_ATTR_DOUBLE:
        return stil_f64(l->b, attr->real);
    case STIL_ATTR_BOOL:
        return stil_bool(l->b, attr->boolean);
    case STIL_ATTR_STRING:
        return address_of_data(l, stil_new_data(l->to, part_name(l, l->owner, "text"), attr->string,
                                                strlen(attr->string) + 1, 1, true));
    default:
        return NULL;
    }
}

void build_meaning(lowerer *l, const c_meaning *meaning, const stil_attr *attrs,
                   stil_var *const *const *operands)
{
    c_builder c = {.l = l};
    const stil_op_desc *op = op_of(l->f, l->assign);
    if (!vec_reserve(l->heap, &c.stack, 1))
        return;
    for (unsigned i = 0; i < op->num_attrs; i++)
        if (meaning->attrs[i])
            bind(&c, meaning->attrs[i],
                 (stil_var *[]){build_attr(l, op->attrs[i].kind, &attrs[i])});
    for (unsigned i = 0; i < op->num_operands; i++)
        if (meaning->operands[i])
            bind(&c, meaning->operands[i], operands[i]);
    for (const c_step *step = meaning->steps; step; step = step->next) {
        if (step->trap)
            trap_if(l->b, compute_scalar(&c, step->value),
                    l->goal.checks_meanings ? STIL_TRAP_UNCAUGHT : step->trap);
        else
            compute(&c, step->value);
    }
    vec_extend(l->heap, &l->yields, c.stack.at, c.stack.count);
    stil_builder *const outer = l->b;
    while (c.to_build && is_going(l)) {
        const c_function *f = c.to_build;
        c.to_build = f->next_to_build;
        c.stack.count = c.homes.count = 0;
        build_function(&c, f);
    }
    l->b = outer;
    vec_free(l->heap, &c.stack);
    vec_free(l->heap, &c.homes);
}
