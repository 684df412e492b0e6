/* print.c - the printer's life, and its entry points. */
#include <stdlib.h>

#include "il/handle.h"
#include "il/module/diagnostic.h"
#include "printers/text/printer.h"

static void write_to_file(void *to, const char *text, size_t length)
{
    fwrite(text, 1, length, to);
}

bool open_printer(printer *p, const stil_module *m, const stil_print_options *options)
{
    *p = (printer){.options = *options, .flags = options->flags, .il = m->il};
    p->has_remarks =
        options->comment || (p->flags & (STIL_PRINT_USES | STIL_PRINT_EDGES | STIL_PRINT_TYPES));
    p->shows_all = p->flags & STIL_PRINT_EDGES;
    heap_init(&p->heap, 0);
    /* An edit that ran out of memory may have stopped halfway. */
    p->heap.exhausted = heap_exhausted(&m->heap);
    return !p->heap.exhausted && vec_resize(&p->heap, &p->ops, m->il->num_ops);
}

bool close_printer(printer *p)
{
    bool ok = !heap_exhausted(&p->heap);
    heap_release(&p->heap);
    return ok;
}

/* Its names go on from those of the function around it, so that none hides another. */
static void put_in_place(printer *p, const node *op, uint32_t index)
{
    const stil_func *body = body_at(p->f, op, index);
    outer_func outer = {p->f,     op,       first_capture(p->f, op, index),    p->namings,
                        p->order, p->outer, p->outer ? p->outer->depth + 1 : 1};
    p->outer = &outer;
    p->namings = (naming_vec){0};
    p->order = (index_vec){0};
    if (name_func(p, body, NULL)) {
        put_signature(p, body);
        put_notes(p, body, true);
        put_code(p, body);
    }
    vec_free(&p->heap, &p->namings);
    vec_free(&p->heap, &p->order);
    p->f = outer.f;
    p->namings = outer.namings;
    p->order = outer.order;
    p->outer = outer.outer;
}

static void put_inner(printer *p, node *n)
{
    const stil_func *f = func_of(n);
    if (n->erased) {
        put(p, "<erased>\n");
        return;
    }
    node *top = n;
    while (top->parent)
        top = parent_of(f, top);
    if (!name_func(p, f, is_stmt(top) && !top->attached ? top : NULL))
        return;
    if (is_stmt(n)) {
        if (is_branch(n))
            put_stmt(p, prev_of(f, n));
        put_stmt(p, n);
    } else if (n->kind == NODE_LOCAL) {
        put_local(p, n);
    } else if (def_of(f, n)) {
        put_assign(p, def_of(f, n));
    } else {
        if (n->kind == NODE_LITERAL)
            put_operand(p, n, NULL);
        else
            put_param(p, n, true);
        put(p, "\n");
    }
}

bool stil_print_with(FILE *file, const stil_node *handle, const stil_print_options *options)
{
    const stil_module *m = stil_module_of(handle);
    if (options && !LEAVES_RESERVED(options))
        return report(blame_node(handle), RESERVED_IS_SET(stil_print_options));
    if (options && !check_flags(blame_node(handle), "stil_print", options->flags, ALL_PRINT_FLAGS))
        return false;
    if (!file || !m)
        return file && fputs("<poison>\n", file) >= 0;
    printer p;
    bool opened = open_printer(&p, m, options ? options : &(stil_print_options){0});
    p.out = (sink){write_to_file, file};
    /* The ids of two functions could be taken for each other. */
    p.put_in_place = p.flags & STIL_PRINT_IDS ? NULL : put_in_place;
    if (opened && inner_node(handle))
        put_inner(&p, inner_node(handle));
    else if (opened && symbol_node(handle))
        put_declaration(&p, handle);
    else if (opened)
        put_module(&p, m);
    flush_printer(&p);
    return close_printer(&p) && fflush(file) == 0 && !ferror(file);
}

bool stil_print(FILE *file, const stil_node *handle, unsigned flags)
{
    return stil_print_with(file, handle, &(stil_print_options){.flags = flags});
}

char *stil_to_string(const stil_node *handle, unsigned flags)
{
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    if (!file)
        return NULL;
    bool printed = stil_print(file, handle, flags);
    if (fclose(file) == 0 && printed)
        return text;
    free(text);
    return NULL;
}

void stil_dump(const stil_node *handle)
{
    stil_print(stderr, handle, STIL_PRINT_USES | STIL_PRINT_EDGES);
}
