/* edges.h - keeping the edges, and the phi operands that go with them, equal to what the tree says.
 */
#ifndef IL_EDIT_EDGES_H
#define IL_EDIT_EDGES_H

#include "il/layout.h"

/* Makes `to` the jump of a block that has none.  Its phis gain an empty operand. */
bool add_jump(stil_func *f, block *from, block *to);
void remove_jump(stil_func *f, block *from);

/* Makes the reachable block `from` the predecessor of an arm. */
void enter_arm(stil_func *f, const block *from, const node *arm);

/* Removes every edge into the block, and unsettles the blocks that jumped to it. */
void drop_preds(stil_func *f, block *b);

/* Gives `to`, which has none, the jump of `from`.  The phis at its end keep their operands. */
void hand_over_jump(const stil_func *f, block *from, block *to);

/* Gives `to`, which has none, the outgoing edges of `from`.  `to` already has its place. */
void move_edges(stil_func *f, block *from, block *to);

/* Notes that the edges of a block of the body may no longer be what the tree says. */
void unsettle(stil_func *f, block *b);

/* Notes that control reaches a block, whose edges are then due. */
void reach_block(stil_func *f, block *b);

/* Derives the edges of the unsettled blocks, and of all that they make reachable. */
void grow_edges(stil_func *f);

/* The same, and then erases what has become unreachable. */
void settle_edges(stil_func *f);

/* Erases the code under `root` that no edge has reached. */
void drop_unreachable(stil_func *f, node *root);

#endif
