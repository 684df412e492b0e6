/* lower.c - an image as a pointer and its sizes, and the operators of image.def on those. */
#include <stil/node.h>
#include <stil/ops/image.h>

#include "passes/lower/named.h"

static size_t num_axes(const stil_type *type)
{
    return (size_t)stil_type_arg_at(type, 0).integer;
}

bool stil_stock_image_lower(stil_expansion *x)
{
    static const char *const names[] = {"width", "height", "depth"};
    stil_yield_type(x, STIL_PTR, "texels");
    for (size_t axis = 0; axis < num_axes(x->type) && axis < 3; axis++)
        stil_yield_type(x, STIL_I32, names[axis]);
    return true;
}

/* A lowering of the user's may have given images other parts, and must then expand these too. */
static bool is_unpacked(stil_expansion *x, const stil_type *image)
{
    return stil_type_parts(x, image).count == 1 + num_axes(image);
}

static const stil_type *image_of(const stil_expansion *x)
{
    return stil_type_of(stil_operand(x->assign, 0));
}

bool stil_stock_make_image_lower(stil_expansion *x)
{
    bool unpacked = is_unpacked(x, stil_attrs(x->assign)[0].type);
    for (size_t i = 0; unpacked && i < x->num_inputs; i++)
        stil_yield(x, x->inputs[i]);
    return unpacked;
}

bool stil_stock_image_size_lower(stil_expansion *x)
{
    if (!is_unpacked(x, image_of(x)))
        return false;
    stil_yield(x, x->inputs[1 + stil_attrs(x->assign)[0].integer]);
    return true;
}

/* Checks the coordinates, which are the last inputs. */
static stil_var *texel_address(stil_expansion *x)
{
    stil_builder *b = x->builder;
    size_t axes = num_axes(image_of(x));
    stil_var *offset = NULL;
    for (size_t axis = axes; axis-- > 0;) {
        stil_var *at = x->inputs[x->num_inputs - axes + axis];
        stil_var *size = EMIT(x, "max_i32", NULL, x->inputs[1 + axis], stil_i32(b, 0));
        trap_if(b, EMIT(x, "uge_i32", NULL, at, size), STIL_TRAP_BAD_ACCESS);
        at = EMIT(x, "u32_to_i64", NULL, at);
        if (axis + 1 < axes)
            offset = EMIT(x, "mul_i64", NULL, offset, EMIT(x, "u32_to_i64", NULL, size));
        offset = axis + 1 < axes ? EMIT(x, "add_i64", NULL, offset, at) : at;
    }
    return EMIT(x, "add_ptr", NULL, x->inputs[0], EMIT(x, "mul_i64", NULL, offset, stil_i64(b, 4)));
}

static bool read_texel(stil_expansion *x, const char *load)
{
    if (!is_unpacked(x, image_of(x)))
        return false;
    stil_yield(x, EMIT(x, load, NULL, texel_address(x)));
    return true;
}

/* An integer is clamped. */
static bool write_texel(stil_expansion *x, int64_t least, int64_t most)
{
    if (!is_unpacked(x, image_of(x)))
        return false;
    stil_var *address = texel_address(x), *value = x->inputs[1 + num_axes(image_of(x))];
    if (least < most) {
        value = EMIT(x, "max_i64", NULL, value, stil_i64(x->builder, least));
        value = EMIT(x, "min_i64", NULL, value, stil_i64(x->builder, most));
    }
    EMIT(x, least < most ? "store32_i64" : "store_f32", NULL, address, value);
    return true;
}

bool stil_stock_read_float_lower(stil_expansion *x)
{
    return read_texel(x, "load_f32");
}

bool stil_stock_read_signed_lower(stil_expansion *x)
{
    return read_texel(x, "load32_i64");
}

bool stil_stock_read_unsigned_lower(stil_expansion *x)
{
    return read_texel(x, "uload32_i64");
}

bool stil_stock_write_float_lower(stil_expansion *x)
{
    return write_texel(x, 0, 0);
}

bool stil_stock_write_signed_lower(stil_expansion *x)
{
    return write_texel(x, INT32_MIN, INT32_MAX);
}

bool stil_stock_write_unsigned_lower(stil_expansion *x)
{
    return write_texel(x, 0, UINT32_MAX);
}
