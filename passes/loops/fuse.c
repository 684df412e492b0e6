/* fuse.c - making one loop of two in a row that count alike. */
#include "passes/loops/fuse.h"

#include "il/analysis/effects.h"
#include "il/edit/assign.h"
#include "il/edit/clone.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "passes/loops/nests.h"
#include "passes/loops/shape.h"

static bool count_alike(const loop_count *a, const loop_count *b)
{
    return a->counter.start == b->counter.start && a->counter.step == b->counter.step &&
           a->bound == b->bound && a->lead == b->lead && a->test == b->test;
}

typedef struct {
    const node *loop;
    bool is_used;
} use_finder;

static void find_use(const stil_func *f, ref *slot, void *with)
{
    use_finder *finder = with;
    finder->is_used |= !is_invariant(f, var_in(f, slot), finder->loop);
}

/* What stands between the two will go before both. */
static const char *why_not_adjacent(const stil_func *f, const node *first, const node *second)
{
    use_finder finder = {first, false};
    for (const node *n = next_of(f, first); !n || n != second; n = next_of(f, n)) {
        if (!n || n->kind != NODE_BLOCK)
            return "the second loop does not follow the first";
        EACH_NODE (a, f, n->first) {
            if (effects_of(f, a) & (STIL_EFFECTS | STIL_PINNED))
                return "the code between the loops does more than compute";
            EACH_SLOT (slot, a)
                find_use(f, slot, &finder);
        }
    }
    each_use_in(f, run_of(f, second), find_use, &finder);
    return finder.is_used ? "the second loop, or the code before it, uses a result of the first"
                          : NULL;
}

const char *why_not_fused(stil_func *f, node *first, node *second)
{
    counted_nest one, other;
    const char *why = read_nest(f, first, 1, &one);
    if (why || (why = read_nest(f, second, 1, &other)) ||
        (why = why_not_adjacent(f, first, second)))
        return why;
    if (!count_alike(one.counts, other.counts))
        return "the loops differ in their starts, steps, tests or bounds";
    const loop_survey a = survey_loop(f, first), b = survey_loop(f, second);
    if (a.sets_local || b.sets_local)
        return WRITES_LOCAL;
    /* An inner loop might not end, and a read may be good only if the first loop does not trap. */
    if ((a.traps && (b.traps || b.reads || b.writes || b.has_inner_loop)) ||
        (b.traps && (a.writes || a.has_inner_loop)))
        return "a loop may trap, and would do so after other rounds of the other";
    return why_not_interleaved(f, &one, &other);
}

static void forward_to_copy(node *var, void *copies)
{
    if (copy_of(copies, var) != var)
        forward_var(var, copy_of(copies, var));
}

static void take_in(cloner *c, node *first, node *second)
{
    stil_func *f = c->to;
    loop_count one, other;
    if (!read_loop_count(f, first, &one) || !read_loop_count(f, second, &other) ||
        !join_back_edges(f, first) || !join_back_edges(f, second))
        return;
    const block *head = loop_head(f, second);
    EACH_NODE (phi, f, head->phis)
        map_node(c, phi,
                 phi == other.counter.phi ? one.counter.phi
                                          : add_loop_phi(f, first, start_of(f, second, phi), phi));
    if (heap_exhausted(heap_of(f)) ||
        !copy_into(c, run_of(f, &head->node), loop_head(f, first), NULL) ||
        !copy_into(c, run_of(f, last_arm(f, second)), latch_of(f, first), NULL))
        return;
    EACH_NODE (phi, f, head->phis)
        if (phi != other.counter.phi)
            set_next(f, first, copy_of(c, phi), copy_of(c, next_value_of(f, second, phi)));
    each_var_in(f, run_of(f, second), forward_to_copy, c);
}

void fuse_loops(stil_func *f, node *first, node *second)
{
    for (const node *b = next_of(f, first); b->kind == NODE_BLOCK; b = next_of(f, b))
        while (b->first)
            place_assign(f, block_before(f, first), NULL, node_at(f, b->first));
    cloner c = {f, f, {0}};
    take_in(&c, first, second);
    free_cloner(&c);
    if (heap_exhausted(heap_of(f)))
        return;
    stil_annotate(first, INDEPENDENT_KEY, NULL); /* it said nothing of the second's rounds */
    erase_stmt(f, second);
    settle_edges(f);
}
