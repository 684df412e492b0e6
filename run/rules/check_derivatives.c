/* check_derivatives.c - comparing the derivative that a table gives with differences, wherever two
 * of those agree with each other. */
#include "run/rules/check_derivatives.h"

#include <math.h>

#include <stil/builder.h>
#include <stil/pass.h>
#include <stil/run.h>
#include <string.h>

typedef struct {
    const stil_op_desc *op;
    stil_module *m;
    stil_context *context;
    const stil_type *types[STIL_FIELDS_MAX], *result;
    stil_value args[STIL_FIELDS_MAX];
} subject;

static double as_double(const stil_type *type, stil_value value)
{
    return type == STIL_F32 ? (double)value.f32 : value.f64;
}

static bool is_float(const stil_type *type)
{
    return type == STIL_F32 || type == STIL_F64;
}

/* Makes @f, which applies the operator, and its gradient. */
static bool build(subject *t, sampler *s, int opcode)
{
    stil_attr attrs[STIL_FIELDS_MAX];
    stil_var *params[STIL_FIELDS_MAX];
    for (unsigned i = 0; i < t->op->num_attrs; i++)
        if (!sample_attr(t->m, s, t->op->attrs[i].kind, STIL_F64, &attrs[i]))
            return false;
    for (unsigned i = 0; i < t->op->num_operands; i++)
        if (!(t->types[i] = stil_scalar_type(t->op->operands[i].kind)))
            return false;
    t->result = stil_scalar_type(t->op->results[0].kind);
    stil_func *f = stil_new_func(
        t->m, "f", stil_func_type(t->m, t->types, t->op->num_operands, &t->result, 1));
    stil_builder *b = stil_build(f, 0);
    for (unsigned i = 0; i < t->op->num_operands; i++)
        params[i] = stil_param(f, i);
    stil_return(b, stil_result(stil_emit(b, opcode, attrs, params, t->op->num_operands), 0));
    return stil_finish(b) && stil_gradient_of(f) && stil_differentiate(t->m);
}

/* NaN if it traps. */
static double value_near(const subject *t, unsigned index, double step)
{
    stil_value args[STIL_FIELDS_MAX], result;
    memcpy(args, t->args, sizeof args);
    if (t->types[index] == STIL_F32)
        args[index].f32 += (float)step;
    else
        args[index].f64 += step;
    return stil_run(t->context, stil_find_func(t->m, "f"), args, t->op->num_operands, &result) ==
                   STIL_TRAPPED
               ? (double)NAN
               : as_double(t->result, result);
}

/* Returns how many derivatives have agreed, or -1. */
static int compare_at_args(const subject *t, blame where)
{
    stil_value given[STIL_FIELDS_MAX + 1];
    if (stil_run(t->context, stil_find_func(t->m, "f.gradient"), t->args, t->op->num_operands,
                 given) == STIL_TRAPPED)
        return 0;
    int agreed = 0;
    for (unsigned i = 0, next = 1; i < t->op->num_operands; i++) {
        if (!is_float(t->types[i]))
            continue;
        const bool is_single = t->result == STIL_F32 || t->types[i] == STIL_F32;
        const double step = is_single ? 0x1p-7 : 0x1p-16, here = value_near(t, i, 0);
        const double above = (value_near(t, i, step) - here) / step;
        const double below = (here - value_near(t, i, -step)) / step, found = (above + below) / 2;
        const double own = as_double(t->types[i], given[next++]);
        const double slack = (is_single ? 2e-2 : 1e-4) * (fabs(found) + fabs(here) + 1e-2);
        if (!(fabs(above - below) <= slack) || isinf(found))
            continue;
        if (!(fabs(own - found) <= slack)) {
            report(where,
                   "the derivative of %s by %s is wrong: where that is %.6g, it gives %.6g, and "
                   "differences give %.6g",
                   t->op->name, t->op->operands[i].name, as_double(t->types[i], t->args[i]), own,
                   found);
            return -1;
        }
        agreed++;
    }
    return agreed;
}

void check_derivative(stil_module *log, sampler *s, int opcode, blame where, size_t trials)
{
    subject t = {log->il->ops[opcode], .m = stil_new_module(log->il, NULL)};
    stil_program *program =
        t.op->num_results == 1 && build(&t, s, opcode) ? stil_new_program(t.m) : NULL;
    t.context = stil_new_context(program, &(stil_context_options){.max_steps = 1 << 20});
    int agreed = 0, more = 0;
    s->is_tame = true;
    for (size_t trial = 0; t.context && more >= 0 && trial <= trials; trial++, agreed |= more) {
        for (unsigned i = 0; i < t.op->num_operands; i++)
            sample_value(s, t.types[i], ANY_VALUE, &t.args[i]);
        more = compare_at_args(&t, where);
    }
    s->is_tame = false;
    if (!agreed)
        report(where, "the derivative of %s cannot be tried: %s", t.op->name,
               !stil_ok(t.m) && t.m ? stil_first_diagnostic(t.m)->message
               : program            ? "the operator is nowhere smooth"
                                    : "its operands are not all scalars");
    stil_context_release(t.context);
    stil_program_release(program);
    stil_module_release(t.m);
}
