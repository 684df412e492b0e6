/* enter_ssa.c - from locals form to vars and phis, with the builders' own construction. */
#include "builders/ssa.h"
#include "passes/passes.h"

static void convert(ssa *s, node *a, void *last_kept)
{
    const node *local = local_of(s->f, a);
    if (ref_of(local) <= *(const ref *)last_kept)
        return;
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

void promote_locals(stil_func *f, ref last_kept)
{
    ssa s = {0};
    ssa_walk(&s, f, 0, convert, &last_kept);
    ssa_free(&s);
    EACH_NODE (local, f, heap_exhausted(heap_of(f)) ? 0 : f->locals)
        if (ref_of(local) > last_kept)
            erase_local(f, local);
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    bool has_locals = f->locals;
    if (has_locals)
        promote_locals(f, 0);
    return has_locals;
}

const stil_pass enter_ssa_pass = {.name = "enter-ssa",
                                  .summary = "turn locals into vars and phis",
                                  .invalidates = CHANGES_CODE,
                                  .run_func = run};
