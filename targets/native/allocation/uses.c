/* uses.c - where each value is used, and from that, whether it is live at some point.
 *
 * No sets of live values are made.  From any point, control can reach the rest of its arm, then the
 * rest of the arm in which that one resumes, and so on.  The other arms lie in the gaps between
 * those ranges.  So a value is live if it has a use in one of the ranges, or in a loop around the
 * point that does not make it again.  From the tail of a loop that does, nothing after the loop
 * counts.
 */
#include "targets/native/allocation/allocator.h"

void track_loops(allocator *al, uint32_t number)
{
    const machine_func *mf = al->mf;
    while (mf->loops.at[vec_top(&al->loops).number].end <= number)
        al->loops.count--;
    const uint32_t own = mf->blocks.at[number].loop;
    const machine_loop *loop = &mf->loops.at[own];
    const uint32_t outer_horizon = vec_top(&al->loops).horizon;
    if (loop->head == number)
        al->loops.at[al->loops.count++] = (open_loop){
            own, mf->blocks.at[number].first, mf->blocks.at[loop->end].first, outer_horizon, 0};
    if (own && number >= loop->tail)
        vec_top(&al->loops).horizon = vec_top(&al->loops).end;
    al->loop = vec_top(&al->loops);
}

/* The outermost of the loops around this point that begins after a position.  There must be one. */
static const open_loop *loop_after(const allocator *al, uint32_t position)
{
    uint32_t low = 1, high = al->loops.count - 1;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (al->loops.at[middle].first <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return &al->loops.at[low];
}

static const uint32_t *first_from(const uint32_t *low, const uint32_t *high, uint32_t position)
{
    while (low < high) {
        const uint32_t *middle = low + (high - low) / 2;
        if (*middle < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool is_used_further_on(const allocator *al, const machine_value *value)
{
    enum { MOST_RANGES = 16 };
    const machine_func *mf = al->mf;
    const uint32_t *next = &mf->uses.at[value->next_use], *const end =
                                                              &mf->uses.at[value->last_use + 1];
    uint32_t arm = al->block->arm, horizon = al->loop.horizon;
    if (value->birth < al->loop.first) {
        const open_loop *loop = is_used_in_loop(al, value) ? NULL : loop_after(al, value->birth);
        if (!loop || *next < loop->end || (next[-1] != NEVER && next[-1] >= loop->first))
            return true;
        arm = mf->blocks.at[mf->loops.at[loop->number].head].arm;
        horizon = loop[-1].horizon;
    }
    for (int range = 0; range < MOST_RANGES && *next < horizon; range++) {
        const machine_arm *own = &mf->arms.at[arm];
        if (*next < mf->blocks.at[own->end].first)
            return true;
        const machine_block *resumed = &mf->blocks.at[own->resume];
        if (!own->resume || end[-1] < resumed->first)
            return false;
        next = first_from(next, end, resumed->first);
        arm = mf->arms.at[resumed->arm].entry == own->resume ? mf->arms.at[resumed->arm].around
                                                             : resumed->arm;
    }
    return *next < horizon;
}

/* ---- Listing the uses ---- */

/* Each value's row ends where the next one's begins.  Its cursor then serves to fill it. */
static bool make_rows(machine_func *mf)
{
    machine_value *values = mf->values.at;
    for (const instruction *in = mf->code.at + 1; in < mf->code.at + mf->code.count; in++) {
        values[in->values[A]].last_use++;
        values[in->values[B]].last_use++;
        values[in->values[INDEX]].last_use++;
    }
    for (uint32_t i = 0; i < mf->copies.count; i++)
        values[mf->copies.at[i].input].last_use++;
    values[0].last_use = 0;
    uint64_t total = 1;
    for (uint32_t v = 0; v < mf->values.count; v++) {
        const uint32_t count = values[v].last_use;
        values[v].next_use = (uint32_t)total;
        values[v].last_use = (uint32_t)total - 1;
        total += count + 1;
    }
    if (!vec_reserve(mf->heap, &mf->uses, total))
        return false;
    memset(mf->uses.at, 0xff, total * sizeof *mf->uses.at);
    return true;
}

static inline void note_use(const allocator *al, vreg v, uint32_t position)
{
    if (!v)
        return;
    machine_value *value = value_numbered(al->mf, v);
    al->mf->uses.at[++value->last_use] = position;
    if (position > value->end)
        value->end =
            value->birth < al->loop.first ? loop_after(al, value->birth)->end - 1 : position;
}

static void note_uses_in(allocator *al, const machine_block *b)
{
    machine_func *mf = al->mf;
    for (uint32_t position = b->first; position < b->end; position++) {
        const instruction *in = &mf->code.at[position];
        note_use(al, in->values[A], position);
        note_use(al, in->values[B], position);
        note_use(al, in->values[INDEX], position);
        value_numbered(mf, in->values[RESULT])->birth = position;
        al->clobbered |= al->processor->ops[in->op].clobbers;
        if (in->op == M_CALL)
            vec_push(mf->heap, &al->calls, position);
    }
    EACH_COPY (copy, mf, b) {
        note_use(al, copy->input, b->end - 1);
        value_numbered(mf, copy->phi)->birth = mf->blocks.at[b->successors[0]].first;
    }
}

/* ---- Webs ---- */

static uint32_t leader_of(const allocator *al, uint32_t web)
{
    value_web *webs = al->webs.at;
    while (webs[web].leader != web)
        web = webs[web].leader = webs[webs[web].leader].leader;
    return web;
}

/* Two values that are surely live together would only take each other's places. */
static bool are_live_together(const machine_func *mf, const machine_block *from,
                              const machine_value *phi, const machine_value *input)
{
    const bool enters_loop =
        mf->loops.at[mf->blocks.at[from->successors[0]].loop].head == from->successors[0] &&
        from->end <= phi->birth;
    const uint32_t *last = &mf->uses.at[input->last_use];
    return (input->is_phi && input->birth == phi->birth) ||
           (enters_loop && (input->end >= from->end || last[-1] == *last));
}

static void join_webs(allocator *al, const machine_block *from)
{
    const machine_func *mf = al->mf;
    EACH_COPY (copy, mf, from) {
        machine_value *phi = value_numbered(mf, copy->phi),
                      *input = value_numbered(mf, copy->input);
        if (!phi->web) {
            phi->web = al->webs.count;
            al->webs.at[al->webs.count++] = (value_web){phi->web, .reg = AT_HOME};
        }
        if (input->kind != VALUE_COMPUTED || are_live_together(mf, from, phi, input))
            continue;
        if (input->web)
            al->webs.at[leader_of(al, input->web)].leader = leader_of(al, phi->web);
        else
            input->web = phi->web;
    }
}

void find_uses(allocator *al)
{
    machine_func *mf = al->mf;
    al->calls.count = al->webs.count = al->clobbered = 0;
    if (!make_rows(mf) || !vec_reserve(mf->heap, &al->loops, mf->loops.count) ||
        !vec_reserve(mf->heap, &al->webs, mf->copies.count + 1))
        return;
    al->loops.at[0] = (open_loop){.end = NEVER, .horizon = NEVER};
    al->loops.count = al->webs.count = 1;
    al->webs.at[0] = (value_web){.reg = AT_HOME};
    for (uint32_t number = 1; number < num_blocks(mf); number++) {
        track_loops(al, number);
        note_uses_in(al, &mf->blocks.at[number]);
    }
    vec_push(mf->heap, &al->calls, NEVER);
    al->loops.count = 1;
    for (uint32_t number = 1; number < num_blocks(mf); number++)
        join_webs(al, &mf->blocks.at[number]);
    for (uint32_t web = 1; web < al->webs.count; web++)
        al->webs.at[web].leader = leader_of(al, web);
    for (uint32_t v = 1; mf->copies.count && v < mf->values.count; v++)
        mf->values.at[v].web = al->webs.at[mf->values.at[v].web].leader;
}
