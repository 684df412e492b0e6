/* runs.c - going through the uses and the vars of statements in a row. */
#include "il/runs.h"

#include "il/rhs.h"

static void visit_operands(const stil_func *f, const node *n, use_visitor visit, void *with)
{
    EACH_SLOT (slot, n)
        if (*slot)
            visit(f, slot, with);
}

void each_use_in(const stil_func *f, stmt_run run, use_visitor visit, void *with)
{
    EACH_STMT_IN (w, f, run) {
        const block *b = (const block *)w.at;
        if (w.at->kind != NODE_BLOCK) {
            if (!w.leaving)
                visit_operands(f, w.at, visit, with);
            continue;
        }
        if (has_code_in(run, b)) {
            EACH_NODE (a, f, b->node.first)
                visit_operands(f, a, visit, with);
            visit_operands(f, &b->node, visit, with);
        }
        EACH_NODE (phi, f, run.is_hollow && b == run.last ? 0 : phis_after(f, b))
            if (operands_of(phi)[b->slot])
                visit(f, &operands_of(phi)[b->slot], with);
    }
}

void each_var_in(const stil_func *f, stmt_run run, void (*visit)(node *var, void *with), void *with)
{
    EACH_STMT_IN (w, f, run) {
        const block *b = (const block *)w.at;
        if (w.at->kind != NODE_BLOCK)
            continue;
        EACH_NODE (phi, f, has_phis_in(run, b) ? b->phis : 0)
            if (!phi->retired)
                visit(phi, with);
        EACH_NODE (a, f, has_code_in(run, b) ? b->node.first : 0)
            for (uint32_t i = 0; i < num_results(a); i++)
                if (!result(f, a, i)->retired)
                    visit(result(f, a, i), with);
    }
}

/* ---- Exports.  With its own uses taken away for a moment, a var's count is of the others. ---- */

typedef struct {
    ref left_out; /* the block whose phis are */
    ref_vec *vars;
} export_list;

static void add_to_count(const stil_func *f, ref *slot, void *change)
{
    var_in(f, slot)->uses += *(const uint32_t *)change;
}

static void list_if_used(node *var, void *with)
{
    const export_list *list = with;
    if (var->uses && var->parent != list->left_out)
        vec_push(heap_of(func_of(var)), list->vars, ref_of(var));
}

bool list_exports(stil_func *f, stmt_run run, bool with_last_phis, ref_vec *vars)
{
    each_use_in(f, run, add_to_count, &(uint32_t){UINT32_MAX});
    each_var_in(f, run, list_if_used,
                &(export_list){run.is_hollow && !with_last_phis ? ref_of(run.last) : 0, vars});
    each_use_in(f, run, add_to_count, &(uint32_t){1});
    return !heap_exhausted(heap_of(f));
}

/* ---- Surveys ---- */

bool has_pinned(const stil_func *f, stmt_run run)
{
    EACH_STMT_IN (w, f, run)
        EACH_NODE (a, f,
                   w.at->kind == NODE_BLOCK && has_code_in(run, (block *)w.at) ? w.at->first : 0)
            if (traits_of(f, a) & STIL_PINNED)
                return true;
    return false;
}

uint32_t size_of_run(const stil_func *f, stmt_run run, uint32_t most)
{
    uint32_t size = 0;
    EACH_STMT_IN (w, f, run) {
        const block *b = (const block *)w.at;
        size += is_compound(w.at) && !w.leaving;
        if (w.at->kind == NODE_BLOCK) {
            size += has_code_in(run, b);
            for (ref r = has_phis_in(run, b) ? b->phis : 0; r && size <= most; size++)
                r = node_at(f, r)->next;
            for (ref r = has_code_in(run, b) ? b->node.first : 0; r && size <= most; size++)
                r = node_at(f, r)->next;
        }
        if (size > most)
            break;
    }
    return size;
}
