/* heap.c - a list of chunks from the collector, and the growth of vectors. */
#include "il/support/heap.h"

#include <string.h>
#include <sys/mman.h>

#include "il/support/chunks.h"
#include "il/support/sanitizer.h"

typedef struct chunk {
    _Alignas(16) struct chunk *next;
    struct chunk **link; /* what points at this chunk */
    size_t size;
} chunk;

/* Far beyond any machine, and small enough that sums of sizes cannot wrap. */
#define NO_CAP (SIZE_MAX >> 16)

static _Thread_local heap_spares *thread_spares;

void heap_init(heap *h, size_t max_bytes)
{
    pthread_mutex_init(&h->lock, NULL);
    h->chunks = NULL;
    h->max_bytes = max_bytes && max_bytes < NO_CAP ? max_bytes : NO_CAP;
    atomic_init(&h->bytes, 0);
    atomic_init(&h->exhausted, false);
}

void heap_release(heap *h)
{
    for (chunk *c = h->chunks, *next; c; c = next) {
        next = c->next;
        allow_bytes(c, c->size);
        chunk_free(c, c->size);
    }
    pthread_mutex_destroy(&h->lock);
}

void heap_exchange(heap *a, heap *b)
{
    EXCHANGE(chunk *, a->chunks, b->chunks);
    EXCHANGE(size_t, a->bytes, b->bytes);
    EXCHANGE(size_t, a->max_bytes, b->max_bytes);
    if (a->chunks)
        a->chunks->link = &a->chunks;
    if (b->chunks)
        b->chunks->link = &b->chunks;
}

static void *exhaust(heap *h)
{
    h->exhausted = true;
    return NULL;
}

/* Faulting a large chunk in by small pages, and then missing them in the TLB, costs more than
 * filling it. */
static void ask_for_huge_pages(char *bytes, size_t size)
{
#ifdef MADV_HUGEPAGE
    size_t skipped = -(uintptr_t)bytes % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        madvise(bytes + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#else
    (void)bytes, (void)size;
#endif
}

/* This thread's list for chunks of up to `*size` bytes, which is rounded up to match; or NULL. */
static void **spare_list(const heap *h, size_t *size)
{
    heap_spares *spares = thread_spares;
    if (!spares || spares->heap != h || *size > (size_t)1 << LARGEST_SPARE_LOG)
        return NULL;
    int log = 64 - __builtin_clzll((*size - 1) | 63);
    *size = (size_t)1 << log;
    return &spares->lists[log];
}

void *heap_alloc(heap *h, size_t size)
{
    if (size > h->max_bytes)
        return exhaust(h);
    size += sizeof(chunk);
    void **spare = spare_list(h, &size);
    if (spare && *spare) {
        void **bytes = *spare;
        *spare = *bytes;
        return (void *)bytes;
    }
    pthread_mutex_lock(&h->lock);
    size_t bytes = atomic_load_explicit(&h->bytes, memory_order_relaxed) + size;
    chunk *c = bytes <= h->max_bytes ? chunk_alloc(size) : NULL;
    if (c) {
        *c = (chunk){h->chunks, &h->chunks, size};
        if (c->next)
            c->next->link = &c->next;
        h->chunks = c;
        atomic_store_explicit(&h->bytes, bytes, memory_order_relaxed);
    }
    pthread_mutex_unlock(&h->lock);
    if (!c)
        return exhaust(h);
    ask_for_huge_pages((char *)c, size);
    return c + 1;
}

void *heap_zeroed(heap *h, size_t count, size_t size)
{
    if (size && count > NO_CAP / size)
        return exhaust(h);
    void *bytes = heap_alloc(h, count * size);
    return bytes ? memset(bytes, 0, count * size) : NULL;
}

static void free_chunk(heap *h, chunk *c)
{
    pthread_mutex_lock(&h->lock);
    *c->link = c->next;
    if (c->next)
        c->next->link = c->link;
    h->bytes -= c->size;
    pthread_mutex_unlock(&h->lock);
    chunk_free(c, c->size);
}

void heap_free(heap *h, void *bytes)
{
    if (!bytes)
        return;
    chunk *c = (chunk *)bytes - 1;
    size_t size = c->size;
    void **spare = spare_list(h, &size);
    if (spare && size == c->size) {
        *(void **)bytes = *spare;
        *spare = bytes;
    } else {
        free_chunk(h, c);
    }
}

void keep_spares(heap *h, heap_spares *spares)
{
    /* A sanitizer must see each chunk end where it was asked to, and go when it is freed.  Near a
     * cap, rounding sizes up must not be what breaks it. */
    bool is_worth_it = !IS_SANITIZED && h->max_bytes >> LARGEST_SPARE_LOG > 256;
    *spares = (heap_spares){.heap = is_worth_it ? h : NULL};
    thread_spares = spares;
}

void free_spares(heap_spares *spares)
{
    thread_spares = NULL;
    for (size_t i = 0; i < COUNT_OF(spares->lists); i++) {
        for (void **bytes = spares->lists[i], **next; bytes; bytes = next) {
            next = *bytes;
            free_chunk(spares->heap, (chunk *)bytes - 1);
        }
    }
}

/* A short vector grows by longer strides, since there an allocation costs more than spare room. */
static size_t next_capacity(size_t capacity, size_t item_size)
{
    enum { FIRST_COUNT = 8, FIRST_BYTES = 128, SHORT_BYTES = 1024 };
    if (capacity == 0)
        return item_size < FIRST_BYTES / FIRST_COUNT ? FIRST_BYTES / item_size : FIRST_COUNT;
    return capacity * (capacity * item_size <= SHORT_BYTES ? 4 : 2);
}

/* Vectors of every type have the layout of a char_vec; copying it avoids aliasing them. */
bool vec_grow(heap *h, void *vec, size_t item_size, size_t capacity)
{
    char_vec v;
    memcpy(&v, vec, sizeof v);
    if (capacity <= v.capacity)
        return true;
    if (capacity > UINT32_MAX)
        return exhaust(h);
    const size_t usual = next_capacity(v.capacity, item_size);
    if (capacity < usual && usual <= UINT32_MAX)
        capacity = usual;
    char *at = heap_alloc(h, capacity * item_size);
    if (!at)
        return false;
    if (v.count)
        memcpy(at, v.at, v.count * item_size);
    heap_free(h, v.at);
    v.at = at;
    v.capacity = (uint32_t)capacity;
    memcpy(vec, &v, sizeof v);
    return true;
}

bool vec_set_count(heap *h, void *vec, size_t item_size, size_t count)
{
    if (!vec_grow(h, vec, item_size, count))
        return false;
    char_vec v;
    memcpy(&v, vec, sizeof v);
    if (count > v.count)
        memset(v.at + v.count * item_size, 0, (count - v.count) * item_size);
    v.count = (uint32_t)count;
    memcpy(vec, &v, sizeof v);
    return true;
}

bool vec_add(heap *h, void *vec, size_t item_size, const void *items, size_t count)
{
    char_vec v;
    memcpy(&v, vec, sizeof v);
    if (count == 0)
        return true;
    if (count > UINT32_MAX)
        return exhaust(h);
    if (!vec_grow(h, &v, item_size, v.count + count))
        return false;
    memcpy(v.at + v.count * item_size, items, count * item_size);
    v.count += (uint32_t)count;
    memcpy(vec, &v, sizeof v);
    return true;
}
