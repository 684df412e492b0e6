/* options.c - reads the command line with getopt_long, and prints the help.  One table describes
 * the options to both. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

enum { ANY_COMMAND = 2 * COMMAND_REDUCE - 1 };

typedef struct {
    const char *name;
    const char *value; /* what the help calls it; NULL for a flag */
    unsigned commands;
    size_t field; /* a string or a bool in `options` */
    const char *help;
} known_option;

static const known_option known_options[] = {
    {"-O", NULL, COMMAND_OPT | COMMAND_RUN, offsetof(options, optimize), "optimise"},
    {"-p", "PASS,...", COMMAND_OPT | COMMAND_RUN, offsetof(options, passes),
     "run these passes instead; `optimize` among them is -O"},
    {"--gradient", "NAME", COMMAND_OPT | COMMAND_RUN, offsetof(options, gradient),
     "add @NAME.gradient: the result, and its derivative by each float parameter"},
    {"--tangent", "NAME", COMMAND_OPT | COMMAND_RUN, offsetof(options, tangent),
     "add @NAME.tangent: the results, and their derivatives in one direction"},
    {"--locals", NULL, COMMAND_OPT | COMMAND_RUN | COMMAND_REDUCE, offsetof(options, locals),
     "read WebAssembly to locals form, not to SSA"},
    {"--verify-each", NULL, COMMAND_OPT | COMMAND_RUN, offsetof(options, verify_each),
     "verify after each pass, and name the one at fault"},
    {"--print-after", "PASS|all", COMMAND_OPT | COMMAND_RUN, offsetof(options, print_after),
     "print the module after a pass, or the machine code after select or allocate"},
    {"--explain-loops", NULL, COMMAND_OPT | COMMAND_RUN, offsetof(options, explain_loops),
     "with -O: say of each loop that it is vectorised, or why not"},
    {"--time-passes", NULL, COMMAND_OPT | COMMAND_RUN, offsetof(options, time_passes),
     "print each pass's time on standard error"},
    {"-j", "N", COMMAND_CHECK | COMMAND_OPT | COMMAND_RUN, offsetof(options, jobs),
     "work, and run what is [parallel], on N threads; the output is the same"},
    {"-o", "OUT", COMMAND_OPT | COMMAND_OPS | COMMAND_GEN | COMMAND_REDUCE,
     offsetof(options, output), "write to OUT, replacing it only on success"},
    {"--emit", "FORM", COMMAND_OPT, offsetof(options, emit),
     "text, object, c, c-header, c-helpers, llvm, wasm, dot or html; or as OUT ends"},
    {"--target", "NAME", COMMAND_OPT, offsetof(options, target),
     "the processor of an object or of LLVM IR: x86_64 or aarch64"},
    {"--cpu", "NAME|native", COMMAND_OPT | COMMAND_RUN, offsetof(options, cpu),
     "the model that machine code is for, such as x86-64-v3"},
    {"--positions", NULL, COMMAND_OPT | COMMAND_REDUCE, offsetof(options, positions),
     "keep source positions in the text, or as #line in C"},
    {"--stack-size", "BYTES", COMMAND_OPT, offsetof(options, stack_size),
     "the size of WebAssembly's stack; by default 1048576"},
    {"--show", "WHAT,...", COMMAND_OPT | COMMAND_RUN, offsetof(options, show),
     "in the text: uses, edges, types, positions, ids"},
    {"--color", "WHEN", ANY_COMMAND, offsetof(options, color),
     "auto (on a terminal), always or never"},
    {"--entry", "NAME", COMMAND_RUN, offsetof(options, entry),
     "the function to run: main, or the only one"},
    {"--engine", "NAME", COMMAND_RUN, offsetof(options, engine),
     "interpreter (the default), native or cc"},
    {"--debug-names", NULL, COMMAND_RUN, offsetof(options, debug_names),
     "tell perf and gdb of native code"},
    {"--count", NULL, COMMAND_RUN, offsetof(options, count),
     "print 'executed: N' on standard error"},
    {"--max-steps", "N", COMMAND_RUN, offsetof(options, max_steps),
     "trap after N steps, or in compiled code N laps"},
    {"--test", "COMMAND", COMMAND_REDUCE, offsetof(options, test),
     "reduce: what must go on failing; {} is the file"},
    {"--timeout", "SECONDS", COMMAND_REDUCE, offsetof(options, timeout),
     "reduce: the limit for each run of the command"},
    {"--load", "LIB.so", ANY_COMMAND, offsetof(options, plugins),
     "add a plug-in's ILs and passes; may be repeated"},
    {"--help", NULL, ANY_COMMAND, offsetof(options, help), "print this"},
    {"-h", NULL, ANY_COMMAND, offsetof(options, help), NULL},
    {"--version", NULL, ANY_COMMAND, offsetof(options, version), "print the version"},
};

