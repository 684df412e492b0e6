/* lower.c - arrays as addresses and sizes, and their operations as nests of counted loops. */
#include "ops/array/elements.h"

enum {
    HEADER = 16,   /* before the elements: the count of references */
    NUM_TASKS = 64 /* that the first axis is cut into, however many threads there are */
};

bool stil_stock_array_lower_type(stil_expansion *x)
{
    static const char *const names[] = {"size0", "size1", "size2", "size3"};
    stil_yield_type(x, STIL_PTR, "elements");
    stil_yield_type(x, STIL_PTR, "owner");
    for (size_t axis = 0; axis < num_axes_of(x->type); axis++)
        stil_yield_type(x, STIL_I64, names[axis]);
    return true;
}

static base_var null_of(base_builder b)
{
    return base_default_value(base_builder_func(b), STIL_PTR);
}

/* ---- Sizes ---- */

static void refuse_if(base_builder b, base_var cond)
{
    base_if(b, cond);
    base_trap(b, STIL_TRAP_BAD_ACCESS);
    base_end(b);
}

static void check_sizes(base_builder b, const array_parts *array)
{
    const base_var limit = base_i64(b, TOO_MANY_ELEMENTS), one = base_i64(b, 1);
    base_var bound = one;
    for (size_t axis = 0; axis < array->axes; axis++) {
        refuse_if(b, base_op_uge_i64(b, array->sizes[axis], limit));
        const base_var factor = base_op_max_i64(b, array->sizes[axis], one);
        if (axis == 0) {
            bound = factor;
            continue;
        }
        const base_assign product = base_op_umul_overflow_i64(b, bound, factor);
        bound = base_result(product, 0);
        refuse_if(b, base_op_or_bool(b, base_result(product, 1), base_op_uge_i64(b, bound, limit)));
    }
}

/* Those of a slice or of windows, which start as the operand's. */
static void narrow_sizes(const emitter *e, const stil_assign *a, array_parts *made)
{
    const base_builder b = e->b;
    base_var *size = &made->sizes[stil_attrs(a)[0].integer];
    base_var skipped = scalar_operand(e, a, 1);
    if (array_op_of(a) == WINDOWS) {
        made->sizes[made->axes - 1] = skipped;
        skipped = base_op_sub_i64(b, skipped, base_i64(b, 1));
        refuse_if(b, base_op_uge_i64(b, skipped, *size));
        *size = base_op_sub_i64(b, *size, skipped);
        check_sizes(b, made);
    } else {
        refuse_if(b, base_op_ugt_i64(b, skipped, *size));
        refuse_if(b,
                  base_op_ugt_i64(b, scalar_operand(e, a, 2), base_op_sub_i64(b, *size, skipped)));
        *size = scalar_operand(e, a, 2);
    }
}

/* The result with its sizes, which this checks, and no elements yet. */
static array_parts shape_of_result(const emitter *e, const stil_assign *a)
{
    const array_op op = array_op_of(a);
    const stil_type *type = stil_type_of(stil_result(a, 0));
    const bool has_given_sizes = op == GENERATE || op == FROM_MEMORY;
    array_parts made =
        has_given_sizes ? (array_parts){0} : parts_of_array(e->x, stil_operand(a, 0));
    made.elements = made.owner = null_of(e->b);
    made.element = element_type_of(type);
    made.axes = num_axes_of(type);
    for (size_t axis = 0; axis < made.axes; axis++) {
        if (has_given_sizes)
            made.sizes[axis] = scalar_operand(e, a, axis + (op == FROM_MEMORY));
        if (op == ZIP)
            refuse_if(e->b, base_op_ne_i64(e->b, made.sizes[axis],
                                           parts_of_array(e->x, stil_operand(a, 1)).sizes[axis]));
    }
    if (has_given_sizes)
        check_sizes(e->b, &made);
    if (op == SLICE || op == WINDOWS)
        narrow_sizes(e, a, &made);
    if (op == TRANSPOSE) {
        const base_var first = made.sizes[stil_attrs(a)[0].integer];
        made.sizes[stil_attrs(a)[0].integer] = made.sizes[stil_attrs(a)[1].integer];
        made.sizes[stil_attrs(a)[1].integer] = first;
    }
    return made;
}

