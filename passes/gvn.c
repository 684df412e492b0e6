/* gvn.c - replacing an assignment by an equal one that dominates it.
 *
 * Blocks are taken in a preorder of the dominator tree, so an entry of the table that does not
 * dominate the block in hand never will again.  A read is equal to another only in the same
 * *epoch*: a number that changes at each write, and where paths of different epochs meet.  Locals
 * have epochs of their own, since nothing but a SET changes one.
 */
#include "il/analysis/loops.h"
#include "passes/passes.h"

/* Each is the ref of the write or the join that began it. */
typedef struct {
    ref memory, locals;
} epochs;

typedef struct {
    ref assign, epoch;
    uint32_t hash, block;
} entry;

typedef struct {
    stil_func *f;
    const loop_nest *nest;
    epochs *at_start, *at_end; /* by block number */
    entry *table;
    size_t mask;
    uint64_t scale; /* from refs to slots, times 65536 */
    bool changed;
} numberer;

static void note_write(const stil_func *f, epochs *now, const node *a)
{
    if (a->kind == NODE_SET_LOCAL)
        now->locals = ref_of(a);
    else if (effects_of(f, a) & STIL_WRITES)
        now->memory = ref_of(a);
}

/* Leaves in `at_end` the last writes of each block itself, and returns the number of assignments.
 */
static size_t find_writes(numberer *n, epochs *in_loop)
{
    size_t count = 0;
    for (uint32_t i = 0; i < num_blocks(n->nest->d); i++) {
        const block *b = numbered_block(n->nest->d, i);
        EACH_NODE (phi, n->f, b->phis)
            count++;
        EACH_NODE (a, n->f, b->node.first) {
            note_write(n->f, &n->at_end[i], a);
            count++;
        }
        in_loop[n->nest->of_block.at[i]].memory |= n->at_end[i].memory;
        in_loop[n->nest->of_block.at[i]].locals |= n->at_end[i].locals;
    }
    for (uint32_t loop = n->nest->spans.count; loop-- > 1;) {
        in_loop[n->nest->tree.at[loop].parent].memory |= in_loop[loop].memory;
        in_loop[n->nest->tree.at[loop].parent].locals |= in_loop[loop].locals;
    }
    return count;
}

static void find_epochs(numberer *n, const epochs *in_loop)
{
    const dominators *d = n->nest->d;
    for (uint32_t i = 1; i < num_blocks(d); i++) {
        const block *b = numbered_block(d, i);
        uint32_t loop = n->nest->of_block.at[i];
        bool is_head = n->nest->spans.at[loop].head == i;
        epochs start =
            n->at_end[is_head ? i - 1 : number_of(&d->order, block_at(n->f, preds_of(b)[0]))];
        epochs differs = is_head ? in_loop[loop] : (epochs){0};
        for (uint32_t k = 1; !is_head && k < b->num_preds; k++) {
            epochs other = n->at_end[number_of(&d->order, block_at(n->f, preds_of(b)[k]))];
            differs.memory |= other.memory != start.memory;
            differs.locals |= other.locals != start.locals;
        }
        start = (epochs){differs.memory ? ref_of(b) : start.memory,
                         differs.locals ? ref_of(b) : start.locals};
        n->at_start[i] = start;
        n->at_end[i].memory = n->at_end[i].memory ? n->at_end[i].memory : start.memory;
        n->at_end[i].locals = n->at_end[i].locals ? n->at_end[i].locals : start.locals;
    }
}

static bool has_retired_result(const stil_func *f, const node *a)
{
    for (uint32_t i = 0; i < num_results(a); i++)
        if (result(f, a, i)->retired)
            return true;
    return false;
}

static ref newest_operand(const stil_func *f, const node *a)
{
    ref newest = 0;
    for (uint32_t i = 0; i < num_operands(a); i++)
        newest = ref_of(operand(f, a, i)) > newest ? ref_of(operand(f, a, i)) : newest;
    return newest;
}

static void number(numberer *n, node *a, uint32_t in_block, ref epoch)
{
    const stil_func *f = n->f;
    if (has_retired_result(f, a))
        return;
    uint64_t hash = hash_mix(hash_rhs(f, a), epoch), near = newest_operand(f, a) * n->scale >> 16;
    entry own = {ref_of(a), epoch, (uint32_t)hash, in_block}, *found;
    for (uint64_t i = 0; (found = &n->table[slot_to_try(near, hash, i) & n->mask])->assign; i++)
        if (found->hash == own.hash && found->epoch == epoch &&
            same_rhs(f, node_at(f, found->assign), a))
            break;
    if (!found->assign || !dominates(n->nest->d, found->block, in_block)) {
        *found = own;
        return;
    }
    for (uint32_t i = 0; i < num_results(a); i++)
        replace_result(f, a, i, result(f, node_at(f, found->assign), i));
    erase_assign(f, a);
    n->changed = true;
}

static void number_block(numberer *n, uint32_t in_block)
{
    const block *b = numbered_block(n->nest->d, in_block);
    epochs now = n->at_start[in_block];
    EACH_NODE (phi, n->f, b->phis)
        number(n, phi, in_block, 0);
    EACH_NODE (a, n->f, b->node.first) {
        stil_traits effects = effects_of(n->f, a);
        if (effects & STIL_WRITES)
            note_write(n->f, &now, a);
        else if (!(effects & STIL_PINNED))
            number(n, a, in_block,
                   !(effects & STIL_READS) ? 0
                   : has_local(a)          ? now.locals
                                           : now.memory);
    }
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    heap *h = heap_of(f);
    find_effects(f->symbol.module);
    numberer n = {.f = f, .nest = loops_of(f)};
    size_t blocks = n.nest ? num_blocks(n.nest->d) : 0;
    n.at_start = n.nest ? heap_zeroed(h, 2 * blocks + n.nest->spans.count, sizeof(epochs)) : NULL;
    if (!n.at_start)
        return false;
    n.at_end = n.at_start + blocks;
    size_t count = find_writes(&n, n.at_end + blocks);
    find_epochs(&n, n.at_end + blocks);
    for (n.mask = 7; n.mask < count + count / 2;)
        n.mask = n.mask * 2 + 1;
    n.scale = ((uint64_t)n.mask << 16) / f->next_ref;
    n.table = heap_zeroed(h, n.mask + 1, sizeof *n.table);
    for (uint32_t rank = 0; n.table && rank < blocks; rank++)
        number_block(&n, n.nest->d->by_rank.at[rank]);
    heap_free(h, n.table);
    heap_free(h, n.at_start);
    if (n.changed)
        remove_all_redundant_phis(f);
    return n.changed;
}

const stil_pass gvn_pass = {.name = "gvn",
                            .summary = "reuse values that have been computed or read already",
                            .invalidates = CHANGES_CODE,
                            .run_func = run};
