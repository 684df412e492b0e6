/* memory.c - a context's address space: data objects, the host's ranges and the stack. */
#include <inttypes.h>
#include <string.h>

#include "il/run/context.h"

enum { FIRST_SEGMENT = 16 << 10 };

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

static bool add_region(stil_context *c, region added)
{
    region_vec *all = &c->regions;
    uint32_t at = count_up_to(all, added.address);
    region before = at ? all->at[at - 1] : (region){0};
    if (before.address + before.size > added.address || before.address == added.address)
        return false;
    if ((at < all->count && added.address + added.size > all->at[at].address) ||
        !vec_push(&c->heap, all, added))
        return false;
    memmove(&all->at[at + 1], &all->at[at], (all->count - 1 - at) * sizeof added);
    all->at[at] = added;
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
                                              !data->constant, false}))
            return false;
        if (!shared && data->bytes)
            memcpy(bytes, data->bytes, data->size);
    }
    return true;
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
        !add_region(context, (region){address, size, bytes, writable, true}))
        return 0;
    if (narrow)
        context->next_host_address = address + size + space.gap;
    return address;
}

bool stil_revoke_memory(stil_context *context, uint64_t address)
{
    uint32_t after = context ? count_up_to(&context->regions, address) : 0;
    region *r = after ? &context->regions.at[after - 1] : NULL;
    if (!r || r->address != address || !r->from_host)
        return false;
    /* The last range's addresses can be given out again. */
    if (after == context->regions.count && context->program->module->pointer_bits == 32)
        context->next_host_address = address - address % 4096;
    memmove(r, r + 1, (context->regions.count-- - after) * sizeof *r);
    return true;
}

void *stil_access(stil_context *context, uint64_t address, size_t size, bool writing)
{
    if (!context)
        return NULL;
    if (size == 0)
        return context->globals; /* any pointer will do, since nothing is touched */
    const region_vec *regions = address >= address_space_of(context->program->module).stack
                                    ? &context->slots
                                    : &context->regions;
    uint32_t after = count_up_to(regions, address);
    const region *r = after ? &regions->at[after - 1] : NULL;
    bool inside = r && size <= r->size && address - r->address <= r->size - size;
    if (inside && (r->writable || !writing))
        return r->bytes + (address - r->address);
    stil_fail(context, STIL_TRAP_BAD_ACCESS,
              "bad memory access: a %s of %zu byte%s at 0x%" PRIx64 ", %s",
              writing ? "write" : "read", size, size == 1 ? "" : "s", address,
              inside ? "which is read-only" : "which is not within an object");
    return NULL;
}

uint64_t stil_address_of(stil_context *context, const stil_node *handle)
{
    if (!context)
        return 0;
    const prepared_symbol *data = find_prepared(context->program, handle, NODE_DATA);
    if (data && data->imported)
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
    char *bytes = push_stack(context, size);
    if (!bytes || address + size > space.end ||
        !vec_push(&context->heap, slots,
                  (region){address, size, memset(bytes, 0, size), true, false}))
        return 0;
    context->top.num_slots = slots->count;
    context->next_slot_address = address + size + space.gap;
    return address;
}
