/* ops/array.h - what array.def names.  The functions are not for users. */
#ifndef STIL_OPS_ARRAY_H
#define STIL_OPS_ARRAY_H

#include <stil/table.h>

STIL_BEGIN_API

enum { STIL_ARRAY_AXES_MAX = 4 };

/* In compiled code, `elements` is an address, and `owner` that of a count of references, or 0.  In
 * the interpreter, `elements` is the number of an object of the context. */
typedef struct {
    uint64_t elements, owner;
    int64_t sizes[STIL_ARRAY_AXES_MAX];
} stil_array;

const char *stil_stock_array_shape(stil_shape *shape);
bool stil_stock_array_lower_type(stil_expansion *x);
bool stil_stock_array_lower(stil_expansion *x);
const struct stil_pass *const *stil_stock_array_passes(void);
stil_var *stil_stock_array_zeros(struct stil_builder *builder, stil_var *model);

bool stil_stock_array_generate_rule(stil_typing *t);
bool stil_stock_array_from_memory_rule(stil_typing *t);
bool stil_stock_array_size_rule(stil_typing *t);
bool stil_stock_array_element_at_rule(stil_typing *t);
bool stil_stock_array_map_rule(stil_typing *t);
bool stil_stock_array_zip_rule(stil_typing *t);
bool stil_stock_array_reduce_rule(stil_typing *t);
bool stil_stock_array_sum_rule(stil_typing *t);
bool stil_stock_array_scan_rule(stil_typing *t);
bool stil_stock_array_filter_rule(stil_typing *t);
bool stil_stock_array_slice_rule(stil_typing *t);
bool stil_stock_array_transpose_array_rule(stil_typing *t);
bool stil_stock_array_windows_rule(stil_typing *t);

stil_trap_code stil_stock_array_generate_eval(const stil_eval *e);
stil_trap_code stil_stock_array_from_memory_eval(const stil_eval *e);
stil_trap_code stil_stock_array_size_eval(const stil_eval *e);
stil_trap_code stil_stock_array_element_at_eval(const stil_eval *e);
stil_trap_code stil_stock_array_map_eval(const stil_eval *e);
stil_trap_code stil_stock_array_zip_eval(const stil_eval *e);
stil_trap_code stil_stock_array_reduce_eval(const stil_eval *e);
stil_trap_code stil_stock_array_sum_eval(const stil_eval *e);
stil_trap_code stil_stock_array_scan_eval(const stil_eval *e);
stil_trap_code stil_stock_array_filter_eval(const stil_eval *e);
stil_trap_code stil_stock_array_slice_eval(const stil_eval *e);
stil_trap_code stil_stock_array_transpose_array_eval(const stil_eval *e);
stil_trap_code stil_stock_array_windows_eval(const stil_eval *e);
stil_trap_code stil_stock_array_to_memory_eval(const stil_eval *e);

STIL_END_API
#endif
