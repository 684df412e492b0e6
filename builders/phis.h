/* phis.h - removing phis that merge a var with nothing but itself. */
#ifndef BUILDERS_PHIS_H
#define BUILDERS_PHIS_H

#include "il/tree.h"

/* Forwards and erases those of the listed phis that are redundant, or become so as others go.  In a
 * reducible graph that leaves no redundant cycle of them either.  Returns whether there were any.
 */
bool remove_redundant_phis(stil_func *f, const ref *phis, uint32_t count);
bool remove_all_redundant_phis(stil_func *f);

#endif
