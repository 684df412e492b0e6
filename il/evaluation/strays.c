/* strays.c - the origins of stored pointers that lie outside the objects they came from.
 *
 * A region that holds any has room for a record at each word, in pages that are made on demand.
 */
#include "il/evaluation/strays.h"

#include "il/evaluation/memory.h"

enum { PAGE_WORDS = 64 };

struct stray {
    uint64_t place; /* where the pointer is stored, or 0 */
    pointer value;
};

static uint64_t word_size(const stil_context *c)
{
    return c->program->module->pointer_bits / 8;
}

static uint64_t num_pages(const stil_context *c, const region *r)
{
    return r->size / word_size(c) / PAGE_WORDS + 1;
}

static uint64_t word_at(const stil_context *c, const region *r, uint64_t address)
{
    return (address - r->address) / word_size(c);
}

/* The record of the pointer that begins in a word, or NULL. */
static stray *stray_in(const region *r, uint64_t word)
{
    stray *records = r->strays ? r->strays[word / PAGE_WORDS] : NULL;
    return records && records[word % PAGE_WORDS].place ? &records[word % PAGE_WORDS] : NULL;
}

static bool add_stray(stil_context *c, region *r, stray added)
{
    if (!r->strays && !(r->strays = heap_zeroed(&c->heap, num_pages(c, r), sizeof(stray *))))
        return false;
    if (r->address >= address_space_of(c->program->module).stack)
        c->end_of_slots_with_strays = c->slots.count;
    uint64_t word = word_at(c, r, added.place), words = r->size / word_size(c) + 1;
    stray **records = &r->strays[word / PAGE_WORDS];
    if (!*records)
        *records = heap_zeroed(&c->heap, words < PAGE_WORDS ? words : PAGE_WORDS, sizeof added);
    if (*records)
        (*records)[word % PAGE_WORDS] = added;
    return *records;
}

bool remember_pointer(stil_context *c, region *r, uint64_t place, pointer stored)
{
    if (!stored.address || stored.address == stored.origin)
        return true;
    const region *own = object_at(c, stored.origin ? stored.origin : stored.address);
    bool address_tells = stored.origin ? own && lies_in(own, stored.address) : !own;
    return address_tells || add_stray(c, r, (stray){place, stored});
}

pointer recall_pointer(const stil_context *c, const region *r, uint64_t place, uint64_t address)
{
    /* The host may have written over the pointer unseen. */
    const stray *s = r->strays ? stray_in(r, word_at(c, r, place)) : NULL;
    return s && s->place == place && s->value.address == address ? s->value
                                                                 : pointer_at(c, address);
}

void forget_pointers(const stil_context *c, const region *r, uint64_t place, uint64_t size)
{
    /* A pointer need not be aligned, so one in the word before may reach into the range. */
    uint64_t first = word_at(c, r, place), last = word_at(c, r, place + size - 1);
    for (uint64_t word = first - (first > 0); word <= last; word++) {
        stray *s = stray_in(r, word);
        if (s && s->place < place + size && s->place + word_size(c) > place)
            s->place = 0;
    }
}

bool copy_pointers(stil_context *c, region *to, uint64_t place, const region *from, uint64_t source,
                   uint64_t size)
{
    /* They are gathered first, since the ranges may overlap. */
    VEC(stray) moved = {0};
    bool ok = true;
    uint64_t last = word_at(c, from, source + size - 1);
    for (uint64_t word = word_at(c, from, source); ok && from->strays && word <= last; word++) {
        const stray *s = stray_in(from, word);
        if (s && s->place >= source && s->place + word_size(c) <= source + size)
            ok = vec_push(&c->heap, &moved, (stray){s->place - source + place, s->value});
    }
    if (to->strays)
        forget_pointers(c, to, place, size);
    for (uint32_t i = 0; ok && i < moved.count; i++)
        ok = add_stray(c, to, moved.at[i]);
    vec_free(&c->heap, &moved);
    return ok;
}

void free_strays(stil_context *c, const region *r)
{
    for (uint64_t i = 0; r->strays && i < num_pages(c, r); i++)
        heap_free(&c->heap, r->strays[i]);
    heap_free(&c->heap, r->strays);
}

void free_strays_of_slots(stil_context *c, uint32_t first)
{
    while (c->end_of_slots_with_strays > first)
        free_strays(c, &c->slots.at[--c->end_of_slots_with_strays]);
}
