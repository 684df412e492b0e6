/* enter_ssa.c - from locals form to vars and phis, with the builders' own construction. */
#include "builders/ssa.h"
#include "passes/passes.h"

static void convert(ssa *s, node *a, void *unused)
{
    (void)unused;
    const node *local = local_of(s->f, a);
    node *var = a->kind == NODE_SET_LOCAL ? operand(s->f, a, 0) : ssa_get(s, local->index);
    if (!var)
        return;
    if (a->kind == NODE_GET_LOCAL) {
        replace_result(s->f, a, 0, var);
    } else {
        lend_name(var, local);
        ssa_set(s, local->index, var);
    }
    erase_assign(s->f, a);
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    if (!f->locals)
        return false;
    ssa s = {0};
    ssa_walk(&s, f, 0, convert, NULL);
    ssa_free(&s);
    while (f->locals && !heap_exhausted(heap_of(f)))
        erase_local(f, node_at(f, f->locals));
    return true;
}

const stil_pass enter_ssa_pass = {.name = "enter-ssa",
                                  .summary = "turn locals into vars and phis",
                                  .invalidates = CHANGES_CODE,
                                  .run_func = run};
