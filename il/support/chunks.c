/* chunks.c - small chunks, cut from blocks that each hold chunks of one size.
 *
 * The collector has such blocks of its own, but only a collection finds that one has become empty.
 * These count their chunks, and so are freed with the last of them.
 *
 * Starting the collector and touching a block for each size would take longer than a small module's
 * whole compilation.  So the first chunks lie side by side in the *starter*, and have no block.
 */
#include "il/support/chunks.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "il/support/boehm.h"
#include "il/support/reserve.h"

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

enum { STARTER_BYTES = 192 << 10 };

static struct {
    char *bytes;
    size_t used, num_live;
    prefix *first_free[NUM_CLASSES];
    atomic_bool is_outgrown;
} starter;

static prefix *take_from_starter(size_t class, size_t size)
{
    prefix *p = starter.first_free[class];
    if (p) {
        starter.first_free[class] = p->next_free;
    } else if (starter.used + size <= STARTER_BYTES &&
               (starter.bytes || (starter.bytes = map_chunk(STARTER_BYTES)))) {
        p = (prefix *)(starter.bytes + starter.used);
        starter.used += size;
    }
    starter.num_live += p != NULL;
    return p;
}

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
        prefix *first = take_from_starter(class, size);
        if (first)
            return first + 1;
        starter.is_outgrown = true;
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
    prefix **first_free = b ? &b->first_free : &starter.first_free[size_class(&size)];
    p->next_free = *first_free;
    *first_free = p;
    if (!b) {
        starter.num_live--;
        return;
    }
    if (!b->link)
        add_to(&with_room[size_class(&size)], b);
    if (--b->num_live == 0) {
        unlist(b);
        reserve_free(b, BLOCK_BYTES);
    }
}

void *chunk_alloc(size_t size)
{
    prepare_memory(size > LARGEST_SMALL || starter.is_outgrown);
    lock_memory();
    void *bytes = size > LARGEST_SMALL ? reserve_alloc(size) : alloc_small(size);
    unlock_memory();
    return bytes;
}

void chunk_free(void *bytes, size_t size)
{
    lock_memory();
    (size > LARGEST_SMALL ? reserve_free : free_small)(bytes, size);
    unlock_memory();
}

/* The reserve would be lost with a plug-in that is unloaded. */
__attribute__((destructor)) static void leave_nothing(void)
{
    lock_memory();
    empty_reserve();
    if (starter.bytes && !starter.num_live) {
        munmap(starter.bytes, STARTER_BYTES);
        memset(&starter, 0, sizeof starter);
    }
    unlock_memory();
}
