/* lines.h - what the generators that write the text form share. */
#ifndef TESTS_RANDOM_LINES_H
#define TESTS_RANDOM_LINES_H

#include "tests/support/programs.h"

/* A piece of a line, which can be returned by value.  The longest is a literal of many lanes. */
typedef struct {
    char text[800];
} word;

/* These need a `w` that points to a struct with `dice` and `out`. */
#define ROLL(bound) roll(&w->dice, bound)
#define PICK(...) \
    ((const char *const[]){__VA_ARGS__})[ROLL(LENGTH(((const char *const[]){__VA_ARGS__})))]
#define LINE(...) (fprintf(w->out, __VA_ARGS__), fputc('\n', w->out))

static inline word spell(const char *format, ...) STIL_PRINTF(1, 2);
static inline word spell(const char *format, ...)
{
    word made;
    va_list args;
    va_start(args, format);
    vsnprintf(made.text, sizeof made.text, format, args);
    va_end(args);
    return made;
}

#endif
