/* tables.c - `stil ops` and `stil rules`. */
#include "cli/cli.h"

enum { RULE_TRIALS = 2000 };

static int check_rules(FILE *file, const stil_il *il)
{
    stil_module *log = stil_check_rewrites(il, RULE_TRIALS, 1);
    int status = stil_ok(log) ? EXIT_DONE : show_diagnostics(log);
    stil_module_release(log);
    log = stil_check_lowerings(il, RULE_TRIALS, 1, NULL);
    if (!stil_ok(log))
        status = show_diagnostics(log);
    stil_module_release(log);
    bool has_bodies = false;
    for (size_t i = 0; i < il->num_ops; i++)
        for (unsigned k = 0; k < il->ops[i]->num_attrs; k++)
            has_bodies |= il->ops[i]->attrs[k].kind == STIL_ATTR_BODY;
    if (status == EXIT_DONE)
        fprintf(file, "%s: no counterexample to %zu rule%s%s\n", il->name, il->num_rewrites,
                il->num_rewrites == 1 ? "" : "s",
                has_bodies ? "; those with bodies are not run" : "");
    return status;
}

static bool print_reference(FILE *file, const stil_il *il)
{
    stil_module *log = stil_check_meanings(il);
    const bool written = log && stil_print_reference(file, il);
    if (written && !stil_ok(log))
        fputs(
            "\n## Meanings that are called\n\nUnless an expander lowers these operators, an engine "
            "calls their compiled meanings, and\nthe other targets need `--emit c-helpers`.\n\n",
            file);
    for (const stil_diagnostic *d = stil_first_diagnostic(log); written && d;
         d = stil_next_diagnostic(d))
        fprintf(file, "- %s.\n", d->message);
    stil_module_release(log);
    return written;
}

int describe_ils(const stil_registry *registry, size_t first_loaded, const options *o)
{
    const stil_il *loaded = o->operand ? NULL : stil_registry_il(registry, first_loaded);
    const stil_il *il = loaded ? loaded : stil_find_il(registry, o->operand ? o->operand : "base");
    if (!il)
        return complain(EXIT_BAD_USAGE, "there is no IL called '%s'; a plug-in's needs --load",
                        o->operand);
    output out;
    int status = open_output(&out, o->output);
    if (status != EXIT_DONE)
        return status;
    bool written = true;
    for (size_t i = first_loaded; il && written;
         il = loaded ? stil_registry_il(registry, ++i) : NULL) {
        if (o->command == COMMAND_RULES)
            status |= check_rules(out.file, il);
        else
            written =
                fputs(i > first_loaded ? "\n" : "", out.file) >= 0 && print_reference(out.file, il);
    }
    return status | close_output(&out, written);
}
