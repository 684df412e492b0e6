/* symbol.c - the symbols of a module: globals, data objects, items, and what functions share. */
#include "il/module/symbol.h"

#include <stdio.h>
#include <string.h>

#include "il/checks.h"
#include "il/types/attr.h"
#include "il/types/value.h"

enum { MAX_ALIGNMENT = 1 << 16 };
#define MAX_DATA_SIZE (UINT64_C(4) << 30)

void *new_symbol(stil_module *m, node_kind kind, size_t size, const char *name)
{
    if (!name || !*name)
        return report(blame_module(m), "a symbol needs a name");
    size_t length = strlen(name);
    char *bytes = pool_alloc(&m->bytes, size + length + 1);
    if (!bytes)
        return NULL;
    symbol *s = memset(bytes, 0, size);
    s->kind = (uint8_t)kind;
    s->module = m;
    s->notes.name = memcpy(bytes + size, name, length + 1);
    return s;
}

/* Enters the symbol under `name`, which lasts as long as the module. */
static bool claim_name(symbol *s, const char *name)
{
    stil_module *m = s->module;
    pthread_mutex_lock(&m->lock);
    map_entry *entry = map_insert(&m->heap, &m->symbols_by_name, span_of(name));
    bool taken = entry && entry->pointer && entry->pointer != s;
    if (entry && !taken) {
        map_find(&m->symbols_by_name, span_of(s->notes.name))->pointer = NULL;
        entry->pointer = s;
        s->notes.name = name;
    }
    pthread_mutex_unlock(&m->lock);
    if (taken)
        report(blame_module(m), "@%s is defined twice", name);
    return entry && !taken;
}

bool add_symbol(symbol *s)
{
    stil_module *m = s->module;
    if (!claim_name(s, s->notes.name))
        return false;
    pthread_mutex_lock(&m->lock);
    s->id = m->num_symbols++;
    *(m->last_symbol ? &m->last_symbol->next : &m->first_symbol) = s;
    m->last_symbol = s;
    pthread_mutex_unlock(&m->lock);
    return true;
}

bool erase_symbols(stil_module *m, const bool *kept)
{
    bool any = false;
    m->last_symbol = NULL;
    for (symbol **link = &m->first_symbol, *s; (s = *link);) {
        if (kept[s->id]) {
            m->last_symbol = s;
            link = &s->next;
        } else {
            map_find(&m->symbols_by_name, span_of(s->notes.name))->pointer = NULL;
            *link = s->next;
            any = s->erased = true;
        }
    }
    return any;
}

void rename_symbol(symbol *s, const char *name)
{
    if (!name || !*name) {
        report(blame_node(s), "a symbol needs a name");
        return;
    }
    const char *copy = module_copy(s->module, name, strlen(name));
    if (copy)
        claim_name(s, copy);
}

const char *unused_symbol_name(stil_module *m, const char *stem, const char *suffix)
{
    size_t size = strlen(stem) + strlen(suffix) + 16;
    char *name = pool_alloc(&m->bytes, size);
    if (!name)
        return NULL;
    size_t length = (size_t)snprintf(name, size, "%s_%s", stem, suffix);
    for (unsigned number = 2; find_symbol(m, span_of(name)); number++)
        snprintf(name + length, size - length, "_%u", number);
    return name;
}

symbol *find_symbol(stil_module *m, span name)
{
    pthread_mutex_lock(&m->lock);
    const map_entry *entry = map_find(&m->symbols_by_name, name);
    symbol *s = entry ? entry->pointer : NULL;
    pthread_mutex_unlock(&m->lock);
    return s;
}

stil_node *stil_find_symbol(stil_module *module, const char *name)
{
    return module && name ? find_symbol(module, span_of(name)) : NULL;
}

stil_func *stil_find_func(stil_module *module, const char *name)
{
    stil_node *found = stil_find_symbol(module, name);
    return stil_node_kind_of(found) == STIL_NODE_FUNC ? found : NULL;
}

stil_node *stil_first_symbol(const stil_module *module)
{
    return module ? module->first_symbol : NULL;
}

stil_node *stil_next_symbol(const stil_node *handle)
{
    const symbol *s = symbol_node(handle);
    return s ? s->next : NULL;
}

static stil_func *func_from(symbol *s)
{
    while (s && s->kind != NODE_FUNC)
        s = s->next;
    return (stil_func *)s;
}

stil_func *stil_first_func(const stil_module *module)
{
    return func_from(stil_first_symbol(module));
}

stil_func *stil_next_func(const stil_func *func)
{
    return func_from(stil_next_symbol(func));
}

stil_linkage stil_linkage_of(const stil_node *handle)
{
    const symbol *s = symbol_node(handle);
    return s ? (stil_linkage)s->linkage : STIL_INTERNAL;
}

