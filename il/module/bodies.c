/* bodies.c - calls a function on each body of a module, on several threads if allowed. */
#include "il/module/bodies.h"

#include "il/history/history.h"
#include "il/layout.h"
#include "il/support/workers.h"

typedef struct {
    VEC(stil_func *) funcs;
    void (*visit)(stil_func *f, void *with);
    void *with;
} body_visits;

static void visit_body(size_t job, unsigned number, void *with)
{
    (void)number;
    const body_visits *v = with;
    v->visit(v->funcs.at[job], v->with);
}

static size_t weigh_body(size_t job, void *with)
{
    return ((const body_visits *)with)->funcs.at[job]->next_ref;
}

void for_each_body(stil_module *m, void (*visit)(stil_func *f, void *with), void *with)
{
    body_visits v = {.visit = visit, .with = with};
    EACH_SYMBOL (s, m)
        if (s->kind == NODE_FUNC && ((stil_func *)s)->body)
            vec_push(&m->heap, &v.funcs, (stil_func *)s);
    /* The order of a history must not depend on the timing of threads. */
    run_jobs(&m->heap, history_of(m) ? 1 : m->threads,
             &(jobs){v.funcs.count, &v, visit_body, weigh_body, NULL});
    vec_free(&m->heap, &v.funcs);
}
