/* objects.c - a small collector.  An object's number is unlike any that programs compute, so
 * whatever word of a frame, a global or a result has that value is taken to name it. */
#include "il/evaluation/objects.h"

#include <string.h>

#define FIRST_NUMBER UINT64_C(0x7ff45b1100000000)

enum { LEAST_BETWEEN_COLLECTIONS = 1 << 20, OVERHEAD = 64 };

static context_object *find(const stil_context *c, uint64_t number)
{
    uint32_t low = 0, high = number - FIRST_NUMBER < c->objects_made ? c->objects.count : 0;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (c->objects.at[middle].number == number)
            return &c->objects.at[middle];
        if (c->objects.at[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static void mark(const stil_context *c, const char *bytes, size_t size, size_t stride,
                 bool for_good)
{
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += stride) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        context_object *named = find(c, word);
        if (named) {
            named->is_named = true;
            named->is_kept |= for_good;
        }
    }
}

void keep_objects_in(stil_context *c, const void *bytes, size_t size)
{
    if (c->objects.count)
        mark(c, bytes, size, 1, true);
}

static void collect(stil_context *c)
{
    for (uint32_t i = 0; i <= c->top.segment; i++)
        mark(c, c->segments.at[i].bytes, i < c->top.segment ? c->segments.at[i].size : c->top.used,
             sizeof(uint64_t), false);
    mark(c, c->globals, c->program->globals_size, sizeof(uint64_t), false);
    /* The host may pass a result back at any time. */
    mark(c, c->result_bytes.at, c->result_bytes.count, sizeof(uint64_t), !c->depth);
    uint32_t count = 0;
    c->bytes_since_collection = 0;
    c->bytes_after_collection = c->top.total;
    for (uint32_t i = 0; i < c->objects.count; i++) {
        context_object own = c->objects.at[i];
        if (!own.is_named && !own.is_kept) {
            heap_free(&c->heap, own.bytes);
            continue;
        }
        own.is_named = false;
        c->objects.at[count++] = own;
        c->bytes_after_collection += own.size + OVERHEAD;
    }
    c->objects.count = count;
}

void settle_objects(stil_context *c)
{
    if (c->objects.count && !vec_top(&c->objects).is_kept)
        collect(c);
}

uint64_t stil_context_collect(stil_context *context, void *bytes, size_t size)
{
    stil_context *c = context;
    if (!c || !bytes)
        return 0;
    if (c->bytes_since_collection > c->bytes_after_collection + LEAST_BETWEEN_COLLECTIONS)
        collect(c);
    /* An engine runs evaluators outside any call, and its frames cannot be seen. */
    const context_object made = {FIRST_NUMBER + c->objects_made++, bytes, size,
                                 .is_kept = !c->depth};
    c->bytes_since_collection += size + OVERHEAD;
    if (vec_push(&c->heap, &c->objects, made))
        return made.number;
    heap_free(&c->heap, bytes);
    return 0;
}

void *stil_context_object(stil_context *context, uint64_t number, size_t *size)
{
    const context_object *found = context ? find(context, number) : NULL;
    if (size)
        *size = found ? found->size : 0;
    return found ? found->bytes : NULL;
}
