/* split.h - splitting a counted loop in two, of which the first makes a multiple of some rounds. */
#ifndef PASSES_LOOPS_SPLIT_H
#define PASSES_LOOPS_SPLIT_H

#include "il/layout.h"

/* NULL if it can be split. */
const char *why_not_split(stil_func *f, node *loop);

/* For a loop that can be, and is closed or has no break.  Returns the first loop, whose header is
 * only its test, or NULL. */
node *split_loop(stil_func *f, node *loop, uint32_t multiple);

#endif
