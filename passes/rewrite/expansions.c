/* expansions.c - what the rules that are marked EXPANDS have made in one function. */
#include "passes/rewrite/expansions.h"

#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/module/diagnostic.h"
#include "il/rhs.h"
#include "passes/freedoms.h"

enum { MOST_EXPANSIONS = 200000 };

void note_expansion(expansions *all, stil_func *f, const rewrite *rule, node *a, node *var)
{
    if (all->expanded.count == MOST_EXPANSIONS) {
        report(blame_inner(a), "this is too large: its function takes more than %d expansions",
               MOST_EXPANSIONS);
        stil_note(f, rule_position(f->symbol.module, rule->desc), "the last is by the rule %s",
                  rule->desc->name);
    }
    if (vec_push(heap_of(f), &all->expanded, ref_of(a)))
        replace_result(f, a, 0, var);
}

static bool can_be_shared(const stil_func *f, const node *a)
{
    return a->kind == NODE_OP && a->type && !type_of(f, a)->is_unsettled &&
           !(traits_of(f, a) & (STIL_READS | STIL_WRITES | STIL_PINNED));
}

/* Where two keys collide, the later assignment wins.  That only loses a chance to share. */
static uint32_t key_of(const stil_func *f, const node *a)
{
    return (uint32_t)hash_rhs(f, a) | 1;
}

void note_finished(expansions *all, stil_func *f, const node *a)
{
    if (can_be_shared(f, a))
        index_map_put(heap_of(f), &all->finished, key_of(f, a), ref_of(a));
}

node *known_value(const expansions *all, const stil_func *f, const node *a)
{
    ref found = can_be_shared(f, a) ? index_map_get(&all->finished, key_of(f, a)) : 0;
    const node *equal = node_or_null(f, found);
    if (!equal || equal == a || equal->erased || equal->parent != a->parent ||
        !same_rhs(f, equal, a) || (f->has_annotations && is_freer(f, equal, a)))
        return NULL;
    node *value = var_in(f, &found);
    return value->erased ? NULL : value;
}

void end_expansions(expansions *all, stil_func *f)
{
    for (uint32_t i = 0; i < all->expanded.count; i++) {
        node *a = node_at(f, all->expanded.at[i]);
        if (!a->erased)
            erase_assign(f, a);
    }
    vec_free(heap_of(f), &all->expanded);
    index_map_free(heap_of(f), &all->finished);
}
