/* vectors.c - builds the instructions of SIMD from the stock operators.
 *
 * A v128 stays on the stack with the lanes that its instruction gave it, and is reinterpreted only
 * where others are wanted.
 */
#include "builders/readers/wasm/build.h"
#include "il/literal.h"
#include "ops/simd/families.h"

typedef struct {
    body_builder *s;
    const instruction *in;
    const vector_code *code;
    stil_type_kind from, to;
} job;

static const stil_type *type_with(const body_builder *s, stil_type_kind lane, uint32_t size)
{
    return stil_simd_type(s->r->m, lane, size / lane_size(lane));
}

static stil_var *emit(const body_builder *s, int op, const stil_attr *attrs, const stil_type *type,
                      stil_var *const *operands, size_t count)
{
    const stil_rhs rhs = {STIL_RHS_OP, op,    attrs,
                          operands,    count, .result_types = type ? &type : NULL};
    return stil_result(stil_emit_rhs(s->b, &rhs, NULL, 0), 0);
}

stil_var *with_lanes(const body_builder *s, stil_var *v, stil_type_kind lane)
{
    const stil_type *type = type_with(s, lane, V128_SIZE);
    const node *var = (const node *)v;
    if (!v || !type || stil_type_of(v) == type)
        return v;
    if (var->kind == NODE_LITERAL)
        return (stil_var *)literal(func_of(var), type, literal_bytes(stil_type_of(v), var));
    return emit(s, wasm_OP_reinterpret, NULL, type, &v, 1);
}

static stil_var *pop_vector(const job *j)
{
    return with_lanes(j->s, vec_pop(&j->s->stack), j->from);
}

static stil_var *zeros(const job *j, stil_type_kind lane, uint32_t size)
{
    return stil_default_value(stil_builder_func(j->s->b), type_with(j->s, lane, size));
}

/* The operator of the instruction's family, with a result of so many bytes. */
static stil_var *operate(const job *j, uint32_t size, stil_var *const *operands, size_t count)
{
    return emit(j->s, member_for(j->code->family, j->from), &(stil_attr){.integer = j->in->index},
                size ? type_with(j->s, j->to, size) : NULL, operands, count);
}

/* So many bytes' worth of the lanes of one vector or two, from `first` on. */
static stil_var *pick(const job *j, stil_var *v, stil_var *second, uint32_t first, uint32_t step,
                      uint32_t size)
{
    int64_t indices[V128_SIZE];
    const size_t count = size / lane_size(stil_type_lane(stil_type_of(v)));
    for (uint32_t i = 0; i < count; i++)
        indices[i] = first + i * step;
    return emit(j->s, wasm_OP_shuffle, &(stil_attr){.ints = {indices, count}}, NULL,
                (stil_var *[]){v, second}, second ? 2 : 1);
}

static stil_var *widened(const job *j, stil_var *v, uint32_t first, uint32_t step)
{
    return operate(j, V128_SIZE, (stil_var *[]){pick(j, v, NULL, first, step, V128_SIZE / 2)}, 1);
}

static stil_var *combined(const job *j, stock_id family, stil_var *x, stil_var *y)
{
    return apply(j->s, member_for(family, j->to), x, y);
}

/* ---- Accesses ---- */

static stil_var *load(const job *j)
{
    return emit(j->s, wasm_OP_load_lanes, j->in->attrs,
                type_with(j->s, j->from, size_of_vector_access(j->code)), pop_values(j->s, 1), 1);
}

static stil_var *load_scalar(const job *j)
{
    const int op = j->from == STIL_TYPE_I8    ? wasm_OP_uload8_i32
                   : j->from == STIL_TYPE_I16 ? wasm_OP_uload16_i32
                   : j->from == STIL_TYPE_I32 ? wasm_OP_load_i32
                                              : wasm_OP_load_i64;
    return emit(j->s, op, j->in->attrs, NULL, pop_values(j->s, 1), 1);
}

static void store(const job *j)
{
    stil_var *v = j->code->shape == SHAPE_STORE
                      ? vec_pop(&j->s->stack)
                      : pick(j, pop_vector(j), NULL, j->in->index, 1, lane_size(j->from));
    emit(j->s, wasm_OP_store_lanes, j->in->attrs, NULL, (stil_var *[]){*pop_values(j->s, 1), v}, 2);
}

/* ---- What gives a value ---- */

