/* check_il.h - checking descriptors, which may have been made by hand, before a module uses them.
 */
#ifndef IL_TYPES_CHECK_IL_H
#define IL_TYPES_CHECK_IL_H

#include <stil/core.h>

#include "il/support/map.h"

/* Reports a descriptor that could not be used safely. */
bool check_il(stil_module *m, const stil_il *il);

/* Fills in `ops` and `negation`, and makes room for `rewrites`, once the module has its IL. */
bool study_ops(stil_module *m);

/* Whether the text form has a meaning of its own for a word where a type or a value may stand. */
bool is_reserved_word(span word);
bool is_literal_word(span word);

#endif
