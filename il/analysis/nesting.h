/* nesting.h - which values can be computed where they are used, as parts of expressions. */
#ifndef IL_ANALYSIS_NESTING_H
#define IL_ANALYSIS_NESTING_H

#include <stdbool.h>
#include <stdint.h>

#include <stil/core.h>

typedef struct {
    /* Assignments and the ends of blocks are numbered in tree order.  This is the number of the
     * one at which it is computed: its own, or that of the outermost that it nests into. */
    uint32_t place;
    uint8_t size; /* of its expression */
    bool nests;
} nesting;

/* A table by ref, for the caller to free.  Where `loads_are_safe`, only a guard counts as a trap.
 */
nesting *find_nesting(stil_func *f, bool loads_are_safe);

#endif
