/* forward.c - replaces reads of cells by the values that were written.
 *
 * It runs SSA construction with a local for each cell.  Where something else may change a cell, the
 * local is set to a *mark* that means "unknown"; the cell's own var serves as that.  A read that a
 * mark can reach stays.  Cells that are not private are handled in batches of 64, so that the set
 * that a call may write fits in one word.
 */
#include "builders/ssa/construct.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/func.h"
#include "il/notes.h"
#include "il/tree.h"
#include "ops/closure/cells/cells.h"

enum { BATCH = 64, MOST_BATCHES = 16 };

typedef struct {
    ref local;       /* of a cell of this batch */
    ref seen;        /* by a read */
    uint64_t writes; /* a shared cell's bit, or those of the cells that a closure may write */
    bool is_unknown; /* using it may write any cell that has leaked */
} tracked;

typedef struct {
    cell_pass *p;
    VEC(tracked) of; /* by ref */
    node *shared[BATCH];
    uint32_t num_shared;
    uint64_t foreign;
    uint64_t marked; /* the cells that have the mark already, in the block `marked_in` */
    ref marked_in;
} forwarder;

static tracked *track(const forwarder *w, const node *var)
{
    return &w->of.at[ref_of(var)];
}

static void hold(forwarder *w, ssa *s, const node *cell, node *value)
{
    const tracked *t = track(w, cell);
    if (t->local)
        ssa_set(s, node_at(w->p->f, t->local), value);
    w->marked = value == cell ? w->marked | t->writes : w->marked & ~t->writes;
}

static void forget(forwarder *w, ssa *s, const node *a, uint64_t cells, bool all_leaked)
{
    uint32_t now = facts_of(w->p, a)->time;
    for (uint32_t i = 0; i < w->num_shared; i++) {
        const var_facts *facts = facts_of(w->p, w->shared[i]);
        bool has_leaked =
            facts->from != MADE || ((facts->uses & LEAKED) && facts->leak_time <= now);
        if (facts->time < now && !(w->marked >> i & 1) &&
            ((cells >> i & 1) || (all_leaked && has_leaked)))
            hold(w, s, w->shared[i], w->shared[i]);
    }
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

static void visit(ssa *s, node *a, void *with)
{
    forwarder *w = with;
    const cell_pass *p = w->p;
    if (ref_of(a) >= w->of.count)
        return;
    if (w->marked_in != a->parent)
        w->marked = 0;
    w->marked_in = a->parent;
    const node *used = exercised_by(p, a);
    if (used)
        forget(w, s, a, track(w, used)->writes | w->foreign, track(w, used)->is_unknown);
    else if (is_unknown_write(p, a))
        forget(w, s, a, 0, true);

    if (is_op(a, p->ops.write_cell)) {
        hold(w, s, operand(w->p->f, a, 0), operand(w->p->f, a, 1));
    } else if (is_op(a, p->ops.make_closure)) {
        note_closure(w, a);
    } else if (is_op(a, p->ops.read_cell) && track(w, operand(w->p->f, a, 0))->local) {
        const node *cell = operand(w->p->f, a, 0),
                   *seen = ssa_get(s, node_at(w->p->f, track(w, cell)->local));
        track(w, a)->seen = seen ? ref_of(seen) : 0;
        hold(w, s, cell, a);
    }
    if (track(w, a)->local)
        hold(w, s, a, is_op(a, p->ops.new_cell) ? operand(w->p->f, a, 0) : a);
}

typedef struct {
    ref phi;
    uint32_t next;
} phi_use;

/* Erases the new phis that a mark reaches. */
static void erase_marked_phis(stil_func *f, ref first)
{
    heap *h = heap_of(f);
    uint32_t *uses_of = heap_zeroed(h, f->next_ref - first, sizeof *uses_of);
    if (!uses_of)
        return;
    VEC(phi_use) uses = {0};
    ref_vec marked = {0};
    EACH_BLOCK (b, f) {
        EACH_NODE (phi, f, b->phis) {
            for (uint32_t i = 0; ref_of(phi) >= first && i < num_operands(phi); i++) {
                const node *var = operand(f, phi, i);
                if (var->type != phi->type)
                    vec_push(h, &marked, ref_of(phi));
                else if (ref_of(var) >= first &&
                         vec_push(h, &uses, (phi_use){ref_of(phi), uses_of[ref_of(var) - first]}))
                    uses_of[ref_of(var) - first] = uses.count;
            }
        }
    }
    while (marked.count) {
        node *phi = node_at(f, vec_pop(&marked));
        if (phi->erased)
            continue;
        erase_assign(f, phi);
        for (uint32_t i = uses_of[ref_of(phi) - first]; i && uses.at; i = uses.at[i - 1].next)
            vec_push(h, &marked, uses.at[i - 1].phi);
    }
    heap_free(h, uses_of);
    vec_free(h, &uses);
    vec_free(h, &marked);
}

static bool forward_batch(forwarder *w)
{
    stil_func *f = w->p->f;
    ssa_walk(f, SSA_VISIT_ALL, visit, w);
    if (heap_exhausted(w->p->heap))
        return false;
    erase_marked_phis(f, w->of.count);
    bool changed = false;
    for (uint32_t i = 0; i < w->p->code.count; i++) {
        node *a = node_at(f, w->p->code.at[i]);
        const tracked *t = track(w, a);
        node *seen = t->seen ? resolve(f, node_at(f, t->seen)) : NULL;
        if (t->local)
            erase_local(f, node_at(f, t->local));
        if (seen && !seen->erased && seen->type == a->type && seen != a) {
            replace_result(f, a, 0, seen);
            erase_assign(f, a);
            changed = true;
        }
    }
    return changed;
}

/* Takes the batch's share of the shared cells, and with the first all private ones. */
static bool choose_batch(forwarder *w, uint32_t batch)
{
    const cell_pass *p = w->p;
    bool has_any = false;
    uint32_t shared = 0;
    w->of.count = w->num_shared = 0;
    w->foreign = w->marked_in = 0;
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
        node *local = new_local(p->f, type_of(p->f, cell)->args[0].type);
        if (!local)
            return false;
        set_name(local, name_of(cell));
        t->local = ref_of(local);
        has_any = true;
        if (!is_private) {
            t->writes = UINT64_C(1) << w->num_shared;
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
        changed |= forward_batch(&w);
        /* Reads that have gone may have stood for cells and closures, so the facts are found anew.
         */
        if (w.num_shared < BATCH || !find_escapes(p))
            break;
    }
    vec_free(p->heap, &w.of);
    return changed;
}
