/* reduce.c - `stil reduce`: chooses the output, learns the failure to keep, and reports. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/reduce/reducer.h"

/* Without --timeout, a run may take this many times as long as the first, or the least time. */
enum { TIMEOUT_FACTOR = 10, LEAST_TIMEOUT = 1 };

/* The shell's own statuses. */
enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127 };

static int check_options(const options *o, double *timeout)
{
    if (!o->test)
        return complain(EXIT_BAD_USAGE, "'reduce' needs a command that fails: --test COMMAND");
    if (o->output && has_ending(o->output, ".bril"))
        return complain(EXIT_BAD_USAGE, "cannot write Bril; give -o a name that ends in .stil");
    char *end = NULL;
    *timeout = o->timeout ? strtod(o->timeout, &end) : 0;
    return !o->timeout || (!*end && isfinite(*timeout) && *timeout > 0)
               ? EXIT_DONE
               : complain(EXIT_BAD_USAGE, "--timeout: expected seconds above 0, found '%s'",
                          o->timeout);
}

/* The ending by which the command knows the kind of a file, or "". */
static const char *known_ending(const char *path)
{
    static const char *const endings[] = {".stil", ".bril", ".wasm"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (has_ending(path, endings[i]))
            return endings[i];
    return "";
}

/* `name` is room for the one that is made up if there is no -o. */
static int place_output(reducer *r, char *name, size_t room)
{
    const char *path = r->o->operand;
    struct stat input, existing;
    bool is_file = strcmp(path, "-") != 0 && stat(path, &input) == 0 && S_ISREG(input.st_mode);
    snprintf(name, room, "%.*s.reduced%s", (int)(strlen(path) - strlen(known_ending(path))), path,
             has_ending(path, ".wasm") ? ".wasm" : ".stil");
    r->output = r->o->output ? r->o->output : is_file ? name : "-";
    r->as_wasm = has_ending(r->output, ".wasm");
    r->saves_early = !is_stream(r->output);
    bool exists = stat(r->output, &existing) == 0;
    if (!r->o->output && is_file && exists && existing.st_dev == input.st_dev &&
        existing.st_ino == input.st_ino)
        return complain(EXIT_BAD_USAGE, "%s is the input; choose the output with -o", name);
    return EXIT_DONE;
}

typedef struct {
    char text[100];
} phrase;

static phrase describe(verdict v)
{
    phrase p;
    if (v.how == ENDED_BY_EXIT)
        snprintf(p.text, sizeof p.text, "exits with status %d", v.number);
    else if (v.how == ENDED_BY_SIGNAL)
        snprintf(p.text, sizeof p.text, "ends by signal %d (%s)", v.number, strsignal(v.number));
    else
        snprintf(p.text, sizeof p.text, "runs for more than %.3g s", v.seconds);
    return p;
}

/* The command is given a copy, since it might write to its file. */
static int learn_failure(reducer *r, const input_file *in)
{
    char name[sizeof "original.stil"];
    snprintf(name, sizeof name, "original%s", known_ending(in->name));
    int status = run_test(&r->tester, &(input_file){name, in->text, in->length}, &r->wanted);
    if (status != EXIT_DONE || is_stopped(&r->tester))
        return status;
    int code = r->wanted.how == ENDED_BY_EXIT ? r->wanted.number : -1;
    if (code == 0)
        return complain(EXIT_BAD_INPUT,
                        "the command succeeds on %s, so there is no failure to keep", in->name);
    if (code == CANNOT_EXECUTE || code == NOT_FOUND)
        return complain(EXIT_BAD_INPUT, "the shell could not run the command (status %d)", code);
    if (!r->o->timeout)
        r->tester.timeout = fmax(TIMEOUT_FACTOR * r->wanted.seconds, LEAST_TIMEOUT);
    fprintf(stderr, "run 1: the command %s; each run may take %.3g s\n", describe(r->wanted).text,
            r->tester.timeout);
    return EXIT_DONE;
}

/* Comments, spellings and Bril's own form are lost in writing, and the failure may go with them. */
static int confirm_failure(reducer *r, const input_file *in)
{
    verdict found;
    int status = run_test(&r->tester, &r->best.file, &found);
    if (status != EXIT_DONE || is_stopped(&r->tester) || is_wanted(r, found))
        return status;
    return complain(EXIT_BAD_INPUT,
                    "the command %s on %s, but %s on the same module as stil writes it, in %s",
                    describe(r->wanted).text, in->name, describe(found).text,
                    r->as_wasm ? "WebAssembly" : "the text form");
}

static int cut_down(reducer *r, const input_file *in)
{
    int status = learn_failure(r, in);
    if (status == EXIT_DONE && !is_stopped(&r->tester))
        status = confirm_failure(r, in);
    if (status != EXIT_DONE || is_stopped(&r->tester))
        return status;
    size_t lines = r->best.lines;
    if (r->saves_early)
        status = save_best(r);
    if (status == EXIT_DONE)
        status = search(r);
    if (status == EXIT_DONE && !r->saves_early)
        status = save_best(r);
    if (status != EXIT_DONE)
        return status;
    fprintf(stderr, "%s after %u runs: %zu of %zu lines are left, in %s\n",
            is_stopped(&r->tester) ? "stopped" : "done", r->tester.runs, r->best.lines, lines,
            strcmp(r->output, "-") == 0 ? "standard output" : r->output);
    if (r->best.lines == 1)
        give_warning("the command fails on an empty module too", "it may not be the right test");
    return EXIT_DONE;
}

static int take_original(reducer *r, const input_file *in)
{
    stil_module *module = NULL;
    int status = read_module(r->registry, in, r->o, &module);
    if (status == EXIT_DONE && !make_candidate(r, module, &r->best))
        status = stil_ok(module) ? complain(EXIT_BAD_INPUT,
                                            "%s does not read back once it is written", in->name)
                                 : show_diagnostics(module);
    stil_module_release(module);
    return status;
}

int reduce(const stil_registry *registry, const options *o)
{
    reducer r = {.registry = registry, .o = o};
    input_file in = {0};
    char name[PATH_MAX + sizeof ".reduced.stil"];
    double timeout = 0;
    int status = check_options(o, &timeout);
    if (status == EXIT_DONE)
        status = read_input(o->operand, &in);
    if (status == EXIT_DONE)
        status = place_output(&r, name, sizeof name);
    if (status == EXIT_DONE)
        status = take_original(&r, &in);
    if (status == EXIT_DONE)
        status = open_tester(&r.tester, o->test, timeout);
    if (status == EXIT_DONE) {
        status = cut_down(&r, &in);
        close_tester(&r.tester);
    }
    release_candidate(&r.best);
    free(r.refused);
    free(in.text);
    return status;
}
