/* splice.h - putting statements into a function's body, and taking them out. */
#ifndef IL_EDIT_SPLICE_H
#define IL_EDIT_SPLICE_H

#include "il/layout.h"

/* Makes a SEQ that stands alone the function's body. */
void attach_body(stil_func *f, node *seq);

/* Whether a break or continue names this compound statement of the body. */
bool is_targeted(const stil_func *f, const node *stmt);

/* Replaces a compound statement that is not targeted by one of its SEQs. */
void keep_arm(stil_func *f, node *stmt, node *arm);

/* These join the blocks that stand next to each other, and return whether there were any. */
bool merge_blocks_in(stil_func *f, const node *seq);
bool merge_all_blocks(stil_func *f);

#endif
