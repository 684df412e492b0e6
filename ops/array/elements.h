/* elements.h - code that computes the elements of arrays, in a lowering. */
#ifndef OPS_ARRAY_ELEMENTS_H
#define OPS_ARRAY_ELEMENTS_H

#include <stil/base.h>

#include "ops/array/array.h"

/* The builder is the expander's own, or that of a task within it. */
typedef struct {
    stil_expansion *x;
    base_builder b;
} emitter;

/* The parts of an array, in their order.  A lazy one has only its sizes. */
typedef struct {
    base_var elements, owner, sizes[MAX_AXES];
    const stil_type *element;
    size_t axes;
} array_parts;

typedef struct {
    base_var at[MAX_AXES];
} indices;

array_parts parts_of_array(stil_expansion *x, const stil_var *var);

static inline base_var scalar_operand(const emitter *e, const stil_assign *a, size_t index)
{
    return base_part(e->x, stil_operand(a, index), 0);
}

/* ---- Loops ---- */

typedef struct {
    base_local counter;
    base_var index;
    base_stmt stmt;
} counted_loop;

counted_loop open_count(base_builder b, base_var from, base_var to);
void close_count(base_builder b, counted_loop loop);

/* Gives it the operation's wishes for its innermost loop. */
void annotate_loop(counted_loop loop, const stil_assign *a);

/* ---- Elements ---- */

base_var address_of_element(base_builder b, const array_parts *array, const indices *i);
base_var load_scalar(base_builder b, const stil_type *type, base_var address);
void store_scalar(base_builder b, base_var address, base_var value);
base_var add_scalars(base_builder b, base_var x, base_var y, bool in_any_order);

/* An element of a var of the source, and of what an operation gives. */
base_var emit_element(const emitter *e, const stil_var *array, const indices *i);
base_var emit_result_element(const emitter *e, const stil_assign *a, const indices *i);

base_var emit_body_call(const emitter *e, const stil_assign *a, const base_var *args, size_t count);

/* Folds the places `from` to `to` of the row at `i`, for a reduce, a sum or a scan.  The last
 * stores each step's result in `steps`. */
base_var emit_fold(const emitter *e, const stil_assign *a, indices i, base_var from, base_var to,
                   const array_parts *steps);

#endif
