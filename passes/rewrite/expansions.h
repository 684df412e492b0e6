/* expansions.h - what the rules that are marked EXPANDS have made in one function.
 *
 * Such rules take a term apart from the top, so a part with two users would be worked out twice,
 * and its own parts four times.  To prevent that, an assignment that has been expanded stays in its
 * block until the pass ends, where an equal one that is made later can find what it came to.
 */
#ifndef PASSES_REWRITE_EXPANSIONS_H
#define PASSES_REWRITE_EXPANSIONS_H

#include "il/support/index_map.h"
#include "il/syntax/patterns.h"

/* Empty when zeroed. */
typedef struct {
    index_vec expanded;
    index_map finished; /* by the hash of a right-hand side */
} expansions;

/* Makes the assignment stand for `var`.  Past the limit on expansions, that is an error. */
void note_expansion(expansions *all, stil_func *f, const rewrite *rule, node *a, node *var);

/* Call this when neither the assignment nor anything that it came to has more rules to meet. */
void note_finished(expansions *all, stil_func *f, const node *a);

/* What an equal assignment, finished earlier in the same block, came to; or NULL. */
node *known_value(const expansions *all, const stil_func *f, const node *a);

/* Erases the assignments that were expanded. */
void end_expansions(expansions *all, stil_func *f);

#endif
