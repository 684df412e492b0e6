/* loops.c - the target that loops are vectorised for, and --explain-loops. */
#include "cli/cli.h"

bool prepare_for_vectors(stil_module *module, const options *o)
{
    if (o->explain_loops)
        stil_annotate(module, "explain_loops", "");
    if (!o->cpu && (!o->explain_loops || stil_annotation(module, "vectors")))
        return true;
    if (!o->cpu && emits_wasm(o)) {
        stil_annotate(module, "vectors", "wasm");
        return true;
    }
    const char *cpu = o->cpu ? o->cpu : o->command == COMMAND_RUN ? "native" : NULL;
    return stil_set_target(module, &(stil_object_options){o->target, .cpu = cpu});
}

static bool is_same_place(stil_pos a, stil_pos b)
{
    return a.line && a.source == b.source && a.line == b.line && a.column == b.column;
}

/* A loop that is vectorised becomes several in a row, of which the first has the most lanes. */
static void explain_loops_of(const stil_func *f)
{
    stil_pos last = {0};
    for (stil_walk w = stil_walk_from(stil_body(f)); w.stmt; stil_walk_next(&w)) {
        if (w.leaving || stil_stmt_kind_of(w.stmt) != STIL_STMT_WHILE)
            continue;
        const char *lanes = stil_annotation(w.stmt, "vectorized"),
                   *why_not_yet = stil_annotation(w.stmt, "not_yet_vectorized"),
                   *why = why_not_yet ? why_not_yet : stil_annotation(w.stmt, "not_vectorized");
        char message[400];
        if (lanes)
            snprintf(message, sizeof message, "this loop is vectorised, in %s lanes", lanes);
        else if (why)
            snprintf(message, sizeof message, "this loop is %s %s",
                     why_not_yet ? "decided after lowering; so far," : "not vectorised:", why);
        if (lanes ? !is_same_place(stil_position(w.stmt), last) : why != NULL)
            stil_print_note(stderr, stil_position(w.stmt), message, color_for(stderr));
        last = lanes ? stil_position(w.stmt) : last;
        stil_annotate(w.stmt, "not_vectorized", NULL);
        stil_annotate(w.stmt, "not_yet_vectorized", NULL);
    }
}

void explain_loops(stil_module *module)
{
    const stil_il *il = stil_module_il(module);
    if (stil_find_op(il, "gather") < 0)
        give_warning("loops are vectorised only in `base`; try -p lower,optimize on this IL",
                     il->name);
    for (const stil_func *f = stil_first_func(module); f; f = stil_next_func(f))
        explain_loops_of(f);
    stil_annotate(module, "explain_loops", NULL);
}
