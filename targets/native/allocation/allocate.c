/* allocate.c - gives registers to the operands of each instruction in turn. */
#include "targets/native/allocation/allocator.h"

static reg_set free_regs(const allocator *al, const machine_value *value)
{
    return al->usable[value->class] & ~al->now.taken;
}

static inline void look_ahead(allocator *al, unsigned reg)
{
    keep_if_live(al, reg, al->position + 1);
}

static inline void define(allocator *al, instruction *in, uint8_t reg)
{
    machine_value *value = value_numbered(al->mf, in->values[RESULT]);
    hold(al, in->regs[RESULT] = value->first_reg = reg, in->values[RESULT], true);
    value->birth_weight = al->block->weight;
    if (value->web && al->webs.at[value->web].reg == AT_HOME)
        al->webs.at[value->web].reg = reg;
    look_ahead(al, reg);
}

/* ---- Operands ---- */

/* As the operand B.  A float constant lies in memory, and an integer one does not. */
static bool can_be_read_at_home(const allocator *al, const instruction *in,
                                const machine_value *value)
{
    return in->form == FORM_VALUE && (al->processor->ops[in->op].traits & B_MAY_BE_AT_HOME) &&
           (value->kind <= VALUE_ARGUMENT || value->class == FLOATING || in->op == M_COPY);
}

/* Whether an operand that is at home is better read there than brought into a register. */
static bool stays_home(const allocator *al, const instruction *in, unsigned place,
                       machine_value *value)
{
    if (place == A ? !(al->processor->ops[in->op].traits & OVERWRITES_A)
                   : place != B || !can_be_read_at_home(al, in, value))
        return false;
    const reg_set spare = free_regs(al, value);
    return !(spare & (spare - 1)) || next_use_of(al, value, al->position + 1) >= al->block->end;
}

/* Returns the register that it has been brought into, as a set. */
static reg_set place_operand(allocator *al, instruction *in, unsigned place, reg_set busy)
{
    const vreg v = in->values[place];
    machine_value *value = value_numbered(al->mf, v);
    if (value->reg == AT_HOME && stays_home(al, in, place, value)) {
        need_at_home(al, v);
    } else if (value->reg == AT_HOME) {
        const uint8_t reg = find_register(al, value, busy);
        add_move(al, v, AT_HOME, reg);
        hold(al, reg, v, false);
    }
    return reg_bit(in->regs[place] = value->reg);
}

/* Returns the registers that the operands are in. */
static reg_set place_operands(allocator *al, instruction *in)
{
    const machine_value *values = al->mf->values.at;
    reg_set busy = 0;
    unsigned at_home = 0;
#pragma GCC unroll 4
    for (unsigned place = A; place < NUM_PLACES; place++) {
        const uint8_t reg = in->regs[place] = values[in->values[place]].reg;
        busy |= reg_bit(reg);
        at_home |= (unsigned)((in->values[place] != 0) & (reg == AT_HOME)) << place;
    }
    for (; at_home; at_home &= at_home - 1)
        busy |= place_operand(al, in, lowest(at_home), busy);
    return busy;
}

static void exchange_operands(instruction *in)
{
    EXCHANGE(vreg, in->values[A], in->values[B]);
    EXCHANGE(uint8_t, in->regs[A], in->regs[B]);
    in->variant ^= in->op == M_SELECT;
}

/* Moves a live value out of a register that is about to be overwritten. */
static void step_aside(allocator *al, unsigned reg, reg_set refuges)
{
    const vreg v = al->now.holds[reg];
    const machine_value *value = value_numbered(al->mf, v);
    const bool is_dirty = al->now.dirty & only(reg);
    refuges &= free_regs(al, value);
    if (!refuges || value->kind > VALUE_ARGUMENT) {
        save(al, reg, al->block->weight);
        vacate(al, reg);
        return;
    }
    const uint8_t other = best_of(al, value, refuges);
    add_move(al, v, (uint8_t)reg, other);
    vacate(al, reg);
    hold(al, other, v, is_dirty);
    al->next_uses[other] = al->next_uses[reg];
}

/* ---- Results ---- */

