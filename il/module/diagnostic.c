/* diagnostic.c - collecting errors.  A function keeps its own, so that threads do not mix them. */
#include "il/module/diagnostic.h"

#include "il/handle.h"
#include "il/support/message.h"
#include "il/types/descriptors.h"

enum { MAX_DIAGNOSTICS = 100 };

/* The nearest known position: the node's, or else that of something around it. */
static stil_pos nearest_position(const node *n)
{
    const stil_func *f = func_of(n);
    for (; n; n = parent_of(f, n))
        if (is_known(position_of(n)))
            return position_of(n);
    return f->origin;
}

blame blame_node(const stil_node *handle)
{
    const node *n = inner_node(handle);
    return (blame){stil_module_of(handle), stil_func_of(handle), (stil_node *)handle,
                   n && n->erased ? func_of(n)->origin : (stil_pos){0}};
}

blame blame_func(stil_func *f)
{
    return (blame){f->symbol.module, f, NULL, f->origin};
}

blame blame_inner(const void *n)
{
    return blame_node(handle_of(n));
}

static STIL_PRINTF(2, 0) const char *word(stil_module *m, const char *format, va_list args)
{
    char text[MAX_MESSAGE];
    format_message(text, sizeof text, format, args);
    return module_copy(m, text, span_of(text).length);
}

void *vreport(blame where, const char *format, va_list args)
{
    if (!where.module)
        return NULL;
    if (where.module->successor)
        where = blame_module(where.module->successor);
    stil_module *m = where.module;
    diagnostics *list = where.func ? &where.func->diagnostics : &m->diagnostics;
    /* Once memory has run out, or the IL has been refused, later errors are only echoes. */
    if (heap_exhausted(&m->heap) || (m->il == &no_il && m->failed) ||
        list->count >= MAX_DIAGNOSTICS)
        return NULL;
    if (!is_known(where.position) && where.node) {
        const node *n = inner_node(where.node);
        const symbol *s = symbol_node(where.node);
        where.position = n ? nearest_position(n) : s ? s->position : where.position;
    }
    if (!is_known(where.position) && where.func)
        where.position = where.func->symbol.position;

    const char *message = word(m, format, args);
    diagnostic *d = pool_alloc(&m->bytes, sizeof *d);
    if (!message || !d)
        return NULL;
    *d = (diagnostic){{message, where.position, where.func, .node = where.node}, .module = m};
    pthread_mutex_lock(&m->lock);
    *(list->last ? &list->last->next : &list->first) = d;
    list->last = d;
    list->count++;
    m->failed = true;
    pthread_mutex_unlock(&m->lock);
    return NULL;
}

void *add_diagnostic(blame where, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vreport(where, format, args);
    va_end(args);
    return NULL;
}

void *report_poison(blame where, const char *what)
{
    if (where.module->diagnostics.count == 0 && (!where.func || !where.func->diagnostics.count))
        report(where, "%s is missing (NULL)", what);
    return NULL;
}

bool check_flags(blame where, const char *call, unsigned flags, unsigned known)
{
    return !(flags & ~known) || report(where, UNKNOWN_FLAGS, call, flags & ~known);
}

const char *describe_home(const stil_module *home, const stil_module *user)
{
    return home->successor == user ? "this module as it was before it was lowered"
                                   : "another module";
}

static stil_node *at_fault(stil_node *handle)
{
    stil_node *f = handle;
    if (has_tag(handle, NODE_PROXY))
        memcpy(&f, (char *)handle + offsetof(proxy, f), sizeof f);
    return f;
}

void stil_error(stil_node *handle, stil_pos position, const char *format, ...)
{
    handle = at_fault(handle);
    if (!stil_module_of(handle) || !format)
        return;
    blame where = blame_node(handle);
    if (!is_known(position) && where.func && handle == where.func && where.func->is_claimed)
        position = where.func->origin;
    if (!position.source || position.source->module == where.module)
        where.position = position;
    va_list args;
    va_start(args, format);
    vreport(where, format, args);
    va_end(args);
}

void stil_note(stil_node *handle, stil_pos position, const char *format, ...)
{
    handle = at_fault(handle);
    stil_module *m = stil_module_of(handle);
    stil_func *f = stil_func_of(handle);
    if (!m || !format)
        return;
    const diagnostics *list = f && f->diagnostics.last ? &f->diagnostics : &m->diagnostics;
    va_list args;
    va_start(args, format);
    const char *note = word(m, format, args);
    va_end(args);
    pthread_mutex_lock(&m->lock);
    if (list->last && !list->last->public.note) {
        list->last->public.note = note;
        if (!position.source || position.source->module == m)
            list->last->public.note_position = position;
    }
    pthread_mutex_unlock(&m->lock);
}

static const stil_diagnostic *first_from(const symbol *s)
{
    for (; s; s = s->next)
        if (s->kind == NODE_FUNC && ((const stil_func *)s)->diagnostics.first)
            return &((const stil_func *)s)->diagnostics.first->public;
    return NULL;
}

static const stil_diagnostic *first_listed(const stil_module *m)
{
    return m->diagnostics.first ? &m->diagnostics.first->public : first_from(m->first_symbol);
}

const stil_diagnostic *stil_first_diagnostic(const stil_module *module)
{
    if (!module)
        return NULL;
    return heap_exhausted(&module->heap) ? &module->out_of_memory.public : first_listed(module);
}

const stil_diagnostic *stil_next_diagnostic(const stil_diagnostic *public)
{
    const diagnostic *d = (const diagnostic *)public;
    if (!d)
        return NULL;
    if (d == &d->module->out_of_memory)
        return first_listed(d->module);
    if (d->next)
        return &d->next->public;
    return first_from(public->func ? public->func->symbol.next : d->module->first_symbol);
}

bool stil_ok(const stil_module *module)
{
    return module && !module->failed && !heap_exhausted(&module->heap);
}
