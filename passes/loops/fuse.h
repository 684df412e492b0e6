/* fuse.h - making one loop of two in a row that count alike. */
#ifndef PASSES_LOOPS_FUSE_H
#define PASSES_LOOPS_FUSE_H

#include "il/layout.h"

/* NULL if they can be fused. */
const char *why_not_fused(stil_func *f, node *first, node *second);

/* The first takes in the second, which is erased. */
void fuse_loops(stil_func *f, node *first, node *second);

#endif
