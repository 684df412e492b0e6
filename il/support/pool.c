/* pool.c - slabs and arenas.  Both start small and grow with use, so little is left unused. */
#include "il/support/pool.h"

#include <string.h>

#include "il/support/sanitizer.h"

enum {
    FIRST_SLAB = 4 << 10,
    LARGEST_SLAB = 8 * HUGE_PAGE,
    SMALL_ALIGNMENT = 16,
    FIRST_SHARE = 64,
    LARGEST_SHARE = 64 << 10
};

void pool_init(pool *p, heap *h, size_t alignment)
{
    *p = (pool){.heap = h, .alignment = alignment};
    pthread_mutex_init(&p->lock, NULL);
}

void pool_release(pool *p)
{
    pthread_mutex_destroy(&p->lock);
}

static char *aligned_chunk(heap *h, size_t size, size_t alignment)
{
    char *bytes = forbid_bytes(heap_alloc(h, size + alignment), size + alignment);
    return bytes ? bytes + (-(uintptr_t)bytes & (alignment - 1)) : NULL;
}

static void new_slab(pool *p, size_t at_least)
{
    /* The last huge page is half unused on average, which only the pool of nodes is worth. */
    size_t size = p->alignment > SMALL_ALIGNMENT ? p->total : p->total / 4;
    if (size > LARGEST_SLAB)
        size = LARGEST_SLAB;
    /* Near the heap's cap, a slab that is mostly spare must not be what breaks it. */
    size_t share_of_cap = p->heap->max_bytes / 16;
    if (size > share_of_cap)
        size = share_of_cap;
    if (size < FIRST_SLAB + at_least)
        size = FIRST_SLAB + at_least;

    size_t alignment = size >= HUGE_PAGE ? HUGE_PAGE : p->alignment;
    size = round_up(size, alignment);
    char *slab = aligned_chunk(p->heap, size, alignment);
    if (!slab)
        return;
    p->next = slab;
    p->room = size;
    p->total += size;
}

void *pool_alloc(pool *p, size_t size)
{
    if (size > p->heap->max_bytes)
        return heap_alloc(p->heap, size);
    if (size > LARGEST_SHARE)
        return allow_bytes(aligned_chunk(p->heap, size, p->alignment), size);
    /* Between pages, a gap would take a whole page. */
    const size_t wanted = size, gap = p->alignment <= SANITIZER_GAP ? SANITIZER_GAP : 0;
    size = round_up(size ? size + gap : 1, p->alignment);
    char *bytes = NULL;
    pthread_mutex_lock(&p->lock);
    if (size > p->room)
        new_slab(p, size);
    if (size <= p->room) {
        bytes = p->next;
        p->next += size;
        p->room -= size;
    }
    pthread_mutex_unlock(&p->lock);
    return allow_bytes(bytes, wanted);
}

char *pool_copy(pool *p, const void *bytes, size_t size)
{
    char *copy = pool_alloc(p, size < SIZE_MAX ? size + 1 : size);
    if (copy && size)
        memcpy(copy, bytes, size);
    if (copy)
        copy[size] = '\0';
    return copy;
}

void *arena_alloc(arena *a, pool *from, size_t size)
{
    uint32_t share = FIRST_SHARE + a->total / 4;
    if (size + SANITIZER_GAP > a->room && size > share / 2)
        return pool_alloc(from, size);
    const size_t wanted = size;
    size = round_up(size ? size + SANITIZER_GAP : 1, 8);
    if (size > a->room) {
        share = (uint32_t)round_up(share, 16);
        char *bytes = forbid_bytes(pool_alloc(from, share), share);
        if (!bytes)
            return NULL;
        a->next = bytes;
        a->room = share;
        if (share < LARGEST_SHARE / 2)
            a->total += share;
    }
    char *bytes = a->next;
    a->next += size;
    a->room -= (uint32_t)size;
    return allow_bytes(bytes, wanted);
}

void pool_exchange(pool *a, pool *b)
{
    EXCHANGE(char *, a->next, b->next);
    EXCHANGE(size_t, a->room, b->room);
    EXCHANGE(size_t, a->total, b->total);
}
