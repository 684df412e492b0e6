/* ranges.h - one walk of a function that finds the ranges of its integers, and what its tests tell.
 */
#ifndef IL_ANALYSIS_NUMBERS_RANGES_H
#define IL_ANALYSIS_NUMBERS_RANGES_H

#include "il/analysis/numbers/facts.h"

/* It is called on each assignment once its results are known, and on each statement that has a
 * test, with `k->now` just before either.  It may replace results by other vars, erase the
 * assignment, and add literals. */
typedef void (*range_visitor)(knowledge *k, node *n, void *with);

/* Fills in `k`, which is zeroed, unless memory runs out.  `visit` may be NULL. */
bool study_ranges(stil_func *f, knowledge *k, range_visitor visit, void *with);
void free_knowledge(heap *h, knowledge *k);

/* The cached result, or NULL. */
knowledge *ranges_of(stil_func *f);

/* Sets `k->now` to just before an assignment, or to the end of a block.  False if that is too new.
 */
bool look_at(knowledge *k, const node *n);

#endif
