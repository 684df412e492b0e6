/* errors.c - showing a diagnostic, with its line and a caret. */
#include <string.h>

#include <stil/text.h>

#include "il/handle.h"
#include "il/module/diagnostic.h"
#include "il/syntax/spell_value.h"
#include "printers/text/printer.h"

enum { CONTEXT = 100 }; /* bytes of a long line that are shown on each side of the caret */

/* Writes text so that it cannot work a terminal.  With `blank`, writes only as much space. */
static void put_safely(FILE *file, span text, bool blank)
{
    for (size_t i = 0, length; i < text.length; i += length) {
        const char *at = text.at + i;
        bool control = !is_printable((span){at, text.length - i}, &length) && *at != '\t';
        if (blank)
            putc(*at == '\t' ? '\t' : ' ', file);
        else if (control)
            putc('?', file);
        else
            fwrite(at, 1, length, file);
    }
}

static span find_line(const stil_source *source, uint32_t line)
{
    const char *at = source->text, *end = at + source->length;
    for (; at && line > 1; line--)
        if ((at = memchr(at, '\n', (size_t)(end - at))))
            at++;
    if (!at)
        return (span){0};
    const char *stop = memchr(at, '\n', (size_t)(end - at));
    stop = stop ? stop : end;
    return (span){at, (size_t)(stop - at) - (stop > at && stop[-1] == '\r')};
}

static size_t start_of_character(span line, size_t at)
{
    while (at > 0 && at < line.length && (line.at[at] & 0xc0) == 0x80)
        at--;
    return at;
}

static void put_excerpt(FILE *file, stil_pos position, bool color)
{
    span line = find_line(position.source, position.line);
    if (line.length == 0)
        return;
    size_t caret =
        position.column > line.length ? line.length : position.column - (position.column > 0);
    size_t from = start_of_character(line, caret > CONTEXT ? caret - CONTEXT : 0);
    size_t to =
        start_of_character(line, line.length - caret > CONTEXT ? caret + CONTEXT : line.length);
    fputs(from ? "..." : "", file);
    put_safely(file, (span){line.at + from, to > from ? to - from : 0}, false);
    fputs(to < line.length ? "...\n" : "\n", file);
    if (position.column == 0)
        return;
    fputs(from ? "   " : "", file);
    put_safely(file, (span){line.at + from, caret - from}, true);
    fputs(color ? "\033[1;32m^\033[0m\n" : "^\n", file);
}

static void put_message(FILE *file, stil_pos position, bool is_note, const char *func,
                        const char *message, unsigned flags)
{
    bool color = flags & STIL_PRINT_COLOR;
    fputs(color ? "\033[1m" : "", file);
    if (position.source) {
        put_safely(file, span_of(position.source->name), false);
        putc(':', file);
    }
    if (position.line)
        fprintf(file, position.column ? "%u:%u:" : "%u:", position.line, position.column);
    fputs(position.source || position.line ? " " : "", file);
    fputs(!color ? "" : is_note ? "\033[36m" : "\033[31m", file);
    fputs(is_note ? "note:" : "error:", file);
    fputs(color ? "\033[0;1m " : " ", file);
    if (func && !position.line) {
        fputs("in @", file);
        put_safely(file, span_of(func), false);
        fputs(": ", file);
    }
    put_safely(file, span_of(message), false);
    fputs(color ? "\033[0m\n" : "\n", file);
    if (position.source && position.source->text && position.line)
        put_excerpt(file, position, color);
}

/* ---- The IL around a node ---- */

enum { LINES_AROUND = 3, MOST_CONTEXTS = 10 };

typedef struct {
    const node *wanted;
    buffer text;
    index_vec starts; /* of the lines */
    uint32_t found;   /* the last that is about the node, plus one */
} finder;

static void note_line(printer *p, const stil_node *about, void *with)
{
    finder *f = with;
    flush_printer(p);
    if (inner_node(about) == f->wanted)
        f->found = f->starts.count;
    vec_push(&p->heap, &f->starts, f->text.text.count);
}

static void put_context(FILE *file, const stil_diagnostic *d, unsigned flags)
{
    const node *n = inner_node(d->node);
    printer p;
    bool opened = open_printer(&p, stil_module_of(d->func), &(stil_print_options){0});
    finder f = {def_of(d->func, n) ? def_of(d->func, n) : n, .text = {&p.heap, {0}}};
    p.out = sink_to(&f.text);
    p.take_line = note_line;
    p.line_taker = &f;
    if (opened && vec_push(&p.heap, &f.starts, 0))
        put_declaration(&p, &d->func->symbol);
    for (uint32_t line = 1; f.found && !heap_exhausted(&p.heap) && line < f.starts.count; line++) {
        if (line > 1 && (line + LINES_AROUND < f.found || line > f.found + LINES_AROUND))
            continue;
        span text = {f.text.text.at + f.starts.at[line - 1],
                     f.starts.at[line] - f.starts.at[line - 1]};
        bool is_bold = line == f.found && (flags & STIL_PRINT_COLOR);
        fputs(line > 2 && line + LINES_AROUND == f.found ? "    | ...\n" : "", file);
        fputs(is_bold ? "\033[1;31m" : "", file);
        fputs(line == f.found ? "  > | " : "    | ", file);
        put_safely(
            file,
            (span){text.at,
                   start_of_character(text, text.length < 2 * CONTEXT ? text.length : 2 * CONTEXT)},
            false);
        fputs(is_bold ? "\033[0m\n" : "\n", file);
    }
    close_printer(&p);
}

/* The calls below have no way to fail, so a mistake in their flags is one more error to show. */
static void show_unknown_flags(FILE *file, const char *call, unsigned flags)
{
    char text[100];
    snprintf(text, sizeof text, UNKNOWN_FLAGS, call, flags & ~(unsigned)ALL_PRINT_FLAGS);
    if (file && (flags & ~(unsigned)ALL_PRINT_FLAGS))
        put_message(file, (stil_pos){0}, false, NULL, text, 0);
}

void stil_print_error(FILE *file, stil_pos position, const char *message, unsigned flags)
{
    show_unknown_flags(file, "stil_print_error", flags);
    if (file && message)
        put_message(file, position, false, NULL, message, flags);
}

void stil_print_note(FILE *file, stil_pos position, const char *message, unsigned flags)
{
    show_unknown_flags(file, "stil_print_note", flags);
    if (file && message)
        put_message(file, position, true, NULL, message, flags);
}

void stil_print_diagnostics(FILE *file, const stil_module *module, unsigned flags)
{
    show_unknown_flags(file, "stil_print_diagnostics", flags);
    if (!module && file)
        put_message(file, (stil_pos){0}, false, NULL, "out of memory", flags);
    int contexts = 0; /* each costs as much as printing its function */
    for (const stil_diagnostic *d = stil_first_diagnostic(module); file && d;
         d = stil_next_diagnostic(d)) {
        put_message(file, d->position, false, stil_name(d->func), d->message, flags);
        if (((const diagnostic *)d)->is_of_verifier && inner_node(d->node) &&
            contexts++ < MOST_CONTEXTS)
            put_context(file, d, flags);
        if (d->note)
            put_message(file, d->note_position, true, NULL, d->note, flags);
    }
}
