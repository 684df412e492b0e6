/* main.c - strandc: the command line, and the way down from High to Low. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "front.h"
#include "interpret.h"
#include "runtime/files.h"

static const char usage[] =
    "usage: strandc PROGRAM [OPTION...]\n"
    "  -o FILE               write C to the file, and not to standard output\n"
    "  --html FILE           write a page that shows every pass of every level\n"
    "  --print LEVEL         print high, mid or low, optimised, instead of C\n"
    "  --run LEVEL [ARG...]  interpret mid or low, with the program's own arguments\n";

static const char entry_point[] =
    "\nint strands_main(int, char **, void (*)(void), void (*)(void *, int64_t), int32_t (*)(void "
    "*), bool);\n"
    "\nint main(int argc, char **argv)\n{\n"
    "    return strands_main(argc, argv, strands_setup, strands_create, strands_step, true);\n}\n";

typedef struct {
    const char *program, *output, *html;
    const char *last_level;
    bool prints;
    char **run; /* the level, and then the program's arguments */
} options;

static bool parse_options(options *o, int argc, char **argv)
{
    static const struct option known[] = {{"html", required_argument, NULL, 'h'},
                                          {"print", required_argument, NULL, 'p'},
                                          {"run", required_argument, NULL, 'r'},
                                          {0}};
    /* With the leading "-", an argument that is no option comes in its turn, as the code 1. */
    for (int code; !o->run && (code = getopt_long(argc, argv, "-:o:", known, NULL)) != -1;) {
        if (code == 1 && !o->program)
            o->program = optarg;
        else if (code == 'o')
            o->output = optarg;
        else if (code == 'h')
            o->html = optarg;
        else if (code == 'p' || code == 'r')
            o->last_level = optarg;
        else
            return false;
        o->prints |= code == 'p';
        if (code == 'r')
            o->run = argv + optind - 1;
    }
    if (!o->run && optind < argc)
        return false;
    return o->program && (strcmp(o->last_level, "low") == 0 || strcmp(o->last_level, "mid") == 0 ||
                          (strcmp(o->last_level, "high") == 0 && !o->run));
}

static bool compile(stil_module *m, const char *last_level, stil_view *view)
{
    const stil_pipeline_options watched = {.observe = stil_view_observe, .user = view};
    while (stil_ok(m)) {
        const char *level = stil_module_il(m)->name;
        stil_view_add(view, m, level);
        if (stil_optimize(m, &watched) && strcmp(level, last_level) == 0)
            return true;
        stil_lower(m);
    }
    return false;
}

static bool write_result(stil_module *m, const options *o)
{
    new_file out = begin_file(o->output);
    bool is_whole = o->prints
                        ? stil_print(out.stream, m, 0)
                        : stil_print_c(out.stream, m, 0) && fputs(entry_point, out.stream) >= 0;
    return end_file(&out, is_whole);
}

int main(int argc, char **argv)
{
    options o = {.last_level = "low"};
    if (!argc || !parse_options(&o, argc, argv)) {
        fputs(usage, stderr);
        return 2;
    }
    size_t length = 0;
    char *text = read_file(o.program, &length);
    stil_module *m = parse_program(o.program, text, length);
    free(text);

    stil_view *view = o.html ? stil_new_view(o.program) : NULL;
    int status = !compile(m, o.last_level, view);
    if (o.html) {
        new_file page = begin_file(o.html);
        status |= !end_file(&page, stil_print_html(page.stream, view));
    }
    if (status == 0)
        status = o.run ? interpret(m, argc - (int)(o.run - argv), o.run) : !write_result(m, &o);
    stil_print_diagnostics(stderr, m, 0);
    stil_view_release(view);
    stil_module_release(m);
    return status;
}
