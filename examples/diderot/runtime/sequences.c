/* sequences.c - the buffers of dynamic sequences, which count who holds them.
 *
 * Only a strand's state and the globals count, so the code in between never does.  A new buffer is
 * held by its task until the method returns.
 */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "world.h"

static void add_buffer(pile *buffers, buffer *b)
{
    *(buffer **)add_to_pile(buffers, sizeof b) = b;
}

buffer *new_buffer(int64_t length, int64_t item_size)
{
    buffer *made = allocated(malloc(sizeof *made + (size_t)(length * item_size)));
    atomic_init(&made->holders, 1);
    atomic_init(&made->length, length);
    made->capacity = length;
    add_buffer(&current_task()->temporary, made);
    return made;
}

buffer *extend_sequence(buffer *from, int64_t length, int64_t extra, int64_t item_size)
{
    if (extra > INT32_MAX - length)
        give_up("a sequence has more than %d items", INT32_MAX);
    const int64_t total = length + extra;
    int64_t expected = length;
    if (from && total <= from->capacity &&
        atomic_compare_exchange_strong(&from->length, &expected, total))
        return from;
    buffer *made = new_buffer(total + length, item_size);
    atomic_init(&made->length, total);
    if (from)
        memcpy(made->items, from->items, (size_t)(length * item_size));
    return made;
}

/* Neighbours may still read the old one, so that is not released yet. */
void keep_sequence(buffer *kept, buffer *in_place_of)
{
    if (kept && kept != in_place_of)
        kept->holders++;
    if (in_place_of && kept != in_place_of)
        add_buffer(&current_task()->replaced, in_place_of);
}

void release_buffers(pile *buffers)
{
    buffer **list = (buffer **)buffers->bytes;
    for (size_t i = 0; i < buffers->size / sizeof *list; i++)
        if (--list[i]->holders == 0)
            free(list[i]);
    buffers->size = 0;
}
