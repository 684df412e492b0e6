/* gvn.c - replaces an assignment by an equal one that dominates it.
 *
 * Assignments go into a hash table, in a preorder of the dominator tree.  So once an entry does not
 * dominate the current block, it dominates no later one either.  Two reads are equal only in the
 * same *epoch*: a number that changes at each write, and where paths of different epochs meet.
 * Locals have epochs of their own, since nothing but a SET changes one.
 */
#include "builders/ssa/redundant_phis.h"
#include "il/analysis/effects.h"
#include "il/analysis/loops.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/func.h"
#include "il/tree.h"
#include "passes/freedoms.h"
#include "passes/stock.h"

/* Each is the ref of the write or the join that began it. */
typedef struct {
    ref memory, locals;
} epochs;

typedef struct {
    ref assign;
    uint32_t hash;
} entry;

typedef struct {
    stil_func *f;
    const dominators *d;
    entry *table;
    size_t mask;
    bool changed;

    /* These are made at the first read. */
    const loop_nest *nest;
    epochs *at_start, *at_end; /* by block number */
    ref *epoch_of;             /* by the ref of a read */
} numberer;

static void note_write(const stil_func *f, epochs *now, const node *a)
{
    if (a->kind == NODE_SET_LOCAL)
        now->locals = ref_of(a);
    else if (effects_of(f, a) & STIL_WRITES)
        now->memory = ref_of(a);
}

