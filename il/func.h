/* func.h - making a function's nodes, their notes, and the handles by which users know them. */
#ifndef IL_FUNC_H
#define IL_FUNC_H

#include "il/layout.h"
#include "il/support/sanitizer.h"

/* ---- Allocation (func.c).  All of these return NULL or false when memory has run out. ---- */

bool add_page(stil_func *f);

static inline node *new_node(stil_func *f, node_kind kind)
{
    if (f->next_ref % PAGE_SLOTS == 0 && !add_page(f))
        return NULL;
    node *n = allow_bytes(node_at(f, f->next_ref++), sizeof *n);
    *n = (node){.kind = (uint8_t)kind};
    return n;
}

/* Nodes lie roughly in tree order, and one function after another, but not so neatly that the
 * processor sees what to fetch.  So walks ask, at each block, for about a block's worth of what
 * lies some pages on, or back.  No address faults. */
static inline void prefetch_pages_on(const void *n, intptr_t pages)
{
    enum { CACHE_LINE = 64, LINES = 8 };
    const uintptr_t start = (uintptr_t)n + (uintptr_t)(pages * PAGE_BYTES);
#pragma GCC unroll 8
    for (uintptr_t i = 0; i < LINES; i++)
        __builtin_prefetch(
            (const void *)(start + i * CACHE_LINE)); /* NOLINT(performance-no-int-to-ptr) */
}

enum { AHEAD = 12 };

node *new_stmt(stil_func *f, node_kind kind);
block *new_block(stil_func *f);
node *new_var(stil_func *f, node_kind kind, const stil_type *type);
node *new_local(stil_func *f, const stil_type *type);

void *func_alloc(stil_func *f, size_t size);
char *func_copy(stil_func *f, const void *bytes, size_t size);

/* Gives a node that has no operands room for `count` of them, all empty. */
bool add_spill(stil_func *f, node *n, size_t count);

static inline bool make_operands(stil_func *f, node *n, size_t count)
{
    if (count >= SPILLED)
        return add_spill(f, n, count);
    n->arity = count & 3;
    n->bits = 0;
    return true;
}

static inline node *param_at(const stil_func *f, size_t index)
{
    /* They are a function's first nodes. */
    return node_at(f, (ref)(index / (PAGE_SLOTS - 1) * PAGE_SLOTS + index % (PAGE_SLOTS - 1) + 1));
}

static inline size_t param_index(const node *param)
{
    return ref_of(param) - ref_of(param) / PAGE_SLOTS - 1;
}

#endif
