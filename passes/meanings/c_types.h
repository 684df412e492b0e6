/* c_types.h - C's types, laid out as the host's compiler does, and the scalars in their values.
 *
 * A value is handled as a row of *scalars*: the numbers and pointers in it, in order.  A type whose
 * members cannot be told apart, such as a union, has whole words of its bytes for scalars instead.
 */
#ifndef PASSES_MEANINGS_C_TYPES_H
#define PASSES_MEANINGS_C_TYPES_H

#include <stil/type.h>

#include "il/support/map.h"

typedef enum {
    C_VOID,
    C_BOOL,
    C_INTEGER,
    C_REAL,
    C_POINTER,
    C_ARRAY,
    C_STRUCT,
    C_UNION,
    C_FUNCTION,
    C_UNKNOWN
} c_kind;

typedef struct c_type c_type;

/* A member, or a function's parameter.  Its name may be empty. */
typedef struct c_member {
    span name;
    const c_type *type;
    uint32_t offset, first_scalar;
    struct c_member *next;
} c_member;

struct c_type {
    c_kind kind;
    uint32_t size, alignment; /* both are 0 until the type is complete */
    uint32_t num_scalars;
    bool is_signed;
    bool is_opaque; /* it has something in it whose layout is not known */
    bool has_union; /* it is one, or has one in it */
    uint8_t depth;
    const char *flaw;    /* what keeps the reader from computing with it, or NULL */
    const c_type *inner; /* what it points at, holds or returns */
    uint32_t count;      /* of an array's elements, or a function's parameters */
    const c_member *members;
};

extern const c_type c_void, c_bool, c_float, c_double, c_address;

const c_type *c_integer(size_t size, bool is_signed);

#define C_INT c_integer(4, true)
#define C_LONG c_integer(8, true)
#define C_SIZE c_integer(8, false)

static inline bool is_integral(const c_type *type)
{
    return type->kind == C_BOOL || type->kind == C_INTEGER;
}

static inline bool is_arithmetic(const c_type *type)
{
    return is_integral(type) || type->kind == C_REAL;
}

static inline bool is_c_scalar(const c_type *type)
{
    return is_arithmetic(type) || type->kind == C_POINTER;
}

/* The type that a value has in arithmetic, and the one that two values meet in. */
const c_type *promoted(const c_type *type);
const c_type *common_type(const c_type *a, const c_type *b);

/* Whether its scalars are words of its bytes, and how many of those so many bytes make. */
bool is_made_of_words(const c_type *type);
uint32_t num_words(uint32_t size);

typedef struct {
    const c_type *type;
    uint32_t offset;
    char name[64]; /* such as "corner_x" or "v_2"; empty if the whole is one scalar */
} c_scalar;

c_scalar scalar_at(const c_type *type, uint32_t index);

/* The type of the IL that holds a scalar.  An i32 holds a narrower integer at its true value. */
const stil_type *holder_of(const c_type *scalar);

/* C's type for one of the IL's scalar kinds, or NULL for any other. */
const c_type *c_type_of_kind(stil_type_kind kind);

/* The bits of an integer of this type, extended to 64 as its sign asks. */
uint64_t wrap_to(const c_type *type, uint64_t bits);

#endif
