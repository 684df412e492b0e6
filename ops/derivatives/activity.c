/* activity.c - finds what varies, by passing bits along until none changes, and then looks for
 * derivatives that would be lost. */
#include "ops/derivatives/activity.h"

#include "il/analysis/summary.h"
#include "il/func.h"
#include "il/notes.h"
#include "il/rhs.h"
#include "il/tree.h"
#include "ops/derivatives/partials.h"
#include "ops/stock_ids.h"
#include "passes/lower/lower.h"

/* What is known of memory holds for every pointer to it. */
enum { OF_MEMORY = VARIES | HOLDS_F32 | HOLDS_F64 };

static active_func *known_callee(const activity *all, const node *a)
{
    return a->kind == NODE_CALL && a->spill->symbol->id < all->num_symbols
               ? all->by_id[a->spill->symbol->id]
               : NULL;
}

active_func *active_callee(const activity *all, const node *a)
{
    active_func *callee = known_callee(all, a);
    bool is_active = false;
    for (uint32_t i = 0; callee && i < num_operands(a); i++)
        is_active |= varies(callee, param_at(callee->f, i));
    for (uint32_t i = 0; callee && i < num_results(a); i++)
        is_active |= callee->results[i] & VARIES;
    return is_active ? callee : NULL;
}

active_func *next_to_build(activity *all)
{
    for (uint32_t i = 0; i < all->funcs.count && stil_ok(all->m); i++) {
        active_func *in = all->funcs.at[all->last_built = (all->last_built + 1) % all->funcs.count];
        if (in->versions[0] && !in->versions[0]->body)
            return in;
    }
    return NULL;
}

bool is_temporary_call(const node *a)
{
    return a->kind == NODE_CALL && annotation_of(a, TEMPORARY_KEY) &&
           (is_malloc(a->spill->symbol) || is_free(a->spill->symbol));
}

size_t num_stored_results(const stil_func *root, const stil_func *sweep)
{
    size_t count = stil_num_params(sweep) - stil_num_params(root);
    for (size_t i = 0; i < stil_num_params(root); i++)
        count -= annotation_of(param_at(root, i), VARIES_KEY) != NULL;
    return count;
}

/* ---- Passing bits along ---- */

static void set_bits(activity *all, uint8_t *bits, unsigned more)
{
    all->has_changed |= (more & ~*bits) != 0;
    *bits |= (uint8_t)more;
}

static uint8_t *bits_of(const active_func *in, const node *var)
{
    return &in->vars[ref_of(var)];
}

/* A value goes from one place to another. */
static void flow(activity *all, uint32_t type, uint8_t *from, uint8_t *to)
{
    set_bits(all, to, *from);
    if (type == STIL_TYPE_PTR)
        set_bits(all, from, *to & OF_MEMORY);
}

static void flow_from_var(activity *all, const active_func *in, const node *var, uint8_t *to)
{
    if (var->kind != NODE_LITERAL)
        flow(all, var->type, bits_of(in, var), to);
    else if (var->type == STIL_TYPE_PTR)
        set_bits(all, to, FOREIGN);
}

static unsigned holding(const node *var)
{
    return var->type == STIL_TYPE_F32 ? HOLDS_F32 : var->type == STIL_TYPE_F64 ? HOLDS_F64 : 0;
}

static bool passes_values_on(const stil_func *f, const node *a)
{
    return a->kind == NODE_PHI || a->kind == NODE_COPY || role_of(f, a) == STIL_ROLE_SELECT ||
           role_of(f, a) == STIL_ROLE_ADD_PTR;
}

/* Returns whether it is an access of floats, or a copy. */
static bool follow_access(activity *all, const active_func *in, const node *a)
{
    const stil_func *f = in->f;
    const bool is_copy = a->kind == NODE_OP && a->op == STOCK_copy_memory;
    const node *value = role_of(f, a) == STIL_ROLE_LOAD    ? a
                        : role_of(f, a) == STIL_ROLE_STORE ? operand(f, a, 1)
                                                           : NULL;
    if (!is_copy && !(value && holding(value)))
        return false;
    uint8_t *memory = bits_of(in, operand(f, a, 0));
    if (is_copy) {
        uint8_t *source = bits_of(in, operand(f, a, 1));
        set_bits(all, memory, *source & OF_MEMORY);
        set_bits(all, source, *memory & (HOLDS_F32 | HOLDS_F64));
    } else {
        set_bits(all, memory, holding(value) | (*bits_of(in, value) & VARIES));
    }
    if (value == a)
        set_bits(all, bits_of(in, a), *memory & VARIES);
    return true;
}

