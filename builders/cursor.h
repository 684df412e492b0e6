/* cursor.h - structured control at a cursor.  Each is what its public namesake does for one. */
#ifndef BUILDERS_CURSOR_H
#define BUILDERS_CURSOR_H

#include "builders/builder.h"

static inline bool is_cursor(const stil_builder *b)
{
    return b && b->kind == BUILDER_CURSOR;
}

/* `cond` is NULL for a loop or a scope. */
node *cursor_open(stil_builder *b, node_kind kind, const stil_var *cond);
void cursor_else(stil_builder *b);
void cursor_do(stil_builder *b, const stil_var *cond);

/* The default has no `values`. */
void cursor_case(stil_builder *b, const stil_ints *values);
void cursor_end(stil_builder *b);
void cursor_jump(stil_builder *b, stil_exit_kind kind, const stil_stmt *target);

/* Control cannot reach the cursor, which has no place left unless a statement is open. */
void cursor_runs_off(stil_builder *b);

node *cursor_loop(const stil_builder *b);

#endif
