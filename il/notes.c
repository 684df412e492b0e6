/* notes.c - the names, annotations and positions of nodes, kept in tables made on demand. */
#include "il/notes.h"

#include <string.h>

#include "il/func.h"
#include "il/handle.h"
#include "il/module/symbol.h"

static void *new_side_table(const void *n, size_t entry_size)
{
    void *table = func_alloc(func_of(n), PAGE_SLOTS * entry_size);
    return table ? memset(table, 0, PAGE_SLOTS * entry_size) : NULL;
}

void set_notes(void *n, notes value)
{
    page *p = page_of(n);
    if (!p->notes && (value.name || value.annotations))
        p->notes = new_side_table(n, sizeof *p->notes);
    if (p->notes)
        p->notes[slot_of(n)] = value;
    if (value.annotations)
        p->func->has_annotations = true;
}

void set_name(void *n, const char *name)
{
    set_notes(n, (notes){name && *name ? name : NULL, notes_of(n).annotations});
}

void copy_name(void *n, const char *name)
{
    if (n && name && *name)
        set_name(n, func_copy(func_of(n), name, strlen(name)));
}

void set_position(void *n, stil_pos position)
{
    page *p = page_of(n);
    if (!p->positions && is_known(position))
        p->positions = new_side_table(n, sizeof *p->positions);
    if (p->positions)
        p->positions[slot_of(n)] = position;
}

void take_after(node *made, const node *model)
{
    set_name(made, name_of(model));
    set_position(made,
                 position_of(model->kind == NODE_RESULT ? def_of(func_of(model), model) : model));
    note_link(model, LINK_MADE_FROM, made);
}

/* The node that holds a handle's position and annotations. */
static node *holder_of(const stil_node *handle)
{
    node *n = inner_node(handle);
    return n && n->kind == NODE_RESULT ? def_of(func_of(n), n) : n;
}

/* The notes of a module or a symbol. */
static notes *outer_notes(const stil_node *handle)
{
    symbol *s = symbol_node(handle);
    return s ? &s->notes : &((stil_module *)handle)->notes;
}

/* Whether the text form has a place for notes on the node.  Literals are shared, and quietly take
 * none, because a front end cannot always tell that it holds one. */
static bool takes_notes(const stil_node *handle, const char *what)
{
    const node *n = inner_node(handle);
    if (stil_is_erased(handle))
        report(n ? blame_func(func_of(n)) : blame_module(stil_module_of(handle)),
               "%s that has been erased cannot take %s", describe_kind(stil_node_kind_of(handle)),
               what);
    return stil_module_of(handle) && !stil_is_erased(handle) && (!n || n->kind != NODE_LITERAL);
}

const char *stil_name(const stil_node *handle)
{
    const node *n = inner_node(handle);
    return n ? name_of(n) : stil_module_of(handle) ? outer_notes(handle)->name : NULL;
}

void stil_set_name(stil_node *handle, const char *name)
{
    if (!takes_notes(handle, "a name"))
        return;
    node *n = inner_node(handle);
    if (symbol_node(handle)) {
        rename_symbol(handle, name);
    } else if (!n || n->kind == NODE_SEQ || is_branch(n) || (is_assign(n) && !n->type)) {
        report(blame_node(handle), "only a symbol, var, local, block, loop or scope takes a name");
    } else {
        set_name(n, NULL);
        copy_name(n, name);
    }
}

stil_pos stil_position(const stil_node *handle)
{
    const node *n = holder_of(handle);
    const symbol *s = symbol_node(handle);
    return n ? position_of(n) : s ? s->position : (stil_pos){0};
}

bool check_position(blame where, stil_pos position)
{
    const stil_module *owner = position.source ? position.source->module : NULL;
    const stil_module *user = where.module;
    while (user && user != owner)
        user = user->lender;
    const bool foreign = owner && !user;
    if (foreign)
        report(where, "the source of a position belongs to another module");
    return !foreign;
}

