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

/* False if a call of the function is sure to have none of these effects. */
static inline bool may_do(const stil_func *f, stil_traits effects)
{
    find_effects(f->symbol.module);
    return !f->symbol.module->effects_known || (f->effects & effects);
}

/* Whether it divides by a literal that rules out both traps. */
bool is_safe_division(const stil_func *f, const node *a);

stil_traits effects_with_bodies(const stil_func *f, const node *a);

/* Needs find_effects. */
static inline stil_traits effects_of(const stil_func *f, const node *a)
{
    if (num_bodies(f, a))
        return effects_with_bodies(f, a);
    if (a->kind == NODE_OP && op_facts_of(f, a).traits == STIL_MAY_TRAP)
        return is_safe_division(f, a) ? STIL_PURE : STIL_MAY_TRAP;
    if (a->kind != NODE_CALL)
        return traits_of(f, a);
    const stil_func *callee = (const stil_func *)a->spill->symbol;
    return callee->body && f->symbol.module->effects_known ? callee->effects : traits_of(f, a);
}

/* A bad access is the program's fault, and a pass may drop or move one.  Other traps must stay. */
static inline bool has_own_trap(const stil_func *f, const node *a)
{
    return (effects_of(f, a) & STIL_MAY_TRAP) &&
           !(a->kind == NODE_OP && op_facts_of(f, a).only_faults);
}

/* Whether the assignment can go once nothing uses its results. */
static inline bool is_removable(const stil_func *f, const node *a)
{
    const stil_traits effects = effects_of(f, a) & (STIL_WRITES | STIL_MAY_TRAP);
    return !effects || (effects == STIL_MAY_TRAP && !has_own_trap(f, a));
}

#endif