static const char *const commands[] = {"check", "opt", "run", "ops", "rules", "gen", "reduce"};

void print_help(FILE *file, const stil_registry *registry)
{
    fputs("usage: stil check FILE                        read and verify; silent when all is well\n"
          "       stil opt   FILE [OPTIONS]              run passes, and write the result\n"
          "       stil run   FILE [OPTIONS] [-- ARG...]  run passes, run, and print the results\n"
          "       stil ops   [IL]                        the operator reference, as Markdown\n"
          "       stil rules [IL]                        look for counterexamples to rules and "
          "lowerings\n"
          "       stil gen   FILE.spec -o DIR            an operator library from a spec file\n"
          "       stil reduce FILE --test COMMAND        cut a module down while COMMAND fails\n"
          "\n"
          "FILE is .stil, .bril or .wasm, or - for standard input.  check, opt and run link "
          "several.\n"
          "\n"
          "options:\n",
          file);
    for (size_t i = 0; i < COUNT_OF(known_options); i++) {
        const known_option *o = &known_options[i];
        if (o->help)
            fprintf(file, "  %s %-*s %s%s\n", o->name, 22 - (int)strlen(o->name),
                    o->value ? o->value : "",
                    o->commands == COMMAND_OPT   ? "opt: "
                    : o->commands == COMMAND_RUN ? "run: "
                                                 : "",
                    o->help);
    }
    fputs("\npasses:\n", file);
    for (size_t i = 0; stil_registry_pass(registry, i); i++)
        fprintf(file, "  %-23s %s\n", stil_registry_pass(registry, i)->name,
                stil_registry_pass(registry, i)->summary ? stil_registry_pass(registry, i)->summary
                                                         : "");
    fputs("\nlists of passes: optimize, which is -O; and clean-up, its quick beginning\n", file);
    fputs("\nexit status: 0 done, 1 bad input, 2 bad usage, 3 the program trapped\n", file);
}

/* getopt_long returns a short option's letter, and for a long one this plus its index. */
enum { FIRST_LONG_CODE = 256, NUM_OPTIONS = COUNT_OF(known_options) };

static int code_of(int index)
{
    const char *name = known_options[index].name;
    return name[1] == '-' ? FIRST_LONG_CODE + index : name[1];
}

/* The table of options in the form that getopt_long takes. */
typedef struct {
    char letters[2 * NUM_OPTIONS + 3];
    struct option words[NUM_OPTIONS + 1];
} getopt_tables;

static getopt_tables describe_options(void)
{
    /* These two ask for operands in their order, and for no messages of getopt's own. */
    getopt_tables tables = {.letters = "-:"};
    char *letter = tables.letters + strlen(tables.letters);
    struct option *word = tables.words;
    for (int i = 0; i < NUM_OPTIONS; i++) {
        const known_option *known = &known_options[i];
        if (code_of(i) >= FIRST_LONG_CODE) {
            *word++ = (struct option){
                known->name + 2, known->value ? required_argument : no_argument, NULL, code_of(i)};
        } else {
            *letter++ = known->name[1];
            if (known->value)
                *letter++ = ':';
        }
    }
    return tables;
}

/* The index of the option that has this code, or -1.  An abbreviation is refused, because a later
 * option could make it mean something else. */
static int find_option(int code, const char *word)
{
    for (int i = 0; i < NUM_OPTIONS; i++)
        if (code == code_of(i) &&
            (code < FIRST_LONG_CODE || strcspn(word, "=") == strlen(known_options[i].name)))
            return i;
    return -1;
}

static int set_value(const known_option *known, const char *value, options *o)
{
    const char **first = (const char **)((char *)o + known->field), **place = first;
    while (first == o->plugins && *place && place < first + MAX_PLUGINS - 1)
        place++;
    if (*place)
        return complain(EXIT_BAD_USAGE, "%s is given %s", known->name,
                        place == first ? "twice" : "too often");
    *place = value;
    return value && *value ? EXIT_DONE
                           : complain(EXIT_BAD_USAGE, "%s needs a value: %s %s", known->name,
                                      known->name, known->value);
}

/* Takes the option for which getopt_long has returned `code`, and notes in `used` which it was.
 * `word` is the argument that it stands in. */
