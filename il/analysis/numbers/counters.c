/* counters.c - the counters of a loop, and how many rounds it makes. */
#include "il/analysis/numbers/counters.h"

#include "il/analysis/numbers/affine.h"
#include "il/handle.h"
#include "il/literal.h"
#include "il/types/roles.h"

/* Whether a node is sure to lie outside a statement. */
static bool lies_outside(const stil_func *f, const node *n, const node *stmt)
{
    enum { FARTHEST = 200 }; /* without a limit, a deep nest would take quadratic time */
    for (int i = 0; n && n != stmt && i < FARTHEST; i++)
        n = n->parent == stmt->parent ? NULL : parent_of(f, n);
    return !n;
}

bool is_invariant(const stil_func *f, const node *var, const node *loop)
{
    return lies_outside(f, def_of(f, var), loop);
}

bool tests_each_round(const stil_func *f, const node *loop)
{
    const block *head = loop_head(f, loop);
    for (uint32_t i = 0; head->node.next && i < head->num_preds; i++)
        if (!lies_outside(f, node_at(f, preds_of(head)[i]), first_arm(f, loop)) &&
            node_at(f, preds_of(head)[i])->next != ref_of(loop))
            return false;
    return loop->arity;
}

/* ---- Counters ---- */

/* What a value on a back edge has gained on the phi.  Both fields are zero if that is not plain. */
static counter gain_of(const stil_func *f, const node *loop, node *phi, node *next)
{
    const affine form = affine_of(f, next);
    if (form.var == phi && form.scale == 1)
        return (counter){.step = form.offset};
    for (unsigned i = 0; i < 2 && !next->erased && role_of(f, next) == STIL_ROLE_ADD; i++)
        if (operand(f, next, i) == phi && is_invariant(f, operand(f, next, 1 - i), loop))
            return (counter){.gain = operand(f, next, 1 - i)};
    return (counter){0};
}

bool read_counter(const stil_func *f, const node *loop, node *phi, counter *found)
{
    const block *head = loop_head(f, loop);
    if (phi->kind != NODE_PHI || phi->parent != ref_of(head) || !is_integer(phi) ||
        !head->node.reachable)
        return false;
    const uint32_t entry = block_before(f, loop)->slot;
    *found = (counter){phi, operand(f, phi, entry), NULL, 0};
    for (uint32_t i = 0; i < head->num_preds; i++) {
        if (i == entry)
            continue;
        const counter own =
            operand(f, phi, i) ? gain_of(f, loop, phi, operand(f, phi, i)) : (counter){0};
        const bool is_first = !found->gain && !found->step;
        if (is_first ? !own.gain && !own.step : own.gain != found->gain || own.step != found->step)
            return false;
        found->gain = own.gain;
        found->step = own.step;
    }
    return found->start && (found->gain || found->step);
}

/* ---- Tests ---- */

static bool leads_to_bound(stil_role test, int64_t step)
{
    const stil_role relation = signed_comparison(test);
    if (relation == STIL_ROLE_LT || relation == STIL_ROLE_LE)
        return step > 0;
    return relation == STIL_ROLE_UNEQUAL ? step != 0 : relation != STIL_ROLE_EQUAL && step < 0;
}

bool read_loop_count(const stil_func *f, const node *loop, loop_count *found)
{
    const node *cond = cond_of(f, loop);
    const bool is_negated = cond && !cond->erased && role_of(f, cond) == STIL_ROLE_NOT;
    cond = is_negated ? operand(f, cond, 0) : cond;
    if (!cond || cond->erased || !is_comparison(role_of(f, cond)) || !tests_each_round(f, loop))
        return false;
    const stil_role test = is_negated ? opposite_comparison(role_of(f, cond)) : role_of(f, cond);
    for (unsigned side = 0; side < 2; side++) {
        const affine form = affine_of(f, operand(f, cond, side));
        *found = (loop_count){.tested = operand(f, cond, side),
                              operand(f, cond, 1 - side),
                              form.offset,
                              side ? mirrored_comparison(test) : test};
        if (form.scale == 1 && read_counter(f, loop, form.var, &found->counter) &&
            leads_to_bound(found->test, found->counter.step) && is_invariant(f, found->bound, loop))
            return true;
    }
    return false;
}

