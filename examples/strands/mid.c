/* mid.c - what `voxels` means, and how it and `weight` become scalar code.  Tensors and images have
 * lowerings of their own. */
#include "levels.h"

enum { MAX_AXES = 3 };

bool voxels_rule(stil_typing *t)
{
    t->results[0] = cube_type(t->module, axes_of(t->operands[0]), t->attrs[0].integer);
    return true;
}

stil_trap_code voxels_eval(const stil_eval *e)
{
    const stil_image *image = STIL_OPERAND(e, 0);
    int64_t side = e->site->attrs[0].integer, axes = e->site->num_operands - 1;
    double *voxels = STIL_RESULT(e, 0);
    for (size_t i = 0; i < stil_type_num_elements(e->site->types[1 + axes]); i++) {
        int64_t place = 0, stride = 1, rest = (int64_t)i;
        for (int64_t axis = 0; axis < axes; axis++, rest /= side) {
            int64_t at = *(const int64_t *)STIL_OPERAND(e, 1 + axis) + rest % side,
                    size = image->sizes[axis];
            place += stride * (at < 0 ? 0 : at < size ? at : size - 1);
            stride *= size;
        }
        const float *voxel = stil_access(
            e->context, image->texels + sizeof *voxel * (uint64_t)place, sizeof *voxel, false);
        if (!voxel)
            return STIL_TRAP_BAD_ACCESS;
        voxels[i] = *voxel;
    }
    return STIL_NO_TRAP;
}

/* The inputs are the image's address and sizes, and then the corner. */
static void lower_voxels(stil_expansion *x, int64_t side)
{
    low_builder b = low_builder_from(x->builder);
    size_t axes = (x->num_inputs - 1) / 2;
    low_var offsets[MAX_AXES][MAX_TAPS] = {{{NULL}}}, stride = low_i64(b, sizeof(float));
    int64_t count = 1;
    for (size_t axis = 0; axis < axes; axis++, count *= side) {
        low_var size = low_op_i32_to_i64(b, low_input(x, 1 + axis));
        for (int64_t tap = 0; tap < side; tap++) {
            low_var at = low_op_add_i64(b, low_input(x, 1 + axes + axis), low_i64(b, tap));
            offsets[axis][tap] = low_op_mul_i64(b, low_op_within(b, at, size), stride);
        }
        stride = low_op_mul_i64(b, stride, size);
    }
    /* From the slowest axis, so that the voxels of a row share its address. */
    for (int64_t i = 0; i < count; i++) {
        low_var address = low_input(x, 0);
        int64_t span = count;
        for (size_t axis = axes; axis-- > 0;) {
            span /= side;
            address = low_op_add_ptr(b, address, offsets[axis][i / span % side]);
        }
        low_yield(x, low_op_load_voxel(b, address));
    }
}

static void lower_weight(stil_expansion *x, polynomial p)
{
    low_builder b = low_builder_from(x->builder);
    low_var sum = low_f64(b, p.coefficients[p.degree]);
    for (int i = p.degree - 1; i >= 0; i--) {
        sum = low_op_mul_f64(b, sum, low_input(x, 0));
        if (p.coefficients[i] != 0)
            sum = low_op_add_f64(b, sum, low_f64(b, p.coefficients[i]));
    }
    low_yield(x, sum);
}

static bool lower_op(stil_expansion *x)
{
    mid_assign a = mid_assign_from(x->assign);
    mid_view_weight weight;
    if (mid_match_weight(a, &weight))
        lower_weight(x, kernel_piece(weight.kernel, weight.order, weight.tap));
    else if (mid_opcode(a) == mid_OP_voxels)
        lower_voxels(x, mid_args_voxels(a).side);
    else
        return false;
    return true;
}

const stil_lowering mid_to_low = {.target = low_il, .op = lower_op};
