/* kit.c - the public calls that reshape loops.  Each checks all before it changes anything. */
#include <stil/loops.h>

#include "builders/clone.h"
#include "builders/ssa/promote.h"
#include "builders/ssa/redundant_phis.h"
#include "il/checks.h"
#include "il/edit/splice.h"
#include "il/verify/verify.h"
#include "passes/loops/fuse.h"
#include "passes/loops/nests.h"
#include "passes/loops/shape.h"
#include "passes/loops/split.h"
#include "passes/stock.h"

enum { LARGEST_FACTOR = 1 << 20 };

static const char has_errors[] = "the function has errors";
static const char bad_factor[] = "a number of rounds must be from 1 to 1,048,576";

static stil_stmt *refuse(const char *why, const char **why_not)
{
    if (why_not)
        *why_not = why;
    return NULL;
}

static node *check_loop(const stil_stmt *handle)
{
    node *loop = check_edit(handle, STIL_NODE_STMT, "the loop");
    if (loop && (loop->kind != NODE_WHILE || !loop->attached))
        return report(blame_inner(loop), "expected a loop of the function's body");
    return loop && is_func_ok(func_of(loop)) ? loop : NULL;
}

/* The same, for a call that asks the analyses.  Phis that merge nothing would hide values from it.
 */
static node *check_for_analysis(const stil_stmt *handle)
{
    node *loop = check_loop(handle);
    stil_func *f = stil_func_of(handle);
    if (!loop)
        return NULL;
    verify_if_edited(f, NULL);
    if (is_func_ok(f))
        remove_all_redundant_phis(f);
    stil_invalidate(f, CHANGES_SHAPE);
    return is_func_ok(f) ? loop : NULL;
}

static stil_stmt *conclude(stil_func *f, node *loop, const char **why_not)
{
    f->is_sound = false;
    stil_invalidate(f, CHANGES_SHAPE);
    if (!loop || heap_exhausted(heap_of(f)))
        return refuse("out of memory", why_not);
    EACH_WALK (w, f, loop)
        if (w.at->kind == NODE_SEQ && !w.leaving)
            merge_blocks_in(f, w.at);
    refuse(NULL, why_not);
    return (stil_stmt *)loop;
}

static bool lacks_operand(const stil_func *f, const node *loop)
{
    EACH_STMT_IN (w, f, run_of(f, loop))
        EACH_NODE (phi, f, w.at->kind == NODE_BLOCK ? phis_after(f, (block *)w.at) : 0)
            if (!operand(f, phi, ((block *)w.at)->slot))
                return true;
    return false;
}

stil_stmt *stil_split_loop(stil_stmt *handle, size_t multiple, const char **why_not)
{
    node *loop = check_loop(handle);
    stil_func *f = stil_func_of(handle);
    const char *why = !loop                                       ? has_errors
                      : multiple < 1 || multiple > LARGEST_FACTOR ? bad_factor
                      : lacks_operand(f, loop) ? "a phi of the loop lacks an operand"
                                               : why_not_split(f, loop);
    if (why)
        return refuse(why, why_not);
    const ref last_kept = f->next_ref - 1;
    const bool has_locals =
        !close_loop(f, loop) && export_through_locals(f, run_of(f, loop), false);
    node *first = heap_exhausted(heap_of(f)) ? NULL : split_loop(f, loop, (uint32_t)multiple);
    if (first && has_locals && has_whole_phis(f))
        promote_locals(f, last_kept);
    return conclude(f, first, why_not);
}

stil_stmt *stil_tile_loops(stil_stmt *handle, const size_t *sizes, size_t count,
                           const char **why_not)
{
    node *loop = check_for_analysis(handle);
    stil_func *f = stil_func_of(handle);
    const char *why = !loop ? has_errors
                      : !sizes || count < 1 || count > MOST_LEVELS
                          ? "from 1 to 8 loops can be tiled"
                          : NULL;
    for (size_t i = 0; !why && i < count; i++)
        why = sizes[i] < 1 || sizes[i] > LARGEST_FACTOR ? bad_factor : NULL;
    counted_nest nest;
    if (why || (why = read_nest(f, loop, count, &nest)) || (why = why_not_rebuilt(f, &nest)))
        return refuse(why, why_not);
    return conclude(f, tile_nest(f, &nest, sizes), why_not);
}

stil_stmt *stil_interchange_loops(stil_stmt *handle, const char **why_not)
{
    node *loop = check_for_analysis(handle);
    stil_func *f = stil_func_of(handle);
    counted_nest nest;
    const char *why = loop ? read_nest(f, loop, 2, &nest) : has_errors;
    if (why || (why = why_not_rebuilt(f, &nest)))
        return refuse(why, why_not);
    return conclude(f, interchange_nest(f, &nest), why_not);
}

stil_stmt *stil_fuse_loops(stil_stmt *first, stil_stmt *second, const char **why_not)
{
    node *other = check_loop(second), *loop = other ? check_for_analysis(first) : NULL;
    stil_func *f = stil_func_of(first);
    const char *why = !loop                 ? has_errors
                      : func_of(other) != f ? "the second loop does not follow the first"
                                            : why_not_fused(f, loop, other);
    if (why)
        return refuse(why, why_not);
    fuse_loops(f, loop, other);
    return conclude(f, loop, why_not);
}
