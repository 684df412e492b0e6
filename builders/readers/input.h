/* input.h - what the readers of text share: a source, positions in it, and errors. */
#ifndef BUILDERS_READERS_INPUT_H
#define BUILDERS_READERS_INPUT_H

#include "il/support/map.h"
#include "il/syntax/read_value.h"

enum { MAX_INPUT_SIZE = 1 << 30 }; /* of any reader */
#define INPUT_TOO_LARGE "the file is larger than 1 GiB"

/* A place whose line is known, from which others are found by counting. */
typedef struct {
    const char *at, *line_start;
    uint32_t line;
} bookmark;

typedef struct {
    stil_module *module;
    const stil_source *source;
    scanner scan;
    bookmark known;
} input;

/* The text without a byte order mark. */
span strip_byte_order_mark(span text);

/* Copies the text into the module as a source, with every line ending in a line feed.  Fails, with
 * a diagnostic, on text that is not UTF-8 at all. */
bool open_input(input *in, stil_module *module, const char *name, span text);

/* Takes time in proportion to the distance from the place last asked for. */
stil_pos locate(input *in, const char *at);

/* These report an error, unless there is one already, and return false. */
bool fail_at(input *in, const char *at, const char *format, ...) STIL_PRINTF(3, 4);

/* "expected WHAT, found" whatever the scanner stands on. */
bool fail_expecting(input *in, const char *what);
bool fail_expecting_char(input *in, char c);

/* Gives a position to the module's last diagnostic if it has none, and returns false. */
bool fail_here(input *in, const char *at);

#endif
