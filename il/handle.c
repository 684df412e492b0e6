/* handle.c - what a user's handle stands for, and whether it may be used. */
#include "il/func.h"

static node_kind tag_of(const stil_node *handle)
{
    return (node_kind)((const uint8_t *)handle)[0];
}

stil_node_kind stil_node_kind_of(const stil_node *handle)
{
    if (!handle)
        return STIL_NODE_POISON;
    if (is_assign_handle(handle))
        return STIL_NODE_ASSIGN;
    switch (tag_of(handle)) {
    case NODE_MODULE:
        return STIL_NODE_MODULE;
    case NODE_FUNC:
        return STIL_NODE_FUNC;
    case NODE_GLOBAL:
        return STIL_NODE_GLOBAL;
    case NODE_DATA:
        return STIL_NODE_DATA;
    case NODE_ITEM:
        return STIL_NODE_ITEM;
    case NODE_BUILDER:
    case NODE_TYPE:
        return STIL_NODE_POISON;
    case NODE_LOCAL:
        return STIL_NODE_LOCAL;
    case NODE_BLOCK:
        return STIL_NODE_BLOCK;
    default:
        return is_stmt(handle) ? STIL_NODE_STMT : is_var(handle) ? STIL_NODE_VAR : STIL_NODE_ASSIGN;
    }
}

const char *describe_kind(stil_node_kind kind)
{
    static const char *const descriptions[] = {
        "poison",      "a module", "a function",    "a global", "a data object", "an item",
        "a statement", "a block",  "an assignment", "a var",    "a local"};
    return descriptions[kind];
}

node *inner_node(const stil_node *handle)
{
    if (!handle || is_assign_handle(handle))
        return assign_node(handle);
    if (tag_of(handle) >= NODE_MODULE)
        return NULL;
    return is_var(handle) ? var_node(handle) : (node *)handle;
}

symbol *symbol_node(const stil_node *handle)
{
    const node_kind tag = handle && !is_assign_handle(handle) ? tag_of(handle) : NODE_UNUSED;
    return tag >= NODE_FUNC && tag <= NODE_ITEM ? (symbol *)handle : NULL;
}

stil_node *handle_of(const node *n)
{
    return is_assign(n) ? (stil_node *)assign_handle(n) : (stil_node *)n;
}

stil_func *stil_func_of(const stil_node *handle)
{
    const node *n = inner_node(handle);
    if (n)
        return func_of(n);
    return stil_node_kind_of(handle) == STIL_NODE_FUNC ? (stil_func *)handle : NULL;
}

stil_module *stil_module_of(const stil_node *handle)
{
    const node *n = inner_node(handle);
    const symbol *s = n ? &func_of(n)->symbol : symbol_node(handle);
    return s ? s->module : has_tag(handle, NODE_MODULE) ? (stil_module *)handle : NULL;
}

bool stil_is_erased(const stil_node *handle)
{
    const node *n = inner_node(handle);
    return n ? n->erased : symbol_node(handle) && symbol_node(handle)->erased;
}

uint32_t stil_id(const stil_node *handle)
{
    const node *n = inner_node(handle);
    if (n)
        return is_stmt(n) ? n->id : ref_of(n);
    const symbol *s = symbol_node(handle);
    return s ? s->id : 0;
}

const stil_type *stil_type_of(const stil_node *handle)
{
    stil_node_kind kind = stil_node_kind_of(handle);
    if (kind == STIL_NODE_VAR || kind == STIL_NODE_LOCAL)
        return type_of(func_of(handle), handle);
    const symbol *s = symbol_node(handle);
    return s ? s->type : NULL;
}

/* The two may have the same name, if they are in different modules or one is no longer in any. */
static void *report_stranger(stil_func *f, const stil_func *owner, const char *what)
{
    const stil_module *home = owner->symbol.module;
    const char *name = owner->symbol.notes.name;
    if (home != f->symbol.module)
        return report(blame_func(f), "%s belongs to @%s of %s", what, name,
                      describe_home(home, f->symbol.module));
    return report(blame_func(f), "%s belongs to %s@%s, not to @%s", what,
                  owner->symbol.erased ? "the erased function " : "", name, f->symbol.notes.name);
}

node *check_node(stil_func *f, const stil_node *handle, stil_node_kind kind, const char *what)
{
    stil_node_kind found = stil_node_kind_of(handle);
    if (found == STIL_NODE_POISON)
        return report_poison(blame_func(f), what);
    if (found != kind && !(kind == STIL_NODE_STMT && found == STIL_NODE_BLOCK))
        return report(blame_func(f), "%s: expected %s, found %s", what, describe_kind(kind),
                      describe_kind(found));
    const stil_func *owner = stil_func_of(handle);
    if (owner != f)
        return report_stranger(f, owner, what);
    node *n = inner_node(handle);
    if (n->erased)
        return report(blame_func(f), "%s has been erased", what);
    return n;
}

bool check_kind(const stil_node *handle, stil_node_kind kind)
{
    const stil_node_kind found = stil_node_kind_of(handle);
    if (found != kind)
        report(blame_node(handle), "expected %s, found %s", describe_kind(kind),
               describe_kind(found));
    return found == kind;
}

bool check_idle(stil_func *f)
{
    if (!check_kind(f, STIL_NODE_FUNC))
        return false;
    if (f->building)
        report(blame_func(f), "@%s cannot be edited until its builder has finished",
               f->symbol.notes.name);
    if (f->symbol.erased)
        return report(blame_module(f->symbol.module), "@%s has been erased", f->symbol.notes.name);
    return !f->building && !heap_exhausted(heap_of(f));
}

bool check_editable(stil_func *f)
{
    if (has_tag(f, NODE_FUNC))
        f->is_sound = f->is_as_built = f->summary.is_current = false;
    return check_idle(f);
}

node *check_edit(const stil_node *handle, stil_node_kind kind, const char *what)
{
    stil_func *f = stil_func_of(handle);
    return check_editable(f) ? check_node(f, handle, kind, what) : NULL;
}

size_t stil_num_operands(const stil_node *handle)
{
    const node *n = inner_node(handle);
    return n && stil_node_kind_of(handle) != STIL_NODE_VAR ? num_operands(n) : 0;
}

stil_var *stil_operand(const stil_node *handle, size_t index)
{
    if (index >= stil_num_operands(handle))
        return NULL;
    const node *n = inner_node(handle);
    return (stil_var *)operand(func_of(n), n, index);
}
