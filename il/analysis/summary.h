/* summary.h - what the rest of a module needs to know of a function.
 *
 * The pipeline makes it while the function is in the processor's cache, so that the passes on the
 * whole module, which run on one thread, need not read any code.
 */
#ifndef IL_ANALYSIS_SUMMARY_H
#define IL_ANALYSIS_SUMMARY_H

#include "il/layout.h"

/* It is made again if the function has changed.  Parts are missing if memory has run out. */
const func_summary *summary_of(stil_func *f);

#endif
