/* stmt.h - the constructors of statements. */
#ifndef IL_EDIT_STMT_H
#define IL_EDIT_STMT_H

#include "il/layout.h"

/* Adds an empty block to a SEQ, or a SEQ of one empty block to a compound statement, which may be
 * NULL.  They are attached if their parent is. */
block *add_block(stil_func *f, node *seq);
node *add_arm(stil_func *f, node *compound);

/* Adds a compound statement with no arms, and an empty block after it, to the end of a SEQ. */
node *add_compound(stil_func *f, node *seq, node_kind kind);

void set_cond(const stil_func *f, node *stmt, node *cond);

/* Checks and sets the values, of which there is at least one, that select an arm. */
bool set_case_values(stil_func *f, node *arm, stil_ints values);

bool has_default_arm(const stil_func *f, const node *stmt);

/* Checks that `*value` fits the type of `var`, and gives it the sign that the type gives it. */
bool fit_case_value(stil_func *f, const node *var, int64_t *value);

/* Takes a statement that is not part of another, or NULL for an empty one, and returns it as a SEQ
 * that begins and ends with a block. */
node *take_part(stil_func *f, const stil_stmt *part, const char *what);

/* Whether `n` is `outer` or lies inside it. */
bool is_within(const stil_func *f, const node *n, const node *outer);

#endif
