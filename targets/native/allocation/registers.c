/* registers.c - finding a register for a value, and sending another home to make room. */
#include "targets/native/allocation/allocator.h"

void switch_to(allocator *al, const arrangement *other)
{
    EACH_REG (reg, al->now.taken)
        value_numbered(al->mf, al->now.holds[reg])->reg = AT_HOME;
    al->now = *other;
    EACH_REG (reg, al->now.taken)
        value_numbered(al->mf, al->now.holds[reg])->reg = (uint8_t)reg;
}

void add_move(allocator *al, vreg value, uint8_t from, uint8_t to)
{
    if (from == AT_HOME)
        need_at_home(al, value);
    vec_push(al->mf->heap, &al->moves,
             (machine_move){al->position, value, value, from, to, to == AT_HOME});
}

void save(allocator *al, unsigned reg, float weight)
{
    if (!(al->now.dirty & only(reg)))
        return;
    value_numbered(al->mf, al->now.holds[reg])->store_weight += weight;
    add_move(al, al->now.holds[reg], (uint8_t)reg, AT_HOME);
    al->now.dirty &= ~only(reg);
}

static reg_set narrowed(reg_set set, reg_set preferred)
{
    return set & preferred ? set & preferred : set;
}

uint8_t best_of(const allocator *al, const machine_value *value, reg_set choices)
{
    const reg_set preserved = al->processor->preserved;
    const bool outlasts = outlasts_a_call(al, value);
    if (outlasts)
        choices = narrowed(choices, havens_for(al, value));
    const uint8_t hints[] = {al->webs.at[value->web].reg, value->hint};
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (hints[i] != AT_HOME && (choices & only(hints[i])))
            return hints[i];
    /* The loop will want its own back.  A preserved one costs a push and a pop the first time. */
    choices = narrowed(choices, ~al->loop.pinned);
    if (value->web || value->end >= al->block->end)
        choices = narrowed(choices, ~al->clobbered);
    return lowest(narrowed(narrowed(choices, ~preserved), ~preserved | al->mf->used_regs));
}

/* What the loop's head has in a register is needed there again at the latest. */
static uint64_t distance_to_use(const allocator *al, unsigned reg)
{
    enum { DOUBLED_IF_CLEAN = 1 };
    uint32_t next = al->next_uses[reg];
    if (next > al->loop.end && (al->loop.pinned & only(reg)) &&
        al->at_heads.at[al->loop.number].holds[reg] == al->now.holds[reg])
        next = al->loop.end;
    return (uint64_t)(next - al->position + 1)
           << (al->now.dirty & only(reg) ? 0 : DOUBLED_IF_CLEAN);
}

uint8_t find_register(allocator *al, const machine_value *value, reg_set barred)
{
    const reg_set allowed = al->usable[value->class] & ~barred;
    if (allowed & ~al->now.taken)
        return best_of(al, value, allowed & ~al->now.taken);
    uint64_t farthest = 0;
    EACH_REG (reg, allowed) {
        const uint64_t key = distance_to_use(al, reg) * MAX_REGS + reg;
        farthest = key > farthest ? key : farthest;
    }
    const uint8_t reg = (uint8_t)(farthest % MAX_REGS);
    save(al, reg, al->block->weight);
    vacate(al, reg);
    return reg;
}
