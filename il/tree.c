/* tree.c - where control goes, read off the tree in constant time. */
#include "il/tree.h"

#include "il/func.h"

node *branch_of(const stil_func *f, const block *b)
{
    node *next = next_of(f, &b->node);
    if (next)
        return is_branch(next) ? next : NULL;
    node *around = enclosing(f, &b->node);
    return around && around->kind == NODE_WHILE && around->first == b->node.parent ? around : NULL;
}

/* The compound statement that has a SEQ beginning with this block, or NULL. */
static node *begun_by(const stil_func *f, const block *b)
{
    const node *seq = parent_of(f, &b->node);
    return seq && seq->first == ref_of(b) ? parent_of(f, seq) : NULL;
}

node *loop_headed_by(const stil_func *f, const block *b)
{
    node *around = begun_by(f, b);
    return around && around->kind == NODE_WHILE && around->first == b->node.parent ? around : NULL;
}

bool begins_arm(const stil_func *f, const block *b)
{
    const node *around = begun_by(f, b);
    return around && around->kind != NODE_SCOPE && !loop_headed_by(f, b);
}

block *continuation(const stil_func *f, const node *stmt)
{
    const node *seq = stmt;
    if (stmt->kind != NODE_SEQ) {
        node *next = next_of(f, stmt);
        if (next && next->kind == NODE_BLOCK)
            return (block *)next;
        if (next)
            return next->first ? first_block(f, first_arm(f, next)) : NULL;
        seq = parent_of(f, stmt);
    }
    const node *around = seq ? parent_of(f, seq) : NULL;
    if (!around)
        return NULL;
    if (around->kind != NODE_WHILE)
        return block_or_null(f, around->next);
    return first_block(f, seq->next ? next_of(f, seq) : first_arm(f, around));
}

block *derive_jump(const stil_func *f, const block *b)
{
    switch ((stil_exit_kind)b->node.op) {
    case STIL_EXIT_FALL: {
        const node *branch = branch_of(f, b);
        if (!branch)
            return continuation(f, &b->node);
        return branch->kind == NODE_WHILE && branch->arity ? block_at(f, branch->next) : NULL;
    }
    case STIL_EXIT_BREAK:
        return block_or_null(f, node_at(f, b->target)->next);
    case STIL_EXIT_CONTINUE:
        return loop_head(f, node_at(f, b->target));
    default:
        return NULL;
    }
}

block *following_block(const stil_func *f, const block *b)
{
    const node *n = &b->node;
    prefetch_pages_on(b, AHEAD);
    do {
        for (; !n->next; n = node_at(f, n->parent))
            if (!n->parent)
                return NULL;
        n = node_at(f, n->next);
        while (n->kind != NODE_BLOCK && n->first)
            n = node_at(f, n->first);
    } while (n->kind != NODE_BLOCK);
    return (block *)n;
}
