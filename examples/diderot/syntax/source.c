/* source.c - memory, names, and a way to give up. */
#include "source.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "../runtime/files.h"

enum { BLOCK_SIZE = 16 << 10 };

typedef struct arena_block {
    struct arena_block *older;
    size_t used, size;
    max_align_t bytes[];
} arena_block;

void *allocate(source *s, size_t count, size_t size)
{
    const size_t alignment = _Alignof(max_align_t);
    const size_t needed = (count * size + alignment - 1) / alignment * alignment;
    arena_block *block = s->blocks;
    if (!block || block->size - block->used < needed) {
        const size_t room = needed > BLOCK_SIZE ? needed : BLOCK_SIZE;
        block = allocated(calloc(1, sizeof *block + room));
        *block = (arena_block){s->blocks, 0, room};
        s->blocks = block;
    }
    block->used += needed;
    return (char *)block->bytes + block->used - needed;
}

static const char *format_list(source *s, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    char *text = allocate(s, size, 1);
    vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

const char *formatted(source *s, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = format_list(s, format, args);
    va_end(args);
    return text;
}

void fail(source *s, stil_pos position, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    stil_error(s->module, position, "%s", format_list(s, format, args));
    va_end(args);
    longjmp(s->failure, 1);
}

name *intern(source *s, const char *text, size_t length)
{
    size_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)text[i];
    name **bucket = &s->names[hash % NUM_BUCKETS];
    for (name *known = *bucket; known; known = known->next)
        if (strncmp(known->text, text, length) == 0 && !known->text[length])
            return known;
    name *made = allocate(s, 1, sizeof *made);
    made->text = memcpy(allocate(s, length + 1, 1), text, length);
    made->next = *bucket;
    return *bucket = made;
}

void release_source(source *s)
{
    while (s->blocks) {
        arena_block *older = s->blocks->older;
        free(s->blocks);
        s->blocks = older;
    }
}
