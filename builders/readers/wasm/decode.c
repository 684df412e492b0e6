/* decode.c - one instruction, with its immediates. */
#include <string.h>

#include "builders/readers/wasm/reader.h"

static void refuse_code(reader *r, unsigned code)
{
    static const struct {
        unsigned first, last;
        const char *proposal;
    } known[] = {{0x06, 0x09, "legacy exceptions"},
                 {0x14, 0x15, "typed function references"},
                 {0x18, 0x19, "legacy exceptions"},
                 {0xd3, 0xd3, "GC"},
                 {0xd4, 0xd6, "typed function references"},
                 {0xe0, 0xe6, "stack switching"},
                 {0xfb, 0xfb, "GC"},
                 {0xfe, 0xfe, "threads"}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (code >= known[i].first && code <= known[i].last)
            refuse_proposal(r, known[i].proposal);
    refuse_input(r, "0x%02x is not an instruction", code);
}

static void take_signature(instruction *in, const stil_type *type)
{
    in->type = type;
    in->params = stil_type_params(type);
    in->results = stil_type_results(type);
}

/* A type is a negative number of one byte, and an index is positive. */
static void decode_block_type(reader *r, instruction *in)
{
    if (r->at < r->end && *r->at == FORM_EMPTY) {
        r->at++;
    } else if (r->at < r->end && (*r->at & 0xc0) == 0x40) {
        const stil_type *result = read_value_type(r);
        if (result)
            take_signature(in, stil_func_type(r->m, NULL, 0, &result, 1));
    } else {
        int64_t index = (int64_t)read_number(r, 33, true);
        if (index >= 0 && index < r->types.count)
            take_signature(in, r->types.at[index]);
        else
            refuse_input(r, "there is no type %lld", (long long)index);
    }
}

static void decode_labels(reader *r, uint32_t count)
{
    r->labels.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t label = read_u32(r);
        vec_push(r->heap, &r->labels, label);
    }
}

static void decode_clauses(reader *r)
{
    r->clauses.count = 0;
    for (uint32_t count = read_count(r); count > 0 && is_reading(r); count--) {
        catch_clause clause = {.flags = read_byte(r)};
        if (clause.flags > (CATCH_ALL | CATCH_GIVES_EXCEPTION))
            refuse_input(r, "%u is not a kind of catch", clause.flags);
        clause.tag = clause.flags & CATCH_ALL ? NULL : symbol_at(r, SPACE_TAG, read_u32(r));
        clause.label = read_u32(r);
        vec_push(r->heap, &r->clauses, clause);
    }
}

static void decode_null(reader *r, instruction *in)
{
    static const uint32_t null = 0;
    const bool is_no_exception = r->at < r->end && *r->at == FORM_NO_EXCEPTION;
    r->at += is_no_exception;
    in->type = is_no_exception ? exnref_type(r) : read_reference_type(r);
    in->value.bytes = &null;
}

static void decode_access(reader *r, instruction *in, unsigned log_size)
{
    uint32_t alignment = read_u32(r);
    if (alignment >> 6 == 1)
        refuse_proposal(r, "multiple memories");
    if (alignment > log_size)
        refuse_input(r, "the alignment is larger than the access");
    in->attrs[0].integer = read_u32(r);
    if (!r->spaces[SPACE_MEMORY].count)
        symbol_at(r, SPACE_MEMORY, 0);
}

static void decode_operator(reader *r, instruction *in)
{
    const operator_code *code = &operator_codes[in->code];
    if (!code->exists) {
        refuse_code(r, in->code);
        return;
    }
    if (code->is_access) {
        decode_access(r, in, code->log_size);
        return;
    }
    for (unsigned i = 0; i < r->m->il->ops[code->op]->num_attrs; i++) {
        index_space space = code->spaces[i];
        in->index = space == SPACE_MEMORY ? read_byte(r) : read_u32(r);
        if (space == SPACE_MEMORY && in->index)
            refuse_proposal(r, "multiple memories");
        if (space == SPACE_SEGMENT && !r->has_data_count)
            refuse_input(r, "this instruction needs a data count section");
        const stil_type *element =
            element_type(in->attrs[i].symbol = symbol_at(r, space, in->index));
        if (element && in->type && element != in->type)
            refuse_input(r, "type mismatch: cannot copy between %s and %s", in->type->name,
                         element->name);
        in->type = element;
    }
}

static void decode_constant(reader *r, instruction *in)
{
    in->type = stil_scalar_type(STIL_TYPE_I32 + in->code - CODE_I32_CONST);
    if (in->code <= CODE_I64_CONST) {
        in->value.i64 = (int64_t)read_number(r, 8 * in->type->size, true);
    } else {
        span bits = read_span(r, in->type->size);
        memcpy(&in->value, bits.at, bits.length);
    }
}

