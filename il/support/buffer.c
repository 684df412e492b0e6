/* buffer.c - text that grows in memory. */
#include "il/support/buffer.h"

static void say_by_libc(buffer *out, const char *format, va_list given)
{
    char_vec *text = &out->text;
    for (size_t room = 200; vec_reserve(out->heap, text, text->count + room);) {
        va_list args;
        va_copy(args, given);
        int length = vsnprintf(text->at + text->count, room, format, args);
        va_end(args);
        if (length < 0 || (size_t)length < room) {
            text->count += length < 0 ? 0 : (uint32_t)length;
            return;
        }
        room = (size_t)length + 1;
    }
}

void say_number(buffer *out, uint64_t number)
{
    char digits[20], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    say_span(out, first, (size_t)(digits + sizeof digits - first));
}

/* Back ends mostly ask for %s and %u, and vsnprintf takes several times as long over those. */
void say_formatted(buffer *out, const char *format, va_list args)
{
    for (;; format += 2) {
        const char *start = format;
        while (*format && *format != '%')
            format++;
        say_span(out, start, (size_t)(format - start));
        if (!*format || (format[1] != 's' && format[1] != 'u' && format[1] != '%'))
            break;
        if (format[1] == 'u')
            say_number(out, va_arg(args, unsigned));
        else
            say_text(out, format[1] == 's' ? va_arg(args, const char *) : "%");
    }
    if (*format)
        say_by_libc(out, format, args);
}

void say(buffer *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say_formatted(out, format, args);
    va_end(args);
}

void say_buffer(buffer *out, buffer *from)
{
    char_vec *start = &out->text, *rest = &from->text;
    /* A long text with room to spare takes in what goes before it, and so is never held twice. */
    if (start->count < rest->count && start->count <= rest->capacity - rest->count &&
        out->heap == from->heap) {
        memmove(rest->at + start->count, rest->at, rest->count);
        if (start->count)
            memcpy(rest->at, start->at, start->count);
        rest->count += start->count;
        EXCHANGE(char_vec, *start, *rest);
    } else {
        say_span(out, rest->at, rest->count);
    }
    rest->count = 0;
}

static void write_to_buffer(void *to, const char *text, size_t length)
{
    say_span(to, text, length);
}

sink sink_to(buffer *out)
{
    return (sink){write_to_buffer, out};
}

const char *text_of(buffer *b)
{
    if (!vec_push(b->heap, &b->text, '\0'))
        return "";
    b->text.count--;
    return b->text.at;
}

const char *take_text(buffer *b)
{
    char *copy = heap_zeroed(b->heap, (size_t)b->text.count + 1, 1);
    if (copy && b->text.count)
        memcpy(copy, b->text.at, b->text.count);
    b->text.count = 0;
    return copy ? copy : "";
}

bool write_buffer(FILE *file, const buffer *b)
{
    return file && !heap_exhausted(b->heap) &&
           (!b->text.count || fwrite(b->text.at, 1, b->text.count, file) == b->text.count) &&
           fflush(file) == 0;
}
