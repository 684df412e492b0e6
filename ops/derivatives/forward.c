/* forward.c - tangents: each value that varies is computed along with its derivative. */
#include "il/func.h"
#include "il/notes.h"
#include "il/tree.h"
#include "ops/derivatives/partials.h"
#include "ops/derivatives/replay.h"
#include "ops/derivatives/tape.h"
#include "ops/stock_ids.h"

typedef struct {
    replay r;
    bool is_root;
    runtime_helpers *helpers;
} forward;

/* It takes and gives the companions of what varies, after all the values. */
static stil_func *version_of(active_func *in)
{
    const stil_func *f = in->f;
    const stil_types own = stil_type_results(f->symbol.type);
    if (in->versions[0])
        return in->versions[0];
    type_vec params = {0}, results = {0};
    vec_extend(heap_of(f), &params, f->symbol.type->parts, stil_num_params(f));
    vec_extend(heap_of(f), &results, own.items, own.count);
    for (size_t i = 0; i < stil_num_params(f); i++)
        if (varies(in, param_at(f, i)))
            vec_push(heap_of(f), &params, companion_type(f->symbol.type->parts[i]));
    for (size_t i = 0; i < own.count; i++)
        if (in->results[i] & VARIES)
            vec_push(heap_of(f), &results, companion_type(own.items[i]));
    stil_module *m = f->symbol.module;
    return in->versions[0] =
               new_helper(m, f->symbol.notes.name, "tangent", take_signature(m, &params, &results));
}

static void call_version(replay *r, const node *a, active_func *callee)
{
    r->operands.count = 0;
    for (uint32_t i = 0; i < num_operands(a); i++)
        vec_push(r->heap, &r->operands, value_for(r, operand(r->f, a, i)));
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (varies(callee, param_at(callee->f, i)))
            vec_push(r->heap, &r->operands, companion_of(r, operand(r->f, a, i)));
    const stil_assign *call =
        stil_call(r->b.raw, version_of(callee), r->operands.at, r->operands.count);
    for (uint32_t i = 0, next = num_results(a); i < num_results(a); i++) {
        give_value(r, result(r->f, a, i), stil_result(call, i));
        if (callee->results[i] & VARIES)
            set_companion(r, result(r->f, a, i), stil_result(call, next++));
    }
}

static void add_up_terms(replay *r, const node *a)
{
    const stil_type *type = type_of(r->f, a);
    stil_var *sum = NULL;
    if (!vec_push(r->heap, &r->operands, r->results.at[0]))
        return;
    for (uint32_t i = 0; i < num_operands(a); i++) {
        const node *var = operand(r->f, a, i);
        stil_var *factor =
            varies(r->in, var) ? emit_partial(r->b.raw, r->f, a, i, r->operands.at) : NULL;
        if (!factor)
            continue;
        stil_var *term =
            emit_product(r->b.raw, companion_of(r, var), factor, type, has_singularity(r->f, a));
        sum = sum ? emit_float_op(r->b.raw, "add", sum, term) : term;
    }
    set_companion(r, a, sum ? sum : stil_default_value(base_builder_func(r->b).raw, type));
}

/* For a copy, or a filling: the derivative of what has no shadow is zero. */
static void copy_shadow(replay *r, const node *a, stil_var *to)
{
    const base_var size = {r->operands.at[2]}, target = {pointer_to_shadow(r, to)};
    const node *source = a->op == STOCK_copy_memory ? operand(r->f, a, 1) : NULL;
    if (!source || !varies(r->in, source) || (r->in->vars[ref_of(source)] & FOREIGN))
        base_op_fill_memory(r->b, target, base_i32(r->b, 0), size);
    if (source && varies(r->in, source)) {
        stil_var *from = shadow_of(r, source);
        stil_label *end = if_nonzero(r, source, from);
        base_op_copy_memory(r->b, target, (base_var){pointer_to_shadow(r, from)}, size);
        end_if(r, end);
    }
}

static void follow_in_shadow(replay *r, const node *a)
{
    const node *pointer = operand(r->f, a, 0);
    const stil_role role = role_of(r->f, a);
    stil_var *shadow = shadow_of(r, pointer);
    if (role == STIL_ROLE_LOAD)
        set_companion(r, a, stil_default_value(base_builder_func(r->b).raw, type_of(r->f, a)));
    stil_label *end = if_nonzero(r, pointer, shadow);
    if (role == STIL_ROLE_LOAD)
        set_companion(r, a, access_shadow(r, shadow, type_of(r->f, a), NULL));
    else if (role == STIL_ROLE_STORE)
        access_shadow(r, shadow, type_of(r->f, operand(r->f, a, 1)),
                      companion_of(r, operand(r->f, a, 1)));
    else if (a->kind == NODE_CALL)
        stil_emit_free(r->b.raw, pointer_to_shadow(r, shadow));
    else
        copy_shadow(r, a, shadow);
    end_if(r, end);
}

