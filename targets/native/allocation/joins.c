/* joins.c - chooses the arrangement of registers at the start of a block. */
#include "targets/native/allocation/allocator.h"

#define EACH_PRED(pred, mf, b)                                                       \
    for (machine_block *pred = &(mf)->blocks.at[(b)->pred]; pred != (mf)->blocks.at; \
         pred = &(mf)->blocks.at[pred->other_pred])

static const arrangement *end_of(const allocator *al, const machine_block *b)
{
    return &al->at_ends.at[b - al->mf->blocks.at];
}

static bool has_uses(const machine_value *value)
{
    return value->end;
}

static void put(arrangement *in, unsigned reg, vreg v, bool is_dirty)
{
    in->holds[reg] = v;
    in->taken |= only(reg);
    in->dirty |= (reg_set)is_dirty << reg;
}

static void put_phi(allocator *al, arrangement *in, unsigned reg, vreg v)
{
    machine_value *phi = value_numbered(al->mf, v);
    put(in, phi->first_reg = (uint8_t)reg, v, true);
    al->mf->used_regs |= only(reg);
}

/* Every way into the block has the same phis, in the same order. */
static void begin_phis(allocator *al, const machine_block *from)
{
    EACH_COPY (copy, al->mf, from) {
        value_numbered(al->mf, copy->phi)->birth_weight = al->block->weight;
        if (has_uses(value_numbered(al->mf, copy->phi)))
            claim_slot(al, copy->phi, al->position);
    }
}

static void survey_registers(allocator *al)
{
    EACH_REG (reg, al->now.taken)
        keep_if_live(al, reg, al->position);
}

/* ---- A join ---- */

/* Gives each value in a register the weight of the ways in that have it in one, and returns that of
 * them all.  The heaviest is the one to follow. */
static float weigh_ways_in(const allocator *al, const machine_block **heaviest)
{
    const machine_func *mf = al->mf;
    float total = 0;
    *heaviest = &mf->blocks.at[al->block->pred];
    EACH_PRED(pred, mf, al->block)
    {
        const arrangement *end = end_of(al, pred);
        total += pred->weight;
        if (pred->weight > (*heaviest)->weight ||
            (pred->weight == (*heaviest)->weight &&
             count_of(end->taken) > count_of(end_of(al, *heaviest)->taken)))
            *heaviest = pred;
        EACH_REG (reg, end->taken) {
            machine_value *value = value_numbered(mf, end->holds[reg]);
            value->tally += pred->weight;
            value->is_dirty |= end->dirty >> reg & 1;
        }
    }
    return total;
}

static void forget_weights(const allocator *al)
{
    EACH_PRED(pred, al->mf, al->block)
    {
        const arrangement *end = end_of(al, pred);
        EACH_REG (reg, end->taken) {
            value_numbered(al->mf, end->holds[reg])->tally = 0;
            value_numbered(al->mf, end->holds[reg])->is_dirty = false;
        }
    }
}

/* A phi is worth a register unless most of its inputs are at home, where they may share its slot.
 */
static void weigh_phis(allocator *al, const machine_block *pred)
{
    switch_to(al, end_of(al, pred));
    EACH_COPY (copy, al->mf, pred) {
        const machine_value *input = value_numbered(al->mf, copy->input);
        machine_value *phi = value_numbered(al->mf, copy->phi);
        const bool is_in_slot = (input->reg == AT_HOME) & share_a_slot(input, phi);
        phi->tally += pred->weight * (float)(1 - 2 * is_in_slot);
    }
}

/* The current arrangement is that of `from`. */
static void place_phis(allocator *al, const machine_block *from, arrangement *start)
{
    for (int round = 0; round < 2; round++) {
        EACH_COPY (copy, al->mf, from) {
            machine_value *phi = value_numbered(al->mf, copy->phi);
            const uint8_t wish = al->webs.at[phi->web].reg,
                          own = value_numbered(al->mf, copy->input)->reg;
            const reg_set spare = al->usable[phi->class] & ~start->taken;
            if (phi->tally <= 0 || !has_uses(phi) || !spare) {
                phi->tally = 0;
                continue;
            }
            /* Those that need no move choose first, unless the loop wants the phi elsewhere. */
            const bool is_wanted_elsewhere =
                wish != AT_HOME && (spare & al->loop.pinned & only(wish));
            if (round == 0 && (own == AT_HOME || !(spare & only(own))) && !is_wanted_elsewhere)
                continue;
            put_phi(al, start,
                    round == 1            ? best_of(al, phi, spare)
                    : is_wanted_elsewhere ? wish
                                          : own,
                    copy->phi);
            phi->tally = 0;
        }
    }
}

