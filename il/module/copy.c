/* copy.c - copies a module page by page.  Nodes point at each other by refs, so only what lies
 * outside the pages needs more than memcpy. */
#include "il/module/copy.h"

#include "il/func.h"
#include "il/history/history.h"
#include "il/module/module.h"
#include "il/module/symbol.h"
#include "il/tree.h"
#include "il/types/descriptors.h"
#include "il/types/intern.h"

/* The block after a statement that never completes has to be there. */
static bool is_mere_ending(const stil_func *f, const block *b)
{
    return !b->node.first && !b->phis && !b->node.next && falls_through(b) &&
           prev_of(f, &b->node) && !branch_of(f, b);
}

bool is_plain_ssa(const stil_module *m)
{
    for (const stil_func *f = stil_first_func(m); f; f = stil_next_func(f)) {
        if (f->locals)
            return false;
        EACH_BLOCK (b, f)
            if (!b->node.reachable && !is_mere_ending(f, b))
                return false;
    }
    return true;
}

typedef struct {
    stil_module *m;
    symbol **symbols; /* by the id of the original */
} copier;

/* Types have the same ids in both modules. */
static const stil_type *own_type(const copier *c, const stil_type *type)
{
    return type ? type_by_id(c->m, type->id) : NULL;
}

static const stil_attr *own_attrs(const copier *c, attr_fields fields, const stil_attr *given)
{
    stil_attr *attrs = (stil_attr *)module_copy(c->m, given, fields.count * sizeof *attrs);
    for (size_t i = 0; attrs && i < fields.count; i++) {
        const unsigned kind = fields.fields[i].kind;
        if (kind == STIL_ATTR_TYPE)
            attrs[i].type = own_type(c, attrs[i].type);
        if (names_one_symbol(kind))
            attrs[i].symbol = c->symbols[((const symbol *)attrs[i].symbol)->id];
        if (kind != STIL_ATTR_TYPES && kind != STIL_ATTR_SYMBOLS)
            continue;
        void **list = pool_alloc(&c->m->bytes, attrs[i].types.count * sizeof *list);
        for (size_t k = 0; list && k < attrs[i].types.count; k++)
            list[k] = kind == STIL_ATTR_TYPES
                          ? (void *)own_type(c, attrs[i].types.items[k])
                          : c->symbols[((const symbol *)attrs[i].symbols.items[k])->id];
        attrs[i].symbols.items = list;
    }
    return attrs;
}

static void *own_bytes(stil_func *f, const void *bytes, size_t size)
{
    void *copy = bytes ? func_alloc(f, size) : NULL;
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static void copy_outer_parts(const copier *c, stil_func *f, node *n)
{
    block *b = (block *)n;
    if (n->kind == NODE_BLOCK && b->num_preds > 2) {
        ref *far = own_bytes(f, b->preds.far - 1, (b->num_preds + 1) * sizeof(ref));
        if (far)
            *far++ = b->num_preds;
        b->preds.far = far;
    }
    if (n->arity != SPILLED || n->erased ||
        !(n->spill = own_bytes(f, n->spill, sizeof(spill) + n->spill->count * sizeof(ref))))
        return;
    spill *s = n->spill;
    s->results = own_bytes(f, s->results, s->num_results * sizeof(ref));
    if (n->kind == NODE_PHI)
        s->capacity = s->count;
    else if (has_symbol(n))
        s->symbol = c->symbols[s->symbol->id];
    else if (n->kind == NODE_OP && s->attrs)
        s->attrs = own_attrs(c, op_attr_fields(op_of(f, n)), s->attrs);
}

static void copy_body(const copier *c, const stil_func *from, stil_func *f)
{
    for (uint32_t i = 0; i < from->num_pages; i++) {
        if (i == f->num_pages && !add_page(f))
            return;
        const page *old = from->pages[i];
        page *p = f->pages[i];
        const uint32_t used = i + 1 < from->num_pages ? PAGE_SLOTS : from->next_ref - old->base;
        memcpy(allow_bytes(p + 1, (used - 1) * sizeof(node)), old + 1, (used - 1) * sizeof(node));
        p->positions = own_bytes(f, old->positions, PAGE_SLOTS * sizeof *p->positions);
        p->notes = own_bytes(f, old->notes, PAGE_SLOTS * sizeof *p->notes);
        for (node *n = (node *)(p + 1); n < (node *)p + used; n += n->kind == NODE_BLOCK ? 2 : 1)
            if (n->arity == SPILLED || n->kind == NODE_BLOCK)
                copy_outer_parts(c, f, n);
    }
    f->next_ref = from->next_ref;
    f->body = from->body;
    f->num_stmts = from->num_stmts;
    f->literals = own_bytes(f, from->literals, from->num_buckets * sizeof(ref));
    f->num_literals = from->num_literals;
    f->num_buckets = from->num_buckets;
    f->traits = from->traits;
    f->is_body = from->is_body;
    f->is_meaning = from->is_meaning;
    f->num_captures = from->num_captures;
    f->has_annotations = from->has_annotations;
    f->is_sound = from->is_sound;
    f->has_no_redundant_phi = from->has_no_redundant_phi;
    note_twin(from, f);
}

static void copy_symbol(const copier *c, const symbol *s)
{
    const size_t size = s->kind == NODE_FUNC     ? sizeof(stil_func)
                        : s->kind == NODE_GLOBAL ? sizeof(stil_global)
                        : s->kind == NODE_DATA   ? sizeof(stil_data)
                                                 : sizeof(stil_item);
    symbol *made = c->symbols[s->id] = new_symbol(c->m, (node_kind)s->kind, size, s->notes.name);
    if (!made)
        return;
    if (s->kind == NODE_FUNC)
        ((stil_func *)made)->effects = STIL_EFFECTS;
    else
        memcpy(made + 1, s + 1, size - sizeof *s);
    made->linkage = s->linkage;
    made->type = own_type(c, s->type);
    made->notes = s->notes;
    made->position = s->position;
    add_symbol(made);
}

stil_module *borrow_copy(stil_module *m)
{
    const stil_module_options options = options_of(m);
    copier c = {stil_new_module(m->il, &options), NULL};
    if (!c.m || !(c.symbols = heap_zeroed(&c.m->heap, m->num_symbols, sizeof *c.symbols)))
        return c.m;
    c.m->lender = m;
    share_history(c.m, m);
    c.m->notes = m->notes;
    for (uint32_t id = c.m->num_types; id < m->num_types && stil_ok(c.m); id++)
        copy_type(c.m, type_by_id(m, id));
    for (const symbol *s = m->first_symbol; s && stil_ok(c.m); s = s->next)
        copy_symbol(&c, s);
    for (const symbol *s = m->first_symbol; s && stil_ok(c.m); s = s->next) {
        stil_item *item = (stil_item *)c.symbols[s->id];
        if (s->kind == NODE_FUNC)
            copy_body(&c, (const stil_func *)s, (stil_func *)c.symbols[s->id]);
        else if (s->kind == NODE_ITEM && item->attrs)
            item->attrs = own_attrs(&c, item_attr_fields(item->desc), item->attrs);
    }
    heap_free(&c.m->heap, c.symbols);
    return c.m;
}
