/* keep_in_vars.c - keeps a place of memory in a var while a loop runs.
 *
 * The loop must write the place, and by one address only.  It is then loaded once, before the loop.
 * Its stores move to the ways out, unless something in the loop could see them, or a way out could
 * come to write memory that it did not write before.
 */
#include "builders/ssa/promote.h"
#include "il/analysis/effects.h"
#include "il/edit/assign.h"
#include "il/edit/locals.h"
#include "il/func.h"
#include "il/notes.h"
#include "il/tree.h"
#include "passes/memory/certainty.h"
#include "passes/memory/contents.h"
#include "passes/stock.h"

enum { MOST_BLOCKS = 200, MOST_ACCESSES = 100, MOST_PLACES = 8 }; /* of one loop */

typedef struct {
    stil_func *f;
    const memory_map *m;
    const bool *is_certain;
    bool *is_done; /* by access */
    uint32_t loop;
    loop_span span;
} keeper;

/* What a loop does to the bytes of one store. */
typedef struct {
    const memory_access *store, *load;
    bool is_there;    /* it can be loaded before the loop */
    bool is_written;  /* on each way out, or else nobody can tell */
    bool may_be_seen; /* otherwise than by its own loads */
} place;

static bool is_made_outside(const keeper *k, const node *var)
{
    const node *def = def_of(k->f, var);
    return !def || number_of(&k->m->nest->d->order, block_at(k->f, def->parent)) < k->span.head;
}

static bool have_same_region(const memory_access *a, const memory_access *b)
{
    return a->region && b->region ? strcmp(a->region, b->region) == 0 : a->region == b->region;
}

static bool is_own(const keeper *k, const place *p, const memory_access *x)
{
    const stil_func *f = k->f;
    return x->is_plain && !k->is_done[x - k->m->accesses.at] && covers(x, p->store) &&
           x->size == p->store->size && have_same_region(x, p->store) &&
           moved_var(f, x)->type == moved_var(f, p->store)->type &&
           (x->writes || can_read_from(f, p->store, x));
}

static bool study_place(const keeper *k, place *p)
{
    const bool is_transient = p->store->kind == IN_SLOT && p->store->is_private;
    p->is_there = can_be_added(p->store);
    /* To load a bool and store it again may change its byte. */
    p->is_written =
        is_transient && p->is_there && moved_var(k->f, p->store)->type != STIL_TYPE_BOOL;
    EACH_ACCESS_IN (x, k->m, k->span.head, k->span.end) {
        const bool is_certain =
            k->is_certain[x - k->m->accesses.at] && k->m->nest->of_block.at[x->block] == k->loop;
        if (is_own(k, p, x)) {
            p->load = x->reads && !p->load ? x : p->load;
            p->is_there |= is_certain;
            p->is_written |= is_certain && x->writes;
            continue;
        }
        const bool overlaps = overlap_of(k->f, p->store, x, true) != STIL_APART;
        if (overlaps && x->writes)
            return false;
        p->may_be_seen |= overlaps || (x->traps && !is_transient);
    }
    /* Without a load to copy, the var has no value until a store has given it one. */
    p->is_written &= p->load || !is_transient;
    return p->is_there && (p->load || (p->is_written && !p->may_be_seen));
}

/* Another access like `model`, at the address of `store`, which gives or takes `value`. */
static node *add_like(spot at, const node *model, const node *store, node *value)
{
    stil_rhs rhs = rhs_of(at.f, model);
    stil_var *operands[2];
    if (model->kind == NODE_OP)
        operands[rhs.num_operands++] = (stil_var *)operand(at.f, store, 0);
    if (value)
        operands[rhs.num_operands++] = (stil_var *)value;
    rhs.operands = operands;
    node *made = insert_assign(at.f, at.b, at.anchor, &rhs);
    if (made) {
        take_after(made, model);
        set_notes(made, (notes){name_of(model), value ? notes_of(model).annotations : NULL});
    }
    return made;
}

static void store_in(stil_func *f, block *b, node *anchor, const node *store, node *local)
{
    node *value = add_get(f, b, anchor, local);
    if (value)
        add_like((spot){f, b, anchor, store}, store, store, value);
}

