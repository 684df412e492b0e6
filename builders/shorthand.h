/* shorthand.h - emitting operators that are chosen by a name. */
#ifndef BUILDERS_SHORTHAND_H
#define BUILDERS_SHORTHAND_H

#include <stil/builder.h>

/* Fills in the kind and the opcode.  If the IL lacks the operator, that is the diagnostic. */
stil_assign *emit_stock_op(stil_builder *b, const char *name, stil_rhs rhs);

#endif
