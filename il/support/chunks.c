/* chunks.c - small chunks, cut from blocks that each hold chunks of one size.
 *
 * The collector has such blocks of its own, but only a collection finds that one has become empty.
 * These count their chunks, and so are freed with the last of them.
 */
#include "il/support/chunks.h"

#include "il/support/boehm.h"
#include "il/support/reserve.h"
#include "il/support/starter.h"

enum { LARGEST_SMALL_LOG = 14, NUM_CLASSES = 4 * (LARGEST_SMALL_LOG - SMALLEST_CLASS_LOG) };
enum { BLOCK_BYTES = 8 << LARGEST_SMALL_LOG };

/* What stands before a small chunk. */
typedef struct prefix {
    _Alignas(16) struct block *block;
    struct prefix *next_free;
} prefix;

enum { LARGEST_SMALL = (1 << LARGEST_SMALL_LOG) - sizeof(prefix) };

typedef struct block {
    _Alignas(16) struct block *next;
    struct block **link; /* what points at it, while it is in a list */
    prefix *first_free;
    size_t used; /* the bytes from its start that have ever been handed out */
    size_t num_live;
} block;

static block *with_room[NUM_CLASSES];

static void add_to(block **list, block *b)
{
    b->next = *list;
    b->link = list;
    if (b->next)
        b->next->link = &b->next;
    *list = b;
}

static void unlist(block *b)
{
    *b->link = b->next;
    if (b->next)
        b->next->link = b->link;
    b->link = NULL;
}

static prefix *cut_from(block *b, size_t size)
{
    prefix *p = b->first_free;
    if (p) {
        b->first_free = p->next_free;
    } else {
        p = (prefix *)((char *)b + b->used);
        p->block = b;
        b->used += size;
    }
    b->num_live++;
    if (!b->first_free && b->used + size > BLOCK_BYTES)
        unlist(b);
    return p;
}

static void *alloc_small(size_t size)
{
    size += sizeof(prefix);
    const size_t class = size_class(&size);
    block **list = &with_room[class];
    if (!*list) {
        block *fresh = reserve_alloc(BLOCK_BYTES);
        if (!fresh)
            return NULL;
        *fresh = (block){.used = sizeof *fresh};
        add_to(list, fresh);
    }
    return cut_from(*list, size) + 1;
}

static void free_small(void *bytes, size_t size)
{
    size += sizeof(prefix);
    prefix *p = (prefix *)bytes - 1;
    block *b = p->block;
    p->next_free = b->first_free;
    b->first_free = p;
    if (!b->link)
        add_to(&with_room[size_class(&size)], b);
    if (--b->num_live == 0) {
        unlist(b);
        reserve_free(b, BLOCK_BYTES);
    }
}

void *chunk_alloc(size_t size)
{
    prepare_memory(false);
    lock_memory();
    void *bytes = starter_alloc(size);
    unlock_memory();
    if (bytes)
        return bytes;
    prepare_memory(true);
    lock_memory();
    bytes = size > LARGEST_SMALL ? reserve_alloc(size) : alloc_small(size);
    unlock_memory();
    return bytes;
}

void chunk_free(void *bytes, size_t size)
{
    lock_memory();
    if (!starter_free(bytes, size))
        (size > LARGEST_SMALL ? reserve_free : free_small)(bytes, size);
    unlock_memory();
}

/* The reserve would be lost with a plug-in that is unloaded. */
__attribute__((destructor)) static void leave_nothing(void)
{
    lock_memory();
    empty_reserve();
    release_starter();
    unlock_memory();
}
