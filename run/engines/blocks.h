/* blocks.h - memory that running code allocates, kept in lists so that none is lost to a trap. */
#ifndef RUN_ENGINES_BLOCKS_H
#define RUN_ENGINES_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>

/* What stands before the bytes. */
typedef struct held_block {
    _Alignas(16) struct held_block *next;
    struct held_block **link; /* what points at it */
    bool is_root;
} held_block;

/* Zero bytes, at the head of the list; or NULL.  The collector looks for pointers in a *root*. */
void *hold_bytes(held_block **list, size_t size, bool is_root);
void *hold_unset_bytes(held_block **list, size_t size);
void free_held_bytes(void *bytes);

/* Frees all that has been added since `mark` was the head. */
void free_blocks(held_block **list, const held_block *mark);

#endif
