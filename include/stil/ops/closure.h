/* ops/closure.h - the functions of the library that closure.def names.  They are not for users. */
#ifndef STIL_OPS_CLOSURE_H
#define STIL_OPS_CLOSURE_H

#include <stil/table.h>

STIL_BEGIN_API

const char *stil_stock_cell_shape(stil_shape *shape);
const char *stil_stock_closure_shape(stil_shape *shape);
size_t stil_stock_closure_format(char *text, const void *value);
bool stil_stock_closure_parse(const char *text, size_t length, void *value);

bool stil_stock_new_cell_rule(stil_typing *t);
bool stil_stock_read_cell_rule(stil_typing *t);
bool stil_stock_write_cell_rule(stil_typing *t);
bool stil_stock_make_closure_rule(stil_typing *t);
bool stil_stock_captures_rule(stil_typing *t);
bool stil_stock_closure_code_rule(stil_typing *t);

stil_trap_code stil_stock_new_cell_eval(const stil_eval *e);
stil_trap_code stil_stock_read_cell_eval(const stil_eval *e);
stil_trap_code stil_stock_write_cell_eval(const stil_eval *e);
stil_trap_code stil_stock_make_closure_eval(const stil_eval *e);
stil_trap_code stil_stock_captures_eval(const stil_eval *e);
stil_trap_code stil_stock_closure_code_eval(const stil_eval *e);
stil_trap_code stil_stock_clobber_eval(const stil_eval *e);

bool stil_stock_closure_lower_type(stil_expansion *x);
bool stil_stock_closure_lower_op(stil_expansion *x);

const struct stil_pass *const *stil_stock_closure_passes(void);

STIL_END_API
#endif
