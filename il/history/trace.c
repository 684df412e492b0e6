/* trace.c - finds a value's ancestors and descendants.  printers/html/lights.js does the same for
 * the page.
 *
 * Links are in the order of time.  So one walk forwards finds the descendants, and leaves out what
 * a value led to before the traced one was merged into it.  One walk backwards finds the ancestors.
 */
#include <stil/view.h>

#include "il/handle.h"
#include "il/history/history.h"
#include "il/support/buffer.h"

enum { IS_ANCESTOR = 1, IS_DESCENDANT = 2, IS_SUCCESSOR = 4 };

typedef struct {
    history *h;
    heap heap;
    uint32_t *firsts; /* by function: where its values begin in `marks` */
    uint8_t *marks;
    uint32_t end; /* the step that ended the traced value, or 0 */
    VEC(stil_relative) found;
} tracer;

static uint8_t *marks_of(const tracer *t, value_key key)
{
    return &t->marks[t->firsts[key.func] + key.id];
}

static bool make_marks(tracer *t)
{
    size_t count = 1; /* for no value */
    if (!(t->firsts = heap_zeroed(&t->heap, t->h->funcs.count, sizeof *t->firsts)))
        return false;
    for (uint32_t i = 1; i < t->h->funcs.count; i++) {
        t->firsts[i] = (uint32_t)count;
        count += t->h->funcs.at[i].values.count;
    }
    return (t->marks = heap_zeroed(&t->heap, count, 1));
}

/* The first step that saw the value's module without it, or 0. */
static uint32_t end_of(const history *h, const history_value *value)
{
    for (uint32_t i = value->last_step + 1; i < h->steps.count; i++)
        if (h->steps.at[i].module == h->steps.at[value->last_step].module)
            return i;
    return 0;
}

static void follow_links(tracer *t, value_key start)
{
    const history *h = t->h;
    const uint32_t replaced_until = t->end ? h->steps.at[t->end].num_links : 0;
    *marks_of(t, start) = IS_ANCESTOR | IS_DESCENDANT | IS_SUCCESSOR;
    for (uint32_t i = h->links.count; i-- > 0;)
        *marks_of(t, h->links.at[i].from) |= *marks_of(t, h->links.at[i].to) & IS_ANCESTOR;
    for (uint32_t i = 0; i < h->links.count; i++) {
        const history_link *link = &h->links.at[i];
        const unsigned passed =
            *marks_of(t, link->from) &
            (link->replaces && i < replaced_until ? IS_DESCENDANT | IS_SUCCESSOR : IS_DESCENDANT);
        *marks_of(t, link->to) |= passed;
        if (link->constant && (passed & IS_SUCCESSOR))
            vec_push(&t->heap, &t->found,
                     (stil_relative){STIL_SUCCESSOR, h->funcs.at[link->from.func].name,
                                     link->constant, .made_by = h->steps.at[t->end].title});
    }
}

static void add_relative(tracer *t, value_key key, stil_kinship kinship)
{
    const history *h = t->h;
    const history_func *f = &h->funcs.at[key.func];
    const history_value *value = &f->values.at[key.id];
    buffer name = {&t->heap, {0}};
    if (value->sigil)
        say(&name, "%c%s%s%u", value->sigil, value->name ? value->name : "", value->name ? "." : "",
            key.id);
    else if (!key.id)
        say(&name, "@%s", f->name);
    const uint32_t end = end_of(h, value);
    vec_push(&t->heap, &t->found,
             (stil_relative){kinship, f->name, name.text.count ? text_of(&name) : value->name,
                             h->steps.at[value->first_step].title, h->steps.at[end].title,
                             value->source, value->line, .column = value->column});
}

static void collect(tracer *t, value_key start)
{
    for (value_key key = {1, 0}; key.func < t->h->funcs.count; key.func++) {
        const history_func *f = &t->h->funcs.at[key.func];
        for (key.id = 0; key.id < f->values.count; key.id++) {
            const history_value *value = &f->values.at[key.id];
            const uint8_t *marks = marks_of(t, key);
            if (!*marks || !value->first_step || marks == marks_of(t, start))
                continue;
            const bool succeeds = (*marks & IS_SUCCESSOR) && value->first_step <= t->end &&
                                  t->end <= value->last_step;
            add_relative(t, key,
                         succeeds                 ? STIL_SUCCESSOR
                         : *marks & IS_DESCENDANT ? STIL_DESCENDANT
                                                  : STIL_ANCESTOR);
        }
    }
}

static void trace(tracer *t, const stil_func *f, ref id)
{
    const value_key start = {number_of_func(t->h, f), id};
    const history_value *value = value_at_key(t->h, start);
    if (!value || !value->first_step || heap_exhausted(&t->h->heap) || !make_marks(t))
        return;
    t->end = end_of(t->h, value);
    add_relative(t, start, STIL_ITSELF);
    follow_links(t, start);
    collect(t, start);
}

bool stil_trace_value(const stil_node *value, stil_relative_taker take, void *user)
{
    /* The handle of a var that has been replaced stands here for the old one. */
    const node *n = !inner_node(value)        ? NULL
                    : is_assign_handle(value) ? assign_node(value)
                                              : value;
    tracer t = {.h = n && take ? history_of(func_of(n)->symbol.module) : NULL};
    if (!t.h)
        return false;
    heap_init(&t.heap, 0);
    pthread_mutex_lock(&t.h->lock);
    trace(&t, func_of(n), ref_of(n));
    pthread_mutex_unlock(&t.h->lock);
    const bool is_known = t.found.count && !heap_exhausted(&t.heap);
    for (uint32_t i = 0; is_known && i < t.found.count; i++)
        take(&t.found.at[i], user);
    heap_release(&t.heap);
    return is_known;
}