/* Leaves in `at_end` the last writes of each block itself. */
static void find_writes(numberer *n, epochs *in_loop)
{
    for (uint32_t i = 0; i < num_blocks(n->nest->d); i++) {
        const block *b = numbered_block(n->nest->d, i);
        EACH_NODE (a, n->f, b->node.first)
            note_write(n->f, &n->at_end[i], a);
        in_loop[n->nest->of_block.at[i]].memory |= n->at_end[i].memory;
        in_loop[n->nest->of_block.at[i]].locals |= n->at_end[i].locals;
    }
    for (uint32_t loop = n->nest->spans.count; loop-- > 1;) {
        in_loop[n->nest->tree.at[loop].parent].memory |= in_loop[loop].memory;
        in_loop[n->nest->tree.at[loop].parent].locals |= in_loop[loop].locals;
    }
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

static bool study_writes(numberer *n)
{
    heap *h = heap_of(n->f);
    size_t blocks = num_blocks(n->d);
    n->nest = loops_of(n->f);
    n->epoch_of = heap_zeroed(h, n->f->next_ref, sizeof(ref));
    n->at_start =
        n->nest ? heap_zeroed(h, 2 * blocks + n->nest->spans.count, sizeof(epochs)) : NULL;
    if (!n->at_start || !n->epoch_of)
        return false;
    n->at_end = n->at_start + blocks;
    find_writes(n, n->at_end + blocks);
    find_epochs(n, n->at_end + blocks);
    return true;
}

static bool has_retired_result(const stil_func *f, const node *a)
{
    for (uint32_t i = 0; i < num_results(a); i++)
        if (result(f, a, i)->retired)
            return true;
    return false;
}

/* Whether its results may be specialised to other types than those of an equal assignment.  What is
 * read from a variable, or taken from one, has the type of that. */
static bool may_specialize_apart(const stil_func *f, const node *a)
{
    if (a->kind == NODE_GET_LOCAL || a->kind == NODE_GET_GLOBAL ||
        (a->kind == NODE_ELEMENT && operand(f, a, 0)->kind != NODE_LITERAL))
        return false;
    for (uint32_t i = 0; i < num_results(a); i++)
        if (type_of(f, result(f, a, i))->is_unsettled)
            return true;
    return false;
}

static bool is_same(const numberer *n, const node *a, ref other, ref epoch)
{
    return (!n->epoch_of || n->epoch_of[other] == epoch) && same_rhs(n->f, node_at(n->f, other), a);
}

/* Returns false if the equal assignment cannot serve. */
static bool replace_by(numberer *n, node *a, const node *equal)
{
    const stil_func *f = n->f;
    const block_order *order = &n->d->order;
    if (has_retired_result(f, equal) || may_specialize_apart(f, a) ||
        (f->has_annotations && is_freer(f, equal, a)) ||
        !dominates(n->d, number_of(order, block_at(f, equal->parent)),
                   number_of(order, block_at(f, a->parent))))
        return false;
    for (uint32_t i = 0; i < num_results(a); i++)
        replace_result(f, a, i, result(f, equal, i));
    erase_assign(f, a);
    return n->changed = true;
}

static inline void number(numberer *n, node *a, ref epoch)
{
    const stil_func *f = n->f;
    uint64_t hash;
    ref newest = 0;
    if (a->kind == NODE_OP && a->arity == 2) {
        var_in(f, &a->operands[0]);
        var_in(f, &a->operands[1]);
        ref x = a->operands[0], y = a->operands[1];
        newest = x > y ? x : y;
        hash = hash_mix((uint64_t)a->op << 48 | (x ^ y), (uint64_t)(newest + epoch) << 24);
    } else {
        hash = hash_mix(hash_rhs(f, a), epoch);
        EACH_SLOT (slot, a)
            newest = *slot > newest ? *slot : newest;
    }
    entry *found;
    for (uint64_t i = 0; (found = &n->table[slot_to_try(newest, hash, i) & n->mask])->assign; i++)
        if (found->hash == (uint32_t)hash && is_same(n, a, found->assign, epoch))
            break;
    if (!found->assign || !replace_by(n, a, node_at(f, found->assign)))
        *found = (entry){ref_of(a), (uint32_t)hash};
}

/* A phi that is the only user of an operand has no equal. */
static bool may_have_equal(const stil_func *f, const node *phi)
{
    return operand(f, phi, 0)->uses > 1 && operand(f, phi, num_operands(phi) - 1)->uses > 1;
}

static void number_read(numberer *n, node *a, uint32_t in_block, epochs written)
{
    if (!n->at_end && (heap_exhausted(heap_of(n->f)) || !study_writes(n)))
        return;
    epochs start = n->at_start[in_block];
    n->epoch_of[ref_of(a)] = has_local(a) ? (written.locals ? written.locals : start.locals)
                                          : (written.memory ? written.memory : start.memory);
    number(n, a, n->epoch_of[ref_of(a)]);
}

static void number_block(numberer *n, uint32_t in_block)
{
    const stil_func *f = n->f;
    const block *b = numbered_block(n->d, in_block);
    prefetch_pages_on(b, AHEAD);
    epochs written = {0}; /* in this block, so far */
    EACH_NODE (phi, f, b->phis)
        if (may_have_equal(f, phi))
            number(n, phi, 0);
    EACH_NODE (a, f, b->node.first) {
        stil_traits effects = effects_of(f, a);
        if (!(effects & (STIL_READS | STIL_WRITES | STIL_PINNED)))
            number(n, a, 0);
        else if (effects & STIL_WRITES)
            note_write(f, &written, a);
        else if (!(effects & STIL_PINNED))
            number_read(n, a, in_block, written);
    }
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    heap *h = heap_of(f);
    find_effects(f->symbol.module);
    numberer n = {f, dominators_of(f), .mask = 7};
    while (n.mask < f->next_ref)
        n.mask = n.mask * 2 + 1;
    n.table = n.d ? heap_zeroed(h, n.mask + 1, sizeof *n.table) : NULL;
    for (uint32_t rank = 0; n.table && rank < num_blocks(n.d); rank++)
        number_block(&n, n.d->by_rank.at[rank]);
    heap_free(h, n.table);
    heap_free(h, n.at_start);
    heap_free(h, n.epoch_of);
    if (n.changed)
        remove_all_redundant_phis(f);
    return n.changed;
}

const stil_pass gvn_pass = {.name = "gvn",
                            .summary = "reuse values that have been computed or read already",
                            .invalidates = CHANGES_CODE,
                            .run_func = run,
                            .concurrent = true};
