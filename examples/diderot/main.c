/* main.c - diderotc: the command line, and the way down from a program's text to running code. */
#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "high/services.h"
#include "outputs.h"
#include "runtime/files.h"

static const char usage[] =
    "usage: diderotc [OPTION...] NAME.diderot\n"
    "  --exec               leave the program NAME in this folder\n"
    "  --run                run it at once; its own options follow `--`\n"
    "  --emit c             write it as C\n"
    "  --emit LEVEL         write its IL at the level high, mid or low\n"
    "  --html FILE          write a page that shows every pass of every level\n"
    "  -o, --output FILE    put the program, the C or the IL there\n"
    "  --double             make reals doubles, not floats\n"
    "  --long-int           give ints 64 bits, not 32\n"
    "  -CNAME=VALUE         set a constant of the program\n"
    "  --target sequential  let the program use one thread by default, not all\n"
    "  --verbose            say how long --run takes to compile it\n"
    "  --snapshot           does nothing, since every program can take snapshots\n"
    "With none of the first five, it only checks the program.\n";

enum { MOST_BYTES = 4 << 20 };

typedef struct {
    compile_job job;
    bool makes_program, runs, is_single_thread, is_verbose;
    double start;
    const char *emitted, *html, *output;
    char **arguments; /* for the program, after its name */
    int num_arguments;
} request;

static _Noreturn void refuse(const char *reason)
{
    fprintf(stderr, "%s%s%s%s", *reason ? "error: " : "", reason, *reason ? "\n" : "", usage);
    exit(2);
}

static bool is_one_of(const char *word, const char *words)
{
    const char *at = *word ? strstr(words, word) : NULL;
    return at && at[-1] == ' ' && at[strlen(word)] == ' ';
}

static request read_request(int argc, char **argv)
{
    static const struct option known[] = {{"exec", no_argument, NULL, 'x'},
                                          {"run", no_argument, NULL, 'r'},
                                          {"emit", required_argument, NULL, 'e'},
                                          {"html", required_argument, NULL, 'p'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"double", no_argument, NULL, 'd'},
                                          {"long-int", no_argument, NULL, 'l'},
                                          {"target", required_argument, NULL, 't'},
                                          {"snapshot", no_argument, NULL, 's'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"version", no_argument, NULL, 'v'},
                                          {"verbose", no_argument, NULL, 'V'},
                                          {0}};
    request r = {.start = seconds_now(),
                 .job.constants = allocated(calloc((size_t)argc + 1, sizeof(char *)))};
    /* With the leading "-", an argument that is no option comes in its turn, as the code 1. */
    for (int code; (code = getopt_long(argc, argv, "-o:C:h", known, NULL)) != -1;) {
        if (code == 'h' || code == 'v') {
            fputs(code == 'h' ? usage : "diderotc, with stil " STIL_VERSION "\n", stdout);
            exit(0);
        }
        if (code == '?' || (code == 1 && r.job.file))
            refuse(code == 1 ? "there can be only one program, and its options follow `--`" : "");
        if (code == 'e' && !is_one_of(optarg, " c high mid low "))
            refuse("--emit takes c, high, mid or low");
        if (code == 't' && !is_one_of(optarg, " sequential parallel pthread "))
            refuse("--target takes sequential or parallel");
        if (code == 'C')
            r.job.constants[r.job.num_constants++] = optarg;
        r.job.file = code == 1 ? optarg : r.job.file;
        r.emitted = code == 'e' ? optarg : r.emitted;
        r.html = code == 'p' ? optarg : r.html;
        r.output = code == 'o' ? optarg : r.output;
        r.is_single_thread = code == 't' ? strcmp(optarg, "sequential") == 0 : r.is_single_thread;
        r.makes_program |= code == 'x';
        r.runs |= code == 'r';
        r.is_verbose |= code == 'V';
        r.job.has_doubles |= code == 'd';
        r.job.has_long_ints |= code == 'l';
    }
    r.arguments = argv + optind - 1;
    r.num_arguments = argc - optind + 1;
    if (!r.job.file)
        refuse("name a program");
    if (r.makes_program + r.runs + (r.emitted != NULL) > 1)
        refuse("choose one of --exec, --run and --emit");
    if (r.runs ? r.output != NULL : r.num_arguments > 1)
        refuse("a program's own options go with --run, and follow `--`");
    return r;
}

/* ---- Compiling ---- */

/* `high` has fields.  Its rules leave `mid`, which has only voxels and weights, and that lowers to
 * `low`, which is stil's `base`. */
