/* reserve.h - large chunks, of which those that were freed last are kept for the next module. */
#ifndef IL_SUPPORT_RESERVE_H
#define IL_SUPPORT_RESERVE_H

#include <stddef.h>

enum { SMALLEST_CLASS_LOG = 6 };

/* Rounds a size up to one of four classes between each power of two and the next, and returns the
 * number of that class. */
static inline size_t size_class(size_t *size)
{
    size_t last = *size > 1 << SMALLEST_CLASS_LOG ? *size - 1 : 1 << SMALLEST_CLASS_LOG;
    int log = 63 - __builtin_clzll(last);
    size_t quarters = (last >> (log - 2)) + 1;
    *size = quarters << (log - 2);
    return 4 * (size_t)(log - SMALLEST_CLASS_LOG) + quarters - 5;
}

/* These need lock_memory. */
void *reserve_alloc(size_t size);
void reserve_free(void *bytes, size_t size);
void empty_reserve(void);

#endif
