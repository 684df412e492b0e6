/* promote.c - turning the locals of a function that is complete into vars and phis. */
#include "builders/ssa/promote.h"

#include "builders/ssa/construct.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/notes.h"
#include "il/tree.h"

static void convert(ssa *s, node *a, void *last_kept)
{
    stil_func *f = func_of(a);
    const node *local = local_of(f, a);
    if (ref_of(local) <= *(const ref *)last_kept)
        return;
    node *var = a->kind == NODE_SET_LOCAL ? operand(f, a, 0) : ssa_get(s, local);
    if (!var)
        return;
    if (a->kind == NODE_GET_LOCAL) {
        replace_result(f, a, 0, var);
    } else {
        lend_name(var, local);
        note_link(local, LINK_REPLACED_BY, var);
        ssa_set(s, local, var);
    }
    erase_assign(f, a);
}

void promote_locals(stil_func *f, ref last_kept)
{
    ssa_walk(f, 0, convert, &last_kept);
    EACH_NODE (local, f, heap_exhausted(heap_of(f)) ? 0 : f->locals)
        if (ref_of(local) > last_kept)
            erase_local(f, local);
}

bool has_whole_phis(const stil_func *f)
{
    EACH_BLOCK (b, f)
        EACH_NODE (phi, f, phis_after(f, b))
            if (!operands_of(phi)[b->slot])
                return report(blame_inner(phi), "this phi still lacks an operand");
    return true;
}
