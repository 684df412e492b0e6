/* promote.h - from locals form to SSA. */
#ifndef BUILDERS_SSA_PROMOTE_H
#define BUILDERS_SSA_PROMOTE_H

#include "il/layout.h"

/* Turns the locals that were made after the node `last_kept` into vars and phis. */
void promote_locals(stil_func *f, ref last_kept);

#endif
