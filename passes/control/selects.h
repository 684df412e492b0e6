/* selects.h - when a choice is better left as a branch. */
#ifndef PASSES_CONTROL_SELECTS_H
#define PASSES_CONTROL_SELECTS_H

#include "il/layout.h"

/* Whether a phi seems only to tell a switch which state of a machine comes next.  Native code jumps
 * straight to that state from each edge that brings a literal, as it could not from a select. */
bool names_next_state(const stil_func *f, const node *phi);

#endif
