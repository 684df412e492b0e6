/* enter_ssa.c - from locals form to vars and phis, with the builders' own construction. */
#include "builders/ssa/promote.h"
#include "passes/stock.h"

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
                                  .run_func = run,
                                  .concurrent = true};
