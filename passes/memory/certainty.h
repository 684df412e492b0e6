/* certainty.h - which accesses a loop is sure to make, so that they can be made before it too. */
#ifndef PASSES_MEMORY_CERTAINTY_H
#define PASSES_MEMORY_CERTAINTY_H

#include "il/analysis/memory/accesses.h"

/* For each access, whether control must come to it once it has entered the innermost loop around
 * it. The caller frees the table. */
bool *find_certain_accesses(const memory_map *m);

#endif
