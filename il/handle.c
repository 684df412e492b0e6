/* handle.c - converts between the handles that users hold and the nodes that they stand for. */
#include "il/handle.h"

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
    static const stil_node_kind kinds[] = {
        [NODE_LOCAL] = STIL_NODE_LOCAL,   [NODE_BLOCK] = STIL_NODE_BLOCK,
        [NODE_MODULE] = STIL_NODE_MODULE, [NODE_FUNC] = STIL_NODE_FUNC,
        [NODE_GLOBAL] = STIL_NODE_GLOBAL, [NODE_DATA] = STIL_NODE_DATA,
        [NODE_ITEM] = STIL_NODE_ITEM};
    const node_kind tag = tag_of(handle);
    if (tag < NODE_LOCAL)
        return is_var(handle) ? STIL_NODE_VAR : STIL_NODE_ASSIGN;
    if (tag >= NODE_SEQ && tag <= NODE_SCOPE)
        return STIL_NODE_STMT;
    return tag < COUNT_OF(kinds) ? kinds[tag] : STIL_NODE_POISON;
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
