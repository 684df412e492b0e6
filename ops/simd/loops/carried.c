/* carried.c - finds what each phi of the loop's head is for.
 *
 * The *chain* of a reduction is all that is computed from its phi.  It must be steps of one kind,
 * and choices among values of the chain, and nothing else may look at it.  Each lane can then have
 * a part of its own.
 */
#include "il/literal.h"
#include "il/notes.h"
#include "il/types/roles.h"
#include "ops/simd/loops/plan.h"
#include "passes/loops/shape.h"

static const char depends[] =
    "each round needs %s%s from the round before; only counters, sums, products, minima, maxima "
    "and bitwise combinations can be carried, and nothing else may read those in the loop";

static bool refuse_carried(loop_plan *p, const node *phi, const node *culprit)
{
    return refuse_loop(p, culprit, depends, name_of(phi) ? "%" : "a value",
                       name_of(phi) ? name_of(phi) : "");
}

/* ---- Counters ---- */

/* What a pointer gains on every way round, or 0. */
static int64_t step_of_pointer(const loop_plan *p, const node *phi)
{
    const stil_func *f = p->f;
    int64_t step = 0;
    for (uint32_t i = 0; i < num_operands(phi); i++) {
        const node *next = operand(f, phi, i);
        if (i == block_before(f, p->loop)->slot)
            continue;
        if (role_of(f, next) != STIL_ROLE_ADD_PTR || operand(f, next, 0) != phi ||
            operand(f, next, 1)->kind != NODE_LITERAL ||
            (step && step != integer_in(operand(f, next, 1))))
            return 0;
        step = integer_in(operand(f, next, 1));
    }
    return step;
}

static bool plan_counter(const loop_plan *p, node *phi)
{
    counter c = {.step = phi->type == STIL_TYPE_PTR ? step_of_pointer(p, phi) : 0};
    if (!c.step && !read_counter(p->f, p->loop, phi, &c))
        return false;
    var_plan *own = plan_of(p, phi);
    own->carrying = CARRIES_COUNT;
    own->stride = c.step;
    own->spread = c.gain ? VARYING : LINEAR;
    return true;
}

/* ---- Reductions ---- */

typedef struct {
    loop_plan *p;
    node *phi;
    stock_id family;
    uint32_t num_steps;
    bool has_step_in_loop, is_exact;
    const node *inexact; /* a step that may not be done in another order */
} chain_search;

static bool is_in_chain(const chain_search *s, const node *var)
{
    return plan_of(s->p, var)->chain == ref_of(s->phi);
}

static const node *innermost_loop(const stil_func *f, const node *n)
{
    while (n->kind != NODE_WHILE)
        n = parent_of(f, n);
    return n;
}

static bool add_step(chain_search *s, const node *a, stock_id family, bool is_exact)
{
    if (s->num_steps++ && s->family != family)
        return false;
    s->family = family;
    s->has_step_in_loop |= innermost_loop(s->p->f, a) != s->p->loop;
    if (!is_exact && !is_allowed(s->p->f, a, "reassociate"))
        s->inexact = a;
    return true;
}

/* The family that a step belongs to, if the chain comes in at that operand; or NOT_STOCK. */
static stock_id family_of_step(const node *a, uint32_t position)
{
    const stock_id family = family_at(a);
    switch (family) {
    case STOCK_sub_i32:
    case STOCK_sub_f32:
        return position ? NOT_STOCK : family == STOCK_sub_i32 ? STOCK_add_i32 : STOCK_add_f32;
    case STOCK_and_bool:
    case STOCK_or_bool:
    case STOCK_ne_bool:
        return family == STOCK_and_bool  ? STOCK_and_i32
               : family == STOCK_or_bool ? STOCK_or_i32
                                         : STOCK_xor_i32;
    case STOCK_add_i32:
    case STOCK_mul_i32:
    case STOCK_min_i32:
    case STOCK_max_i32:
    case STOCK_and_i32:
    case STOCK_or_i32:
    case STOCK_xor_i32:
    case STOCK_add_f32:
    case STOCK_mul_f32:
    case STOCK_min_f32:
    case STOCK_max_f32:
        return family;
    default:
        return NOT_STOCK;
    }
}

