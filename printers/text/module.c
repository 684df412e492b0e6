/* module.c - printing modules and their symbols, and the notes of any node. */
#include "il/func.h"
#include "il/notes.h"
#include "il/syntax/keywords.h"
#include "il/syntax/spell_value.h"
#include "il/tree.h"
#include "printers/text/printer.h"

/* ---- Attributes and notes ---- */

void put_symbol(printer *p, const stil_node *s)
{
    set_color(p, COLOR_SYMBOL);
    put(p, "@");
    put_word(p, stil_name(s), false);
    set_color(p, COLOR_NONE);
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
    if (p->flags & STIL_PRINT_POSITIONS)
        put_position(p, stil_position(handle), must_say);
}

/* ---- Symbols ---- */

void put_param(printer *p, const node *param, bool named)
{
    if (named) {
        put_name(p, param);
        put(p, ": ");
    }
    put_colored(p, COLOR_TYPE, type_of(p->f, param)->name);
    /* A parameter that has been replaced has handed its handle on, and keeps no notes. */
    if (!param->retired)
        put_notes(p, param, false);
}

void put_signature(printer *p, const stil_func *f)
{
    put(p, "(");
    for (size_t i = 0; i < num_shown_params(p, f); i++) {
        put(p, i ? ", " : "");
        put_param(p, param_at(f, i), f->symbol.linkage != STIL_IMPORTED || name_of(param_at(f, i)));
    }
    stil_types results = stil_type_results(f->symbol.type);
    put(p, results.count == 0 ? ")" : results.count == 1 ? ") -> " : ") -> (");
    for (size_t i = 0; i < results.count; i++) {
        put(p, i ? ", " : "");
        put_colored(p, COLOR_TYPE, results.items[i]->name);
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

void put_code(printer *p, const stil_func *f)
{
    put(p, " {");
    put_notes(p, stil_body(f), false);
    end_line(p, f, false);
    p->depth++;
    EACH_NODE (local, f, f->locals)
        put_local(p, local);
    put_stmt(p, node_at(f, f->body));
    p->depth--;
    put_indent(p);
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

void put_declaration(printer *p, const symbol *s)
{
    const stil_func *f = (const stil_func *)s;
    const stil_item *item = (const stil_item *)s;
    if (s->kind == NODE_FUNC && !name_func(p, f, NULL))
        return;
    put_colored(p, COLOR_KEYWORD,
                s->linkage == STIL_IMPORTED   ? "import "
                : s->linkage == STIL_EXPORTED ? "export "
                                              : "");
    if (s->kind == NODE_FUNC) {
        put_colored(p, COLOR_KEYWORD, s->type->kind == STIL_TYPE_METHOD ? "method " : "func ");
        put_symbol(p, s);
        put_signature(p, f);
    } else if (s->kind == NODE_GLOBAL) {
        put_colored(p, COLOR_KEYWORD, "global ");
        put_symbol(p, s);
        put(p, ": ");
        put_colored(p, COLOR_TYPE, s->type->name);
        if (s->linkage != STIL_IMPORTED) {
            put(p, " = ");
            spell_value(sink_of(p), s->type, ((const stil_global *)s)->initial);
        }
    } else if (s->kind == NODE_DATA) {
        put_colored(p, COLOR_KEYWORD, ((const stil_data *)s)->constant ? "const data " : "data ");
        put_symbol(p, s);
        put_data(p, (const stil_data *)s);
    } else {
        put_colored(p, COLOR_KEYWORD, "item ");
        put_symbol(p, s);
        put(p, " = ");
        put(p, item->desc->name);
        if (item->desc->num_attrs)
            put_attrs(p, item_attr_fields(item->desc), item->attrs);
    }
    put_notes(p, s, true);
    if (s->kind == NODE_FUNC && f->body)
        put_code(p, f);
    end_line(p, s->kind == NODE_FUNC && f->body ? NULL : s, false);
}

static bool has_body(const symbol *s)
{
    return s->kind == NODE_FUNC && ((const stil_func *)s)->body;
}

/* Marks, by id, the symbols that some code names other than as the body of an operation. */
static void find_named(const stil_module *m, bool *is_named)
{
    for (const stil_func *f = stil_first_func(m); f; f = stil_next_func(f)) {
        EACH_BLOCK (b, f) {
            EACH_NODE (a, f, b->node.first) {
                if (has_symbol(a))
                    is_named[a->spill->symbol->id] = true;
                for (size_t i = 0; attrs_of(a) && i < plain_attr_fields(op_of(f, a)).count; i++) {
                    const stil_symbols named =
                        attr_symbols(op_of(f, a)->attrs[i].kind, &attrs_of(a)[i]);
                    for (size_t k = 0; k < named.count; k++)
                        is_named[((const symbol *)named.items[k])->id] = true;
                }
            }
        }
    }
}

void put_module(printer *p, const stil_module *m)
{
    put(p, "stil ");
    spell_integer(sink_of(p), TEXT_VERSION);
    put(p, " ");
    put(p, m->il->name);
    put(p, m->pointer_bits == 32 ? " ptr32" : "");
    put_annotations(p, m);
    end_line(p, NULL, false);
    const symbol *previous = NULL;
    bool *is_named = NULL;
    EACH_SYMBOL (s, m) {
        if (p->put_in_place && stil_is_body((const stil_func *)s) && s->linkage == STIL_INTERNAL) {
            if (!is_named && (is_named = heap_zeroed(&p->heap, m->num_symbols, sizeof(bool))))
                find_named(m, is_named);
            if (!is_named || !is_named[s->id])
                continue;
        }
        if (!previous || has_body(previous) || has_body(s))
            end_line(p, NULL, false);
        put_declaration(p, s);
        previous = s;
    }
}
