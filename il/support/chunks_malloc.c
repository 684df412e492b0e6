/* chunks_malloc.c - memory from malloc, for `make GC=none`.  Nothing is kept in reserve, so that
 * a memory checker sees each chunk go. */
#include <stdlib.h>

#include "il/support/chunks.h"

void *chunk_alloc(size_t size)
{
    return malloc(size);
}

void chunk_free(void *bytes, size_t size)
{
    (void)size;
    free(bytes);
}

const bool has_collector = false;

void *collected_alloc(size_t size, bool is_root)
{
    return is_root ? calloc(1, size) : NULL;
}

void free_root(void *bytes)
{
    free(bytes);
}
