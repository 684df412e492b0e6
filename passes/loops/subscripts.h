/* subscripts.h - an address in a loop, read as the subscripts of an array whose rows lie end to
 * end.
 *
 * `p + 8 * (y * w + x)` has the subscripts x and y, with the strides 8 and 8 * w.  If x is known to
 * lie from 0 up to w, then equal addresses have equal subscripts.
 */
#ifndef PASSES_LOOPS_SUBSCRIPTS_H
#define PASSES_LOOPS_SUBSCRIPTS_H

#include "il/analysis/memory/overlap.h"
#include "il/analysis/numbers/ranges.h"

enum { MOST_FACTORS = 3, MOST_TERMS = 8 };

/* `times`, by some vars from outside the loop, by one from within unless `varying` is 0. */
typedef struct {
    int64_t times;
    ref varying;
    ref factors[MOST_FACTORS]; /* the largest first; those left over are 0 */
} term;

/* From the least stride to the greatest, and after those the terms that do not vary. */
typedef struct {
    const node *pointer; /* NULL for the start of a data object */
    int64_t offset;
    term terms[MOST_TERMS];
    size_t num_terms, num_subscripts;
} subscripts;

/* False unless the address has that form, and each subscript but the last keeps within its row. */
bool read_subscripts(knowledge *k, const node *loop, const memory_access *x, subscripts *found);

/* Whether only their offsets, and which vars are the subscripts, may differ. */
bool have_same_strides(const subscripts *a, const subscripts *b);

#endif
