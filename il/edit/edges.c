/* edges.c - keeps the edges, and the phi operands that go with them, in step with the tree.
 *
 * An edit changes the tree, and marks the blocks beside the change as *unsettled*.  This file
 * derives the edges of those blocks again.  Only after that does it erase code that has no
 * predecessors, so an edit may remove an edge and add another without losing the code between.  The
 * work is proportional to what changes.
 */
#include "il/edit/edges.h"

#include <string.h>

#include "il/edit/block.h"
#include "il/edit/erase.h"
#include "il/func.h"
#include "il/module/diagnostic.h"
#include "il/tree.h"

static bool push_phi_operand(stil_func *f, node *phi)
{
    uint32_t count = num_operands(phi);
    if (phi->arity < 2) {
        phi->operands[phi->arity++] = 0;
        return true;
    }
    if (phi->arity != SPILLED || count == phi->spill->capacity) {
        node old = *phi;
        if (!add_spill(f, phi, (size_t)count * 2))
            return false;
        memcpy(phi->spill->operands, operands_of(&old), count * sizeof(ref));
    }
    phi->spill->operands[count] = 0;
    phi->spill->count = count + 1;
    return true;
}

static bool push_pred(stil_func *f, block *b, ref pred)
{
    uint32_t count = b->num_preds;
    if (count == 2 || (count > 2 && count == b->preds.far[-1])) {
        ref *far = func_alloc(f, ((size_t)count * 2 + 2) * sizeof(ref));
        if (!far)
            return false;
        *far++ = count * 2 + 1;
        b->preds.far = memcpy(far, preds_of(b), count * sizeof(ref));
    }
    b->num_preds++;
    preds_of(b)[count] = pred;
    return true;
}

bool add_jump(stil_func *f, block *from, block *to)
{
    /* If memory runs out half way, a phi has an operand too many, which is harmless. */
    EACH_NODE (phi, f, to->phis)
        if (!push_phi_operand(f, phi))
            return false;
    if (!push_pred(f, to, ref_of(from)))
        return false;
    from->jump = ref_of(to);
    from->slot = to->num_preds - 1;
    return true;
}

void remove_jump(stil_func *f, block *from)
{
    block *to = block_at(f, from->jump);
    uint32_t slot = from->slot, last = to->num_preds - 1;
    EACH_NODE (phi, f, to->phis) {
        set_operand(f, phi, slot, NULL);
        operands_of(phi)[slot] = operands_of(phi)[last];
        if (phi->arity == SPILLED)
            phi->spill->count = last;
        else
            phi->arity = last & 3;
    }
    ref *preds = preds_of(to);
    preds[slot] = preds[last];
    block_at(f, preds[slot])->slot = slot;
    if (--to->num_preds == 2)
        memcpy(to->preds.near, preds, sizeof to->preds.near);
    from->jump = 0;
    if (to->num_preds == 0)
        unsettle(f, to);
}

void drop_preds(stil_func *f, block *b)
{
    while (b->num_preds > 0) {
        block *pred = block_at(f, preds_of(b)[b->num_preds - 1]);
        if (pred->jump == ref_of(b))
            remove_jump(f, pred);
        else
            b->num_preds--;
        unsettle(f, pred);
    }
}

void enter_arm(stil_func *f, const block *from, const node *arm)
{
    block *b = first_block(f, arm);
    b->num_preds = 1;
    b->preds.near[0] = ref_of(from);
}

void hand_over_jump(const stil_func *f, block *from, block *to)
{
    to->jump = from->jump;
    to->slot = from->slot;
    from->jump = 0;
    if (to->jump)
        preds_of(block_at(f, to->jump))[to->slot] = ref_of(to);
}

void move_edges(stil_func *f, block *from, block *to)
{
    hand_over_jump(f, from, to);
    const node *branch = to->node.reachable && falls_through(to) ? branch_of(f, to) : NULL;
    if (branch)
        EACH_NODE (arm, f, ref_of(first_entered(f, branch)))
            enter_arm(f, to, arm);
}

void unsettle(stil_func *f, block *b)
{
    if (!b->node.is_unsettled && b->node.reachable) {
        b->node.is_unsettled = true;
        b->next_unsettled = f->unsettled;
        f->unsettled = ref_of(b);
    }
}