void stil_set_position(stil_node *handle, stil_pos position)
{
    if (!takes_notes(handle, "a position") || !check_position(blame_node(handle), position))
        return;
    if (symbol_node(handle))
        symbol_node(handle)->position = position;
    else if (holder_of(handle))
        set_position(holder_of(handle), position);
}

static const annotations *annotations_of(const stil_node *handle)
{
    static const annotations none;
    const node *n = holder_of(handle);
    const annotations *list = n                        ? notes_of(n).annotations
                              : stil_module_of(handle) ? outer_notes(handle)->annotations
                                                       : NULL;
    return list ? list : &none;
}

static size_t find_key(const annotations *list, const char *key)
{
    size_t i = 0;
    while (i < list->count && strcmp(list->at[i].key, key) != 0)
        i++;
    return i;
}

const char *annotation_of(const node *n, const char *key)
{
    const annotations *list = notes_of(n).annotations;
    const size_t i = list ? find_key(list, key) : 0;
    return list && i < list->count ? list->at[i].value : NULL;
}

const char *stil_annotation(const stil_node *handle, const char *key)
{
    const annotations *list = annotations_of(handle);
    size_t i = key ? find_key(list, key) : list->count;
    return i < list->count ? list->at[i].value : NULL;
}

const char *stil_annotation_key(const stil_node *handle, size_t index)
{
    const annotations *list = annotations_of(handle);
    return index < list->count ? list->at[index].key : NULL;
}

void stil_annotate(stil_node *handle, const char *key, const char *value)
{
    enum { MAX_ANNOTATIONS = 64 }; /* each change copies the list */
    if (!takes_notes(handle, "an annotation"))
        return;
    if (!key || !*key) {
        report(blame_node(handle), "an annotation needs a key");
        return;
    }
    stil_module *m = stil_module_of(handle);
    const annotations *old = annotations_of(handle);
    size_t at = find_key(old, key);
    if (at == MAX_ANNOTATIONS && value) {
        report(blame_node(handle), "a node takes at most %d annotations", MAX_ANNOTATIONS);
        return;
    }
    annotations *list = pool_alloc(&m->bytes, sizeof *list + (old->count + 1) * sizeof *list->at);
    struct annotation entry = {module_copy(m, key, strlen(key)),
                               value ? module_copy(m, value, strlen(value)) : ""};
    if (!list || !entry.key || !entry.value)
        return;
    list->count = 0;
    for (size_t i = 0; i < old->count || i == at; i++)
        if (i != at || value)
            list->at[list->count++] = i == at ? entry : old->at[i];

    node *n = holder_of(handle);
    if (n)
        set_notes(n, (notes){name_of(n), list->count ? list : NULL});
    else
        outer_notes(handle)->annotations = list->count ? list : NULL;
}

switch_verdict verdict_in(const char *value)
{
    return !value ? SAYS_NOTHING : !*value || strcmp(value, "yes") == 0 ? SAYS_YES : SAYS_NO;
}

switch_verdict verdict_around(const stil_func *f, const node *n, const char *annotation)
{
    enum { FARTHEST = 200 }; /* without a limit, a deep nest would take quadratic time */
    for (int i = 0; n && f->has_annotations; i++, n = parent_of(f, n)) {
        const switch_verdict said =
            i < FARTHEST ? verdict_in(annotation_of(n, annotation)) : SAYS_NO;
        if (said != SAYS_NOTHING)
            return said;
    }
    return SAYS_NOTHING;
}

switch_verdict verdict_for(const stil_func *f, const node *n, const char *annotation)
{
    switch_verdict said = verdict_around(f, n, annotation);
    if (said == SAYS_NOTHING)
        said = verdict_in(stil_annotation(f, annotation));
    return said == SAYS_NOTHING ? verdict_in(stil_annotation(f->symbol.module, annotation)) : said;
}

bool is_allowed(const stil_func *f, const node *n, const char *annotation)
{
    return verdict_for(f, n, annotation) == SAYS_YES;
}
