/* text.c - printing modules and their symbols, and the printer's entry points. */
#include <stdlib.h>

#include "printers/printer.h"

/* ---- Output ---- */

static void write_out(printer *p, const char *text, size_t length)
{
    p->failed = p->failed || fwrite(text, 1, length, p->file) != length;
}

void put_long(printer *p, const char *text, size_t length)
{
    write_out(p, p->buffer, p->used);
    write_out(p, text, length);
    p->used = 0;
}

static void write_to_printer(void *to, const char *text, size_t length)
{
    put_span(to, text, length);
}

sink sink_of(printer *p)
{
    return (sink){write_to_printer, p};
}

void put_symbol(printer *p, const stil_node *s)
{
    put(p, "@");
    put_word(p, stil_name(s), false);
}

static void put_list(printer *p, stil_attr_kind kind, const stil_attr *attr)
{
    put(p, "[");
    for (size_t i = 0; i < attr->ints.count; i++) {
        put(p, i ? ", " : "");
        if (kind == STIL_ATTR_INTS)
            spell_integer(sink_of(p), attr->ints.items[i]);
        else if (kind == STIL_ATTR_TYPES)
            put(p, attr->types.items[i]->name);
        else
            put_symbol(p, attr->symbols.items[i]);
    }
    put(p, "]");
}

void put_attrs(printer *p, attr_fields fields, const stil_attr *attrs)
{
    put(p, attrs ? "<" : "<missing");
    for (size_t i = 0; attrs && i < fields.count; i++) {
        stil_attr_kind kind = (stil_attr_kind)fields.fields[i].kind;
        put(p, i ? ", " : "");
        if (kind <= STIL_ATTR_BOOL)
            spell_value(sink_of(p), scalar_attr_type(kind), &attrs[i]);
        else if (kind == STIL_ATTR_STRING)
            spell_string(sink_of(p), attrs[i].string, strlen(attrs[i].string));
        else if (kind == STIL_ATTR_TYPE)
            put(p, attrs[i].type->name);
        else if (kind == STIL_ATTR_SYMBOL)
            put_symbol(p, attrs[i].symbol);
        else
            put_list(p, kind, &attrs[i]);
    }
    put(p, ">");
}

void put_annotations(printer *p, const stil_node *handle)
{
    size_t count = 0;
    for (const char *key; (key = stil_annotation_key(handle, count)); count++) {
        const char *value = stil_annotation(handle, key);
        put(p, count ? ", " : " [");
        put_word(p, key, false);
        if (*value) {
            put(p, "=");
            put_word(p, value, false);
        }
    }
    put(p, count ? "]" : "");
}

void put_position(printer *p, stil_pos position, bool must_say)
{
    if (!(p->flags & STIL_PRINT_POSITIONS) || (!must_say && !is_known(position)))
        return;
    put(p, is_known(position) ? " at " : " at nowhere");
    if (position.source) {
        spell_string(sink_of(p), position.source->name, strlen(position.source->name));
        put(p, ":");
    }
    if (is_known(position)) {
        spell_integer(sink_of(p), position.line);
        put(p, ":");
        spell_integer(sink_of(p), position.column);
    }
}

void put_notes(printer *p, const stil_node *handle, bool must_say)
{
    put_annotations(p, handle);
    put_position(p, stil_position(handle), must_say);
}

/* ---- Symbols ---- */

static void put_param(printer *p, const node *param, bool named)
{
    if (named) {
        put_name(p, param);
        put(p, ": ");
    }
    put(p, type_of(p->f, param)->name);
    /* A parameter that has been replaced has handed its handle on, and keeps no notes. */
    if (!param->retired)
        put_notes(p, param, false);
}

static void put_signature(printer *p, const stil_func *f)
{
    put(p, "(");
    for (size_t i = 0; i < stil_num_params(f); i++) {
        put(p, i ? ", " : "");
        put_param(p, param_at(f, i), f->symbol.linkage != STIL_IMPORTED || name_of(param_at(f, i)));
    }
    stil_types results = stil_type_results(f->symbol.type);
    put(p, results.count == 0 ? ")" : results.count == 1 ? ") -> " : ") -> (");
    for (size_t i = 0; i < results.count; i++) {
        put(p, i ? ", " : "");
        put(p, results.items[i]->name);
    }
    put(p, results.count > 1 ? ")" : "");
    if (f->symbol.linkage != STIL_IMPORTED || f->traits == STIL_EFFECTS)
        return;
    put(p, f->traits ? "" : " pure");
    for (size_t i = 0; i < NUM_TRAITS; i++) {
        put(p, f->traits >> i & 1 ? " " : "");
        put(p, f->traits >> i & 1 ? trait_words[i] : "");
    }
}

