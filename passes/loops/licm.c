/* licm.c - moves loop-invariant code out of its loop, and out of as many others as it can.
 *
 * Code moves only from blocks that run on every round, so that rarely run code never comes to run
 * more often.  What may trap moves only if it is the first thing that the loop would do.
 *
 * `licm` takes all memory for one place.  `hoist-loads` is the same pass with the analysis of
 * memory.
 */
#include "il/analysis/effects.h"
#include "il/analysis/memory/extents.h"
#include "il/edit/assign.h"
#include "passes/memory/certainty.h"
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
    const memory_map *memory; /* for `hoist-loads`, as is the next */
    const bool *is_certain;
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

static bool may_change_in(const hoister *h, const node *a, uint32_t loop)
{
    EACH_ACCESS_OF (read, h->memory, a)
        if (may_be_written_in(h->memory, read, loop))
            return true;
    return false;
}

/* The least depth, from `least` on, at which a read of memory finds the same. */
static uint32_t read_depth(const hoister *h, const node *a, uint32_t loop, uint32_t least)
{
    enum { MOST_LOOPS = 8 };
    const forest_node *tree = h->nest->tree.at;
    for (int i = 0; h->memory && i < MOST_LOOPS && tree[loop].depth > least; i++) {
        if (may_change_in(h, a, loop))
            break;
        loop = tree[loop].parent;
    }
    return larger(least, h->facts[loop].read_floor);
}

/* The least depth at which the assignment has its operands, and reads the same. */
static uint32_t least_depth(const hoister *h, const node *a, uint32_t loop, stil_traits effects)
{
    const loop_facts *facts = &h->facts[loop];
    const forest *tree = &h->nest->tree;
    uint32_t depth = facts->floor;
    for (uint32_t i = 0; i < num_operands(a) && depth < tree->at[loop].depth; i++) {
        const node *def = def_of(h->f, operand(h->f, a, i));
        if (def)
            depth = larger(
                depth, tree->at[forest_common(tree, loop,
                                              loop_of_block(h->nest, block_at(h->f, def->parent)))]
                           .depth);
    }
    if (effects & STIL_READS)
        return has_local(a) ? larger(depth, facts->local_floor) : read_depth(h, a, loop, depth);
    return depth;
}

/* Out of how many loops an assignment that may trap can move.  A bad access must not be added. */
static uint32_t loops_to_leave(const hoister *h, const node *a, bool comes_first)
{
    if (!h->memory || has_own_trap(h->f, a))
        return comes_first;
    EACH_ACCESS_OF (read, h->memory, a)
        if (!can_be_added(read))
            return h->is_certain[read - h->memory->accesses.at] || comes_first;
    return UINT32_MAX;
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
        /* To make a claim that the program did not is as bad as to add a trap. */
        effects |= (effects & STIL_READS) && region_of(h->f, a) ? STIL_MAY_TRAP : 0;
        uint32_t depth =
            effects & (STIL_WRITES | STIL_PINNED) ? own_depth : least_depth(h, a, loop, effects);
        if ((effects & STIL_MAY_TRAP) && own_depth - depth > loops_to_leave(h, a, comes_first))
            depth = own_depth - loops_to_leave(h, a, comes_first);
        if (depth == own_depth) {
            comes_first &= !(effects & STIL_WRITES) && !has_own_trap(h->f, a);
            continue;
        }
        uint32_t left = forest_at_depth(&nest->tree, loop, depth + 1);
        place_assign(h->f, numbered_block(nest->d, nest->spans.at[left].head - 1), NULL, a);
        changed = true;
    }
    return changed;
}

static bool hoist(stil_func *f, bool knows_memory)
{
    hoister h = {.f = f, .nest = loops_of(f)};
    if (!h.nest || h.nest->spans.count == 1)
        return false;
    h.memory = knows_memory ? memory_of(f) : NULL;
    bool *is_certain = h.memory ? find_certain_accesses(h.memory) : NULL;
    h.is_certain = is_certain;
    h.facts = heap_zeroed(heap_of(f), h.nest->spans.count, sizeof *h.facts);
    bool changed = false;
    if (!heap_exhausted(heap_of(f))) {
        survey_blocks(&h);
        survey_loops(&h);
        for (uint32_t i = 0; i < num_blocks(h.nest->d); i++)
            if (runs_each_round(&h, i))
                changed |= hoist_from(&h, i);
    }
    heap_free(heap_of(f), h.facts);
    heap_free(heap_of(f), is_certain);
    return changed;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    find_effects(f->symbol.module);
    return hoist(f, false);
}

static bool run_with_memory(stil_func *f, void *user)
{
    (void)user;
    return may_do(f, STIL_READS | STIL_MAY_TRAP) && hoist(f, may_do(f, STIL_READS));
}

const stil_pass licm_pass = {.name = "licm",
                             .summary = "move what a loop does not change out of it",
                             .invalidates = CHANGES_CODE,
                             .run_func = run,
                             .concurrent = true};

const stil_pass hoist_loads_pass = {.name = "hoist-loads",
                                    .summary =
                                        "like licm, and move loads past stores to other places",
                                    .invalidates = CHANGES_CODE,
                                    .run_func = run_with_memory,
                                    .concurrent = true};
