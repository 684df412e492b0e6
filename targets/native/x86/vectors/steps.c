/* steps.c - adding an instruction on vectors, in the form that the processor has it in. */
#include "targets/native/x86/vectors/vectors.h"

/* SSE overwrites its first operand, and reads no vector from memory that may be unaligned. */
static unsigned machine_op_for(const selector *s, vector_step made)
{
    const vector_form form = vector_encodings[made.which].form;
    if (!has_feature(s, HAS_AVX2))
        return !made.a             ? X_VECTOR_OF_REGS
               : form == COMMUTING ? X_VECTOR_COMMUTING
                                   : X_VECTOR_IN_PLACE;
    return form == INTO_A                             ? X_VECTOR_INTO_A
           : form >= OF_REGISTERS && form <= CHOOSING ? X_VECTOR_OF_REGS
                                                      : X_VECTOR;
}

void add_step_without_result(selector *s, vector_step made)
{
    const vector_form form = vector_encodings[made.which].form;
    if (!has_feature(s, HAS_AVX2) && form >= SHIFTING_RIGHT && form <= SHIFTING_LEFT) {
        made.a = made.b.base;
        made.b = (last_operand){FORM_NONE, .base = 0};
    }
    made.size = made.size < 16 ? 16 : made.size;
    s->mf->widest_value =
        made.size > s->mf->widest_value ? (uint8_t)made.size : s->mf->widest_value;
    put(s, WITH(machine_op_for(s, made), made.which), made.size, made.result, made.a, made.b);
    last_emitted(s)->immediate = (int32_t)made.immediate;
}

vreg add_vector_step(selector *s, vector_step made)
{
    made.result = made.result ? made.result : new_vector(s, made.size);
    add_step_without_result(s, made);
    return made.result;
}

vreg step_on_vectors(selector *s, unsigned which, unsigned size, vreg a, vreg b)
{
    return add_vector_step(s, (vector_step){which, size, .a = a, .b = value_operand(b)});
}

last_operand vector_operand(selector *s, const node *var, unsigned bytes_read)
{
    return has_feature(s, HAS_AVX2) && is_op(var, STOCK_load_lanes) &&
                   type_of(s->f, var)->size == bytes_read && can_sink(s, var)
               ? address_operand(s, operand(s->f, var, 0))
               : value_operand(use(s, var));
}
