/* heap.h - memory that is owned, counted and capped together, and vectors in it. */
#ifndef IL_SUPPORT_HEAP_H
#define IL_SUPPORT_HEAP_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define EXCHANGE(T, a, b) \
    do {                  \
        T first_ = (a);   \
        (a) = (b);        \
        (b) = first_;     \
    } while (0)

enum { HUGE_PAGE = 2 << 20 };

/* Any thread may allocate from a heap. */
typedef struct heap {
    pthread_mutex_t lock;
    struct chunk *chunks;
    atomic_size_t bytes;
    size_t max_bytes;
    atomic_bool exhausted; /* an allocation has failed, so callers need not report each one */
} heap;

/* A `max_bytes` of 0 sets no cap. */
void heap_init(heap *h, size_t max_bytes);
void heap_release(heap *h);

/* Each takes the other's memory and cap.  No other thread may be using them. */
void heap_exchange(heap *a, heap *b);

void *heap_alloc(heap *h, size_t size);
void *heap_zeroed(heap *h, size_t count, size_t size);
void heap_free(heap *h, void *bytes);

/* A thread that goes from function to function frees and allocates much the same each time. Between
 * these two calls it keeps what it frees in a heap, and takes that again without a lock.  This is
 * only for stil's own threads: the host's may switch to another coroutine in between. */
enum { LARGEST_SPARE_LOG = 20 };
typedef struct heap_spares {
    heap *heap;
    void *lists[LARGEST_SPARE_LOG + 1]; /* by the logarithm of a chunk's size */
} heap_spares;

void keep_spares(heap *h, heap_spares *spares);
void free_spares(heap_spares *spares);

static inline bool heap_exhausted(const heap *h)
{
    return atomic_load_explicit(&h->exhausted, memory_order_relaxed);
}

static inline uint64_t round_up(uint64_t size, uint64_t power_of_two)
{
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

/* A growable array, empty when zeroed.  The macros evaluate `v` more than once, and those that can
 * grow it return false when memory has run out. */
#define VEC(T)                    \
    struct {                      \
        T *at;                    \
        uint32_t count, capacity; \
    }

typedef VEC(uint32_t) index_vec;
typedef VEC(char) char_vec;

bool vec_grow(heap *h, void *vec, size_t item_size, size_t capacity);

/* Sets the count; new items are zero bytes. */
bool vec_set_count(heap *h, void *vec, size_t item_size, size_t count);

/* Adds a copy of `count` items. */
bool vec_add(heap *h, void *vec, size_t item_size, const void *items, size_t count);

#define vec_reserve(h, v, n) ((n) <= (v)->capacity || vec_grow(h, v, sizeof *(v)->at, n))
#define vec_resize(h, v, n) vec_set_count(h, v, sizeof *(v)->at, n)
#define vec_extend(h, v, items, n) vec_add(h, v, sizeof *(v)->at, items, n)
#define vec_push(h, v, ...)                                          \
    (vec_reserve(h, v, (size_t)(v)->count + 1)                       \
         ? ((v)->at[(v)->count] = (__VA_ARGS__), (v)->count++, true) \
         : false)
#define vec_pop(v) ((v)->at[--(v)->count])
#define vec_top(v) ((v)->at[(v)->count - 1])
#define vec_free(h, v) \
    (heap_free(h, (void *)(v)->at), (v)->at = NULL, (v)->count = (v)->capacity = 0)

#endif
