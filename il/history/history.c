/* history.c - the life of a history, and its tables. */
#include "il/history/history.h"

#include "il/support/chunks.h"

/* ---- Who holds it ---- */

static history *new_history(void)
{
    history *h = chunk_alloc(sizeof *h);
    if (!h)
        return NULL;
    memset(h, 0, sizeof *h);
    pthread_mutex_init(&h->lock, NULL);
    heap_init(&h->heap, 0);
    pool_init(&h->pool, &h->heap, 8);
    vec_resize(&h->heap, &h->funcs, 1);
    vec_resize(&h->heap, &h->steps, 1);
    return h;
}

static void let_go(history *h)
{
    if (!h || --h->holders)
        return;
    pool_release(&h->pool);
    heap_release(&h->heap);
    pthread_mutex_destroy(&h->lock);
    chunk_free(h, sizeof *h);
}

void leave_history(stil_module *m)
{
    let_go(m->history);
    m->history = NULL;
}

static void join(stil_module *m, history *h)
{
    if (m->history == h)
        return;
    leave_history(m);
    h->holders++;
    m->history = h;
    pthread_mutex_lock(&h->lock);
    m->number_in_history = ++h->num_modules;
    pthread_mutex_unlock(&h->lock);
}

void start_watching(history **own, stil_module *m)
{
    pthread_mutex_lock(&m->lock);
    if (!*own && (*own = history_of(m) ? m->history : new_history())) {
        (*own)->holders++;
        (*own)->watchers++;
    }
    if (*own)
        join(m, *own);
    pthread_mutex_unlock(&m->lock);
}

void stop_watching(history *h)
{
    if (h)
        h->watchers--;
    let_go(h);
}

void share_history(stil_module *made, const stil_module *from)
{
    if (history_of(from))
        join(made, from->history);
}

/* ---- Functions, values and links ---- */

const char *keep_text(history *h, const char *text)
{
    if (!text)
        return NULL;
    const span own = span_of(text);
    const map_entry *known = map_find(&h->texts, own);
    if (known)
        return known->key;
    const char *copy = pool_copy(&h->pool, own.at, own.length);
    return copy && map_insert(&h->heap, &h->texts, (span){copy, own.length}) ? copy : NULL;
}

uint32_t add_history_func(history *h, const char *name)
{
    const history_func made = {.name = keep_text(h, name)};
    return !heap_exhausted(&h->heap) && vec_push(&h->heap, &h->funcs, made) ? h->funcs.count - 1
                                                                            : 0;
}

/* The number that a function has may be from another history. */
uint32_t number_of_func(history *h, const stil_func *f)
{
    uint32_t *number = &((stil_func *)f)->number_in_history;
    if (*number >= h->funcs.count || h->funcs.at[*number].owner != f)
        if ((*number = add_history_func(h, f->symbol.notes.name)))
            h->funcs.at[*number].owner = f;
    return *number;
}

history_value *value_at_key(history *h, value_key key)
{
    history_func *own = key.func ? &h->funcs.at[key.func] : NULL;
    if (!own ||
        (key.id >= own->values.count && !vec_resize(&h->heap, &own->values, (size_t)key.id + 1)))
        return NULL;
    return &own->values.at[key.id];
}

void add_link(history *h, history_link link)
{
    const history_value *from = value_at_key(h, link.from);
    if (!from || !from->has_origin)
        return;
    history_value *to = value_at_key(h, link.to);
    if (to)
        to->has_origin = true;
    if (to || link.constant)
        vec_push(&h->heap, &h->links, link);
}
