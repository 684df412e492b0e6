/* origins.c - turns what edits report into links. */
#include "il/history/origins.h"

#include "il/history/history.h"
#include "il/links.h"
#include "il/syntax/spell_value.h"

static bool is_value(const node *n)
{
    return n->kind >= NODE_COPY && n->kind <= NODE_LOCAL && n->kind != NODE_LITERAL;
}

static bool has_origin(history *h, value_key key)
{
    const history_value *value = value_at_key(h, key);
    return value && value->has_origin;
}

/* The history that both functions are in, locked; or NULL. */
static history *lock_shared(const stil_func *from, const stil_func *to)
{
    history *h = history_of(from->symbol.module);
    if (!h || h != to->symbol.module->history)
        return NULL;
    pthread_mutex_lock(&h->lock);
    return h;
}

static const char *text_of_literal(history *h, const node *literal)
{
    enum { LARGEST_SHOWN = 32 }; /* in bytes of the value */
    const stil_type *type = type_of(func_of(literal), literal);
    buffer text = {&h->heap, {0}};
    if (type->size <= LARGEST_SHOWN)
        spell_value(sink_to(&text), type, literal_bytes(type, literal));
    else
        say_text(&text, "a constant");
    const char *kept = keep_text(h, text_of(&text));
    vec_free(&h->heap, &text.text);
    return kept;
}

static void adopt(history *h, value_key from, const node *n, ref_vec *work)
{
    if (!n || !is_value(n) || has_origin(h, key_of(h, n)) || heap_exhausted(&h->heap))
        return;
    add_link(h, (history_link){from, .to = key_of(h, n)});
    vec_push(&h->heap, work, ref_of(n));
}

static void adopt_inputs(history *h, value_key from, const node *root)
{
    const stil_func *f = func_of(root);
    ref_vec work = {0};
    for (const node *n = root; n; n = work.count ? node_at(f, vec_pop(&work)) : NULL) {
        if (n->kind == NODE_RESULT)
            adopt(h, from, def_of(f, n), &work);
        if (has_local(n))
            adopt(h, from, local_of(f, n), &work);
        for (uint32_t i = 0; is_assign(n) && i < num_operands(n); i++)
            adopt(h, from, operand(f, n, i), &work);
    }
    vec_free(&h->heap, &work);
}

void link_nodes(const node *from, link_kind kind, const node *to)
{
    history *h = to && is_value(from) ? lock_shared(func_of(from), func_of(to)) : NULL;
    if (!h)
        return;
    history_link link = {key_of(h, from), .replaces = kind == LINK_REPLACED_BY};
    const bool is_new = is_value(to) && !has_origin(h, key_of(h, to));
    if (is_value(to))
        link.to = key_of(h, to);
    else if (to->kind == NODE_LITERAL && link.replaces)
        link.constant = text_of_literal(h, to);
    if (is_new || kind != LINK_MADE_FROM_IF_NEW)
        add_link(h, link);
    if (is_new && has_origin(h, link.from))
        adopt_inputs(h, link.from, to);
    pthread_mutex_unlock(&h->lock);
}

static value_key func_key(history *h, const stil_func *f)
{
    return (value_key){number_of_func(h, f), 0};
}

void note_func_origin(const stil_func *from, const stil_func *made)
{
    history *h = lock_shared(from, made);
    if (!h)
        return;
    const value_key origin = func_key(h, from);
    add_link(h, (history_link){origin, .to = func_key(h, made)});
    pthread_mutex_unlock(&h->lock);
}

void note_origin_of_rest(const node *from, const stil_func *f, ref first)
{
    history *h = lock_shared(from ? func_of(from) : f, f);
    if (!h)
        return;
    const value_key origin = from ? key_of(h, from) : func_key(h, f);
    for (ref r = first + (first % PAGE_SLOTS == 0); r && r < f->next_ref;
         r = next_in_memory(f, r)) {
        const node *n = node_at(f, r);
        if (is_value(n) && !has_origin(h, key_of(h, n)))
            add_link(h, (history_link){origin, .to = key_of(h, n)});
    }
    pthread_mutex_unlock(&h->lock);
}

void note_twin(const stil_func *from, const stil_func *copy)
{
    history *h = lock_shared(from, copy);
    if (!h)
        return;
    const uint32_t original = number_of_func(h, from), twin = number_of_func(h, copy);
    add_link(h, (history_link){{original, 0}, .to = {twin, 0}});
    for (ref r = next_in_memory(from, 0); r; r = next_in_memory(from, r))
        if (is_value(node_at(from, r)) && !node_at(from, r)->erased)
            add_link(h, (history_link){{original, r}, .to = {twin, r}});
    pthread_mutex_unlock(&h->lock);
}
