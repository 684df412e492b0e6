/* split.c - splitting a counted loop in two, of which the first makes a multiple of some rounds.
 *
 * The first is a copy, and makes only rounds that are sure to come.  The old loop then goes on from
 * there with its own test, so a counter that wraps does as it did.
 */
#include "passes/loops/split.h"

#include "il/edit/block.h"
#include "il/edit/clone.h"
#include "il/edit/edges.h"
#include "il/edit/stmt.h"
#include "il/notes.h"
#include "passes/control/reshape.h"
#include "passes/loops/shape.h"

const char *why_not_split(stil_func *f, node *loop)
{
    loop_count c;
    if (!read_loop_count(f, loop, &c))
        return NOT_COUNTED;
    if (!can_count_rounds(f, &c))
        return LACKS_ROLES;
    if (!has_pure_header(f, loop))
        return IMPURE_HEADER;
    return has_pinned(f, run_of(f, loop)) ? HAS_PINNED : NULL;
}

/* Has the breaks leave a new scope around the loop, so that a copy's breaks pass it too. */
static bool break_to_scope(stil_func *f, node *loop)
{
    block *join = block_at(f, loop->next), *head = loop_head(f, loop);
    if (join->num_preds == 1)
        return true;
    block *first = split_block(f, block_before(f, loop), NULL);
    block *last = first ? insert_block(f, parent_of(f, loop), &join->node, true) : NULL;
    const node *scope = last ? wrap_in(f, NODE_SCOPE, first, last) : NULL;
    if (!scope)
        return false;
    hand_over_jump(f, head, last);
    for (uint32_t i = 0; i < join->num_preds; i++)
        if (has_target(block_at(f, preds_of(join)[i])))
            set_jump_exit(f, block_at(f, preds_of(join)[i]), STIL_EXIT_BREAK, scope);
    return add_jump(f, head, last);
}

static node *end_of_first_loop(spot at, const loop_count *c, uint32_t multiple)
{
    node *groups = compute_with(at, STIL_ROLE_UDIV, count_rounds(at, c), multiple);
    node *way =
        compute_with(at, STIL_ROLE_MUL, groups, (int64_t)((uint64_t)c->counter.step * multiple));
    return way ? compute(at, STIL_ROLE_ADD, c->counter.start, way) : NULL;
}

static node *add_first_loop(cloner *c, node *loop, const loop_count *count, uint32_t multiple)
{
    stil_func *f = c->to;
    spot at = {f, block_before(f, loop), NULL, loop};
    node *end = end_of_first_loop(at, count, multiple), *first = end ? open_loop(&at) : NULL;
    if (!first)
        return NULL;
    set_name(first, name_of(loop));
    EACH_NODE (phi, f, loop_head(f, loop)->phis)
        map_node(c, phi, add_loop_phi(f, first, start_of(f, loop, phi), phi));
    node *cond = compute(at, STIL_ROLE_UNEQUAL, copy_of(c, count->counter.phi), end);
    if (!cond)
        return NULL;
    set_cond(f, first, cond);
    EACH_NODE (part, f, loop->first)
        if (!copy_into(c, run_of(f, part), latch_of(f, first), NULL))
            return NULL;
    node *twin = node_at(f, loop_head(f, first)->phis);
    EACH_NODE (phi, f, loop_head(f, loop)->phis) {
        set_next(f, first, twin, copy_of(c, next_value_of(f, loop, phi)));
        set_operand(f, phi, block_before(f, loop)->slot, twin);
        twin = next_of(f, twin);
    }
    return first;
}

node *split_loop(stil_func *f, node *loop, uint32_t multiple)
{
    loop_count count;
    cloner c = {f, f, {0}};
    node *first =
        read_loop_count(f, loop, &count) && join_back_edges(f, loop) && break_to_scope(f, loop)
            ? add_first_loop(&c, loop, &count, multiple)
            : NULL;
    free_cloner(&c);
    return first;
}
