/* runtime_heap.c - the heap of heap.c, with the same checks, on calloc and free.
 *
 * There is a record for each allocation, in a table that doubles whenever its count reaches a power
 * of two.  An allocation holds its values, and then a byte for each that says whether it was
 * written.
 */
#include "ops/bril/runtime.h"

/* The fields of a record.  One that is free has the size 0, and the next free one as its count. */
enum { BYTES = 0, COUNT = 8, SIZE = 16, GENERATION = 24, RECORD_SIZE = 32 };

static base_var field(base_builder b, base_var record, int offset)
{
    return offset ? base_op_add_ptr(b, record, INT(offset)) : record;
}

static base_var record_at(stil_expansion *x, base_builder b, base_var number)
{
    base_var records = base_get_global(b, heap_state(x, HEAP_RECORDS));
    return base_op_add_ptr(b, records, OP(mul, number, INT(RECORD_SIZE)));
}

/* Returns zeros, which say that the helper has failed. */
static void fail_if(base_builder b, base_var cond)
{
    base_func f = base_builder_func(b);
    stil_types types = stil_type_results(stil_type_of(f.raw));
    base_var zero = base_default_value(f, types.count ? types.items[0] : NULL);
    base_if(b, cond);
    base_return_values(b, (const base_var[]){zero, zero}, types.count);
    base_end(b);
}

static base_var allocate(stil_expansion *x, base_builder b, base_var count, base_var size)
{
    base_var bytes = base_result(CALL(x, b, HELPER_CALLOC, count, size), 0);
    fail_if(b, base_op_eq_ptr(b, bytes, NULL_PTR));
    return bytes;
}

static void count_live(stil_expansion *x, base_builder b, int64_t change)
{
    stil_global *live = heap_state(x, HEAP_LIVE);
    base_set_global(b, live, OP(add, base_get_global(b, live), INT(change)));
}

/* Record 0 is never used. */
static base_var add_record(stil_expansion *x, base_builder b)
{
    stil_global *records = heap_state(x, HEAP_RECORDS);
    base_var last = base_get_global(b, heap_state(x, HEAP_COUNT)), number = OP(add, last, INT(1));
    fail_if(b, OP(gt, number, INT(INT32_MAX)));
    base_if(b, OP(eq, OP(and, number, last), INT(0)));
    base_var old = base_get_global(b, records),
             larger = allocate(x, b, number, INT(2 * RECORD_SIZE));
    base_if(b, OP(gt, last, INT(0)));
    base_op_copy_memory(b, larger, old, OP(mul, number, INT(RECORD_SIZE)));
    CALL(x, b, HELPER_FREE, old);
    base_end(b);
    base_set_global(b, records, larger);
    base_end(b);
    base_set_global(b, heap_state(x, HEAP_COUNT), number);
    return number;
}

void build_alloc(stil_expansion *x, base_builder b, const base_var *args)
{
    base_var count = args[0], size = args[1], bytes = allocate(x, b, count, OP(add, size, INT(1)));
    stil_global *first_free = heap_state(x, HEAP_FIRST_FREE);
    base_local number = base_declare(b, "number", base_get_global(b, first_free));
    base_if(b, OP(eq, GET(number), INT(0)));
    base_set(b, number, add_record(x, b));
    base_end(b);
    base_var record = record_at(x, b, GET(number));
    base_set_global(b, first_free, OP(load, field(b, record, COUNT)));
    base_op_store_ptr(b, field(b, record, BYTES), bytes);
    OP(store, field(b, record, COUNT), count);
    OP(store, field(b, record, SIZE), size);
    count_live(x, b, 1);
    base_var generation = base_op_load_i32(b, field(b, record, GENERATION));
    base_return_values(b, (const base_var[]){base_op_i64_to_i32(b, GET(number)), generation}, 2);
}

void build_record(stil_expansion *x, base_builder b, const base_var *args)
{
    base_var number = base_op_u32_to_i64(b, args[0]),
             last = base_get_global(b, heap_state(x, HEAP_COUNT));
    fail_if(b, OP(uge, OP(sub, number, INT(1)), last));
    base_var record = record_at(x, b, number);
    fail_if(b, base_op_ne_i32(b, base_op_load_i32(b, field(b, record, GENERATION)), args[1]));
    base_return(b, record);
}

static base_var find_record(stil_expansion *x, base_builder b, const base_var *pointer)
{
    base_var record = base_result(call_helper(x, b, HELPER_RECORD, pointer), 0);
    fail_if(b, base_op_eq_ptr(b, record, NULL_PTR));
    return record;
}

void build_place(stil_expansion *x, base_builder b, const base_var *args)
{
    base_var record = find_record(x, b, args), index = args[2], size = args[3], writing = args[4];
    base_var count = OP(load, field(b, record, COUNT)),
             bytes = base_op_load_ptr(b, field(b, record, BYTES));
    fail_if(b, OP(ne, OP(load, field(b, record, SIZE)), size));
    fail_if(b, OP(uge, index, count));
    base_var written = base_op_add_ptr(b, bytes, OP(add, OP(mul, count, size), index));
    base_if(b, writing);
    base_op_store_bool(b, written, base_bool(b, true));
    base_else(b);
    fail_if(b, base_op_not_bool(b, base_op_load_bool(b, written)));
    base_end(b);
    base_return(b, base_op_add_ptr(b, bytes, OP(mul, index, size)));
}

void build_release(stil_expansion *x, base_builder b, const base_var *args)
{
    stil_global *first_free = heap_state(x, HEAP_FIRST_FREE);
    base_var record = find_record(x, b, args), size = field(b, record, SIZE);
    fail_if(b, OP(eq, OP(load, size), INT(0)));
    fail_if(b, OP(ne, args[2], INT(0)));
    CALL(x, b, HELPER_FREE, base_op_load_ptr(b, field(b, record, BYTES)));
    OP(store, size, INT(0));
    base_var next_free = base_get_global(b, first_free),
             generation = base_op_add_i32(b, args[1], base_i32(b, 1));
    OP(store, field(b, record, COUNT), next_free);
    base_op_store_i32(b, field(b, record, GENERATION), generation);
    base_set_global(b, first_free, base_op_u32_to_i64(b, args[0]));
    count_live(x, b, -1);
    base_return(b, base_bool(b, true));
}
