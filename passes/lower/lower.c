/* lower.c - translating a module, and the passes that follow an IL's chain. */
#include "passes/lower/lower.h"

#include <stil/pass.h>

#include "il/history/history.h"
#include "il/module/module.h"
#include "il/module/symbol.h"
#include "il/verify/verify.h"
#include "passes/lower/lane_loops.h"
#include "passes/lower/lowerer.h"
#include "passes/stock.h"

/* Gives the target of `l` the diagnostics of its source. */
static void pass_diagnostics_on(lowerer *l)
{
    for (const stil_diagnostic *d = stil_first_diagnostic(l->from); d;
         d = stil_next_diagnostic(d)) {
        l->position = lower_position(l, d->position);
        if (d->func && !d->position.line)
            refuse(l, "in @%s: %s", d->func->symbol.notes.name, d->message);
        else
            refuse(l, "%s", d->message);
        if (d->note)
            stil_note(l->to, lower_position(l, d->note_position), "%s", d->note);
    }
}

void open_lowerer(lowerer *l, stil_module *from, stil_module *to, const stil_lowering *lowering,
                  translation_goal goal)
{
    static const stil_lowering by_tables;
    *l = (lowerer){from, to, lowering ? lowering : &by_tables, goal, .heap = &to->heap};
    l->state = heap_zeroed(l->heap, l->lowering->state_size, 1);
    l->opcodes = heap_zeroed(l->heap, from->il->num_ops, sizeof *l->opcodes);
    l->symbols = heap_zeroed(l->heap, from->num_symbols, sizeof *l->symbols);
    l->outer_twins = heap_zeroed(l->heap, from->num_symbols, sizeof(stil_func *));
}

void close_lowerer(lowerer *l)
{
    if (l->from != l->to)
        pass_diagnostics_on(l);
    heap_free(l->heap, l->state);
    heap_free(l->heap, l->opcodes);
    heap_free(l->heap, l->symbols);
    heap_free(l->heap, l->outer_twins);
    vec_free(l->heap, &l->crossing);
    map_free(l->heap, &l->sources);
    vec_free(l->heap, &l->types);
    vec_free(l->heap, &l->symbol_parts);
    vec_free(l->heap, &l->vars);
    vec_free(l->heap, &l->locals);
    vec_free(l->heap, &l->parts);
    vec_free(l->heap, &l->inputs);
    vec_free(l->heap, &l->yields);
    heap_free(l->heap, l->unrolling);
    free_storage_plan(&l->plan);
    vec_free(l->heap, &l->slots);
    free_c_reader(l->reader);
    map_free(l->heap, &l->helpers);
}

/* An empty module that holds the diagnostic. */
static stil_module *refuse_without_target(const stil_module *from,
                                          const stil_module_options *options)
{
    stil_module *log = stil_new_module(from->il, options);
    if (log)
        report(blame_module(log),
               "the lowering of the IL %s has no target; give it one, such as `.target = base_il`",
               log->il->name);
    return log;
}

static stil_module *run_lowerer(stil_module *from, const stil_il *il, const stil_lowering *lowering,
                                const stil_module_options *options, translation_goal goal)
{
    stil_module *to = il ? stil_new_module(il, options) : refuse_without_target(from, options);
    if (!to || !il)
        return to;
    share_history(to, from);
    lowerer l;
    open_lowerer(&l, from, to, lowering, goal);
    if (!LEAVES_RESERVED(l.lowering))
        refuse(&l, RESERVED_IS_SET(stil_lowering));
    if (ensure_sound(from) && is_going(&l))
        lower_symbols(&l);
    expansion x = new_expansion(&l);
    l.position = (stil_pos){0};
    if (is_going(&l) && l.lowering->finish)
        l.lowering->finish(&x.public);
    close_lowerer(&l);
    /* The builder checks all but dominance, which only an expander can get wrong. */
    if (stil_ok(to) && lowering)
        stil_verify(to);
    return to;
}

