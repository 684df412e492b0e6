/* cache.c - keeps one result for each kind of analysis in a function, until it is invalidated. */
#include "il/analysis/cache.h"

#include <string.h>

#include "il/checks.h"
#include "il/func.h"

enum { NUM_SLOTS = 8 }; /* the bits before STIL_CALL_EFFECTS, which the module keeps */

typedef struct cached {
    void *result;
    void (*release)(heap *h, void *result);
} cached;

static void drop(stil_func *f, stil_analyses analyses)
{
    /* These number blocks as the dominators do, or are made from the lists of users. */
    if (analyses & STIL_DOMINATORS)
        analyses |= STIL_LOOPS | STIL_RANGES;
    if (analyses & STIL_LOOPS)
        analyses |= STIL_MEMORY;
    if (analyses & (STIL_LOOPS | STIL_USERS))
        analyses |= STIL_LIVENESS;
    if (analyses & STIL_CALL_EFFECTS)
        f->summary.is_current = false;
    for (unsigned i = 0; f->analyses && i < NUM_SLOTS; i++) {
        cached *slot = &f->analyses[i];
        if ((analyses >> i & 1) && slot->result) {
            slot->release(heap_of(f), slot->result);
            heap_free(heap_of(f), slot->result);
            slot->result = NULL;
        }
    }
}

void *analysis_of(stil_func *f, const analysis *kind)
{
    if (!check_idle(f) || !f->body)
        return NULL;
    if (!f->analyses && (f->analyses = func_alloc(f, NUM_SLOTS * sizeof(cached))))
        memset(f->analyses, 0, NUM_SLOTS * sizeof(cached));
    if (!f->analyses)
        return NULL;
    cached *slot = &f->analyses[__builtin_ctz(kind->bit)];
    if (slot->result)
        return slot->result;
    void *result = heap_zeroed(heap_of(f), 1, kind->size);
    if (result && kind->compute(f, result)) {
        *slot = (cached){result, kind->release};
    } else if (result) {
        kind->release(heap_of(f), result);
        heap_free(heap_of(f), result);
    }
    return slot->result;
}

void stil_invalidate(stil_node *module_or_func, stil_analyses analyses)
{
    stil_module *m = stil_module_of(module_or_func);
    if (m && (analyses & STIL_CALL_EFFECTS) && !m->effects_are_in_use)
        m->effects_known = false;
    if (stil_func_of(module_or_func))
        drop(stil_func_of(module_or_func), analyses);
    else
        for (stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
            drop(f, analyses);
}