/* ---- Memory ---- */

static base_var bytes_of(base_builder b, const array_parts *array)
{
    base_var bytes = base_i64(b, (int64_t)stil_type_size(array->element));
    for (size_t axis = 0; axis < array->axes; axis++)
        bytes = base_op_mul_i64(b, bytes, array->sizes[axis]);
    return bytes;
}

static void allocate(base_builder b, array_parts *array)
{
    const base_var header = base_i64(b, HEADER);
    array->owner.raw = stil_emit_malloc(b.raw, base_op_add_i64(b, bytes_of(b, array), header).raw);
    base_op_store_i64(b, array->owner, base_i64(b, 1));
    array->elements = base_op_add_ptr(b, array->owner, header);
}

static void count_references(base_builder b, base_var owner, int64_t change)
{
    if (base_is_literal(owner))
        return;
    base_if(b, base_op_ne_ptr(b, owner, null_of(b)));
    const base_var count = base_op_add_i64(b, base_op_load_i64(b, owner), base_i64(b, change));
    base_op_store_i64(b, owner, count);
    if (change < 0) {
        base_if(b, base_op_eq_i64(b, count, base_i64(b, 0)));
        stil_emit_free(b.raw, owner.raw);
        base_end(b);
    }
    base_end(b);
}

/* ---- Loops over a result ---- */

/* A part of the first axis. */
typedef struct {
    base_var from, to;
} stretch;

static void fill_stretch(const emitter *e, const stil_assign *a, const array_parts *made, stretch s)
{
    const base_builder b = e->b;
    const array_op op = array_op_of(a);
    const size_t depth = made->axes - (op == SCAN);
    /* The elements go to memory that nothing in the nest reads, which the loop kit cannot see. */
    const bool is_independent =
        !array_body_of(a) || !(stil_effects_of(array_body_of(a)) & STIL_WRITES);
    counted_loop loops[MAX_AXES];
    indices i = {{{NULL}}};
    for (size_t axis = 0; axis < depth; axis++) {
        loops[axis] =
            open_count(b, axis ? base_i64(b, 0) : s.from, axis ? made->sizes[axis] : s.to);
        i.at[axis] = loops[axis].index;
        if (is_independent)
            stil_annotate(loops[axis].stmt.raw, "independent", "");
    }
    if (op == SCAN) {
        emit_fold(e, a, i, base_i64(b, 0), made->sizes[depth], made);
    } else if (depth) {
        annotate_loop(loops[depth - 1], a);
        const base_var element = op == TO_MEMORY ? emit_element(e, stil_operand(a, 1), &i)
                                                 : emit_result_element(e, a, &i);
        store_scalar(b, address_of_element(b, made, &i), element);
    }
    for (size_t axis = depth; axis-- > 0;)
        close_count(b, loops[axis]);
}

static bool is_parallel(const emitter *e, const stil_assign *a)
{
    if (!stil_annotation(a, "parallel"))
        return false;
    const array_op op = array_op_of(a);
    const stil_type *first = stil_type_of(stil_operand(a, 0));
    const bool is_one_row =
        (op == REDUCE || op == SCAN || op == SUM || op == FILTER) && num_axes_of(first) == 1;
    const char *trouble = NULL;
    if (is_one_row && op != SUM)
        trouble = "each step needs the one before it; along one axis, only `sum` can be";
    else if (is_one_row && stil_type_kind_of(element_type_of(first)) >= STIL_TYPE_F32 &&
             !has_leave_to(a, "reassociate"))
        trouble = "floats must be added in order unless it has [reassociate]";
    if (trouble)
        stil_error(e->b.raw, (stil_pos){0}, "this cannot be [parallel]: %s", trouble);
    return !trouble;
}

/* Begins the body that does one of NUM_TASKS stretches of an axis.  It keeps the freedoms that
 * the operation has. */
