/* literal.h - a function's literals, interned by their type and their bits. */
#ifndef IL_LITERAL_H
#define IL_LITERAL_H

#include "il/layout.h"

/* Literals. */
node *literal(stil_func *f, const stil_type *type, const void *bytes);
node *small_literal(stil_func *f, uint32_t type, uint64_t bits);
node *default_literal(stil_func *f, const stil_type *type);

static inline const void *literal_bytes(const stil_type *type, const node *n)
{
    return type->size <= sizeof n->bits ? (const void *)&n->bits : n->bytes;
}

#endif
