/* block.h - making blocks, setting their exits, and cutting and joining them. */
#ifndef IL_EDIT_BLOCK_H
#define IL_EDIT_BLOCK_H

#include "il/layout.h"

/* Checks that these vars are sound handles, and can leave the function by such an exit. */
bool check_exit(stil_func *f, stil_exit_kind kind, stil_var *const *vars, size_t count);

/* Checks and sets an exit that takes vars, and leaves the edges alone. */
bool set_exit(stil_func *f, block *b, stil_exit_kind kind, stil_var *const *vars, size_t count);
void set_jump_exit(const stil_func *f, block *b, stil_exit_kind kind, const node *target);
bool set_trap_exit(stil_func *f, block *b, stil_trap_code code);

/* Checks the target of a BREAK or CONTINUE, though not that it encloses the block. */
node *check_target(stil_func *f, stil_exit_kind kind, const stil_stmt *target);

/* Checks a block that is about to be edited, and must be a reachable one of a body. */
block *check_reachable(const stil_block *handle);

/* Makes the block fall through, and leaves the edges alone. */
void clear_exit(const stil_func *f, block *b);

/* stil_split_block and stil_merge_next_block, without their checks. */
block *split_block(stil_func *f, block *b, node *first);
void merge_next_block(stil_func *f, block *b);

#endif
