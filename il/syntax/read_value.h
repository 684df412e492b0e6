/* read_value.h - values from text. */
#ifndef IL_SYNTAX_READ_VALUE_H
#define IL_SYNTAX_READ_VALUE_H

#include <stil/core.h>

#include "il/support/heap.h"

/* Text that is being read.  It ends in a NUL, at `end`.  After a failure, `at` is the place and
 * `expected` says what should have stood there. */
typedef struct {
    const char *at, *end;
    const char *expected;
    heap *heap;
} scanner;

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_ascii_name_char(char c)
{
    return is_letter(c) || is_digit(c) || c == '_' || c == '.';
}

/* Whether a character can be part of a name that needs no quotes. */
static inline bool is_name_char(char c)
{
    return is_ascii_name_char(c) || (c & 0x80);
}

static inline bool starts_comment(const char *at)
{
    return at[0] == '#' || (at[0] == '/' && at[1] == '/');
}

/* Skips blanks, comments and line ends. */
void scan_lines(scanner *s);

/* A signed or unsigned integer of `bits` bits, as the signed one with the same bits. */
bool scan_integer(scanner *s, unsigned bits, int64_t *value);

/* Replaces the contents of `bytes` with those of a quoted string. */
bool scan_string(scanner *s, char_vec *bytes);
bool scan_value(scanner *s, const stil_type *type, void *bytes);

#endif
