/* reserve.c - a reserve of freed chunks, beyond which memory goes back to the system.
 *
 * The collector returns pages only after collections, which stil never causes.  So stil returns
 * those of a chunk itself before it frees it.  Faulting them in again is slow, so the chunks that
 * were freed last stay as they are, for the next module.
 */
#include "il/reserve.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "il/boehm.h"

enum { RESERVE_LOG = 24, RESERVE = 1 << RESERVE_LOG, LARGEST_KEPT = RESERVE / 2 };

enum { NUM_CLASSES = 4 * (RESERVE_LOG - SMALLEST_CLASS_LOG) };

typedef struct spare {
    struct spare *next;
    size_t size;
} spare;

typedef struct {
    spare *lists[NUM_CLASSES];
    size_t bytes;
} spares;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static spares reserve;

static void give_back(void *bytes, size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)bytes % page;
    if (size >= skipped + page)
        madvise((char *)bytes + skipped, (size - skipped) / page * page, MADV_DONTNEED);
    boehm_free(bytes);
}

static void give_all_back(const spares *all)
{
    for (size_t i = 0; i < NUM_CLASSES; i++) {
        for (spare *s = all->lists[i], *next; s; s = next) {
            next = s->next;
            give_back(s, s->size);
        }
    }
}

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* Also for a plug-in that is unloaded, with which the reserve would be lost. */
__attribute__((destructor)) static void empty_reserve(void)
{
    take_lock();
    const spares old = reserve;
    memset(&reserve, 0, sizeof reserve);
    drop_lock();
    give_all_back(&old);
}

__attribute__((constructor)) static void survive_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

void *reserve_alloc(size_t size)
{
    if (size > LARGEST_KEPT)
        return boehm_alloc(size);
    spare **list = &reserve.lists[size_class(&size)];
    take_lock();
    spare *s = *list;
    if (s) {
        *list = s->next;
        reserve.bytes -= size;
    }
    drop_lock();
    return s ? s : boehm_alloc(size);
}

void reserve_free(void *bytes, size_t size)
{
    if (size > LARGEST_KEPT) {
        give_back(bytes, size);
        return;
    }
    spare **list = &reserve.lists[size_class(&size)];
    take_lock();
    /* Starting afresh keeps sizes that are no longer asked for from filling it for good. */
    while (reserve.bytes + size > RESERVE) {
        drop_lock();
        empty_reserve();
        take_lock();
    }
    *(spare *)bytes = (spare){*list, size};
    *list = bytes;
    reserve.bytes += size;
    drop_lock();
}
