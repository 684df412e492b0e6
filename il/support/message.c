/* message.c - wording a message within a limit.  A type may be spelled in a megabyte, and the
 * reason for an error mostly comes after it, so what is too long loses its middle. */
#include "il/support/message.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_UNCUT = 500, LONGEST_WORD = 200 };

static const char gap[] = " ... ";

static size_t start_of_character(const char *text, size_t at)
{
    while (at > 0 && (text[at] & 0xc0) == 0x80)
        at--;
    return at;
}

/* Copies at most `most` bytes for the text, and returns how many.  `to` may lie before `from` in
 * the same array. */
static size_t copy_ends(char *to, const char *from, size_t length, size_t most)
{
    enum { SLACK = sizeof gap + 3 }; /* for the gap, and for a tail that begins a little sooner */
    if (length <= most) {
        memmove(to, from, length);
        return length;
    }
    const size_t head = start_of_character(from, (most - SLACK) / 3 * 2);
    const size_t tail = length - start_of_character(from, length - (most - SLACK) / 3);
    memmove(to, from, head);
    memcpy(to + head, gap, sizeof gap - 1);
    memmove(to + head + sizeof gap - 1, from + length - tail, tail);
    return head + sizeof gap - 1 + tail;
}

/* A word ends at a space, but not within the brackets of a type.  Returns 0
 * if those are never closed. */
static size_t word_length(const char *text)
{
    size_t depth = 0, at = 0;
    for (; text[at] && (depth || text[at] != ' '); at++) {
        const bool is_arrow = text[at] == '>' && at > 0 && text[at - 1] == '-';
        const bool is_quoted = at > 0 && text[at - 1] == '\'' && text[at + 1] == '\'';
        if (strchr("(<", text[at]) && !is_quoted)
            depth++;
        else if (strchr(")>", text[at]) && depth && !is_arrow && !is_quoted)
            depth--;
    }
    return depth ? 0 : at;
}

/* Works in place, and returns the new length. */
static size_t shorten_words(char *text)
{
    char *to = text;
    bool is_balanced = true;
    for (const char *from = text; *from;) {
        size_t length = *from == ' ' ? 1 : is_balanced ? word_length(from) : 0;
        is_balanced &= length > 0;
        length = length ? length : strcspn(from, " ");
        to += copy_ends(to, from, length, LONGEST_WORD);
        from += length;
    }
    return (size_t)(to - text);
}

void format_message(char *text, size_t size, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    const int length = vsnprintf(text, size, format, args);
    const bool is_long = length > LONGEST_UNCUT || (length > 0 && (size_t)length >= size);
    char *whole = is_long ? malloc((size_t)length + 1) : NULL;
    if (length < 0)
        text[0] = '\0';
    if (whole && vsnprintf(whole, (size_t)length + 1, format, again) == length)
        text[copy_ends(text, whole, shorten_words(whole), size - 1)] = '\0';
    free(whole);
    va_end(again);
}

void write_message(char *text, size_t size, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    format_message(text, size, format, args);
    va_end(args);
}
