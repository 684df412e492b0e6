/* bodies.c - running the body of an operation, for its evaluator. */
#include "il/evaluation/memory.h"
#include "il/types/value.h"

stil_trap_code stil_run_body(const stil_eval *eval, size_t attr, const stil_value *args,
                             stil_value *results)
{
    stil_context *c = eval ? eval->context : NULL;
    if (!c)
        return STIL_TRAP_NO_MEANING;
    const placed_site *placed = (const placed_site *)eval->site;
    const stil_site *site = eval->site;
    if (!c->depth || attr < placed->first_body || attr >= placed->num_attrs)
        return stil_fail(c, STIL_TRAP_BAD_CALL, "attribute %zu of the operation is no body", attr);
    const stil_func *body = site->attrs[attr].symbol;
    const size_t count = stil_num_params(body), own = count - body->num_captures;
    size_t first = site->num_operands;
    for (size_t i = attr; i < placed->num_attrs; i++)
        first -= ((const stil_func *)site->attrs[i].symbol)->num_captures;

    const stack_mark mark = c->top;
    stil_value *all = push_stack(c, count * sizeof *all);
    if (!all)
        return STIL_TRAP_STACK_OVERFLOW;
    for (size_t i = 0; i < count; i++)
        all[i] = i < own
                     ? args[i]
                     : value_at(site->types[first + i - own], STIL_OPERAND(eval, first + i - own));
    const stil_status status = c->program->run(c, body, all, count, results);
    pop_stack(c, mark);
    return status == STIL_TRAPPED ? c->trap.code : STIL_NO_TRAP;
}
