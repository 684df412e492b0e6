/* symbols.c - carrying symbols, attributes, names and positions over to the target. */
#include <stdio.h>
#include <string.h>

#include "il/func.h"
#include "il/handle.h"
#include "il/module/symbol.h"
#include "il/notes.h"
#include "il/types/value.h"
#include "passes/lower/lowerer.h"

/* ---- Notes ---- */

stil_pos lower_position(lowerer *l, stil_pos position)
{
    const stil_source *source = position.source;
    span key = {(const char *)&source, sizeof source};
    map_entry *entry = source ? map_find(&l->sources, key) : NULL;
    if (source && !entry && (key.at = module_copy(l->to, key.at, key.length)) &&
        (entry = map_insert(l->heap, &l->sources, key)))
        entry->pointer = (void *)stil_new_source(l->to, source->name, source->text, source->length);
    position.source = entry ? entry->pointer : NULL;
    return position;
}

static const char *copy_text(const lowerer *l, const char *text)
{
    return module_copy(l->to, text, strlen(text));
}

const annotations *lower_annotations(lowerer *l, const annotations *list)
{
    annotations *copy =
        list ? (void *)module_copy(l->to, list, sizeof *list + list->count * sizeof *list->at)
             : NULL;
    for (size_t i = 0; copy && i < list->count; i++)
        copy->at[i] =
            (struct annotation){copy_text(l, list->at[i].key), copy_text(l, list->at[i].value)};
    return heap_exhausted(l->heap) ? NULL : copy;
}

notes lower_notes(lowerer *l, notes whole, type_parts parts, size_t index)
{
    const char *suffix = parts.types.count > 1 ? parts.suffixes[index] : "";
    size_t size = whole.name ? strlen(whole.name) + strlen(suffix) + 2 : 0;
    char *name = size ? pool_alloc(&l->to->bytes, size) : NULL;
    if (name)
        snprintf(name, size, "%s%s%s", whole.name, *suffix ? "_" : "", suffix);
    return (notes){name, lower_annotations(l, whole.annotations)};
}

/* ---- Attributes ---- */

stil_node *stil_symbol_part(stil_expansion *x, const stil_node *handle, size_t index)
{
    const lowerer *l = x ? ((expansion *)x)->l : NULL;
    const symbol *s = symbol_node(handle);
    slice parts = l && s && s->module == l->from ? l->symbols[s->id] : (slice){0};
    return index < parts.count ? l->symbol_parts.at[parts.first - 1 + index] : NULL;
}

stil_node *symbol_as_value(lowerer *l, const symbol *s)
{
    stil_func *outer = l->outer_twins[s->id];
    return outer && crosses_border(l, s->type) ? outer : only_symbol(l, s);
}

const stil_type *only_type(lowerer *l, const stil_type *type)
{
    stil_types parts = parts_of(l, type).types;
    return parts.count == 1 ? parts.items[0] : NULL;
}

static bool lower_attr(lowerer *l, unsigned kind, stil_attr *attr)
{
    if (kind == STIL_ATTR_TYPE)
        return (attr->type = only_type(l, attr->type));
    if (kind == STIL_ATTR_SYMBOL)
        return (attr->symbol = symbol_as_value(l, attr->symbol));
    if (kind == STIL_ATTR_BODY)
        return (attr->symbol = only_symbol(l, attr->symbol));
    if (kind != STIL_ATTR_TYPES && kind != STIL_ATTR_SYMBOLS)
        return true;
    void **list = pool_alloc(&l->to->bytes, attr->types.count * sizeof *list);
    for (size_t i = 0; list && i < attr->types.count; i++)
        if (!(list[i] = kind == STIL_ATTR_TYPES ? (void *)only_type(l, attr->types.items[i])
                                                : symbol_as_value(l, attr->symbols.items[i])))
            return false;
    attr->symbols.items = list;
    return list;
}

bool lower_attrs(lowerer *l, attr_fields fields, const stil_attr *attrs, stil_attr *out)
{
    for (size_t i = 0; i < fields.count; i++) {
        out[i] = attrs[i];
        if (!lower_attr(l, fields.fields[i].kind, &out[i]))
            return false;
    }
    return true;
}

