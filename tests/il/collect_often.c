/* Preloaded by `make test-collecting`.  stil frees what it is done with, so by itself the collector
 * seldom runs, whatever its settings. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

#include <gc.h>

/* Short runs matter too, so the first allocations each have one. */
enum { FIRST = 16, PERIOD = 50 };

void *GC_malloc_atomic_uncollectable(size_t size)
{
    static atomic_size_t count;
    const size_t number = count++;
    if (number < FIRST || number % PERIOD == 0)
        GC_gcollect();
    void *(*allocate)(size_t), *address = dlsym(RTLD_NEXT, __func__);
    memcpy(&allocate, &address, sizeof allocate);
    return allocate(size);
}