static void follow(activity *all, const active_func *in, const node *a)
{
    const stil_func *f = in->f;
    const active_func *callee = known_callee(all, a);
    if (a->kind == NODE_COPY && annotation_of(a, CONSTANT_KEY) && a->type != STIL_TYPE_PTR)
        return;
    if (follow_access(all, in, a))
        return;
    bool any_varies = false;
    for (uint32_t i = 0; i < num_operands(a); i++) {
        const node *var = operand(f, a, i);
        any_varies |= is_float_kind(var->type) && varies(in, var);
        if (callee)
            flow_from_var(all, in, var, bits_of(callee, param_at(callee->f, i)));
        else if (passes_values_on(f, a) && var->type == a->type)
            flow_from_var(all, in, var, bits_of(in, a));
    }
    const bool is_own_memory = is_temporary_call(a) || (role_of(f, a) == STIL_ROLE_STACK_SLOT &&
                                                        !annotation_of(a, USERS_MEMORY_KEY));
    for (uint32_t i = 0; !passes_values_on(f, a) && i < num_results(a); i++) {
        const node *var = result(f, a, i);
        if (callee)
            flow(all, var->type, &callee->results[i], bits_of(in, var));
        else if (var->type == STIL_TYPE_PTR && !is_own_memory)
            set_bits(all, bits_of(in, var), FOREIGN);
        else if (any_varies && is_float_kind(var->type) && !is_stepwise(f, a))
            set_bits(all, bits_of(in, var), VARIES);
    }
}

static void follow_func(activity *all, const active_func *in)
{
    const stil_func *f = in->f;
    EACH_BLOCK (b, f) {
        EACH_NODE (phi, f, b->phis)
            follow(all, in, phi);
        EACH_NODE (a, f, b->node.first)
            follow(all, in, a);
        /* What is known of memory goes backwards too. */
        for (const node *a = list_last(f, b->node.first); a; a = prev_of(f, a))
            if (a->type == STIL_TYPE_PTR)
                follow(all, in, a);
        for (uint32_t i = 0; i < num_operands(&b->node); i++)
            flow_from_var(all, in, operand(f, &b->node, i), &in->results[i]);
    }
}

/* ---- What cannot be differentiated ---- */

static bool gives_only_integers(const stil_func *f, const node *a)
{
    bool does = num_results(a) && !(traits_of(f, a) & STIL_WRITES);
    for (uint32_t i = 0; i < num_results(a); i++)
        does &= result(f, a, i)->type <= STIL_TYPE_I64;
    return does && role_of(f, a) != STIL_ROLE_SAME_BITS;
}

static const char *trouble_with_memory(const active_func *in, const node *a)
{
    const uint8_t to = *bits_of(in, operand(in->f, a, 0));
    const node *value = operand(in->f, a, 1);
    if (!varies(in, value))
        return NULL;
    if ((to & FOREIGN) || (value->type == STIL_TYPE_PTR && a->op != STOCK_copy_memory))
        return "it is stored to memory";
    return a->op == STOCK_copy_memory && (to & HOLDS_F32) && (to & HOLDS_F64)
               ? "it is copied with floats of both sizes"
               : NULL;
}

static const node *first_active_call(const activity *all, const active_func **callee)
{
    for (uint32_t i = 0; i < all->funcs.count && all->funcs.at[i] != *callee; i++) {
        const active_func *in = all->funcs.at[i];
        EACH_BLOCK (b, in->f) {
            EACH_NODE (a, in->f, b->node.first) {
                for (uint32_t k = 0; known_callee(all, a) == *callee && k < num_operands(a); k++) {
                    if (varies(in, operand(in->f, a, k))) {
                        *callee = in;
                        return a;
                    }
                }
            }
        }
    }
    return NULL;
}

/* The helpers that a lowering adds have no positions, so the call that leads there is blamed. */
static blame blame_in_source(const activity *all, const active_func *in, const node *a)
{
    for (const node *at = a; at; at = first_active_call(all, &in))
        if (position_at(in->f, ref_of(at)).line)
            return blame_inner(at);
    return blame_inner(a);
}

