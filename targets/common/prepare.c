/* prepare.c - makes the private copy of a module that a back end writes, and disposes of it. */
#include "targets/common/prepare.h"

#include <stil/lower.h>
#include <stil/text.h>

#include "il/module/copy.h"
#include "il/module/diagnostic.h"
#include "il/module/module.h"
#include "il/tree.h"
#include "il/types/descriptors.h"
#include "il/verify/verify.h"
#include "passes/scalar/dce.h"
#include "passes/stock.h"
#include "targets/common/c_text.h"
#include "targets/common/c_words.h"
#include "targets/common/collected.h"
#include "targets/common/large_frames.h"
#include "targets/common/linking.h"
#include "targets/common/program.h"
#include "targets/common/stand_ins.h"

const translation_goal c_goal = {has_c_meaning, .is_for_back_end = true};
const translation_goal machine_goal = {.is_for_back_end = true, .calls = CALLS_HELPERS};

/* ---- Opening and closing ---- */

/* The words of the whole chain, so that names do not depend on how far a target lowers. */
static bool take_words(backend *b)
{
    const stil_il *il = b->original->il;
    for (int step = 0; il && step <= LONGEST_CHAIN; step++, il = stil_lowering_target(il))
        add_table_words(&b->words_heap, &b->table_words, il);
    buffer words = {&b->words_heap, {0}};
    say(&words, "%s%s%s%s", c_keywords, reserved_words, iso_functions, unasked_functions);
    for (uint32_t i = 0; i < b->table_words.capacity; i++) {
        const map_entry *entry = &b->table_words.entries[i];
        if (entry->key)
            say(&words, "%.*s ", (int)entry->length, entry->key);
    }
    b->taken = stil_new_namer(NULL, text_of(&words));
    b->namer = stil_new_namer(b->taken, NULL);
    return b->taken && b->namer && !heap_exhausted(&b->words_heap);
}

static bool tidy(backend *b)
{
    static const stil_pass *const tidying[] = {&copy_prop_pass, &dce_pass};
    stil_func *usage = b->usage;
    if (!stil_run_passes(b->m, tidying, COUNT_OF(tidying), NULL))
        return false;
    b->usage = stil_is_erased(usage) ? NULL : usage;
    return true;
}

bool open_backend(backend *b, stil_module *module, translation_goal goal, unsigned flags)
{
    b->original = module;
    heap_init(&b->words_heap, 0);
    if (!ensure_sound(module) ||
        !check_flags(blame_module(module), "the back end", flags, STIL_PRINT_POSITIONS) ||
        !take_words(b) ||
        !stil_ok(b->m = is_plain_ssa(module) ? borrow_copy(module) : stil_translate(module, NULL)))
        return false;
    /* Vectors are fitted in terms of all of `base`. */
    if (module->has_vectors && num_leading_stock_ops(module->il) < NUM_STOCK_OPS)
        goal = machine_goal;
    b->exports_all = !exports_a_function(module);
    choose_exports(b);
    goal.residue = &b->residue;
    stil_module *lowered =
        goal.has_meaning ? lower_for_meanings(b->m, goal) : lower_to_base(b->m, base_il(), goal);
    if (lowered != b->m)
        stil_module_release(b->m);
    b->m = lowered;
    if (!stil_ok(b->m) ||
        !finish_for_target(module, b->m, b->optimizes && module->il != base_il(), b->vectors))
        return false;
    b->heap = &b->m->heap;
    b->layouts = (layouts){b->m, b->heap, .convention = b->convention};
    add_main(b);
    if (!tidy(b))
        return false;
    const uint32_t num_symbols = b->m->num_symbols;
    move_large_frames(b, (frame_rules){128 << 10, "calloc", "free"});
    use_collector(b);
    add_stand_ins(b, !b->binds_own_calls);
    if ((b->m->num_symbols != num_symbols && !tidy(b)) || !check_link_names(b))
        return false;
    name_symbols(b);
    return stil_ok(b->m);
}

void abandon_backend(backend *b)
{
    stil_namer_release(b->namer);
    stil_namer_release(b->taken);
    heap_release(&b->words_heap);
    stil_module_release(b->m);
    free_residue(&b->residue);
}

bool close_backend(backend *b, FILE *file, const buffer *text)
{
    bool written = stil_ok(b->original) && stil_ok(b->m) && write_buffer(file, text);
    if (stil_ok(b->original) && (!b->m || heap_exhausted(&b->m->heap)))
        b->original->heap.exhausted = true;
    else if (stil_ok(b->original))
        adopt_diagnostics(b->original, b->m);
    abandon_backend(b);
    return written;
}
