/* passes.c - -O, -p, and the options that watch them. */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

enum { MAX_TIMED = 64 };

typedef struct {
    const options *o;
    stil_view *view;
    struct {
        const stil_pass *pass;
        unsigned runs, changes;
        double seconds;
    } times[MAX_TIMED]; /* in order of first run */
} watcher;

/* Each stands in a list for many passes. */
static const stil_pass optimize = {.name = "optimize"}, clean_up = {.name = "clean-up"};

/* Those of stil_list_machine_code. */
static const char *const stages[] = {"select", "allocate"};

static bool skip_stage(const char **list)
{
    const size_t length = strcspn(*list, ",");
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        if (length == strlen(stages[i]) && strncmp(*list, stages[i], length) == 0) {
            *list = (*list)[length] ? *list + length + 1 : NULL;
            return true;
        }
    }
    return false;
}

/* Finds the pass at the start of a list, and moves on to the next name or to NULL. */
static const stil_pass *next_pass(const stil_registry *registry, const char **list)
{
    char name[100];
    size_t length = strcspn(*list, ",");
    snprintf(name, sizeof name, "%.*s", (int)(length < sizeof name ? length : sizeof name), *list);
    *list = (*list)[length] ? *list + length + 1 : NULL;
    const stil_pass *pass =
        strcmp(name, optimize.name) == 0 ? &optimize : stil_find_pass(registry, name);
    if (!pass && strcmp(name, clean_up.name) == 0)
        return &clean_up;
    if (!pass)
        complain(EXIT_BAD_USAGE, "there is no pass called '%s'", name);
    return pass;
}

int check_pass_names(const stil_registry *registry, const options *o)
{
    const char *const lists[] = {
        o->passes, o->print_after && strcmp(o->print_after, "all") != 0 ? o->print_after : NULL};
    for (size_t i = 0; i < 2; i++)
        for (const char *list = lists[i]; list;)
            if (!(i == 1 && skip_stage(&list)) && !next_pass(registry, &list))
                return EXIT_BAD_USAGE;
    return EXIT_DONE;
}

bool is_listed(const char *list, const char *name)
{
    for (size_t length; list; list = list[length] ? list + length + 1 : NULL) {
        length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

static void print_after(const options *o, const stil_module *module, const char *name, bool changed)
{
    fprintf(stderr, "# after %s%s\n", name, changed ? "" : ", which changed nothing");
    stil_print(stderr, module, o->flags | color_for(stderr));
}

static void watch(const stil_pass_report *report, void *user)
{
    watcher *w = user;
    stil_view_observe(report, w->view);
    size_t i = 0;
    while (i + 1 < MAX_TIMED && w->times[i].pass &&
           strcmp(w->times[i].pass->name, report->pass->name) != 0)
        i++;
    w->times[i].pass = report->pass;
    w->times[i].runs++;
    w->times[i].changes += report->changed;
    w->times[i].seconds += report->seconds;
    if (is_listed(w->o->print_after, "all") || is_listed(w->o->print_after, report->pass->name))
        print_after(w->o, report->module, report->pass->name, report->changed);
}

static void print_times(const watcher *w)
{
    double total = 0;
    fprintf(stderr, "%-15s %5s %8s %10s\n", "pass", "runs", "changed", "ms");
    for (size_t i = 0; i < MAX_TIMED && w->times[i].pass; i++) {
        fprintf(stderr, "%-15s %5u %8u %10.3f\n", w->times[i].pass->name, w->times[i].runs,
                w->times[i].changes, w->times[i].seconds * 1e3);
        total += w->times[i].seconds;
    }
    fprintf(stderr, "%-30s %10.3f\n", "total", total * 1e3);
}

int run_passes(const stil_registry *registry, stil_module *module, const options *o,
               stil_view *view)
{
    if (!o->optimize && !o->passes)
        return o->explain_loops ? complain(EXIT_BAD_USAGE, "--explain-loops needs -O or -p")
                                : EXIT_DONE;
    if (!prepare_for_vectors(module, o))
        return show_diagnostics(module);
    watcher w = {.o = o, .view = view};
    /* Passes that nobody watches run faster. */
    bool is_watched = view || o->print_after || o->time_passes;
    const stil_pipeline_options pipeline = {
        .verify_each = o->verify_each, .observe = is_watched ? watch : NULL, .user = &w};
    const stil_pass **passes = calloc(o->passes ? strlen(o->passes) : 1, sizeof(stil_pass *));
    if (!passes)
        return complain(EXIT_BAD_INPUT, "out of memory");
    size_t count = 0;
    bool ok = true;
    for (const char *list = o->optimize ? optimize.name : o->passes; ok && list;) {
        const stil_pass *pass = next_pass(registry, &list);
        const bool is_list = pass == &optimize || pass == &clean_up;
        if (!is_list)
            passes[count++] = pass;
        if (count && (is_list || !list)) {
            ok = stil_run_passes(module, passes, count, &pipeline);
            count = 0;
        }
        if (ok && is_list) {
            ok = (pass == &optimize ? stil_optimize : stil_clean_up)(module, &pipeline);
            if (is_listed(o->print_after, pass->name))
                print_after(o, module, pass->name, true);
        }
    }
    free(passes);
    if (ok && o->explain_loops)
        explain_loops(module);
    if (o->time_passes)
        print_times(&w);
    return ok ? EXIT_DONE : show_diagnostics(module);
}

/* ---- The last two steps, which make machine code ---- */

typedef struct {
    const options *o;
    bool prints_all;
    const char *stage; /* of the last line */
} listing;

static bool is_wanted(const listing *l, const char *stage)
{
    return l->prints_all || is_listed(l->o->print_after, stage);
}

static void print_line(const stil_listed_line *line, void *user)
{
    listing *l = user;
    if (!is_wanted(l, line->stage))
        return;
    if (strcmp(line->stage, l->stage) != 0)
        fprintf(stderr, "# after %s\n", l->stage = line->stage);
    fprintf(stderr, "%s\n", line->text);
}

void print_machine_code(stil_module *module, const options *o, const stil_object_options *target,
                        bool is_made)
{
    listing l = {o, is_made && is_listed(o->print_after, "all"), ""};
    if (is_wanted(&l, stages[0]) || is_wanted(&l, stages[1]))
        stil_list_machine_code(module, target, print_line, &l);
}