static emitter begin_task(const emitter *e, const stil_assign *a, base_var size, stretch *s)
{
    static const char *const freedoms[] = {"reassociate", "contract", "approximate", "inexact"};
    const base_builder b = base_begin_body(e->b, (const stil_type *[]){STIL_I64}, 1);
    const base_func task = base_builder_func(b);
    for (size_t i = 0; i < sizeof freedoms / sizeof *freedoms; i++)
        if (has_leave_to(a, freedoms[i]))
            stil_annotate(task.raw, freedoms[i], "");
    const base_var length = base_op_udiv_i64(
        b, base_op_add_i64(b, size, base_i64(b, NUM_TASKS - 1)), base_i64(b, NUM_TASKS));
    s->from = base_op_mul_i64(b, base_param(task, 0), length);
    s->to = base_op_min_i64(b, base_op_add_i64(b, s->from, length), size);
    return (emitter){e->x, b};
}

static void run_tasks(const emitter *e, emitter task)
{
    stil_emit_parallel(e->b.raw, base_end_body(task.b), stil_i64(e->b.raw, NUM_TASKS));
}

static void fill(const emitter *e, const stil_assign *a, const array_parts *made)
{
    stretch s = {base_i64(e->b, 0), made->sizes[0]};
    if (!is_parallel(e, a)) {
        fill_stretch(e, a, made, s);
        return;
    }
    const emitter task = begin_task(e, a, made->sizes[0], &s);
    fill_stretch(&task, a, made, s);
    run_tasks(e, task);
}

static base_var fold_whole(const emitter *e, const stil_assign *a)
{
    const base_builder b = e->b;
    const array_parts array = parts_of_array(e->x, stil_operand(a, 0));
    stretch s = {base_i64(b, 0), array.sizes[0]};
    if (!is_parallel(e, a))
        return emit_fold(e, a, (indices){{{NULL}}}, s.from, s.to, NULL);
    array_parts sums = {.sizes = {base_i64(b, NUM_TASKS)}, .element = array.element, .axes = 1};
    allocate(b, &sums);
    const emitter task = begin_task(e, a, array.sizes[0], &s);
    const base_var sum = emit_fold(&task, a, (indices){{{NULL}}}, s.from, s.to, NULL);
    const indices own = {{base_param(base_builder_func(task.b), 0)}};
    store_scalar(task.b, address_of_element(task.b, &sums, &own), sum);
    run_tasks(e, task);

    const base_local total =
        base_declare(b, "total", base_default_value(base_builder_func(b), array.element));
    const counted_loop loop = open_count(b, base_i64(b, 0), sums.sizes[0]);
    const base_var next =
        load_scalar(b, array.element, address_of_element(b, &sums, &(indices){{loop.index}}));
    base_set(b, total, add_scalars(b, base_get(b, total), next, false));
    close_count(b, loop);
    stil_emit_free(b.raw, sums.owner.raw);
    return base_get(b, total);
}

static void keep_passing(const emitter *e, const stil_assign *a, array_parts *made)
{
    const base_builder b = e->b;
    const base_local count = base_declare(b, "count", base_i64(b, 0));
    const counted_loop loop = open_count(b, base_i64(b, 0), made->sizes[0]);
    const base_var element = emit_element(e, stil_operand(a, 0), &(indices){{loop.index}});
    /* The next one overwrites an element that fails, which spares a branch. */
    store_scalar(b, address_of_element(b, made, &(indices){{base_get(b, count)}}), element);
    const base_var passes = base_op_bool_to_i64(b, emit_body_call(e, a, &element, 1));
    base_set(b, count, base_op_add_i64(b, base_get(b, count), passes));
    close_count(b, loop);
    made->sizes[0] = base_get(b, count);
}

/* ---- Writing to the user's memory ---- */

