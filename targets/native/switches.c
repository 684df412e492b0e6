/* switches.c - a switch, as a tree of comparisons whose leaves may be tables. */
#include "targets/native/assemble.h"

static uint32_t label_of_table(assembler *as, jump_table table)
{
    for (uint32_t i = as->tables.count; as->is_repeat && i-- > 0;)
        if (as->tables.at[i].cases == table.cases)
            return as->tables.at[i].label;
    table.label = new_label(as);
    vec_push(as->mf->heap, &as->tables, table);
    return table.label;
}

/* NOLINTNEXTLINE(misc-no-recursion): each call has half of the cases */
static void jump_among(assembler *as, const instruction *in, const machine_case *first,
                       uint32_t count, uint32_t otherwise)
{
    const processor *p = as->processor;
    make_room_in_draft(as);
    if (count < FEWEST_IN_TABLE) {
        for (uint32_t i = 0; i < count; i++) {
            p->compare_with_case(as, in, first[i].value);
            add_jump_to(as, IF_EQUAL, label_of_block(as, first[i].block));
        }
        add_jump_to(as, ALWAYS, otherwise);
    } else if (fit_one_table(first, count)) {
        jump_table table = {0, otherwise, first, count};
        table.label = label_of_table(as, table);
        p->jump_by_table(as, in, &table);
    } else {
        const uint32_t half = count / 2, upper = new_label(as);
        p->compare_with_case(as, in, first[half].value);
        add_jump_to(as, IF_NOT_LESS, upper);
        jump_among(as, in, first, half, otherwise);
        place_label(as, upper);
        jump_among(as, in, first + half, count - half, otherwise);
    }
}

void draft_switch(assembler *as, const instruction *in)
{
    jump_among(as, in, as->mf->cases.at + in->immediate, (uint32_t)in->displacement,
               label_of_block(as, as->block->successors[0]));
}

void draft_table(assembler *as, const jump_table *table)
{
    const machine_case *next = table->cases;
    place_label(as, table->label);
    for (int32_t entry = 0; next < table->cases + table->count; entry++) {
        const bool is_case = next->value - table->cases->value == entry;
        make_room_in_draft(as);
        add_mark(as, MARK_DISTANCE, 0,
                 is_case ? label_of_block(as, next++->block) : table->otherwise, 4 * entry);
        put_bytes(as, 0, 4);
    }
}
