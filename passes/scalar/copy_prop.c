/* copy_prop.c - replaces copies, elements of a CONS and redundant phis by the values they hold. */
#include "builders/ssa/redundant_phis.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/tree.h"
#include "passes/stock.h"

/* The var that the assignment merely passes on, or NULL. */
static node *source_of(const stil_func *f, const node *a)
{
    if (a->kind == NODE_COPY)
        return operand(f, a, 0);
    const node *whole = a->kind == NODE_ELEMENT ? operand(f, a, 0) : NULL;
    return whole && whole->kind == NODE_CONS ? operand(f, whole, a->operands[1]) : NULL;
}

static bool forward_copies(const stil_func *f)
{
    bool changed = false;
    EACH_BLOCK (b, f) {
        EACH_NODE (a, f, b->node.first) {
            node *source = source_of(f, a);
            if (source) {
                replace_result(f, a, 0, source);
                erase_assign(f, a);
                changed = true;
            }
        }
    }
    return changed;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    bool changed = forward_copies(f);
    if ((!changed && f->has_no_redundant_phi) || !remove_all_redundant_phis(f))
        return changed;
    /* A phi may have hidden the CONS behind an element. */
    forward_copies(f);
    return true;
}

const stil_pass copy_prop_pass = {.name = "copy-prop",
                                  .summary =
                                      "use values directly, not through copies and trivial phis",
                                  .invalidates = CHANGES_CODE,
                                  .run_func = run,
                                  .concurrent = true};
