/* demote.c - from vars to locals, for an edit that takes away their dominance. */
#include "builders/ssa/demote.h"

#include "il/edit/locals.h"

typedef struct {
    stil_func *f;
    const index_map *locals;
    block *b;
} demoter;

static void read_operand(const demoter *d, node *user, uint32_t index, node *anchor)
{
    const node *var = operand(d->f, user, index);
    node *local = var ? node_or_null(d->f, index_map_get(d->locals, ref_of(var))) : NULL;
    node *read = add_get(d->f, d->b, anchor, local);
    if (read)
        set_operand(d->f, user, index, read);
}

static void read_operands(const demoter *d, node *user, node *anchor)
{
    for (uint32_t i = 0; user && i < num_operands(user); i++)
        read_operand(d, user, i, anchor);
}

void read_from_locals(stil_func *f, const index_map *locals, const stmt_run *spared)
{
    bool is_within = false;
    EACH_BLOCK (b, f) {
        const demoter d = {f, locals, b};
        is_within |= spared && b == spared->first;
        if (!is_within || !has_code_in(*spared, b)) {
            EACH_NODE (a, f, b->node.first)
                read_operands(&d, a, a);
            read_operands(&d, &b->node, NULL);
        }
        const bool is_last = is_within && b == spared->last;
        if (!is_within || is_last)
            read_operands(&d, branch_of(f, b), NULL);
        EACH_NODE (phi, f, !is_within || (is_last && spared->is_hollow) ? phis_after(f, b) : 0)
            read_operand(&d, phi, b->slot, NULL);
        is_within &= !is_last;
    }
}

void write_phi_to_local(stil_func *f, const node *phi, index_map *locals)
{
    const block *join = block_at(f, phi->parent);
    node *local = local_like(f, phi);
    if (!local || !index_map_put(heap_of(f), locals, ref_of(phi), ref_of(local)))
        return;
    for (uint32_t i = 0; i < join->num_preds; i++)
        add_set(f, block_at(f, preds_of(join)[i]), NULL, local, operand(f, phi, i));
}
