/* widths.c - chooses the lanes in which each var is computed.
 *
 * There is no arithmetic on bytes, so a loop over pixels is all of i32.  But narrower lanes will do
 * where only the low bytes of a value matter, or where its range says what the others are.
 */
#include "il/analysis/memory/extents.h"
#include "il/analysis/numbers/ranges.h"
#include "ops/simd/loops/plan.h"

static stil_interval range_of(const loop_plan *p, const node *user, const node *var)
{
    knowledge *k = ranges_of(p->f);
    return k && look_at(k, user) ? range_now(k, var) : full_range(var->type);
}

static bool fits_signed(stil_interval range, unsigned size)
{
    return range.low >= -(INT64_C(1) << (8 * size - 1)) && range.high < INT64_C(1)
                                                                            << (8 * size - 1);
}

static bool fits_unsigned(stil_interval range, unsigned size)
{
    return range.low >= 0 && range.high < INT64_C(1) << 8 * size;
}

static void need(const loop_plan *p, const node *var, unsigned size)
{
    var_plan *own = plan_of(p, var);
    if (lies_within(p, var) && size > own->needed)
        own->needed = (uint8_t)size;
}

/* How many of its own bytes must be computed. */
static unsigned bytes_to_keep(var_plan *own)
{
    for (unsigned size = 1; size < own->needed && size < 4; size *= 2) {
        own->is_signed = fits_signed(own->range, size);
        if (own->is_signed || fits_unsigned(own->range, size))
            return size;
    }
    return own->needed < 4 ? (own->needed ? own->needed : 1) : 4;
}

/* Whether an operation that looks at the high bits of its operands can be done on 16, and by what.
 */
static stock_id family_on_16_bits(const loop_plan *p, const node *a)
{
    const stock_id family = family_at(a);
    const node *by = operand(p->f, a, 1);
    const stil_interval x = range_of(p, a, operand(p->f, a, 0)), y = range_of(p, a, by);
    if (family == STOCK_shr_i32 || family == STOCK_ushr_i32) {
        if (by->kind != NODE_LITERAL || by->bits >= 16)
            return NOT_STOCK;
        return fits_unsigned(x, 2) || 8U * plan_of(p, a)->needed + by->bits <= 16 ? STOCK_ushr_i32
               : family == STOCK_shr_i32 && fits_signed(x, 2)                     ? family
                                                                                  : NOT_STOCK;
    }
    if (family >= STOCK_div_i32 && family <= STOCK_urem_i32 && fits_unsigned(x, 2) &&
        fits_unsigned(y, 2))
        return family <= STOCK_udiv_i32 ? STOCK_udiv_i32 : STOCK_urem_i32;
    const bool is_signed = family != STOCK_udiv_i32 && family != STOCK_urem_i32;
    return is_signed && fits_signed(x, 2) && fits_signed(y, 2) &&
                   (y.low > 0 || family > STOCK_urem_i32)
               ? family
               : NOT_STOCK;
}

/* Such a select is best done in the lanes of its test, where it may be one instruction. */
static bool is_like_extreme(const stil_func *f, const node *select)
{
    const node *test = operand(f, select, 0);
    return is_integer_test(family_at(test)) &&
           (reads_var(f, test, operand(f, select, 1)) || reads_var(f, test, operand(f, select, 2)));
}

