/* pool.h - bump allocation of things that last as long as their heap. */
#ifndef IL_SUPPORT_POOL_H
#define IL_SUPPORT_POOL_H

#include "il/support/heap.h"

/* Cuts pieces from slabs of growing size.  Any thread may use it. */
typedef struct {
    heap *heap;
    pthread_mutex_t lock;
    size_t alignment;
    char *next;
    size_t room, total;
} pool;

void pool_init(pool *p, heap *h, size_t alignment);
void pool_release(pool *p);

/* Goes with heap_exchange. */
void pool_exchange(pool *a, pool *b);

/* Uninitialised memory with the pool's alignment. */
void *pool_alloc(pool *p, size_t size);

/* A copy, with a NUL added. */
char *pool_copy(pool *p, const void *bytes, size_t size);

/* One thread's share of a pool, which it can use without locking.  Empty when zeroed. */
typedef struct {
    char *next;
    uint32_t room, total;
} arena;

/* Uninitialised memory, aligned to 8 bytes. */
void *arena_alloc(arena *a, pool *from, size_t size);

#endif
