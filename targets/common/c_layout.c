/* c_layout.c - the layouts of scalars, tuples and arrays. */
#include "targets/common/c_layout.h"

#include <string.h>

#include "il/module/layout.h"
#include "il/types/lanes.h"
#include "passes/meanings/meanings.h"

static c_layout scalar_layout(unsigned size, byte_kind kind, bool is_signed)
{
    c_layout layout = {size, size, .is_scalar = true, .is_signed = is_signed,
                       .kinds = (uint8_t)(1 << kind)};
    memset(layout.bytes, (int)kind, size);
    return layout;
}

static byte_kind kind_of_bytes(stil_type_kind scalar)
{
    return scalar == STIL_TYPE_F32   ? BYTE_FLOAT
           : scalar == STIL_TYPE_F64 ? BYTE_DOUBLE
                                     : BYTE_INTEGER;
}

/* Adds `count` members in a row at an offset, and makes room for them. */
static void place_members(c_layout *whole, const c_layout *member, uint64_t offset, uint64_t count)
{
    uint64_t end = offset + member->size * count;
    for (uint64_t at = offset; at < end && at < DESCRIBED_BYTES; at++) {
        uint8_t kind = member->bytes[(at - offset) % member->size];
        if (kind > whole->bytes[at])
            whole->bytes[at] = kind;
    }
    if (end > whole->size)
        whole->size = end;
    if (member->alignment > whole->alignment)
        whole->alignment = member->alignment;
    whole->is_opaque |= member->is_opaque;
    whole->kinds |= member->kinds;
}

/* NOLINTBEGIN(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */

static void describe_bytes(c_layout *whole, const c_type *type, uint64_t offset)
{
    if (is_c_scalar(type)) {
        const byte_kind kind = type->kind != C_REAL ? BYTE_INTEGER
                               : type->size == 4    ? BYTE_FLOAT
                                                    : BYTE_DOUBLE;
        const c_layout scalar = scalar_layout(type->size, kind, false);
        place_members(whole, &scalar, offset, 1);
    }
    for (uint32_t i = 0; type->kind == C_ARRAY && i < type->count && offset < DESCRIBED_BYTES;
         i++, offset += type->inner->size)
        describe_bytes(whole, type->inner, offset);
    for (const c_member *m = type->members; m && offset + m->offset < DESCRIBED_BYTES; m = m->next)
        describe_bytes(whole, m->type, offset + m->offset);
}

/* A descriptor has only a size and an alignment, and C passes a small struct by its members. */
static c_layout read_layout(layouts *known, const stil_type_desc *desc)
{
    if (!known->reader)
        known->reader = new_c_reader(known->heap, known->m->il);
    const c_type *type = known->reader ? read_declared_type(known->reader, desc) : NULL;
    c_layout layout = {.is_opaque = !type || type->is_opaque};
    if (!layout.is_opaque) {
        describe_bytes(&layout, type, 0);
        layout.is_scalar = is_c_scalar(type);
        layout.is_signed = type->kind == C_INTEGER && type->is_signed;
    }
    layout.size = desc->size ? desc->size : 1;
    layout.alignment = (uint32_t)desc->alignment;
    return layout;
}

static c_layout find_layout(layouts *known, const stil_type *type)
{
    if (!is_boxed(type))
        return scalar_layout(type->size, kind_of_bytes(type->kind), false);
    if (type->desc && !type->element)
        return read_layout(known, type->desc);
    c_layout whole = {.alignment = 1};
    if (is_vector(type)) {
        const c_layout lane =
            scalar_layout(lane_size(type->lane), kind_of_bytes(type->lane), false);
        place_members(&whole, &lane, 0, type->num_lanes);
        return whole;
    }
    if (!type->num_elements)
        return (c_layout){1, 1, .kinds = 1 << BYTE_INTEGER, .bytes = {BYTE_INTEGER}};
    for (size_t i = 0; i < (type->element ? 1 : type->num_elements); i++) {
        c_layout member = c_layout_of(known, stil_type_element(type, i));
        place_members(&whole, &member, round_up(whole.size, member.alignment),
                      type->element ? type->num_elements : 1);
    }
    whole.size = round_up(whole.size, whole.alignment);
    return whole;
}

c_layout c_layout_of(layouts *known, const stil_type *type)
{
    if (type->id >= known->by_id.count &&
        !vec_resize(known->heap, &known->by_id, (size_t)type->id + 1))
        return scalar_layout(1, BYTE_INTEGER, false);
    if (!known->by_id.at[type->id].alignment) {
        c_layout found = find_layout(known, type);
        known->by_id.at[type->id] = found;
    }
    return known->by_id.at[type->id];
}

void copy_as_c(layouts *known, const stil_type *type, const char *bytes, char *to)
{
    if (!type->num_elements && type->size)
        memcpy(to, bytes, type->size);
    uint64_t offset = 0;
    for (size_t i = 0; i < type->num_elements; i++) {
        c_layout member = c_layout_of(known, stil_type_element(type, i));
        offset = round_up(offset, member.alignment);
        copy_as_c(known, stil_type_element(type, i), bytes + stil_type_element_offset(type, i),
                  to + offset);
        offset += member.size;
    }
}

/* NOLINTEND(misc-no-recursion) */
