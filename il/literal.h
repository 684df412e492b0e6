/* literal.h - a function's literals, interned by their type and their bits. */
#ifndef IL_LITERAL_H
#define IL_LITERAL_H

#include "il/links.h"

/* Literals. */
node *literal(stil_func *f, const stil_type *type, const void *bytes);
node *small_literal(stil_func *f, uint32_t type, uint64_t bits);
node *default_literal(stil_func *f, const stil_type *type);

/* The vector that has these bits in each lane. */
node *uniform_literal(stil_func *f, const stil_type *type, uint64_t bits);

#endif
