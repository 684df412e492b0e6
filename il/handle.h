/* handle.h - converts between the handles that users hold and the nodes that they stand for. */
#ifndef IL_HANDLE_H
#define IL_HANDLE_H

#include "il/links.h"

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

/* The symbol that a handle means, or NULL if it is anything else. */
symbol *symbol_node(const stil_node *handle);

#endif
