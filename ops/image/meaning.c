/* meaning.c - the type rules and the evaluators of image.def. */
#include <inttypes.h>
#include <string.h>

#include <stil/ops/image.h>
#include <stil/run.h>

#include "il/types/layout.h"

/* ---- Types ---- */

const char *stil_stock_image_shape(stil_shape *shape)
{
    bool fits = shape->num_args == 1 && !shape->args[0].type && shape->args[0].integer >= 1 &&
                shape->args[0].integer <= 3;
    return fits ? NULL : "expected the number of its axes: 1, 2 or 3";
}

/* 0 for a type that is no image. */
static size_t num_axes(const stil_type *type)
{
    const stil_clause *shape =
        type->desc ? stil_find_clause(type->desc->clauses, STIL_CLAUSE_SHAPE) : NULL;
    return shape && (stil_shape_rule)shape->function == stil_stock_image_shape
               ? (size_t)type->args[0].integer
               : 0;
}

static bool check_image(stil_typing *t, const stil_type *type)
{
    return num_axes(type) || stil_reject(t, "expected an image, found %s", type->name);
}

/* The operands from `first` on are an i32 for each axis. */
static bool check_axes(stil_typing *t, const stil_type *image, size_t first, const char *noun)
{
    if (t->num_operands - first != num_axes(image))
        return stil_reject(t, "%s takes %zu %s%s, found %zu", image->name, num_axes(image), noun,
                           num_axes(image) == 1 ? "" : "s", t->num_operands - first);
    for (size_t i = first; i < t->num_operands; i++)
        if (t->operands[i] != STIL_I32)
            return stil_reject(t, "%s %zu: expected i32, found %s", noun, i - first + 1,
                               t->operands[i]->name);
    return true;
}

bool stil_stock_make_image_rule(stil_typing *t)
{
    t->results[0] = t->attrs[0].type;
    return check_image(t, t->results[0]) && check_axes(t, t->results[0], 1, "size");
}

bool stil_stock_image_size_rule(stil_typing *t)
{
    return check_image(t, t->operands[0]) &&
           ((uint64_t)t->attrs[0].integer < num_axes(t->operands[0]) ||
            stil_reject(t, "%s has no axis %" PRId64, t->operands[0]->name, t->attrs[0].integer));
}

bool stil_stock_read_image_rule(stil_typing *t)
{
    return check_axes(t, t->operands[0], 1, "coordinate");
}

bool stil_stock_write_image_rule(stil_typing *t)
{
    return check_axes(t, t->operands[0], 2, "coordinate");
}

/* ---- Meanings ---- */

stil_trap_code stil_stock_make_image_eval(const stil_eval *e)
{
    stil_image image = {*(const uint64_t *)STIL_OPERAND(e, 0), {0}};
    for (uint32_t i = 1; i < e->site->num_operands; i++)
        image.sizes[i - 1] = *(const int32_t *)STIL_OPERAND(e, i);
    *(stil_image *)STIL_RESULT(e, 0) = image;
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_image_size_eval(const stil_eval *e)
{
    *(int32_t *)STIL_RESULT(e, 0) =
        ((const stil_image *)STIL_OPERAND(e, 0))->sizes[e->site->attrs[0].integer];
    return STIL_NO_TRAP;
}

static stil_trap_code access_texel(const stil_eval *e, void *texel, bool writing)
{
    const stil_image *image = STIL_OPERAND(e, 0);
    uint64_t offset = 0;
    for (size_t axis = num_axes(e->site->types[0]); axis-- > 0;) {
        int32_t at = *(const int32_t *)STIL_OPERAND(e, 1 + writing + axis);
        if (at < 0 || at >= image->sizes[axis])
            return stil_fail(e->context, STIL_TRAP_BAD_ACCESS,
                             "outside the image: %c is %" PRId32 ", and its size %" PRId32,
                             "xyz"[axis], at, image -> sizes[axis]);
        offset = offset * (uint64_t)image->sizes[axis] + (uint64_t)at;
    }
    void *bytes = stil_access(e->context, image->texels + offset * 4, 4, writing);
    if (!bytes)
        return STIL_TRAP_BAD_ACCESS;
    memcpy(writing ? bytes : texel, writing ? texel : bytes, 4);
    return STIL_NO_TRAP;
}

static stil_trap_code read_integer(const stil_eval *e, bool is_signed)
{
    uint32_t texel = 0;
    stil_trap_code trap = access_texel(e, &texel, false);
    *(int64_t *)STIL_RESULT(e, 0) = is_signed ? (int64_t)(int32_t)texel : (int64_t)texel;
    return trap;
}

static stil_trap_code write_integer(const stil_eval *e, int64_t least, int64_t most)
{
    int64_t value = *(const int64_t *)STIL_OPERAND(e, 1);
    uint32_t texel = (uint32_t)(value < least ? least : value > most ? most : value);
    return access_texel(e, &texel, true);
}

stil_trap_code stil_stock_read_float_eval(const stil_eval *e)
{
    return access_texel(e, STIL_RESULT(e, 0), false);
}

stil_trap_code stil_stock_read_signed_eval(const stil_eval *e)
{
    return read_integer(e, true);
}

stil_trap_code stil_stock_read_unsigned_eval(const stil_eval *e)
{
    return read_integer(e, false);
}

stil_trap_code stil_stock_write_float_eval(const stil_eval *e)
{
    return access_texel(e, (void *)STIL_OPERAND(e, 1), true);
}

stil_trap_code stil_stock_write_signed_eval(const stil_eval *e)
{
    return write_integer(e, INT32_MIN, INT32_MAX);
}

stil_trap_code stil_stock_write_unsigned_eval(const stil_eval *e)
{
    return write_integer(e, 0, UINT32_MAX);
}
