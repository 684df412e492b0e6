/* collector_none.c - memory from malloc, for `make GC=none`. */
#include "il/collector.h"

#include <stdlib.h>

void *collector_alloc(size_t size)
{
    return malloc(size);
}

void collector_free(void *bytes)
{
    free(bytes);
}
