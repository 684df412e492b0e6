/* masks.c - replaces each mask by integers that are -1 or 0, as wide as what has been compared. */
#include "il/literal.h"
#include "targets/vectors/fitter.h"

static bool is_replaced(const fitter *t, const stil_type *type)
{
    (void)t;
    return is_mask(type);
}

/* ---- Widths ---- */

/* That of the first test that the mask comes from, or 0 if none is near. */
/* NOLINTNEXTLINE(misc-no-recursion): the budget limits it */
static stil_type_kind lane_of_source(const fitter *t, const node *var, int *budget)
{
    if (num_pieces(t, var))
        return lane_of(t->f, piece_at(t, var, 0));
    stil_type_kind lane = 0;
    for (uint32_t i = 0; (var->kind == NODE_OP || var->kind == NODE_PHI) && !lane &&
                         i < num_operands(var) && --*budget > 0;
         i++) {
        const node *from = operand(t->f, var, i);
        const stil_type *type = type_of(t->f, from);
        lane = is_mask(type)     ? lane_of_source(t, from, budget)
               : is_vector(type) ? integer_lane(lane_size(type->lane))
                                 : 0;
    }
    return lane;
}

static stil_type_kind lane_for(const fitter *t, const node *mask)
{
    const stil_type_kind lane = lane_of_source(t, mask, &(int){16});
    return lane                                              ? lane
           : 4 * count_lanes(t->f, mask) <= t->target->bytes ? STIL_TYPE_I32
                                                             : STIL_TYPE_I8;
}

static const stil_type *type_for_phi(const fitter *t, const node *phi, uint32_t first)
{
    (void)first;
    return vector_type(t->f, lane_for(t, phi), count_lanes(t->f, phi));
}

/* ---- Conversions ---- */

static node *minus_one_if(spot at, node *truth, stil_type_kind lane)
{
    return OPERATE(at, neg_i32,
                   add_stock_op(at, lane == STIL_TYPE_I64 ? STOCK_bool_to_i64 : STOCK_bool_to_i32,
                                NULL, NULL, &truth, 1));
}

static node *negated(spot at, node *v)
{
    return v ? OPERATE(
                   at, sub_i32,
                   splat_to(at, lane_of(at.f, v), count_lanes(at.f, v), number_like(at.f, v, 0)), v)
             : NULL;
}

/* The var is a mask, or one bool for all lanes. */
static node *as_wide_mask(fitter *t, spot at, node *var, uint32_t first, const stil_type *type)
{
    (void)first;
    if (!type)
        return NULL;
    if (var->type == STIL_TYPE_BOOL)
        return splat_to(at, type->lane, type->num_lanes, minus_one_if(at, var, type->lane));
    node *own = num_pieces(t, var)
                    ? piece_at(t, var, 0)
                    : negated(at, make_final(t, resize_lanes(at, var, STIL_TYPE_I8, false)));
    return resize_lanes(at, own, type->lane, true);
}

static node *as_bytes(fitter *t, spot at, node *mask)
{
    return negated(
        at, as_wide_mask(t, at, mask, 0, vector_type(t->f, STIL_TYPE_I8, count_lanes(t->f, mask))));
}

static node *as_mask(fitter *t, spot at, node *mask)
{
    return make_final(t, resize_lanes(at, as_bytes(t, at, mask), STIL_TYPE_BOOL, false));
}

/* ---- Operations ---- */

typedef struct {
    fitter *t;
    spot at;
    node *a;
    const stil_type *type; /* of the integers that the operation is done on */
} mask_operation;

static node *input(const mask_operation *m, size_t index)
{
    return operand(m->at.f, m->a, index);
}

static node *wide_input(const mask_operation *m, size_t index)
{
    return as_wide_mask(m->t, m->at, input(m, index), 0, m->type);
}

static node *again(const mask_operation *m, node *const *operands, size_t count)
{
    return add_like(m->at, m->a, (stock_id)m->a->op, NULL, operands, count);
}

static node *combine_masks(const mask_operation *m)
{
    const stock_id id = (stock_id)m->a->op;
    node *x = wide_input(m, 0);
    if (id != STOCK_not_bool)
        x = add_member(m->at,
                       id == STOCK_and_bool  ? STOCK_and_i32
                       : id == STOCK_or_bool ? STOCK_or_i32
                                             : STOCK_xor_i32,
                       NODES(x, wide_input(m, 1)));
    return id == STOCK_not_bool || id == STOCK_eq_bool ? OPERATE(m->at, not_i32, x) : x;
}

static bool is_zeros(const stil_func *f, const node *v)
{
    const stil_type *type = v && v->kind == NODE_LITERAL ? type_of(f, v) : NULL;
    return type && has_equal_lanes(type, literal_bytes(type, v)) &&
           !lane_bits(type, literal_bytes(type, v), 0);
}

static node *choose_by_mask(const mask_operation *m)
{
    const stil_type *type = type_of(m->at.f, m->a);
    node *sides[2];
    for (size_t i = 0; i < 2; i++)
        sides[i] = is_mask(type) ? wide_input(m, 1 + i)
                                 : splat_to(m->at, type->lane, type->num_lanes, input(m, 1 + i));
    if (input(m, 0)->type == STIL_TYPE_BOOL)
        return again(m, NODES(input(m, 0), sides[0], sides[1]));
    for (size_t i = 0; i < 2; i++) {
        if (!is_zeros(m->at.f, sides[i]))
            continue;
        node *kept = i ? wide_input(m, 0) : OPERATE(m->at, not_i32, wide_input(m, 0));
        return as_lanes(m->at, OPERATE(m->at, and_i32, as_integers(m->at, sides[!i]), kept),
                        is_mask(type) ? m->type->lane : type->lane);
    }
    return OPERATE(m->at, blend_bits, sides[0], sides[1], wide_input(m, 0));
}

