/* nests.h - tiling and interchanging a *perfect* nest: counted loops with only computing between
 * them.
 */
#ifndef PASSES_LOOPS_NESTS_H
#define PASSES_LOOPS_NESTS_H

#include "passes/loops/dependence.h"

/* Reads the nest of that depth which begins with `loop`.  It gives NULL if those loops are left
 * only by their tests, and make the same rounds each time. */
const char *read_nest(stil_func *f, node *loop, size_t depth, counted_nest *nest);

/* NULL if a nest that has been read can be built anew, in another order if it is deeper than 1. */
const char *why_not_rebuilt(stil_func *f, const counted_nest *nest);

/* These put a new nest in its place, and return the outermost loop, or NULL. */
node *tile_nest(stil_func *f, const counted_nest *nest, const size_t *sizes);
node *interchange_nest(stil_func *f, const counted_nest *nest);

#endif
