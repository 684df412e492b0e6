/* high.c - the implementation of the IL, and its lowering. */
#define STIL_IMPLEMENT
#include "high.h"

#include "services.h"

stil_var *number_of_type(stil_builder *b, const stil_type *type, double number)
{
    return type == STIL_F32   ? stil_f32(b, (float)number)
           : type == STIL_F64 ? stil_f64(b, number)
           : type == STIL_I32 ? stil_i32(b, (int32_t)number)
                              : stil_i64(b, (int64_t)number);
}

stil_var *cast(stil_builder *b, stil_var *number, const stil_type *type)
{
    const stil_type *from = stil_type_of(number);
    if (from == type || !from)
        return number;
    if (from == STIL_I32 && stil_is_literal(number))
        return number_of_type(b, type, stil_literal_value(number).i32);
    char name[16];
    snprintf(name, sizeof name, "%s_to_%s", stil_type_name(from), stil_type_name(type));
    return APPLY(b, name, number);
}

stil_var *new_slot(stil_builder *b, size_t size)
{
    const stil_attr attrs[] = {{.integer = (int64_t)size}, {.integer = sizeof(double)}};
    return stil_result(stil_emit(b, high_OP_stack_slot, attrs, NULL, 0), 0);
}

/* ---- Eigensystems, which the runtime solves in double precision ---- */

bool eigensystem_rule(stil_typing *t)
{
    const stil_type_arg real = stil_type_arg_at(t->operands[0], 0);
    const stil_type_arg size = stil_type_arg_at(t->operands[0], 1);
    const stil_type_arg args[] = {real, {.integer = size.integer + 1}, size};
    t->results[0] = stil_declared_type(t->module, "tensor", args, 3);
    return true;
}

bool lower_eigensystem(stil_expansion *x)
{
    stil_builder *b = x->builder;
    const size_t size = x->num_inputs == 4 ? 2 : 3, num_results = size * (size + 1);
    stil_var *slot = new_slot(b, num_results * sizeof(double));
    for (size_t i = 0; i < x->num_inputs; i++)
        stil_emit_store(b, slot, i * sizeof(double), cast(b, x->inputs[i], STIL_F64));
    CALL(b, "solve_eigensystem", slot, stil_i64(b, (int64_t)size));
    for (size_t i = 0; i < num_results; i++)
        stil_yield(x, cast(b, stil_emit_load(b, STIL_F64, slot, i * sizeof(double)),
                           stil_type_of(x->inputs[0])));
    return true;
}

/* ---- Fields have no parts, so nothing is left of the operators that make one ---- */

static bool has_no_parts(const stil_type *type)
{
    return stil_type_kind_of(type) == high_TYPE_field || stil_type_kind_of(type) == high_TYPE_point;
}

static bool lower_type(stil_expansion *x)
{
    return has_no_parts(x->type);
}

static bool lower_op(stil_expansion *x)
{
    if (stil_opcode(x->assign) < 0 || !stil_num_results(x->assign))
        return false;
    if (has_no_parts(stil_type_of(stil_result(x->assign, 0))))
        return true;
    if (!stil_num_operands(x->assign) || !has_no_parts(stil_type_of(stil_operand(x->assign, 0))))
        return false;
    /* This is a probe that no rule could expand. */
    if (stil_ok(x->module))
        stil_error(
            x->builder, (stil_pos){0},
            "which field and kernel this probes must be known while compiling, so neither "
            "may depend on a test or a loop, or come through more calls than can be inlined");
    return true;
}

const stil_lowering high_to_base = {.target = base_il, .type = lower_type, .op = lower_op};
