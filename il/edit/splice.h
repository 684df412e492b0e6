/* splice.h - putting statements into a function's body, and taking them out. */
#ifndef IL_EDIT_SPLICE_H
#define IL_EDIT_SPLICE_H

#include "il/layout.h"

/* Makes a SEQ that stands alone the function's body. */
void attach_body(stil_func *f, node *seq);

/* Puts an empty compound statement into a block, before `anchor` or else last.  `cond` may be NULL.
 * A switch gets its default arm. */
node *insert_compound(stil_func *f, block *b, node *anchor, node_kind kind, node *cond);

/* Whether a break or continue names this compound statement of the body. */
bool is_targeted(const stil_func *f, const node *stmt);

/* Replaces a compound statement that is not targeted by one of its SEQs. */
void keep_arm(stil_func *f, node *stmt, node *arm);

/* These join the blocks that stand next to each other, and return whether there were any. */
bool merge_blocks_in(stil_func *f, const node *seq);
bool merge_all_blocks(stil_func *f);

/* Moves the statements from `first` up to its sibling `end`, or all the rest if that is NULL, into
 * another SEQ.  They go before `anchor`, or last if that is NULL.  Edges are left alone. */
void move_stmts(const stil_func *f, node *first, const node *end, node *seq, node *anchor);

#endif
