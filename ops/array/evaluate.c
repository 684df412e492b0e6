/* evaluate.c - arrays in the interpreter.  Each operation makes its whole result, element by
 * element, so this is what fused code is compared with. */
#include <inttypes.h>
#include <string.h>

#include "ops/array/array.h"

typedef struct {
    char *bytes;
    size_t unit, axes;
    int64_t count, sizes[MAX_AXES];
} dense;

static int64_t integer_at(const stil_eval *e, size_t operand)
{
    int64_t value;
    memcpy(&value, STIL_OPERAND(e, operand), sizeof value);
    return value;
}

static stil_value element_of(const dense *a, int64_t index)
{
    stil_value value = {0};
    memcpy(&value, a->bytes + (size_t)index * a->unit, a->unit);
    return value;
}

static void set_element(const dense *a, int64_t index, stil_value value)
{
    memcpy(a->bytes + (size_t)index * a->unit, &value, a->unit);
}

static void indices_of(const dense *a, int64_t index, stil_value *indices)
{
    for (size_t axis = a->axes; axis-- > 0; index /= a->sizes[axis])
        indices[axis].i64 = index % a->sizes[axis];
}

static int64_t index_of(const dense *a, const stil_value *indices)
{
    int64_t index = 0;
    for (size_t axis = 0; axis < a->axes; axis++)
        index = index * a->sizes[axis] + indices[axis].i64;
    return index;
}

/* ---- Operands and results ---- */

/* Fills in all but the bytes, from the sizes. */
static stil_trap_code measure(const stil_eval *e, const stil_type *type, dense *a)
{
    a->unit = stil_type_size(element_type_of(type));
    a->axes = num_axes_of(type);
    a->count = 1;
    int64_t bound = 1;
    for (size_t axis = 0; axis < a->axes; axis++) {
        const int64_t size = a->sizes[axis];
        if (size < 0 || __builtin_mul_overflow(bound, size ? size : 1, &bound) ||
            bound >= TOO_MANY_ELEMENTS)
            return stil_fail(e->context, STIL_TRAP_BAD_ACCESS,
                             "an array cannot have the size %" PRId64 " along axis %zu", size,
                             axis);
        a->count *= size;
    }
    return STIL_NO_TRAP;
}

static stil_trap_code open_operand(const stil_eval *e, size_t operand, dense *a)
{
    stil_array value;
    size_t size = 0;
    memcpy(&value, STIL_OPERAND(e, operand), sizeof value);
    memcpy(a->sizes, value.sizes, sizeof a->sizes);
    a->bytes = stil_context_object(e->context, value.elements, &size);
    const stil_trap_code trap = measure(e, e->site->types[operand], a);
    return trap || (size_t)a->count * a->unit <= size
               ? trap
               : stil_fail(e->context, STIL_TRAP_BAD_ACCESS,
                           "an array is used that was never made");
}

static const stil_type *result_type(const stil_eval *e)
{
    return e->site->types[e->site->num_operands];
}

/* Its sizes have been set. */
static stil_trap_code begin_result(const stil_eval *e, dense *made)
{
    const stil_trap_code trap = measure(e, result_type(e), made);
    made->bytes =
        trap ? NULL : stil_context_alloc(e->context, (size_t)made->count * made->unit + 1);
    return trap ? trap : made->bytes ? STIL_NO_TRAP : STIL_TRAP_OUT_OF_MEMORY;
}

/* Opens the first operand, and begins a result of the same sizes. */
static stil_trap_code begin_like_operand(const stil_eval *e, dense *a, dense *made)
{
    const stil_trap_code trap = open_operand(e, 0, a);
    *made = *a;
    made->bytes = NULL;
    return trap ? trap : begin_result(e, made);
}

static stil_trap_code end_result(const stil_eval *e, const dense *made, stil_trap_code trap)
{
    if (trap) {
        stil_context_free(e->context, made->bytes);
        return trap;
    }
    stil_array value = {.elements = stil_context_collect(e->context, made->bytes,
                                                         (size_t)made->count * made->unit)};
    memcpy(value.sizes, made->sizes, made->axes * sizeof *made->sizes);
    memcpy(STIL_RESULT(e, 0), &value, sizeof value);
    return value.elements ? STIL_NO_TRAP : STIL_TRAP_OUT_OF_MEMORY;
}

/* ---- Making and reading ---- */

static dense with_sizes_from(const stil_eval *e, size_t first)
{
    dense made = {0};
    for (size_t axis = 0; axis < num_axes_of(result_type(e)); axis++)
        made.sizes[axis] = integer_at(e, first + axis);
    return made;
}

stil_trap_code stil_stock_array_generate_eval(const stil_eval *e)
{
    dense made = with_sizes_from(e, 0);
    stil_trap_code trap = begin_result(e, &made);
    for (int64_t i = 0; !trap && i < made.count; i++) {
        stil_value indices[MAX_AXES], value = {0};
        indices_of(&made, i, indices);
        trap = stil_run_body(e, 0, indices, &value);
        set_element(&made, i, value);
    }
    return end_result(e, &made, trap);
}

