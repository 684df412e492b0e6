/* backend.c - getting a module ready for a back end. */
#include "printers/backend/backend.h"

#include "il/verify.h"
#include <stil/lower.h>

enum { LONGEST_CHAIN = 100 };

bool is_stock_op(const stil_op_desc *op)
{
    const stil_il *base = base_il();
    static const char *const tables[] = {"int", "float", "math", "memory"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        int opcode = span_is(table_name(op->table), tables[i]) ? stil_find_op(base, op->name) : -1;
        if (opcode >= 0)
            return op == base->ops[opcode] ||
                   (op->doc && strcmp(op->doc, base->ops[opcode]->doc) == 0);
    }
    return false;
}

bool is_stack_slot(const stil_func *f, const node *a)
{
    return attrs_of(a) && strcmp(op_of(f, a)->name, "stack_slot") == 0 && is_stock_op(op_of(f, a));
}

static bool is_complete(const stil_il *il, bool (*has_meaning)(const stil_op_desc *))
{
    for (size_t i = il->parent ? il->parent->num_ops : 0; il != base_il() && i < il->num_ops; i++)
        if (!has_meaning(il->ops[i]))
            return false;
    return true;
}

/* How far it goes depends on the IL and not on the module, so that signatures are foreseeable.  The
 * last step stays in its IL, and expands only what must go. */
static stil_module *lower_for(stil_module *module, const last_step *goal)
{
    const stil_module_options options = options_of(module);
    stil_module *m = module;
    for (int step = 0; step == 0 || stil_ok(m); step++) {
        const stil_il *il = m->il, *next = stil_lowering_target(il);
        bool complete = is_complete(il, goal->has_meaning);
        bool last = complete || !next || next == il->parent || step == LONGEST_CHAIN;
        if (complete && step > 0)
            break;
        stil_module *made = translate_module(m, last ? il : next, complete ? NULL : il->lowering,
                                             &options, last && !complete ? goal : NULL);
        if (step > 0)
            stil_module_release(m);
        m = made;
        if (last)
            break;
    }
    return m;
}

/* The output defines the hook, so an import of that name can be nothing else. */
static bool check_trap_hook(stil_module *m)
{
    symbol *hook = find_symbol(m, span_of("stil_on_trap"));
    if (!hook || hook->linkage != STIL_IMPORTED || hook->kind == NODE_ITEM ||
        (hook->kind == NODE_FUNC && strcmp(hook->type->name, "func(i32) -> ()") == 0))
        return true;
    return report(
        blame_node(hook),
        "@stil_on_trap is the hook for traps: import it as a function of one i32, with no result");
}

bool open_backend(backend *b, stil_module *module, const char *target,
                  bool (*has_meaning)(const stil_op_desc *))
{
    static const stil_pass *const tidying[] = {&copy_prop_pass, &dce_pass};
    b->original = module;
    if (!ensure_sound(module) ||
        !stil_ok(b->m = lower_for(module, &(last_step){target, has_meaning})) ||
        !check_trap_hook(b->m))
        return false;
    b->heap = &b->m->heap;
    /* A module that exports no function has not said which are wanted, so all of them are. */
    bool exports_all = !exports_a_function(module);
    for (stil_func *f = stil_first_func(module); f && exports_all; f = stil_next_func(f)) {
        stil_func *copy = stil_find_func(b->m, stil_name(f));
        if (f->body && stil_body(copy))
            stil_set_linkage(copy, STIL_EXPORTED);
    }
    add_main(b);
    stil_func *usage = b->usage;
    if (!stil_run_passes(b->m, tidying, COUNT_OF(tidying), NULL))
        return false;
    b->usage = stil_is_erased(usage) ? NULL : usage;
    b->keywords = stil_new_namer(NULL, reserved_words);
    b->namer = b->keywords ? stil_new_namer(b->keywords, iso_functions) : NULL;
    b->names = heap_zeroed(b->heap, b->m->num_symbols, sizeof *b->names);
    b->heap->exhausted |= !b->namer;
    return stil_ok(b->m);
}

const char *named(const backend *b, const char *name)
{
    if (!name)
        b->heap->exhausted = true;
    return name ? name : "";
}

static bool is_identifier(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!is_name_char(*at) || *at == '.' || (*at & 0x80))
            return false;
    return !is_digit(*name);
}

/* An import keeps any name that a linker could know it by; the back end sees to the rest. */
void name_symbols(backend *b)
{
    for (int round = 0; round < 3; round++) {
        EACH_SYMBOL (s, b->m) {
            const char *own = s->notes.name;
            bool may_keep = is_visible(s) && is_identifier(own) &&
                            (s->linkage == STIL_IMPORTED || (stil_func *)s == b->main ||
                             !is_name_taken(b->namer, span_of(own)));
            if (b->names[s->id] || round < (may_keep ? 0 : is_visible(s) ? 1 : 2))
                continue;
            b->names[s->id] = named(b, !may_keep ? stil_fresh_name(b->namer, own)
                                       : reserve_name(b->namer, span_of(own)) ? own
                                                                              : NULL);
        }
    }
}

/* gcc hands the name to the assembler as it is, so it must be one word there. */
const char *link_name(const backend *b, const symbol *s)
{
    const char *own = s->notes.name;
    bool is_word = !is_digit(*own) && !strchr(".$", *own) && strncmp(own, "stil.", 5) != 0;
    for (const char *at = own; *at; at++)
        is_word &= is_name_char(*at) || *at == '$';
    return is_word ? own : b->names[s->id];
}

bool close_backend(backend *b, FILE *file, const buffer *text)
{
    bool written = stil_ok(b->m) && write_buffer(file, text);
    if (stil_ok(b->original) && (!b->m || heap_exhausted(&b->m->heap)))
        b->original->heap.exhausted = true;
    else if (stil_ok(b->original))
        adopt_diagnostics(b->original, b->m);
    stil_namer_release(b->namer);
    stil_namer_release(b->keywords);
    stil_module_release(b->m);
    return written;
}
