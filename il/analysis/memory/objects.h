/* objects.h - which object each pointer of a function comes from, and which objects escape. */
#ifndef IL_ANALYSIS_MEMORY_OBJECTS_H
#define IL_ANALYSIS_MEMORY_OBJECTS_H

#include "il/analysis/dominators.h"
#include "il/links.h"

/* A *root* is a pointer that is no sum, phi or choice of others: a parameter, a slot, an address,
 * or one that was loaded or computed in some other way. */
typedef struct {
    ref root; /* or 0 if the pointer may come from several */

    /* Of a root: a pointer that comes from it is stored, passed on, or mixed with others, so that
     * something may reach its object without seeming to. */
    bool escapes;
} pointer_source;

/* A table by ref, for the caller to free; or NULL. */
pointer_source *trace_pointers(const dominators *d);

#endif
