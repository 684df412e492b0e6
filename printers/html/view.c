/* view.c - the page's data, which page.js lays out.
 *
 * Names are printed by id, so a line that a pass leaves alone has the same text after it.  Each
 * such text is kept once, and a column is a list of numbers.
 */
#include <inttypes.h>

#include <stil/view.h>

#include "il/handle.h"
#include "il/history/steps.h"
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
EMBED(page_lines, "lines.js");
EMBED(page_columns, "columns.js");
EMBED(page_lights, "lights.js");
EMBED(page_panes, "panes.js");
EMBED(page_place, "place.js");
EMBED(page_find, "find.js");
EMBED(page_script, "page.js");

struct stil_view {
    heap heap;
    pool pool;
    buffer title, sources, lines, columns; /* in JSON */
    map source_numbers, line_numbers;
    uint32_t num_columns;
    history *history;
    uint32_t last_module; /* that was printed, by its number in the history */
    const stil_il *last_il;

    /* While a column is made. */
    buffer line;
    size_t num_lines;
    int64_t previous;

    /* If the last column is a listing. */
    const char *stage;
    uint32_t listing_end; /* where its next line goes */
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

/* A line is its text, its position and its mark.  In a column it is its depth, and how far its
 * number is from that of the line before, which is mostly 1. */
static void keep_line(stil_view *view, stil_pos position, uint32_t mark)
{
    size_t indent = strspn(text_of(&view->line), " "), length = view->line.text.count - indent;
    if (position.source && position.line)
        say(&view->line, ",%zu,%" PRIu32 ",%" PRIu32, source_number(view, position.source),
            position.line, position.column);
    else if (mark)
        say_text(&view->line, ",-1,0,0");
    if (mark)
        say(&view->line, ",%" PRIu32, mark);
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

/* What the history needs to know of a line, and its text does not say: the number of the function
 * that it begins, or the id of an assignment that has no name. */
static uint32_t mark_of(const stil_node *handle)
{
    if (has_tag(handle, NODE_FUNC))
        return ((const stil_func *)handle)->number_in_history;
    const node *a = handle && is_assign_handle(handle) ? assign_node(handle) : NULL;
    return a && !a->type ? ref_of(a) : 0;
}

static void add_line(printer *p, const stil_node *handle, void *view)
{
    flush_printer(p);
    keep_line(view, stil_position(handle), mark_of(handle));
}

static void begin_column(stil_view *view, const char *title, const char *il)
{
    buffer *out = &view->columns;
    say_text(out, view->num_columns++ ? ",\n{\"title\":" : "{\"title\":");
    say_json(out, span_of(title ? title : ""));
    say_text(out, ",\"il\":");
    say_json(out, span_of(il));
    view->num_lines = 0;
    view->stage = NULL;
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

/* Returns how many links the history has so far. */
static uint32_t add_step(stil_view *view, const stil_module *m, const char *title)
{
    start_watching(&view->history, (stil_module *)m);
    history *h = view->history;
    if (!h) {
        view->heap.exhausted = true;
        return 0;
    }
    pthread_mutex_lock(&h->lock);
    see_module(h, m, title ? title : "");
    const uint32_t num_links = h->links.count;
    pthread_mutex_unlock(&h->lock);
    return num_links;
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
    say(out, ",\"time\":%" PRIu32, add_step(view, m, title));
    say(out, ",\"module\":%" PRIu32, m->number_in_history);
    if (changed || view->last_module != m->number_in_history || view->last_il != m->il) {
        view->last_module = m->number_in_history;
        view->last_il = m->il;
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

/* A listing has no IL, and no size. */
static void begin_listing(stil_view *view, const char *stage)
{
    begin_column(view, stage, "");
    say_text(&view->columns, ",\"lines\":[");
    view->listing_end = view->columns.text.count;
    view->stage = pool_copy(&view->pool, stage, strlen(stage));
}

void stil_view_add_line(const stil_listed_line *line, void *user)
{
    stil_view *view = user;
    if (!view || !line || !line->stage || !line->text)
        return;
    if (!view->stage || strcmp(view->stage, line->stage) != 0)
        begin_listing(view, line->stage);
    view->columns.text.count = view->listing_end;
    say_text(&view->line, line->text);
    keep_line(view, line->position, line->mark);
    view->listing_end = view->columns.text.count;
    say_text(&view->columns, "]}");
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
        stop_watching(view->history);
        pool_release(&view->pool);
        heap_release(&view->heap);
        chunk_free(view, sizeof *view);
    }
}

/* ---- Writing the page ---- */

/* A link is five items.  The numbers of its two ends are each the difference from those of the link
 * before.  Last comes the constant that it leads to, or else whether it replaces. */
static void say_links(buffer *out, const history *h)
{
    history_link before = {.constant = NULL};
    for (const history_link *link = h->links.at; link < h->links.at + h->links.count; link++) {
        say(out, "%s%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",",
            link > h->links.at ? "," : "", (int64_t)link->from.func - before.from.func,
            (int64_t)link->from.id - before.from.id, (int64_t)link->to.func - before.to.func,
            (int64_t)link->to.id - before.to.id);
        if (link->constant)
            say_json(out, span_of(link->constant));
        else
            say_text(out, link->replaces ? "1" : "0");
        before = *link;
    }
}

/* The links stand apart, so that the page need not read them until the first click. */
static void write_page(FILE *file, const stil_view *view, const buffer *links)
{
    const struct {
        const char *before;
        const buffer *json;
    } parts[] = {{"{\"title\":", &view->title},
                 {",\n\"sources\":[", &view->sources},
                 {"],\n\"lines\":[", &view->lines},
                 {"],\n\"columns\":[", &view->columns},
                 {"]}</script>\n<script type=\"application/json\" id=\"links\">[", links}};
    fprintf(file, "%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">",
            page_markup, page_style);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        fputs(parts[i].before, file);
        write_buffer(file, parts[i].json);
    }
    fprintf(file, "]</script>\n<script>\n%s\n%s\n%s\n%s\n%s\n%s\n%s</script>\n", page_lines,
            page_columns, page_lights, page_panes, page_place, page_find, page_script);
}

bool stil_print_html(FILE *file, const stil_view *view)
{
    if (!file || !view || heap_exhausted(&view->heap))
        return false;
    heap scratch;
    heap_init(&scratch, 0);
    buffer links = {&scratch, {0}};
    history *h = view->history;
    if (h) {
        pthread_mutex_lock(&h->lock);
        say_links(&links, h);
        pthread_mutex_unlock(&h->lock);
    }
    const bool is_whole = !heap_exhausted(&scratch) && !(h && heap_exhausted(&h->heap));
    if (is_whole)
        write_page(file, view, &links);
    heap_release(&scratch);
    return is_whole && fflush(file) == 0 && !ferror(file);
}
