/* origins.h - tracks which object each pointer came from, so that accesses can be checked.
 *
 * An access must lie in the object that its pointer came from, wherever arithmetic has taken the
 * pointer since.  So a pointer has an *origin*: an address within that object, or just past it.
 * The origin 0 is that of a pointer from no object, such as a literal, which may reach any.
 *
 * Origins are stored beside the values, so operators and hosts see only true addresses.  In a
 * frame, a value that holds pointers takes twice its size, and the second half has each origin at
 * the offset of its pointer.  A pointer in memory needs a stored origin only if it points outside
 * its object (strays.c); otherwise its address identifies the object.
 */
#ifndef IL_EVALUATION_ORIGINS_H
#define IL_EVALUATION_ORIGINS_H

#include <string.h>

#include <stil/core.h>

#include "il/support/heap.h"
#include "il/types/layout.h"

/* The cell of a `ptr`. */
typedef struct {
    uint64_t address, origin;
} pointer;

static inline uint32_t origins_offset(const stil_type *type)
{
    return (uint32_t)round_up(type->size, 8);
}

/* The bytes of a value together with its origins, if it has any. */
static inline uint32_t size_with_origins(const stil_type *type)
{
    return type->holds_pointers ? 2 * origins_offset(type) : type->size;
}

static inline pointer pointer_in(const void *cell)
{
    pointer p;
    memcpy(&p, cell, sizeof p);
    return p;
}

/* A pointer that belongs to the object at its address, if there is one. */
pointer pointer_at(const stil_context *c, uint64_t address);

/* Gives each pointer of a value that comes from outside to the object at its address. */
void adopt_pointers(const stil_context *c, const stil_type *type, void *cell);

/* Gives origins to the results of the operation that has just run, unless its evaluator has. */
void trace_results(stil_context *c, const stil_site *site, unsigned char *frame);

#endif
