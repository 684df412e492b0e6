/* liveness.c - telling users whether a var is live where a block begins or ends.
 *
 * The life of a var is traced when someone first asks about it.
 */
#include <stil/analysis.h>

#include "il/analysis/cache.h"
#include "il/analysis/lives.h"
#include "il/handle.h"

typedef struct {
    lives lives;
    range_list *traced; /* by the number of a life; empty until it has been traced */
} liveness;

static bool compute(stil_func *f, void *result)
{
    liveness *known = result;
    if (!start_lives(&known->lives, heap_of(f), f))
        return false;
    describe_statements(&known->lives, NULL);
    known->traced = heap_zeroed(heap_of(f), known->lives.all.count, sizeof *known->traced);
    return !heap_exhausted(heap_of(f));
}

static void release(heap *h, void *result)
{
    liveness *known = result;
    free_lives(&known->lives);
    heap_free(h, known->traced);
}

static bool is_live(const stil_var *var, const stil_block *handle, bool at_end)
{
    stil_func *f = stil_func_of(var);
    const block *b = (const block *)handle;
    const analysis kind = {STIL_LIVENESS, sizeof(liveness), compute, release};
    liveness *known = f == stil_func_of(handle) ? analysis_of(f, &kind) : NULL;
    if (!known || !b->node.reachable)
        return false;
    lives *l = &known->lives;
    const uint32_t number = life_number(l, ref_of(var_node(var))), where = block_number(l, b);
    /* A phi is written at the start of its block, but does not come into it from before. */
    if (!number || !where || (!at_end && l->all.at[number].home == where))
        return false;
    if (!known->traced[number].count)
        known->traced[number] = trace_life(l, number);
    const live_range whole = l->blocks.at[where].range;
    const uint32_t position = at_end ? whole.to - 1 : whole.from;
    return meets_range(l, known->traced[number], (live_range){position, position + 1});
}

bool stil_is_live_in(const stil_var *var, const stil_block *b)
{
    return is_live(var, b, false);
}

bool stil_is_live_out(const stil_var *var, const stil_block *b)
{
    return is_live(var, b, true);
}
