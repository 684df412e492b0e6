/* values.c - makes each assignment of a loop for all lanes. */
#include <stdlib.h>

#include "il/analysis/effects.h"
#include "il/analysis/memory/extents.h"
#include "il/edit/assign.h"
#include "il/handle.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/rhs.h"
#include "ops/simd/loops/widener.h"

node *declare_local(const widener *w, node *initial, const node *like)
{
    return initial && is_func_ok(w->f)
               ? (node *)stil_declare(w->b, like ? name_of(like) : NULL, (stil_var *)initial)
               : NULL;
}

node *local_value(const widener *w, node *local)
{
    return local && is_func_ok(w->f) ? (node *)stil_get(w->b, (stil_local *)local) : NULL;
}

void set_local_value(const widener *w, node *local, node *value)
{
    if (local && value && is_func_ok(w->f))
        stil_set(w->b, (stil_local *)local, (stil_var *)value);
}

/* ---- What stands for a var ---- */

node *scalar_for(const widener *w, node *var)
{
    return lies_within(w->p, var) ? plan_of(w->p, var)->value : var;
}

node *vector_for(const widener *w, node *var, stil_type_kind lane)
{
    const var_plan *own = plan_of(w->p, var);
    if (own->spread == VARYING)
        return resize_lanes(here(w), own->value, lane, own->is_signed);
    node *first = scalar_for(w, var);
    if (first && first->type == STIL_TYPE_I64 && lane != STIL_TYPE_I64)
        first = OPERATE(here(w), i64_to_i32, first);
    first = splat_to(here(w), lane, w->lanes, first);
    return own->spread == LINEAR
               ? OPERATE(here(w), add_i32, first, ramp(w->f, lane, w->lanes, own->stride))
               : first;
}

void define_value(const widener *w, const node *var, node *value)
{
    var_plan *own = plan_of(w->p, var);
    if (own->spread == VARYING)
        value = splat_to(here(w), own->lane, w->lanes, value);
    own->value = value;
    if (value && value->kind == NODE_OP && ref_of(value) > ref_of(w->p->loop)) {
        lend_name(value, var);
        note_link(var, LINK_MADE_FROM, value);
    }
    if (own->is_frozen)
        set_local_value(w, own->scalar_local,
                        w->active.mask ? OPERATE(here(w), select, w->active.mask, value,
                                                 local_value(w, own->scalar_local))
                                       : value);
}

static node *annotated_like(node *made, const node *a)
{
    if (made && made->kind == NODE_OP && notes_of(a).annotations)
        set_notes(made, (notes){name_of(made), notes_of(a).annotations});
    return made;
}

/* ---- What is done once for all lanes ---- */

static node *copy_scalar(const widener *w, const node *a)
{
    const stil_type *types[STIL_FIELDS_MAX];
    stil_var **operands = heap_zeroed(heap_of(w->f), num_operands(a), sizeof *operands);
    for (uint32_t i = 0; operands && i < num_operands(a); i++)
        operands[i] = (stil_var *)scalar_for(w, operand(w->f, a, i));
    for (uint32_t i = 0; a->kind == NODE_OP && i < num_results(a); i++)
        types[i] = type_of(w->f, result(w->f, a, i));
    stil_rhs rhs = rhs_of(w->f, a);
    rhs.operands = operands;
    rhs.num_operands = num_operands(a);
    rhs.result_types = types;
    node *made = is_func_ok(w->f) ? insert_assign(w->f, w->b->current, NULL, &rhs) : NULL;
    if (made)
        set_position(made, position_of(a));
    heap_free(heap_of(w->f), operands);
    return annotated_like(made, a);
}

