/* phis.h - removing phis that, alone or together, merge one var with nothing but themselves. */
#ifndef BUILDERS_PHIS_H
#define BUILDERS_PHIS_H

#include "il/tree.h"

/* These forward and erase such phis, and return whether there were any. */
bool remove_redundant_phis(stil_func *f, const ref *phis, uint32_t count);
bool remove_all_redundant_phis(stil_func *f);

#endif
