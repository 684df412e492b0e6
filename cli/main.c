/* main.c - the `stil` command. */
#include <signal.h>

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
    stil_module *module = NULL;
    int status = check_pass_names(registry, o);
    if (status == EXIT_DONE)
        status = load_module(registry, o, &module);
    if (status == EXIT_DONE && o->command == COMMAND_RUN)
        status = run_module(registry, module, o);
    if (status == EXIT_DONE && o->command == COMMAND_OPT)
        status = optimize_and_emit(registry, module, o);
    stil_module_release(module);
    return status;
}

int main(int argc, char **argv)
{
    /* A file that grows past its limit is a failed write, to clean up after like any other. */
    signal(SIGXFSZ, SIG_IGN);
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
