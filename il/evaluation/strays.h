/* strays.h - the origins of stored pointers that lie outside the objects they came from. */
#ifndef IL_EVALUATION_STRAYS_H
#define IL_EVALUATION_STRAYS_H

#include "il/evaluation/context.h"
#include "il/evaluation/origins.h"

/* A `place` is an address within the region. */

/* Notes that a pointer has been stored.  False if memory has run out. */
bool remember_pointer(stil_context *c, region *r, uint64_t place, pointer stored);

/* The pointer whose address has been loaded. */
pointer recall_pointer(const stil_context *c, const region *r, uint64_t place, uint64_t address);

/* These note that bytes, at least one, are written over or copied. */
void forget_pointers(const stil_context *c, const region *r, uint64_t place, uint64_t size);
bool copy_pointers(stil_context *c, region *to, uint64_t place, const region *from, uint64_t source,
                   uint64_t size);

/* For a region that goes, and for the slots from `first` on. */
void free_strays(stil_context *c, const region *r);
void free_strays_of_slots(stil_context *c, uint32_t first);

#endif
