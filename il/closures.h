/* closures.h - the operators and types of closure.def in an IL, for the builder and the pass that
 * know what they mean. */
#ifndef IL_CLOSURES_H
#define IL_CLOSURES_H

#include "il/module.h"

/* Fills in the module's `closures`. */
void study_closures(stil_module *m);

/* Whether the module's IL has the table.  The second reports it if not. */
bool find_closure_ops(const stil_module *m, closure_ops *ops);
bool need_closures(blame where, closure_ops *ops);

const stil_type *cell_type(stil_module *m, const stil_type *value);

/* The type of a closure's function: its signature, with the closure as a first parameter. */
const stil_type *code_type(stil_module *m, const stil_type *closure);

#endif
