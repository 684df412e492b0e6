/* vector_codes.h - the instructions of WebAssembly's SIMD, as what they do to lanes. */
#ifndef OPS_WASM_VECTOR_CODES_H
#define OPS_WASM_VECTOR_CODES_H

#include "il/types/lanes.h"
#include "ops/stock_ids.h"

enum { V128_SIZE = 16, NUM_VECTOR_CODES = 256 };

/* Those that the writer picks by other things than a family. */
enum {
    VECTOR_LOAD,
    VECTOR_LOAD8_SPLAT = 7,
    VECTOR_STORE = 11,
    VECTOR_CONST,
    VECTOR_SHUFFLE,
    VECTOR_SWIZZLE,
    VECTOR_STORE8_LANE = 88,
    VECTOR_LOAD32_ZERO = 92
};

/* What an instruction makes of the operator of its family. */
typedef enum {
    NO_SHAPE,

    /* Just that operator. */
    SHAPE_UNARY,
    SHAPE_BINARY,
    SHAPE_TERNARY,
    SHAPE_SHIFT,
    SHAPE_SPLAT,
    SHAPE_SIGNS,
    SHAPE_OF_LOW_HALF,
    SHAPE_TO_LOW_HALF, /* with zeros above */
    SHAPE_EXTRACT,
    SHAPE_REPLACE,

    /* Several operators. */
    SHAPE_EXTRACT_UNSIGNED,
    SHAPE_OF_HIGH_HALF,
    SHAPE_LOW_PRODUCTS,
    SHAPE_HIGH_PRODUCTS,
    SHAPE_SUMS_OF_PAIRS,
    SHAPE_AND_NOT,
    SHAPE_SECOND_IF, /* the test of the second and the first holds, and else the first */
    SHAPE_ANY_TRUE,
    SHAPE_ALL_TRUE,
    SHAPE_CONSTANT,
    SHAPE_SHUFFLE,

    /* Accesses. */
    SHAPE_LOAD,
    SHAPE_LOAD_HALF,
    SHAPE_LOAD_SPLAT,
    SHAPE_LOAD_ZERO,
    SHAPE_LOAD_LANE,
    SHAPE_STORE_LANE,
    SHAPE_STORE
} vector_shape;

typedef struct {
    uint8_t shape;
    uint8_t from,
        to; /* the kinds of lane of its operands, or 0 if any will do; and of its result */
    int16_t family;
} vector_code;

extern const vector_code vector_codes[NUM_VECTOR_CODES];

static inline bool has_lane_index(vector_shape shape)
{
    return (shape >= SHAPE_EXTRACT && shape <= SHAPE_EXTRACT_UNSIGNED) ||
           shape == SHAPE_LOAD_LANE || shape == SHAPE_STORE_LANE;
}

static inline unsigned num_vectors_taken(vector_shape shape)
{
    switch (shape) {
    case SHAPE_TERNARY:
        return 3;
    case SHAPE_BINARY:
    case SHAPE_LOW_PRODUCTS:
    case SHAPE_HIGH_PRODUCTS:
    case SHAPE_AND_NOT:
    case SHAPE_SECOND_IF:
    case SHAPE_SHUFFLE:
        return 2;
    default:
        return shape != SHAPE_SPLAT && shape != SHAPE_CONSTANT &&
               (shape < SHAPE_LOAD || shape >= SHAPE_LOAD_LANE);
    }
}

static inline uint32_t size_of_vector_access(const vector_code *code)
{
    return code->shape == SHAPE_LOAD || code->shape == SHAPE_STORE ? V128_SIZE
           : code->shape == SHAPE_LOAD_HALF                        ? V128_SIZE / 2
                                                                   : lane_size(code->from);
}

/* What a v128 is wherever no instruction says what its lanes are. */
static inline const stil_type *v128_type(stil_module *m)
{
    return stil_simd_type(m, STIL_TYPE_I32, 4);
}

#endif
