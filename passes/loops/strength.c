/* strength.c - replaces a product of a loop's counter by a counter of its own, which only adds.
 *
 * What is then done to the product alone, such as adding an offset, goes into the new counter
 * too.
 */
#include "il/analysis/numbers/affine.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "passes/loops/shape.h"
#include "passes/stock.h"

enum { MOST_COUNTERS = 4 }; /* each takes a register */

/* A value that is `start` in the first round, and gains `gain` in each. */
typedef struct {
    node *var, *start, *gain;
} progression;

typedef struct {
    stil_func *f;
    const node *loop;
    progression found[MOST_COUNTERS];
    size_t count;
} reducer;

/* One shift or one address does these. */
static bool is_cheap_factor(const node *var)
{
    const uint64_t bits = var->bits;
    return var->kind == NODE_LITERAL &&
           (!(bits & (bits - 1)) || bits == 3 || bits == 5 || bits == 9);
}

static spot before_loop(const reducer *r, const node *a)
{
    return (spot){r->f, block_before(r->f, r->loop), NULL, a};
}

static bool start_progression(reducer *r, node *a, node *varying, node *factor)
{
    const affine form = affine_of(r->f, varying);
    counter c;
    if (role_of(r->f, a) != STIL_ROLE_MUL || r->count == MOST_COUNTERS || is_cheap_factor(factor) ||
        !form.var || !read_counter(r->f, r->loop, form.var, &c) ||
        !has_roles(r->f, a->type, ROLE_BIT(ADD)))
        return false;
    const spot at = before_loop(r, a);
    node *start = compute_with(at, STIL_ROLE_ADD,
                               compute_with(at, STIL_ROLE_MUL, c.start, form.scale), form.offset);
    node *gain = compute_with(at, STIL_ROLE_MUL, c.gain ? c.gain : integer(r->f, a->type, c.step),
                              form.scale);
    start = compute(at, STIL_ROLE_MUL, start, factor);
    r->found[r->count++] = (progression){a, start, compute(at, STIL_ROLE_MUL, gain, factor)};
    return true;
}

static bool extend_progression(reducer *r, node *a, unsigned side)
{
    const stil_role role = role_of(r->f, a);
    node *var = operand(r->f, a, side), *other = operand(r->f, a, 1 - side);
    const bool scales = role == STIL_ROLE_MUL || (role == STIL_ROLE_SHL && side == 0);
    if (!scales && role != STIL_ROLE_ADD && (role != STIL_ROLE_SUB || side))
        return false;
    for (progression *p = r->found; var->uses == 1 && p < r->found + r->count; p++) {
        if (p->var != var)
            continue;
        const spot at = before_loop(r, a);
        node *start =
            side ? compute(at, role, other, p->start) : compute(at, role, p->start, other);
        *p = (progression){a, start, scales ? compute(at, role, p->gain, other) : p->gain};
        return true;
    }
    return false;
}

static void look_at_assign(reducer *r, node *a)
{
    const stil_role role = role_of(r->f, a);
    if (role < STIL_ROLE_ADD || role > STIL_ROLE_SHL || a->arity != 2 || a->retired ||
        (role != STIL_ROLE_MUL && !r->count))
        return;
    for (unsigned side = 0; side < 2 && !heap_exhausted(heap_of(r->f)); side++) {
        node *other = operand(r->f, a, 1 - side);
        if (is_invariant(r->f, other, r->loop) &&
            (extend_progression(r, a, side) ||
             start_progression(r, a, operand(r->f, a, side), other)))
            return;
    }
}

static bool reduce_in(stil_func *f, node *loop)
{
    reducer r = {.f = f, .loop = loop};
    const block *head = loop_head(f, loop);
    if (head->num_preds != 2)
        return false;
    EACH_NODE (part, f, loop->first)
        EACH_NODE (stmt, f, part->first)
            EACH_NODE (a, f, stmt->kind == NODE_BLOCK ? stmt->first : 0)
                look_at_assign(&r, a);
    block *latch = block_at(f, preds_of(head)[1 - block_before(f, loop)->slot]);
    for (const progression *p = r.found; p < r.found + r.count; p++) {
        node *phi = add_loop_phi(f, loop, p->start, p->var);
        node *next = compute((spot){f, latch, NULL, p->var}, STIL_ROLE_ADD, phi, p->gain);
        if (!next)
            break;
        set_next(f, loop, phi, next);
        replace_result(f, p->var, 0, phi);
        erase_assign(f, p->var);
    }
    return r.count;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    return change_loops(f, reduce_in);
}

const stil_pass reduce_strength_pass = {.name = "reduce-strength",
                                        .summary = "replace products of a loop's counter by sums",
                                        .invalidates = CHANGES_CODE,
                                        .run_func = run,
                                        .concurrent = true};
