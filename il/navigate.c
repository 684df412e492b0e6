/* navigate.c - statements and blocks as the public tree.h shows them. */
#include "il/handle.h"
#include "il/module/diagnostic.h"
#include "il/tree.h"

/* An erased node has no place to navigate from. */
static const node *standing(const void *handle)
{
    const node *n = handle;
    if (n && n->erased)
        return report(blame_func(func_of(n)), "%s is used after it has been erased",
                      describe_kind(stil_node_kind_of(handle)));
    return n;
}

/* The statement that starts at a node of a SEQ. */
static stil_stmt *statement_at(const stil_func *f, node *n)
{
    node *next = n && n->kind == NODE_BLOCK ? next_of(f, n) : NULL;
    return (stil_stmt *)(next && is_branch(next) ? next : n);
}

stil_stmt *stil_body(const stil_func *func)
{
    return has_tag(func, NODE_FUNC) ? (stil_stmt *)node_or_null(func, func->body) : NULL;
}

stil_block *stil_first_block(const stil_func *func)
{
    return stil_entry_block(stil_body(func));
}

stil_block *stil_following_block(const stil_block *handle)
{
    const node *n = standing(handle);
    return n ? (stil_block *)following_block(func_of(n), (const block *)n) : NULL;
}

stil_stmt_kind stil_stmt_kind_of(const stil_stmt *stmt)
{
    return (stil_stmt_kind)(stmt ? ((const node *)stmt)->kind - NODE_BLOCK + STIL_STMT_BLOCK : 0);
}

stil_stmt *stil_parent(const stil_stmt *stmt)
{
    const node *n = standing(stmt);
    node *parent = n ? parent_of(func_of(n), n) : NULL;
    return parent && !is_carrier(parent) ? (stil_stmt *)parent : NULL;
}

stil_stmt *stil_first_child(const stil_stmt *stmt)
{
    const node *n = standing(stmt);
    if (!n || n->kind == NODE_BLOCK)
        return NULL;
    return statement_at(func_of(n), node_or_null(func_of(n), n->first));
}

stil_stmt *stil_last_child(const stil_stmt *stmt)
{
    const node *n = standing(stmt);
    return n && n->kind != NODE_BLOCK ? (stil_stmt *)list_last(func_of(n), n->first) : NULL;
}

stil_stmt *stil_next_sibling(const stil_stmt *stmt)
{
    const node *n = standing(stmt);
    return n ? statement_at(func_of(n), next_of(func_of(n), n)) : NULL;
}

stil_block *stil_entry_block(const stil_stmt *stmt)
{
    const node *n = standing(stmt);
    if (n && is_branch(n))
        return (stil_block *)prev_of(func_of(n), n);
    while (n && n->kind != NODE_BLOCK)
        n = node_or_null(func_of(n), n->first);
    return (stil_block *)n;
}

stil_block *stil_next_block(const stil_stmt *stmt)
{
    const node *n = standing(stmt);
    return n ? (stil_block *)continuation(func_of(n), n) : NULL;
}

stil_var *stil_cond(const stil_stmt *stmt)
{
    const node *n = standing(stmt);
    return n && is_compound(n) ? (stil_var *)cond_of(func_of(n), n) : NULL;
}

stil_ints stil_case_values(const stil_stmt *arm)
{
    const node *n = standing(arm);
    if (!n || n->kind != NODE_SEQ || !n->parent || !n->cases)
        return (stil_ints){0};
    return (stil_ints){n->cases->at, n->cases->count};
}

stil_walk stil_walk_from(const stil_stmt *root)
{
    return (stil_walk){(stil_stmt *)standing(root), false, root};
}

void stil_walk_next(stil_walk *w)
{
    if (!w || !w->stmt)
        return;
    if (w->leaving && w->stmt == w->root) {
        w->stmt = NULL;
        return;
    }
    stil_stmt *entered = w->leaving ? stil_next_sibling(w->stmt) : stil_first_child(w->stmt);
    if (entered)
        w->stmt = entered;
    else if (w->leaving)
        w->stmt = stil_parent(w->stmt);
    w->leaving = !entered;
}

stil_stmt *stil_block_parent(const stil_block *handle)
{
    const node *n = standing(handle);
    return n ? statement_at(func_of(n), (node *)n) : NULL;
}

bool stil_is_reachable(const stil_block *handle)
{
    return handle && ((const node *)handle)->reachable;
}

size_t stil_num_preds(const stil_block *handle)
{
    return standing(handle) ? ((const block *)handle)->num_preds : 0;
}

stil_block *stil_pred(const stil_block *handle, size_t index)
{
    if (index >= stil_num_preds(handle))
        return NULL;
    return (stil_block *)block_at(func_of(handle), preds_of((const block *)handle)[index]);
}

/* The first block of an arm that `b` enters; with no arm, where `b` jumps. */
static stil_block *succ_at(const block *b, const node *arm)
{
    const stil_func *f = func_of(b);
    return (stil_block *)(arm ? first_block(f, arm) : block_or_null(f, b->jump));
}

stil_block *stil_first_succ(const stil_block *handle)
{
    const block *b = (const block *)standing(handle);
    if (!b || !b->node.reachable)
        return NULL;
    const node *branch = falls_through(b) ? branch_of(func_of(b), b) : NULL;
    return succ_at(b, branch && branch->first ? first_entered(func_of(b), branch) : NULL);
}

stil_block *stil_next_succ(const stil_block *handle, const stil_block *succ)
{
    const block *b = (const block *)standing(handle);
    if (!b || !standing(succ) || func_of(succ) != func_of(b) ||
        !begins_arm(func_of(b), (block *)succ))
        return NULL;
    const stil_func *f = func_of(b);
    return succ_at(b, next_of(f, parent_of(f, (const node *)succ)));
}

size_t stil_num_succs(const stil_block *handle)
{
    size_t count = 0;
    for (const stil_block *s = stil_first_succ(handle); s; s = stil_next_succ(handle, s))
        count++;
    return count;
}

stil_exit_kind stil_exit_of(const stil_block *handle)
{
    return standing(handle) ? (stil_exit_kind)((const node *)handle)->op : STIL_EXIT_FALL;
}

stil_stmt *stil_exit_target(const stil_block *handle)
{
    const block *b = (const block *)standing(handle);
    return b && has_target(b) ? (stil_stmt *)node_at(func_of(b), b->target) : NULL;
}

stil_trap_code stil_exit_trap(const stil_block *handle)
{
    return stil_exit_of(handle) == STIL_EXIT_TRAP ? ((const block *)handle)->trap : STIL_NO_TRAP;
}

stil_assign *stil_first_phi(const stil_block *handle)
{
    const block *b = (const block *)standing(handle);
    return b ? assign_handle(node_or_null(func_of(b), b->phis)) : NULL;
}

stil_assign *stil_first_assign(const stil_block *handle)
{
    const node *n = standing(handle);
    return n ? assign_handle(node_or_null(func_of(n), n->first)) : NULL;
}

stil_assign *stil_last_assign(const stil_block *handle)
{
    const node *n = standing(handle);
    return n ? assign_handle(list_last(func_of(n), n->first)) : NULL;
}

stil_assign *stil_next_assign(const stil_assign *assign)
{
    const node *a = assign_node(assign);
    if (!a)
        return NULL;
    do
        a = next_of(func_of(a), a);
    while (a && a->erased);
    return assign_handle(a);
}

stil_assign *stil_prev_assign(const stil_assign *assign)
{
    const node *a = standing(assign_node(assign));
    return a ? assign_handle(prev_of(func_of(a), a)) : NULL;
}
