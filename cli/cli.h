/* cli.h - the parts of the `stil` command. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

#include <stil/stil.h>

enum { EXIT_DONE, EXIT_BAD_INPUT, EXIT_BAD_USAGE, EXIT_TRAPPED };

typedef enum {
    COMMAND_CHECK = 1,
    COMMAND_OPT = 2,
    COMMAND_RUN = 4,
    COMMAND_OPS = 8,
    COMMAND_RULES = 16,
    COMMAND_GEN = 32,
    COMMAND_REDUCE = 64
} command;

enum { MAX_PLUGINS = 64, MAX_FILES = 256 };

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct {
    command command;
    const char *operand;               /* the file, or the IL */
    const char *more_files[MAX_FILES]; /* to link with it; they end in NULL */
    const char *gradient, *tangent;
    const char *output, *emit, *entry, *max_steps, *passes, *print_after, *show, *color, *jobs;
    unsigned threads;
    unsigned flags; /* for printing */
    bool optimize, verify_each, time_passes, positions, locals, count, debug_names, help, version;
    bool explain_loops;
    const char *plugins[MAX_PLUGINS + 1]; /* they end in NULL */
    const char *test, *timeout, *stack_size, *engine, *target, *cpu;
    char **args; /* those after "--" */
    int num_args;
} options;

/* options.c */
int parse_options(int argc, char **argv, options *o);
void print_help(FILE *file, const stil_registry *registry);

/* loops.c.  The first tells the passes the target, if the options name it or ask about loops. */
bool prepare_for_vectors(stil_module *module, const options *o);
void explain_loops(stil_module *module);

/* messages.c.  These print an error, and return `status`. */
int complain(int status, const char *format, ...) STIL_PRINTF(2, 3);
int show_diagnostics(const stil_module *module);

/* Returns EXIT_TRAPPED. */
int report_trap(const char *message, stil_pos position);

/* `detail` may come from the input. */
void give_warning(const char *message, const char *detail);

/* STIL_PRINT_COLOR or 0, as --color says, or else the file and NO_COLOR. */
unsigned color_for(FILE *file);
void choose_color(const char *when);

/* files.c */
typedef struct {
    const char *name;
    char *text; /* with a NUL after it, for the caller to free */
    size_t length;
} input_file;

/* A `path` that is "-" is standard input. */
int read_input(const char *path, input_file *in);
bool has_ending(const char *path, const char *ending);

/* The caller releases the module, even after a failure. */
int read_module(const stil_registry *registry, const input_file *in, const options *o,
                stil_module **module);

/* Links the other files of the options into the module. */
int link_files(const stil_registry *registry, const options *o, stil_module **module);

/* derivatives.c */
int declare_derivatives(stil_module *module, const options *o);
/* The one that --tangent, or else --gradient, has declared. */
stil_func *named_derivative(stil_module *module, const options *o);
bool is_derivative(const stil_func *f); /* that has yet to be defined */
int define_derivatives(stil_module *module);

/* output.c.  Its users write to `file`, and leave the rest alone. */
typedef struct {
    FILE *file;
    const char *path;
    char *draft;
    size_t size, room;
    int folder; /* open; both names are in it */
    char name[NAME_MAX + 1], temporary[48];
    int old; /* the file that is there already, or -1 */
    struct stat was;
    bool is_file;      /* and so `file` writes to the draft */
    bool has_reserved; /* room in the old file, to give back after a failure */
} output;

/* A `path` that is NULL or "-" is standard output.  `out` must not move while it is open. */
int open_output(output *out, const char *path);
int close_output(output *out, bool complete);
void abandon_output(output *out);

/* Changes no file unless there is room for all. */
int close_outputs(output *outs, size_t count);

/* Whether a second output to the path would follow the first, and not replace it. */
bool is_stream(const char *path);

/* signals.c */
void handle_signals(void);

/* Those that ask the program to stop, less any that it was started to ignore. */
void get_stop_signals(sigset_t *set);

/* passes.c */
int check_pass_names(const stil_registry *registry, const options *o);
bool is_listed(const char *list, const char *name);

/* `view` may be NULL. */
int run_passes(const stil_registry *registry, stil_module *module, const options *o,
               stil_view *view);

/* Does what --print-after asks of the machine code.  `is_made` is whether that is the output. */
void print_machine_code(stil_module *module, const options *o, const stil_object_options *target,
                        bool is_made);

/* emit.c */
int choose_output(options *o);

/* Whether the output is to be the input itself, should that be the smaller.  If not, `in` is empty.
 */
bool may_be_written_back(const input_file *in, const options *o);
bool emits_wasm(const options *o);
int optimize_and_emit(const stil_registry *registry, stil_module *module, const input_file *in,
                      const options *o);

/* plugins.c, tables.c and gen.c */
int load_plugin(stil_registry *registry, const char *path);
int describe_ils(const stil_registry *registry, size_t first_loaded, const options *o);
int generate(const stil_registry *registry, const options *o);

/* reduce/ */
int reduce(const stil_registry *registry, const options *o);

/* imports.c: for the interpreter, and for an engine. */
enum { NUM_OFFERED = 4 };
void bind_imports(stil_module *module, stil_context *context);
size_t list_imports(stil_module *module, stil_import imports[NUM_OFFERED]);

/* engines.c.  The `bytes` of results last as long as the code. */
int add_caller_of(stil_module *module, stil_func *entry, const stil_value *args);
int compile_caller(stil_module *module, const options *o, uint64_t max_laps, stil_code **code);
stil_status run_entry(stil_code *code, const stil_func *entry, stil_value *results,
                      stil_trap_info *trap);

/* By the engine of the options, which may be the interpreter. */
int compile_for_engine(stil_module *module, const options *o, uint64_t max_laps,
                       const stil_import *imports, size_t num_imports, stil_code **code);

/* wasm/command.c */
bool is_wasi_command(const stil_module *module, const options *o);
int run_wasi_command(const stil_registry *registry, stil_module *module, const options *o,
                     uint64_t max_laps);

/* wasm/entry.c.  If the function is one of WebAssembly that needs more than numbers, such as a
 * memory, this gives the one to call instead, once the module has been lowered.  Otherwise NULL. */
stil_func *entry_of_instance(stil_module *module, stil_func *entry);

/* run.c */
int run_module(const stil_registry *registry, stil_module *module, const options *o);

#endif
