/* ops/image.h - the value of an image, and the functions of the library that image.def names. */
#ifndef STIL_OPS_IMAGE_H
#define STIL_OPS_IMAGE_H

#include <stil/table.h>

STIL_BEGIN_API

/* What a host passes for an image.  Lowering makes it a pointer and a size for each axis. */
typedef struct {
    uint64_t texels;  /* an address */
    int32_t sizes[4]; /* zero past the last axis */
} stil_image;

/* ---- These are not for users ---- */

const char *stil_stock_image_shape(stil_shape *shape);
bool stil_stock_image_lower(stil_expansion *x);

bool stil_stock_make_image_rule(stil_typing *t);
bool stil_stock_image_size_rule(stil_typing *t);
bool stil_stock_read_image_rule(stil_typing *t);
bool stil_stock_write_image_rule(stil_typing *t);

stil_trap_code stil_stock_make_image_eval(const stil_eval *e);
stil_trap_code stil_stock_image_size_eval(const stil_eval *e);
stil_trap_code stil_stock_read_float_eval(const stil_eval *e);
stil_trap_code stil_stock_read_signed_eval(const stil_eval *e);
stil_trap_code stil_stock_read_unsigned_eval(const stil_eval *e);
stil_trap_code stil_stock_write_float_eval(const stil_eval *e);
stil_trap_code stil_stock_write_signed_eval(const stil_eval *e);
stil_trap_code stil_stock_write_unsigned_eval(const stil_eval *e);

bool stil_stock_make_image_lower(stil_expansion *x);
bool stil_stock_image_size_lower(stil_expansion *x);
bool stil_stock_read_float_lower(stil_expansion *x);
bool stil_stock_read_signed_lower(stil_expansion *x);
bool stil_stock_read_unsigned_lower(stil_expansion *x);
bool stil_stock_write_float_lower(stil_expansion *x);
bool stil_stock_write_signed_lower(stil_expansion *x);
bool stil_stock_write_unsigned_lower(stil_expansion *x);

STIL_END_API
#endif
