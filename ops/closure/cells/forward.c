/* forward.c - replaces reads of cells by the values that were written.
 *
 * It first finds the reads whose value is *known*: on every path to them, nothing else may have
 * changed the cell since it was last written or read.  Only then does it run SSA construction, with
 * a local for each cell that has such a read, so a function in which nothing is known does not
 * grow. Cells that are not private are handled in batches of 64, so that a set of them fits in one
 * word.
 */
#include "builders/ssa/construct.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/func.h"
#include "il/notes.h"
#include "il/tree.h"
#include "ops/closure/cells/cells.h"

enum { BATCH = 64, MOST_BATCHES = 16 };

typedef uint64_t cell_set;

typedef struct {
    cell_set writes; /* a shared cell's bit, or those of the cells that a closure may write */
    ref local;       /* of a cell that has a known read */
    ref seen;        /* by a known read */
    bool is_unknown; /* using it may write any cell that has leaked */
    bool is_in_batch, is_known_read;
} tracked;

/* What some code does to the set of the cells whose values are not known. */
typedef struct {
    cell_set lost, found;
} change;

typedef struct {
    change change;
    cell_set unknown; /* where the block begins */
    bool is_waiting;
} block_facts;

typedef struct {
    cell_pass *p;
    VEC(tracked) of;         /* by ref */
    VEC(block_facts) blocks; /* by id */
    ref_vec waiting;         /* blocks whose successors may have more to learn */
    node *shared[BATCH];
    uint32_t num_shared;
    cell_set foreign;
} forwarder;

static tracked *track(const forwarder *w, const node *var)
{
    return &w->of.at[ref_of(var)];
}

/* ---- Finding the known reads ---- */

static cell_set leaked_before(const forwarder *w, const node *a)
{
    cell_set leaked = 0;
    for (uint32_t i = 0; i < w->num_shared; i++) {
        const var_facts *facts = facts_of(w->p, w->shared[i]);
        if (facts->from != MADE ||
            ((facts->uses & LEAKED) && facts->leak_time <= facts_of(w->p, a)->time))
            leaked |= (cell_set)1 << i;
    }
    return leaked;
}

static void note_closure(const forwarder *w, const node *a)
{
    tracked *own = track(w, a);
    own->is_unknown = facts_of(w->p, a)->goes_abroad;
    for (uint32_t i = 0; i < num_operands(a); i++) {
        const node *var = operand(w->p->f, a, i);
        if (use_of_capture(w->p, a, i) & EXERCISED) {
            own->writes |= track(w, var)->writes;
            own->is_unknown |= track(w, var)->is_unknown;
        }
    }
}

/* The cell that an assignment reads or writes, or NULL. */
static const node *accessed_cell(const cell_pass *p, const node *a)
{
    const bool is_access = is_op(a, p->ops.read_cell) || is_op(a, p->ops.write_cell);
    return is_access ? operand(p->f, a, 0) : NULL;
}

static change change_by(const forwarder *w, const node *a)
{
    const cell_pass *p = w->p;
    const node *used = exercised_by(p, a), *accessed = accessed_cell(p, a);
    change c = {.lost = used ? track(w, used)->writes | w->foreign : 0,
                .found = accessed ? track(w, accessed)->writes : 0};
    if (used ? track(w, used)->is_unknown : is_unknown_write(p, a))
        c.lost |= leaked_before(w, a);
    if (is_cell(p, a))
        *(is_op(a, p->ops.new_cell) ? &c.found : &c.lost) |= track(w, a)->writes;
    return c;
}

static cell_set unknown_after(change c, cell_set before)
{
    return (before | c.lost) & ~c.found;
}

static void add_changes(const forwarder *w, ref list, change *sum)
{
    EACH_NODE (a, w->p->f, list) {
        if (is_op(a, w->p->ops.make_closure))
            note_closure(w, a);
        const change c = change_by(w, a);
        *sum = (change){sum->lost | c.lost, (sum->found & ~c.lost) | c.found};
    }
}

static void flow_into(forwarder *w, const block *b, cell_set unknown)
{
    block_facts *own = &w->blocks.at[b->node.id];
    if ((unknown & ~own->unknown) && !own->is_waiting)
        own->is_waiting = vec_push(w->p->heap, &w->waiting, ref_of(b));
    own->unknown |= unknown;
}

static void flow_from(forwarder *w, const block *b)
{
    const stil_func *f = w->p->f;
    block_facts *own = &w->blocks.at[b->node.id];
    const cell_set unknown = unknown_after(own->change, own->unknown);
    const node *branch = falls_through(b) ? branch_of(f, b) : NULL;
    own->is_waiting = false;
    if (b->jump)
        flow_into(w, block_at(f, b->jump), unknown);
    EACH_NODE (arm, f, branch ? ref_of(first_entered(f, branch)) : 0)
        flow_into(w, first_block(f, arm), unknown);
}

