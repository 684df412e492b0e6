/* effects.h - the call graph, and what each function may do. */
#ifndef IL_ANALYSIS_EFFECTS_H
#define IL_ANALYSIS_EFFECTS_H

#include "il/rhs.h"

/* Lists the functions that have a body, callees before their callers as far as cycles allow.  Sets
 * `recursive`, which is indexed by symbol id, for those on a cycle of direct calls. */
typedef VEC(stil_func *) func_vec;
bool order_calls(stil_module *m, func_vec *order, bool *recursive);

/* Makes the `effects` of every function known, if they are not. */
void find_effects(stil_module *m);

/* Needs find_effects. */
static inline stil_traits effects_of(const stil_func *f, const node *a)
{
    if (a->kind != NODE_CALL)
        return traits_of(f, a);
    const stil_func *callee = (const stil_func *)a->spill->symbol;
    return callee->body && f->symbol.module->effects_known ? callee->effects : traits_of(f, a);
}

/* Whether the assignment can go once nothing uses its results. */
static inline bool is_removable(const stil_func *f, const node *a)
{
    return !(effects_of(f, a) & (STIL_WRITES | STIL_MAY_TRAP));
}

#endif
