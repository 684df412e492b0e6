/* spell_value.h - values as text, such that read_value.c gives back the same bits. */
#ifndef IL_SYNTAX_SPELL_VALUE_H
#define IL_SYNTAX_SPELL_VALUE_H

#include "il/support/buffer.h"
#include "il/support/map.h"

void spell_integer(sink out, int64_t value);
void spell_string(sink out, const void *bytes, size_t length);
void spell_value(sink out, const stil_type *type, const void *bytes);

/* The length of the well-formed UTF-8 character that starts the text, or 0. */
size_t utf8_length(const char *text, size_t available);

/* Whether a text's first character is one that a terminal merely shows.  `*length` is its length.
 */
bool is_printable(span text, size_t *length);

/* How much of the text is a name that needs no quotes.  It ends at a byte that is not UTF-8, and at
 * a no-break space, so that an error can be about that. */
size_t plain_length(span text);

#endif
