/* view.c - the page's data, which page.js lays out.
 *
 * Names are printed by id, so a line that a pass leaves alone has the same text after it.  Each
 * such text is kept once, and a column is a list of numbers.
 */
#include <inttypes.h>

#include <stil/view.h>

#include "il/support/chunks.h"
#include "il/syntax/spell_value.h"
#include "il/tree.h"
#include "printers/text/printer.h"

/* The files beside this one, as strings. */
#define EMBED(name, file)                                                         \
    __asm__(".section .rodata\n.hidden " #name "\n.globl " #name "\n" #name ":\n" \
            ".incbin \"printers/html/" file "\"\n.byte 0\n.previous");            \
    extern const char name[]

EMBED(page_markup, "page.html");
EMBED(page_style, "page.css");
EMBED(page_model, "model.js");
EMBED(page_script, "page.js");

struct stil_view {
    heap heap;
    pool pool;
    buffer title, sources, lines, columns; /* in JSON */
    map source_numbers, line_numbers;
    uint32_t num_columns;

    /* While a column is made. */
    buffer line;
    size_t num_lines;
    int64_t previous;
    uint32_t listing_end; /* if the last column is a listing, where its next line goes */
};

/* No `<` is left in it, so nothing can end the script that holds it. */
static void say_json(buffer *out, span text)
{
    say_text(out, "\"");
    for (size_t i = 0, length; i < text.length; i += length) {
        unsigned char c = (unsigned char)text.at[i];
        length = utf8_length(text.at + i, text.length - i);
        if (!length || c < ' ' || c == '<')
            say(out, c == '\n' ? "\\n" : "\\u%04x", length ? c : 0xfffdU);
        else if (c == '"' || c == '\\')
            say(out, "\\%c", c);
        else
            say_span(out, text.at + i, length);
        length += !length;
    }
    say_text(out, "\"");
}

/* Numbers a key from 0, and says in `*is_new` whether this is its first time. */
static size_t number_of_key(stil_view *view, map *numbers, span key, bool *is_new)
{
    map_entry *entry = map_find(numbers, key);
    char *copy = entry ? NULL : pool_copy(&view->pool, key.at, key.length);
    *is_new = copy && (entry = map_insert(&view->heap, numbers, (span){copy, key.length}));
    if (*is_new)
        entry->number = numbers->count - 1;
    return entry ? entry->number : 0;
}

static size_t source_number(stil_view *view, const stil_source *source)
{
    bool is_new = false;
    size_t number = number_of_key(view, &view->source_numbers, span_of(source->name), &is_new);
    if (is_new) {
        say_text(&view->sources, number ? ",\n[" : "[");
        say_json(&view->sources, span_of(source->name));
        say_text(&view->sources, ",");
        say_json(&view->sources, (span){source->text, source->length});
        say_text(&view->sources, "]");
    }
    return number;
}

/* A line is its text and its position.  In a column it is its depth, and how far its number is from
 * that of the line before, which is mostly 1. */
static void keep_line(stil_view *view, stil_pos position)
{
    size_t indent = strspn(text_of(&view->line), " "), length = view->line.text.count - indent;
    if (position.source && position.line)
        say(&view->line, ",%zu,%" PRIu32 ",%" PRIu32, source_number(view, position.source),
            position.line, position.column);
    const char *text = text_of(&view->line) + indent;
    if (heap_exhausted(&view->heap))
        return;
    bool is_new = false;
    int64_t number = (int64_t)number_of_key(view, &view->line_numbers,
                                            (span){text, view->line.text.count - indent}, &is_new);
    if (is_new) {
        say_text(&view->lines, number ? ",\n[" : "[");
        say_json(&view->lines, (span){text, length});
        say(&view->lines, "%s]", text + length);
    }
    say(&view->columns, "%s%zu,%" PRId64, view->num_lines++ ? "," : "", indent / 2,
        number - view->previous);
    view->previous = number;
    view->line.text.count = 0;
}

static void add_line(printer *p, const stil_node *handle, void *view)
{
    flush_printer(p);
    keep_line(view, stil_position(handle));
}

