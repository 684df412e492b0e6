/* options.c - a compiled program's command line: its inputs, its outputs and the usual options.
 *
 * An option may have one dash or two.  It takes as many words as it has numbers, whatever they look
 * like, and if it is repeated the last counts.
 */
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "world.h"

run_options options;

typedef struct {
    const char *name, *long_name; /* the second may be NULL */
    const char *output;           /* NULL, or the output whose name may follow those */
    const char *help, *takes, *fallback;
    scalar scalar;
    int count; /* 0 for a flag */
    void *values;
    bool is_input, is_given;
} option;

/* The inputs come first, so that they may have any name. */
static pile known;
static const char *command;
static bool wants_help;

static option *option_at(size_t index)
{
    return index < known.size / sizeof(option) ? (option *)known.bytes + index : NULL;
}

void *given_input(int64_t index)
{
    const option *o = option_at((size_t)index);
    return o->is_given ? o->values : NULL;
}

static void add_option(option o)
{
    *(option *)add_to_pile(&known, sizeof o) = o;
}

static void list_options(const program_desc *program)
{
    for (const input_desc *in = program->inputs; in < program->inputs + program->num_inputs; in++)
        add_option((option){in->name, NULL, NULL, in->help, in->type, in->fallback, in->scalar,
                            in->count, allocated(calloc((size_t)in->count, sizeof(double))), true,
                            false});
    options.output_paths = allocated(calloc((size_t)program->num_outputs + 1, sizeof(char *)));
    options.snapshot_prefixes = allocated(calloc((size_t)program->num_outputs + 1, sizeof(char *)));
    for (int i = 0; i < program->num_outputs; i++) {
        const output_desc *out = &program->outputs[i];
        add_option((option){"o", "output", out->name,
                            out->is_dynamic ? "how the names of this output's two files begin"
                                            : "the file for this output",
                            "name", .scalar = SCALAR_TEXT, 1, &options.output_paths[i]});
        add_option((option){"sp", "snapshot-prefix", out->name,
                            "how the names of its snapshots begin", "name", .scalar = SCALAR_TEXT,
                            1, &options.snapshot_prefixes[i]});
    }
    const option usual[] = {
        {"s", "snapshot", NULL, "write a snapshot after every so many steps", "int",
         .scalar = SCALAR_I64, 1, &options.snapshot_period},
        {"l", "limit", NULL, "stop after so many steps", "int", .scalar = SCALAR_I64, 1,
         &options.step_limit},
        {"n", "nworkers", NULL, "use so many threads", "int", .scalar = SCALAR_I64, 1,
         &options.threads},
        {"print", NULL, NULL, "print to this file", "name", .scalar = SCALAR_TEXT, 1,
         &options.print_path},
        {"v", "verbose", NULL, "say how the run went", .values = &options.is_verbose},
        {"t", "timing", NULL, "print how many seconds the steps took",
         .values = &options.shows_time},
        {"h", "help", NULL, "print this list", .values = &wants_help}};
    memcpy(add_to_pile(&known, sizeof usual), usual, sizeof usual);
}

static _Noreturn void print_help(void)
{
    printf("usage: %s [OPTION...]\n", command);
    for (const option *o = option_at(0), *end = o + known.size / sizeof *o; o < end; o++) {
        const char *dash = o->output && options.program->num_outputs > 1 ? "-" : "";
        int width = printf("  -%s%s%s", o->name, dash, *dash ? o->output : "");
        width +=
            o->long_name ? printf(", --%s%s%s", o->long_name, dash, *dash ? o->output : "") : 0;
        width += o->takes ? printf(" <%s>", o->takes) : 0;
        printf("%*s%s%s", width < 32 ? 34 - width : 2, "", o->help ? o->help : "",
               o->help && o->is_input ? "; " : "");
        printf("%s%s\n",
               !o->is_input  ? ""
               : o->fallback ? "by default "
                             : "required",
               o->fallback ? o->fallback : "");
    }
    exit(0);
}

