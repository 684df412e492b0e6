/* emit.c - what `stil opt` writes. */
#include <stdlib.h>
#include <string.h>

#include <stil/wasm.h>

#include "cli/cli.h"

typedef enum {
    FORM_TEXT,
    FORM_C,
    FORM_HEADER,
    FORM_HELPERS,
    FORM_OBJECT,
    FORM_LLVM,
    FORM_WASM,
    FORM_DOT,
    FORM_HTML,
    NUM_FORMS
} form;

static const char *const forms[NUM_FORMS] = {"text", "c",    "c-header", "c-helpers", "object",
                                             "llvm", "wasm", "dot",      "html"};

static const char *const endings[NUM_FORMS] = {".stil", ".c",    ".h",   ".c",   ".o",
                                               ".ll",   ".wasm", ".dot", ".html"};

static bool output_ends_in(const options *o, const char *ending)
{
    return o->output && has_ending(o->output, ending);
}

static form form_of(const options *o)
{
    form chosen = FORM_TEXT;
    while (chosen < NUM_FORMS &&
           (o->emit ? strcmp(o->emit, forms[chosen]) != 0 : !output_ends_in(o, endings[chosen])))
        chosen++;
    return chosen == NUM_FORMS && !o->emit ? FORM_TEXT : chosen;
}

enum { LARGEST_STACK = 1 << 30 };

static bool is_stack_size(const char *text)
{
    unsigned long long size = text[strspn(text, "0123456789")] ? 0 : strtoull(text, NULL, 10);
    return size >= 1 && size <= LARGEST_STACK;
}

int choose_output(options *o)
{
    static const struct {
        const char *word;
        unsigned flag;
    } details[] = {{"uses", STIL_PRINT_USES},
                   {"edges", STIL_PRINT_EDGES},
                   {"types", STIL_PRINT_TYPES},
                   {"positions", STIL_PRINT_POSITIONS},
                   {"ids", STIL_PRINT_IDS}};
    if (form_of(o) == NUM_FORMS)
        return complain(EXIT_BAD_USAGE,
                        "cannot emit '%s'; the forms are text, object, c, c-header, c-helpers, "
                        "llvm, wasm, dot and html",
                        o->emit);
    if (o->color && !is_listed("auto,always,never", o->color))
        return complain(EXIT_BAD_USAGE, "--color: expected auto, always or never, found '%s'",
                        o->color);
    if (o->stack_size && !is_stack_size(o->stack_size))
        return complain(EXIT_BAD_USAGE,
                        "--stack-size takes a number of bytes from 1 to %d, not '%s'",
                        LARGEST_STACK, o->stack_size);
    o->flags = o->positions ? STIL_PRINT_POSITIONS : 0;
    for (const char *word = o->show; word;
         word = strchr(word, ',') ? strchr(word, ',') + 1 : NULL) {
        size_t length = strcspn(word, ","), i = 0;
        while (i < COUNT_OF(details) &&
               (strlen(details[i].word) != length || strncmp(word, details[i].word, length) != 0))
            i++;
        if (i == COUNT_OF(details))
            return complain(EXIT_BAD_USAGE,
                            "cannot show '%.*s'; there are uses, edges, types, positions and ids",
                            (int)length, word);
        o->flags |= details[i].flag;
    }
    return EXIT_DONE;
}

bool may_be_written_back(const input_file *in, const options *o)
{
    return o->command == COMMAND_OPT && o->optimize && form_of(o) == FORM_WASM && in->text &&
           in->length >= 4 && memcmp(in->text, "\0asm", 4) == 0;
}

static void warn_of_dropped(const stil_module *module)
{
    if (stil_annotation(module, "dropped"))
        give_warning("sections that refer to offsets in the code are dropped",
                     stil_annotation(module, "dropped"));
}

/* A module is made to be downloaded, so -O is of no use where it makes one larger. */
static bool write_wasm(FILE *file, stil_module *module, const input_file *in)
{
    if (!in->text) {
        warn_of_dropped(module);
        return stil_print_wasm(file, module, 0);
    }
    char *bytes = NULL;
    size_t length = 0;
    FILE *draft = open_memstream(&bytes, &length);
    const bool is_written = draft && stil_print_wasm(draft, module, 0);
    const bool is_whole = draft && fclose(draft) == 0 && is_written;
    if (is_whole && length > in->length) {
        fwrite(in->text, 1, in->length, file);
    } else if (is_whole) {
        warn_of_dropped(module);
        fwrite(bytes, 1, length, file);
    }
    free(bytes);
    return is_whole && !ferror(file);
}

bool emits_wasm(const options *o)
{
    return form_of(o) == FORM_WASM;
}

static bool write_form(FILE *file, stil_module *module, const input_file *in, const stil_view *view,
                       const options *o)
{
    switch (form_of(o)) {
    case FORM_C:
        return stil_print_c(file, module, o->flags & STIL_PRINT_POSITIONS);
    case FORM_HEADER:
        return stil_print_c_header(file, module, 0);
    case FORM_HELPERS:
        return stil_print_c_helpers(file, module, 0);
    case FORM_OBJECT:
        return stil_print_object(file, module, &(stil_object_options){o->target, .cpu = o->cpu});
    case FORM_LLVM:
        return (!o->target ||
                stil_set_target(module, &(stil_object_options){o->target, .cpu = o->cpu})) &&
               stil_print_llvm(file, module, 0);
    case FORM_WASM:
        return write_wasm(file, module, in);
    case FORM_DOT:
        return stil_print_dot(file, module, o->flags);
    case FORM_HTML:
        return stil_print_html(file, view);
    default:
        return stil_print(file, module, o->flags | color_for(file));
    }
}

static int write_module(stil_module *module, const input_file *in, const stil_view *view,
                        const options *o)
{
    output out;
    int status = open_output(&out, o->output);
    if (status != EXIT_DONE)
        return status;
    bool written = write_form(out.file, module, in, view, o);
    if (written && form_of(o) >= FORM_OBJECT && form_of(o) <= FORM_WASM &&
        stil_needs_c_helpers(module))
        give_warning("the output calls meanings that could not be read, as `stil ops` explains",
                     "link it with what --emit c-helpers writes");
    if (stil_ok(module))
        return close_output(&out, written);
    abandon_output(&out);
    return show_diagnostics(module);
}

int optimize_and_emit(const stil_registry *registry, stil_module *module, const input_file *in,
                      const options *o)
{
    if (!o->emit && output_ends_in(o, ".bril"))
        return complain(EXIT_BAD_USAGE,
                        "stil does not write Bril; name the output .stil, or say --emit text");
    if (o->stack_size)
        stil_annotate(module, "stack_size", o->stack_size);
    stil_view *view = form_of(o) == FORM_HTML ? stil_new_view(o->operand) : NULL;
    stil_view_add(view, module, "input");
    int status = run_passes(registry, module, o, view);
    if (status == EXIT_DONE) {
        const stil_object_options target = {o->target, .cpu = o->cpu};
        print_machine_code(module, o, &target, form_of(o) == FORM_OBJECT);
        if (view)
            stil_list_machine_code(module, &target, stil_view_add_line, view);
        status = write_module(module, in, view, o);
    }
    stil_view_release(view);
    return status;
}