static bool has_locals(const stil_module *m)
{
    for (const stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
        if (f->locals)
            return true;
    return false;
}

/* The passes that the type at `index` of the module's IL wants run, if this step lowers it. */
static const stil_pass *const *passes_before(const stil_module *m, size_t index, const stil_il *to,
                                             translation_goal goal)
{
    const stil_type_desc *type = m->il->types[index];
    const stil_clause *own = stil_find_clause(type->clauses, STIL_CLAUSE_PREPARE);
    /* These two targets still list the type, but its values become their parts all the same. */
    const bool is_taken_apart =
        to && (has_whole_access(to) || (goal.is_for_derivatives && to == m->il));
    const bool stays = to && find_same_type(to, type) >= 0 && !goal.has_meaning && !is_taken_apart;
    return own && !stays ? ((stil_pass_supplier)own->function)() : NULL;
}

/* stil_translate, to any IL and with any options.  Stored values get their homes by SSA's live
 * ranges, so a module that may have some goes into that form first. */
static stil_module *translate_module(stil_module *from, const stil_il *il,
                                     const stil_lowering *lowering,
                                     const stil_module_options *options, translation_goal goal)
{
    const bool only_copies =
        il == from->il && !lowering && !goal.has_meaning && !goal.is_for_derivatives;
    const bool has_lanes = !only_copies && has_own_lanewise_ops(from);
    bool has_passes = false;
    for (size_t i = 0; i < from->il->num_types; i++)
        has_passes |= passes_before(from, i, il, goal) != NULL;
    if (!has_lanes && !has_passes && (only_copies || !has_large_arrays(from) || !has_locals(from)))
        return run_lowerer(from, il, lowering, options, goal);
    stil_module *copy = run_lowerer(from, from->il, NULL, options, (translation_goal){0});
    if (has_lanes && stil_ok(copy))
        make_lane_loops(copy);
    for (size_t i = 0; i < from->il->num_types; i++)
        for (const stil_pass *const *pass = passes_before(from, i, il, goal); pass && *pass; pass++)
            stil_run_passes(copy, pass, 1, NULL);
    if (!stil_ok(copy))
        return copy;
    stil_module *made = run_lowerer(copy, il, lowering, options, goal);
    stil_module_release(copy);
    return made;
}

stil_module *translate_for(stil_module *from, const stil_il *il, const stil_lowering *lowering,
                           translation_goal goal)
{
    const stil_module_options options = options_of(from);
    return translate_module(from, il, lowering, &options, goal);
}

stil_module *stil_translate(stil_module *module, const stil_lowering *lowering)
{
    if (!module)
        return NULL;
    const stil_il *il = !lowering ? module->il : lowering->target ? lowering->target() : NULL;
    return translate_for(module, il, lowering, (translation_goal){0});
}

bool stil_lower(stil_module *module)
{
    return stil_ok(module) && (module->il->lowering || module->il->parent) &&
           lower_in_place(module, stil_lowering_target(module->il), (translation_goal){0});
}

bool lower_in_place(stil_module *module, const stil_il *il, translation_goal goal)
{
    stil_module_options options = options_of(module);
    options.max_bytes -=
        module->heap.bytes < options.max_bytes ? module->heap.bytes : options.max_bytes - 1;
    stil_module *made = translate_module(module, il, module->il->lowering, &options, goal);
    if (stil_ok(made)) {
        replace_contents(module, made);
        return true;
    }
    if (!made || heap_exhausted(&made->heap))
        module->heap.exhausted = true;
    else if (stil_ok(module))
        adopt_diagnostics(module, made);
    stil_module_release(made);
    return false;
}

void adopt_diagnostics(stil_module *m, stil_module *from)
{
    lowerer l = {from, m, .heap = &m->heap};
    close_lowerer(&l);
}

static bool run(stil_module *m, void *user)
{
    (void)user;
    return stil_lower(m);
}

const stil_pass lower_pass = {.name = "lower",
                              .summary = "translate to the last IL of this one's chain",
                              .invalidates = STIL_ALL_ANALYSES,
                              .run_module = run,
                              .repeats = true};

const stil_pass lower_once_pass = {.name = "lower-once",
                                   .summary = "translate to the next IL of this one's chain",
                                   .invalidates = STIL_ALL_ANALYSES,
                                   .run_module = run};