static stil_var *of_two_vectors(const job *j)
{
    stil_var *y = pop_vector(j), *x = pop_vector(j), *part;
    const uint32_t start = j->code->shape == SHAPE_HIGH_PRODUCTS ? V128_SIZE / lane_size(j->to) : 0;
    int64_t indices[V128_SIZE];
    switch (j->code->shape) {
    case SHAPE_BINARY:
        return operate(j, V128_SIZE, (stil_var *[]){x, y}, 2);
    case SHAPE_AND_NOT:
        return combined(j, STOCK_and_i32, x, combined(j, STOCK_not_i32, y, NULL));
    case SHAPE_SECOND_IF:
        part = emit(j->s, member_for(j->code->family, j->from), NULL,
                    type_with(j->s, integer_lane(lane_size(j->from)), V128_SIZE),
                    (stil_var *[]){y, x}, 2);
        return emit(j->s, wasm_OP_blend_bits, NULL, NULL, (stil_var *[]){y, x, part}, 3);
    case SHAPE_SHUFFLE:
        for (size_t i = 0; i < V128_SIZE; i++)
            indices[i] = ((const uint8_t *)j->in->value.bytes)[i];
        return emit(j->s, wasm_OP_shuffle, &(stil_attr){.ints = {indices, V128_SIZE}}, NULL,
                    (stil_var *[]){x, y}, 2);
    default:
        part = widened(j, x, start, 1);
        return combined(j, STOCK_mul_i32, part, widened(j, y, start, 1));
    }
}

static stil_var *of_one_vector(const job *j)
{
    const body_builder *s = j->s;
    stil_var *x = pop_vector(j), *part;
    switch (j->code->shape) {
    case SHAPE_UNARY:
        return operate(j, V128_SIZE, &x, 1);
    case SHAPE_SIGNS:
        return apply(s, wasm_OP_i64_to_i32, operate(j, 0, &x, 1), NULL);
    case SHAPE_EXTRACT:
        return operate(j, 0, &x, 1);
    case SHAPE_EXTRACT_UNSIGNED:
        return apply(s, wasm_OP_and_i32, operate(j, 0, &x, 1),
                     stil_i32(s->b, j->from == STIL_TYPE_I8 ? UINT8_MAX : UINT16_MAX));
    case SHAPE_TO_LOW_HALF:
        return pick(j, operate(j, V128_SIZE / 2, &x, 1), zeros(j, j->to, V128_SIZE / 2), 0, 1,
                    V128_SIZE);
    case SHAPE_SUMS_OF_PAIRS:
        part = widened(j, x, 0, 2);
        return combined(j, STOCK_add_i32, part, widened(j, x, 1, 2));
    case SHAPE_ANY_TRUE:
    case SHAPE_ALL_TRUE:
        part = operate(j, V128_SIZE, (stil_var *[]){x, zeros(j, j->from, V128_SIZE)}, 2);
        part = apply(s, wasm_OP_sign_bits, part, NULL);
        return j->code->shape == SHAPE_ALL_TRUE
                   ? apply(s, wasm_OP_eq_i64, part, stil_i64(s->b, 0))
                   : apply(s, wasm_OP_ne_i64, part, stil_i64(s->b, UINT16_MAX));
    default:
        return widened(j, x,
                       j->code->shape == SHAPE_OF_HIGH_HALF ? V128_SIZE / lane_size(j->to) : 0, 1);
    }
}

static stil_var *value_of(const job *j)
{
    stil_var *x, *y;
    switch (j->code->shape) {
    case SHAPE_CONSTANT:
        return j->in->type ? (stil_var *)literal(stil_builder_func(j->s->b), j->in->type,
                                                 j->in->value.bytes)
                           : NULL;
    case SHAPE_LOAD:
        return load(j);
    case SHAPE_LOAD_HALF:
        return operate(j, V128_SIZE, (stil_var *[]){load(j)}, 1);
    case SHAPE_LOAD_SPLAT:
    case SHAPE_SPLAT:
        return operate(j, V128_SIZE,
                       j->code->shape == SHAPE_SPLAT ? pop_values(j->s, 1)
                                                     : (stil_var *[]){load_scalar(j)},
                       1);
    case SHAPE_LOAD_ZERO:
    case SHAPE_LOAD_LANE:
        x = j->code->shape == SHAPE_LOAD_ZERO ? zeros(j, j->from, V128_SIZE) : pop_vector(j);
        return operate(j, V128_SIZE, (stil_var *[]){x, load_scalar(j)}, 2);
    case SHAPE_SHIFT:
    case SHAPE_REPLACE:
        y = *pop_values(j->s, 1);
        if (j->code->shape == SHAPE_SHIFT && j->from == STIL_TYPE_I64)
            y = apply(j->s, wasm_OP_u32_to_i64, y, NULL);
        return operate(j, V128_SIZE, (stil_var *[]){pop_vector(j), y}, 2);
    case SHAPE_TERNARY:
        x = pop_vector(j);
        y = pop_vector(j);
        return operate(j, V128_SIZE, (stil_var *[]){pop_vector(j), y, x}, 3);
    default:
        return (num_vectors_taken(j->code->shape) == 2 ? of_two_vectors : of_one_vector)(j);
    }
}

void build_vector_instruction(body_builder *s, const instruction *in)
{
    job j = {s, in, &vector_codes[in->code - VECTOR_CODES], 0, 0};
    j.from = j.code->from
                 ? j.code->from
                 : integer_lane(lane_size(stil_type_lane(stil_type_of(vec_top(&s->stack)))));
    j.to = j.code->to ? j.code->to : j.from;
    if (j.code->shape >= SHAPE_STORE_LANE)
        store(&j);
    else
        push(s, value_of(&j));
}
