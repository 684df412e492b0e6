/* phis.c - a worklist over the phi graph.
 *
 * Forwarding a phi merges two classes of vars.  Another phi can become redundant by that only if it
 * touches both, so it is enough to look again at those that touch the smaller class.  A phi never
 * looks twice at an operand that it has found harmless.  Together that keeps the work near linear.
 */
#include "builders/phis.h"

typedef struct {
    uint32_t harmless; /* this many operands are known to be the phi itself or `other` */
    ref other;
    uint32_t first, last, size; /* the list of the phis that touch this one's class */
    ref prev;                   /* the node's own `prev` holds its index meanwhile */
    bool queued;
} phi_state;

typedef struct {
    uint32_t phi, next;
} touch;

typedef struct {
    stil_func *f;
    const ref *phis;
    phi_state *states;
    VEC(touch) touches; /* 0 ends a list */
    index_vec queue;
} remover;

/* The one var other than itself that the phi merges, or NULL if there are more. */
static inline node *only_value(const stil_func *f, const node *phi, phi_state *state)
{
    node *other = state->other ? resolve(f, node_at(f, state->other)) : NULL;
    if (other && other == phi)
        other = NULL;
    for (uint32_t count = num_operands(phi); state->harmless < count; state->harmless++) {
        node *var = operand(f, phi, state->harmless);
        if (var == phi || var == other)
            continue;
        if (other)
            return NULL;
        other = var;
        state->other = ref_of(var);
    }
    return other;
}

/* While the work goes on, `open` marks the listed phis. */
static phi_state *state_of(const remover *r, const node *var)
{
    return var->kind == NODE_PHI && var->open ? &r->states[var->prev] : NULL;
}

static bool add_touch(remover *r, phi_state *touched, uint32_t phi)
{
    if (!touched)
        return true;
    if (!vec_push(heap_of(r->f), &r->touches, (touch){phi, touched->first}))
        return false;
    touched->first = r->touches.count - 1;
    if (touched->size++ == 0)
        touched->last = touched->first;
    return true;
}

static void enqueue(remover *r, uint32_t phi)
{
    if (!r->states[phi].queued)
        r->queue.at[r->queue.count++] = phi;
    r->states[phi].queued = true;
}

static void merge_classes(remover *r, const phi_state *gone, phi_state *kept)
{
    const phi_state *smaller = kept && kept->size < gone->size ? kept : gone;
    for (uint32_t t = smaller->first; t; t = r->touches.at[t].next)
        enqueue(r, r->touches.at[t].phi);
    if (kept) {
        r->touches.at[kept->last].next = gone->first;
        kept->last = gone->last;
        kept->size += gone->size;
    }
}

static void work(remover *r, uint32_t count)
{
    const stil_func *f = r->f;
    for (uint32_t i = count; i-- > 0;) {
        const node *phi = node_at(f, r->phis[i]);
        if (!add_touch(r, &r->states[i], i))
            return;
        for (uint32_t k = 0; k < num_operands(phi); k++)
            if (!add_touch(r, state_of(r, operand(f, phi, k)), i))
                return;
        enqueue(r, i);
    }
    while (r->queue.count > 0) {
        uint32_t i = vec_pop(&r->queue);
        node *phi = node_at(f, r->phis[i]);
        node *value = phi->retired ? NULL : only_value(f, phi, &r->states[i]);
        if (value) {
            forward_var(phi, value);
            merge_classes(r, &r->states[i], state_of(r, value));
        }
        r->states[i].queued = false;
    }
}

bool remove_redundant_phis(stil_func *f, const ref *phis, uint32_t count)
{
    uint32_t needed = 0;
    while (needed < count && !only_value(f, node_at(f, phis[needed]), &(phi_state){0}))
        needed++;
    if (needed == count)
        return false;

    heap *h = heap_of(f);
    remover r = {.f = f, .phis = phis, .states = heap_zeroed(h, count, sizeof(phi_state))};
    if (r.states && vec_reserve(h, &r.queue, count) && vec_resize(h, &r.touches, 1)) {
        for (uint32_t i = 0; i < count; i++) {
            node *phi = node_at(f, phis[i]);
            r.states[i].prev = phi->prev;
            phi->prev = i;
            phi->open = true;
        }
        work(&r, count);
        for (uint32_t i = 0; i < count; i++) {
            node_at(f, phis[i])->prev = r.states[i].prev;
            node_at(f, phis[i])->open = false;
        }
        for (uint32_t i = 0; i < count; i++)
            if (node_at(f, phis[i])->retired)
                erase_assign(f, node_at(f, phis[i]));
    }
    heap_free(h, r.states);
    vec_free(h, &r.touches);
    vec_free(h, &r.queue);
    return true;
}

bool remove_all_redundant_phis(stil_func *f)
{
    ref_vec phis = {0};
    EACH_BLOCK (b, f)
        EACH_NODE (phi, f, b->phis)
            if (!phi->retired)
                vec_push(heap_of(f), &phis, ref_of(phi));
    bool any = remove_redundant_phis(f, phis.at, phis.count);
    vec_free(heap_of(f), &phis);
    return any;
}