static bool assign(replay *r, const node *a)
{
    active_func *callee = active_callee(r->all, a);
    if (callee) {
        call_version(r, a, callee);
        return true;
    }
    replay_assign(r, a);
    if (!stil_ok(r->all->m))
        return true;
    if (makes_varying_memory(r, a)) {
        stil_var *shadow =
            a->kind == NODE_OP
                ? stil_result(stil_emit(r->b.raw, a->op, attrs_of(a), NULL, 0), 0)
                : emit_allocation(((forward *)r)->helpers, r->b, NULL, r->operands.at[0]);
        set_companion(r, a, distance_to(r, r->results.at[0], shadow));
    } else if (touches_shadow(r, a) ||
               (is_temporary_call(a) && !a->type && varies(r->in, operand(r->f, a, 0)))) {
        follow_in_shadow(r, a);
    } else if (is_float_kind(a->type) && varies(r->in, a)) {
        add_up_terms(r, a);
    }
    return true;
}

static void leave(replay *r, const block *b)
{
    const bool is_root = ((forward *)r)->is_root;
    r->operands.count = 0;
    for (uint32_t i = 0; i < num_operands(&b->node); i++)
        vec_push(r->heap, &r->operands, value_for(r, operand(r->f, &b->node, i)));
    for (uint32_t i = 0; i < num_operands(&b->node); i++) {
        const node *var = operand(r->f, &b->node, i);
        if (is_root && var->type == STIL_TYPE_PTR && varies(r->in, var)) {
            report(blame_inner(b), "a result that lies behind a pointer has no tangent");
            stil_trap(r->b.raw, STIL_TRAP_UNREACHABLE); /* so that no other error follows */
            return;
        }
        if (is_root && !is_float_kind(var->type))
            vec_push(r->heap, &r->operands,
                     stil_default_value(base_builder_func(r->b).raw, type_of(r->f, var)));
        else if (is_root || (r->in->results[i] & VARIES))
            vec_push(r->heap, &r->operands, companion_of(r, var));
    }
    stil_return_values(r->b.raw, r->operands.at, r->operands.count);
}

/* The sweep has the root's own parameters and their derivatives, and then the same for the places
 * of stored results. */
static void take_root_params(replay *r, stil_func *sweep)
{
    const size_t count = stil_num_params(r->f), stored = num_stored_results(r->f, sweep);
    const size_t first_place = stil_num_params(sweep) - 2 * stored;
    for (size_t i = 0, next = count - stored; i < count; i++) {
        const node *param = param_at(r->f, i);
        const bool is_place = i >= count - stored;
        const size_t own = is_place ? first_place + i - (count - stored) : i;
        stil_var *value = stil_param(sweep, own);
        give_value(r, param, value);
        if (!is_place && !annotation_of(param, VARIES_KEY))
            continue;
        stil_var *derivative = stil_param(sweep, is_place ? own + stored : next++);
        if (varies(r->in, param))
            set_companion(r, param,
                          param->type == STIL_TYPE_PTR ? distance_to(r, value, derivative)
                                                       : derivative);
    }
}

static void build_version(forward own, activity *all, const active_func *in, stil_func *to)
{
    static const replay_steps steps = {assign, .leave = leave};
    replay *r = &own.r;
    if (open_replay(r, all, in, to)) {
        if (own.is_root)
            take_root_params(r, to);
        for (size_t i = 0, next = stil_num_params(r->f); !own.is_root && i < stil_num_params(r->f);
             i++) {
            give_value(r, param_at(r->f, i), stil_param(to, i));
            if (varies(in, param_at(r->f, i)))
                set_companion(r, param_at(r->f, i), stil_param(to, next++));
        }
        replay_blocks(r, &steps);
    }
    close_replay(r);
}

void build_tangents(activity *all, stil_func *root, stil_func *sweep)
{
    runtime_helpers helpers = {.m = all->m};
    build_version((forward){.is_root = true, .helpers = &helpers}, all, all->by_id[root->symbol.id],
                  sweep);
    for (const active_func *in; (in = next_to_build(all));)
        build_version((forward){.helpers = &helpers}, all, in, in->versions[0]);
}
