/* layout.h - the representation of types, and values as bytes and as text. */
#ifndef IL_TYPES_LAYOUT_H
#define IL_TYPES_LAYOUT_H

#include <stil/table.h>

enum { MAX_TYPE_DEPTH = 64, MAX_VALUE_SIZE = 16 << 20 };

struct stil_type {
    uint8_t tag; /* NODE_TYPE */
    bool has_default;
    bool holds_pointers; /* it is a ptr, or has one among its elements at any depth */
    /* It is unspecialised, or has such a type in it.  Two equal values of it may yet get different
     * types, so passes must not merge them, or put them in one local. */
    bool is_unsettled;
    uint8_t depth;
    uint8_t lane; /* the kind of a vector's lanes, and their number; else 0 */
    uint16_t num_lanes;
    stil_type_kind kind;
    uint32_t id; /* a type that has no parameters has its kind as its id */
    const char *name;
    uint32_t size, alignment;
    const stil_module *module; /* NULL for a scalar */

    /* The elements of a tuple, or the parameters and then the results of a function.  A method's
     * results are followed by the type of its status. */
    const stil_type *const *parts;
    uint32_t num_params, num_results;

    const uint32_t *offsets;  /* of a tuple's elements */
    const stil_type *element; /* of a declared array */

    const stil_type_desc *desc;
    const stil_type_arg *args;
    uint32_t num_args;

    uint32_t num_elements;
};

/* Whether a type may stand where a signature has this kind. */
static inline bool fits_kind(const stil_type *type, stil_type_kind kind)
{
    return kind == STIL_TYPE_ANY || kind == STIL_TYPE_MANY || type->kind == kind;
}

static inline bool is_func_type(const stil_type *type)
{
    return type->kind == STIL_TYPE_FUNC || type->kind == STIL_TYPE_METHOD;
}

/* What a call yields: the results, and a method's status. */
static inline stil_types call_results(const stil_type *type)
{
    return (stil_types){type->parts + type->num_params,
                        type->num_results + (type->kind == STIL_TYPE_METHOD)};
}

/* ---- Values (value.c) ---- */

/* Whether a stil_value of the type holds a pointer to its bytes. */
static inline bool is_boxed(const stil_type *type)
{
    return type->kind == STIL_TYPE_TUPLE || type->kind >= STIL_TYPE_SIMD;
}

static inline const void *value_bytes(const stil_type *type, const stil_value *value)
{
    return is_boxed(type) ? value->bytes : value;
}

#endif
