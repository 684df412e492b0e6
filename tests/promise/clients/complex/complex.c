/* complex.c - a plug-in: `base` with complex numbers, and a lowering that takes them apart.
 *
 *     cc -shared -fPIC -iquote . complex.c $(pkg-config --cflags --libs stil) -o complex.so
 *     stil run --load complex.so -p optimize,lower mandelbrot.stil -- -0.75 0.1
 */
#include <stil/base.h>

#define STIL_IL cplx
#define STIL_WITH_BASE
#define STIL_TABLE_1 "complex.def"
#define STIL_LOWERING cplx_to_base
#define STIL_IMPLEMENT
#include <stil/functor.h>

/* A complex var becomes two.  Phis, calls, globals and literals follow by themselves. */
static bool split_type(stil_expansion *x)
{
    if (stil_type_kind_of(x->type) != cplx_TYPE_complex)
        return false;
    stil_yield_type(x, STIL_F64, "re");
    stil_yield_type(x, STIL_F64, "im");
    return true;
}

static bool expand_op(stil_expansion *x)
{
    base_builder b = base_builder_from(x->builder);
    base_var re = base_input(x, 0), im = base_input(x, 1);
    base_var re2 = base_input(x, 2), im2 = base_input(x, 3);
    base_var first;
    switch (cplx_opcode(cplx_assign_from(x->assign))) {
    case cplx_OP_make:
        base_yield(x, re);
        base_yield(x, im);
        return true;
    case cplx_OP_re:
        base_yield(x, re);
        return true;
    case cplx_OP_im:
        base_yield(x, im);
        return true;
    case cplx_OP_conj:
        base_yield(x, re);
        base_yield(x, base_op_neg_f64(b, im));
        return true;
    case cplx_OP_add:
        base_yield(x, base_op_add_f64(b, re, re2));
        base_yield(x, base_op_add_f64(b, im, im2));
        return true;
    case cplx_OP_mul:
        first = base_op_mul_f64(b, re, re2);
        base_yield(x, base_op_sub_f64(b, first, base_op_mul_f64(b, im, im2)));
        first = base_op_mul_f64(b, re, im2);
        base_yield(x, base_op_add_f64(b, first, base_op_mul_f64(b, im, re2)));
        return true;
    case cplx_OP_norm2:
        first = base_op_mul_f64(b, re, re);
        base_yield(x, base_op_add_f64(b, first, base_op_mul_f64(b, im, im)));
        return true;
    default:
        return false; /* it is an operator of `base`, and stays */
    }
}

const stil_lowering cplx_to_base = {.target = base_il, .type = split_type, .op = expand_op};

STIL_PLUGIN(registry)
{
    stil_register_il(registry, cplx_il());
}
