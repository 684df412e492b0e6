/* tape.c - the memory that derivatives need as they run, as functions in the IL. */
#include "ops/derivatives/tape.h"

#include "ops/derivatives/partials.h"
#include "ops/derivatives/replay.h"

/* The fields of the state.  A shadow follows a header that points at the one made before it. */
enum { START = 0, LIMIT = 8, SHADOWS = 16, STATE_SIZE = 24, HEADER = 16 };

enum { FIRST_TAPE = 64 << 10, GROWTH = 4 };

static base_var field(base_builder b, base_var state, int64_t offset)
{
    return base_op_add_ptr(b, state, base_i64(b, offset));
}

static base_var param_of(base_builder b, size_t index)
{
    return base_param(base_builder_func(b), index);
}

/* Begins a helper that takes values like these. */
static base_builder begin_for(const runtime_helpers *h, stil_func **made, const char *name,
                              stil_var *const *args, size_t count, const stil_type *result)
{
    const stil_type *params[3];
    for (size_t i = 0; i < count; i++)
        params[i] = stil_type_of(args[i]);
    *made = new_helper(h->m, "derivative", name,
                       stil_func_type(h->m, params, count, &result, result != NULL));
    return (base_builder){stil_build(*made, 0)};
}

stil_var *emit_new_state(base_builder b)
{
    return base_op_stack_slot(b, STATE_SIZE, TAPE_CELL).raw;
}

static void build_release(base_builder b)
{
    const base_var state = param_of(b, 0),
                   null = base_default_value(base_builder_func(b), STIL_PTR);
    stil_emit_free(b.raw, base_op_load_ptr(b, field(b, state, START)).raw);
    const base_local next =
        base_declare(b, "shadow", base_op_load_ptr(b, field(b, state, SHADOWS)));
    base_while(b);
    const base_var shadow = base_get(b, next);
    base_do(b, base_op_ne_ptr(b, shadow, null));
    base_set(b, next, base_op_load_ptr(b, shadow));
    stil_emit_free(b.raw, shadow.raw);
    base_end(b);
    base_finish(b);
}

void emit_release(runtime_helpers *h, base_builder b, stil_var *state)
{
    if (!h->release)
        build_release(begin_for(h, &h->release, "release", &state, 1, NULL));
    stil_call(b.raw, h->release, &state, 1);
}

static void build_allocation(base_builder b, bool has_state)
{
    const base_var size = param_of(b, 0), header = base_i64(b, has_state ? HEADER : 0);
    const base_var start = {stil_emit_malloc(b.raw, base_op_add_i64(b, size, header).raw)};
    const base_var shadow = base_op_add_ptr(b, start, header);
    if (has_state) {
        const base_var list = field(b, param_of(b, 1), SHADOWS);
        base_op_store_ptr(b, start, base_op_load_ptr(b, list));
        base_op_store_ptr(b, list, start);
        base_op_fill_memory(b, shadow, base_i32(b, 0), size);
    }
    base_return(b, shadow);
    base_finish(b);
}

stil_var *emit_allocation(runtime_helpers *h, base_builder b, stil_var *state, stil_var *size)
{
    stil_var *args[] = {size, state};
    const size_t count = state ? 2 : 1;
    if (!h->allocate)
        build_allocation(begin_for(h, &h->allocate, "allocate", args, count, STIL_PTR), state);
    return stil_result(stil_call(b.raw, h->allocate, args, count), 0);
}

/* ---- The tape ---- */

stil_var *emit_is_full(base_builder b, stil_var *state, stil_var *top, int64_t size)
{
    const base_var limit = base_op_load_ptr(b, field(b, (base_var){state}, LIMIT));
    return base_op_lt_i64(b, base_op_sub_ptr(b, limit, (base_var){top}), base_i64(b, size)).raw;
}

static void build_growth(base_builder b)
{
    const base_var state = param_of(b, 0), old = base_op_load_ptr(b, field(b, state, START));
    const base_var used = base_op_sub_ptr(b, param_of(b, 1), old);
    const base_var wanted =
        base_op_add_i64(b, base_op_mul_i64(b, used, base_i64(b, GROWTH)), param_of(b, 2));
    const base_var size = base_op_max_i64(b, wanted, base_i64(b, FIRST_TAPE));
    const base_var start = {stil_emit_malloc(b.raw, size.raw)};
    base_op_copy_memory(b, start, old, used);
    stil_emit_free(b.raw, old.raw);
    base_op_store_ptr(b, field(b, state, START), start);
    base_op_store_ptr(b, field(b, state, LIMIT), base_op_add_ptr(b, start, size));
    base_return(b, base_op_add_ptr(b, start, used));
    stil_annotate(base_builder_func(b).raw, "inline", "never");
    base_finish(b);
}

stil_var *emit_growth(runtime_helpers *h, base_builder b, stil_var *state, stil_var *top,
                      int64_t size)
{
    stil_var *args[] = {state, top, stil_i64(b.raw, size)};
    if (!h->grow)
        build_growth(begin_for(h, &h->grow, "grow_tape", args, 3, STIL_PTR));
    return stil_result(stil_call(b.raw, h->grow, args, 3), 0);
}

/* ---- Copies ---- */

static void build_move_back(base_builder b, const stil_type *type)
{
    const replay r = {.b = b};
    const base_var zero = base_i64(b, 0), unit = base_i64(b, type->size);
    const base_var target = param_of(b, 0), source = param_of(b, 1);
    base_if(b, base_op_ne_i64(b, target, zero));
    const base_local offset = base_declare(b, "offset", zero);
    base_while(b);
    const base_var at = base_get(b, offset), next = base_op_add_i64(b, at, unit);
    base_do(b, base_op_le_i64(b, next, param_of(b, 2)));
    stil_var *here = base_op_add_i64(b, target, at).raw,
             *moved = access_shadow(&r, here, type, NULL);
    access_shadow(&r, here, type, stil_default_value(base_builder_func(b).raw, type));
    base_if(b, base_op_ne_i64(b, source, zero));
    stil_var *there = base_op_add_i64(b, source, at).raw;
    access_shadow(&r, there, type,
                  emit_float_op(b.raw, "add", access_shadow(&r, there, type, NULL), moved));
    base_end(b);
    base_set(b, offset, next);
    base_end(b);
    base_end(b);
    base_finish(b);
}

void emit_move_back(runtime_helpers *h, base_builder b, const stil_type *type,
                    stil_var *const args[3])
{
    stil_func **own = &h->move_back[type == STIL_F64];
    if (!*own)
        build_move_back(begin_for(h, own, "move_back", args, 3, NULL), type);
    stil_call(b.raw, *own, args, 3);
}
