/* vectors.c - operations on vectors as instructions.  A vector of less than 16 bytes lies at the
 * start of a v128, whose other bytes may be anything. */
#include "ops/wasm/vector_codes.h"
#include "targets/wasm/writer.h"

/* The instruction that is just that operation, or -1. */
static int code_for(vector_operation op)
{
    for (int i = 0; i < NUM_VECTOR_CODES; i++) {
        const vector_code *code = &vector_codes[i];
        if (code->family == op.family && code->shape && code->shape <= SHAPE_REPLACE &&
            (!code->from ||
             (code->from == op.from->lane && (!is_vector(op.to) || code->to == op.to->lane))))
            return i;
    }
    return -1;
}

static bool has_instruction(const vector_target *target, vector_operation op)
{
    (void)target;
    const bool packs = op.family == STOCK_pack_sat || op.family == STOCK_upack_sat;
    return code_for(op) >= 0 &&
           (packs ? op.from->size == V128_SIZE : !is_shift(op.family) || op.has_scalar_count);
}

const vector_target wasm_vector_target = {V128_SIZE, .has = has_instruction, .unit = &wasm_unit};

bool keeps_bits(const stil_func *f, const node *a)
{
    if (!applies(a, wasm_OP_shuffle))
        return works_on_lanes(a) && vector_operation_of(f, a).family == STOCK_reinterpret;
    const stil_ints indices = attrs_of(a)[0].ints;
    return !indices.items[0] && are_in_a_row(indices.items, indices.count) &&
           indices.count <= count_lanes(f, operand(f, a, 0));
}

static void put_vector_code(buffer *out, unsigned code)
{
    put_byte(out, CODE_VECTOR_PREFIX);
    put_unsigned(out, code);
}

void put_vector_constant(buffer *out, const void *bytes, size_t size)
{
    char whole[V128_SIZE] = {0};
    if (bytes)
        memcpy(whole, bytes, size);
    put_vector_code(out, VECTOR_CONST);
    say_span(out, whole, sizeof whole);
}

static void put_shuffle(writer *w, const node *a, vector_operation op)
{
    const uint32_t size = lane_size(op.from->lane), count = op.from->num_lanes;
    char places[V128_SIZE] = {0};
    for (uint32_t i = 0; i < op.to->size; i++) {
        const uint32_t index = (uint32_t)attrs_of(a)[0].ints.items[i / size];
        places[i] = (char)(index / count * V128_SIZE + index % count * size + i % size);
    }
    if (num_operands(a) == 1) {
        put_vector_constant(&w->code, places, sizeof places);
        put_vector_code(&w->code, VECTOR_SWIZZLE);
    } else {
        put_vector_code(&w->code, VECTOR_SHUFFLE);
        say_span(&w->code, places, sizeof places);
    }
}

void put_vector_access(writer *w, const node *a)
{
    const uint32_t size = type_of(w->f, a->type ? a : operand(w->f, a, 1))->size;
    const unsigned log = (unsigned)__builtin_ctz(size);
    put_vector_code(&w->code, size == V128_SIZE ? (a->type ? VECTOR_LOAD : VECTOR_STORE)
                              : !a->type        ? VECTOR_STORE8_LANE + log
                              : size < 4        ? VECTOR_LOAD8_SPLAT + log
                                                : VECTOR_LOAD32_ZERO + log - 2);
    put_memory_argument(w, a, log);
    if (!a->type && size < V128_SIZE)
        put_byte(&w->code, 0);
}

void put_vector_operation(writer *w, const node *a)
{
    const vector_operation op = vector_operation_of(w->f, a);
    buffer *out = &w->code;
    if (op.family == STOCK_shuffle) {
        put_shuffle(w, a, op);
        return;
    }
    if (op.has_scalar_count && op.from->lane == STIL_TYPE_I64)
        put_byte(out, (unsigned)w->codes[wasm_OP_i64_to_i32]);
    put_vector_code(out, (unsigned)code_for(op));
    if (op.family == STOCK_lane || op.family == STOCK_with_lane)
        put_byte(out, (unsigned)attrs_of(a)[0].integer);
    if (op.family != STOCK_sign_bits)
        return;
    if (op.from->size < V128_SIZE) {
        put_constant(out, STIL_I32, &(int32_t){(1 << op.from->num_lanes) - 1});
        put_byte(out, (unsigned)w->codes[wasm_OP_and_i32]);
    }
    put_byte(out, (unsigned)w->codes[wasm_OP_u32_to_i64]);
}
