/* collector_none.c - memory from malloc, for `make GC=none`.  Nothing is kept in reserve, so that
 * a memory checker sees each chunk go. */
#include "il/collector.h"

#include <stdlib.h>

void *collector_alloc(size_t size)
{
    return malloc(size);
}

void collector_free(void *bytes, size_t size)
{
    (void)size;
    free(bytes);
}