static bool compile(stil_module *m, const request *r, stil_view *view)
{
    const stil_pipeline_options watched = {.observe = view ? stil_view_observe : NULL,
                                           .user = view};
    const char *last = r->emitted ? r->emitted : "";
    stil_view_add(view, m, "high");
    if (strcmp(last, "high") == 0 || !stil_clean_up(m, &watched))
        return stil_verify(m);
    stil_view_add(view, m, "mid");
    if (strcmp(last, "mid") == 0 || !stil_lower(m))
        return stil_ok(m);
    stil_view_add(view, m, "low");
    const stil_object_options this_machine = {.cpu = "native"};
    if (strcmp(last, "c") != 0)
        stil_set_target(m, &this_machine);
    if (stil_optimize(m, &watched) && view)
        stil_list_machine_code(m, &this_machine, stil_view_add_line, view);
    return stil_ok(m);
}

static void run_guarded(void *code)
{
#define FUNC(type, name) (type) stil_code_func(code, name)
    run_program(&(program_code){
        FUNC(void (*)(void), "set_up"), FUNC(void (*)(void), "global_start"),
        FUNC(void (*)(void), "global_update"), FUNC(method *, "initialize_strand"),
        FUNC(method *, "start_strand"), FUNC(method *, "update_strand"),
        FUNC(method *, "stabilize_strand"), FUNC(void (*)(int64_t), "share_tasks")});
#undef FUNC
}

static bool run(stil_module *m, const request *r, size_t threads)
{
    stil_code *code = compile_with_services(m, threads);
    if (r->is_verbose)
        fprintf(stderr, "compiled in %.6f seconds\n", seconds_now() - r->start);
    stil_trap_info trap;
    const bool has_trapped = code && stil_guard(run_guarded, code, &trap);
    if (has_trapped) {
        abandon_run();
        stil_print_error(stderr, trap.position,
                         trap.code == TRAP_BAD_INDEX ? BAD_INDEX_MESSAGE : trap.message, 0);
    }
    stil_code_release(code);
    return code && !has_trapped;
}

/* ---- Writing ---- */

static const char *spare_source(const request *r, const char *path)
{
    struct stat program, output;
    if (path && stat(r->job.file, &program) == 0 && stat(path, &output) == 0 &&
        S_ISREG(output.st_mode) && program.st_dev == output.st_dev &&
        program.st_ino == output.st_ino)
        give_up("%s is the program's source; name another file with -o", path);
    return path;
}

/* The source's name, without its folder and its ending. */
static const char *program_name(source *s, const request *r)
{
    const char *base = strrchr(r->job.file, '/') ? strrchr(r->job.file, '/') + 1 : r->job.file;
    const char *dot = strrchr(base, '.');
    return formatted(s, "%.*s", (int)(dot && dot > base ? (size_t)(dot - base) : strlen(base)),
                     base);
}

static bool emit(stil_module *m, const request *r, const program_desc *description)
{
    new_file out = begin_file(spare_source(r, r->output));
    return end_file(&out, strcmp(r->emitted, "c") == 0 ? write_c(out.stream, m, description)
                                                       : stil_print(out.stream, m, 0));
}

/* `command` has the options that led to the request. */
static bool fulfil(const request *r, char **command, size_t num_words)
{
    source s = {.module = stil_new_module(high_il(), NULL)};
    program_desc description = {.is_single_thread = r->is_single_thread};
    stil_view *view = r->html ? stil_new_view(r->job.file) : NULL;
    bool is_good = translate_program(&s, &r->job, &description);
    const int threads =
        is_good && r->runs ? read_options(&description, r->num_arguments, r->arguments) : 0;
    is_good = is_good && compile(s.module, r, view);
    if (is_good && view) {
        new_file page = begin_file(spare_source(r, r->html));
        is_good = end_file(&page, stil_print_html(page.stream, view));
    }
    stil_view_release(view);
    if (is_good && r->emitted)
        is_good = emit(s.module, r, &description);
    if (is_good && r->makes_program)
        is_good = write_program(spare_source(r, r->output ? r->output : program_name(&s, r)),
                                command, num_words, r->job.text);
    if (is_good && r->runs)
        is_good = run(s.module, r, (size_t)threads);
    stil_print_diagnostics(stderr, s.module, 0);
    stil_module_release(s.module);
    release_source(&s);
    return is_good;
}

int main(int argc, char **argv)
{
    char **carried = carried_strings(), *text = NULL;
    request r;
    if (carried) {
        int count = 0;
        while (carried[count + 1])
            count++;
        r = read_request(count, carried);
        r = (request){r.job, .runs = true, r.is_single_thread, .arguments = argv, argc};
        r.job.length = strlen(r.job.text = carried[count]);
    } else {
        r = read_request(argc, argv);
        r.job.text = text = read_file(r.job.file, &r.job.length, MOST_BYTES);
        r.arguments[0] = r.runs ? (char *)r.job.file : r.arguments[0];
    }
    const bool is_good = fulfil(&r, argv, (size_t)argc);
    free(r.job.constants);
    free(text);
    free(carried);
    return !is_good;
}