/* `busy` has the registers of the operands, some of which are free by now. */
static uint8_t choose_result_reg(allocator *al, instruction *in, reg_set busy)
{
    const unsigned traits = al->processor->ops[in->op].traits;
    const machine_value *value = value_numbered(al->mf, in->values[RESULT]);
    const bool can_exchange = (traits & COMMUTES) && in->form == FORM_VALUE &&
                              (in->regs[A] != AT_HOME ||
                               can_be_read_at_home(al, in, value_numbered(al->mf, in->values[A])));
    if (traits & RESULT_STANDS_APART)
        return find_register(al, value, busy);
    /* Writing the result first must not destroy an operand that is still to be read. */
    const reg_set barred =
        !(traits & OVERWRITES_A) || can_exchange
            ? 0
            : (reg_bit(in->regs[B]) | reg_bit(in->regs[INDEX])) & ~reg_bit(in->regs[A]);
    const reg_set spare = free_regs(al, value) & ~barred;
    reg_set inherited =
        spare &
        (traits & OVERWRITES_A ? reg_bit(in->regs[A]) | (can_exchange ? reg_bit(in->regs[B]) : 0)
                               : busy);
    const uint8_t wish = value->web ? al->webs.at[value->web].reg : value->hint;
    if (outlasts_a_call(al, value) && (spare & havens_for(al, value)))
        inherited &= havens_for(al, value);
    uint8_t reg;
    if (inherited && !(spare & reg_bit(wish)))
        reg = inherited & reg_bit(in->regs[A]) ? in->regs[A] : lowest(inherited);
    else
        reg = find_register(al, value, barred | (busy & al->now.taken));
    if (can_exchange && reg == in->regs[B] && reg != in->regs[A])
        exchange_operands(in);
    return reg;
}

static void allocate_instruction(allocator *al, instruction *in)
{
    const machine_op *op = &al->processor->ops[in->op];
    machine_value *values = al->mf->values.at;
    const reg_set busy = place_operands(al, in);
    EACH_REG (reg, busy)
        look_ahead(al, reg);
    EACH_REG (reg, op->clobbers & al->now.taken)
        step_aside(al, reg, ~(op->clobbers | busy));
    const vreg made = in->values[RESULT];
    if (!made)
        return;
    if (values[made].web)
        claim_slot(al, made, al->position + 1);
    define(al, in, op->result ? op->result - 1 : choose_result_reg(al, in, busy));
}

/* ---- Calls ---- */

/* The row of M_PASS that begins here, and the call or the return that ends it. */
static void allocate_call(allocator *al)
{
    const machine_func *mf = al->mf;
    const uint32_t start = al->position;
    uint32_t end = start;
    for (al->pending.count = 0; mf->code.at[end].op == M_PASS; end++) {
        instruction *in = &mf->code.at[end];
        machine_value *value = value_numbered(mf, in->values[A]);
        if (value->reg == AT_HOME)
            need_at_home(al, in->values[A]);
        vec_push(mf->heap, &al->pending,
                 (machine_move){start, in->values[A], 0, value->reg, in->variant, false});
        in->regs[A] = in->variant;
    }
    const reg_set busy = al->now.taken;
    al->next_call += mf->code.at[end].op == M_CALL;
    EACH_REG (reg, busy) {
        machine_value *value = value_numbered(mf, al->now.holds[reg]);
        if (mf->code.at[end].op == M_RETURN || !is_live(al, value, end + 1)) {
            vacate(al, reg);
            continue;
        }
        al->next_uses[reg] = mf->uses.at[value->next_use];
        if (!(havens_for(al, value) & only(reg)))
            step_aside(al, reg, havens_for(al, value) & ~busy);
    }
    order_pending_moves(al);
    al->position = end;
}

/* ---- The function ---- */

static void allocate_block(allocator *al, uint32_t number)
{
    machine_func *mf = al->mf;
    machine_block *b = &mf->blocks.at[number];
    enter_machine_block(al, number);
    for (al->position = b->first; al->position < b->end; al->position++) {
        instruction *in = &mf->code.at[al->position];
        if (in->op == M_RECEIVE) {
            claim_slot(al, in->values[RESULT], al->position + 1);
            define(al, in, in->variant);
        } else if (in->op >= M_PASS && in->op <= M_RETURN) {
            allocate_call(al);
        } else if (in->op != M_JUMP && in->op != M_BRANCH) {
            allocate_instruction(al, in);
        }
    }
    const uint32_t target = b->successors[0];
    if (target && target <= number)
        move_along_edge(al, b, &al->at_heads.at[mf->blocks.at[target].loop]);
    else
        al->at_ends.at[number] = al->now;
}

static reg_set first_few(reg_set set, unsigned count)
{
    reg_set rest = set;
    for (; count > 0; count--)
        rest &= rest - 1;
    return set & ~rest;
}

void allocate_registers(allocator *al)
{
    machine_func *mf = al->mf;
    const unsigned most = mf->job->trial.most_regs;
    for (unsigned class = 0; class < NUM_REG_CLASSES; class ++)
        al->usable[class] =
            most ? first_few(al->processor->usable[class], most) : al->processor->usable[class];
    al->now.taken = al->now.dirty = al->next_call = al->moves.count = mf->slots.count = 0;
    mf->used_regs = 0;
    find_uses(al);
    if (!vec_reserve(mf->heap, &al->at_ends, mf->blocks.count) ||
        !vec_reserve(mf->heap, &al->at_heads, mf->loops.count) ||
        !vec_resize(mf->heap, &mf->slots, 1))
        return;
    for (uint32_t number = 1; number < num_blocks(mf) && !heap_exhausted(mf->heap); number++)
        allocate_block(al, number);
    if (!heap_exhausted(mf->heap))
        settle_moves(al);
}
