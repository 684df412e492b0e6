/* blocks.c - lists of allocated blocks. */
#include "run/engines/blocks.h"

#include <stdint.h>
#include <stdlib.h>

#include "il/support/chunks.h"

static void *hold(held_block **list, held_block *block, bool is_root)
{
    if (!block)
        return NULL;
    *block = (held_block){*list, list, is_root};
    if (block->next)
        block->next->link = &block->next;
    *list = block;
    return block + 1;
}

void *hold_bytes(held_block **list, size_t size, bool is_root)
{
    if (size > PTRDIFF_MAX)
        return NULL;
    size += sizeof(held_block);
    return hold(list, is_root ? collected_alloc(size, true) : calloc(1, size), is_root);
}

void *hold_unset_bytes(held_block **list, size_t size)
{
    return size > PTRDIFF_MAX ? NULL : hold(list, malloc(sizeof(held_block) + size), false);
}

static void free_block(held_block *block)
{
    (block->is_root ? free_root : free)(block);
}

void free_held_bytes(void *bytes)
{
    held_block *block = (held_block *)bytes - 1;
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    free_block(block);
}

void free_blocks(held_block **list, const held_block *mark)
{
    while (*list && *list != mark) {
        held_block *block = *list;
        *list = block->next;
        free_block(block);
    }
    if (*list)
        (*list)->link = list;
}
