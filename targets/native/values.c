/* values.c - the value that stands for each scalar of the IL, and what may be taken in by a
 * pattern. */
#include "il/rhs.h"
#include "targets/native/select.h"

vreg new_constant(selector *s, unsigned class, uint64_t bits)
{
    return add_value(s, class, VALUE_CONSTANT, bits);
}

vreg new_vector(selector *s, unsigned size)
{
    const vreg v = new_value(s, FLOATING);
    const uint8_t whole = (uint8_t)(size < 16 ? 16 : size);
    if (v)
        value_numbered(s->mf, v)->size = whole;
    s->mf->widest_value = whole > s->mf->widest_value ? whole : s->mf->widest_value;
    return v;
}

/* The copies of a loop's round would otherwise each keep their own in a register. */
vreg vector_constant(selector *s, const void *bytes, unsigned size)
{
    enum { FARTHEST = 16 };
    machine_func *mf = s->mf;
    for (uint32_t back = 1; back <= mf->vectors.count && back <= FARTHEST; back++) {
        const vector_bytes *known = &mf->vectors.at[mf->vectors.count - back];
        if (value_numbered(mf, known->value)->size == size &&
            memcmp(known->bytes, bytes, size) == 0)
            return known->value;
    }
    vector_bytes own = {.value = new_vector(s, size)};
    memcpy(own.bytes, bytes, size);
    if (!own.value || !vec_push(mf->heap, &mf->vectors, own))
        return 0;
    value_numbered(mf, own.value)->kind = VALUE_CONSTANT;
    value_numbered(mf, own.value)->bits = mf->vectors.count - 1;
    return own.value;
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

/* Operators that give the very bits of their operand as far as those matter, or that may need no
 * instruction. */
enum { CHANGES_NOTHING = 1, MAY_BE_KNOWN };
static const uint8_t special_ops[NUM_STOCK_OPS] = {
    [STOCK_i64_to_i32] = CHANGES_NOTHING,  [STOCK_bool_to_i32] = CHANGES_NOTHING,
    [STOCK_ptr_to_i64] = CHANGES_NOTHING,  [STOCK_i64_to_ptr] = CHANGES_NOTHING,
    [STOCK_ptr_to_func] = CHANGES_NOTHING, [STOCK_func_to_ptr] = CHANGES_NOTHING,
    [STOCK_address_of] = MAY_BE_KNOWN,     [STOCK_stack_slot] = MAY_BE_KNOWN};

static unsigned what_is_special(const node *var)
{
    static const uint8_t by_kind[NODE_UNDEFINED + 1] = {[NODE_COPY] = CHANGES_NOTHING,
                                                        [NODE_LITERAL] = MAY_BE_KNOWN,
                                                        [NODE_FUNC_VALUE] = MAY_BE_KNOWN};
    const bool is_stock = (var->kind == NODE_OP) & (var->op < NUM_STOCK_OPS);
    return *(is_stock ? &special_ops[var->op] : &by_kind[var->kind]);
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
    enum {
        MOST_STEPS = 4
    }; /* after which a real copy is made, so that no chain is followed twice */
    if (var->type > STIL_TYPE_PTR && is_vector(type_of(s->f, var)))
        return use_scalar(s, var, 0);
    if (!what_is_special(var))
        return s->mf->values_by_ref.at[ref_of(var)] = new_value(s, class_of_type(var->type));
    for (int step = 0; step < MOST_STEPS && what_is_special(var) == CHANGES_NOTHING; step++)
        var = operand(s->f, var, 0);
    vreg *known = &s->mf->values_by_ref.at[ref_of(var)];
    return *known ? *known : (*known = make_value(s, var));
}

instruction *with_memory(const selector *s, instruction *in, vreg base, int32_t displacement)
{
    const machine_value *address = value_numbered(s->mf, base);
    const bool is_known = address->kind == VALUE_SYMBOL
                              ? s->processor->has_memory_operands && !in->values[INDEX] &&
                                    is_near(s->mf->job, (uint32_t)address->bits)
                              : address->kind > VALUE_SYMBOL;
    in->form = is_known ? FORM_KNOWN : FORM_MEMORY;
    in->values[B] = is_known ? 0 : base;
    in->known = is_known ? base : 0;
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
    if (load->uses != 1 || s->keeps_loads || !s->block->source ||
        load->parent != ref_of(s->block->source) || s->mf->values_by_ref.at[ref_of(load)])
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