static bool check_assign(const activity *all, const active_func *in, const node *a)
{
    const stil_func *f = in->f;
    const node *lost = NULL;
    for (uint32_t i = 0; i < num_operands(a); i++)
        lost = varies(in, operand(f, a, i)) ? operand(f, a, i) : lost;
    const stil_role role = role_of(f, a);
    const bool is_base_op = a->kind == NODE_OP && a->op < NUM_STOCK_OPS && !a->is_lanewise;
    const char *trouble = NULL;
    if (!lost || passes_values_on(f, a) || is_temporary_call(a) || gives_only_integers(f, a) ||
        role == STIL_ROLE_LOAD || (is_base_op && a->op == STOCK_fill_memory) || has_partials(f, a))
        return true;
    if (role == STIL_ROLE_STORE || (is_base_op && a->op == STOCK_copy_memory))
        trouble = trouble_with_memory(in, a);
    else if (known_callee(all, a))
        trouble =
            a->spill->symbol->type->kind == STIL_TYPE_METHOD ? "it is passed to a method" : NULL;
    else if (a->kind == NODE_CALL_INDIRECT || a->kind == NODE_SET_GLOBAL)
        trouble = a->kind == NODE_SET_GLOBAL ? "it is stored to a global"
                                             : "it is passed to a function that is not known";
    else
        return report(blame_in_source(all, in, a),
                      "this cannot be differentiated: %s%s%s has no derivative",
                      a->kind == NODE_CALL ? "the import @" : "the operator ",
                      a->kind == NODE_CALL ? a->spill->symbol->notes.name
                      : a->kind == NODE_OP ? op_of(f, a)->name
                                           : "cons",
                      a->is_lanewise ? " on vectors" : "");
    return !trouble || report(blame_in_source(all, in, a),
                              "a value that varies cannot be differentiated further: %s", trouble);
}

/* ---- The whole ---- */

static bool add_func(activity *all, stil_func *f)
{
    if (!f->body || all->by_id[f->symbol.id])
        return true;
    heap *h = &all->m->heap;
    const size_t count = call_results(f->symbol.type).count;
    active_func *own = heap_zeroed(h, 1, sizeof *own + f->next_ref + count);
    if (!own || !vec_push(h, &all->funcs, own))
        return false;
    *own = (active_func){f, (uint8_t *)(own + 1), .results = (uint8_t *)(own + 1) + f->next_ref};
    all->by_id[f->symbol.id] = own;
    return true;
}

bool find_activity(activity *all, stil_func *root, const stil_func *sweep, direction way)
{
    all->num_symbols = all->m->num_symbols;
    all->by_id = heap_zeroed(&all->m->heap, all->num_symbols, sizeof *all->by_id);
    if (!all->by_id || !add_func(all, root))
        return false;
    for (uint32_t i = 0; i < all->funcs.count; i++) {
        const func_summary *own = summary_of(all->funcs.at[i]->f);
        for (uint32_t k = 0; k < own->callees.count; k++)
            if (!add_func(all, own->callees.at[k]))
                return false;
    }
    const size_t own =
        stil_num_params(root) - (way == FORWARD ? num_stored_results(root, sweep) : 0);
    for (size_t i = 0; i < stil_num_params(root); i++) {
        const node *param = param_at(root, i);
        const bool is_marked = i >= own || annotation_of(param, VARIES_KEY);
        if (param->type == STIL_TYPE_PTR || is_float_kind(param->type))
            *bits_of(all->funcs.at[0], param) = is_marked                      ? VARIES
                                                : param->type == STIL_TYPE_PTR ? FOREIGN
                                                                               : 0;
    }
    do {
        all->has_changed = false;
        for (uint32_t i = 0; i < all->funcs.count; i++)
            follow_func(all, all->funcs.at[i]);
    } while (all->has_changed);
    for (uint32_t i = 0; i < all->funcs.count; i++) {
        const active_func *in = all->funcs.at[i];
        EACH_BLOCK (b, in->f)
            EACH_NODE (a, in->f, b->node.first)
                if (!check_assign(all, in, a))
                    return false;
    }
    return stil_ok(all->m);
}

void free_activity(activity *all)
{
    for (uint32_t i = 0; i < all->funcs.count; i++)
        heap_free(&all->m->heap, all->funcs.at[i]);
    vec_free(&all->m->heap, &all->funcs);
    heap_free(&all->m->heap, all->by_id);
}