static int take_option(int code, const char *word, options *o, unsigned *used)
{
    const bool is_faulty = code == '?' || code == ':';
    const int index = find_option(is_faulty ? optopt : code, word);
    if (index < 0)
        return complain(EXIT_BAD_USAGE, "there is no option '%s'%s", word,
                        word[1] >= '0' && word[1] <= '9' ? "; a program's arguments go after '--'"
                                                         : "");
    const known_option *known = &known_options[index];
    *used |= 1U << index;
    if (known->value) {
        const bool has_equals = optarg == word + 2 && *optarg == '='; /* as in -j=4 */
        return set_value(known, is_faulty ? NULL : optarg + has_equals, o);
    }
    *(bool *)((char *)o + known->field) = true;
    return is_faulty ? complain(EXIT_BAD_USAGE, "%s takes no value", known->name) : EXIT_DONE;
}

static int take_word(const char *word, options *o, const char **name)
{
    /* Any other word after `run` is more likely to be an argument. */
    const bool is_file =
        (o->command & (COMMAND_CHECK | COMMAND_OPT | COMMAND_RUN)) &&
        (o->command != COMMAND_RUN || has_ending(word, ".stil") || has_ending(word, ".bril") ||
         strcmp(word, "-") == 0 || access(word, F_OK) == 0);
    for (size_t i = 0; is_file && o->operand && i < MAX_FILES - 1; i++) {
        if (!o->more_files[i]) {
            o->more_files[i] = word;
            return EXIT_DONE;
        }
    }
    if (o->command && o->operand)
        return complain(EXIT_BAD_USAGE, "did not expect '%s'%s", word,
                        o->command == COMMAND_RUN ? "; a program's arguments go after '--'" : "");
    if (o->command) {
        o->operand = word;
        return EXIT_DONE;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(word, commands[i]) == 0)
            o->command = (command)(1 << i);
    *name = word;
    return o->command ? EXIT_DONE : complain(EXIT_BAD_USAGE, "there is no command '%s'", word);
}

static int choose_threads(options *o)
{
    enum { MOST_THREADS = 256 };
    const char *text = o->jobs ? o->jobs : "1";
    unsigned long count = text[strspn(text, "0123456789")] ? 0 : strtoul(text, NULL, 10);
    if (count < 1 || count > MOST_THREADS)
        return complain(EXIT_BAD_USAGE, "-j takes a number from 1 to %d, not '%s'", MOST_THREADS,
                        text);
    o->threads = (unsigned)count;
    return EXIT_DONE;
}

/* Leaves `engine` NULL for the interpreter. */
static int choose_engine(options *o)
{
    if (o->engine && strcmp(o->engine, "interpreter") == 0)
        o->engine = NULL;
    if (o->engine && !is_listed("native,cc", o->engine))
        return complain(EXIT_BAD_USAGE,
                        "there is no engine called '%s'; there are interpreter, native and cc",
                        o->engine);
    if (o->engine && o->count)
        return complain(EXIT_BAD_USAGE, "only the interpreter can --count");
    if (o->debug_names && !is_listed(o->engine, "native"))
        return complain(EXIT_BAD_USAGE, "--debug-names needs --engine native");
    return EXIT_DONE;
}

int parse_options(int argc, char **argv, options *o)
{
    const char *name = NULL;
    unsigned used = 0;
    const getopt_tables tables = describe_options();
    while (optind < argc) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, tables.letters, tables.words, NULL);
        if (code == -1)
            break;
        int status = code == 1 ? take_word(word, o, &name) : take_option(code, word, o, &used);
        if (status != EXIT_DONE)
            return status;
    }
    o->args = argv + optind;
    o->num_args = argc - optind;
    choose_color(o->color);
    if (o->help || o->version)
        return EXIT_DONE;
    if (!o->command)
        return complain(EXIT_BAD_USAGE,
                        "expected a command: check, opt, run, ops, rules, gen or reduce");
    for (size_t i = 0; i < COUNT_OF(known_options); i++)
        if ((used >> i & 1) && !(known_options[i].commands & o->command))
            return complain(EXIT_BAD_USAGE, "'%s' does not take %s", name, known_options[i].name);
    if (o->num_args && o->command != COMMAND_RUN)
        return complain(EXIT_BAD_USAGE, "only 'run' takes arguments after '--'");
    if (!o->operand && !(o->command & (COMMAND_OPS | COMMAND_RULES)))
        return complain(EXIT_BAD_USAGE, "'%s' needs a file", name);
    if (o->command == COMMAND_GEN && !o->output)
        return complain(EXIT_BAD_USAGE, "'gen' needs a folder to write to: -o DIR");
    if (o->optimize && o->passes)
        return complain(EXIT_BAD_USAGE,
                        "give -O or -p, not both; in a list, -O is called optimize");
    return choose_threads(o) == EXIT_DONE && choose_engine(o) == EXIT_DONE ? choose_output(o)
                                                                           : EXIT_BAD_USAGE;
}