/* What reads must not be done if no lane is active, since its address may then be bad. */
static void widen_scalar(const widener *w, const node *a)
{
    const stil_func *f = w->f;
    const bool needs_test =
        !w->active.has_any && (effects_of(f, a) & STIL_MAY_TRAP) && a->kind == NODE_OP;
    node *locals[STIL_FIELDS_MAX] = {NULL};
    for (uint32_t i = 0; needs_test && i < num_results(a); i++)
        locals[i] = declare_local(w, default_literal(w->f, type_of(f, result(f, a, i))), a);
    if (needs_test)
        stil_if(w->b, (stil_var *)OPERATE(here(w), reduce_or, w->active.mask));
    const node *made = copy_scalar(w, a);
    for (uint32_t i = 0; made && needs_test && i < num_results(a); i++)
        set_local_value(w, locals[i], result(f, made, i));
    if (needs_test)
        stil_end(w->b);
    for (uint32_t i = 0; made && i < num_results(a); i++)
        define_value(w, result(f, a, i),
                     needs_test ? local_value(w, locals[i]) : result(f, made, i));
}

/* ---- Accesses ---- */

typedef struct {
    node *base, *indices;
    int64_t scale;
} scattered;

static void add_offsets(const widener *w, scattered *s, node *indices, int64_t scale)
{
    const spot at = here(w);
    if (s->indices) {
        node *so_far =
            OPERATE_WITH(at, mul_i32, resize_lanes(at, s->indices, STIL_TYPE_I64, true), s->scale);
        indices = OPERATE_WITH(at, mul_i32, resize_lanes(at, indices, STIL_TYPE_I64, true), scale);
        indices = OPERATE(at, add_i32, so_far, indices);
    }
    s->scale = s->indices ? 1 : scale;
    s->indices = indices;
}

static scattered places_of(const widener *w, node *address)
{
    const loop_plan *p = w->p;
    scattered s = {.base = NULL};
    node *offset = integer(w->f, STIL_TYPE_I64, 0);
    for (; spread_of(p, address) == VARYING; address = operand(w->f, address, 0)) {
        node *step = operand(w->f, address, 1);
        const affine form = affine_of(w->f, step);
        if (spread_of(p, step) == UNIFORM || !form.var || plan_of(p, step)->is_frozen) {
            if (spread_of(p, step) == UNIFORM)
                offset = compute(here(w), STIL_ROLE_ADD, offset, scalar_for(w, step));
            else
                add_offsets(w, &s, vector_for(w, step, STIL_TYPE_I64), 1);
            continue;
        }
        const var_plan *own = plan_of(p, form.var);
        const bool is_short =
            own->spread == VARYING && own->lane != STIL_TYPE_I64 &&
            (own->is_signed || (own->range.low >= 0 && own->range.high <= INT32_MAX));
        offset = compute_with(here(w), STIL_ROLE_ADD, offset, form.offset);
        add_offsets(w, &s, vector_for(w, form.var, is_short ? STIL_TYPE_I32 : STIL_TYPE_I64),
                    form.scale);
    }
    if (spread_of(p, address) == LINEAR || !s.indices)
        add_offsets(w, &s, ramp(w->f, STIL_TYPE_I32, w->lanes, 1), plan_of(p, address)->stride);
    s.base = offset ? compute(here(w), STIL_ROLE_ADD_PTR, scalar_for(w, address), offset) : NULL;
    return s;
}

static node *reversed(const widener *w, node *v)
{
    int64_t indices[STIL_LANES_MAX];
    for (uint32_t i = 0; i < w->lanes; i++)
        indices[i] = w->lanes - 1 - i;
    return v ? shuffle_of(here(w), v, NULL, indices, w->lanes) : NULL;
}

/* Later copies of the round go on from the first by a constant, which an instruction can hold. */
static node *first_place(const widener *w, node *address)
{
    var_plan *own = plan_of(w->p, address);
    if (!w->copy)
        own->in_first_copy = w->num_open ? NULL : own->value;
    return w->copy && own->in_first_copy
               ? OPERATE(here(w), add_ptr, own->in_first_copy,
                         integer(w->f, STIL_TYPE_I64, own->stride * w->copy * w->lanes))
               : own->value;
}

