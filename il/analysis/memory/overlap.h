/* overlap.h - what an assignment touches, and whether two accesses may touch the same byte. */
#ifndef IL_ANALYSIS_MEMORY_OVERLAP_H
#define IL_ANALYSIS_MEMORY_OVERLAP_H

#include <stil/analysis.h>

#include "il/layout.h"

typedef enum {
    IN_ANYTHING, /* all memory that others can reach, and all globals */
    IN_UNKNOWN,  /* some object */
    IN_PARAM,    /* the object of an ordinary parameter */
    IN_NOALIAS,
    IN_SLOT,
    IN_DATA,
    IN_GLOBAL
} object_kind;

/* One range of bytes that an assignment reads or writes; or with neither, just a possible trap. */
typedef struct {
    ref assign;
    uint32_t block; /* its number among the dominators */
    uint8_t kind;   /* an object_kind */
    bool reads : 1, writes : 1;
    bool traps : 1;      /* otherwise than by a bad access */
    bool is_plain : 1;   /* the assignment does nothing but move one value to or from these bytes */
    bool is_private : 1; /* no other root reaches its object */
    bool is_constant : 1; /* nothing writes these bytes */
    bool is_safe : 1;     /* they are there, wherever the access is made */
    const void *object;   /* a root, or a symbol */
    const char *region;

    /* Unless the size is 0, it begins at `base + scale * index + offset`.  For a symbol, the base
     * is 0.  `settled` is the number of the later block that defines one of those vars, plus one;
     * it is 0 if neither has a definition. */
    uint32_t size;
    ref base, index;
    uint32_t settled;
    int64_t scale, offset;
} memory_access;

/* Whether it may be made where the program did not make it.  That could make a true claim false:
 * its own of a region, or that of a [noalias] parameter which points into the same data. */
static inline bool can_be_added(const memory_access *x)
{
    return x->is_safe && !x->region && (x->kind != IN_DATA || x->is_constant);
}

/* `at_once` says that a var means the same value in both, as it does within one round of a loop. */
stil_overlap overlap_of(const stil_func *f, const memory_access *a, const memory_access *b,
                        bool at_once);

/* Whether only their constant offsets and sizes can differ. */
bool have_same_base(const memory_access *a, const memory_access *b);

/* Whether all bytes of `part` are among those of `whole`, at once. */
bool covers(const memory_access *whole, const memory_access *part);

#endif
