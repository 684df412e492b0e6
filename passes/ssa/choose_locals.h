/* choose_locals.h - giving locals to the vars that leave their blocks. */
#ifndef PASSES_SSA_CHOOSE_LOCALS_H
#define PASSES_SSA_CHOOSE_LOCALS_H

#include "il/layout.h"

/* Makes locals, and returns for the caller to free a table by ref: the local of each phi and of
 * each result that is used outside its block, and 0 for other vars.  Vars share a local if that is
 * safe when every block reads its locals before it writes any, and phis are written last. */
ref *share_locals(stil_func *f);

#endif