/* A select, or the only phi after an `if` whose arms are empty. */
static bool read_choice(const stil_func *f, const node *a, node *parts[3])
{
    if (role_of(f, a) == STIL_ROLE_SELECT) {
        for (size_t i = 0; i < 3; i++)
            parts[i] = operand(f, a, i);
        return true;
    }
    const node *stmt = a->kind == NODE_PHI ? prev_of(f, parent_of(f, a)) : NULL;
    if (!stmt || stmt->kind != NODE_IF || a->next || prev_of(f, a))
        return false;
    parts[0] = cond_of(f, stmt);
    for (size_t i = 0; i < 2; i++) {
        const block *b = first_block(f, i ? last_arm(f, stmt) : first_arm(f, stmt));
        if (b->node.first || b->node.next || b->jump != a->parent)
            return false;
        parts[1 + i] = operand(f, a, b->slot);
    }
    return true;
}

/* x < m ? x : m, and its kin.  Of floats that depends on the order where zeros or NaNs meet. */
static stock_id extreme_chosen(const stil_func *f, const node *a)
{
    node *parts[3];
    if (!read_choice(f, a, parts) || parts[0]->uses != 1)
        return NOT_STOCK;
    const stock_id test = family_at(parts[0]),
                   first = is_float_test(test) ? STOCK_lt_f32 : STOCK_lt_i32;
    if (test < first || test > first + 3)
        return NOT_STOCK;
    const node *x = operand(f, parts[0], 0), *y = operand(f, parts[0], 1);
    if (!(x == parts[1] && y == parts[2]) && !(x == parts[2] && y == parts[1]))
        return NOT_STOCK;
    const bool is_least = (test < first + 2) == (x == parts[1]);
    return is_float_test(test) ? (is_least ? STOCK_min_f32 : STOCK_max_f32)
                               : (is_least ? STOCK_min_i32 : STOCK_max_i32);
}

/* Whether a test is the only use of a choice's, which the chain may then be an operand of. */
static bool is_test_of_extreme(const loop_plan *p, const node *test, uint32_t from)
{
    node *parts[3];
    for (uint32_t i = from; i < p->code.count; i++) {
        const node *a = node_at(p->f, p->code.at[i]);
        if (read_choice(p->f, a, parts) && parts[0] == test)
            return extreme_chosen(p->f, a) != NOT_STOCK;
    }
    return false;
}

/* A choice is often made anew by a pass, so its test speaks for it. */
static bool insists_on_order(const stil_func *f, const node *choice)
{
    node *parts[3];
    return read_choice(f, choice, parts) &&
           verdict_in(annotation_of(parts[0], "reassociate")) == SAYS_NO;
}

static bool follow_use(chain_search *s, node *a, uint32_t index)
{
    const stil_func *f = s->p->f;
    uint32_t count = 0, position = 0;
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (is_in_chain(s, operand(f, a, i)) && !count++)
            position = i;
    if (!count)
        return true;
    const stock_id extreme = count == 1 ? extreme_chosen(f, a) : NOT_STOCK;
    const stock_id step = count == 1 ? family_of_step(a, position) : NOT_STOCK;
    if (count == 1 && a->type == STIL_TYPE_BOOL && step == NOT_STOCK &&
        is_test_of_extreme(s->p, a, index))
        return true;
    if (!a->type || plan_of(s->p, a)->chain || plan_of(s->p, a)->carrying)
        return false;
    plan_of(s->p, a)->chain = ref_of(s->phi);
    if (extreme != NOT_STOCK && !is_integer(a) && insists_on_order(f, a))
        s->inexact = a;
    if (extreme != NOT_STOCK)
        return add_step(s, a, extreme, is_integer(a));
    if (step != NOT_STOCK)
        return add_step(s, a, step, step != STOCK_add_f32 && step != STOCK_mul_f32);
    return a->kind == NODE_PHI || a->kind == NODE_COPY ||
           (role_of(f, a) == STIL_ROLE_SELECT && count == 2 && position == 1);
}

