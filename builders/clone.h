/* clone.h - copying statements so that later code sees whichever ran last, the copy or the
 * original.
 */
#ifndef BUILDERS_CLONE_H
#define BUILDERS_CLONE_H

#include "il/edit/clone.h"

/* Sends the vars of a run that are used outside it through new locals.  Copies of the run then
 * write those too, and promote_locals finishes the work.  Returns whether there were any, in which
 * case it has walked the whole function. */
bool export_through_locals(stil_func *f, stmt_run run, bool with_last_phis);

#endif
