/* op_names.h - finding the operators of a module's IL by name, in constant time. */
#ifndef IL_TYPES_OP_NAMES_H
#define IL_TYPES_OP_NAMES_H

#include "il/module/module.h"

/* These answer as find_op and find_stock_op do.  The first call makes the module's index. */
int look_up_op(stil_module *m, span name);
int look_up_stock_op(stil_module *m, span name);

#endif