/* A load has no value. */
static node *access_lanes(const widener *w, const node *a, const stil_type *type, node *value)
{
    const spot at = here(w);
    node *address = operand(w->f, a, 0), *mask = w->active.mask;
    const int64_t size = lane_size(type->lane), stride = plan_of(w->p, address)->stride;
    if (spread_of(w->p, address) != LINEAR || llabs(stride) != size) {
        const scattered s = places_of(w, address);
        mask = mask ? mask : small_literal(w->f, STIL_TYPE_BOOL, 1);
        return annotated_like(
            add_stock_op(
                at, a->type ? STOCK_gather : STOCK_scatter, type, &(stil_attr){.integer = s.scale},
                (node *[]){s.base, s.indices, a->type ? mask : value, mask}, a->type ? 3 : 4),
            a);
    }
    address = first_place(w, address);
    if (stride < 0) {
        address =
            OPERATE(at, add_ptr, address, integer(w->f, STIL_TYPE_I64, stride * (w->lanes - 1)));
        value = reversed(w, value);
        mask = reversed(w, mask);
    }
    const stock_id id = a->type ? (mask ? STOCK_load_masked : STOCK_load_lanes)
                                : (mask ? STOCK_store_masked : STOCK_store_lanes);
    node *made = annotated_like(add_stock_op(at, id, type, NULL,
                                             (node *[]){address, a->type ? mask : value, mask},
                                             1U + !a->type + (mask != NULL)),
                                a);
    return stride < 0 && a->type ? reversed(w, made) : made;
}

static void widen_access(const widener *w, node *a)
{
    node *value = a->type ? a : operand(w->f, a, 1);
    const stil_type_kind lane =
        is_integer(value) ? integer_lane(size_moved_by(w->f, a)) : value->type;
    const stil_type *type = vector_type(w->f, lane, w->lanes);
    node *made =
        type ? access_lanes(w, a, type, a->type ? NULL : vector_for(w, value, lane)) : NULL;
    if (a->type)
        define_value(w, a, made);
}

/* ---- Operations ---- */

static void widen_operation(const widener *w, node *a)
{
    stil_func *f = w->f;
    const var_plan *own = plan_of(w->p, a);
    const bool is_narrowed = !own->chain && own->family != NOT_STOCK;
    const stil_type_kind narrow = is_narrowed                 ? STIL_TYPE_I16
                                  : is_narrow_lane(own->lane) ? own->lane
                                                              : STIL_TYPE_I32;
    node *operands[STIL_FIELDS_MAX];
    for (uint32_t i = 0; i < num_operands(a); i++) {
        node *var = operand(f, a, i);
        operands[i] = spread_of(w->p, var) == UNIFORM
                          ? scalar_for(w, var)
                          : vector_for(w, var, var->type == STIL_TYPE_I32 ? narrow : var->type);
    }
    node *made = add_stock_op(here(w), is_narrowed ? own->family : (stock_id)a->op, NULL,
                              attrs_of(a), operands, num_operands(a));
    if (annotated_like(made, a) && made->kind == NODE_OP && may_be_approximated(f, a))
        stil_annotate(assign_handle(made), "approximate", "");
    for (uint32_t i = 0; made && i < num_results(a); i++)
        define_value(w, result(f, a, i), a->type ? made : result(f, made, i));
}

void widen_assignment(const widener *w, node *a)
{
    const stil_func *f = w->f;
    const stil_role role = role_of(f, a);
    const var_plan *own = plan_of(w->p, a);
    bool is_of_uniform = role != STIL_ROLE_STORE; /* and so VARYING only because it is frozen */
    for (uint32_t i = 0; i < num_operands(a); i++)
        is_of_uniform &= spread_of(w->p, operand(f, a, i)) == UNIFORM;
    if (own->is_skipped || (own->spread == VARYING && role == STIL_ROLE_ADD_PTR))
        return;
    if (own->spread != VARYING || is_of_uniform)
        widen_scalar(w, a);
    else if (is_access(f, a))
        widen_access(w, a);
    else if (family_at(a) == STOCK_lane_at)
        define_value(w, a, operand(f, a, 0));
    else if (family_at(a) == STOCK_with_lane_at)
        define_value(w, a, vector_for(w, operand(f, a, 1), type_of(f, a)->lane));
    else if (a->kind == NODE_COPY || own->changes_nothing ||
             (a->type == STIL_TYPE_I64 && own->lane == STIL_TYPE_I32))
        define_value(w, a, vector_for(w, operand(f, a, 0), own->lane));
    else
        widen_operation(w, a);
}
