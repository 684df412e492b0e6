/* accesses.c - whether the loop's accesses can be made for several rounds at once.
 *
 * Lanes do the first access together, and then the second.  That changes the order of two only
 * where the second, in one round, meets the first in a later round.
 */
#include <stdlib.h>

#include "il/analysis/memory/accesses.h"
#include "il/edit/stmt.h"
#include "ops/simd/loops/plan.h"

enum { MOST_ACCESSES = 200, MOST_TESTS = 48, MOST_LANES = 64 };

static node *address_in(const loop_plan *p, const memory_access *x)
{
    const node *a = node_at(p->f, x->assign);
    return is_access(p->f, a) ? operand(p->f, a, 0) : NULL;
}

static bool is_in_inner_loop(const loop_plan *p, const memory_access *x)
{
    const node *n = node_at(p->f, x->assign);
    while (n->kind != NODE_WHILE)
        n = parent_of(p->f, n);
    return n != p->loop;
}

static bool check_store(loop_plan *p, const memory_access *x)
{
    const node *a = node_at(p->f, x->assign);
    node *address = address_in(p, x);
    const var_plan *at = plan_of(p, address);
    if (at->spread == UNIFORM)
        return refuse_loop(p, a,
                           "each round stores to the same place; keep the value in a var, and "
                           "store it after the loop");
    if (is_in_inner_loop(p, x) &&
        (at->spread != LINEAR || llabs(at->stride) < x->size || !is_fixed_in_round(p, address)))
        return refuse_loop(p, a,
                           "a loop within it stores to places that other rounds may store to");
    return true;
}

/* The most lanes with which none of `second` meets a later one of `first`, so many bytes before it.
 */
static uint32_t lanes_in_order(const memory_access *first, const memory_access *second,
                               int64_t stride)
{
    const uint64_t distance = (uint64_t)second->offset - (uint64_t)first->offset;
    uint32_t lanes = 1;
    while (lanes < MOST_LANES && distance - (uint64_t)(stride * lanes) + second->size - 1 >=
                                     (uint64_t)first->size + second->size - 1)
        lanes++;
    return lanes;
}

static bool keep_order(loop_plan *p, const memory_access *first, const memory_access *second,
                       assumption made)
{
    if (!have_same_base(first, second)) {
        made.kind = KEEP_ORDER;
        return assume(p, made);
    }
    const uint32_t lanes = lanes_in_order(first, second, plan_of(p, address_in(p, first))->stride);
    p->lanes = lanes < p->lanes ? lanes : p->lanes;
    return lanes > 1 || refuse_loop(p, made.b,
                                    "each round touches what the round before has written; "
                                    "write to another array");
}

static bool check_pair(loop_plan *p, const memory_access *x, const memory_access *y)
{
    if (!(x->writes || y->writes) || overlap_of(p->f, x, y, false) == STIL_APART)
        return true;
    node *a = node_at(p->f, x->assign), *b = node_at(p->f, y->assign);
    node *first = address_in(p, x), *second = address_in(p, y);
    const assumption apart = {ARE_APART, a, b, x->size, y->size},
                     turned = {ARE_APART, b, a, y->size, x->size};
    const bool go_together = first && second && spread_of(p, first) == LINEAR &&
                             spread_of(p, second) == LINEAR &&
                             plan_of(p, first)->stride == plan_of(p, second)->stride &&
                             is_fixed_in_round(p, first) && is_fixed_in_round(p, second);
    if (go_together)
        return keep_order(p, x, y, apart) &&
               (!is_in_inner_loop(p, x) || !is_in_inner_loop(p, y) || keep_order(p, y, x, turned));
    if (have_same_base(x, y))
        return refuse_loop(p, y->writes ? b : a,
                           "two rounds may touch the same place, since its address depends on what "
                           "they compute; split that part into a loop of its own");
    return (first && second && assume(p, apart)) ||
           refuse_loop(
               p, y->writes ? b : a,
               "a store may touch what another access does, and that cannot be tested before "
               "the loop; use [noalias] or regions if it cannot");
}

/* It leaves in `lanes` the most that the distances allow. */
bool plan_accesses(loop_plan *p)
{
    const memory_map *m = memory_of(p->f);
    const memory_access *all[MOST_ACCESSES];
    uint32_t count = 0;
    if (!m)
        return false;
    EACH_PLANNED (a, p) {
        EACH_ACCESS_OF (x, m, a) {
            if (count == MOST_ACCESSES)
                return refuse_loop(p, NULL, "it has more than %d accesses; split it",
                                   MOST_ACCESSES);
            if (x->reads || x->writes)
                all[count++] = x;
        }
    }
    p->lanes = MOST_LANES;
    for (uint32_t i = 0; i < count; i++) {
        if (all[i]->writes && !check_store(p, all[i]))
            return false;
        for (uint32_t k = 0; k < i; k++)
            if (!check_pair(p, all[k], all[i]))
                return false;
        if (p->assumptions.count > MOST_TESTS)
            return refuse_loop(p, NULL,
                               "it would take more than %d tests to see that its arrays are apart; "
                               "use [noalias] or regions if they are",
                               MOST_TESTS);
    }
    return true;
}