/* The size of the lanes that an operation on i32 is done in. */
static unsigned size_for(const loop_plan *p, const node *a)
{
    var_plan *own = plan_of(p, a);
    const stil_role role = role_of(p->f, a);
    const unsigned kept = a->type == STIL_TYPE_I32 ? bytes_to_keep(own) : 4;
    if (a->kind == NODE_PHI)
        return loop_headed_by(p->f, block_at(p->f, a->parent)) ? 4 : kept;
    if (role == STIL_ROLE_SHL &&
        (operand(p->f, a, 1)->kind != NODE_LITERAL || operand(p->f, a, 1)->bits >= 16))
        return 4;
    if (role == STIL_ROLE_SELECT && is_like_extreme(p->f, a))
        return kept <= 2 && family_on_16_bits(p, operand(p->f, a, 0)) != NOT_STOCK ? 2 : 4;
    if (role == STIL_ROLE_MUL || role == STIL_ROLE_SHL)
        return kept < 2 ? 2 : kept;
    if (role == STIL_ROLE_ADD || role == STIL_ROLE_SUB ||
        (role >= STIL_ROLE_XOR && role <= STIL_ROLE_OR) ||
        (role >= STIL_ROLE_NEG && role <= STIL_ROLE_SELECT))
        return kept;
    if (!works_at_any_width(role) || (own->family = family_on_16_bits(p, a)) == NOT_STOCK)
        return 4;
    own->is_signed = own->family != STOCK_ushr_i32 && own->family != STOCK_udiv_i32 &&
                     own->family != STOCK_urem_i32;
    return 2;
}

static bool works_on_i32(const loop_plan *p, const node *a)
{
    return !plan_of(p, a)->chain && !plan_of(p, a)->is_frozen && spread_of(p, a) == VARYING &&
           (a->kind == NODE_PHI || family_at(a) != NOT_STOCK) && num_operands(a) &&
           operand(p->f, a, num_operands(a) - 1)->type == STIL_TYPE_I32 &&
           (a->type == STIL_TYPE_I32 || a->type == STIL_TYPE_BOOL);
}

/* By a cast to a narrow type, as C has before a store. */
static unsigned bytes_left_alone(const stil_func *f, const node *a)
{
    const stock_id family = family_at(a);
    if (family == STOCK_and_i32 && operand(f, a, 1)->kind == NODE_LITERAL)
        return (operand(f, a, 1)->bits & 0xffff) == 0xffff
                   ? 2
                   : (operand(f, a, 1)->bits & 0xff) == 0xff;
    return family == STOCK_extend16_i32 ? 2 : family == STOCK_extend8_i32;
}

static void plan_width(const loop_plan *p, const node *a)
{
    const stil_func *f = p->f;
    const stil_role role = role_of(f, a);
    var_plan *own = plan_of(p, a);
    unsigned size = 8;
    for (uint32_t i = 0; i < num_results(a); i++)
        plan_of(p, result(f, a, i))->lane = (uint8_t)type_of(f, result(f, a, i))->kind;
    if (is_access(f, a)) {
        size = size_moved_by(f, a);
        own->is_signed = role == STIL_ROLE_LOAD;
        own->lane = is_integer(a) ? (uint8_t)integer_lane(size) : own->lane;
    } else if ((role == STIL_ROLE_WIDEN || role == STIL_ROLE_UWIDEN) && !own->is_frozen) {
        own->is_signed = role == STIL_ROLE_WIDEN;
        own->lane = STIL_TYPE_I32;
    } else if (works_on_i32(p, a) && own->needed && own->needed <= bytes_left_alone(f, a)) {
        own->changes_nothing = own->is_free = true;
        own->lane = (uint8_t)integer_lane(size = own->needed);
    } else if (works_on_i32(p, a)) {
        size = size_for(p, a);
        own->lane = a->type == STIL_TYPE_I32 ? (uint8_t)integer_lane(size) : own->lane;
    }
    for (uint32_t i = 0; i < num_operands(a); i++)
        need(p, operand(f, a, i), size);
}

void plan_widths(loop_plan *p)
{
    /* What goes round a loop is met before its user. */
    EACH_PLANNED (a, p)
        for (uint32_t i = 0; a->kind == NODE_PHI &&
                             loop_headed_by(p->f, block_at(p->f, a->parent)) && i < num_operands(a);
             i++)
            need(p, operand(p->f, a, i), 8);
    for (uint32_t i = p->code.count; i-- > 0;)
        plan_width(p, node_at(p->f, p->code.at[i]));
}
