/* operators.c - trying one operator of `base`. */
#include <stil/base.h>

#include "tests/support/support.h"

answer apply_op(int opcode, const stil_value *args)
{
    assert_true(opcode >= 0);
    const stil_op_desc *op = base_il()->ops[opcode];
    const stil_type *params[3], *results[2];
    stil_var *vars[3], *literals[3], *folded[2];
    for (size_t i = 0; i < op->num_operands; i++)
        params[i] = stil_scalar_type(op->operands[i].kind);
    for (size_t i = 0; i < op->num_results; i++)
        results[i] = stil_scalar_type(op->results[i].kind);
    stil_module *m = stil_new_module(base_il(), NULL);
    stil_func *f = stil_new_func(
        m, "f", stil_func_type(m, params, op->num_operands, results, op->num_results));
    stil_builder *b = stil_build(f, 0);
    for (size_t i = 0; i < op->num_operands; i++) {
        vars[i] = stil_param(f, i);
        literals[i] = stil_literal(f, params[i], args[i]);
    }
    stil_assign *a = stil_emit(b, opcode, NULL, vars, op->num_operands);
    stil_return_values(b, (stil_var *[]){stil_result(a, 0), stil_result(a, 1)}, op->num_results);
    bool folds = stil_fold(stil_emit(b, opcode, NULL, literals, op->num_operands), folded);
    stil_finish(b);

    answer got = {0};
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    if (stil_run(context, f, args, op->num_operands, got.results) == STIL_TRAPPED)
        got.trap = stil_last_trap(context)->code;
    assert_int_equal(folds, !got.trap);
    assert_true(!got.trap || (stil_op_traits(op) & STIL_MAY_TRAP));
    for (size_t i = 0; folds && i < op->num_results; i++)
        assert_ptr_equal(folded[i], stil_literal(f, results[i], got.results[i]));
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
    return got;
}

int op_named(const char *format, const char *first, const char *second)
{
    char name[40];
    snprintf(name, sizeof name, format, first, second);
    return stil_find_op(base_il(), name);
}