static void store_on_ways_out(const keeper *k, const node *store, node *local)
{
    stil_func *f = k->f;
    const dominators *d = k->m->nest->d;
    block *join = block_at(f, node_at(f, k->span.stmt)->next);
    if (join->node.reachable)
        store_in(f, join, node_or_null(f, join->node.first), store, local);
    for (uint32_t i = k->span.head; i <= k->span.end; i++) {
        block *b = numbered_block(d, i);
        const uint32_t to = b->jump ? number_of(&d->order, block_at(f, b->jump)) : 0;
        if (!falls_through(b) && b->jump != ref_of(join) && (to < k->span.head || to > k->span.end))
            store_in(f, b, NULL, store, local);
    }
}

static void keep_place(const keeper *k, const place *p)
{
    stil_func *f = k->f;
    const node *store = node_at(f, p->store->assign);
    const bool keeps_stores = p->may_be_seen || !p->is_written;
    node *local = local_like(f, moved_var(f, p->load ? p->load : p->store));
    block *before = numbered_block(k->m->nest->d, k->span.head - 1);
    if (p->load)
        add_set(f, before, NULL, local,
                add_like((spot){f, before, NULL, store}, node_at(f, p->load->assign), store, NULL));
    if (!keeps_stores)
        store_on_ways_out(k, store, local);
    /* The first store goes last, since the others are compared with it. */
    EACH_ACCESS_IN (x, k->m, k->span.head, k->span.end) {
        if (x != p->store && !heap_exhausted(heap_of(f)) && is_own(k, p, x)) {
            access_local(f, x, local, p->store, keeps_stores);
            k->is_done[x - k->m->accesses.at] = true;
        }
    }
    access_local(f, p->store, local, p->store, keeps_stores);
    k->is_done[p->store - k->m->accesses.at] = true;
}

static bool keep_places(const keeper *k)
{
    const memory_map *m = k->m;
    if (k->span.end - k->span.head > MOST_BLOCKS ||
        m->blocks.at[k->span.end + 1].accesses - m->blocks.at[k->span.head].accesses >
            MOST_ACCESSES)
        return false;
    unsigned tried = 0;
    bool changed = false;
    EACH_ACCESS_IN (x, m, k->span.head, k->span.end) {
        const node *a = node_at(k->f, x->assign);
        if (!x->writes || !x->is_plain || k->is_done[x - m->accesses.at] ||
            (a->kind == NODE_OP && !is_made_outside(k, operand(k->f, a, 0))))
            continue;
        place p = {.store = x};
        if (tried++ == MOST_PLACES || heap_exhausted(heap_of(k->f)))
            break;
        if (!type_of(k->f, moved_var(k->f, x))->is_unsettled && study_place(k, &p)) {
            keep_place(k, &p);
            changed = true;
        }
    }
    return changed;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    heap *h = heap_of(f);
    const loop_nest *nest = may_do(f, STIL_WRITES) ? loops_of(f) : NULL;
    keeper k = {.f = f, .m = nest && nest->spans.count > 1 ? memory_of(f) : NULL};
    if (!k.m)
        return false;
    bool *is_certain = find_certain_accesses(k.m);
    k.is_certain = is_certain;
    k.is_done = heap_zeroed(h, k.m->accesses.count, sizeof *k.is_done);
    const ref last_kept = f->next_ref - 1;
    bool changed = false;
    for (k.loop = 1; k.loop < nest->spans.count && !heap_exhausted(h); k.loop++) {
        k.span = nest->spans.at[k.loop];
        changed |= keep_places(&k);
    }
    if (changed && !heap_exhausted(h))
        promote_locals(f, last_kept);
    heap_free(h, is_certain);
    heap_free(h, k.is_done);
    return changed;
}

const stil_pass keep_in_vars_pass = {.name = "keep-in-vars",
                                     .summary = "keep a place of memory in a var across a loop",
                                     .invalidates = CHANGES_CODE,
                                     .run_func = run,
                                     .concurrent = true};
