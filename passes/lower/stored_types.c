/* stored_types.c - decides which arrays a translation keeps in memory.
 *
 * A large array is *stored*: its one part is a pointer to its bytes.  The exceptions are arrays
 * that reach code which expects their scalars, and which are unrolled as small ones are.
 */
#include "il/tree.h"
#include "il/types/layout.h"
#include "passes/lower/lowerer.h"

static bool is_large_array(const stil_type *type)
{
    return type->element && !type->element->module && type->num_elements > MOST_UNROLLED;
}

bool has_large_arrays(const stil_module *m)
{
    for (uint32_t id = STIL_TYPE_DECLARED; id < m->num_types; id++)
        if (type_by_id(m, id) && is_large_array(type_by_id(m, id)))
            return true;
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
static void ask_for(lowerer *l, const stil_type *type, unrolling wish)
{
    if (l->unrolling[type->id] >= wish)
        return;
    l->unrolling[type->id] = wish;
    const size_t count = type->desc ? 0 : type->num_elements + type->num_params + type->num_results;
    for (size_t i = 0; i < count; i++)
        ask_for(l, type->parts[i], wish);
}

static const stil_type *type_in(const stil_func *f, const node *a, uint32_t index)
{
    const uint32_t operands = num_operands(a);
    return type_of(f, index < operands ? operand(f, a, index) : result(f, a, index - operands));
}

static void survey_op(lowerer *l, const stil_func *f, const node *a)
{
    const uint32_t count = num_operands(a) + num_results(a);
    const bool is_stock = stock_il_of(op_of(f, a)->clauses);
    unrolling wish = is_stock ? STORED_IF_LARGE : UNROLLED_IF_POSSIBLE;
    /* Such as a closure, which keeps the parts of what it captures after the operation. */
    for (uint32_t i = 0; is_stock && i < count; i++)
        if (type_in(f, a, i)->desc && !type_in(f, a, i)->element)
            wish = UNROLLED;
    for (uint32_t i = 0; i < count; i++)
        ask_for(l, type_in(f, a, i), wish);
}

void choose_stored_types(lowerer *l)
{
    const stil_module *m = l->from;
    if (!has_large_arrays(m) || find_stock_op(l->to->il, span_of("copy_memory")) < 0 ||
        !(l->unrolling = heap_zeroed(l->heap, m->num_types, sizeof *l->unrolling)))
        return;
    /* Such as a cell, which holds the parts of its contents. */
    for (uint32_t id = STIL_TYPE_DECLARED; id < m->num_types; id++)
        for (size_t i = 0; type_by_id(m, id) && i < type_by_id(m, id)->num_args; i++)
            if (type_by_id(m, id)->args[i].type)
                ask_for(l, type_by_id(m, id)->args[i].type, UNROLLED);
    EACH_SYMBOL (s, m) {
        const stil_func *f = (const stil_func *)s;
        if (s->kind == NODE_GLOBAL && s->linkage != STIL_INTERNAL)
            ask_for(l, s->type, UNROLLED_IF_POSSIBLE);
        if (s->kind != NODE_FUNC)
            continue;
        EACH_BLOCK (b, f)
            EACH_NODE (a, f, b->node.first)
                if (a->kind == NODE_OP)
                    survey_op(l, f, a);
    }
}

bool is_to_be_stored(const lowerer *l, const stil_type *type)
{
    if (!l->unrolling || !is_large_array(type))
        return false;
    const unrolling wish = l->unrolling[type->id];
    return wish == STORED_IF_LARGE ||
           (wish == UNROLLED_IF_POSSIBLE && type->num_elements > MAX_PARTS);
}