static void enter_join(allocator *al)
{
    const machine_func *mf = al->mf;
    const machine_block *heaviest;
    const float total = weigh_ways_in(al, &heaviest);
    arrangement start = {.taken = 0};
    begin_phis(al, heaviest);
    const arrangement *model = end_of(al, heaviest);
    EACH_REG (reg, model->taken) {
        machine_value *value = value_numbered(mf, model->holds[reg]);
        if (is_live(al, value, al->position) &&
            (value->tally >= total || (2 * value->tally >= total && is_used_in_loop(al, value))))
            put(&start, reg, model->holds[reg], value->is_dirty);
    }
    forget_weights(al);
    if (heaviest->copies.count) {
        EACH_PRED(pred, mf, al->block)
        if (pred != heaviest)
            weigh_phis(al, pred);
        weigh_phis(al, heaviest);
        place_phis(al, heaviest, &start);
    }
    EACH_PRED(pred, mf, al->block)
    {
        switch_to(al, end_of(al, pred));
        move_along_edge(al, pred, &start);
    }
    switch_to(al, &start);
}

/* ---- The head of a loop ---- */

typedef struct {
    int live[NUM_REG_CLASSES], most[NUM_REG_CLASSES]; /* of the values that the loop makes */
} pressure;

static void count_use(allocator *al, pressure *p, vreg v, uint32_t position, float weight)
{
    machine_value *value = value_numbered(al->mf, v);
    if (!v)
        return;
    if (value->birth >= al->loop.first) {
        p->live[value->class] -= value->end == position && !value->is_dirty;
        value->is_dirty |= value->end == position; /* so that it ends only once */
        return;
    }
    if (value->tally == 0)
        vec_push(al->mf->heap, &al->work, v);
    value->tally += weight;
}

static void count_birth(const allocator *al, pressure *p, vreg v)
{
    const machine_value *value = value_numbered(al->mf, v);
    if (v && ++p->live[value->class] > p->most[value->class])
        p->most[value->class] = p->live[value->class];
    p->live[value->class] -= v && !has_uses(value);
}

/* Lists in `work` the values that a loop uses and does not make, each with the weight of its uses.
 */
static pressure survey_loop(allocator *al)
{
    const machine_func *mf = al->mf;
    const machine_loop *loop = &mf->loops.at[al->loop.number];
    pressure p = {{0}, {0}};
    for (const machine_block *b = al->block; b < mf->blocks.at + loop->end; b++) {
        EACH_COPY (copy, mf, &mf->blocks.at[b->pred])
            count_birth(al, &p, copy->phi);
        for (uint32_t position = b->first; position < b->end; position++) {
            const instruction *in = &mf->code.at[position];
            for (unsigned place = A; place < NUM_PLACES && in->op != M_PASS; place++)
                count_use(al, &p, in->values[place], position, b->weight);
            if (in->op == M_PASS && value_numbered(mf, in->values[A])->kind <= VALUE_ARGUMENT)
                count_use(al, &p, in->values[A], position, b->weight);
            count_birth(al, &p, in->values[RESULT]);
        }
        EACH_COPY (copy, mf, b)
            if (value_numbered(mf, copy->input)->birth >= al->loop.first)
                count_use(al, &p, copy->input, b->end - 1, b->weight);
    }
    for (uint32_t position = al->loop.first; position < al->loop.end; position++)
        for (unsigned place = A; place < NUM_PLACES; place++)
            value_numbered(mf, mf->code.at[position].values[place])->is_dirty = false;
    for (const machine_block *b = al->block; b < mf->blocks.at + loop->end; b++)
        EACH_COPY (copy, mf, b)
            value_numbered(mf, copy->input)->is_dirty = false;
    return p;
}

/* A value that a call would take out of its register on each lap is better off in another. */
static reg_set choices_at_head(const allocator *al, const machine_value *value,
                               const arrangement *start)
{
    const machine_loop *loop = &al->mf->loops.at[al->loop.number];
    const reg_set spare = al->usable[value->class] & ~start->taken,
                  kept = spare & havens_for(al, value);
    const bool meets_call =
        loop->has_call && (value->birth < al->loop.first || outlasts_a_call(al, value));
    return meets_call && (kept || loop->always_calls) ? kept : spare;
}

/* A register that holds nothing on the way in costs no other value its place. */
static uint8_t reg_at_head(const allocator *al, const machine_value *value, uint8_t own,
                           reg_set choices)
{
    if (own != AT_HOME && (choices & only(own)))
        return own;
    return best_of(al, value, choices & ~al->now.taken ? choices & ~al->now.taken : choices);
}

static bool keep_at_head(allocator *al, vreg v, arrangement *start)
{
    const machine_value *value = value_numbered(al->mf, v);
    const reg_set choices = choices_at_head(al, value, start);
    if (!choices)
        return false;
    const uint8_t reg = reg_at_head(al, value, value->reg, choices);
    put(start, reg, v, value->reg != AT_HOME && (al->now.dirty & only(value->reg)));
    al->mf->used_regs |= only(reg);
    return true;
}

