/* build.c - stil_build: starts a structured builder, and sets it up for STIL_THROWS if asked. */
#include "builders/language/language.h"
#include "builders/structured.h"

stil_builder *stil_build(stil_func *func, unsigned flags)
{
    stil_builder *b = start_builder(func, BUILDER_STRUCTURED, flags);
    if (!b || !begin_structured(b))
        return NULL;
    if ((flags & STIL_THROWS) && !begin_throwing(b))
        b->flags = (uint8_t)(flags - STIL_THROWS);
    return b;
}