stil_trap_code stil_stock_array_from_memory_eval(const stil_eval *e)
{
    dense made = with_sizes_from(e, 1);
    stil_trap_code trap = measure(e, result_type(e), &made);
    const size_t size = trap ? 0 : (size_t)made.count * made.unit;
    const char *from = size ? stil_access(e->context, (uint64_t)integer_at(e, 0), size, false) : "";
    if (trap || !from)
        return trap ? trap : STIL_TRAP_BAD_ACCESS;
    if (!(trap = begin_result(e, &made)))
        memcpy(made.bytes, from, size);
    for (size_t i = 0; !trap && e->site->attrs[0].type == STIL_BOOL && i < size; i++)
        made.bytes[i] = (char)(made.bytes[i] != 0);
    return end_result(e, &made, trap);
}

stil_trap_code stil_stock_array_to_memory_eval(const stil_eval *e)
{
    dense a;
    const stil_trap_code trap = open_operand(e, 1, &a);
    if (trap || !a.count)
        return trap;
    const size_t size = (size_t)a.count * a.unit;
    void *to = stil_access(e->context, (uint64_t)integer_at(e, 0), size, true);
    if (to)
        memcpy(to, a.bytes, size);
    return to ? STIL_NO_TRAP : STIL_TRAP_BAD_ACCESS;
}