static void begin_column(stil_view *view, const char *title, const char *il)
{
    buffer *out = &view->columns;
    say_text(out, view->num_columns++ ? ",\n{\"title\":" : "{\"title\":");
    say_json(out, span_of(title ? title : ""));
    say_text(out, ",\"il\":");
    say_json(out, span_of(il));
    view->num_lines = view->listing_end = 0;
    view->previous = 0;
}

static size_t count_assignments(const stil_module *m)
{
    size_t count = 0;
    for (const stil_func *f = stil_first_func(m); f; f = stil_next_func(f)) {
        EACH_BLOCK (b, f) {
            EACH_NODE (phi, f, b->phis)
                count++;
            EACH_NODE (a, f, b->node.first)
                count++;
        }
    }
    return count;
}

/* With `seconds` below 0, it is no pass. */
static void add_column(stil_view *view, const stil_module *m, const char *title, double seconds,
                       bool changed)
{
    if (!view || !m)
        return;
    buffer *out = &view->columns;
    begin_column(view, title, m->il->name);
    say(out, ",\"micros\":%.0f,\"size\":%zu", seconds * 1e6, count_assignments(m));
    if (changed || view->num_columns == 1) {
        printer p;
        bool opened = open_printer(&p, m, &(stil_print_options){.flags = STIL_PRINT_IDS});
        p.out = sink_to(&view->line);
        p.take_line = add_line;
        p.line_taker = view;
        say_text(out, ",\"lines\":[");
        if (opened)
            put_module(&p, m);
        say_text(out, "]");
        view->heap.exhausted |= !close_printer(&p);
    }
    say_text(out, "}");
}

void stil_view_add(stil_view *view, const stil_module *module, const char *title)
{
    add_column(view, module, title, -1, true);
}

void stil_view_observe(const stil_pass_report *report, void *view)
{
    if (report)
        add_column(view, report->module, report->pass->name, report->seconds, report->changed);
}

static void end_listing(stil_view *view)
{
    view->listing_end = view->columns.text.count;
    say_text(&view->columns, "]}");
}

/* A listing has no IL, and no size. */
void stil_view_add_listing(stil_view *view, const char *title)
{
    if (!view)
        return;
    begin_column(view, title, "");
    say_text(&view->columns, ",\"micros\":-1,\"size\":-1,\"lines\":[");
    end_listing(view);
}

void stil_view_add_line(const char *line, stil_pos position, void *user)
{
    stil_view *view = user;
    if (!view || !line || !view->listing_end)
        return;
    view->columns.text.count = view->listing_end;
    say_text(&view->line, line);
    keep_line(view, position);
    end_listing(view);
}

stil_view *stil_new_view(const char *title)
{
    stil_view *view = chunk_alloc(sizeof *view);
    if (!view)
        return NULL;
    memset(view, 0, sizeof *view);
    heap_init(&view->heap, 0);
    pool_init(&view->pool, &view->heap, 16);
    view->title = view->sources = view->lines = view->columns = view->line =
        (buffer){&view->heap, {0}};
    say_json(&view->title, span_of(title ? title : "stil"));
    return view;
}

void stil_view_release(stil_view *view)
{
    if (view) {
        pool_release(&view->pool);
        heap_release(&view->heap);
        chunk_free(view, sizeof *view);
    }
}

bool stil_print_html(FILE *file, const stil_view *view)
{
    if (!file || !view || heap_exhausted(&view->heap))
        return false;
    const struct {
        const char *before;
        const buffer *json;
    } parts[] = {{"{\"title\":", &view->title},
                 {",\n\"sources\":[", &view->sources},
                 {"],\n\"lines\":[", &view->lines},
                 {"],\n\"columns\":[", &view->columns}};
    fprintf(file, "%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">",
            page_markup, page_style);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        fputs(parts[i].before, file);
        write_buffer(file, parts[i].json);
    }
    fprintf(file, "]}</script>\n<script>\n%s\n%s</script>\n", page_model, page_script);
    return fflush(file) == 0 && !ferror(file);
}
