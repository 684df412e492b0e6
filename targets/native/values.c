/* values.c - the value that stands for each scalar of the IL, and what may be taken in by a pattern. */
#include "il/rhs.h"
#include "targets/native/select.h"

static vreg add_value(selector *s, unsigned class, value_kind kind, uint64_t bits)
{
    machine_func *mf = s->mf;
    const machine_value fresh = {(uint8_t)class, (uint8_t)kind, AT_HOME, AT_HOME, AT_HOME, .bits = bits};
    return vec_push(mf->heap, &mf->values, fresh) ? mf->values.count - 1 : 0;
}

vreg new_value(selector *s, unsigned class)
{
    return add_value(s, class, VALUE_COMPUTED, 0);
}

vreg new_constant(selector *s, unsigned class, uint64_t bits)
{
    return add_value(s, class, VALUE_CONSTANT, bits);
}

vreg symbol_address(selector *s, uint32_t number)
{
    return add_value(s, GENERAL, VALUE_SYMBOL, number);
}

vreg address_in(selector *s, value_kind area, uint64_t offset)
{
    return add_value(s, GENERAL, area, offset);
}

vreg reserve_room(selector *s, value_kind area, uint64_t size, uint32_t alignment)
{
    uint64_t *used = &s->mf->area_sizes[area - VALUE_OUTGOING];
    const uint64_t offset = round_up(*used, alignment);
    *used = offset + size + !size; /* an empty slot has an address of its own too */
    return address_in(s, area, offset);
}

/* Whether the assignment gives the very bits of its operand, as far as they matter. */
static bool changes_nothing(const node *a)
{
    return a->kind == NODE_COPY || is_op(a, STOCK_i64_to_i32) || is_op(a, STOCK_bool_to_i32) ||
           is_op(a, STOCK_ptr_to_i64) || is_op(a, STOCK_i64_to_ptr) || is_op(a, STOCK_ptr_to_func) ||
           is_op(a, STOCK_func_to_ptr);
}

static vreg make_value(selector *s, const node *var)
{
    enum { STACK_ALIGNMENT = 16 };
    if (var->kind == NODE_LITERAL)
        return new_constant(s, class_of_type(var->type), var->bits);
    if (var->kind == NODE_FUNC_VALUE)
        return symbol_address(s, var->spill->symbol->id);
    if (is_op(var, STOCK_address_of))
        return symbol_address(s, ((const symbol *)attrs_of(var)[0].symbol)->id);
    if (is_op(var, STOCK_stack_slot) && attrs_of(var)[1].integer <= STACK_ALIGNMENT)
        return reserve_room(s, VALUE_ZEROED, (uint64_t)attrs_of(var)[0].integer,
                            (uint32_t)attrs_of(var)[1].integer);
    return new_value(s, class_of_type(var->type));
}

vreg find_value(selector *s, const node *var)
{
    enum { MOST_STEPS = 4 }; /* after which a real copy is made, so that no chain is followed twice */
    for (int step = 0; step < MOST_STEPS && changes_nothing(var); step++)
        var = operand(s->f, var, 0);
    vreg *known = &s->mf->values_by_ref.at[ref_of(var)];
    return *known ? *known : (*known = make_value(s, var));
}

instruction *with_memory(const selector *s, instruction *in, vreg base, int32_t displacement)
{
    const machine_value *address = value_numbered(s->mf, base);
    const bool is_known = address->kind == VALUE_SYMBOL
                              ? !in->values[INDEX] && is_near(s->mf->job, (uint32_t)address->bits)
                              : address->kind > VALUE_SYMBOL;
    in->form = is_known ? FORM_KNOWN : FORM_MEMORY;
    in->values[B] = base;
    in->displacement = displacement;
    return in;
}

bool is_close(const selector *s, const node *a)
{
    if (a->kind != NODE_OP)
        return false;
    /* A block of a flattened arm has no number, and only that arm can use what it makes. */
    const uint32_t number = s->block_numbers.at[node_at(s->f, a->parent)->id];
    return !number || s->mf->blocks.at[number].loop == s->block->loop;
}

bool can_sink(const selector *s, const node *load)
{
    enum { FARTHEST = 6 };
    if (load->uses != 1 || s->keeps_loads || !s->block->source || load->parent != ref_of(s->block->source) ||
        s->mf->values_by_ref.at[ref_of(load)])
        return false;
    const node *a = load;
    for (int step = 0; step < FARTHEST; step++) {
        if ((a = next_of(s->f, a)) == s->place)
            return true;
        if (!a || a->kind != NODE_OP || (op_facts_of(s->f, a).traits & STIL_WRITES))
            return false;
    }
    return false;
}