static void place_loop_phis(allocator *al, const machine_block *entry, arrangement *start)
{
    enum { LEFT_FREE = 2 };
    /* First those whose inputs are in registers, and then the others. */
    for (int round = 0; round < 2; round++) {
        EACH_COPY (copy, al->mf, entry) {
            machine_value *phi = value_numbered(al->mf, copy->phi),
                          *input = value_numbered(al->mf, copy->input);
            if (!has_uses(phi) || (input->reg == AT_HOME) != round)
                continue;
            const reg_set choices = choices_at_head(al, phi, start);
            const bool is_worth_it =
                choices && count_of(al->usable[phi->class] & ~start->taken) > LEFT_FREE;
            const bool inherits = round == 0 && !is_live(al, input, al->position);
            if (is_worth_it)
                put_phi(al, start, reg_at_head(al, phi, inherits ? input->reg : AT_HOME, choices),
                        copy->phi);
            al->webs.at[phi->web].reg = phi->first_reg;
        }
    }
}

/* Takes the heaviest of the values in `work` out of it. */
static vreg take_heaviest(allocator *al)
{
    uint32_t *best = al->work.at;
    for (uint32_t *v = best; v < al->work.at + al->work.count; v++)
        if (value_numbered(al->mf, *v)->tally > value_numbered(al->mf, *best)->tally)
            best = v;
    const vreg found = *best;
    *best = vec_pop(&al->work);
    value_numbered(al->mf, found)->tally = 0;
    return found;
}

static void fill_inner_loop(allocator *al, arrangement *start)
{
    al->work.count = 0;
    const pressure p = survey_loop(al);
    int spare[NUM_REG_CLASSES];
    for (unsigned class = 0; class < NUM_REG_CLASSES; class ++)
        spare[class] = count_of(al->usable[class]) - p.most[class];
    for (int tries = 0; al->work.count && tries < MAX_REGS; tries++) {
        const vreg v = take_heaviest(al);
        int *left = &spare[value_numbered(al->mf, v)->class];
        if (*left > 0)
            *left -= keep_at_head(al, v, start);
    }
    while (al->work.count)
        value_numbered(al->mf, vec_pop(&al->work))->tally = 0;
    al->loop.pinned = start->taken;
    /* What the loop has no use for may stay, if it is in nothing's way. */
    EACH_REG (reg, al->now.taken & ~start->taken) {
        const machine_value *value = value_numbered(al->mf, al->now.holds[reg]);
        const bool is_safe =
            !al->mf->loops.at[al->loop.number].has_call || (havens_for(al, value) & only(reg));
        if (is_safe && value->kind <= VALUE_ARGUMENT && !is_used_in_loop(al, value) &&
            spare[value->class]-- > 1)
            put(start, reg, al->now.holds[reg], al->now.dirty & only(reg));
    }
}

static void enter_loop(allocator *al)
{
    machine_block *entry = &al->mf->blocks.at[al->block->pred];
    arrangement *start = &al->at_heads.at[al->loop.number];
    start->taken = start->dirty = 0;
    begin_phis(al, entry);
    switch_to(al, end_of(al, entry));
    place_loop_phis(al, entry, start);
    survey_registers(al);
    if (al->mf->loops.at[al->loop.number].has_inner_loop) {
        EACH_REG (reg, al->now.taken)
            if (is_used_in_loop(al, value_numbered(al->mf, al->now.holds[reg])))
                keep_at_head(al, al->now.holds[reg], start);
        al->loop.pinned = start->taken;
    } else {
        fill_inner_loop(al, start);
    }
    vec_top(&al->loops).pinned = al->loop.pinned;
    switch_to(al, end_of(al, entry));
    move_along_edge(al, entry, start);
    switch_to(al, start);
}

/* ---- Any block ---- */

void enter_machine_block(allocator *al, uint32_t number)
{
    const machine_func *mf = al->mf;
    const machine_block *b = al->block = &mf->blocks.at[number], *pred = &mf->blocks.at[b->pred];
    al->position = b->first;
    track_loops(al, number);
    const uint32_t arm_end = mf->blocks.at[mf->arms.at[b->arm].end].first;
    al->sure_end = arm_end < al->loop.horizon ? arm_end : al->loop.horizon;
    if (number == 1)
        return;
    if (mf->loops.at[b->loop].head == number)
        enter_loop(al);
    else if (last_of(mf, pred)->op == M_JUMP && (pred->other_pred || pred->copies.count))
        enter_join(al);
    else if (b->pred != number - 1)
        switch_to(al, end_of(al, pred));
    survey_registers(al);
}