void stil_set_linkage(stil_node *handle, stil_linkage linkage)
{
    symbol *s = symbol_node(handle);
    if (!handle)
        return;
    if (!s)
        report(blame_node(handle), "only a symbol has a linkage, and this is %s",
               describe_kind(stil_node_kind_of(handle)));
    else if ((unsigned)linkage > STIL_IMPORTED)
        report(blame_node(s), "%u is not a linkage", (unsigned)linkage);
    else if (linkage == STIL_IMPORTED && s->kind == NODE_FUNC && ((stil_func *)s)->body)
        report(blame_node(s), "@%s has a body, so it cannot be imported", s->notes.name);
    else
        s->linkage = (uint8_t)linkage;
}

stil_global *stil_new_global(stil_module *module, const char *name, const stil_type *type,
                             const stil_value *initial)
{
    if (!module || !check_type(blame_module(module), type))
        return NULL;
    stil_global *global = new_symbol(module, NODE_GLOBAL, sizeof *global, name);
    void *bytes = pool_alloc(&module->bytes, type->size);
    if (!global || !bytes)
        return NULL;
    if (!initial)
        write_default(type, bytes);
    else if (value_bytes(type, initial))
        memcpy(bytes, value_bytes(type, initial), type->size);
    else
        return report(blame_module(module), "the initial value of @%s needs its bytes", name);
    global->symbol.type = type;
    global->initial = bytes;
    return add_symbol(&global->symbol) ? global : NULL;
}

stil_value stil_global_initial(const stil_global *global)
{
    return has_tag(global, NODE_GLOBAL) ? value_at(global->symbol.type, global->initial)
                                        : (stil_value){0};
}

bool is_alignment(uint64_t alignment)
{
    return alignment > 0 && alignment <= MAX_ALIGNMENT && (alignment & (alignment - 1)) == 0;
}

stil_data *stil_new_data(stil_module *module, const char *name, const void *bytes, size_t size,
                         size_t alignment, bool constant)
{
    if (!module)
        return NULL;
    if (!is_alignment(alignment))
        return report(blame_module(module),
                      "expected an alignment that is a power of two up to %d, found %zu",
                      MAX_ALIGNMENT, alignment);
    if (size > MAX_DATA_SIZE)
        return report(blame_module(module), "a data object may take at most 4 GiB, not %zu bytes",
                      size);
    stil_data *data = new_symbol(module, NODE_DATA, sizeof *data, name);
    if (!data)
        return NULL;
    data->bytes = bytes ? module_copy(module, bytes, size) : NULL;
    data->size = size;
    data->alignment = alignment;
    data->constant = constant;
    return (data->bytes || !bytes) && add_symbol(&data->symbol) ? data : NULL;
}

const void *stil_data_bytes(const stil_data *data)
{
    return has_tag(data, NODE_DATA) ? data->bytes : NULL;
}

size_t stil_data_size(const stil_data *data)
{
    return has_tag(data, NODE_DATA) ? data->size : 0;
}

size_t stil_data_alignment(const stil_data *data)
{
    return has_tag(data, NODE_DATA) ? data->alignment : 0;
}

bool stil_data_is_constant(const stil_data *data)
{
    return has_tag(data, NODE_DATA) && data->constant;
}

stil_item *stil_new_item(stil_module *module, const char *name, const char *kind,
                         const stil_attr *attrs)
{
    if (!module)
        return NULL;
    const stil_item_desc *desc = kind ? find_item_kind(module->il, span_of(kind)) : NULL;
    if (!desc)
        return report(blame_module(module), "the IL %s has no kind of item named '%s'",
                      module->il->name, kind ? kind : "");
    stil_item *item = new_symbol(module, NODE_ITEM, sizeof *item, name);
    if (!item)
        return NULL;
    item->desc = desc;
    if (attrs)
        stil_set_item_attrs(item, attrs);
    return add_symbol(&item->symbol) ? item : NULL;
}

void stil_set_item_attrs(stil_item *item, const stil_attr *attrs)
{
    if (!check_kind(item, STIL_NODE_ITEM) ||
        !check_attrs(blame_node(item), item_attr_fields(item->desc), attrs))
        return;
    if (item->attrs)
        item->symbol.module->items_changed = true;
    item->attrs = copy_attrs(item->symbol.module, item_attr_fields(item->desc), attrs);
}

const char *stil_item_kind(const stil_item *item)
{
    return has_tag(item, NODE_ITEM) ? item->desc->name : NULL;
}

const stil_attr *stil_item_attrs(const stil_item *item)
{
    return has_tag(item, NODE_ITEM) ? item->attrs : NULL;
}