__attribute__((format(printf, 1, 2))) static _Noreturn void refuse(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, args);
    fprintf(stderr, "\n%s --help lists the options\n", command);
    va_end(args);
    exit(2);
}

/* Whether the word is the name, or for an output NAME-OUTPUT.  A lone output needs no ending. */
static bool is_spelled(const char *word, size_t length, const char *name, const char *output)
{
    const size_t stem = name ? strlen(name) : 0;
    if (!name || length < stem || strncmp(word, name, stem) != 0)
        return false;
    if (length == stem)
        return !output || options.program->num_outputs == 1;
    return output && word[stem] == '-' && length == stem + 1 + strlen(output) &&
           strncmp(word + stem + 1, output, strlen(output)) == 0;
}

static option *find_option(const char *argument)
{
    const size_t dashes = strspn(argument, "-"), length = strcspn(argument + dashes, "=");
    option *o;
    for (size_t i = 0; (dashes == 1 || dashes == 2) && (o = option_at(i)); i++)
        if (is_spelled(argument + dashes, length, o->name, o->output) ||
            is_spelled(argument + dashes, length, o->long_name, o->output))
            return o;
    refuse("%s is not an option", argument);
}

static bool read_truth(const char *word, bool *truth)
{
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "off", "on"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        *truth = i % 2;
        if (strcasecmp(word, words[i]) == 0)
            return true;
    }
    return false;
}

static bool read_value(const option *o, int index, const char *word)
{
    char *end = NULL;
    errno = 0;
    if (o->scalar == SCALAR_TEXT)
        return (((const char **)o->values)[index] = word);
    if (o->scalar == SCALAR_BOOL)
        return read_truth(word, (bool *)o->values + index);
    if (o->scalar == SCALAR_F32 || o->scalar == SCALAR_F64) {
        const double real = o->scalar == SCALAR_F32
                                ? (((float *)o->values)[index] = strtof(word, &end))
                                : (((double *)o->values)[index] = strtod(word, &end));
        return end != word && !*end && !(errno && isinf(real));
    }
    const int64_t number = strtoll(word, &end, 10);
    const int64_t kept = o->scalar == SCALAR_I32 ? (((int32_t *)o->values)[index] = (int32_t)number)
                                                 : (((int64_t *)o->values)[index] = number);
    return end != word && !*end && !errno && kept == number && (o->is_input || number >= 0);
}

/* Returns the first argument that it has not taken. */
static char **read_option(char **next)
{
    static const char *const nouns[] = {"true or false", "an int", "an int", "a real", "a real"};
    const char *argument = *next++, *attached = strchr(argument, '=');
    option *o = find_option(argument);
    if (!o->count && attached)
        refuse("-%s takes no value", o->name);
    if (!o->count)
        *(bool *)o->values = true;
    for (int i = 0; i < o->count; i++) {
        const char *word = attached && i == 0 ? attached + 1 : *next++;
        if (!word)
            refuse("-%s takes %d value%s", o->name, o->count, o->count == 1 ? "" : "s");
        if (!read_value(o, i, word))
            refuse("-%s: expected %s%s, but found \"%s\"", o->name, nouns[o->scalar],
                   o->is_input ? "" : " from 0 up", word);
    }
    o->is_given = true;
    return next;
}

int read_options(const program_desc *program, int argc, char **argv)
{
    command = argc ? argv[0] : "program";
    options = (run_options){program, .threads = program->is_single_thread};
    list_options(program);
    for (char **next = argv + (argc > 0); *next && !wants_help;)
        next = read_option(next);
    if (wants_help)
        print_help();
    for (int i = 0; i < program->num_inputs; i++)
        if (!program->inputs[i].fallback && !given_input(i))
            refuse("the input -%s <%s> must be given", program->inputs[i].name,
                   program->inputs[i].type);
    return options.threads < INT16_MAX ? (int)options.threads : INT16_MAX;
}
