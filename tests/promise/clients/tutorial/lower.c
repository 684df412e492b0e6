/* lower.c */
#include <stil/base.h>

#include "curve.h"

static bool expand(stil_expansion *x)
{
    int opcode = stil_opcode(x->assign);
    if (opcode != curve_OP_clamp && opcode != curve_OP_smooth)
        return false;
    base_builder b = base_builder_from(x->builder);
    base_var y = base_input(x, 0), zero = base_f64(b, 0), one = base_f64(b, 1);
    y = base_op_select(b, base_op_lt_f64(b, y, zero), zero, y);
    y = base_op_select(b, base_op_gt_f64(b, y, one), one, y);
    if (opcode == curve_OP_smooth) {
        base_var square = base_op_mul_f64(b, y, y), twice = base_op_add_f64(b, y, y);
        y = base_op_mul_f64(b, square, base_op_sub_f64(b, base_f64(b, 3), twice));
    }
    base_yield(x, y);
    return true;
}

const stil_lowering curve_to_base = {.target = base_il, .op = expand};