/* An inner loop's phi joins the chain before all its operands have. */
static const node *find_leak(const chain_search *s)
{
    const loop_plan *p = s->p;
    EACH_PLANNED (a, p) {
        const bool is_merge = a->kind == NODE_PHI && extreme_chosen(p->f, a) == NOT_STOCK;
        for (uint32_t i = 0; is_merge && i < num_operands(a); i++)
            if (is_in_chain(s, a) != is_in_chain(s, operand(p->f, a, i)) &&
                !(a == s->phi && i == block_before(p->f, p->loop)->slot))
                return a;
    }
    EACH_PLANNED_STMT (w, p)
        if (is_compound(w.at) && w.at->arity && is_in_chain(s, cond_of(p->f, w.at)))
            return w.at;
    return NULL;
}

static bool plan_reduction(loop_plan *p, node *phi)
{
    chain_search s = {p, phi, .family = NOT_STOCK};
    var_plan *own = plan_of(p, phi);
    own->chain = ref_of(phi);
    own->spread = VARYING;
    EACH_PLANNED (a, p)
        if (!(a->kind == NODE_PHI && a->parent == phi->parent) && !follow_use(&s, a, a_index))
            return refuse_carried(p, phi, a);
    if (find_leak(&s) || !s.num_steps)
        return refuse_carried(p, phi, find_leak(&s));
    own->family = s.family;
    own->carrying = s.inexact ? CARRIES_ORDERED : CARRIES_REDUCTION;
    p->has_ordered |= s.inexact != NULL;
    if (s.inexact && (s.num_steps > 1 || s.has_step_in_loop || s.family > STOCK_mul_f32))
        return refuse_loop(p, s.inexact,
                           "it combines floats in an order that lanes cannot keep; "
                           "allow another with [reassociate]");
    /* A lane that has no term still does a step, which would make a signalling NaN quiet. */
    return !s.inexact || assume(p, (assumption){IS_NUMBER, .a = phi});
}

node *identity_for(const loop_plan *p, const node *phi)
{
    switch (plan_of(p, phi)->family) {
    case STOCK_add_f32:
        return real_like(p->f, phi, -0.0);
    case STOCK_mul_f32:
        return real_like(p->f, phi, 1);
    case STOCK_mul_i32:
        return number_like(p->f, phi, 1);
    case STOCK_add_i32:
    case STOCK_xor_i32:
        return small_literal(p->f, phi->type, 0);
    default:
        return NULL;
    }
}

/* ---- All phis ---- */

static bool is_read_in_loop(const loop_plan *p, const node *var)
{
    EACH_PLANNED (a, p)
        if (reads_var(p->f, a, var))
            return true;
    EACH_PLANNED_STMT (w, p)
        if (is_compound(w.at) && w.at->arity && cond_of(p->f, w.at) == var)
            return true;
    return false;
}

bool plan_carried(loop_plan *p)
{
    enum { MOST_PHIS = 32 };
    const stil_func *f = p->f;
    const block *head = loop_head(f, p->loop);
    uint32_t count = 0;
    EACH_NODE (phi, f, head->phis) {
        var_plan *own = plan_of(p, phi);
        if (++count > MOST_PHIS)
            return refuse_loop(p, phi, "it carries more than %d values; split it", MOST_PHIS);
        if (plan_counter(p, phi))
            continue;
        const node *next =
            head->num_preds == 2 ? operand(f, phi, 1 - block_before(f, p->loop)->slot) : NULL;
        const bool sets_lanes = p->fixed_lanes && next && family_at(next) == STOCK_with_lane_at &&
                                operand(f, next, 0) == phi &&
                                operand(f, next, 2) == p->count.counter.phi;
        if (!sets_lanes && !is_lane_kind(phi->type))
            return refuse_carried(p, phi, NULL);
        if (sets_lanes || (next && !is_read_in_loop(p, phi)))
            *own =
                (var_plan){VARYING, sets_lanes ? CARRIES_LANES : CARRIES_LAST, .range = own->range};
        else if (!plan_reduction(p, phi))
            return false;
    }
    return true;
}
