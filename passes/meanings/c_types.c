/* c_types.c - C's basic types, its conversions between them, and the scalars of a value. */
#include "passes/meanings/c_types.h"

#include <stdio.h>

const c_type c_void = {.kind = C_VOID};
const c_type c_bool = {C_BOOL, 1, 1, .num_scalars = 1};
const c_type c_float = {C_REAL, 4, 4, 1, .is_signed = true};
const c_type c_double = {C_REAL, 8, 8, 1, .is_signed = true};
const c_type c_address = {C_POINTER, 8, 8, 1, .inner = &c_void};

const c_type *c_integer(size_t size, bool is_signed)
{
#define BOTH_SIGNS(size)                                \
    [size] = {                                          \
        {C_INTEGER, size, size, 1, .is_signed = false}, \
        {C_INTEGER, size, size, 1, .is_signed = true}   \
    }
    static const c_type integers[][2] = {BOTH_SIGNS(1), BOTH_SIGNS(2), BOTH_SIGNS(4),
                                         BOTH_SIGNS(8)};
    return &integers[size][is_signed];
}

const c_type *promoted(const c_type *type)
{
    return is_integral(type) && type->size < 4 ? C_INT : type;
}

const c_type *common_type(const c_type *a, const c_type *b)
{
    a = promoted(a);
    b = promoted(b);
    if (a->kind != b->kind)
        return a->kind == C_REAL ? a : b;
    if (a->size != b->size)
        return a->size > b->size ? a : b;
    return a->is_signed ? b : a;
}

bool is_made_of_words(const c_type *type)
{
    return type->kind == C_UNION || (type->flaw && type->kind != C_ARRAY);
}

uint32_t num_words(uint32_t size)
{
    return size / 8 + (uint32_t)__builtin_popcount(size % 8);
}

/* Words are of 8 bytes for as long as those fit, and then of 4, 2 and 1. */
static void enter_word(c_scalar *found, uint32_t index)
{
    const uint32_t size = found->type->size;
    uint32_t word = 8, offset = 8 * (index < size / 8 ? index : size / 8);
    for (uint32_t left = index - offset / 8;; left--, offset += word) {
        while (offset + word > size)
            word /= 2;
        if (!left)
            break;
    }
    found->type = c_integer(word, false);
    found->offset += offset;
}

static void add_to_name(c_scalar *found, span name, uint32_t number)
{
    const size_t used = strlen(found->name), room = sizeof found->name - used;
    if (name.length)
        snprintf(found->name + used, room, "%s%.*s", used ? "_" : "", SPAN_ARGS(name));
    else
        snprintf(found->name + used, room, "%s%u", used ? "_" : "", number);
}

c_scalar scalar_at(const c_type *type, uint32_t index)
{
    c_scalar found = {.type = type};
    while (!is_c_scalar(type = found.type) || type->flaw) {
        if (is_made_of_words(type)) {
            add_to_name(&found, (span){0}, index);
            enter_word(&found, index);
        } else if (type->kind == C_ARRAY) {
            const uint32_t element = index / type->inner->num_scalars;
            add_to_name(&found, (span){0}, element);
            found.type = type->inner;
            found.offset += element * type->inner->size;
            index %= type->inner->num_scalars;
        } else {
            const c_member *member = type->members;
            while (member->next && member->next->first_scalar <= index)
                member = member->next;
            if (member->name.length)
                add_to_name(&found, member->name, 0);
            found.type = member->type;
            found.offset += member->offset;
            index -= member->first_scalar;
        }
    }
    return found;
}

const stil_type *holder_of(const c_type *scalar)
{
    switch (scalar->kind) {
    case C_BOOL:
        return STIL_BOOL;
    case C_INTEGER:
        return scalar->size == 8 ? STIL_I64 : STIL_I32;
    case C_REAL:
        return scalar->size == 8 ? STIL_F64 : STIL_F32;
    default:
        return STIL_PTR;
    }
}

const c_type *c_type_of_kind(stil_type_kind kind)
{
    const c_type *const types[] = {NULL, &c_bool, C_INT, C_LONG, &c_float, &c_double, &c_address};
    return kind < COUNT_OF(types) ? types[kind] : NULL;
}

uint64_t wrap_to(const c_type *type, uint64_t bits)
{
    const uint64_t top = UINT64_C(1) << (8 * type->size - 1), low = bits & (top - 1 + top);
    return type->is_signed ? (low ^ top) - top : low;
}
