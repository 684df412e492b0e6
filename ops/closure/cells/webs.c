/* webs.c - replaces phis of cells by phis of their values, so that the cells become private.
 *
 * A *web* is a set of cells that phis join, as when a loop makes a new cell in each round.  Suppose
 * that its cells are only read, written and passed to phis, and that none is used after it has gone
 * into a phi.  Then each phi can merge the cells' values instead, and put the result in a new cell.
 */
#include <stil/analysis.h>

#include "il/edit/assign.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/tree.h"
#include "ops/closure/cells/cells.h"
#include "passes/stock.h"

typedef struct {
    ref leader;     /* 0 for itself */
    ref moved_from; /* the last block whose edge has moved it */
    uint32_t plain_uses;
    bool is_shared;
} member;

static member *web_of(member *all, ref cell)
{
    while (all[cell].leader) {
        ref up = all[cell].leader;
        if (all[up].leader)
            all[cell].leader = all[up].leader;
        cell = up;
    }
    return &all[cell];
}

static void join_on_edge(const cell_pass *p, member *all, const block *from)
{
    const block *to = block_at(p->f, from->jump);
    EACH_NODE (phi, p->f, to->phis) {
        const node *cell = operand(p->f, phi, from->slot);
        if (!is_cell(p, phi))
            continue;
        member *own = &all[ref_of(cell)], *web = web_of(all, ref_of(phi)),
               *other = web_of(all, ref_of(cell));
        if (web != other)
            other->leader = (ref)(web - all);
        web->is_shared |= other->is_shared || own->moved_from == ref_of(from) ||
                          (cell->kind != NODE_PHI && !is_op(cell, p->ops.new_cell)) ||
                          stil_is_live_in((const stil_var *)cell, (const stil_block *)to);
        own->moved_from = ref_of(from);
        own->plain_uses++;
    }
}

static void move_value(const cell_pass *p, node *phi)
{
    stil_func *f = p->f;
    block *b = block_at(f, phi->parent);
    node *value = insert_phi(f, b, type_of(f, phi)->args[0].type, phi);
    if (!value)
        return;
    node *cell = insert_op(f, b, node_or_null(f, b->node.first), p->ops.new_cell, value, NULL);
    for (uint32_t i = 0; i < b->num_preds; i++)
        set_operand(f, value, i,
                    insert_op(f, block_at(f, preds_of(b)[i]), NULL, p->ops.read_cell,
                              operand(f, phi, i), NULL));
    if (cell) {
        replace_result(f, phi, 0, cell);
        erase_assign(f, phi);
    }
}

bool split_webs(cell_pass *p)
{
    stil_func *f = p->f;
    member *all = heap_zeroed(p->heap, f->next_ref, sizeof *all);
    if (!all)
        return false;
    stil_invalidate(f, CHANGES_CODE);
    EACH_BLOCK (b, f) {
        if (b->jump)
            join_on_edge(p, all, b);
        EACH_NODE (a, f, b->node.first)
            if (is_op(a, p->ops.read_cell) || is_op(a, p->ops.write_cell))
                all[ref_of(operand(f, a, 0))].plain_uses++;
    }
    for (uint32_t i = 0; i < p->code.count; i++) {
        const node *a = node_at(f, p->code.at[i]);
        if (is_cell(p, a) && a->uses != all[ref_of(a)].plain_uses)
            web_of(all, ref_of(a))->is_shared = true;
    }
    bool changed = false;
    for (uint32_t i = 0; i < p->code.count; i++) {
        node *a = node_at(f, p->code.at[i]);
        if (a->kind == NODE_PHI && is_cell(p, a) && !web_of(all, ref_of(a))->is_shared) {
            move_value(p, a);
            changed = true;
        }
    }
    heap_free(p->heap, all);
    return changed;
}