/* A set only grows, so each block is taken again at most once for each cell of the batch. */
static bool find_unknown_cells(forwarder *w)
{
    const stil_func *f = w->p->f;
    w->blocks.count = 0;
    if (!vec_resize(w->p->heap, &w->blocks, f->num_stmts))
        return false;
    EACH_BLOCK (b, f) {
        block_facts *own = &w->blocks.at[b->node.id];
        add_changes(w, b->phis, &own->change);
        add_changes(w, b->node.first, &own->change);
        own->is_waiting = true;
    }
    EACH_BLOCK (b, f)
        flow_from(w, b);
    while (w->waiting.count)
        flow_from(w, block_at(f, vec_pop(&w->waiting)));
    return !heap_exhausted(w->p->heap);
}

static bool note_known_read(const forwarder *w, const node *a, const node *cell)
{
    stil_func *f = w->p->f;
    node *local = track(w, cell)->local ? NULL : new_local(f, type_of(f, a));
    if (local) {
        set_name(local, name_of(cell));
        track(w, cell)->local = ref_of(local);
    }
    return track(w, a)->is_known_read = track(w, cell)->local;
}

static bool find_known_reads(forwarder *w)
{
    const cell_pass *p = w->p;
    bool has_any = false;
    if (!find_unknown_cells(w))
        return false;
    EACH_BLOCK (b, p->f) {
        cell_set unknown = w->blocks.at[b->node.id].unknown;
        EACH_NODE (phi, p->f, b->phis)
            unknown = unknown_after(change_by(w, phi), unknown);
        EACH_NODE (a, p->f, b->node.first) {
            const node *cell = is_op(a, p->ops.read_cell) ? operand(p->f, a, 0) : NULL;
            if (cell && track(w, cell)->is_in_batch && !(unknown & track(w, cell)->writes))
                has_any |= note_known_read(w, a, cell);
            unknown = unknown_after(change_by(w, a), unknown);
        }
    }
    return has_any;
}

/* ---- Replacing them ---- */

static void visit(ssa *s, node *a, void *with)
{
    const forwarder *w = with;
    const cell_pass *p = w->p;
    const node *cell = is_op(a, p->ops.new_cell) ? a : accessed_cell(p, a);
    const node *local = cell ? node_or_null(p->f, track(w, cell)->local) : NULL;
    if (!local)
        return;
    const node *seen = track(w, a)->is_known_read ? ssa_get(s, local) : NULL;
    track(w, a)->seen = seen ? ref_of(seen) : 0;
    ssa_set(s, local, is_op(a, p->ops.read_cell) ? a : operand(p->f, a, num_operands(a) - 1));
}

static bool forward_batch(forwarder *w)
{
    stil_func *f = w->p->f;
    if (!find_known_reads(w))
        return false;
    ssa_walk(f, SSA_VISIT_ALL, visit, w);
    for (uint32_t i = 0; i < w->p->code.count && !heap_exhausted(w->p->heap); i++) {
        node *a = node_at(f, w->p->code.at[i]);
        const tracked *t = track(w, a);
        if (t->local)
            erase_local(f, node_at(f, t->local));
        if (t->seen) {
            replace_result(f, a, 0, resolve(f, node_at(f, t->seen)));
            erase_assign(f, a);
        }
    }
    return true;
}

/* Takes the batch's share of the shared cells, and with the first all private ones. */
static bool choose_batch(forwarder *w, uint32_t batch)
{
    const cell_pass *p = w->p;
    bool has_any = false;
    uint32_t shared = 0;
    w->of.count = w->num_shared = 0;
    w->foreign = 0;
    if (!vec_resize(p->heap, &w->of, p->facts.count))
        return false;
    for (uint32_t i = 0; i < p->facts.count; i++)
        w->of.at[i].is_unknown = p->facts.at[i].from != MADE;
    for (uint32_t i = 0; i < p->code.count; i++) {
        node *cell = node_at(p->f, p->code.at[i]);
        if (!is_cell(p, cell))
            continue;
        const var_facts *facts = facts_of(p, cell);
        tracked *t = track(w, cell);
        t->is_unknown = facts->from == FOREIGN;
        bool is_private = facts->from == MADE && !facts->is_captured && !(facts->uses & LEAKED);
        if ((is_private ? 0 : shared++ / BATCH) != batch)
            continue;
        has_any = t->is_in_batch = true;
        if (!is_private) {
            t->writes = (cell_set)1 << w->num_shared;
            w->foreign |= facts->from == FOREIGN ? t->writes : 0;
            w->shared[w->num_shared++] = cell;
        }
    }
    return has_any;
}

bool forward_reads(cell_pass *p)
{
    forwarder w = {.p = p};
    bool changed = false;
    for (uint32_t batch = 0; batch < MOST_BATCHES && choose_batch(&w, batch); batch++) {
        const bool has_forwarded = forward_batch(&w);
        changed |= has_forwarded;
        /* Reads that have gone may have stood for cells and closures, so the facts are found anew.
         */
        if (w.num_shared < BATCH || (has_forwarded && !find_escapes(p)))
            break;
    }
    vec_free(p->heap, &w.blocks);
    vec_free(p->heap, &w.waiting);
    vec_free(p->heap, &w.of);
    return changed;
}