/* ---- Symbols ---- */

void describe_as(lowerer *l, const symbol *s, symbol *made)
{
    made->linkage = s->linkage;
    made->position = l->position;
    made->notes.annotations = lower_annotations(l, s->notes.annotations);
}

static void add_part(lowerer *l, const symbol *s, void *part)
{
    if (!part || !vec_push(l->heap, &l->symbol_parts, part))
        return;
    l->symbols[s->id].count++;
    describe_as(l, s, part);
}

static void lower_whole_global(lowerer *l, const symbol *s)
{
    const stil_type *type = whole_type(l, s->type);
    char *bytes = type ? heap_zeroed(l->heap, type->size, 1) : NULL;
    if (bytes && write_whole_value(l, s->type, ((const stil_global *)s)->initial, bytes)) {
        stil_value initial = value_at(type, bytes);
        add_part(l, s, stil_new_global(l->to, s->notes.name, type, &initial));
    }
    heap_free(l->heap, bytes);
}

static void lower_global(lowerer *l, const symbol *s)
{
    type_parts parts = parts_of(l, s->type);
    char_vec bytes = {0};
    bool ok = vec_reserve(l->heap, &bytes, 1) &&
              lower_value(l, s->type, ((const stil_global *)s)->initial, &bytes);
    for (size_t i = 0, at = 0; ok && i < parts.types.count; at += value_size_at(parts, i++)) {
        const char *name =
            parts.types.count > 1 ? part_name(l, s->notes.name, parts.suffixes[i]) : s->notes.name;
        if (stored_size_at(parts, i)) {
            add_part(l, s, new_storage(l, name, bytes.at + at, stored_size_at(parts, i), false));
        } else {
            stil_value initial = value_at(parts.types.items[i], bytes.at + at);
            add_part(l, s, stil_new_global(l->to, name, parts.types.items[i], &initial));
        }
    }
    vec_free(l->heap, &bytes);
}

static void note_stored_size(node *param, uint32_t size)
{
    char text[16];
    snprintf(text, sizeof text, "%u", size);
    stil_annotate(param, STORED_SIZE_KEY, text);
}

void describe_func_as(lowerer *l, const stil_func *f, stil_func *made, bool is_whole)
{
    note_func_origin(f, made);
    made->is_body = f->is_body;
    made->is_meaning = f->is_meaning;
    made->traits = f->traits;
    const stil_type *source = f->symbol.type;
    for (size_t i = 0; i < source->num_params + source->num_results; i++)
        if (parts_of(l, source->parts[i]).stored)
            made->traits |= i < source->num_params ? STIL_READS : STIL_WRITES;
    for (size_t i = 0, next = 0; i < stil_num_params(f); i++) {
        const node *param = param_at(f, i);
        type_parts parts = parts_of(l, type_of(f, param));
        if (is_whole && parts.types.count)
            parts.types.count = 1;
        if (i + f->num_captures >= stil_num_params(f))
            made->num_captures += (uint32_t)parts.types.count;
        /* The trait speaks of the first two parameters, which would now be others. */
        if (i < 2 && parts.types.count != 1)
            made->traits &= ~(stil_traits)STIL_COMMUTATIVE;
        for (size_t k = 0; k < parts.types.count; k++, next++) {
            set_notes(param_at(made, next), lower_notes(l, notes_of(param), parts, k));
            set_position(param_at(made, next), lower_position(l, position_of(param)));
            note_link(param, LINK_REPLACED_BY, param_at(made, next));
            if (l->goal.is_for_derivatives && stored_size_at(parts, k))
                note_stored_size(param_at(made, next), stored_size_at(parts, k));
        }
    }
}

static stil_func *new_func(lowerer *l, const stil_func *f, const char *name, const stil_type *type,
                           bool is_whole)
{
    stil_func *made = is_going(l) ? stil_new_func(l->to, name, type) : NULL;
    if (made)
        describe_func_as(l, f, made, is_whole);
    return made;
}

