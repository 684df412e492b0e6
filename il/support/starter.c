/* starter.c - where a process's first chunks come from. */
#include "il/support/starter.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "il/support/boehm.h"
#include "il/support/reserve.h"

enum { LARGEST_LOG = 17, NUM_CLASSES = 4 * (LARGEST_LOG - SMALLEST_CLASS_LOG) };
enum { STARTER_BYTES = 2 << 20, BATCH = 64 << 10 };

static struct {
    char *bytes;
    size_t used, present, num_live;
    void *first_free[NUM_CLASSES];
} starter;

/* One call for a batch of pages costs far less than a fault for each. */
static void bring_in_pages(void)
{
    const size_t end = (starter.used + BATCH - 1) / BATCH * BATCH;
#ifdef MADV_POPULATE_WRITE
    if (end > starter.present)
        madvise(starter.bytes + starter.present, end - starter.present, MADV_POPULATE_WRITE);
#endif
    starter.present = end;
}

void *starter_alloc(size_t size)
{
    if (size > 1 << LARGEST_LOG)
        return NULL;
    void **list = &starter.first_free[size_class(&size)], *chunk = *list;
    if (chunk) {
        *list = *(void **)chunk;
    } else if (starter.used + size <= STARTER_BYTES &&
               (starter.bytes || (starter.bytes = map_chunk(STARTER_BYTES)))) {
        chunk = starter.bytes + starter.used;
        starter.used += size;
        bring_in_pages();
    }
    starter.num_live += chunk != NULL;
    return chunk;
}

bool starter_free(void *bytes, size_t size)
{
    if ((uintptr_t)bytes - (uintptr_t)starter.bytes >= starter.used)
        return false;
    void **list = &starter.first_free[size_class(&size)];
    *(void **)bytes = *list;
    *list = bytes;
    starter.num_live--;
    return true;
}

void release_starter(void)
{
    if (starter.bytes && !starter.num_live) {
        munmap(starter.bytes, STARTER_BYTES);
        memset(&starter, 0, sizeof starter);
    }
}
