/* redundant_phis.h - removing phis that, alone or together, merge one var with nothing but
 * themselves. */
#ifndef BUILDERS_SSA_REDUNDANT_PHIS_H
#define BUILDERS_SSA_REDUNDANT_PHIS_H

#include "il/layout.h"

typedef struct {
    ref var, block;
} placed_phi;

/* These forward and erase such phis, and return whether there were any.  The list is used up. */
bool remove_redundant_phis(stil_func *f, placed_phi *phis, uint32_t count);
bool remove_all_redundant_phis(stil_func *f);

#endif
