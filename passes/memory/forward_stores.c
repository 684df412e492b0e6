/* forward_stores.c - gives a load the value that was last stored in its bytes, or loaded from them.
 *
 * Two reads of the same bytes that see the same write are equal, if the first dominates the second.
 */
#include "il/analysis/effects.h"
#include "il/analysis/memory/accesses.h"
#include "il/edit/assign.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/tree.h"
#include "passes/freedoms.h"
#include "passes/memory/contents.h"
#include "passes/stock.h"

typedef struct {
    const memory_access *read;
    sighting seen;
} earlier_read;

typedef struct {
    stil_func *f;
    const memory_map *m;
    earlier_read *table;
    size_t mask;
} forwarder;

static bool gives_all_of(const stil_func *f, const memory_access *store, const memory_access *load)
{
    return store && store->is_plain && covers(store, load) && can_read_from(f, store, load);
}

static bool take_from_store(const forwarder *w, const memory_access *load,
                            const memory_access *store)
{
    if (!gives_all_of(w->f, store, load))
        return false;
    const spot at = spot_before(w->f, node_at(w->f, load->assign));
    replace_load(w->f, load, read_from(at, moved_var(w->f, store), store, load));
    return true;
}

/* Where each way into a join has stored a value, a phi has them all. */
static bool take_from_arms(const forwarder *w, const memory_access *load, uint32_t number)
{
    enum { MOST_ARMS = 4 };
    stil_func *f = w->f;
    const dominators *d = w->m->nest->d;
    block *join = numbered_block(d, number);
    const memory_access *stores[MOST_ARMS];
    const uint32_t count = join->num_preds;
    if (count > MOST_ARMS || load->settled > d->order.tree.at[number].parent + 1)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t pred = number_of(&d->order, block_at(f, preds_of(join)[i]));
        stores[i] = pred < number ? write_seen_from(w->m, load, pred).write : NULL;
        if (!gives_all_of(f, stores[i], load))
            return false;
    }
    const node *a = node_at(f, load->assign);
    node *phi = insert_phi(f, join, type_of(f, a), a);
    for (uint32_t i = 0; phi && i < count; i++) {
        const spot at = {f, block_at(f, preds_of(join)[i]), NULL, a};
        set_operand(f, phi, i, read_from(at, moved_var(f, stores[i]), stores[i], load));
    }
    replace_load(f, load, phi);
    return true;
}

static bool is_same_read(const stil_func *f, earlier_read first, earlier_read second)
{
    const node *a = node_at(f, first.read->assign), *b = node_at(f, second.read->assign);
    if (first.seen.write != second.seen.write || first.seen.join != second.seen.join)
        return false;
    return first.read->is_plain
               ? a->kind == b->kind && a->op == b->op && covers(first.read, second.read)
               : same_rhs(f, a, b) && !is_freer(f, a, b);
}

static bool take_from_read(const forwarder *w, earlier_read own)
{
    const stil_func *f = w->f;
    const memory_access *x = own.read;
    node *a = node_at(f, x->assign);
    const uint64_t place =
        x->is_plain ? hash_mix(hash_mix((uint64_t)x->base << 32 | x->index, (uint64_t)x->offset),
                               x->base ? 0 : ((const symbol *)x->object)->id)
                    : hash_rhs(f, a);
    const uint64_t hash =
        hash_mix(hash_mix(place, own.seen.join), own.seen.write ? own.seen.write->assign : 0);
    earlier_read *found;
    for (uint64_t i = 0; (found = &w->table[slot_to_try(hash, hash, i) & w->mask])->read; i++)
        if (is_same_read(f, *found, own))
            break;
    if (!found->read || !dominates(w->m->nest->d, found->read->block, x->block)) {
        *found = own;
        return false;
    }
    replace_load(w->f, x, node_at(f, found->read->assign));
    return true;
}

/* Whether the access is all that its assignment does, and gives one value. */
static bool is_lone_read(const forwarder *w, const memory_access *x)
{
    const node *a = node_at(w->f, x->assign);
    unsigned count = 0;
    EACH_ACCESS_OF (other, w->m, a)
        count++;
    return x->reads && !x->writes && count == 1 && a->type && !a->retired &&
           !type_of(w->f, a)->is_unsettled && !(effects_of(w->f, a) & STIL_PINNED);
}

static bool forward_to(const forwarder *w, const memory_access *x)
{
    const sighting seen = write_seen_by(w->m, x);
    if (x->is_plain && (seen.write ? take_from_store(w, x, seen.write)
                                   : seen.join && take_from_arms(w, x, seen.join)))
        return true;
    return take_from_read(w, (earlier_read){x, seen});
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    forwarder w = {f, may_do(f, STIL_READS) ? memory_of(f) : NULL, .mask = 7};
    if (!w.m)
        return false;
    while (w.mask < 2 * (size_t)w.m->accesses.count)
        w.mask = w.mask * 2 + 1;
    w.table = heap_zeroed(heap_of(f), w.mask + 1, sizeof *w.table);
    bool changed = false;
    const dominators *d = w.m->nest->d;
    for (uint32_t rank = 0; rank < num_blocks(d) && !heap_exhausted(heap_of(f)); rank++)
        EACH_ACCESS_IN (x, w.m, d->by_rank.at[rank], d->by_rank.at[rank])
            changed |= is_lone_read(&w, x) && forward_to(&w, x);
    heap_free(heap_of(f), w.table);
    return changed;
}

const stil_pass forward_stores_pass = {.name = "forward-stores",
                                       .summary =
                                           "replace loads by what was stored or loaded before",
                                       .invalidates = CHANGES_CODE,
                                       .run_func = run,
                                       .concurrent = true};
