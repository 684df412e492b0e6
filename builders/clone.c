/* clone.c - copying statements so that later code sees whichever ran last, the copy or the
 * original.
 */
#include "builders/clone.h"

#include "builders/cursor.h"
#include "builders/ssa/demote.h"
#include "builders/ssa/promote.h"
#include "il/checks.h"
#include "il/edit/block.h"
#include "il/edit/locals.h"
#include "il/edit/stmt.h"

bool export_through_locals(stil_func *f, stmt_run run, bool with_last_phis)
{
    heap *h = heap_of(f);
    ref_vec vars = {0};
    index_map locals = {0};
    list_exports(f, run, with_last_phis, &vars);
    for (uint32_t i = 0; i < vars.count; i++) {
        const node *local = local_like(f, node_at(f, vars.at[i]));
        if (local)
            index_map_put(h, &locals, vars.at[i], ref_of(local));
    }
    if (locals.count)
        read_from_locals(f, &locals, &run);
    for (uint32_t i = 0; i < vars.count && !heap_exhausted(h); i++) {
        node *var = node_at(f, vars.at[i]), *def = def_of(f, var);
        block *b = block_at(f, def->parent);
        add_set(f, b, node_or_null(f, def->kind == NODE_PHI ? b->node.first : def->next),
                node_at(f, index_map_get(&locals, vars.at[i])), var);
    }
    const bool has_any = vars.count;
    vec_free(h, &vars);
    index_map_free(h, &locals);
    return has_any;
}

/* ---- At a cursor ---- */

static cloner cloner_of(const stil_builder *cursor)
{
    return (cloner){cursor->f, cursor->f, cursor->copies};
}

void stil_map_var(stil_builder *cursor, stil_var *from, stil_var *to)
{
    const node *old =
        is_ready(cursor, BUILDER_CURSOR) ? check_var(cursor->f, from, "the var to map") : NULL;
    const node *var = old ? check_var(cursor->f, to, "what it is mapped to") : NULL;
    if (var && (var->type != old->type || old->kind == NODE_LITERAL))
        report(blame_func(cursor->f),
               "only a var that is no literal can be mapped, to one of its type");
    else if (var)
        index_map_put(heap_of(cursor->f), &cursor->copies, ref_of(old), ref_of(var));
}

stil_var *stil_mapped_var(stil_builder *cursor, stil_var *var)
{
    const node *n = is_ready(cursor, BUILDER_CURSOR) ? check_var(cursor->f, var, "the var") : NULL;
    const cloner c = n ? cloner_of(cursor) : (cloner){0};
    return n ? (stil_var *)copy_of(&c, n) : NULL;
}

static bool can_copy(stil_func *f, stmt_run run, const block *place)
{
    if (!run.first || !run.first->node.reachable || !place->node.reachable)
        return report(blame_func(f), "a statement of the body can be cloned, to a reachable place");
    if (has_pinned(f, run))
        return report(blame_func(f), "a statement that has a PINNED operation cannot be cloned");
    bool can = true;
    ref enclosing_both = 0;
    EACH_STMT_IN (w, f, run) {
        const block *b = (const block *)w.at;
        if (is_compound(w.at))
            w.at->is_open = !w.leaving;
        if (!can || w.at->kind != NODE_BLOCK || !has_code_in(run, b) || !has_target(b) ||
            node_at(f, b->target)->is_open || b->target == enclosing_both)
            continue;
        can = is_within(f, &place->node, node_at(f, enclosing_both = b->target));
    }
    return can || report(blame_func(f), "the target of a break or continue must enclose its clone");
}

/* Mends a run after a block has been split.  A hollow one takes in the start of its join, where
 * writes of locals may have to follow the phis. */
static bool fit_run(stil_func *f, stmt_run *run, const block *split, block *rest)
{
    /* At its very end, the copy follows the run and does not fall within it. */
    const bool is_at_end = !rest->node.first && falls_through(rest);
    if (run->is_hollow ? split == run->first : split == run->last && !is_at_end)
        *(run->is_hollow ? &run->first : &run->last) = rest;
    if (!run->is_hollow || !run->last->phis)
        return true;
    run->is_hollow = false;
    return split_block(f, run->last, node_or_null(f, run->last->node.first)) &&
           (run->first = split_block(f, run->first, NULL));
}

stil_stmt *stil_clone_stmt(stil_builder *cursor, stil_stmt *handle)
{
    if (!is_ready(cursor, BUILDER_CURSOR) || !check_builder(cursor, BUILDER_ANY))
        return NULL;
    stil_func *f = cursor->f;
    const node *stmt = check_node(f, handle, STIL_NODE_STMT, "the statement to clone");
    if (!stmt)
        return NULL;
    if (!stmt->attached)
        return report(blame_inner(stmt), "the statement to clone must be part of the body");
    stmt_run run = run_of(f, stmt);
    if (!can_copy(f, run, cursor->current))
        return NULL;

    /* Reads of locals will go just before their users, and must come after the copy. */
    block *at = cursor->current, *after = split_block(f, at, cursor->anchor);
    if (!after || !fit_run(f, &run, at, after))
        return NULL;
    const ref last_kept = f->next_ref - 1;
    const bool has_exports = export_through_locals(f, run, true);
    cloner c = cloner_of(cursor);
    block *rest =
        heap_exhausted(heap_of(f)) ? NULL : copy_into(&c, run, block_before(f, &after->node), NULL);
    cursor->copies = c.copies;
    if (!rest)
        return NULL;
    if (rest->node.reachable)
        merge_next_block(f, rest);
    cursor->current = rest->node.reachable ? rest : NULL;
    cursor->anchor = rest->node.reachable ? cursor->anchor : NULL;
    if (has_exports && has_whole_phis(f))
        promote_locals(f, last_kept);
    if (!cursor->current)
        cursor_runs_off(cursor);
    return (stil_stmt *)copy_of(&c, is_compound(stmt) ? stmt : &run.first->node);
}
