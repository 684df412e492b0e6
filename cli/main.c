/* main.c - the `stil` command. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"

static int print_about(const stil_registry *registry, const options *o)
{
    output out;
    open_output(&out, NULL);
    if (o->help)
        print_help(out.file, registry);
    else
        fprintf(out.file, "stil %s\n", stil_version());
    return close_output(&out, true);
}

static int run_command(stil_registry *registry, const options *o)
{
    size_t num_stock = 0;
    while (stil_registry_il(registry, num_stock))
        num_stock++;
    for (const char *const *path = o->plugins; *path; path++)
        if (load_plugin(registry, *path) != EXIT_DONE)
            return EXIT_BAD_INPUT;
    if (o->help || o->version)
        return print_about(registry, o);
    if (o->command & (COMMAND_OPS | COMMAND_RULES))
        return describe_ils(registry, num_stock, o);
    if (o->command == COMMAND_GEN)
        return generate(registry, o);
    if (o->command == COMMAND_REDUCE)
        return reduce(registry, o);
    stil_module *module = NULL;
    input_file in = {0};
    int status = check_pass_names(registry, o);
    if (status == EXIT_DONE && (status = read_input(o->operand, &in)) == EXIT_DONE)
        status = read_module(registry, &in, o, &module);
    if (status == EXIT_DONE && (status = link_files(registry, o, &module)) == EXIT_DONE)
        status = declare_derivatives(module, o);
    if (!may_be_written_back(&in, o) || o->gradient || o->tangent) {
        free(in.text);
        in = (input_file){0};
    }
    if (status == EXIT_DONE && (o->command == COMMAND_CHECK || o->verify_each) &&
        !stil_verify(module))
        status = show_diagnostics(module);
    if (status == EXIT_DONE && o->command == COMMAND_RUN)
        status = run_module(registry, module, o);
    if (status == EXIT_DONE && o->command == COMMAND_OPT &&
        (status = define_derivatives(module)) == EXIT_DONE)
        status = optimize_and_emit(registry, module, &in, o);
    free(in.text);
    stil_module_release(module);
    return status;
}

/* If one is closed, the next file to be opened would take its number, and with it the messages.
 * What stands in for it is opened the wrong way, so that using it still fails. */
static void hold_standard_files(void)
{
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        if (fcntl(number, F_GETFD) < 0)
            open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
    handle_signals();
    hold_standard_files();
    options o = {0};
    int status = parse_options(argc, argv, &o);
    if (status != EXIT_DONE)
        return status;
    stil_registry *registry = stil_new_registry();
    status = stil_register_stock(registry) ? run_command(registry, &o)
                                           : complain(EXIT_BAD_INPUT, "out of memory");
    stil_registry_release(registry);
    return status;
}