static void expect_lane(reader *r, unsigned index, unsigned count)
{
    if (index >= count)
        refuse_input(r, "there is no lane %u", index);
}

static void decode_vector_instruction(reader *r, instruction *in)
{
    enum { LAST_RELAXED = 0x113 };
    const uint32_t number = read_u32(r);
    if (number >= NUM_VECTOR_CODES && number <= LAST_RELAXED)
        refuse_proposal(r, "relaxed SIMD");
    if (number >= NUM_VECTOR_CODES || !vector_codes[number].shape) {
        refuse_input(r, "0xfd %u is not an instruction of WebAssembly 2.0", number);
        return;
    }
    const vector_code *code = &vector_codes[number];
    in->code = VECTOR_CODES + number;
    in->type = v128_type(r->m);
    if (code->shape >= SHAPE_LOAD)
        decode_access(r, in, (unsigned)__builtin_ctz(size_of_vector_access(code)));
    in->index = has_lane_index(code->shape) ? read_byte(r) : 0;
    expect_lane(r, in->index, V128_SIZE / lane_size(code->from));
    const span bytes =
        read_span(r, code->shape == SHAPE_CONSTANT || code->shape == SHAPE_SHUFFLE ? V128_SIZE : 0);
    for (size_t i = 0; code->shape == SHAPE_SHUFFLE && i < bytes.length; i++)
        expect_lane(r, (uint8_t)bytes.at[i], 2 * V128_SIZE);
    in->value.bytes = bytes.at;
}

bool decode(reader *r, instruction *in)
{
    r->mark = r->at;
    /* Zeroing all of it would cost as much as the rest. */
    in->code = read_byte(r);
    in->type = NULL;
    in->attrs[0].symbol = NULL;
    in->value.i64 = 0;
    in->params = in->results = (stil_types){0};
    switch (in->code) {
    case CODE_UNREACHABLE:
    case CODE_NOP:
    case CODE_ELSE:
    case CODE_END:
    case CODE_RETURN:
    case CODE_THROW_REF:
    case CODE_DROP:
    case CODE_SELECT:
    case CODE_I32_EQZ:
    case CODE_I64_EQZ:
        break;
    case CODE_BLOCK:
    case CODE_LOOP:
    case CODE_IF:
        decode_block_type(r, in);
        break;
    case CODE_TRY_TABLE:
        decode_block_type(r, in);
        decode_clauses(r);
        break;
    case CODE_THROW:
        in->attrs[0].symbol = symbol_at(r, SPACE_TAG, read_u32(r));
        in->params = stil_type_params(tag_signature(in->attrs[0].symbol));
        break;
    case CODE_BR:
    case CODE_BR_IF:
    case CODE_BR_TABLE:
        decode_labels(r, in->code == CODE_BR_TABLE ? read_count(r) + 1 : 1);
        break;
    case CODE_CALL:
    case CODE_RETURN_CALL:
        take_signature(in,
                       stil_type_of(in->attrs[0].symbol = symbol_at(r, SPACE_FUNC, read_u32(r))));
        break;
    case CODE_CALL_INDIRECT:
    case CODE_RETURN_CALL_INDIRECT:
        take_signature(in, read_type_index(r));
        if (element_type(in->attrs[0].symbol = symbol_at(r, SPACE_TABLE, read_u32(r))) !=
            r->funcref)
            refuse_input(r, "type mismatch: an indirect call needs a table of funcref");
        break;
    case CODE_SELECT_TYPED:
        in->type = read_u32(r) == 1 ? read_value_type(r) : refuse_input(r, "a select has one type");
        break;
    case CODE_LOCAL_GET:
    case CODE_LOCAL_SET:
    case CODE_LOCAL_TEE:
        in->index = read_u32(r);
        break;
    case CODE_GLOBAL_GET:
    case CODE_GLOBAL_SET:
        in->index = read_u32(r);
        in->type = stil_type_of(in->attrs[0].symbol = symbol_at(r, SPACE_GLOBAL, in->index));
        break;
    case CODE_I32_CONST:
    case CODE_I64_CONST:
    case CODE_F32_CONST:
    case CODE_F64_CONST:
        decode_constant(r, in);
        break;
    case CODE_REF_NULL:
        decode_null(r, in);
        break;
    case CODE_VECTOR_PREFIX:
        decode_vector_instruction(r, in);
        break;
    case CODE_PREFIX:
        in->index = read_u32(r);
        if (in->index >= NUM_CODES - PREFIXED)
            return refuse_input(r, "0xfc %u is not an instruction of WebAssembly 2.0", in->index);
        in->code = PREFIXED + in->index;
        decode_operator(r, in);
        break;
    default:
        decode_operator(r, in);
    }
    return is_reading(r);
}
