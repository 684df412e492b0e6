/* tree.h - walking the tree, and the edges that follow from it. */
#ifndef IL_TREE_H
#define IL_TREE_H

#include <stil/run.h>

#include "il/links.h"

/* ---- Navigation (tree.c) ---- */

static inline block *first_block(const stil_func *f, const node *seq)
{
    return block_at(f, seq->first);
}

static inline block *last_block(const stil_func *f, const node *seq)
{
    return (block *)list_last(f, seq->first);
}

static inline node *first_arm(const stil_func *f, const node *compound)
{
    return node_at(f, compound->first);
}

static inline node *last_arm(const stil_func *f, const node *compound)
{
    return list_last(f, compound->first);
}

static inline block *loop_head(const stil_func *f, const node *loop)
{
    return first_block(f, first_arm(f, loop));
}

/* For a compound statement, the block from which control enters it. */
static inline block *block_before(const stil_func *f, const node *stmt)
{
    return (block *)prev_of(f, stmt);
}

/* The IF, WHILE, SWITCH or SCOPE directly around a block or compound statement, or NULL. */
static inline node *enclosing(const stil_func *f, const node *n)
{
    return n->parent ? parent_of(f, node_at(f, n->parent)) : NULL;
}

static inline ref *preds_of(const block *b)
{
    return b->num_preds > 2 ? b->preds.far : (ref *)b->preds.near;
}

static inline bool falls_through(const block *b)
{
    return b->node.op == STIL_EXIT_FALL;
}

/* The list of the phis that the block's jump gives values to. */
static inline ref phis_after(const stil_func *f, const block *b)
{
    return b->jump ? block_at(f, b->jump)->phis : 0;
}

/* What the caller of a method learns from a block that leaves it. */
static inline stil_status status_of(const block *b)
{
    return b->node.op == STIL_EXIT_DIE         ? STIL_DIED
           : b->node.op == STIL_EXIT_STABILIZE ? STIL_STABILIZED
                                               : STIL_RETURNED;
}

static inline bool has_target(const block *b)
{
    return b->node.op == STIL_EXIT_BREAK || b->node.op == STIL_EXIT_CONTINUE;
}

/* Whether the SEQ only keeps an IF or SWITCH that stands alone together with its `pre` block. */
static inline bool is_carrier(const node *n)
{
    return n->kind == NODE_SEQ && n->op;
}

/* The statement whose arms the block chooses among: an IF or SWITCH after it, or the WHILE whose
 * header it ends.  Its exit is not considered. */
node *branch_of(const stil_func *f, const block *b);

/* The first arm that a branch enters: for a WHILE, its body. */
static inline node *first_entered(const stil_func *f, const node *branch)
{
    return branch->kind == NODE_WHILE ? last_arm(f, branch) : first_arm(f, branch);
}

/* Whether the block begins an arm or a loop's body, and so has no predecessor but its branch. */
bool begins_arm(const stil_func *f, const block *b);

/* The WHILE whose header the block begins, or NULL. */
node *loop_headed_by(const stil_func *f, const block *b);

/* Where control goes when a statement completes, or NULL. */
block *continuation(const stil_func *f, const node *stmt);

/* What the block's `jump` is if it is reachable. */
block *derive_jump(const stil_func *f, const block *b);

/* A walk that enters and leaves each statement under `root`.  Blocks are only entered. */
typedef struct {
    node *at;
    bool leaving;
    const node *root;
} walk;

static inline void walk_next(const stil_func *f, walk *w)
{
    const node *n = w->at;
    if (!w->leaving && n->kind != NODE_BLOCK) {
        if (n->first)
            w->at = node_at(f, n->first);
        else
            w->leaving = true;
    } else if (n == w->root) {
        w->at = NULL;
    } else {
        w->leaving = !n->next;
        w->at = node_or_null(f, n->next ? n->next : n->parent);
    }
}

#define EACH_WALK(w, f, from) for (walk w = {(from), false, (from)}; w.at; walk_next(f, &w))

block *following_block(const stil_func *f, const block *b);

/* The blocks of the body, in tree order. */
#define EACH_BLOCK(b, f)                                                         \
    for (block *b = (f)->body ? first_block(f, node_at(f, (f)->body)) : NULL; b; \
         b = following_block(f, b))

#endif