static block *pop_unsettled(stil_func *f)
{
    block *b = block_or_null(f, f->unsettled);
    if (b) {
        f->unsettled = b->next_unsettled;
        b->node.is_unsettled = false;
    }
    return b;
}

/* Erases what only falling out of the block could reach. */
static void cut_after(stil_func *f, block *b)
{
    while (b->node.next)
        erase_stmt(f, next_of(f, &b->node));
    node *loop = branch_of(f, b);
    if (loop) {
        block *body = first_block(f, last_arm(f, loop));
        drop_operands(f, loop);
        drop_preds(f, body);
        unsettle(f, body);
    }
}

/* A phi may name an empty arm, which a constructor has added, by the block that enters it. */
static bool pass_claim_on(const stil_func *f, block *b)
{
    const node *branch = falls_through(b) ? branch_of(f, b) : NULL;
    for (int first = 0; branch && first < 2; first++) {
        block *empty = first_block(f, first ? first_entered(f, branch) : last_arm(f, branch));
        if (!empty->jump && !empty->node.first && falls_through(empty) &&
            derive_jump(f, empty) == block_at(f, b->jump)) {
            hand_over_jump(f, b, empty);
            return true;
        }
    }
    return false;
}

void reach_block(stil_func *f, block *b)
{
    if (b->node.reachable)
        return;
    b->node.reachable = true;
    unsettle(f, b);
    /* Before it had edges, a phi may have claimed the block as a predecessor. */
    const block *claimant = block_or_null(f, b->jump);
    if (claimant && claimant != derive_jump(f, b) && !begins_arm(f, claimant) &&
        !pass_claim_on(f, b))
        report(blame_inner(claimant->phis ? node_at(f, claimant->phis) : &claimant->node),
               "a phi has an operand for a block that is not a predecessor of its own");
}

static void reach_arm(stil_func *f, block *from, const node *arm)
{
    block *b = first_block(f, arm);
    if (b->phis) {
        report(blame_inner(node_at(f, b->phis)),
               "the first block of an arm or of a loop's body cannot have phis");
        erase_list(f, &b->phis);
    }
    if (!b->node.reachable)
        drop_preds(f, b);
    enter_arm(f, from, arm);
    reach_block(f, b);
}

static void link_block(stil_func *f, block *b)
{
    if (!falls_through(b))
        cut_after(f, b);
    block *to = derive_jump(f, b);
    if (b->jump && block_at(f, b->jump) != to)
        remove_jump(f, b);
    if (to && (b->jump || add_jump(f, b, to)))
        reach_block(f, to);
    const node *branch = falls_through(b) ? branch_of(f, b) : NULL;
    if (branch)
        EACH_NODE (arm, f, ref_of(first_entered(f, branch)))
            reach_arm(f, b, arm);
}

static bool is_orphan(const stil_func *f, const block *b)
{
    return b->node.reachable && b->num_preds == 0 && node_at(f, f->body)->first != ref_of(b);
}

void grow_edges(stil_func *f)
{
    ref orphans = 0;
    for (block *b; (b = pop_unsettled(f));) {
        if (b->node.reachable)
            link_block(f, b);
        if (is_orphan(f, b) && !b->node.is_unsettled) {
            b->node.is_unsettled = true;
            b->next_unsettled = orphans;
            orphans = ref_of(b);
        }
    }
    f->unsettled = orphans;
}

static void make_unreachable(stil_func *f, block *b)
{
    b->node.reachable = false;
    erase_list(f, &b->phis);
    erase_list(f, &b->node.first);
    clear_exit(f, b);
    if (b->jump)
        remove_jump(f, b);
    cut_after(f, b);
}

void drop_unreachable(stil_func *f, node *root)
{
    EACH_WALK (w, f, root) {
        if (w.at->kind == NODE_BLOCK && !w.at->reachable)
            make_unreachable(f, (block *)w.at);
        else if (w.at->kind == NODE_BLOCK && !falls_through((block *)w.at))
            cut_after(f, (block *)w.at);
    }
}

void settle_edges(stil_func *f)
{
    grow_edges(f);
    /* A loop's head needs no such care: it goes when the block before it does. */
    for (block *b; (b = pop_unsettled(f));)
        if (is_orphan(f, b))
            make_unreachable(f, b);
}
