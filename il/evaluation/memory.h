/* memory.h - a context's address space: data objects, the host's ranges and the stack. */
#ifndef IL_EVALUATION_MEMORY_H
#define IL_EVALUATION_MEMORY_H

#include "il/evaluation/strays.h"

/* Whether an address is within the region, or just past it. */
static inline bool lies_in(const region *r, uint64_t address)
{
    return address - r->address <= r->size;
}

/* The region that an address lies in, or NULL; where two meet, the later one. */
region *object_at(const stil_context *c, uint64_t address);

/* Gives the context its data objects. */
bool map_data(stil_context *c);

/* Makes a new context an engine's.  `stack` has `max_stack_bytes`, or is NULL if no function runs.
 */
void share_addresses(stil_context *c, void *stack);

bool add_segment(stil_context *c, size_t size);

/* Uninitialised bytes, aligned to 16, or NULL if the stack is full. */
static inline void *push_stack(stil_context *c, size_t size)
{
    if (size > c->options.max_stack_bytes)
        return NULL;
    size = round_up(size, 16);
    size_t total = c->top.total + size + sizeof(waiting_call);
    if (total > c->options.max_stack_bytes ||
        (c->top.used + size > c->segments.at[c->top.segment].size && !add_segment(c, size)))
        return NULL;
    char *bytes = c->segments.at[c->top.segment].bytes + c->top.used;
    c->top.used += size;
    c->top.total = total;
    return bytes;
}

static inline void pop_stack(stil_context *c, stack_mark mark)
{
    if (c->end_of_slots_with_strays > mark.num_slots)
        free_strays_of_slots(c, mark.num_slots);
    c->top = mark;
    c->slots.count = mark.num_slots;
}

#endif
