/* dependence.h - whether the rounds of loops can run in another order, as far as memory goes. */
#ifndef PASSES_LOOPS_DEPENDENCE_H
#define PASSES_LOOPS_DEPENDENCE_H

#include "il/analysis/numbers/counters.h"

enum { MOST_LEVELS = 8 };

/* On a loop: no round touches memory that another writes. */
#define INDEPENDENT_KEY "independent"

/* Counted loops that do not overshoot, each within the one before. */
typedef struct {
    node *loops[MOST_LEVELS];
    loop_count counts[MOST_LEVELS];
    size_t depth;
} counted_nest;

/* Each gives NULL if it can be done.  They need the function's analyses to be up to date. */

/* Running the rounds in any order that keeps each counter's own. */
const char *why_not_reordered(stil_func *f, const counted_nest *nest);

/* Running each round of a second loop just after that of a first.  Both have the depth 1. */
const char *why_not_interleaved(stil_func *f, const counted_nest *first,
                                const counted_nest *second);

#endif
