/* buffer.h - text that grows in memory.  A failure shows in its heap. */
#ifndef IL_SUPPORT_BUFFER_H
#define IL_SUPPORT_BUFFER_H

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <stil/core.h>

#include "il/support/heap.h"

/* Where text goes. */
typedef struct {
    void (*write)(void *to, const char *text, size_t length);
    void *to;
} sink;

typedef struct {
    heap *heap;
    char_vec text;
} buffer;

void say(buffer *out, const char *format, ...) STIL_PRINTF(2, 3);
void say_formatted(buffer *out, const char *format, va_list args) STIL_PRINTF(2, 0);

static inline void say_span(buffer *out, const char *text, size_t length)
{
    char_vec *own = &out->text;
    if (length && vec_reserve(out->heap, own, own->count + length)) {
        memcpy(own->at + own->count, text, length);
        own->count += (uint32_t)length;
    }
}

static inline void say_text(buffer *out, const char *text)
{
    say_span(out, text, strlen(text));
}

void say_number(buffer *out, uint64_t number);

/* Moves all of `from` to the end of `out`. */
void say_buffer(buffer *out, buffer *from);

sink sink_to(buffer *out);

/* The text so far, with a NUL after it. */
const char *text_of(buffer *b);

/* A copy of it in the heap, after which the buffer is empty. */
const char *take_text(buffer *b);

/* False, having written nothing, if memory has run out. */
bool write_buffer(FILE *file, const buffer *b);

#endif
