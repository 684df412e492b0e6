/* licm.c - moves loop-invariant code out of its loop, and out of as many others as it can.
 *
 * Code moves only from blocks that run on every round, so that rarely run code never comes to run
 * more often.  What may trap moves only if it is the first thing that the loop would do.
 */
#include "il/analysis/effects.h"
#include "il/analysis/loops.h"
#include "il/edit/assign.h"
#include "passes/stock.h"

typedef struct {
    uint32_t latch; /* the nearest block that dominates its back edges; 0 if it has none */
    bool writes;    /* to memory; a SET of a local only sets the next */
    bool sets_local;
    /* The depth out to which code can move from it: any code, a read of memory, a read of a local.
     */
    uint32_t floor, read_floor, local_floor;
} loop_facts;

typedef struct {
    stil_func *f;
    const loop_nest *nest;
    loop_facts *facts;
} hoister;

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static bool runs_each_round(const hoister *h, uint32_t number)
{
    uint32_t latch = h->facts[h->nest->of_block.at[number]].latch;
    return latch && dominates(h->nest->d, number, latch);
}

static void survey_blocks(const hoister *h)
{
    const loop_nest *nest = h->nest;
    for (uint32_t i = 0; i < num_blocks(nest->d); i++) {
        const block *b = numbered_block(nest->d, i);
        loop_facts *own = &h->facts[nest->of_block.at[i]];
        EACH_NODE (a, h->f, nest->of_block.at[i] ? b->node.first : 0)
            *(has_local(a) ? &own->sets_local : &own->writes) |=
                (effects_of(h->f, a) & STIL_WRITES) != 0;
        uint32_t to = b->jump ? number_of(&nest->d->order, block_at(h->f, b->jump)) : UINT32_MAX;
        if (to <= i) {
            uint32_t *latch = &h->facts[nest->of_block.at[to]].latch;
            *latch = *latch ? forest_common(&nest->d->order.tree, *latch, i) : i;
        }
    }
}

static void survey_loops(const hoister *h)
{
    const loop_nest *nest = h->nest;
    for (uint32_t loop = nest->spans.count; loop-- > 1;) {
        loop_facts *outer = &h->facts[nest->tree.at[loop].parent];
        outer->writes |= h->facts[loop].writes;
        outer->sets_local |= h->facts[loop].sets_local;
    }
    for (uint32_t loop = 1; loop < nest->spans.count; loop++) {
        loop_facts *own = &h->facts[loop], outer = h->facts[nest->tree.at[loop].parent];
        uint32_t depth = nest->tree.at[loop].depth;
        own->floor = runs_each_round(h, nest->spans.at[loop].head - 1) ? outer.floor : depth - 1;
        own->read_floor = own->writes ? depth : outer.read_floor;
        own->local_floor = own->sets_local ? depth : outer.local_floor;
    }
}

/* The least depth at which the assignment has its operands, and reads the same. */
static uint32_t least_depth(const hoister *h, const node *a, uint32_t loop, stil_traits effects)
{
    const loop_facts *facts = &h->facts[loop];
    const forest *tree = &h->nest->tree;
    uint32_t depth = facts->floor;
    if (effects & STIL_READS)
        depth = larger(depth, has_local(a) ? facts->local_floor : facts->read_floor);
    for (uint32_t i = 0; i < num_operands(a) && depth < tree->at[loop].depth; i++) {
        const node *def = def_of(h->f, operand(h->f, a, i));
        if (def)
            depth = larger(
                depth, tree->at[forest_common(tree, loop,
                                              loop_of_block(h->nest, block_at(h->f, def->parent)))]
                           .depth);
    }
    return depth;
}

static bool hoist_from(const hoister *h, uint32_t number)
{
    const loop_nest *nest = h->nest;
    uint32_t loop = nest->of_block.at[number], own_depth = nest->tree.at[loop].depth;
    bool changed = false, comes_first = nest->spans.at[loop].head == number;
    for (node *a = node_or_null(h->f, numbered_block(nest->d, number)->node.first), *next; a;
         a = next) {
        next = next_of(h->f, a);
        stil_traits effects = effects_of(h->f, a);
        uint32_t depth =
            effects & (STIL_WRITES | STIL_PINNED) ? own_depth : least_depth(h, a, loop, effects);
        if (effects & STIL_MAY_TRAP)
            depth = larger(depth, comes_first ? own_depth - 1 : own_depth);
        if (depth == own_depth) {
            comes_first &= !(effects & (STIL_WRITES | STIL_MAY_TRAP));
            continue;
        }
        uint32_t left = forest_at_depth(&nest->tree, loop, depth + 1);
        place_assign(h->f, numbered_block(nest->d, nest->spans.at[left].head - 1), NULL, a);
        changed = true;
    }
    return changed;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    find_effects(f->symbol.module);
    hoister h = {.f = f, .nest = loops_of(f)};
    if (!h.nest || h.nest->spans.count == 1 ||
        !(h.facts = heap_zeroed(heap_of(f), h.nest->spans.count, sizeof *h.facts)))
        return false;
    survey_blocks(&h);
    survey_loops(&h);
    bool changed = false;
    for (uint32_t i = 0; i < num_blocks(h.nest->d); i++)
        if (runs_each_round(&h, i))
            changed |= hoist_from(&h, i);
    heap_free(heap_of(f), h.facts);
    return changed;
}

const stil_pass licm_pass = {.name = "licm",
                             .summary = "move what a loop does not change out of it",
                             .invalidates = CHANGES_CODE,
                             .run_func = run,
                             .concurrent = true};