/* Whether any lane is true, or all are. */
static node *ask_of_lanes(const mask_operation *m)
{
    const bool asks_all = m->a->op == STOCK_reduce_and;
    node *v = wide_input(m, 0);
    uint32_t count = m->type->num_lanes;
    while (!is_power_of_two(count) || count * lane_size(m->type->lane) > m->t->target->bytes) {
        /* The halves may overlap, since a lane that counts twice changes nothing. */
        const uint32_t half = power_of_two_below(count);
        node *low = slice_of_lanes(m->at, v, 0, half);
        v = add_member(m->at, asks_all ? STOCK_and_i32 : STOCK_or_i32,
                       NODES(low, slice_of_lanes(m->at, v, count - half, half)));
        count = half;
    }
    return add_with_number(m->at, asks_all ? STOCK_eq_i32 : STOCK_ne_i32,
                           OPERATE(m->at, sign_bits, v),
                           asks_all ? (int64_t)(UINT64_MAX >> (64 - count)) : 0);
}

static node *make_lane(fitter *t, node *a, uint32_t lane)
{
    return minus_one_if(spot_before(t->f, a), operand(t->f, a, lane), STIL_TYPE_I32);
}

/* The mask that says which lanes are active is the last operand. */
static node *access_with_masks(const mask_operation *m)
{
    stil_func *f = m->at.f;
    const uint32_t count = num_operands(m->a);
    const uint32_t stored = m->a->op == STOCK_scatter ? 2 : 1;
    const stil_type *type = type_of(f, m->a->type ? m->a : input(m, stored));
    const stil_type *bits = vector_type(f, integer_lane(lane_size(type->lane)), type->num_lanes);
    node *operands[4];
    for (uint32_t i = 0; i < count; i++)
        operands[i] = !is_mask(type_of(f, input(m, i))) ? input(m, i)
                      : i == stored && !m->a->type
                          ? as_bytes(m->t, m->at, input(m, i))
                          : as_wide_mask(m->t, m->at, input(m, i), 0, bits);
    node *made =
        add_like(m->at, m->a, (stock_id)m->a->op, is_mask(type) ? bits : type, operands, count);
    return m->a->type && is_mask(type)
               ? test_lanes(m->at, STOCK_ne_i32, made, number_like(f, made, 0))
               : made;
}

static node *with_integers(const mask_operation *m)
{
    const spot at = m->at;
    const stock_id id = (stock_id)m->a->op;
    const uint32_t count = num_operands(m->a);
    node *operands[3] = {NULL, count > 1 ? input(m, 1) : NULL, count > 2 ? input(m, 2) : NULL};
    switch (id) {
    case STOCK_select:
        return choose_by_mask(m);
    case STOCK_splat:
    case STOCK_widen:
        return wide_input(m, 0);
    case STOCK_uwiden:
    case STOCK_bool_to_i32:
    case STOCK_bool_to_i64:
        return negated(at, wide_input(m, 0));
    case STOCK_narrow:
        return negated(at, OPERATE_WITH(at, and_i32, input(m, 0), 1));
    case STOCK_from_lanes:
        return assemble_lanes(m->t, m->a, m->type, make_lane);
    case STOCK_reduce_and:
    case STOCK_reduce_or:
        return ask_of_lanes(m);
    case STOCK_lane:
    case STOCK_lane_at:
    case STOCK_reduce_xor:
        operands[0] = wide_input(m, 0);
        return OPERATE_WITH(at, ne_i32, again(m, operands, count), 0);
    case STOCK_with_lane:
    case STOCK_with_lane_at:
    case STOCK_shuffle:
    case STOCK_sign_bits:
        operands[0] = wide_input(m, 0);
        if (count > 1)
            operands[1] = id == STOCK_shuffle ? wide_input(m, 1)
                                              : minus_one_if(at, input(m, 1), m->type->lane);
        return again(m, operands, count);
    default:
        return id <= STOCK_ne_bool      ? combine_masks(m)
               : id >= STOCK_load_lanes ? access_with_masks(m)
                                        : test_lanes(at, family_of(id), input(m, 0), input(m, 1));
    }
}

/* The first of its operands and results that is a mask, or NULL. */
static const node *first_mask(const stil_func *f, const node *a)
{
    for (uint32_t i = 0; i < num_operands(a) + num_results(a); i++) {
        const node *var =
            i < num_operands(a) ? operand(f, a, i) : result(f, a, i - num_operands(a));
        if (is_mask(type_of(f, var)))
            return var;
    }
    return NULL;
}

static bool rewrite(fitter *t, node *a)
{
    stil_func *f = t->f;
    const node *mask = first_mask(f, a);
    if (!mask)
        return false;
    if (a->op >= t->num_stock_ops || num_results(a) > 1) {
        go_lane_by_lane(t, a);
        return true;
    }
    const stil_type *own = a->type ? type_of(f, a) : STIL_BOOL;
    const bool sets_width = is_vector(own) && !is_mask(own);
    const mask_operation m = {
        t, spot_before(f, a), a,
        vector_type(f, sets_width ? integer_lane(lane_size(own->lane)) : lane_for(t, mask),
                    count_lanes(f, mask))};
    node *made = m.type ? with_integers(&m) : NULL;
    if (is_mask(own))
        add_piece(t, a, made);
    else if (a->type)
        replace_by(t, a, made);
    return true;
}

const fitting_walk widening_masks = {is_replaced, type_for_phi, as_wide_mask,
                                     NULL,        as_mask,      rewrite};
