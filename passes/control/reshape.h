/* reshape.h - changes to the tree that passes share. */
#ifndef PASSES_CONTROL_RESHAPE_H
#define PASSES_CONTROL_RESHAPE_H

#include "il/layout.h"

/* Each that returns a bool says whether it changed anything. */

/* Lists the compound statements in tree order, and so outer before inner. */
bool list_compounds(stil_func *f, ref_vec *list);

/* The arm of an IF or SWITCH that a literal selects. */
node *selected_arm(const stil_func *f, const node *stmt, const node *literal);

/* Removes what a condition that is a literal rules out. */
bool fold_branch(stil_func *f, node *stmt);

/* Turns the test of a loop into `if not cond { break }`, and returns that IF. */
node *test_to_break(stil_func *f, node *loop);

/* The reverse, for an IF of the header whose else arm only breaks. */
void break_to_test(stil_func *f, node *loop, node *guard);

/* Turns a loop that never goes round, and has no test, into a scope. */
bool loop_to_scope(stil_func *f, node *loop);

/* ---- These leave it to the caller to bring the tree and the edges to agree. ---- */

/* An empty block that is reachable, or not, and has no edges yet.  It goes last if `anchor` is
 * NULL.
 */
block *insert_block(stil_func *f, node *seq, node *anchor, bool reachable);

/* Moves the statements from `first` to `last` into the first arm of a new IF or SCOPE, in their
 * place.
 */
node *wrap_in(stil_func *f, node_kind kind, block *first, block *last);

/* Moves the edges into `to`, except that of `spared`, to the new block `gate`, which then jumps to
 * `to`.  Each phi gets its like there. */
bool gather_edges(stil_func *f, block *to, block *gate, const block *spared);

#endif