static void put_body(printer *p, const stil_func *f)
{
    put(p, " {");
    put_notes(p, stil_body(f), false);
    put(p, "\n");
    p->depth++;
    EACH_NODE (local, f, f->locals)
        put_local(p, local);
    put_stmt(p, node_at(f, f->body));
    p->depth--;
    put(p, "}");
}

static void put_data(printer *p, const stil_data *data)
{
    put(p, " align ");
    spell_integer(sink_of(p), (int64_t)data->alignment);
    if (data->bytes && data->symbol.linkage != STIL_IMPORTED) {
        put(p, " = ");
        spell_string(sink_of(p), data->bytes, data->size);
    } else {
        put(p, data->symbol.linkage == STIL_IMPORTED ? " size " : " = zeros ");
        spell_integer(sink_of(p), (int64_t)data->size);
    }
}

static void put_declaration(printer *p, const symbol *s)
{
    const stil_func *f = (const stil_func *)s;
    const stil_item *item = (const stil_item *)s;
    if (s->kind == NODE_FUNC && !name_func(p, f, NULL))
        return;
    put(p, s->linkage == STIL_IMPORTED ? "import " : s->linkage == STIL_EXPORTED ? "export " : "");
    if (s->kind == NODE_FUNC) {
        put(p, s->type->kind == STIL_TYPE_METHOD ? "method " : "func ");
        put_symbol(p, s);
        put_signature(p, f);
    } else if (s->kind == NODE_GLOBAL) {
        put(p, "global ");
        put_symbol(p, s);
        put(p, ": ");
        put(p, s->type->name);
        if (s->linkage != STIL_IMPORTED) {
            put(p, " = ");
            spell_value(sink_of(p), s->type, ((const stil_global *)s)->initial);
        }
    } else if (s->kind == NODE_DATA) {
        put(p, ((const stil_data *)s)->constant ? "const data " : "data ");
        put_symbol(p, s);
        put_data(p, (const stil_data *)s);
    } else {
        put(p, "item ");
        put_symbol(p, s);
        put(p, " = ");
        put(p, item->desc->name);
        if (item->desc->num_attrs)
            put_attrs(p, item_attr_fields(item->desc), item->attrs);
    }
    put_notes(p, s, true);
    if (s->kind == NODE_FUNC && f->body)
        put_body(p, f);
    put(p, "\n");
}

static bool has_body(const symbol *s)
{
    return s->kind == NODE_FUNC && ((const stil_func *)s)->body;
}

static void put_module(printer *p, const stil_module *m)
{
    put(p, "stil ");
    spell_integer(sink_of(p), TEXT_VERSION);
    put(p, " ");
    put(p, m->il->name);
    put(p, m->pointer_bits == 32 ? " ptr32" : "");
    put_annotations(p, m);
    put(p, "\n");
    const symbol *previous = NULL;
    EACH_SYMBOL (s, m) {
        if (!previous || has_body(previous) || has_body(s))
            put(p, "\n");
        put_declaration(p, s);
        previous = s;
    }
}

/* ---- Any node ---- */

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

bool stil_print(FILE *file, const stil_node *handle, unsigned flags)
{
    if (!file)
        return false;
    const stil_module *m = stil_module_of(handle);
    if (!m)
        return fputs("<poison>\n", file) >= 0;
    printer p = {.file = file, .flags = flags, .il = m->il};
    heap_init(&p.heap, 0);
    if (vec_resize(&p.heap, &p.escapes, m->il->num_ops)) {
        if (inner_node(handle))
            put_inner(&p, inner_node(handle));
        else if (symbol_node(handle))
            put_declaration(&p, handle);
        else
            put_module(&p, m);
    }
    write_out(&p, p.buffer, p.used);
    bool ok = !p.failed && !heap_exhausted(&p.heap);
    heap_release(&p.heap);
    return ok;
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
