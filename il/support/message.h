/* message.h - wording a message within a limit. */
#ifndef IL_SUPPORT_MESSAGE_H
#define IL_SUPPORT_MESSAGE_H

#include <stdarg.h>

#include <stil/core.h>

enum { MAX_MESSAGE = 2000 };

/* Like vsnprintf and snprintf, for a `size` of at least 32, but a long message is shortened in the
 * middle of its long types and names, and keeps its end. */
void format_message(char *text, size_t size, const char *format, va_list args) STIL_PRINTF(3, 0);
void write_message(char *text, size_t size, const char *format, ...) STIL_PRINTF(3, 4);

#endif