bool stops_at_bound(const loop_count *c)
{
    const stil_role relation = signed_comparison(c->test);
    return relation != STIL_ROLE_LE && relation != STIL_ROLE_GE;
}

/* How far a value lies along the counter's way, from the last place where that wraps. */
static uint64_t way_to(const loop_count *c, uint64_t value)
{
    const unsigned width = width_of(c->bound->type);
    value += is_unsigned_comparison(c->test) ? 0 : UINT64_C(1) << (width - 1);
    return (c->counter.step < 0 ? ~value : value) & UINT64_MAX >> (64 - width);
}

bool may_overshoot(const loop_count *c, stil_interval bound)
{
    const uint64_t end = UINT64_MAX >> (64 - width_of(c->bound->type));
    const uint64_t beyond = stride_of(c) - stops_at_bound(c);
    if (c->test == STIL_ROLE_UNEQUAL ||
        (is_unsigned_comparison(c->test) && bound.low < 0 && bound.high >= 0))
        return beyond > 0;
    return way_to(c, (uint64_t)(c->counter.step > 0 ? bound.high : bound.low)) > end - beyond;
}

bool known_trips(const loop_count *c, uint64_t *trips)
{
    if (c->counter.start->kind != NODE_LITERAL || c->bound->kind != NODE_LITERAL)
        return false;
    const uint64_t from = way_to(c, c->counter.start->bits + (uint64_t)c->lead),
                   to = way_to(c, c->bound->bits), stride = stride_of(c);
    const uint64_t distance = (to - from) & UINT64_MAX >> (64 - width_of(c->bound->type));
    if (c->test == STIL_ROLE_UNEQUAL) {
        *trips = distance / stride;
        return distance % stride == 0;
    }
    if (from > to || (from == to && stops_at_bound(c))) {
        *trips = 0;
        return true;
    }
    const wide count = (wide)((distance - stops_at_bound(c)) / stride) + 1;
    *trips = (uint64_t)count;
    return from + count * stride < (wide)1 << width_of(c->bound->type);
}

/* ---- The public face ---- */

static const node *loop_in_body(const stil_stmt *stmt)
{
    const node *n = has_tag(stmt, NODE_WHILE) ? (const node *)stmt : NULL;
    return n && n->attached && !func_of(n)->is_claimed ? n : NULL;
}

stil_var *stil_step_of(const stil_stmt *stmt, const stil_var *var)
{
    const node *loop = loop_in_body(stmt);
    counter c;
    if (!loop || stil_node_kind_of(var) != STIL_NODE_VAR || func_of(var) != func_of(loop) ||
        !read_counter(func_of(loop), loop, var_node(var), &c))
        return NULL;
    const uint64_t bits = c.phi->type == STIL_TYPE_I32 ? (uint32_t)c.step : (uint64_t)c.step;
    return (stil_var *)(c.gain ? c.gain : small_literal(func_of(loop), c.phi->type, bits));
}

bool stil_count_loop(const stil_stmt *stmt, stil_loop_count *count)
{
    const node *loop = loop_in_body(stmt);
    loop_count c;
    if (!loop || !read_loop_count(func_of(loop), loop, &c))
        return false;
    stil_loop_count found = {.counter = (stil_var *)c.counter.phi,
                             .start = (stil_var *)c.counter.start,
                             .bound = (stil_var *)c.bound,
                             .step = c.counter.step,
                             .lead = c.lead,
                             .test = c.test};
    found.has_trips = known_trips(&c, &found.trips);
    found.trips = found.has_trips ? found.trips : 0;
    const stil_interval bound = c.bound->kind == NODE_LITERAL
                                    ? (stil_interval){integer_in(c.bound), integer_in(c.bound)}
                                    : full_range(c.bound->type);
    found.may_overshoot = !found.has_trips && may_overshoot(&c, bound);
    if (count)
        *count = found;
    return true;
}
