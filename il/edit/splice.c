/* splice.c - putting statements into a function's body, and taking them out. */
#include "il/edit/splice.h"

#include "il/checks.h"
#include "il/edit/block.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/stmt.h"
#include "il/func.h"
#include "il/notes.h"
#include "il/tree.h"

/* Marks a SEQ as part of the body, in which it is about to follow `place` (NULL for the body
 * itself).  An exit whose target will not enclose it is reported, and becomes a trap. */
static void mark_attached(stil_func *f, node *seq, const block *place)
{
    ref known_outer = 0;
    EACH_WALK (w, f, seq) {
        w.at->attached = true;
        if (is_compound(w.at))
            w.at->is_open = !w.leaving;
        block *b = (block *)w.at;
        if (w.at->kind != NODE_BLOCK || !has_target(b) || node_at(f, b->target)->is_open)
            continue;
        if (b->target == known_outer ||
            (place && is_within(f, &place->node, node_at(f, b->target)))) {
            known_outer = b->target;
        } else {
            report(blame_inner(b), "the target of a break or continue must enclose it");
            set_trap_exit(f, b, STIL_TRAP_UNREACHABLE);
            unsettle(f, b);
        }
    }
}

void attach_body(stil_func *f, node *seq)
{
    if (f->body)
        erase_stmt(f, node_at(f, f->body));
    f->body = ref_of(seq);
    mark_attached(f, seq, NULL);
    reach_block(f, first_block(f, seq));
    grow_edges(f);
    drop_unreachable(f, seq);
    settle_edges(f);
}

void stil_set_body(stil_func *func, stil_stmt *body)
{
    if (!check_editable(func))
        return;
    if (func->symbol.linkage == STIL_IMPORTED) {
        report(blame_func(func), "@%s is imported, so it cannot have a body",
               func->symbol.notes.name);
        return;
    }
    node *seq = take_part(func, body, "the body");
    if (seq)
        attach_body(func, seq);
}

void move_stmts(const stil_func *f, node *first, const node *end, node *seq, node *anchor)
{
    node *from = parent_of(f, first);
    for (node *n = first, *next; n != end; n = next) {
        next = next_of(f, n);
        list_remove(f, &from->first, n);
        list_insert(f, &seq->first, ref_of(seq), anchor, n);
    }
}

/* Moves the statements of `seq` between two blocks that stand side by side. */
static void move_between(stil_func *f, block *before, node *seq)
{
    node *parent = parent_of(f, &before->node), *after = next_of(f, &before->node);
    block *last = last_block(f, seq);
    move_stmts(f, node_at(f, seq->first), NULL, parent, after);
    erase_stmt(f, seq);
    unsettle(f, before);
    unsettle(f, last);
}

/* Puts a new SEQ, or nothing if that is NULL, between two blocks that stand side by side. */
static void splice(stil_func *f, block *before, node *seq)
{
    const node *after = next_of(f, &before->node);
    unsettle(f, before);
    if (seq) {
        mark_attached(f, seq, before);
        move_between(f, before, seq);
    }
    grow_edges(f);
    for (node *n = next_of(f, &before->node); n && n != after; n = next_of(f, n))
        drop_unreachable(f, n);
    settle_edges(f);
}

/* Cuts a compound statement out of the body, with the phis of its join and with its edges, and
 * returns it as a SEQ.  `*place` follows the code of the join if it is that block. */
static node *cut_out(stil_func *f, node *stmt, block **place)
{
    block *before = (block *)prev_of(f, stmt), *join = block_at(f, stmt->next);
    node *seq = new_stmt(f, NODE_SEQ);
    block *pre = seq ? split_block(f, before, NULL) : NULL;
    block *rest = pre ? split_block(f, join, node_or_null(f, join->node.first)) : NULL;
    if (!rest)
        return NULL;
    move_stmts(f, &pre->node, &rest->node, seq, NULL);
    unsettle(f, before);
    if (*place == join)
        *place = rest;
    return seq;
}

void stil_insert_stmt(stil_block *handle, stil_stmt *stmt)
{
    const char *what = "the statement to insert";
    block *b = check_reachable(handle);
    stil_func *f = stil_func_of(handle);
    node *n = b ? check_node(f, stmt, STIL_NODE_STMT, what) : NULL;
    if (!n)
        return;
    bool moves = n->attached && is_compound(n);
    if (moves && is_within(f, &b->node, n)) {
        report(blame_inner(n), "a statement cannot be moved into itself");
        return;
    }
    node *seq = moves ? cut_out(f, n, &b) : take_part(f, stmt, what);
    if (seq && split_block(f, b, NULL))
        splice(f, b, seq);
}

