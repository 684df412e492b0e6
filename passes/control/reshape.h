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

#endif
