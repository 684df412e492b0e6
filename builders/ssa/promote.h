/* promote.h - from locals form to SSA. */
#ifndef BUILDERS_SSA_PROMOTE_H
#define BUILDERS_SSA_PROMOTE_H

#include "il/layout.h"

/* Turns the locals that were made after the node `last_kept` into vars and phis. */
void promote_locals(stil_func *f, ref last_kept);

/* That needs every operand of a phi to be filled in.  This reports one that is not. */
bool has_whole_phis(const stil_func *f);

#endif