/* Whatever becomes of a function as a value, calls reach one whose signature is made of parts. */
static void lower_func(lowerer *l, const stil_func *f)
{
    const symbol *s = &f->symbol;
    const stil_type *split = lower_signature(l, s->type, AS_PARTS);
    bool is_reached = is_at_border(l, s) || crosses_border(l, s->type);
    const stil_type *whole = is_reached ? lower_signature(l, s->type, AS_WHOLES) : split;
    if (whole == split) {
        add_part(l, s, new_func(l, f, s->notes.name, split, false));
        return;
    }
    stil_func *outer = l->outer_twins[s->id] = new_func(l, f, s->notes.name, whole, true);
    stil_func *inner = new_func(l, f, part_name(l, s->notes.name, "parts"), split, false);
    if (!inner || !outer)
        return;
    describe_as(l, s, &outer->symbol);
    add_part(l, s, inner);
    inner->symbol.linkage = STIL_INTERNAL;
    inner->traits = STIL_EFFECTS;
}

static void lower_symbol(lowerer *l, const symbol *s)
{
    const stil_data *data = (const stil_data *)s;
    const char *kind = s->kind == NODE_ITEM ? ((const stil_item *)s)->desc->name : NULL;
    l->symbols[s->id].first = l->symbol_parts.count + 1;
    if (s->kind == NODE_FUNC)
        lower_func(l, (const stil_func *)s);
    else if (s->kind == NODE_GLOBAL)
        (is_kept_whole(l, s) ? lower_whole_global : lower_global)(l, s);
    else if (!kind)
        add_part(l, s,
                 stil_new_data(l->to, s->notes.name, data->bytes, data->size, data->alignment,
                               data->constant));
    else if (find_item_kind(l->to->il, span_of(kind)))
        add_part(l, s, stil_new_item(l->to, s->notes.name, kind, NULL));
}

void complete_item(lowerer *l, const stil_item *item, stil_item *made)
{
    stil_attr attrs[STIL_FIELDS_MAX];
    if (same_attr_kinds(item_attr_fields(item->desc), item_attr_fields(made->desc)) &&
        lower_attrs(l, item_attr_fields(item->desc), item->attrs, attrs))
        stil_set_item_attrs(made, attrs);
    else if (is_going(l))
        refuse(l, "the attributes of @%s have no lowering to %s", item->symbol.notes.name,
               l->to->il->name);
}

void turn_to(lowerer *l, const symbol *s)
{
    l->owner = s->notes.name;
    l->position = lower_position(l, s->position);
}

/* Expanders have added the symbols from `first` on. */
static void note_helpers(const stil_func *owner, const symbol *first)
{
    for (const symbol *s = first; s; s = s->next)
        if (s->kind == NODE_FUNC)
            note_func_origin(owner, (const stil_func *)s);
}

void lower_symbols(lowerer *l)
{
    choose_stored_types(l);
    find_borders(l);
    l->to->notes.annotations = lower_annotations(l, l->from->notes.annotations);
    EACH_SYMBOL (s, l->from) {
        turn_to(l, s);
        if (is_going(l))
            lower_symbol(l, s);
    }
    /* Before the bodies, whose operators may look at the items that they name. */
    EACH_SYMBOL (s, l->from) {
        if (!is_going(l) || s->kind != NODE_ITEM || !only_symbol(l, s))
            continue;
        turn_to(l, s);
        complete_item(l, (stil_item *)s, only_symbol(l, s));
    }
    EACH_SYMBOL (s, l->from) {
        const symbol *last = l->to->last_symbol;
        turn_to(l, s);
        if (is_going(l) && l->outer_twins[s->id])
            join_twins(l, (stil_func *)s, only_symbol(l, s), l->outer_twins[s->id]);
        if (is_going(l) && s->kind == NODE_FUNC && ((stil_func *)s)->body)
            lower_body(l, (stil_func *)s, only_symbol(l, s));
        if (last && s->kind == NODE_FUNC)
            note_helpers((const stil_func *)s, last->next);
    }
    /* What no assignment accounts for, such as the pointer to a result, serves its function. */
    for (const stil_func *f = stil_first_func(l->to); f && l->to->history; f = stil_next_func(f))
        note_origin_of_rest(NULL, f, 0);
}
