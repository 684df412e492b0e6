/* reshape.c - changes to the tree that passes share. */
#include "passes/control/reshape.h"

#include "il/edit/block.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/splice.h"
#include "il/edit/stmt.h"
#include "il/func.h"
#include "il/notes.h"
#include "il/tree.h"

bool list_compounds(stil_func *f, ref_vec *list)
{
    list->count = 0;
    EACH_WALK (w, f, node_at(f, f->body)) {
        if (w.at->kind == NODE_BLOCK)
            prefetch_pages_on(w.at, AHEAD);
        if (is_compound(w.at) && !w.leaving && !vec_push(heap_of(f), list, ref_of(w.at)))
            return false;
    }
    return true;
}

node *selected_arm(const stil_func *f, const node *stmt, const node *literal)
{
    if (stmt->kind == NODE_IF)
        return literal->bits ? first_arm(f, stmt) : last_arm(f, stmt);
    int64_t value =
        literal->type == STIL_TYPE_I32 ? (int32_t)literal->bits : (int64_t)literal->bits;
    node *otherwise = NULL;
    EACH_NODE (arm, f, stmt->first) {
        if (!arm->cases)
            otherwise = arm;
        for (size_t i = 0; arm->cases && i < arm->cases->count; i++)
            if (arm->cases->at[i] == value)
                return arm;
    }
    return otherwise;
}

bool fold_branch(stil_func *f, node *stmt)
{
    const node *cond = cond_of(f, stmt);
    if (!cond || cond->kind != NODE_LITERAL)
        return false;
    if (stmt->kind != NODE_WHILE) {
        keep_arm(f, stmt, selected_arm(f, stmt, cond));
        return true;
    }
    block *test = last_block(f, first_arm(f, stmt));
    if (cond->bits)
        drop_operands(f, stmt);
    else
        set_jump_exit(f, test, STIL_EXIT_BREAK, stmt);
    unsettle(f, test);
    settle_edges(f);
    return true;
}

node *test_to_break(stil_func *f, node *loop)
{
    block *test = last_block(f, first_arm(f, loop));
    node *guard = add_compound(f, first_arm(f, loop), NODE_IF);
    if (!guard)
        return NULL;
    set_position(guard, position_of(loop));
    set_cond(f, guard, cond_of(f, loop));
    drop_operands(f, loop);
    block *leaving = first_block(f, last_arm(f, guard));
    set_jump_exit(f, leaving, STIL_EXIT_BREAK, loop);
    hand_over_jump(f, test, leaving);
    unsettle(f, test);
    settle_edges(f);
    return guard;
}

void break_to_test(stil_func *f, node *loop, node *guard)
{
    block *test = (block *)prev_of(f, guard), *join = block_at(f, guard->next);
    node *body = first_arm(f, guard), *old_body = last_arm(f, loop);
    block *old_first = first_block(f, old_body);
    hand_over_jump(f, first_block(f, last_arm(f, guard)), test);
    set_cond(f, loop, cond_of(f, guard));

    /* The new body is the arm that stays, the rest of the header, and the old body. */
    if (join->node.reachable)
        move_stmts(f, &join->node, NULL, body, NULL);
    else
        erase_stmt(f, &join->node);
    if (old_first->node.reachable) {
        drop_preds(f, old_first);
        move_stmts(f, &old_first->node, NULL, body, NULL);
    }
    set_notes(body, notes_of(old_body));
    list_remove(f, &guard->first, body);
    erase_stmt(f, guard);
    erase_stmt(f, old_body);
    append_child(f, loop, body);
    settle_edges(f);
}

bool loop_to_scope(stil_func *f, node *loop)
{
    if (loop->arity || loop_head(f, loop)->num_preds > 1)
        return false;
    block *body = first_block(f, last_arm(f, loop));
    if (body->node.reachable) {
        drop_preds(f, body);
        move_stmts(f, &body->node, NULL, first_arm(f, loop), NULL);
    }
    erase_stmt(f, last_arm(f, loop));
    loop->kind = NODE_SCOPE;
    settle_edges(f);
    return true;
}

block *insert_block(stil_func *f, node *seq, node *anchor, bool reachable)
{
    block *b = new_block(f);
    if (b) {
        list_insert(f, &seq->first, ref_of(seq), anchor, &b->node);
        b->node.attached = true;
        b->node.reachable = reachable;
    }
    return b;
}

node *wrap_in(stil_func *f, node_kind kind, block *first, block *last)
{
    node *stmt = new_stmt(f, kind), *arm = stmt ? new_stmt(f, NODE_SEQ) : NULL;
    if (!arm)
        return NULL;
    stmt->attached = arm->attached = true;
    append_child(f, stmt, arm);
    if (kind == NODE_IF && !add_arm(f, stmt))
        return NULL;
    node *seq = parent_of(f, &first->node), *after = next_of(f, &last->node);
    move_stmts(f, &first->node, after, arm, NULL);
    list_insert(f, &seq->first, ref_of(seq), after, stmt);
    return stmt;
}

/* The two blocks have like phis, in the same order. */
static bool move_edge(stil_func *f, block *from, block *to)
{
    const block old = *from;
    if (!add_jump(f, from, to))
        return false;
    const node *like = node_or_null(f, block_at(f, old.jump)->phis);
    EACH_NODE (phi, f, to->phis) {
        set_operand(f, phi, from->slot, operand(f, like, old.slot));
        like = next_of(f, like);
    }
    const uint32_t slot = from->slot;
    from->jump = old.jump;
    from->slot = old.slot;
    remove_jump(f, from);
    from->jump = ref_of(to);
    from->slot = slot;
    return true;
}

bool gather_edges(stil_func *f, block *to, block *gate, const block *spared)
{
    if (!add_jump(f, gate, to))
        return false;
    EACH_NODE (phi, f, to->phis) {
        node *inner = new_var(f, NODE_PHI, type_of(f, phi));
        if (!inner)
            return false;
        take_after(inner, phi);
        list_append(f, &gate->phis, ref_of(gate), inner);
        set_operand(f, phi, gate->slot, inner);
    }
    for (uint32_t i = to->num_preds; i-- > 0;) {
        block *pred = block_at(f, preds_of(to)[i]);
        if (pred != gate && pred != spared && !move_edge(f, pred, gate))
            return false;
    }
    return true;
}
