/* closure_ops.h - the operators and types of closure.def in an IL, for the builder and the pass
 * that know what they mean. */
#ifndef BUILDERS_LANGUAGE_CLOSURE_OPS_H
#define BUILDERS_LANGUAGE_CLOSURE_OPS_H

#include "il/module/diagnostic.h"

/* Where closure.def lies in an IL. */
typedef struct {
    int new_cell, read_cell, write_cell, make_closure, captures, closure_code, clobber;
    stil_type_kind cell, closure;
} closure_ops;

/* Whether the module's IL has the table.  The second reports it if not. */
bool find_closure_ops(const stil_module *m, closure_ops *ops);
bool need_closures(blame where, closure_ops *ops);

const stil_type *cell_type(stil_module *m, const stil_type *value);

/* The type of a closure's function: its signature, with the closure as a first parameter. */
const stil_type *code_type(stil_module *m, const stil_type *closure);

#endif
