/* loops.c - records how loops nest.  Each is a WHILE, so its blocks are a range in tree order. */
#include "il/analysis/loops.h"

#include "il/analysis/cache.h"
#include "il/tree.h"

static bool open_loop(heap *h, loop_nest *nest, const node *stmt, uint32_t *innermost)
{
    loop_span whole = {stmt ? ref_of(stmt) : 0, nest->of_block.count, UINT32_MAX};
    if (!vec_push(h, &nest->spans, whole) || !forest_add(h, &nest->tree, *innermost))
        return false;
    *innermost = nest->spans.count - 1;
    return true;
}

static bool compute(stil_func *f, void *result)
{
    loop_nest *nest = result;
    heap *h = heap_of(f);
    uint32_t innermost = 0;
    nest->d = dominators_of(f);
    if (!nest->d || !open_loop(h, nest, NULL, &innermost) ||
        !vec_reserve(h, &nest->of_block, num_blocks(nest->d)))
        return false;
    EACH_WALK (w, f, node_at(f, f->body)) {
        if (w.at->kind == NODE_BLOCK && is_ordered(&nest->d->order, (block *)w.at)) {
            nest->of_block.at[nest->of_block.count++] = innermost;
        } else if (w.at->kind == NODE_WHILE && w.leaving) {
            nest->spans.at[innermost].end = nest->of_block.count - 1;
            innermost = nest->tree.at[innermost].parent;
        } else if (w.at->kind == NODE_WHILE && !open_loop(h, nest, w.at, &innermost)) {
            return false;
        }
    }
    return vec_resize(h, &nest->of_block, num_blocks(nest->d));
}

static void release(heap *h, void *result)
{
    loop_nest *nest = result;
    vec_free(h, &nest->tree);
    vec_free(h, &nest->spans);
    vec_free(h, &nest->of_block);
}

const loop_nest *loops_of(stil_func *f)
{
    return analysis_of(f, &(analysis){STIL_LOOPS, sizeof(loop_nest), compute, release});
}

/* The number of the innermost loop around a block, or 0. */
static uint32_t loop_around(const stil_block *b, const loop_nest **nest)
{
    *nest = loops_of(stil_func_of(b));
    return *nest && is_ordered(&(*nest)->d->order, (const block *)b)
               ? loop_of_block(*nest, (const block *)b)
               : 0;
}

static uint32_t loop_number(const stil_stmt *loop, const loop_nest **nest)
{
    return stil_stmt_kind_of(loop) == STIL_STMT_WHILE ? loop_around(stil_entry_block(loop), nest)
                                                      : 0;
}

static stil_stmt *loop_stmt(const loop_nest *nest, uint32_t loop)
{
    return loop ? (stil_stmt *)node_at(nest->d->func, nest->spans.at[loop].stmt) : NULL;
}

stil_stmt *stil_loop_of(const stil_block *b)
{
    const loop_nest *nest = NULL;
    uint32_t loop = loop_around(b, &nest);
    return loop_stmt(nest, loop);
}

size_t stil_loop_depth(const stil_block *b)
{
    const loop_nest *nest = NULL;
    uint32_t loop = loop_around(b, &nest);
    return loop ? nest->tree.at[loop].depth : 0;
}

stil_stmt *stil_outer_loop(const stil_stmt *stmt)
{
    const loop_nest *nest = NULL;
    uint32_t loop = loop_number(stmt, &nest);
    return loop ? loop_stmt(nest, nest->tree.at[loop].parent) : NULL;
}

bool stil_loop_holds(const stil_stmt *stmt, const stil_block *b)
{
    const loop_nest *nest = NULL, *other = NULL;
    uint32_t loop = loop_number(stmt, &nest);
    if (!loop || !loop_around(b, &other) || other != nest)
        return false;
    uint32_t number = number_of(&nest->d->order, (const block *)b);
    return number >= nest->spans.at[loop].head && number <= nest->spans.at[loop].end;
}
