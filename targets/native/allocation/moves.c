/* moves.c - the moves of an edge or a call, which must act as if they all happened at once. */
#include "targets/native/allocation/allocator.h"

/* A register, or else the slot of a value.  It has none if nothing can overwrite its home. */
typedef struct {
    uint32_t *readers, *writer;
} watched_place;

typedef struct {
    allocator *al;
    uint32_t readers[MAX_REGS], writers[MAX_REGS]; /* the latter are 1 more than a move's index */
} sequencer;

static watched_place watch(sequencer *s, uint8_t reg, vreg v)
{
    if (reg != AT_HOME)
        return (watched_place){&s->readers[reg], &s->writers[reg]};
    const machine_value *value = value_numbered(s->al->mf, v);
    frame_slot *slot = &s->al->mf->slots.at[value->kind == VALUE_COMPUTED ? value->slot : 0];
    return (watched_place){&slot->readers, &slot->writer};
}

/* Makes a move, and then each that was waiting only for the one before to have read its place. */
static void make_moves_from(sequencer *s, uint32_t index)
{
    allocator *al = s->al;
    for (;;) {
        machine_move *move = &al->pending.at[index];
        const watched_place source = watch(s, move->from, move->value);
        vec_push(al->mf->heap, &al->moves, *move);
        *watch(s, move->to, move->owner).writer = 0;
        move->value = 0;
        if (--*source.readers || !*source.writer)
            return;
        index = *source.writer - 1;
    }
}

/* What is left are circles.  One value of each is put aside, which frees its place. */
static void break_circle(sequencer *s, machine_move *move)
{
    allocator *al = s->al;
    const watched_place source = watch(s, move->from, move->value);
    const uint8_t scratch = value_numbered(al->mf, move->value)->size
                                ? al->processor->vector_scratch
                                : al->processor->scratch;
    vec_push(al->mf->heap, &al->moves,
             (machine_move){move->before, move->value, 0, move->from, scratch, false});
    move->from = scratch;
    s->readers[scratch]++;
    --*source.readers;
    make_moves_from(s, *source.writer - 1);
}

void order_pending_moves(allocator *al)
{
    machine_move *moves = al->pending.at;
    const uint32_t count = al->pending.count;
    if (!count)
        return;
    sequencer s = {.al = al};
    for (uint32_t i = 0; i < count; i++) {
        if (moves[i].from == moves[i].to && moves[i].to != AT_HOME) {
            moves[i].value = 0;
            continue;
        }
        ++*watch(&s, moves[i].from, moves[i].value).readers;
        *watch(&s, moves[i].to, moves[i].owner).writer = i + 1;
    }
    for (uint32_t i = 0; i < count; i++)
        if (moves[i].value && !*watch(&s, moves[i].to, moves[i].owner).readers)
            make_moves_from(&s, i);
    for (uint32_t i = 0; i < count; i++)
        if (moves[i].value)
            break_circle(&s, &moves[i]);
}

/* ---- Edges ---- */

static void move_later(allocator *al, vreg v, uint8_t to, vreg owner)
{
    machine_value *value = value_numbered(al->mf, v);
    if (value->reg == to && to != AT_HOME)
        return;
    if (value->reg == AT_HOME)
        need_at_home(al, v);
    vec_push(al->mf->heap, &al->pending, (machine_move){0, v, owner, value->reg, to, false});
}

static void give_to_phi(allocator *al, const machine_block *from, const phi_copy *copy)
{
    machine_value *phi = value_numbered(al->mf, copy->phi),
                  *input = value_numbered(al->mf, copy->input);
    if (phi->first_reg != AT_HOME) {
        move_later(al, copy->input, phi->first_reg, 0);
        return;
    }
    /* The slot is in use from here on, though the phi's life begins only at its block. */
    const uint32_t number = slot_for(al, copy->phi);
    frame_slot *slot = &al->mf->slots.at[number];
    slot->first = from->end - 1 < slot->first ? from->end - 1 : slot->first;
    slot->last = from->end - 1 > slot->last ? from->end - 1 : slot->last;
    if (input != phi && !share_a_slot(input, phi)) {
        move_later(al, copy->input, AT_HOME, copy->phi);
        return;
    }
    need_at_home(al, copy->input);
    if (input->reg != AT_HOME)
        save(al, input->reg, from->weight);
}

void move_along_edge(allocator *al, machine_block *from, const arrangement *target)
{
    machine_func *mf = al->mf;
    const uint32_t start = mf->blocks.at[from->successors[0]].first;
    reg_set stays = 0;
    from->edge_moves.first = al->moves.count;
    al->pending.count = 0;
    EACH_REG (reg, target->taken) {
        const machine_value *value = value_numbered(mf, target->holds[reg]);
        const bool is_phi = value->is_phi & (value->birth == start);
        stays |= is_phi ? 0 : reg_bit(value->reg);
        if (!is_phi & (value->reg != reg))
            move_later(al, target->holds[reg], (uint8_t)reg, 0);
    }
    /* On the way back to a loop's head, whatever is live is where it was, or at home already. */
    EACH_REG (reg, start >= from->end ? al->now.dirty & ~stays : 0)
        if (is_live(al, value_numbered(mf, al->now.holds[reg]), start))
            save(al, reg, from->weight);
    EACH_COPY (copy, mf, from)
        if (value_numbered(mf, copy->phi)->end)
            give_to_phi(al, from, copy);
    order_pending_moves(al);
    from->edge_moves.count = al->moves.count - from->edge_moves.first;
    for (uint32_t i = from->edge_moves.first; i < al->moves.count; i++)
        al->moves.at[i].before = 0;
}
