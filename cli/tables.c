/* tables.c - `stil ops` and `stil rules`. */
#include "cli/cli.h"

enum { RULE_TRIALS = 2000 };

static int print_reference(const stil_il *il, bool is_first)
{
    output out;
    open_output(&out, NULL);
    fputs(is_first ? "" : "\n", out.file);
    return close_output(&out, stil_print_reference(out.file, il));
}

static int check_rules(const stil_il *il)
{
    stil_module *log = stil_check_rewrites(il, RULE_TRIALS, 1);
    int status = stil_ok(log) ? EXIT_DONE : show_diagnostics(log);
    stil_module_release(log);
    if (status != EXIT_DONE)
        return status;
    output out;
    open_output(&out, NULL);
    fprintf(out.file, "%s: no counterexample to %zu rule%s\n", il->name, il->num_rewrites,
            il->num_rewrites == 1 ? "" : "s");
    return close_output(&out, true);
}

static int describe_il(const stil_il *il, const options *o, bool is_first)
{
    return o->command == COMMAND_OPS ? print_reference(il, is_first) : check_rules(il);
}

int describe_ils(const stil_registry *registry, size_t first_loaded, const options *o)
{
    if (o->operand || !stil_registry_il(registry, first_loaded)) {
        const stil_il *il = stil_find_il(registry, o->operand ? o->operand : "base");
        return il ? describe_il(il, o, true)
                  : complain(EXIT_BAD_USAGE, "there is no IL called '%s'; a plug-in's needs --load",
                             o->operand);
    }
    int status = EXIT_DONE;
    for (size_t i = first_loaded; stil_registry_il(registry, i); i++)
        status |= describe_il(stil_registry_il(registry, i), o, i == first_loaded);
    return status;
}
