/* lanes.c - taking vectors apart into scalars, and putting them together again. */
#include "il/edit/locals.h"
#include "targets/vectors/fitter.h"

/* Processors put a lane into 16 bytes at most, and few scalars are live at once this way. */
/* NOLINTNEXTLINE(misc-no-recursion): each call has half of the lanes */
static node *assemble(fitter *t, node *a, stil_type_kind lane, lane_maker make, uint32_t first,
                      uint32_t count)
{
    const spot at = spot_before(t->f, a);
    if (count * lane_size(lane) > 16 && is_power_of_two(count)) {
        node *low = assemble(t, a, lane, make, first, count / 2);
        return join_lanes(at, low, assemble(t, a, lane, make, first + count / 2, count / 2));
    }
    node *v = splat_to(at, lane, count, make(t, a, first));
    for (uint32_t i = 1; v && i < count; i++)
        v = put_lane(at, v, i, make(t, a, first + i));
    return v;
}

node *assemble_lanes(fitter *t, node *a, const stil_type *type, lane_maker make)
{
    return assemble(t, a, type->lane, make, 0, type->num_lanes);
}

/* ---- An operation of scalars for each lane ---- */

/* An operator of i32 gives the low bits for a narrow lane, once its operands are extended rightly.
 */
static node *as_for_narrow_lane(spot at, stock_id family, uint32_t position, uint32_t width,
                                node *x)
{
    if (is_shift(family) && position == 1)
        return OPERATE_WITH(at, and_i32, x, width - 1);
    return family == STOCK_ushr_i32 || family == STOCK_udiv_i32 || family == STOCK_urem_i32
               ? OPERATE_WITH(at, and_i32, x, (1 << width) - 1)
               : x;
}

static node *do_to_one_lane(fitter *t, node *a, uint32_t lane)
{
    stil_func *f = t->f;
    const spot at = spot_before(f, a);
    const stil_type *type = type_of(f, result(f, a, 0));
    const bool is_test = op_of(f, a)->results[0].kind == STIL_TYPE_BOOL;
    node *operands[STIL_FIELDS_MAX];
    for (uint32_t i = 0; i < num_operands(a); i++) {
        node *var = operand(f, a, i);
        operands[i] = is_vector(type_of(f, var)) ? take_lane(at, var, lane) : var;
        if (is_narrow_lane(type->lane) && !is_test)
            operands[i] =
                as_for_narrow_lane(at, (stock_id)a->op, i, 8 * lane_size(type->lane), operands[i]);
    }
    node *made = add_like(at, a, (stock_id)a->op, NULL, operands, num_operands(a));
    if (!is_test || is_mask(type))
        return made;
    return OPERATE(at, select, made, number_like(f, a, -1), number_like(f, a, 0));
}

void go_lane_by_lane(fitter *t, node *a)
{
    stil_func *f = t->f;
    if (a->type) {
        replace_by(t, a, assemble_lanes(t, a, type_of(f, a), do_to_one_lane));
        return;
    }
    const uint32_t count = count_lanes(f, result(f, a, 0));
    node *made[STIL_LANES_MAX], *lanes[STIL_LANES_MAX];
    for (uint32_t lane = 0; lane < count; lane++)
        if (!(made[lane] = do_to_one_lane(t, a, lane)))
            return;
    for (uint32_t i = 0; i < num_results(a); i++) {
        for (uint32_t lane = 0; lane < count; lane++)
            lanes[lane] = result(f, made[lane], i);
        node *v = add_stock_op(spot_before(f, a), STOCK_from_lanes, type_of(f, result(f, a, i)),
                               NULL, lanes, count);
        if (v)
            replace_result(f, a, i, v);
    }
}
