/* memory.c - a context's address space: data objects, the host's ranges and the stack. */
#include "il/evaluation/memory.h"

#include <string.h>

#include "il/evaluation/claims.h"
#include "il/module/symbol.h"

enum { FIRST_SEGMENT = 16 << 10 };

/* Regions lie in groups of at most this many, so that adding or removing one moves few others. */
enum { MAX_GROUP = 256 };

/* The number of regions that start at or before the address. */
static uint32_t count_up_to(const region_vec *regions, uint64_t address)
{
    uint32_t low = 0, high = regions->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (regions->at[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The last group that starts at or before the address, or else the first; NULL if there is none. */
static region_vec *group_of(const stil_context *c, uint64_t address)
{
    uint32_t low = 1, high = c->groups.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (c->groups.at[middle].at[0].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return c->groups.count ? &c->groups.at[low - 1] : NULL;
}

/* The last region that starts at or before the address, or NULL. */
static region *region_up_to(const region_vec *regions, uint64_t address)
{
    uint32_t after = regions ? count_up_to(regions, address) : 0;
    return after ? &regions->at[after - 1] : NULL;
}

static bool add_group(stil_context *c, uint32_t index, const region *regions, size_t count)
{
    region_vec group = {0};
    if (!vec_extend(&c->heap, &group, regions, count) || !vec_push(&c->heap, &c->groups, group)) {
        vec_free(&c->heap, &group);
        return false;
    }
    region_vec *place = &c->groups.at[index];
    memmove(place + 1, place, (c->groups.count - 1 - index) * sizeof group);
    *place = group;
    return true;
}

static bool add_region(stil_context *c, region added)
{
    if (!c->groups.count)
        return add_group(c, 0, &added, 1);
    uint64_t last = added.address + added.size - (added.size > 0);
    const region *nearest = region_up_to(group_of(c, last), last);
    if (nearest &&
        (nearest->address >= added.address || nearest->address + nearest->size > added.address))
        return false;
    region_vec *group = group_of(c, added.address);
    if (group->count == MAX_GROUP) {
        uint32_t index = (uint32_t)(group - c->groups.at);
        if (!add_group(c, index + 1, group->at + MAX_GROUP / 2, MAX_GROUP / 2))
            return false;
        c->groups.at[index].count = MAX_GROUP / 2;
        group = group_of(c, added.address);
    }
    uint32_t at = count_up_to(group, added.address);
    if (!vec_push(&c->heap, group, added))
        return false;
    memmove(&group->at[at + 1], &group->at[at], (group->count - 1 - at) * sizeof added);
    group->at[at] = added;
    return true;
}

bool map_data(stil_context *c)
{
    const stil_program *p = c->program;
    c->next_host_address = p->end_of_data;
    c->next_slot_address = address_space_of(p->module).stack;
    for (uint32_t i = 0; i < p->num_symbols; i++) {
        const stil_data *data = (const stil_data *)p->symbols[i].symbol;
        if (!data || data->symbol.kind != NODE_DATA || p->symbols[i].imported)
            continue;
        bool shared = data->constant && data->bytes;
        char *bytes = shared ? (char *)data->bytes : heap_zeroed(&c->heap, data->size, 1);
        if (!bytes || !add_region(c, (region){p->symbols[i].address, data->size, bytes,
                                              !data->constant, false, NULL}))
            return false;
        if (!shared && data->bytes)
            memcpy(bytes, data->bytes, data->size);
    }
    return true;
}

/* With one segment, the slots are in the order of their addresses. */
void share_addresses(stil_context *c, void *stack)
{
    enum { FIRST_PAGE = 4096 };
    c->shares_addresses = true;
    c->host_memory = (region){FIRST_PAGE, INT64_MAX, (char *)FIRST_PAGE, true, true, NULL};
    if (stack)
        c->segments.at[c->top.segment] = (segment){stack, c->options.max_stack_bytes};
}

uint64_t stil_allow_memory(stil_context *context, void *bytes, size_t size, bool writable)
{
    if (!context || !bytes)
        return 0;
    address_space space = address_space_of(context->program->module);
    uint64_t address = (uintptr_t)bytes, limit = space.funcs;
    bool narrow = context->program->module->pointer_bits == 32;
    if (narrow) {
        /* The low bits are the host's, so that alignment carries over. */
        address = round_up(context->next_host_address, 4096) + address % 4096;
        limit = space.stack;
    }
    if (address >= limit || size > limit - address ||
        !add_region(context, (region){address, size, bytes, writable, true, NULL}))
        return 0;
    forget_claims_on(context, address, size);
    if (narrow)
        context->next_host_address = address + size + space.gap;
    return address;
}

bool stil_revoke_memory(stil_context *context, uint64_t address)
{
    region_vec *group = context ? group_of(context, address) : NULL;
    region *r = region_up_to(group, address);
    if (!r || r->address != address || !r->from_host)
        return false;
    size_t regions_after = (size_t)(&vec_top(group) - r),
           groups_after = (size_t)(&vec_top(&context->groups) - group);
    /* The last range's addresses can be given out again. */
    if (!regions_after && !groups_after && context->program->module->pointer_bits == 32)
        context->next_host_address = address - address % 4096;
    free_strays(context, r);
    memmove(r, r + 1, regions_after * sizeof *r);
    if (--group->count == 0) {
        vec_free(&context->heap, group);
        memmove(group, group + 1, groups_after * sizeof *group);
        context->groups.count--;
    }
    return true;
}

region *object_at(const stil_context *c, uint64_t address)
{
    const segment *stack = &c->segments.at[c->top.segment];
    bool is_slot = c->shares_addresses ? address - (uintptr_t)stack->bytes < stack->size
                                       : address >= address_space_of(c->program->module).stack;
    region *r = region_up_to(is_slot ? &c->slots : group_of(c, address), address);
    return r && lies_in(r, address) ? r : NULL;
}

uint64_t stil_address_of(stil_context *context, const stil_node *handle)
{
    if (!context)
        return 0;
    const prepared_symbol *data = find_prepared(context->program, handle, NODE_DATA);
    if (data && data->imported && !context->shares_addresses)
        return context->bindings[data->symbol->id].address;
    const prepared_symbol *s = data ? data : find_prepared(context->program, handle, NODE_FUNC);
    return s ? s->address : 0;
}

/* Moves on to the next segment, which is made, or made anew, unless it has room for `size`. */
bool add_segment(stil_context *c, size_t size)
{
    uint32_t index = c->top.segment + 1;
    if (index == c->segments.count && !vec_resize(&c->heap, &c->segments, index + 1))
        return false;
    segment *s = &c->segments.at[index];
    if (!s->bytes || s->size < size) {
        size += FIRST_SEGMENT + c->top.total / 4;
        heap_free(&c->heap, s->bytes);
        s->bytes = heap_alloc(&c->heap, size);
        s->size = s->bytes ? size : 0;
        if (!s->bytes)
            return false;
    }
    c->top.segment = index;
    c->top.used = 0;
    return true;
}

uint64_t stil_stack_slot(stil_context *context, size_t size, size_t alignment)
{
    if (!context || !context->depth || !is_alignment(alignment))
        return 0;
    address_space space = address_space_of(context->program->module);
    region_vec *slots = &context->slots;
    /* Wide addresses are never used twice, so a pointer that outlives its slot always traps. */
    uint64_t from = context->next_slot_address;
    if (context->program->module->pointer_bits == 32)
        from =
            slots->count ? vec_top(slots).address + vec_top(slots).size + space.gap : space.stack;
    uint64_t address = round_up(from, alignment);
    char *bytes = push_stack(context, size + (context->shares_addresses ? alignment : 0));
    if (bytes && context->shares_addresses) {
        address = round_up((uintptr_t)bytes, alignment);
        bytes += address - (uintptr_t)bytes;
    }
    if (!bytes || address + size > space.end ||
        !vec_push(&context->heap, slots,
                  (region){address, size, memset(bytes, 0, size), true, false, NULL}))
        return 0;
    forget_claims_on(context, address, size);
    context->top.num_slots = slots->count;
    context->next_slot_address = address + size + space.gap;
    return address;
}
