/* checks.h - checks the handles that users pass in, and reports those that are wrong. */
#ifndef IL_CHECKS_H
#define IL_CHECKS_H

#include "il/handle.h"
#include "il/module/diagnostic.h"

/* The node of a handle that should be a `kind` of this function and not erased.  Otherwise they
 * report it, as `what`, and return NULL. */
node *check_node(stil_func *f, const stil_node *handle, stil_node_kind kind, const char *what);

/* The node of a var of this function that stands for itself, as most do; otherwise NULL. */
static inline node *plain_var(const stil_func *f, const stil_var *handle)
{
    node *n = (node *)handle;
    bool plain = n && !is_assign_handle(n) && is_var(n) && !(n->retired | n->erased);
    return plain && func_of(n) == f ? n : NULL;
}

static inline node *check_var(stil_func *f, const stil_var *handle, const char *what)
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

/* Whether the type is good for use in the module; if not, that is reported. */
bool check_type(blame where, const stil_type *type);

#endif
