/* erase.c - taking nodes out.  They stay addressable, and marked, until the module is released. */
#include "il/edit/erase.h"

#include "il/checks.h"
#include "il/edit/edges.h"
#include "il/tree.h"

void drop_operands(const stil_func *f, node *n)
{
    for (uint32_t i = num_operands(n); i-- > 0;)
        set_operand(f, n, i, NULL);
    if (n->arity == SPILLED && is_assign(n))
        n->spill->count = 0;
    else
        n->arity = 0;
}

void unplace(const stil_func *f, node *a)
{
    block *b = block_or_null(f, a->parent);
    if (b)
        list_remove(f, a->kind == NODE_PHI ? &b->phis : &b->node.first, a);
}

void erase_assign(const stil_func *f, node *a)
{
    unplace(f, a);
    drop_operands(f, a);
    a->erased = true;
    for (uint32_t i = 0; i < num_results(a); i++)
        result(f, a, i)->erased = true;
}

void erase_list(const stil_func *f, const ref *head)
{
    while (*head)
        erase_assign(f, node_at(f, *head));
}

void erase_stmt(stil_func *f, node *stmt)
{
    EACH_WALK (w, f, stmt) {
        node *n = w.at;
        n->erased = true;
        n->attached = n->reachable = false;
        if (n->kind == NODE_BLOCK) {
            block *b = (block *)n;
            erase_list(f, &b->phis);
            erase_list(f, &n->first);
            if (b->jump)
                remove_jump(f, b);
            drop_preds(f, b);
        }
        drop_operands(f, n);
    }
    if (stmt->parent)
        list_remove(f, &parent_of(f, stmt)->first, stmt);
}

/* The uses of a result, other than by a phi that is its own operand. */
static uint32_t outside_uses(const stil_func *f, const node *a, const node *var)
{
    uint32_t uses = var->retired ? 0 : var->uses;
    for (uint32_t i = 0; uses && i < num_operands(a); i++)
        uses -= operand(f, a, i) == var;
    return uses;
}

void stil_erase(stil_assign *assign)
{
    node *a = check_edit(assign, STIL_NODE_ASSIGN, "the assignment to erase");
    if (!a)
        return;
    const stil_func *f = func_of(a);
    for (uint32_t i = 0; i < num_results(a); i++) {
        uint32_t uses = outside_uses(f, a, result(f, a, i));
        if (uses) {
            report(blame_inner(a), "cannot erase an assignment whose result still has %u use%s",
                   uses, uses == 1 ? "" : "s");
            return;
        }
    }
    erase_assign(f, a);
}
