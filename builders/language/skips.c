/* skips.c - handles uses of a binding that control can reach without having run its `bind`.
 *
 * Such a use must not find a value from an earlier run, nor a cell that was never made.  So a fresh
 * variable with the type's default is made in a block that dominates both the `bind` and the use.
 * The use is an error instead if the type has no default, the function has gotos, the `bind` is in
 * a loop that the use is not in, or the `bind` is unreachable.
 */
#include <stil/analysis.h>

#include "builders/language/names.h"
#include "il/analysis/loops.h"
#include "il/edit/locals.h"
#include "il/literal.h"
#include "il/module/diagnostic.h"
#include "il/tree.h"

/* Why the use cannot find a default, or NULL.  Both places are the numbers of blocks. */
static const char *obstacle(const stil_binding *binding, const loop_nest *nest, uint32_t bound,
                            uint32_t used)
{
    /* A jump may go back into the code after the `bind`, and may have come from that code. */
    if (binding->owner->has_gotos)
        return "bind it before the jump";
    if (used > nest->spans.at[nest->of_block.at[bound]].end)
        return "bind it before the loop";
    return binding->type->has_default ? NULL : "its type has no default value";
}

static void refuse_use(stil_binding *binding, const node *use, const char *why)
{
    report(blame_inner(use), "control can jump past the binding of '%s' to this use; %s",
           binding->name, why);
    stil_note(func_of(use), binding->position, "it is declared here");
    binding->creation = NULL; /* once is enough */
}

/* `use` is in the binding's own function. */
static void note_use(stil_binding *binding, const node *use)
{
    stil_func *f = binding->owner->held.f;
    if (!binding->creation || use->erased || !use->parent)
        return;
    if (binding->creation->erased) {
        refuse_use(binding, use, "the binding itself cannot be reached");
        return;
    }
    if (use->parent == binding->creation->parent)
        return;
    const loop_nest *nest = loops_of(f);
    if (!nest)
        return;
    const block_order *order = &nest->d->order;
    const uint32_t bound = number_of(order, block_at(f, binding->creation->parent)),
                   used = number_of(order, block_at(f, use->parent));
    if (dominates(nest->d, bound, used))
        return;
    const char *why = obstacle(binding, nest, bound, used);
    const uint32_t so_far = binding->fork ? number_of(order, binding->fork) : bound;
    if (why)
        refuse_use(binding, use, why);
    else
        binding->fork = numbered_block(nest->d, forest_common(&order->tree, so_far, used));
}

static void note_own_uses(const unit *u)
{
    const stil_func *f = u->held.f;
    stil_binding **by_local = heap_zeroed(u->family->heap, f->next_ref, sizeof(stil_binding *));
    if (!by_local)
        return;
    for (uint32_t i = 0; i < u->views.count; i++) {
        const view *v = u->views.at[i];
        if (!v->outer)
            by_local[ref_of(v->local)] = by_local[ref_of(v->cell ? v->cell : v->local)] =
                v->binding;
    }
    EACH_BLOCK (b, f)
        EACH_NODE (a, f, b->node.first)
            if (has_local(a) && by_local[a->operands[1]])
                note_use(by_local[a->operands[1]], a);
    heap_free(u->family->heap, by_local);
}

/* A closure uses what it captures where it is made. */
static void note_captures(const unit *u)
{
    for (uint32_t i = 0; u->closure && i < u->views.count; i++)
        if (u->views.at[i]->binding->owner == u->outer)
            note_use(u->views.at[i]->binding, u->closure);
}

static void supply_defaults(unit *u)
{
    stil_func *f = u->held.f;
    stil_invalidate(f, STIL_DOMINATORS);
    for (uint32_t i = 0; i < u->views.count; i++) {
        const view *v = u->views.at[i];
        const stil_binding *binding = v->binding;
        const node *write = !v->outer && binding->fork ? add_set(f, binding->fork, NULL, v->local,
                                                                 default_literal(f, binding->type))
                                                       : NULL;
        if (write)
            vec_push(u->family->heap, &u->creations, ref_of(write));
    }
}

void settle_skips(family *fam)
{
    for (uint32_t i = 0; i < fam->all.count; i++) {
        stil_func *f = fam->all.at[i]->held.f;
        if (f->diagnostics.count)
            return;
        f->is_claimed = false; /* its tree is complete, and can be analysed */
    }
    for (uint32_t i = 0; i < fam->all.count; i++) {
        note_own_uses(fam->all.at[i]);
        note_captures(fam->all.at[i]);
    }
    for (uint32_t i = 0; i < fam->all.count; i++)
        supply_defaults(fam->all.at[i]);
}
