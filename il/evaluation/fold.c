/* fold.c - running one operator on literals, through the evaluator that the interpreter uses. */
#include "il/evaluation/fold.h"

#include <string.h>

#include "il/evaluation/by_lanes.h"
#include "il/handle.h"
#include "il/literal.h"
#include "il/rhs.h"

enum { SMALL_COUNT = 8, SMALL_FRAME = 256 };

/* On larger values, one product of matrices could hold up the compiler for seconds. */
enum { LARGEST_FRAME = 64 << 10 };

/* Each result stays as a literal, so a row of small changes to a large value would be quadratic. */
enum { LARGEST_RESULT = 512 };

/* Lays the values out in a frame, and returns its size. */
static uint64_t lay_out(const stil_type *const *types, uint32_t *offsets, size_t count)
{
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++) {
        offsets[i] = (uint32_t)size;
        size = round_up(size + types[i]->size, 16);
    }
    return size;
}

static bool run(stil_func *f, const node *a, const stil_site *site, unsigned char *frame,
                node *const *args, node **results)
{
    for (uint32_t i = 0; i < site->num_operands; i++)
        memcpy(frame + site->offsets[i], literal_bytes(site->types[i], args[i]),
               site->types[i]->size);
    const stil_eval eval = {site, frame, NULL};
    if (a->is_lanewise ? evaluate_by_lanes(op_of(f, a), &eval) : op_of(f, a)->evaluate(&eval))
        return false;
    for (uint32_t i = 0; i < site->num_results; i++) {
        const stil_type *type = site->types[site->num_operands + i];
        if (type->kind == STIL_TYPE_PTR && f->symbol.module->pointer_bits == 32)
            memset((char *)STIL_RESULT(&eval, i) + 4, 0, 4);
        results[i] = literal(f, type, STIL_RESULT(&eval, i));
        if (!results[i])
            return false;
    }
    return true;
}

bool fold_op(stil_func *f, const node *a, node *const *args, node **results)
{
    if (a->kind != NODE_OP || !op_of(f, a)->evaluate ||
        (traits_of(f, a) & (STIL_READS | STIL_WRITES | STIL_PINNED)))
        return false;
    for (uint32_t i = 0; i < num_results(a); i++)
        if (type_of(f, result(f, a, i))->size > LARGEST_RESULT)
            return false;
    heap *h = heap_of(f);
    uint32_t operands = num_operands(a), count = operands + num_results(a);
    const stil_type *small_types[SMALL_COUNT];
    uint32_t small_offsets[SMALL_COUNT] = {0};
    _Alignas(16) unsigned char small_frame[SMALL_FRAME];

    void *lists = count > SMALL_COUNT ? heap_zeroed(h, count, sizeof(void *) + 4) : NULL;
    if (count > SMALL_COUNT && !lists)
        return false;
    const stil_type **types = lists ? lists : small_types;
    uint32_t *offsets = lists ? (uint32_t *)(types + count) : small_offsets;
    for (uint32_t i = 0; i < operands; i++)
        types[i] = type_of(f, args[i]);
    for (uint32_t i = operands; i < count; i++)
        types[i] = type_of(f, result(f, a, i - operands));

    uint64_t size = lay_out(types, offsets, count);
    unsigned char *large =
        size > SMALL_FRAME && size <= LARGEST_FRAME ? heap_zeroed(h, size, 1) : NULL;
    unsigned char *frame = size > SMALL_FRAME ? large : memset(small_frame, 0, size);
    const stil_site site = {attrs_of(a), types, offsets, operands, count - operands};
    bool folded = frame && run(f, a, &site, frame, args, results);
    heap_free(h, large);
    heap_free(h, lists);
    return folded;
}

bool stil_fold(const stil_assign *assign, stil_var **results)
{
    const node *a = assign_node(assign);
    if (!a || a->kind != NODE_OP || a->erased || (!results && num_results(a)))
        return false;
    stil_func *f = func_of(a);
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (operand(f, a, i)->kind != NODE_LITERAL)
            return false;
    node **args = heap_zeroed(heap_of(f), num_operands(a), sizeof(node *));
    node *literals[STIL_FIELDS_MAX] = {NULL};
    for (uint32_t i = 0; args && i < num_operands(a); i++)
        args[i] = operand(f, a, i);
    bool folded = args && fold_op(f, a, args, literals);
    for (uint32_t i = 0; folded && i < num_results(a); i++)
        results[i] = (stil_var *)literals[i];
    heap_free(heap_of(f), args);
    return folded;
}
