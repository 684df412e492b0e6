/* func.c - functions, and the pages that their nodes lie in. */
#include "il/func.h"

#include <string.h>

#include "il/checks.h"
#include "il/module/symbol.h"
#include "il/notes.h"

enum { LONGEST_RUN = 64 }; /* pages taken from the module at once */

void *func_alloc(stil_func *f, size_t size)
{
    return arena_alloc(&f->arena, &f->symbol.module->bytes, size);
}

char *func_copy(stil_func *f, const void *bytes, size_t size)
{
    char *copy = func_alloc(f, size + 1);
    if (copy) {
        memcpy(copy, bytes, size);
        copy[size] = '\0';
    }
    return copy;
}

static bool grow_page_table(stil_func *f)
{
    uint32_t capacity = f->pages_capacity ? f->pages_capacity * 2 : 16;
    if (capacity > UINT32_MAX / PAGE_SLOTS) {
        heap_of(f)->exhausted = true;
        return false;
    }
    page **pages = func_alloc(f, capacity * sizeof(page *));
    if (!pages)
        return false;
    if (f->num_pages)
        memcpy(pages, f->pages, f->num_pages * sizeof(page *));
    f->pages = pages;
    f->pages_capacity = capacity;
    return true;
}

bool add_page(stil_func *f)
{
    if (f->num_pages == f->pages_capacity && !grow_page_table(f))
        return false;
    page *p;
    if (f->spare_pages) {
        p = f->pages[f->num_pages - 1] + PAGE_SLOTS;
        f->spare_pages--;
    } else {
        uint32_t spare = f->num_pages / 32 < LONGEST_RUN ? f->num_pages / 32 : LONGEST_RUN - 1;
        p = pool_alloc(&f->symbol.module->pages, (size_t)(spare + 1) * PAGE_BYTES);
        if (!p)
            return false;
        forbid_bytes(p, (size_t)(spare + 1) * PAGE_BYTES);
        f->spare_pages = spare;
    }
    allow_bytes(p, sizeof *p);
    *p = (page){.func = f, .base = f->num_pages * PAGE_SLOTS};
    f->pages[f->num_pages++] = p;
    f->next_ref = p->base + 1;
    return true;
}

node *new_stmt(stil_func *f, node_kind kind)
{
    node *n = new_node(f, kind);
    if (n)
        n->id = f->num_stmts++;
    return n;
}

block *new_block(stil_func *f)
{
    if (f->next_ref % PAGE_SLOTS == PAGE_SLOTS - 1)
        new_node(f, NODE_UNUSED);
    block *b = (block *)new_stmt(f, NODE_BLOCK);
    if (b) {
        f->next_ref++;
        allow_bytes(b, sizeof *b);
        memset(&b->node + 1, 0, sizeof(block) - sizeof(node));
    }
    return b;
}

node *new_var(stil_func *f, node_kind kind, const stil_type *type)
{
    node *n = new_node(f, kind);
    if (n)
        n->type = type->id;
    return n;
}

node *new_local(stil_func *f, const stil_type *type)
{
    node *n = new_var(f, NODE_LOCAL, type);
    if (n)
        list_append(f, &f->locals, 0, n);
    return n;
}

bool add_spill(stil_func *f, node *n, size_t count)
{
    if (count > UINT32_MAX) {
        heap_of(f)->exhausted = true;
        return false;
    }
    size_t size = sizeof(spill) + count * sizeof(ref);
    spill *s = func_alloc(f, size);
    if (!s)
        return false;
    memset(s, 0, size);
    s->count = (uint32_t)count;
    if (n->kind == NODE_PHI)
        s->capacity = s->count;
    n->spill = s;
    n->arity = SPILLED;
    return true;
}

stil_func *stil_new_func(stil_module *module, const char *name, const stil_type *type)
{
    if (!module || !check_type(blame_module(module), type))
        return NULL;
    if (!is_func_type(type))
        return report(blame_module(module), "a function needs a function type, found %s",
                      type->name);
    stil_func *f = new_symbol(module, NODE_FUNC, sizeof *f, name);
    if (!f)
        return NULL;
    f->symbol.type = type;
    f->traits = f->effects = STIL_EFFECTS;
    f->num_stmts = 1;
    for (size_t i = 0; i < type->num_params; i++)
        if (!new_var(f, NODE_PARAM, type->parts[i]))
            return NULL;
    return add_symbol(&f->symbol) ? f : NULL;
}

stil_func *stil_import_func(stil_module *module, const char *name, const stil_type *type,
                            stil_traits traits)
{
    if (module && traits >= STIL_PINNED * 2)
        return report(blame_module(module), "%#x is not a set of traits", traits);
    stil_func *f = stil_new_func(module, name, type);
    if (f) {
        f->symbol.linkage = STIL_IMPORTED;
        f->traits = traits;
    }
    return f;
}

stil_traits stil_func_traits(const stil_func *func)
{
    return has_tag(func, NODE_FUNC) && func->symbol.linkage == STIL_IMPORTED ? func->traits
                                                                             : STIL_EFFECTS;
}

size_t stil_num_params(const stil_func *func)
{
    return has_tag(func, NODE_FUNC) ? func->symbol.type->num_params : 0;
}

bool stil_is_body(const stil_func *func)
{
    return has_tag(func, NODE_FUNC) && func->is_body;
}

stil_types stil_body_params(const stil_func *func)
{
    return has_tag(func, NODE_FUNC)
               ? (stil_types){func->symbol.type->parts, stil_num_params(func) - func->num_captures}
               : (stil_types){0};
}

stil_var *stil_param(const stil_func *func, size_t index)
{
    return index < stil_num_params(func) ? (stil_var *)resolve(func, param_at(func, index)) : NULL;
}

stil_local *stil_new_local(stil_func *func, const char *name, const stil_type *type)
{
    if (!check_editable(func) || !check_type(blame_func(func), type))
        return NULL;
    node *local = new_local(func, type);
    copy_name(local, name);
    return (stil_local *)local;
}

stil_local *stil_first_local(const stil_func *func)
{
    return has_tag(func, NODE_FUNC) ? (stil_local *)node_or_null(func, func->locals) : NULL;
}

stil_local *stil_next_local(const stil_local *local)
{
    return local ? (stil_local *)next_of(func_of(local), (const node *)local) : NULL;
}
