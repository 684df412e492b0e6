/* ops/tensor.h - the functions of the library that tensor.def names.  They are not for users. */
#ifndef STIL_OPS_TENSOR_H
#define STIL_OPS_TENSOR_H

#include <stil/table.h>

STIL_BEGIN_API

const char *stil_tensor_shape(stil_shape *shape);

bool stil_index_rule(stil_typing *t);
bool stil_insert_rule(stil_typing *t);
bool stil_each_rule(stil_typing *t);
bool stil_scale_rule(stil_typing *t);
bool stil_dot_rule(stil_typing *t);
bool stil_cross_rule(stil_typing *t);
bool stil_outer_rule(stil_typing *t);
bool stil_matmul_rule(stil_typing *t);
bool stil_transpose_rule(stil_typing *t);
bool stil_norm_rule(stil_typing *t);

stil_trap_code stil_index_eval(const stil_eval *e);
stil_trap_code stil_insert_eval(const stil_eval *e);
stil_trap_code stil_add_tensor_eval(const stil_eval *e);
stil_trap_code stil_sub_tensor_eval(const stil_eval *e);
stil_trap_code stil_neg_tensor_eval(const stil_eval *e);
stil_trap_code stil_cross_eval(const stil_eval *e);
stil_trap_code stil_outer_eval(const stil_eval *e);
stil_trap_code stil_matmul_eval(const stil_eval *e);
stil_trap_code stil_transpose_eval(const stil_eval *e);
stil_trap_code stil_norm_eval(const stil_eval *e);

bool stil_index_lower(stil_expansion *x);
bool stil_insert_lower(stil_expansion *x);
bool stil_add_tensor_lower(stil_expansion *x);
bool stil_sub_tensor_lower(stil_expansion *x);
bool stil_neg_tensor_lower(stil_expansion *x);
bool stil_cross_lower(stil_expansion *x);
bool stil_outer_lower(stil_expansion *x);
bool stil_matmul_lower(stil_expansion *x);
bool stil_transpose_lower(stil_expansion *x);
bool stil_norm_lower(stil_expansion *x);

STIL_END_API
#endif
