/* lower.c - translating a module, and the passes that follow an IL's chain. */
#include "passes/lower/lower.h"

#include <stil/pass.h>

#include "il/module/module.h"
#include "il/module/symbol.h"
#include "il/verify/verify.h"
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

static void free_lowerer(lowerer *l)
{
    heap_free(l->heap, l->state);
    heap_free(l->heap, l->opcodes);
    heap_free(l->heap, l->symbols);
    heap_free(l->heap, l->outer_twins);
    vec_free(l->heap, &l->crossing);
    map_free(l->heap, &l->ops);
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
    static const stil_lowering by_tables;
    stil_module *to = il ? stil_new_module(il, options) : refuse_without_target(from, options);
    if (!to || !il)
        return to;
    lowerer l = {from, to, lowering ? lowering : &by_tables, goal, .heap = &to->heap};
    l.state = heap_zeroed(l.heap, l.lowering->state_size, 1);
    l.opcodes = heap_zeroed(l.heap, from->il->num_ops, sizeof *l.opcodes);
    l.symbols = heap_zeroed(l.heap, from->num_symbols, sizeof *l.symbols);
    l.outer_twins = heap_zeroed(l.heap, from->num_symbols, sizeof(stil_func *));
    if (!LEAVES_RESERVED(l.lowering))
        refuse(&l, RESERVED_IS_SET(stil_lowering));
    if (ensure_sound(from) && is_going(&l))
        lower_symbols(&l);
    expansion x = new_expansion(&l);
    l.position = (stil_pos){0};
    if (is_going(&l) && l.lowering->finish)
        l.lowering->finish(&x.public);
    pass_diagnostics_on(&l);
    free_lowerer(&l);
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

/* stil_translate, to any IL and with any options.  Stored values get their homes by SSA's live
 * ranges, so a module that may have some goes into that form first. */
static stil_module *translate_module(stil_module *from, const stil_il *il,
                                     const stil_lowering *lowering,
                                     const stil_module_options *options, translation_goal goal)
{
    const bool only_copies = il == from->il && !lowering && !goal.has_meaning;
    if (only_copies || !has_large_arrays(from) || !has_locals(from))
        return run_lowerer(from, il, lowering, options, goal);
    stil_module *copy = run_lowerer(from, from->il, NULL, options, (translation_goal){0});
    if (!stil_ok(copy))
        return copy;
    stil_module *made = run_lowerer(copy, il, lowering, options, goal);
    stil_module_release(copy);
    return made;
}

stil_module *stil_translate(stil_module *module, const stil_lowering *lowering)
{
    if (!module)
        return NULL;
    const stil_il *il = !lowering ? module->il : lowering->target ? lowering->target() : NULL;
    const stil_module_options options = options_of(module);
    return translate_module(module, il, lowering, &options, (translation_goal){0});
}

bool stil_lower(stil_module *module)
{
    if (!stil_ok(module) || (!module->il->lowering && !module->il->parent))
        return false;
    stil_module_options options = options_of(module);
    options.max_bytes -=
        module->heap.bytes < options.max_bytes ? module->heap.bytes : options.max_bytes - 1;
    stil_module *made = translate_module(module, stil_lowering_target(module->il),
                                         module->il->lowering, &options, (translation_goal){0});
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

/* This depends on the IL and not on the module, so that users can foresee signatures. */
static bool meets_goal(const stil_il *il, translation_goal goal)
{
    for (size_t i = il->parent ? il->parent->num_ops : 0; i < il->num_ops; i++)
        if (!goal.has_meaning(il->ops[i]))
            return false;
    return true;
}

stil_module *lower_for_target(stil_module *module, translation_goal goal, const stil_il *writable,
                              const stil_lowering *to_target)
{
    const stil_module_options options = options_of(module);
    const translation_goal on_the_way = {.lacks_structs = goal.lacks_structs};
    stil_module *m = module;
    bool is_last = false;
    for (int step = 0; !is_last && stil_ok(m); step++) {
        const stil_il *il = m->il, *next = stil_lowering_target(il);
        const stil_il *target = to_target ? writable : il;
        if (!to_target && (il == writable || meets_goal(il, goal)))
            break;
        is_last = !next || step == LONGEST_CHAIN || (to_target ? il == target : next == il->parent);
        stil_module *made =
            is_last
                ? translate_module(m, target, to_target ? to_target : il->lowering, &options, goal)
                : translate_module(m, next, il->lowering, &options, on_the_way);
        if (m != module)
            stil_module_release(m);
        m = made;
        /* The step into a target's IL leaves much behind that nothing uses. */
        if (is_last && il != target && stil_ok(m))
            stil_run_passes(m, (const stil_pass *[]){&dce_pass}, 1, NULL);
    }
    return m;
}

void adopt_diagnostics(stil_module *m, stil_module *from)
{
    lowerer l = {from, m, .heap = &m->heap};
    pass_diagnostics_on(&l);
    free_lowerer(&l);
}

stil_func *import_c_function(stil_module *m, const char *name, const stil_type *type)
{
    symbol *known = stil_find_symbol(m, name);
    if (known && known->linkage == STIL_IMPORTED && known->type == type)
        return (stil_func *)known;
    if (known && known->linkage != STIL_INTERNAL)
        return report(blame_node(known),
                      "@%s clashes with the C function %s, which is needed as %s", name, name,
                      stil_type_name(type));
    if (known)
        stil_set_name(known, unused_symbol_name(m, name, "own"));
    return stil_import_func(m, name, type, STIL_EFFECTS);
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
