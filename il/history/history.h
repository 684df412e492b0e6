/* history.h - where each value came from and what became of it, kept while a view is watching.
 *
 * A *value* is a var, a local, an assignment with no single result, or a function itself.  The
 * history has two parts.  *Links* say, in the order that it happened, that one value led to
 * another; origins.h adds them.  *Steps* are the moments at which a view looked, and each value
 * knows the first and the last step that saw it; steps.h adds those.
 *
 * A module shares its history with every module that is made from it, and with its views.
 */
#ifndef IL_HISTORY_HISTORY_H
#define IL_HISTORY_HISTORY_H

#include "il/layout.h"

typedef struct {
    uint32_t func; /* its number in the history; 0 is no value */
    uint32_t id;   /* a ref, or 0 for the function itself */
} value_key;

typedef struct {
    value_key from, to;
    const char *constant; /* its text, if that is what `from` led to */
    bool replaces;        /* `to` took the place of `from`, and was not just made from it */
} history_link;

typedef struct {
    const char *title;
    uint32_t module;    /* its number in the history */
    uint32_t num_links; /* so far */
} history_step;

typedef struct {
    const char *name, *source;
    uint32_t line, column;
    uint32_t first_step, last_step; /* from 1; 0 if no step saw it */
    char sigil;                     /* if it has one, the sigil and the id go around `name` */
    bool has_origin;                /* a step saw it, or a link leads to it from such a value */
} history_value;

typedef struct {
    const stil_func *owner; /* only to compare with, since it may be gone */
    const char *name;
    VEC(history_value) values; /* by id */
} history_func;

typedef struct history {
    atomic_uint holders, watchers; /* modules and views; only views */
    pthread_mutex_t lock;          /* guards all that follows */
    heap heap;
    pool pool;
    map texts;
    VEC(history_func) funcs;
    VEC(history_link) links;
    VEC(history_step) steps;
    uint32_t num_modules;
} history;

/* NULL unless a view is watching the module. */
static inline history *history_of(const stil_module *m)
{
    return m->history && m->history->watchers ? m->history : NULL;
}

/* Lets a view watch a module.  `*own` is the view's history, or NULL before its first module; it
 * stays NULL if memory has run out.  The view ends with stop_watching, which takes NULL too. */
void start_watching(history **own, stil_module *m);
void stop_watching(history *h);

/* For a new module that is made from another, and for one that is being released. */
void share_history(stil_module *made, const stil_module *from);
void leave_history(stil_module *m);

/* ---- The caller of the rest holds the lock.  A lack of memory shows in the history's heap. ----
 */

/* The number of a function, or of something else that has values, such as its machine code. */
uint32_t number_of_func(history *h, const stil_func *f);
uint32_t add_history_func(history *h, const char *name);

static inline value_key key_of(history *h, const node *n)
{
    return (value_key){number_of_func(h, func_of(n)), ref_of(n)};
}

/* Good until the next call.  NULL for no value. */
history_value *value_at_key(history *h, value_key key);

/* A copy that lasts as long as the history.  It passes NULL through. */
const char *keep_text(history *h, const char *text);

void add_link(history *h, history_link link);

#endif
