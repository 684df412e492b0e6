/* certainty.c - which accesses a loop is sure to make.
 *
 * In tree order, control must come to a block if no earlier block of the loop leads past it, ends
 * the function, may trap, or lies in an inner loop, which might not end.
 */
#include "passes/memory/certainty.h"

#include "il/tree.h"

#define NOWHERE UINT32_MAX

static uint32_t farthest_successor(const memory_map *m, uint32_t number)
{
    const stil_func *f = m->f;
    const block *b = numbered_block(m->nest->d, number);
    const node *branch = falls_through(b) ? branch_of(f, b) : NULL;
    const block *to =
        branch && !b->jump ? first_block(f, last_arm(f, branch)) : block_or_null(f, b->jump);
    const uint32_t next = to ? number_of(&m->nest->d->order, to) : 0;
    return next > number ? next : NOWHERE;
}

bool *find_certain_accesses(const memory_map *m)
{
    const loop_nest *nest = m->nest;
    bool *is_certain = heap_zeroed(heap_of(m->f), m->accesses.count, sizeof *is_certain);
    uint32_t farthest = NOWHERE;
    for (uint32_t i = 1; is_certain && i < num_blocks(nest->d); i++) {
        if (nest->spans.at[nest->of_block.at[i]].head == i)
            farthest = i;
        else if (nest->of_block.at[i] != nest->of_block.at[i - 1])
            farthest = NOWHERE;
        EACH_ACCESS_IN (x, m, i, i) {
            farthest = x->traps ? NOWHERE : farthest;
            is_certain[x - m->accesses.at] = farthest <= i;
        }
        if (farthest != NOWHERE && farthest_successor(m, i) > farthest)
            farthest = farthest_successor(m, i);
    }
    return is_certain;
}
