/* large_frames.c - takes the slots that do not fit from one block of calloc's, for each call.
 *
 * The block is freed wherever the function itself returns or traps.
 */
#include "targets/common/large_frames.h"

#include "il/handle.h"
#include "il/module/symbol.h"
#include "il/tree.h"

enum { CALLOC_ALIGNMENT = 16 };

typedef struct {
    stil_module *m;
    stil_func *allocate, *release; /* made when they are first needed */
} mover;

/* A function of a size, which gives so many zero bytes or traps. */
static stil_func *build_allocate(stil_module *m, const char *import)
{
    const stil_type *size_type = m->pointer_bits == 32 ? STIL_I32 : STIL_I64;
    const stil_type *types[] = {size_type, size_type, STIL_I64, STIL_PTR};
    stil_func *calloc_func =
        import_c_function(m, import, stil_func_type(m, types, 2, types + 3, 1));
    stil_func *f = stil_new_func(m, unused_symbol_name(m, "new", "frame"),
                                 stil_func_type(m, types + 2, 1, types + 3, 1));
    stil_builder *b = stil_build(f, 0);
    stil_var *args[] = {stil_param(f, 0), stil_i64(b, 1)};
    for (size_t i = 0; size_type == STIL_I32 && i < 2; i++)
        args[i] =
            stil_result(stil_emit(b, stock_opcode(m->il, STOCK_i64_to_i32), NULL, args + i, 1), 0);
    stil_var *pair[] = {stil_result(stil_call(b, calloc_func, args, 2), 0),
                        stil_default_value(f, STIL_PTR)};
    stil_if(b, stil_result(stil_emit(b, stock_opcode(m->il, STOCK_eq_ptr), NULL, pair, 2), 0));
    stil_trap(b, STIL_TRAP_OUT_OF_MEMORY);
    stil_end(b);
    stil_return(b, pair[0]);
    stil_finish(b);
    return f;
}

/* Adds the slots that must move to the list.  One that calloc could not align stays. */
static void choose_slots(const stil_func *f, uint64_t most_on_stack, ref_vec *slots)
{
    uint64_t kept = 0;
    EACH_BLOCK (at, f) {
        EACH_NODE (a, f, at->node.first) {
            if (!applies_stock_op(f, a, STOCK_stack_slot))
                continue;
            const uint64_t size = (uint64_t)attrs_of(a)[0].integer;
            if (kept + size > most_on_stack && attrs_of(a)[1].integer <= CALLOC_ALIGNMENT)
                vec_push(heap_of(f), slots, ref_of(a));
            else
                kept += size;
        }
    }
}

/* An empty slot has an address of its own too. */
static int64_t room_for(const node *slot)
{
    const uint64_t size = (uint64_t)attrs_of(slot)[0].integer;
    return (int64_t)round_up(size ? size : 1, CALLOC_ALIGNMENT);
}

static void move_slots(const mover *v, stil_func *f, const ref_vec *slots)
{
    stil_builder *cursor = stil_new_cursor(f);
    stil_block *entry = stil_first_block(f);
    if (stil_first_assign(entry))
        stil_cursor_before(cursor, stil_first_assign(entry));
    else
        stil_cursor_at_end(cursor, entry);
    int64_t total = 0, offset = 0;
    for (uint32_t i = 0; i < slots->count; i++)
        total += room_for(node_at(f, slots->at[i]));
    stil_var *size = stil_i64(cursor, total);
    stil_var *frame = stil_result(stil_call(cursor, v->allocate, &size, 1), 0);
    stil_set_name(frame, "frame");

    for (uint32_t i = 0; i < slots->count && stil_ok(v->m); i++) {
        node *slot = node_at(f, slots->at[i]);
        stil_cursor_before(cursor, assign_handle(slot));
        stil_var *operands[] = {frame, stil_i64(cursor, offset)};
        const stil_assign *moved =
            stil_emit(cursor, stock_opcode(v->m->il, STOCK_add_ptr), NULL, operands, 2);
        offset += room_for(slot);
        stil_replace_var((stil_var *)slot, stil_result(moved, 0));
        stil_erase(assign_handle(slot));
    }
    EACH_BLOCK (at, f) {
        if (at->node.reachable && !stil_num_succs((stil_block *)at)) {
            stil_cursor_at_end(cursor, (stil_block *)at);
            stil_call(cursor, v->release, &frame, 1);
        }
    }
}

void move_large_frames(backend *b, frame_rules rules)
{
    mover v = {.m = b->m};
    const stil_type *pointer = STIL_PTR;
    ref_vec slots = {0};
    for (stil_func *f = stil_first_func(b->m); f && stil_ok(b->m); f = stil_next_func(f)) {
        slots.count = 0;
        choose_slots(f, rules.most_on_stack, &slots);
        if (slots.count && !v.allocate) {
            v.allocate = build_allocate(b->m, rules.allocate);
            v.release =
                import_c_function(b->m, rules.release, stil_func_type(b->m, &pointer, 1, NULL, 0));
        }
        if (slots.count && stil_ok(b->m))
            move_slots(&v, f, &slots);
    }
    vec_free(b->heap, &slots);
}