node *insert_compound(stil_func *f, block *b, node *anchor, node_kind kind, node *cond)
{
    node *stmt = new_stmt(f, kind);
    if (!stmt)
        return NULL;
    stmt->attached = b->node.attached;
    for (int arms = kind == NODE_IF || kind == NODE_WHILE ? 2 : 1; arms > 0; arms--)
        if (!add_arm(f, stmt))
            return NULL;
    block *rest = split_block(f, b, anchor);
    if (!rest)
        return NULL;
    if (cond)
        set_cond(f, stmt, cond);
    set_position(stmt, f->origin);
    list_insert(f, &parent_of(f, &b->node)->first, b->node.parent, &rest->node, stmt);
    unsettle(f, b);
    settle_edges(f);
    return heap_exhausted(heap_of(f)) ? NULL : stmt;
}

static bool has_exit_to(const stil_func *f, const block *reached, const node *target)
{
    for (uint32_t i = 0; i < reached->num_preds; i++) {
        const block *pred = block_at(f, preds_of(reached)[i]);
        if (has_target(pred) && pred->target == ref_of(target))
            return true;
    }
    return false;
}

bool is_targeted(const stil_func *f, const node *stmt)
{
    return !is_branch(stmt) &&
           (has_exit_to(f, block_at(f, stmt->next), stmt) ||
            (stmt->kind == NODE_WHILE && has_exit_to(f, loop_head(f, stmt), stmt)));
}

void keep_arm(stil_func *f, node *stmt, node *arm)
{
    block *before = (block *)prev_of(f, stmt), *last = last_block(f, arm);
    if (begins_arm(f, first_block(f, arm)))
        drop_preds(f, first_block(f, arm));
    list_remove(f, &stmt->first, arm);
    erase_stmt(f, stmt);
    move_between(f, before, arm);
    grow_edges(f);
    if (!last->node.erased)
        drop_unreachable(f, &last->node);
    settle_edges(f);
}

/* Empties the blocks from `first` to `last`, which are siblings, so that `first` and a new block
 * stand side by side. */
static bool clear_range(stil_func *f, block *first, block *last)
{
    block *rest = split_block(f, last, NULL);
    if (!rest)
        return false;
    while (first->node.next != ref_of(rest))
        erase_stmt(f, next_of(f, &first->node));
    erase_list(f, &first->node.first);
    clear_exit(f, rest);
    unsettle(f, rest);
    return true;
}

void stil_replace_stmt(stil_stmt *handle, stil_stmt *stmt)
{
    const char *what = "the new statement";
    node *old = check_edit(handle, STIL_NODE_STMT, "the statement to replace");
    stil_func *f = stil_func_of(handle);
    if (!old || (stmt && !check_node(f, stmt, STIL_NODE_STMT, what)))
        return;
    block *before = is_compound(old) ? (block *)prev_of(f, old) : (block *)stil_entry_block(handle);
    if (!before || !before->node.reachable) {
        report(blame_inner(old), "the statement to replace must be a reachable one of the body");
        return;
    }
    if (stmt && is_compound(old) && ((node *)stmt)->parent == ref_of(old)) {
        if (is_targeted(f, old))
            report(blame_inner(old),
                   "the statement to replace is the target of a break or continue");
        else
            keep_arm(f, old, (node *)stmt);
        return;
    }
    node *seq = stmt ? take_part(f, stmt, what) : NULL;
    if (stmt && !seq)
        return;
    if (is_compound(old))
        erase_stmt(f, old);
    else if (!clear_range(f, before, old->kind == NODE_SEQ ? last_block(f, old) : before))
        return;
    splice(f, before, seq);
}

bool merge_blocks_in(stil_func *f, const node *seq)
{
    bool changed = false;
    EACH_NODE (n, f, seq->first) {
        for (; n->kind == NODE_BLOCK && n->next && next_of(f, n)->kind == NODE_BLOCK;
             changed = true)
            merge_next_block(f, (block *)n);
    }
    return changed;
}

bool merge_all_blocks(stil_func *f)
{
    bool changed = false;
    EACH_WALK (w, f, node_at(f, f->body))
        if (w.at->kind == NODE_SEQ && !w.leaving)
            changed |= merge_blocks_in(f, w.at);
    return changed;
}
