/* rewrite.h - applying one rewrite rule. */
#ifndef PASSES_REWRITE_REWRITE_H
#define PASSES_REWRITE_REWRITE_H

#include "il/syntax/patterns.h"

/* If the rule matches the assignment, puts its replacement before it and erases it. */
bool apply_rewrite(stil_func *f, const rewrite *rule, node *a);

#endif
