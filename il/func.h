/* func.h - making a function's nodes, their notes, and the handles by which users know them. */
#ifndef IL_FUNC_H
#define IL_FUNC_H

#include <stil/edit.h>

#include "il/links.h"
#include "il/sanitizer.h"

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

/* Literals (literal.c). */
node *literal(stil_func *f, const stil_type *type, const void *bytes);
node *small_literal(stil_func *f, uint32_t type, uint64_t bits);
node *default_literal(stil_func *f, const stil_type *type);

static inline const void *literal_bytes(const stil_type *type, const node *n)
{
    return type->size <= sizeof n->bits ? (const void *)&n->bits : n->bytes;
}

/* ---- Names, annotations and positions (notes.c) ---- */

static inline notes notes_of(const void *n)
{
    const notes *table = page_of(n)->notes;
    return table ? table[slot_of(n)] : (notes){0};
}

static inline const char *name_of(const void *n)
{
    return notes_of(n).name;
}

static inline stil_pos position_of(const void *n)
{
    const stil_pos *table = page_of(n)->positions;
    return table ? table[slot_of(n)] : (stil_pos){0};
}

static inline bool is_known(stil_pos position)
{
    return position.source || position.line;
}

/* The strings must last as long as the module. */
void set_notes(void *n, notes value);
void set_name(void *n, const char *name);
void set_first_position(void *n, stil_pos position);

static inline void set_position(void *n, stil_pos position)
{
    if (page_of(n)->positions)
        page_of(n)->positions[slot_of(n)] = position;
    else if (is_known(position))
        set_first_position(n, position);
}

/* Reports a position that points into a source of another module. */
bool check_position(blame where, stil_pos position);

/* Gives a var that has no name, and can take one, that of the var or local that it stands for. */
static inline void lend_name(node *var, const node *from)
{
    if (name_of(from) && var->kind != NODE_LITERAL && !name_of(var))
        set_name(var, name_of(from));
}

/* Sets a copy of `name`, which may be NULL. */
void copy_name(void *n, const char *name);

/* ---- Handles (handle.c) ---- */

static inline stil_assign *assign_handle(const node *a)
{
    return a ? (stil_assign *)((const char *)a + 1) : NULL;
}

static inline bool is_assign_handle(const stil_node *handle)
{
    return (uintptr_t)handle & 1;
}

/* False for poison.  A symbol that has been looked up converts to any kind without a cast. */
static inline bool has_tag(const stil_node *handle, node_kind tag)
{
    return handle && !is_assign_handle(handle) && *(const uint8_t *)handle == tag;
}

static inline node *assign_node(const stil_assign *handle)
{
    return handle ? (node *)((const char *)handle - 1) : NULL;
}

/* The resolved var of a handle, or NULL for poison. */
static inline node *var_node(const stil_var *handle)
{
    return handle ? resolve(func_of(handle), (node *)handle) : NULL;
}

/* The node that any handle means; NULL for poison, a module or a symbol. */
node *inner_node(const stil_node *handle);

/* The handle by which users know a node, taking it for an assignment if it can be one. */
stil_node *handle_of(const node *n);

/* For messages: "a block", "an assignment". */
const char *describe_kind(stil_node_kind kind);

blame blame_func(stil_func *f);
blame blame_inner(const void *n);

/* The node of a handle that should be a `kind` of this function and not erased.  Otherwise they
 * report it, as `what`, and return NULL. */
node *check_node(stil_func *f, const stil_node *handle, stil_node_kind kind, const char *what);

/* The node of a var of this function that stands for itself, as most do; otherwise NULL. */
static ALWAYS_INLINE node *plain_var(const stil_func *f, const stil_var *handle)
{
    node *n = (node *)handle;
    bool plain = n && !is_assign_handle(n) && is_var(n) && !(n->retired | n->erased);
    return plain && func_of(n) == f ? n : NULL;
}

static ALWAYS_INLINE node *check_var(stil_func *f, const stil_var *handle, const char *what)
{
    return plain_var(f, handle) ? (node *)handle : check_node(f, handle, STIL_NODE_VAR, what);
}

/* Whether the handle is of this kind.  If not, and it is not poison, that is reported. */
bool check_kind(const stil_node *handle, stil_node_kind kind);

/* Whether there is memory, and no builder is at work on the function.  Reports if not. */
bool check_idle(stil_func *f);

/* The same before an edit, after which the function is not known to be sound. */
bool check_editable(stil_func *f);

/* The node of a handle that is about to be edited, checked in both ways. */
node *check_edit(const stil_node *handle, stil_node_kind kind, const char *what);

#endif
