/* elements.c - code that computes the elements of arrays.  That of a lazy one is its operation's
 * own, which asks for the elements of its operands in turn. */
#include "ops/array/elements.h"

#include <stdlib.h>

array_parts parts_of_array(stil_expansion *x, const stil_var *var)
{
    array_parts array = {base_part(x, var, 0), base_part(x, var, 1),
                         .element = element_type_of(stil_type_of(var)),
                         .axes = num_axes_of(stil_type_of(var))};
    for (size_t axis = 0; axis < array.axes; axis++)
        array.sizes[axis] = base_part(x, var, 2 + axis);
    return array;
}

/* ---- Loops ---- */

counted_loop open_count(base_builder b, base_var from, base_var to)
{
    counted_loop loop = {.counter = base_declare(b, "i", from)};
    loop.stmt = base_while(b);
    loop.index = base_get(b, loop.counter);
    base_do(b, base_op_lt_i64(b, loop.index, to));
    return loop;
}

void close_count(base_builder b, counted_loop loop)
{
    base_set(b, loop.counter, base_op_add_i64(b, loop.index, base_i64(b, 1)));
    base_end(b);
}

void annotate_loop(counted_loop loop, const stil_assign *a)
{
    static const char *const keys[] = {"vectorize", "unroll"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (stil_annotation(a, keys[i]))
            stil_annotate(loop.stmt.raw, keys[i], stil_annotation(a, keys[i]));
}

/* ---- Scalars ---- */

base_var address_of_element(base_builder b, const array_parts *array, const indices *i)
{
    base_var index = i->at[0];
    for (size_t axis = 1; axis < array->axes; axis++)
        index = base_op_add_i64(b, base_op_mul_i64(b, index, array->sizes[axis]), i->at[axis]);
    const base_var unit = base_i64(b, (int64_t)stil_type_size(array->element));
    return base_op_add_ptr(b, array->elements, base_op_mul_i64(b, index, unit));
}

static const struct {
    base_op load, store, add;
} ops_by_kind[] = {[STIL_TYPE_BOOL] = {base_OP_load_bool, base_OP_store_bool, base_NO_OP},
                   [STIL_TYPE_I32] = {base_OP_load_i32, base_OP_store_i32, base_OP_add_i32},
                   [STIL_TYPE_I64] = {base_OP_load_i64, base_OP_store_i64, base_OP_add_i64},
                   [STIL_TYPE_F32] = {base_OP_load_f32, base_OP_store_f32, base_OP_add_f32},
                   [STIL_TYPE_F64] = {base_OP_load_f64, base_OP_store_f64, base_OP_add_f64}};

base_var load_scalar(base_builder b, const stil_type *type, base_var address)
{
    const base_op op = ops_by_kind[stil_type_kind_of(type)].load;
    return (base_var){stil_result(stil_emit(b.raw, op, NULL, &address.raw, 1), 0)};
}

void store_scalar(base_builder b, base_var address, base_var value)
{
    stil_emit(b.raw, ops_by_kind[stil_type_kind_of(base_type_of(value))].store, NULL,
              (stil_var *[]){address.raw, value.raw}, 2);
}

base_var add_scalars(base_builder b, base_var x, base_var y, bool in_any_order)
{
    stil_assign *sum = stil_emit(b.raw, ops_by_kind[stil_type_kind_of(base_type_of(x))].add, NULL,
                                 (stil_var *[]){x.raw, y.raw}, 2);
    if (in_any_order)
        stil_annotate(sum, "reassociate", "");
    return (base_var){stil_result(sum, 0)};
}

/* ---- Bodies ---- */

/* Nothing of an array outlives the call, so the body needs no owner.  That keeps threads away from
 * the counts. */
static size_t add_captured_parts(const emitter *e, const stil_var *var, stil_var **args)
{
    const size_t count = stil_type_parts(e->x, stil_type_of(var)).count;
    for (size_t i = 0; i < count; i++)
        args[i] = i == 1 && is_array_type(e->x->source, stil_type_of(var))
                      ? stil_default_value(base_builder_func(e->b).raw, STIL_PTR)
                      : stil_part(e->x, var, i);
    return count;
}

base_var emit_body_call(const emitter *e, const stil_assign *a, const base_var *args, size_t count)
{
    stil_func *callee = stil_symbol_part(e->x, array_body_of(a), 0);
    stil_var **all = calloc(stil_num_params(callee) + count, sizeof *all);
    if (!all) {
        stil_error(e->b.raw, (stil_pos){0}, "out of memory");
        return (base_var){NULL};
    }
    for (size_t i = 0; i < count; i++)
        all[i] = args[i].raw;
    for (size_t i = num_own_operands(a); i < stil_num_operands(a); i++)
        count += add_captured_parts(e, stil_operand(a, i), all + count);
    const base_var result = {stil_result(stil_call(e->b.raw, callee, all, count), 0)};
    free(all);
    return result;
}

/* ---- Elements ---- */

/* NOLINTBEGIN(misc-no-recursion): plan.c limits the length of a chain */

base_var emit_fold(const emitter *e, const stil_assign *a, indices i, base_var from, base_var to,
                   const array_parts *steps)
{
    const base_builder b = e->b;
    const stil_var *array = stil_operand(a, 0);
    const bool is_sum = array_op_of(a) == SUM;
    const base_local so_far = base_declare(
        b, "so_far",
        is_sum ? base_default_value(base_builder_func(b), element_type_of(stil_type_of(array)))
               : scalar_operand(e, a, 1));
    const counted_loop loop = open_count(b, from, to);
    i.at[num_axes_of(stil_type_of(array)) - 1] = loop.index;
    if (!stil_annotation(a, LAZY_KEY) && num_axes_of(stil_type_of(array)) == 1)
        annotate_loop(loop, a);
    const base_var element = emit_element(e, array, &i), before = base_get(b, so_far);
    const base_var after = is_sum ? add_scalars(b, before, element, has_leave_to(a, "reassociate"))
                                  : emit_body_call(e, a, (base_var[]){before, element}, 2);
    base_set(b, so_far, after);
    if (steps)
        store_scalar(b, address_of_element(b, steps, &i), after);
    close_count(b, loop);
    return base_get(b, so_far);
}

/* Where the operand of a slice, a transposition or windows has the element. */
static indices place_in_operand(const emitter *e, const stil_assign *a, indices i)
{
    const stil_attr *attrs = stil_attrs(a);
    const base_var own = i.at[attrs[0].integer];
    if (array_op_of(a) == TRANSPOSE) {
        i.at[attrs[0].integer] = i.at[attrs[1].integer];
        i.at[attrs[1].integer] = own;
    } else {
        i.at[attrs[0].integer] = base_op_add_i64(
            e->b, own,
            array_op_of(a) == SLICE ? scalar_operand(e, a, 1)
                                    : i.at[num_axes_of(stil_type_of(stil_operand(a, 0)))]);
    }
    return i;
}

base_var emit_result_element(const emitter *e, const stil_assign *a, const indices *i)
{
    const array_op op = array_op_of(a);
    const stil_var *first = stil_operand(a, 0);
    if (op == GENERATE)
        return emit_body_call(e, a, i->at, num_own_operands(a));
    if (op == REDUCE || op == SUM) {
        const array_parts rows = parts_of_array(e->x, first);
        return emit_fold(e, a, *i, base_i64(e->b, 0), rows.sizes[rows.axes - 1], NULL);
    }
    if (op != MAP && op != ZIP) {
        const indices there = place_in_operand(e, a, *i);
        return emit_element(e, first, &there);
    }
    base_var args[2] = {emit_element(e, first, i)};
    if (op == ZIP)
        args[1] = emit_element(e, stil_operand(a, 1), i);
    return emit_body_call(e, a, args, op == ZIP ? 2 : 1);
}

base_var emit_element(const emitter *e, const stil_var *array, const indices *i)
{
    const stil_assign *def = stil_def(array);
    if (array_op_of(def) && stil_annotation(def, LAZY_KEY))
        return emit_result_element(e, def, i);
    const array_parts stored = parts_of_array(e->x, array);
    return load_scalar(e->b, stored.element, address_of_element(e->b, &stored, i));
}

/* NOLINTEND(misc-no-recursion) */
