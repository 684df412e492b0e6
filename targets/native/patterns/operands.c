/* operands.c - what an instruction's last operand can take in: a number, an address, or a load. */
#include "targets/native/patterns/patterns.h"

static bool fits_32_bits(int64_t number)
{
    return number == (int32_t)number;
}

bool is_immediate(const node *var)
{
    return var->kind == NODE_LITERAL && class_of_type(var->type) == GENERAL &&
           fits_32_bits(literal_value(var));
}

/* ---- Addresses ---- */

typedef struct {
    const node *base, *index;
    uint8_t scale;
    int64_t displacement;
} address;

/* It is kept well within 32 bits, since the offset of a frame's area may be added to it. */
static bool add_displacement(address *to, const node *var)
{
    enum { FARTHEST = 1 << 29 };
    if (!is_immediate(var))
        return false;
    const int64_t sum = to->displacement + literal_value(var) * (1 << to->scale);
    if (sum <= -FARTHEST || sum >= FARTHEST)
        return false;
    to->displacement = sum;
    return true;
}

/* The power of two up to 8 that a var is some other times, or 0. */
static uint8_t scale_in(const selector *s, const node *var)
{
    const bool shifts = is_op(var, STOCK_shl_i64) || is_op(var, STOCK_shl_i32);
    const node *by = shifts || is_op(var, STOCK_mul_i64) || is_op(var, STOCK_mul_i32)
                         ? operand(s->f, var, 1)
                         : NULL;
    for (uint8_t scale = 1; by && by->kind == NODE_LITERAL && is_close(s, var) && scale <= 3;
         scale++)
        if (by->bits == (shifts ? scale : 1U << scale))
            return scale;
    return 0;
}

/* A sum that has other uses is left, so that its operand need not live on beside it. */
static void take_index(const selector *s, address *to, const node *index)
{
    for (int step = 0; step < 3; step++) {
        const bool is_sum = is_op(index, STOCK_add_i64) && index->uses == 1 && is_close(s, index);
        if (!to->scale && scale_in(s, index))
            to->scale = scale_in(s, index);
        else if (!is_sum || !add_displacement(to, operand(s->f, index, 1)))
            break;
        index = operand(s->f, index, 0);
    }
    to->index = index;
}

static last_operand operand_at(selector *s, address at)
{
    const vreg base = use(s, at.base);
    return (last_operand){FORM_MEMORY, base, at.index ? use(s, at.index) : 0, at.scale,
                          (int32_t)at.displacement};
}

last_operand address_operand(selector *s, const node *pointer)
{
    address at = {.base = pointer};
    address fields = at; /* of which only the displacement counts, since it has no scale */
    address without_index = at;
    for (int step = 0; step < 4 && is_op(at.base, STOCK_add_ptr); step++) {
        const node *offset = operand(s->f, at.base, 1);
        if (!add_displacement(&fields, offset)) {
            if (at.index || !is_close(s, at.base))
                break;
            without_index = (address){at.base, .displacement = fields.displacement};
            take_index(s, &at, offset);
        }
        at.base = operand(s->f, at.base, 0);
    }
    at.displacement += fields.displacement;
    if (at.index && at.displacement && !s->processor->has_memory_operands)
        at = without_index;
    return operand_at(s, at);
}

last_operand sum_operand(selector *s, const node *a, const node *b)
{
    if (a->type != STIL_TYPE_PTR && a->uses == 1 && scale_in(s, a))
        EXCHANGE(const node *, a, b);
    address at = {.base = a};
    if (b->uses != 1 || !scale_in(s, b))
        return (last_operand){.form = FORM_NONE};
    take_index(s, &at, b);
    return operand_at(s, at);
}

/* ---- Other operands ---- */

bool is_foldable_load(const selector *s, const node *var)
{
    return s->processor->has_memory_operands &&
           (is_op(var, STOCK_load_i32) || is_op(var, STOCK_load_i64) ||
            is_op(var, STOCK_load_ptr) || is_op(var, STOCK_load_f32) ||
            is_op(var, STOCK_load_f64)) &&
           can_sink(s, var);
}

last_operand value_or_memory(selector *s, const node *var)
{
    return is_foldable_load(s, var) ? address_operand(s, var_in(s->f, operands_of(var)))
                                    : value_operand(use(s, var));
}

last_operand any_operand(selector *s, const node *var)
{
    return is_immediate(var) ? (last_operand){FORM_IMMEDIATE, .number = (int32_t)literal_value(var)}
                             : value_or_memory(s, var);
}

last_operand number_operand(selector *s, unsigned size, int64_t number)
{
    return size == 4 || fits_32_bits(number)
               ? (last_operand){FORM_IMMEDIATE, .number = (int32_t)number}
               : value_operand(new_constant(s, GENERAL, (uint64_t)number));
}

last_operand real_operand(selector *s, unsigned size, double real)
{
    stil_value value = {0};
    if (size == 4)
        value.f32 = (float)real;
    else
        value.f64 = real;
    return value_operand(new_constant(s, FLOATING, value.address));
}

vreg constant_lanes(selector *s, unsigned size, unsigned lane_size, uint64_t bits)
{
    uint8_t bytes[WIDEST_VECTOR];
    for (unsigned i = 0; i < sizeof bytes; i += lane_size)
        memcpy(bytes + i, &bits, lane_size);
    return vector_constant(s, bytes, size < 16 ? 16 : size);
}

last_operand operand_for(selector *s, unsigned op, unsigned size, last_operand b)
{
    if (b.form != FORM_IMMEDIATE || s->processor->takes_number(op, size, b.number))
        return b;
    return value_operand(
        new_constant(s, GENERAL, size == 4 ? (uint32_t)b.number : (uint64_t)b.number));
}

/* ---- Instructions ---- */

vreg put(selector *s, unsigned op, unsigned size, vreg result, vreg a, last_operand b)
{
    b = operand_for(s, op & 0xff, size, b);
    instruction *in = emit(s, op & 0xff, size, result, a);
    in->variant = (uint8_t)(op >> 8);
    in->form = b.form & 15;
    in->values[B] = b.base;
    in->values[INDEX] = b.index;
    in->scale = b.scale & 3;
    if (b.form == FORM_MEMORY)
        with_memory(s, in, b.base, b.number);
    else
        in->immediate = b.number;
    /* So that a value which is on its way to a certain register is made there. */
    machine_value *first = value_numbered(s->mf, a);
    if (first->hint == AT_HOME && result && first->class == value_numbered(s->mf, result)->class)
        first->hint = value_numbered(s->mf, result)->hint;
    return result;
}

vreg step(selector *s, unsigned op, unsigned size, vreg a, last_operand b)
{
    return put(s, op, size, new_value(s, GENERAL), a, b);
}

vreg float_step(selector *s, unsigned op, unsigned size, vreg a, last_operand b)
{
    return put(s, op, size, new_value(s, FLOATING), a, b);
}
