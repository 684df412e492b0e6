/* intern.h - types, interned by their spelling. */
#ifndef IL_TYPES_INTERN_H
#define IL_TYPES_INTERN_H

#include <stil/type.h>

#include "il/support/map.h"

/* Gives a new module the types that need no arguments. */
bool init_types(stil_module *m);

/* A scalar type by its name, or NULL. */
const stil_type *find_scalar_type(span name);

/* Like stil_declared_type, but a refusal is left in `*why` for the caller to report. */
const stil_type *declared_type(stil_module *m, size_t index, const stil_type_arg *args,
                               size_t count, const char **why);
const stil_type *tuple_type(stil_module *m, stil_types elements, const char **why);
const stil_type *func_type(stil_module *m, stil_type_kind kind, stil_types params,
                           stil_types results, const char **why);

/* The lanes are of a kind and a number that a vector can have.  NULL if memory has run out. */
const stil_type *simd_type(stil_module *m, stil_type_kind lane, uint32_t count);

/* The same type in another module of the same IL; NULL if memory has run out. */
const stil_type *copy_type(stil_module *m, const stil_type *type);

#endif
