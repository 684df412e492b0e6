/* allocation.c - runs the code on the names of values, until what each place holds at the start of
 * each block has settled.  It shares nothing with the allocator's own idea of what is live. */
#include "tests/support/native/allocation.h"

#include <stdlib.h>

enum { NOTHING = 0 };
#define HANDED_OVER UINT32_MAX /* what the caller or a callee has left in a register */

typedef struct {
    const machine_func *mf;
    const processor *processor;
    allocation_verdict *verdict; /* NULL until all has settled */
    uint32_t num_places, position;
    vreg *now, *at_starts; /* the registers, and then the words of the slots */
    bool *is_reached, has_changed;
} checker;

static void require(const checker *c, bool holds, const char *fault, vreg v)
{
    if (!holds && c->verdict && !*c->verdict->fault)
        snprintf(c->verdict->fault, sizeof c->verdict->fault,
                 "in @%.40s, at instruction %u: v%u %s", c->mf->f->symbol.notes.name, c->position,
                 v, fault);
}

static vreg *place_of(const checker *c, vreg v, unsigned reg)
{
    return &c->now[reg != AT_HOME
                       ? reg
                       : MAX_REGS + c->mf->slots.at[value_numbered(c->mf, v)->slot].offset / 8];
}

static void read_value(const checker *c, vreg v, unsigned reg)
{
    const machine_value *value = value_numbered(c->mf, v);
    if (!v || (reg == AT_HOME && value->kind != VALUE_COMPUTED))
        return;
    require(c, (reg != AT_HOME || value->slot) && *place_of(c, v, reg) == v,
            "is not where it is read", v);
    if (c->verdict)
        c->verdict->num_uses++;
}

static void write_value(const checker *c, vreg v, unsigned reg, vreg owner)
{
    if (reg == AT_HOME)
        require(c, value_numbered(c->mf, owner)->slot, "has no slot", owner);
    else
        require(c, !(c->processor->preserved & ~c->mf->used_regs & only(reg)),
                "is in a register that is not saved", v);
    *place_of(c, owner, reg) = v;
}

/* What a lap before this one has made under the same name is stale. */
static void forget(const checker *c, vreg v)
{
    for (uint32_t i = 0; i < c->num_places; i++)
        c->now[i] = c->now[i] == v ? NOTHING : c->now[i];
}

static void fill_registers(const checker *c, reg_set set, vreg with)
{
    EACH_REG (reg, set)
        c->now[reg] = with;
}

/* A call keeps only a scalar's worth of any register. */
static void forget_vectors_in(const checker *c, reg_set set)
{
    EACH_REG (reg, set)
        if (c->now[reg] < c->mf->values.count && value_numbered(c->mf, c->now[reg])->size)
            c->now[reg] = NOTHING;
}

static void run_instruction(const checker *c, const instruction *in)
{
    const machine_op *op = &c->processor->ops[in->op];
    const vreg made = in->values[RESULT];
    for (unsigned place = A; place < NUM_PLACES; place++) {
        const vreg v = in->values[place];
        read_value(c, v, in->regs[place]);
        const bool is_written_early =
            (op->traits & RESULT_STANDS_APART) ||
            ((op->traits & OVERWRITES_A) && !op->result && in->regs[A] != in->regs[RESULT]);
        require(c, !v || !made || !is_written_early || in->regs[place] != in->regs[RESULT],
                "is overwritten too soon", v);
    }
    if (in->op == M_PASS)
        require(c, in->regs[A] == in->variant && !in[1].num_moves, "is not passed in its register",
                in->values[A]);
    if (in->op == M_RECEIVE)
        require(c, in->regs[RESULT] == in->variant && c->now[in->variant] == HANDED_OVER,
                "is lost before it is received", made);
    fill_registers(c,
                   op->clobbers | only(c->processor->scratch) | only(c->processor->vector_scratch),
                   NOTHING);
    if (in->op == M_CALL) {
        fill_registers(c, ~c->processor->preserved, HANDED_OVER);
        forget_vectors_in(c, c->processor->preserved);
    }
    if (made) {
        require(c, !op->result || in->regs[RESULT] == op->result - 1,
                "is not made where it must be", made);
        forget(c, made);
        write_value(c, made, in->regs[RESULT], made);
    }
}

/* The place of each phi must hold its input, which then takes the phi's name. */
static void become_phis(const checker *c, const machine_block *b)
{
    for (int round = 0; round < 3; round++) {
        EACH_COPY (copy, c->mf, b) {
            const machine_value *phi = value_numbered(c->mf, copy->phi);
            if (round == 0 && phi->end)
                require(c, *place_of(c, copy->phi, phi->first_reg) == copy->input,
                        "is not given its input", copy->phi);
            else if (round == 1)
                forget(c, copy->phi);
            else if (phi->end)
                write_value(c, copy->phi, phi->first_reg, copy->phi);
        }
    }
}

static void flow_to(checker *c, uint32_t number)
{
    vreg *start = c->at_starts + (size_t)number * c->num_places;
    for (uint32_t i = 0; number && i < c->num_places; i++) {
        const vreg met = !c->is_reached[number] || start[i] == c->now[i] ? c->now[i] : NOTHING;
        c->has_changed |= !c->is_reached[number] || met != start[i];
        start[i] = met;
    }
    c->is_reached[number] = true;
}

static void run_block(checker *c, uint32_t number)
{
    const machine_func *mf = c->mf;
    const machine_block *b = &mf->blocks.at[number];
    memcpy(c->now, c->at_starts + (size_t)number * c->num_places, c->num_places * sizeof *c->now);
    uint32_t next_move = b->first_move;
    for (c->position = b->first; c->position < b->end; c->position++) {
        const instruction *in = &mf->code.at[c->position];
        for (uint32_t i = 0; i < in->num_moves; i++) {
            const machine_move *move = &mf->moves.at[next_move++];
            const bool is_made_again =
                move->from == AT_HOME && value_numbered(mf, move->value)->kind != VALUE_COMPUTED;
            write_value(c, is_made_again ? move->value : *place_of(c, move->value, move->from),
                        move->to, move->owner);
        }
        run_instruction(c, in);
    }
    become_phis(c, b);
    flow_to(c, b->successors[0]);
    flow_to(c, b->successors[1]);
    const instruction *last = last_of(mf, b);
    for (int32_t i = 0; last->op == M_SWITCH && i < last->displacement; i++)
        flow_to(c, mf->cases.at[last->immediate + i].block);
}

void check_allocation(const machine_func *mf, machine_stage stage, void *verdict)
{
    if (stage != AFTER_ALLOCATION)
        return;
    checker c = {mf, mf->job->processor, .num_places = MAX_REGS + mf->slots_size / 8 + 1};
    c.now = calloc(c.num_places, sizeof *c.now);
    c.at_starts = calloc((size_t)num_blocks(mf) * c.num_places, sizeof *c.at_starts);
    c.is_reached = calloc(num_blocks(mf), sizeof *c.is_reached);
    if (!c.now || !c.at_starts || !c.is_reached)
        abort();
    fill_registers(&c, ~c.processor->preserved, HANDED_OVER);
    for (flow_to(&c, 1); !c.verdict;) {
        c.verdict = c.has_changed ? NULL : verdict;
        c.has_changed = false;
        for (uint32_t number = 1; number < num_blocks(mf); number++)
            if (c.is_reached[number])
                run_block(&c, number);
    }
    free(c.now);
    free(c.at_starts);
    free(c.is_reached);
}
