/* input.c - sources for readers. */
#include "builders/readers/input.h"

#include <string.h>

#include "il/notes.h"
#include "il/syntax/spell_value.h"

span strip_byte_order_mark(span text)
{
    if (!text.at)
        return (span){"", 0};
    bool marked = text.length >= 3 && memcmp(text.at, "\xef\xbb\xbf", 3) == 0;
    return marked ? (span){text.at + 3, text.length - 3} : text;
}

/* By its mark, or else by its first character, which is ASCII in any file that can be read. */
static bool looks_like_utf16(span text)
{
    const unsigned char *at = (const unsigned char *)text.at;
    if (text.length < 2 || (text.length >= 4 && memcmp(at, "\0asm", 4) == 0))
        return false;
    unsigned both = at[0] | at[1];
    return (at[0] == 0xff && at[1] == 0xfe) || (at[0] == 0xfe && at[1] == 0xff) ||
           (!at[0] != !at[1] && both >= '\t' && both <= '~');
}

bool open_input(input *in, stil_module *module, const char *name, span text)
{
    text = strip_byte_order_mark(text);
    bool unreadable = looks_like_utf16(text) || text.length > MAX_INPUT_SIZE;
    const stil_source *source = stil_new_source(
        module, name ? name : "<text>", unreadable ? "" : text.at, unreadable ? 0 : text.length);
    if (!source)
        return false;
    char *start = (char *)source->text, *end = start + source->length;
    *in = (input){module, source, {start, end, NULL, &module->heap}, {start, start, 1}};
    if (unreadable)
        return fail_at(in, start,
                       text.length > MAX_INPUT_SIZE ? INPUT_TOO_LARGE
                                                    : "the file is in UTF-16; save it as UTF-8");
    char *at = start;
    for (; *(at += strcspn(at, "\r")); at++)
        if (at[1] != '\n')
            *at = '\n';
    return at == end || fail_at(in, at, "the file is not text: it has a NUL byte");
}

stil_pos locate(input *in, const char *at)
{
    bookmark *b = &in->known;
    for (; at < b->line_start; b->line--) {
        b->at = --b->line_start;
        while (b->line_start > in->source->text && b->line_start[-1] != '\n')
            b->line_start--;
    }
    for (const char *end; at > b->at && (end = memchr(b->at, '\n', (size_t)(at - b->at)));
         b->line++)
        b->at = b->line_start = end + 1;
    b->at = at > b->at ? at : b->at;
    return (stil_pos){in->source, b->line, (uint32_t)(at - b->line_start) + 1};
}

bool fail_at(input *in, const char *at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (stil_ok(in->module))
        vreport((blame){.module = in->module, .position = locate(in, at)}, format, args);
    va_end(args);
    return false;
}

bool fail_expecting(input *in, const char *what)
{
    const char *at = in->scan.at;
    if (at == in->scan.end)
        return fail_at(in, at, "expected %s, found the end of the file", what);
    if (*at == '\n' || *at == '\r' || starts_comment(at))
        return fail_at(in, at, "expected %s, found the end of the line", what);
    if (!utf8_length(at, (size_t)(in->scan.end - at)))
        return fail_at(in, at, "expected %s, found a byte that is not UTF-8", what);
    if (at[0] == '\xc2' && at[1] == '\xa0')
        return fail_at(in, at, "expected %s, found a no-break space", what);
    size_t length = 1;
    if (is_name_char(*at) || strchr("%@$^'-+", *at))
        while (is_name_char(at[length]))
            length++;
    return fail_at(in, at, "expected %s, found '%.*s'", what, SPAN_ARGS(((span){at, length})));
}

bool fail_expecting_char(input *in, char c)
{
    const char quoted[] = {'\'', c, '\'', '\0'};
    return fail_expecting(in, quoted);
}

bool fail_here(input *in, const char *at)
{
    diagnostic *last = in->module->diagnostics.last;
    if (last && !is_known(last->public.position))
        last->public.position = locate(in, at);
    return false;
}
