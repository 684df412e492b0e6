/* choices.c - making cheaper the selects of lanes that masks have left. */
#include "ops/simd/loops/choices.h"

#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/literal.h"
#include "ops/simd/loops/plan.h"
#include "passes/stock.h"

typedef struct {
    spot at;
    node *mask, *then, *otherwise;
} choice;

static bool is_choice(const stil_func *f, const node *a)
{
    return family_at(a) == STOCK_select && is_mask(type_of(f, operand(f, a, 0)));
}

static choice parts_of(stil_func *f, node *a)
{
    ref *slots = operands_of(a);
    return (choice){spot_before(f, a), var_in(f, slots), var_in(f, slots + 1),
                    var_in(f, slots + 2)};
}

/* ---- Minima and maxima of integers ---- */

static bool is_scalar_literal(const node *var)
{
    return var->kind == NODE_LITERAL && is_integer(var);
}

/* x < low ? low : min(x, high), where low is not above high, is as if both had tested the minimum.
 */
static bool has_only_other_bound(const stil_func *f, const node *var, const node *x,
                                 const node *bound, bool is_least)
{
    return family_at(var) == (is_least ? STOCK_max_i32 : STOCK_min_i32) &&
           operand(f, var, 0) == x && is_scalar_literal(bound) &&
           is_scalar_literal(operand(f, var, 1)) &&
           (is_least ? integer_in(operand(f, var, 1)) <= integer_in(bound)
                     : integer_in(operand(f, var, 1)) >= integer_in(bound));
}

static node *as_extreme(choice c, const stil_type *type)
{
    const stil_func *f = c.at.f;
    const stock_id test = family_at(c.mask);
    if (test < STOCK_lt_i32 || test > STOCK_ge_i32 || type_of(f, operand(f, c.mask, 0)) != type)
        return NULL;
    node *x = operand(f, c.mask, 0), *y = operand(f, c.mask, 1),
         *kept = c.then == y ? c.otherwise : c.then;
    const bool is_least = (test < STOCK_gt_i32) == (c.then != y);
    if ((c.then != y && c.otherwise != y) ||
        (kept != x &&
         (is_narrow_lane(type->lane) || !has_only_other_bound(f, kept, x, y, is_least))))
        return NULL;
    return add_member(c.at, is_least ? STOCK_min_i32 : STOCK_max_i32, NODES(kept, y));
}

/* ---- What only some lanes do ---- */

/* The terms where the mask holds, and else zeros.  They are chosen while they are narrow. */
static node *terms_where(choice c, node *terms)
{
    const stil_func *f = c.at.f;
    const stock_id family = family_at(terms);
    const bool is_widened = family == STOCK_widen || family == STOCK_uwiden;
    node *narrow =
        is_widened && !is_mask(type_of(f, operand(f, terms, 0))) ? operand(f, terms, 0) : terms;
    if (family_at(narrow) == STOCK_load_masked && operand(f, narrow, 1) == c.mask)
        return terms;
    narrow = OPERATE(c.at, select, c.mask, narrow, number_like(c.at.f, narrow, 0));
    return resize_lanes(c.at, narrow, lane_of(f, terms), family == STOCK_widen);
}

/* The next round then waits for a sum only. */
static node *as_sum(choice c, const stil_type *type)
{
    const stil_func *f = c.at.f;
    if (family_at(c.then) != STOCK_add_i32 || c.then->uses > 1 || type_of(f, c.otherwise) != type)
        return NULL;
    const size_t side = operand(f, c.then, 0) == c.otherwise;
    if (operand(f, c.then, !side) != c.otherwise)
        return NULL;
    node *terms = splat_to(c.at, type->lane, type->num_lanes, operand(f, c.then, side));
    return terms ? OPERATE(c.at, add_i32, c.otherwise, terms_where(c, terms)) : NULL;
}

/* ---- The pass ---- */

/* An `if` within an `if` has left a select within a select. */
static node *as_one_choice(choice c, const stil_type *type)
{
    (void)type;
    if (!is_choice(c.at.f, c.then) || c.then->uses > 1 ||
        operand(c.at.f, c.then, 2) != c.otherwise || !is_vector(type_of(c.at.f, c.otherwise)))
        return NULL;
    const choice inner = parts_of(c.at.f, c.then);
    node *both = NULL;
    enum { FARTHEST = 32 }; /* back, for the mask of the inner arm */
    node *a = c.then;
    for (int i = 0; i < FARTHEST && !both && (a = prev_of(c.at.f, a)); i++)
        if (family_at(a) == STOCK_and_bool && reads_var(c.at.f, a, c.mask) &&
            reads_var(c.at.f, a, inner.mask) && c.mask != inner.mask)
            both = a;
    return OPERATE(c.at, select, both ? both : OPERATE(c.at, and_bool, c.mask, inner.mask),
                   inner.then, c.otherwise);
}

static bool improve_all(stil_func *f, node *(*improve)(choice c, const stil_type *type))
{
    bool has_changed = false;
    EACH_BLOCK (b, f) {
        EACH_NODE (a, f, b->node.first) {
            node *better = is_choice(f, a) ? improve(parts_of(f, a), type_of(f, a)) : NULL;
            if (!better || type_of(f, better) != type_of(f, a))
                continue;
            node *then = operand(f, a, 1);
            replace_result(f, a, 0, better);
            erase_assign(f, a);
            if (is_choice(f, then) && !then->uses)
                erase_assign(f, then);
            has_changed = true;
        }
    }
    return has_changed;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    bool has_changed = improve_all(f, as_extreme);
    has_changed |= improve_all(f, as_one_choice);
    return improve_all(f, as_sum) || has_changed;
}

const stil_pass choices_pass = {"choices", .invalidates = CHANGES_SHAPE, .run_func = run,
                                .concurrent = true};
