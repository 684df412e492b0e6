/* erase.h - taking nodes out. */
#ifndef IL_EDIT_ERASE_H
#define IL_EDIT_ERASE_H

#include "il/layout.h"

/* None of these asks whether the results are still used. */

/* Gives up the node's uses of its operands, and leaves it none. */
void drop_operands(const stil_func *f, node *n);

/* Takes an assignment or a phi out of its block, if it is in one. */
void unplace(const stil_func *f, node *a);
void erase_assign(const stil_func *f, node *a);

/* Erases each assignment of a block's list. */
void erase_list(const stil_func *f, const ref *head);

/* Erases a statement with all that is in it, and unsettles the blocks that it jumped to. */
void erase_stmt(stil_func *f, node *stmt);

#endif
