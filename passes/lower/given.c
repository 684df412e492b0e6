/* given.c - lowers an operation whose table gives its derivative, so that this is what a later pass
 * finds.  For y = op(a, b) it makes
 *
 *     select [derivative] true, op(constant(a), constant(b)), constant(da) * a + constant(db) * b
 *
 * which is y, and has the derivative of the sum.
 */
#include "builders/builder.h"
#include "passes/lower/lowerer.h"

static bool is_float(const stil_type *type)
{
    return type == STIL_F32 || type == STIL_F64;
}

static stil_var *as_constant(lowerer *l, stil_var *var)
{
    stil_var *copy = stil_copy(l->b, var);
    stil_annotate(stil_def(copy), CONSTANT_KEY, "");
    return copy;
}

/* An operator of the same operands, whose results are the derivatives. */
static const stil_op_desc *describe_partials(lowerer *l, const node *a, const char *text)
{
    const stil_op_desc *op = op_of(l->f, a);
    struct {
        stil_op_desc desc;
        stil_field results[STIL_FIELDS_MAX];
        stil_clause clauses[2];
    } *made = pool_alloc(&l->to->bytes, sizeof *made);
    if (!made)
        return NULL;
    memset(made, 0, sizeof *made);
    made->desc = *op;
    made->desc.results = made->results;
    made->desc.clauses = made->clauses;
    made->desc.num_results = 0;
    made->clauses[0] = (stil_clause){STIL_CLAUSE_C, .text = text};
    bool fits = is_float(type_of(l->f, a)) && num_operands(a) == op->num_operands;
    for (uint32_t i = 0; fits && i < op->num_operands; i++) {
        const stil_type *type = type_of(l->f, operand(l->f, a, i));
        fits = stil_scalar_type(type->kind);
        if (is_float(type))
            made->results[made->desc.num_results++].kind = a->type;
    }
    return fits && made->desc.num_results ? &made->desc
                                          : refuse(l,
                                                   "%s has a DERIVATIVE, so it must take scalars, "
                                                   "some of them floats, and give one float",
                                                   op->name);
}

stil_var *begin_given_derivative(lowerer *l, const node *a, const char *text)
{
    const stil_op_desc *partials = describe_partials(l, a, text);
    const char *why_not = partials ? expand_meaning_of(l, a, partials) : NULL;
    if (why_not && is_going(l))
        refuse(l, "the DERIVATIVE of %s cannot be read: %s", partials->name, why_not);
    const stil_type *type = type_of(l->f, a);
    stil_var *sum = NULL;
    for (uint32_t i = 0, next = 0; i < l->inputs.count && is_going(l); i++) {
        stil_var *var = l->inputs.at[i];
        if (!is_float(stil_type_of(var)))
            continue;
        l->inputs.at[i] = as_constant(l, var);
        if (stil_type_of(var) != type)
            var =
                emit_stock(l, type == STIL_F32 ? "f64_to_f32" : "f32_to_f64", NULL, NULL, &var, 1);
        stil_var *factors[] = {as_constant(l, l->yields.at[next++]), var};
        stil_var *terms[] = {sum, emit_stock(l, "mul", type, NULL, factors, 2)};
        sum = sum ? emit_stock(l, "add", type, NULL, terms, 2) : terms[1];
    }
    l->yields.count = 0;
    return sum;
}

void end_given_derivative(lowerer *l, stil_var *sum)
{
    if (!is_going(l) || l->yields.count != 1)
        return;
    stil_var *operands[] = {stil_bool(l->b, true), l->yields.at[0], sum};
    l->yields.at[0] = emit_stock(l, "select", NULL, NULL, operands, 3);
    stil_annotate(stil_def(l->yields.at[0]), GIVEN_KEY, "");
}
