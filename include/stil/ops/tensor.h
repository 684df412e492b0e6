/* ops/tensor.h - the functions of the library that tensor.def names.  They are not for users. */
#ifndef STIL_OPS_TENSOR_H
#define STIL_OPS_TENSOR_H

#include <stil/table.h>

STIL_BEGIN_API

const char *stil_stock_tensor_shape(stil_shape *shape);

bool stil_stock_index_rule(stil_typing *t);
bool stil_stock_insert_rule(stil_typing *t);
bool stil_stock_each_rule(stil_typing *t);
bool stil_stock_scale_rule(stil_typing *t);
bool stil_stock_dot_rule(stil_typing *t);
bool stil_stock_cross_rule(stil_typing *t);
bool stil_stock_outer_rule(stil_typing *t);
bool stil_stock_matmul_rule(stil_typing *t);
bool stil_stock_transpose_rule(stil_typing *t);
bool stil_stock_norm_rule(stil_typing *t);

stil_trap_code stil_stock_index_eval(const stil_eval *e);
stil_trap_code stil_stock_insert_eval(const stil_eval *e);
stil_trap_code stil_stock_add_tensor_eval(const stil_eval *e);
stil_trap_code stil_stock_sub_tensor_eval(const stil_eval *e);
stil_trap_code stil_stock_neg_tensor_eval(const stil_eval *e);
stil_trap_code stil_stock_cross_eval(const stil_eval *e);
stil_trap_code stil_stock_outer_eval(const stil_eval *e);
stil_trap_code stil_stock_matmul_eval(const stil_eval *e);
stil_trap_code stil_stock_transpose_eval(const stil_eval *e);
stil_trap_code stil_stock_norm_eval(const stil_eval *e);

bool stil_stock_index_lower(stil_expansion *x);
bool stil_stock_insert_lower(stil_expansion *x);
bool stil_stock_add_tensor_lower(stil_expansion *x);
bool stil_stock_sub_tensor_lower(stil_expansion *x);
bool stil_stock_neg_tensor_lower(stil_expansion *x);
bool stil_stock_cross_lower(stil_expansion *x);
bool stil_stock_outer_lower(stil_expansion *x);
bool stil_stock_matmul_lower(stil_expansion *x);
bool stil_stock_transpose_lower(stil_expansion *x);
bool stil_stock_norm_lower(stil_expansion *x);

STIL_END_API
#endif