stil_trap_code stil_stock_array_size_eval(const stil_eval *e)
{
    const stil_array *a = STIL_OPERAND(e, 0);
    memmove(STIL_RESULT(e, 0), &a->sizes[e->site->attrs[0].integer], sizeof *a->sizes);
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_array_element_at_eval(const stil_eval *e)
{
    dense a;
    stil_value indices[MAX_AXES];
    const stil_trap_code trap = open_operand(e, 0, &a);
    if (trap)
        return trap;
    for (size_t axis = 0; axis < a.axes; axis++)
        if ((uint64_t)(indices[axis].i64 = integer_at(e, axis + 1)) >= (uint64_t)a.sizes[axis])
            return stil_fail(e->context, STIL_TRAP_BAD_ACCESS,
                             "the index %" PRId64
                             " is out of range: axis %zu has the size %" PRId64,
                             indices[axis].i64, axis, a.sizes[axis]);
    memcpy(STIL_RESULT(e, 0), a.bytes + (size_t)index_of(&a, indices) * a.unit, a.unit);
    return STIL_NO_TRAP;
}

/* ---- Element by element ---- */

/* `b` is NULL for a body of one parameter. */
static stil_trap_code apply_to_each(const stil_eval *e, const dense *b)
{
    dense a, made;
    stil_trap_code trap = begin_like_operand(e, &a, &made);
    for (size_t axis = 0; !trap && b && axis < a.axes; axis++)
        if (a.sizes[axis] != b->sizes[axis])
            trap = stil_fail(e->context, STIL_TRAP_BAD_ACCESS,
                             "the arrays have the sizes %" PRId64 " and %" PRId64 " along axis %zu",
                             a.sizes[axis], b->sizes[axis], axis);
    for (int64_t i = 0; !trap && i < made.count; i++) {
        stil_value value = {0};
        trap = stil_run_body(e, 0, (stil_value[]){element_of(&a, i), element_of(b ? b : &a, i)},
                             &value);
        set_element(&made, i, value);
    }
    return end_result(e, &made, trap);
}

stil_trap_code stil_stock_array_map_eval(const stil_eval *e)
{
    return apply_to_each(e, NULL);
}

stil_trap_code stil_stock_array_zip_eval(const stil_eval *e)
{
    dense b;
    const stil_trap_code trap = open_operand(e, 1, &b);
    return trap ? trap : apply_to_each(e, &b);
}

stil_trap_code stil_stock_array_filter_eval(const stil_eval *e)
{
    dense a, made;
    stil_trap_code trap = begin_like_operand(e, &a, &made);
    made.count = 0;
    for (int64_t i = 0; !trap && i < a.count; i++) {
        stil_value value = element_of(&a, i), passes = {0};
        if (!(trap = stil_run_body(e, 0, &value, &passes)) && passes.boolean)
            set_element(&made, made.count++, value);
    }
    made.sizes[0] = made.count;
    return end_result(e, &made, trap);
}

/* ---- Along the last axis ---- */

static stil_value add(const stil_type *type, stil_value a, stil_value b)
{
    if (type == STIL_F32)
        a.f32 += b.f32;
    else if (type == STIL_F64)
        a.f64 += b.f64;
    else
        a.address += b.address; /* which wraps, and is as good for the low half */
    return a;
}

/* Folds one row, and gives each step's result to `steps` if that is not NULL. */
static stil_trap_code fold_row(const stil_eval *e, const dense *a, int64_t row, const dense *steps,
                               stil_value *so_far)
{
    const bool is_sum = e->site->num_operands == 1;
    const int64_t length = a->sizes[a->axes - 1];
    *so_far = (stil_value){0};
    if (!is_sum && stil_type_kind_of(e->site->types[1]) == STIL_TYPE_TUPLE)
        so_far->bytes = STIL_OPERAND(e, 1);
    else if (!is_sum)
        memcpy(so_far, STIL_OPERAND(e, 1), stil_type_size(e->site->types[1]));
    stil_trap_code trap = STIL_NO_TRAP;
    for (int64_t i = row * length; !trap && i < (row + 1) * length; i++) {
        if (is_sum)
            *so_far = add(element_type_of(e->site->types[0]), *so_far, element_of(a, i));
        else
            trap = stil_run_body(e, 0, (stil_value[]){*so_far, element_of(a, i)}, so_far);
        if (steps)
            set_element(steps, i, *so_far);
    }
    return trap;
}

stil_trap_code stil_stock_array_reduce_eval(const stil_eval *e)
{
    dense a, made;
    stil_value folded;
    stil_trap_code trap;
    if (num_axes_of(e->site->types[0]) == 1) {
        const stil_type *type = result_type(e);
        if (!(trap = open_operand(e, 0, &a)) && !(trap = fold_row(e, &a, 0, NULL, &folded)))
            memmove(STIL_RESULT(e, 0),
                    stil_type_kind_of(type) == STIL_TYPE_TUPLE ? folded.bytes : &folded,
                    stil_type_size(type));
        return trap;
    }
    trap = begin_like_operand(e, &a, &made);
    for (int64_t row = 0; !trap && row < made.count; row++) {
        trap = fold_row(e, &a, row, NULL, &folded);
        set_element(&made, row, folded);
    }
    return end_result(e, &made, trap);
}

stil_trap_code stil_stock_array_sum_eval(const stil_eval *e)
{
    return stil_stock_array_reduce_eval(e);
}

stil_trap_code stil_stock_array_scan_eval(const stil_eval *e)
{
    dense a, made;
    stil_value folded;
    stil_trap_code trap = begin_like_operand(e, &a, &made);
    for (int64_t row = 0; !trap && row * a.sizes[a.axes - 1] < a.count; row++)
        trap = fold_row(e, &a, row, &made, &folded);
    return end_result(e, &made, trap);
}

/* ---- The same elements, in other places ---- */

static stil_trap_code rearrange(const stil_eval *e, array_op op, const dense *a, dense made)
{
    const int64_t axis = e->site->attrs[0].integer;
    const stil_trap_code trap = begin_result(e, &made);
    for (int64_t i = 0; !trap && i < made.count; i++) {
        stil_value at[MAX_AXES] = {{0}};
        indices_of(&made, i, at);
        const stil_value own = at[axis];
        if (op == TRANSPOSE) {
            at[axis] = at[e->site->attrs[1].integer];
            at[e->site->attrs[1].integer] = own;
        } else {
            at[axis].i64 += op == SLICE ? integer_at(e, 1) : at[a->axes].i64;
        }
        set_element(&made, i, element_of(a, index_of(a, at)));
    }
    return end_result(e, &made, trap);
}

stil_trap_code stil_stock_array_slice_eval(const stil_eval *e)
{
    dense a;
    const stil_trap_code trap = open_operand(e, 0, &a);
    dense made = a;
    int64_t *size = &made.sizes[e->site->attrs[0].integer];
    const int64_t start = integer_at(e, 1), count = integer_at(e, 2);
    if (trap || start < 0 || count < 0 || count > *size - start)
        return trap ? trap
                    : stil_fail(e->context, STIL_TRAP_BAD_ACCESS,
                                "%" PRId64 " places from %" PRId64 " do not fit in %" PRId64, count,
                                start, *size);
    *size = count;
    return rearrange(e, SLICE, &a, made);
}

stil_trap_code stil_stock_array_transpose_array_eval(const stil_eval *e)
{
    dense a;
    const stil_trap_code trap = open_operand(e, 0, &a);
    dense made = a;
    made.sizes[e->site->attrs[0].integer] = a.sizes[e->site->attrs[1].integer];
    made.sizes[e->site->attrs[1].integer] = a.sizes[e->site->attrs[0].integer];
    return trap ? trap : rearrange(e, TRANSPOSE, &a, made);
}

stil_trap_code stil_stock_array_windows_eval(const stil_eval *e)
{
    dense a;
    const stil_trap_code trap = open_operand(e, 0, &a);
    dense made = a;
    int64_t *size = &made.sizes[e->site->attrs[0].integer];
    const int64_t width = integer_at(e, 1);
    if (trap || width < 1 || width > *size)
        return trap ? trap
                    : stil_fail(e->context, STIL_TRAP_BAD_ACCESS,
                                "a window of %" PRId64 " does not fit in %" PRId64, width, *size);
    *size -= width - 1;
    made.sizes[a.axes] = width;
    return rearrange(e, WINDOWS, &a, made);
}
