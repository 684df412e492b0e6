/* value.h - values as bytes, and the names of traps. */
#ifndef IL_TYPES_VALUE_H
#define IL_TYPES_VALUE_H

#include <stil/core.h>

/* The value that `bytes` hold.  A boxed one goes on pointing at them. */
stil_value value_at(const stil_type *type, const void *bytes);

/* Writes the type's default; the parts that have none are zero bytes. */
void write_default(const stil_type *type, void *bytes);

#endif
