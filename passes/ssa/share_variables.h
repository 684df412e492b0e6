/* share_variables.h - letting vars whose lives do not overlap share one variable.
 *
 * A *variable* is whatever holds values once SSA form is left: a local of the IL or of WebAssembly,
 * or a variable of C.
 */
#ifndef PASSES_SSA_SHARE_VARIABLES_H
#define PASSES_SSA_SHARE_VARIABLES_H

#include "il/analysis/lives.h"

/* Vars of one class take over each other's variables.  Those of this class share only by phis. */
enum { NEVER_REUSED = 0 };

typedef enum { IGNORING_NAMES, KEEPING_NAMES_APART } name_policy;

/* Returns a table, for the caller to free, that gives each var's variable by its ref; or NULL if
 * memory has run out.  A var that has no life has 0.  Variables are numbered from 1 in the order of
 * their first writes, so the parameters come first if they were noted first. */
uint32_t *share_variables(lives *l, name_policy names);

#endif
