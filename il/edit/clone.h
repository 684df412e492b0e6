/* clone.h - copying statements, within a function or to another. */
#ifndef IL_EDIT_CLONE_H
#define IL_EDIT_CLONE_H

#include "il/runs.h"
#include "il/support/index_map.h"

/* It knows which node of `to` stands for which of `from`: the latest copy, or what it was told. */
typedef struct {
    stil_func *from, *to;
    index_map copies;
} cloner;

bool map_node(cloner *c, const node *n, const node *to);

/* The node itself if nothing stands for it. */
node *copy_of(const cloner *c, const node *n);

/* It can then be used again. */
void free_cloner(cloner *c);

/* Puts a copy of a run into a reachable block of the same function, before `anchor` or else last.
 * Jumps that leave the run keep their targets, whose phis get operands.  Returns the block that has
 * the code after the copy, which is erased if control cannot reach it; or NULL.
 *
 * Other uses outside the run still mean its own vars. */
block *copy_into(cloner *c, stmt_run run, block *at, node *anchor);

/* Gives `from` the jump that `like` has, and brings the phis there what stands for its values. */
void copy_edge(const cloner *c, const block *like, block *from);

/* Copies the locals and the body of a function that verifies, edges and all, and returns the new
 * SEQ.  The parameters become the arguments of `call`, or with none the parameters of `to`. */
node *copy_body(stil_func *from, stil_func *to, const node *call);

/* The same with a cloner that knows some vars already.  It frees that. */
node *copy_body_by(cloner *c, const node *call);

#endif
