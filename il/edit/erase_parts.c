/* erase_parts.c - the public calls that erase a case, locals and symbols. */
#include <stil/analysis.h>

#include "il/checks.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/module/symbol.h"
#include "il/tree.h"

void stil_erase_case(stil_stmt *arm)
{
    node *n = check_edit(arm, STIL_NODE_STMT, "the case to erase");
    if (!n)
        return;
    if (!n->attached || stil_case_values(arm).count == 0) {
        report(blame_inner(n), "expected an arm of a switch in the body, and not the default");
        return;
    }
    /* The other arms keep their edges, so the block that branches need not look at them again. */
    first_block(func_of(n), n)->num_preds = 0;
    erase_stmt(func_of(n), n);
    settle_edges(func_of(n));
}

void stil_erase_unused_locals(stil_func *func)
{
    bool *used = check_editable(func) && func->body && func->locals
                     ? heap_zeroed(heap_of(func), func->next_ref, sizeof *used)
                     : NULL;
    if (!used)
        return;
    EACH_BLOCK (b, func)
        EACH_NODE (a, func, b->node.first)
            if (has_local(a))
                used[ref_of(local_of(func, a))] = true;
    EACH_NODE (local, func, func->locals)
        if (!used[ref_of(local)])
            erase_local(func, local);
    heap_free(heap_of(func), used);
}

void stil_erase_symbols(stil_module *module, stil_node *const *symbols, size_t count)
{
    if (!module || count == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        const symbol *s = symbols ? symbol_node(symbols[i]) : NULL;
        if (!s || s->module != module || s->erased) {
            report(blame_module(module), "only a symbol of the module can be erased from it");
            return;
        }
    }
    bool *kept = heap_zeroed(&module->heap, module->num_symbols, sizeof *kept);
    if (!kept)
        return;
    EACH_SYMBOL (s, module) {
        kept[s->id] = true;
        if (s->kind == NODE_FUNC)
            ((stil_func *)s)->is_sound = false; /* it may name one of them */
    }
    for (size_t i = 0; i < count; i++) {
        kept[symbol_node(symbols[i])->id] = false;
        stil_invalidate(stil_func_of(symbols[i]), STIL_ALL_ANALYSES);
    }
    erase_symbols(module, kept);
    heap_free(&module->heap, kept);
}
