/* emit.c - building code on vectors and scalars. */
#include "ops/simd/emit.h"

#include "il/edit/assign.h"
#include "il/edit/erase.h"
#include "il/evaluation/fold.h"
#include "il/history/origins.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/types/intern.h"

node *add_stock_op(spot at, stock_id id, const stil_type *type, const stil_attr *attrs,
                   node *const *operands, size_t count)
{
    bool are_literals = true;
    for (size_t i = 0; i < count; i++) {
        if (!operands[i])
            return NULL;
        are_literals &= operands[i]->kind == NODE_LITERAL;
    }
    const stil_rhs rhs = {STIL_RHS_OP, id,
                          attrs,       (stil_var *const *)operands,
                          count,       .result_types = type ? &type : NULL};
    node *a = is_func_ok(at.f) ? insert_assign(at.f, at.b, at.anchor, &rhs) : NULL, *folded = NULL;
    if (a && a->type && are_literals && fold_op(at.f, a, operands, &folded)) {
        erase_assign(at.f, a);
        return folded;
    }
    if (a) {
        set_position(a, position_of(at.origin));
        note_link(at.origin, LINK_MADE_FROM_IF_NEW, a);
    }
    return a;
}

node *add_member(spot at, stock_id family, node *const *operands, size_t count)
{
    return operands[0] ? add_stock_op(at, member_for(family, lane_of(at.f, operands[0])), NULL,
                                      NULL, operands, count)
                       : NULL;
}

const stil_type *vector_type(const stil_func *f, stil_type_kind lane, uint32_t count)
{
    return simd_type(f->symbol.module, lane, count);
}

/* ---- Literals ---- */

node *number_like(stil_func *f, const node *like, int64_t value)
{
    return like ? integer(f, scalar_of(type_of(f, like))->kind, value) : NULL;
}

node *real_like(stil_func *f, const node *like, double value)
{
    stil_value bits = {0};
    if (like && lane_of(f, like) == STIL_TYPE_F32)
        bits.f32 = (float)value;
    else
        bits.f64 = value;
    return like ? small_literal(f, lane_of(f, like), bits.address) : NULL;
}

node *add_with_number(spot at, stock_id family, node *x, int64_t value)
{
    return add_member(at, family, NODES(x, number_like(at.f, x, value)));
}

/* ---- Lanes ---- */

node *splat_to(spot at, stil_type_kind lane, uint32_t count, node *x)
{
    if (!x || is_vector(type_of(at.f, x)))
        return x;
    const stil_type *type = vector_type(at.f, lane, count);
    return type && x->kind == NODE_LITERAL ? uniform_literal(at.f, type, x->bits)
                                           : add_stock_op(at, STOCK_splat, type, NULL, &x, 1);
}

node *ramp(stil_func *f, stil_type_kind lane, uint32_t count, int64_t step)
{
    const stil_type *type = vector_type(f, lane, count);
    uint64_t lanes[STIL_LANES_MAX];
    for (uint32_t i = 0; type && i < count; i++)
        set_lane(type, lanes, i, i * (uint64_t)step);
    return type ? literal(f, type, lanes) : NULL;
}

node *take_lane(spot at, node *v, uint32_t index)
{
    return add_stock_op(at, STOCK_lane, NULL, &(stil_attr){.integer = index}, &v, 1);
}

node *put_lane(spot at, node *v, uint32_t index, node *x)
{
    return add_stock_op(at, STOCK_with_lane, NULL, &(stil_attr){.integer = index}, NODES(v, x));
}

node *shuffle_of(spot at, node *v, node *second, const int64_t *indices, uint32_t count)
{
    return add_stock_op(at, STOCK_shuffle, NULL, &(stil_attr){.ints = {indices, count}},
                        (node *[]){v, second}, second ? 2 : 1);
}

node *every_nth_lane(spot at, node *v, uint32_t first, uint32_t step, uint32_t count)
{
    int64_t indices[STIL_LANES_MAX];
    for (uint32_t i = 0; i < count; i++)
        indices[i] = first + i * step;
    return shuffle_of(at, v, NULL, indices, count);
}

bool are_in_a_row(const int64_t *indices, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (indices[i] != indices[0] + (int64_t)i)
            return false;
    return true;
}

/* What has only been joined or sliced is taken from where it was. */
node *slice_of_lanes(spot at, node *v, uint32_t first, uint32_t count)
{
    while (v && v->kind == NODE_OP && v->op == STOCK_shuffle && count < count_lanes(at.f, v)) {
        const int64_t *wanted = attrs_of(v)[0].ints.items + first;
        const uint32_t each = count_lanes(at.f, operand(at.f, v, 0));
        if (!are_in_a_row(wanted, count) || *wanted % each + count > each)
            break;
        first = (uint32_t)(*wanted % each);
        v = operand(at.f, v, *wanted >= each);
    }
    return !v || count == count_lanes(at.f, v) ? v : every_nth_lane(at, v, first, 1, count);
}

node *join_lanes(spot at, node *low, node *high)
{
    int64_t indices[STIL_LANES_MAX];
    const uint32_t count = low && high ? 2 * count_lanes(at.f, low) : 0;
    for (uint32_t i = 0; i < count; i++)
        indices[i] = i;
    return count ? shuffle_of(at, low, high, indices, count) : NULL;
}

/* ---- Other types of lane ---- */

node *as_lanes(spot at, node *v, stil_type_kind lane)
{
    if (v && lane_of(at.f, v) != lane && v->kind == NODE_OP && v->op == STOCK_reinterpret)
        v = operand(at.f, v, 0);
    if (!v || lane_of(at.f, v) == lane)
        return v;
    return add_stock_op(at, STOCK_reinterpret,
                        vector_type(at.f, lane, type_of(at.f, v)->size / lane_size(lane)), NULL, &v,
                        1);
}

node *as_integers(spot at, node *v)
{
    return v ? as_lanes(at, v, integer_lane(lane_size(lane_of(at.f, v)))) : NULL;
}

node *resize_lanes(spot at, node *v, stil_type_kind lane, bool is_signed)
{
    if (!v || lane_of(at.f, v) == lane)
        return v;
    const stock_id id = lane_size(lane) < lane_size(lane_of(at.f, v)) || lane == STIL_TYPE_BOOL
                            ? STOCK_narrow
                        : is_signed ? STOCK_widen
                                    : STOCK_uwiden;
    return add_stock_op(at, id, vector_type(at.f, lane, count_lanes(at.f, v)), NULL, &v, 1);
}

node *test_lanes(spot at, stock_id family, node *x, node *y)
{
    const node *model = x && is_vector(type_of(at.f, x)) ? x : y;
    if (!model)
        return NULL;
    const stil_type_kind lane = lane_of(at.f, model);
    return add_stock_op(at, member_for(family, lane),
                        vector_type(at.f, integer_lane(lane_size(lane)), count_lanes(at.f, model)),
                        NULL, NODES(x, y));
}
