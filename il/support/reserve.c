/* reserve.c - a reserve of freed chunks, beyond which memory goes back to the system.
 *
 * The collector returns pages only after collections, which stil never causes.  So stil returns
 * those of a chunk itself before it frees it.  Faulting them in again is slow, so the chunks that
 * were freed last stay as they are, for the next module.
 */
#include "il/support/reserve.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "il/support/boehm.h"

enum { RESERVE_LOG = 24, RESERVE = 1 << RESERVE_LOG, LARGEST_KEPT = RESERVE / 2 };

enum { NUM_CLASSES = 4 * (RESERVE_LOG - SMALLEST_CLASS_LOG) };

typedef struct spare {
    struct spare *next;
    size_t size;
} spare;

static spare *lists[NUM_CLASSES];
static size_t bytes_kept;

static void give_back(void *bytes, size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)bytes % page;
    if (size >= skipped + page)
        madvise((char *)bytes + skipped, (size - skipped) / page * page, MADV_DONTNEED);
    boehm_free(bytes, size);
}

void empty_reserve(void)
{
    for (size_t i = 0; i < NUM_CLASSES; i++) {
        for (spare *s; (s = lists[i]);) {
            lists[i] = s->next;
            give_back(s, s->size);
        }
    }
    bytes_kept = 0;
}

void *reserve_alloc(size_t size)
{
    spare **list = size > LARGEST_KEPT ? NULL : &lists[size_class(&size)];
    spare *s = list ? *list : NULL;
    if (!s)
        return boehm_alloc(size);
    *list = s->next;
    bytes_kept -= size;
    return s;
}

void reserve_free(void *bytes, size_t size)
{
    if (size > LARGEST_KEPT) {
        give_back(bytes, size);
        return;
    }
    spare **list = &lists[size_class(&size)];
    /* Starting afresh keeps sizes that are no longer asked for from filling it for good. */
    if (bytes_kept + size > RESERVE)
        empty_reserve();
    *(spare *)bytes = (spare){*list, size};
    *list = bytes;
    bytes_kept += size;
}