/* Adds to `clashes` whether computing the var reads borrowed memory from `start` up to `end`. */
/* NOLINTNEXTLINE(misc-no-recursion): plan.c limits the length of a chain */
static void test_overlap(const emitter *e, const stil_var *var, stretch target, base_var *clashes)
{
    const base_builder b = e->b;
    const stil_assign *def = array_op_of(stil_def(var)) ? stil_def(var) : NULL;
    for (size_t i = 0; stil_annotation(def, LAZY_KEY) && i < stil_num_operands(def); i++)
        test_overlap(e, stil_operand(def, i), target, clashes);
    if (array_op_of(def) != FROM_MEMORY || !stil_annotation(def, BORROWED_KEY))
        return;
    const array_parts read = parts_of_array(e->x, var);
    const base_var end = base_op_add_ptr(b, read.elements, bytes_of(b, &read));
    const base_var overlaps = base_op_and_bool(b, base_op_lt_ptr(b, read.elements, target.to),
                                               base_op_lt_ptr(b, target.from, end));
    *clashes = clashes->raw ? base_op_or_bool(b, *clashes, overlaps) : overlaps;
}

static void write_to_memory(const emitter *e, const stil_assign *a)
{
    const base_builder b = e->b;
    array_parts made = parts_of_array(e->x, stil_operand(a, 1));
    const base_var address = made.elements = scalar_operand(e, a, 0), bytes = bytes_of(b, &made);
    base_var clashes = {NULL};
    test_overlap(e, stil_operand(a, 1), (stretch){address, base_op_add_ptr(b, address, bytes)},
                 &clashes);
    if (!clashes.raw) {
        fill(e, a, &made);
        return;
    }
    const base_local target = base_declare(b, "target", address);
    base_if(b, clashes);
    base_set(b, target,
             (base_var){stil_emit_malloc(b.raw, base_op_max_i64(b, bytes, base_i64(b, 1)).raw)});
    base_end(b);
    made.elements = base_get(b, target);
    fill(e, a, &made);
    base_if(b, clashes);
    base_op_copy_memory(b, address, made.elements, bytes);
    stil_emit_free(b.raw, made.elements.raw);
    base_end(b);
}

/* ---- Operations ---- */

static base_var element_at(const emitter *e, const stil_assign *a)
{
    const array_parts array = parts_of_array(e->x, stil_operand(a, 0));
    indices i;
    for (size_t axis = 0; axis < array.axes; axis++) {
        i.at[axis] = scalar_operand(e, a, axis + 1);
        refuse_if(e->b, base_op_uge_i64(e->b, i.at[axis], array.sizes[axis]));
    }
    return emit_element(e, stil_operand(a, 0), &i);
}

static void make_array(const emitter *e, const stil_assign *a)
{
    const array_op op = array_op_of(a);
    array_parts made = shape_of_result(e, a);
    if (op == FROM_MEMORY && stil_annotation(a, BORROWED_KEY)) {
        made.elements = scalar_operand(e, a, 0);
    } else if (op == FROM_MEMORY) {
        allocate(e->b, &made);
        base_op_copy_memory(e->b, made.elements, scalar_operand(e, a, 0), bytes_of(e->b, &made));
    } else if (!stil_annotation(a, LAZY_KEY)) {
        allocate(e->b, &made);
        if (op != FILTER)
            fill(e, a, &made);
        else if (!is_parallel(e, a))
            keep_passing(e, a, &made);
    }
    base_yield(e->x, made.elements);
    base_yield(e->x, made.owner);
    for (size_t axis = 0; axis < made.axes; axis++)
        base_yield(e->x, made.sizes[axis]);
}

bool stil_stock_array_lower(stil_expansion *x)
{
    const emitter e = {x, base_builder_from(x->builder)};
    const stil_assign *a = x->assign;
    const array_op op = array_op_of(a);
    if (!e.b.raw)
        return true;
    if (op == COUNT_REFERENCES)
        count_references(e.b, base_input(x, 1), stil_attrs(a)[0].integer);
    else if (op == TO_MEMORY)
        write_to_memory(&e, a);
    else if (op == SIZE)
        base_yield(x, base_input(x, 2 + (size_t)stil_attrs(a)[0].integer));
    else if (op == ELEMENT_AT)
        base_yield(x, element_at(&e, a));
    else if (is_array_type(x->source, stil_type_of(stil_result(a, 0))))
        make_array(&e, a);
    else
        base_yield(x, fold_whole(&e, a));
    return true;
}
