/* slots.c - the homes of values: which share one, when they are written, and where they lie.
 *
 * While allocating, a value is stored each time that it loses its register.  Afterwards those
 * stores are dropped if nothing has read the home, and give way to one store where the value is
 * made if that runs less often.
 */
#include "targets/native/allocation/allocator.h"

enum { SLOT_SIZE = 8 };

static uint32_t new_slot_number(machine_func *mf)
{
    return vec_push(mf->heap, &mf->slots, (frame_slot){.first = NEVER}) ? mf->slots.count - 1 : 0;
}

uint32_t slot_for(allocator *al, vreg v)
{
    machine_func *mf = al->mf;
    machine_value *value = value_numbered(mf, v);
    if (value->slot)
        return value->slot;
    uint32_t *shared = &al->webs.at[value->web].slot;
    if (value->shares_slot && !*shared)
        *shared = new_slot_number(mf);
    value->slot = value->shares_slot ? *shared : new_slot_number(mf);
    frame_slot *slot = &mf->slots.at[value->slot];
    slot->is_for_vector |= value->size != 0;
    slot->first = value->birth < slot->first ? value->birth : slot->first;
    slot->last = value->end > slot->last ? value->end : slot->last;
    return value->slot;
}

void claim_slot(allocator *al, vreg v, uint32_t from)
{
    enum { MOST_OWNERS = 6 };
    machine_value *value = value_numbered(al->mf, v);
    if (!value->web)
        return;
    vreg *const owners = &al->webs.at[value->web].owners;
    int count = 0;
    for (vreg *link = owners; *link;) {
        machine_value *owner = value_numbered(al->mf, *link);
        if (owner->end < from) {
            *link = owner->next_owner;
            continue;
        }
        if (++count == MOST_OWNERS || is_live(al, owner, from))
            return;
        /* It is dead on this path, and a store of it would now overwrite the new value. */
        if (owner->reg != AT_HOME && !value->is_phi)
            vacate(al, owner->reg);
        link = &owner->next_owner;
    }
    value->shares_slot = true;
    value->next_owner = *owners;
    *owners = v;
}

/* ---- Settling the stores ---- */

static bool is_stored_at_birth(const machine_value *value)
{
    return value->is_needed_at_home & (value->first_reg != AT_HOME) &
           (value->store_weight >= value->birth_weight);
}

static void keep_move(allocator *al, machine_move move, uint32_t position)
{
    machine_func *mf = al->mf;
    move.before = position;
    if (vec_push(mf->heap, &mf->moves, move))
        mf->code.at[position].num_moves++;
}

static void keep_if_needed(allocator *al, const machine_move *move, uint32_t position)
{
    const machine_value *value = value_numbered(al->mf, move->value);
    if (!move->is_optional || (value->is_needed_at_home && !is_stored_at_birth(value)))
        keep_move(al, *move, position);
}

static void store_if_born(allocator *al, vreg v, uint32_t position)
{
    const machine_value *value = value_numbered(al->mf, v);
    if (is_stored_at_birth(value))
        keep_move(al, (machine_move){0, v, v, value->first_reg, AT_HOME, false}, position);
}

static void settle_block(allocator *al, machine_block *b, const machine_move **next)
{
    const machine_func *mf = al->mf;
    const machine_move *const end = al->moves.at + al->moves.count;
    b->first_move = mf->moves.count;
    EACH_COPY (copy, mf, &mf->blocks.at[b->pred])
        store_if_born(al, copy->phi, b->first);
    for (uint32_t position = b->first; position < b->end; position++) {
        if (position > b->first)
            store_if_born(al, mf->code.at[position - 1].values[RESULT], position);
        for (; *next < end && (*next)->before <= position; ++*next)
            if ((*next)->before)
                keep_if_needed(al, *next, position);
    }
    for (uint32_t i = 0; i < b->edge_moves.count; i++)
        keep_if_needed(al, &al->moves.at[b->edge_moves.first + i], b->end - 1);
}

/* ---- Places in the frame ---- */

/* A sweep gives each slot the place of one that has ended.  `work` has two lists for each position,
 * of the slots that begin and that end there, linked through the fields that edges are done with.
 */
static void place_slots(allocator *al)
{
    machine_func *mf = al->mf;
    frame_slot *slots = mf->slots.at;
    mf->slots_size = al->work.count = 0;
    if (mf->slots.count == 1 || !vec_resize(mf->heap, &al->work, 2 * (size_t)mf->code.count))
        return;
    uint32_t *const beginning = al->work.at, *const ending = beginning + mf->code.count;
    uint32_t ended[2] = {0, 0}; /* those for scalars, and for vectors */
    for (uint32_t i = 1; i < mf->slots.count; i++) {
        slots[i].readers = beginning[slots[i].first];
        slots[i].writer = ending[slots[i].last];
        beginning[slots[i].first] = ending[slots[i].last] = i;
    }
    for (uint32_t position = 0; position < mf->code.count; position++) {
        for (uint32_t i = beginning[position]; i; i = slots[i].readers) {
            uint32_t *free = &ended[slots[i].is_for_vector];
            const uint32_t size = slots[i].is_for_vector ? mf->widest_value : SLOT_SIZE;
            slots[i].offset = *free ? slots[*free].offset
                                    : (uint32_t)round_up(mf->slots_size, size < 16 ? size : 16);
            mf->slots_size = *free ? mf->slots_size : slots[i].offset + size;
            *free = *free ? slots[*free].writer : 0;
        }
        for (uint32_t i = ending[position], next; i; i = next) {
            next = slots[i].writer;
            slots[i].writer = ended[slots[i].is_for_vector];
            ended[slots[i].is_for_vector] = i;
        }
    }
}

void settle_moves(allocator *al)
{
    machine_func *mf = al->mf;
    mf->moves.count = 0;
    if (!vec_reserve(mf->heap, &al->moves, 1) ||
        !vec_reserve(mf->heap, &mf->moves, al->moves.count + 1))
        return;
    const machine_move *next = al->moves.at;
    for (uint32_t number = 1; number < num_blocks(mf); number++)
        settle_block(al, &mf->blocks.at[number], &next);
    if (!heap_exhausted(mf->heap))
        place_slots(al);
}
