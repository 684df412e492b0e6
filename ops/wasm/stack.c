/* stack.c - manages the memory for stack slots, so that a call that fails leaves nothing to undo.
 *
 * Code moves a private stack pointer.  Each call from the host resets that from `start`, an
 * exported global, so a trap loses no room.  While the module calls the host, which may call back,
 * `start` is lowered to protect the frames that are waiting.
 *
 * If the host then throws, `start` stays lowered, and no later call can tell that those frames are
 * abandoned.  So a module that calls the host has three *zones*, each of the stack's full size.
 * The highest is for a call that finds nothing waiting.  The other two are a ring: when less than a
 * zone is left, the next call begins at their top again, and overwrites the oldest frames.  In case
 * those were still waiting after all, each call stores a unique number above its frames, where it
 * is overwritten first.  A call that finds its number gone when the host returns traps.
 */
#include <stdlib.h>
#include <string.h>

#include "il/tree.h"
#include "ops/wasm/lower.h"
#include "passes/lower/named.h"

enum {
    USUAL_SIZE = 1 << 20,
    LARGEST_SIZE = 1 << 30,
    STACK_ALIGNMENT = 16,
    FLOOR = STACK_ALIGNMENT,    /* so that no slot is at null */
    MARK_SIZE = STACK_ALIGNMENT /* the room for a call's number */
};

/* Steps of this size make numbers that a slot does not hold by chance. */
static const int64_t mark_step = 0x1e3779b97f4a7c15;

/* Without recursion, the slots of all functions together are the most that a call can need. */
static uint32_t usual_size(uint64_t slot_bytes)
{
    const uint64_t size = USUAL_SIZE + (slot_bytes > USUAL_SIZE / 2 ? slot_bytes : 0);
    return size < LARGEST_SIZE ? (uint32_t)size : LARGEST_SIZE;
}

static uint32_t chosen_size(const stil_expansion *x, uint64_t slot_bytes)
{
    const char *text = stil_annotation(x->source, "stack_size");
    if (!text)
        return usual_size(slot_bytes);
    uint64_t size = text[strspn(text, "0123456789")] ? 0 : strtoull(text, NULL, 10);
    if (size >= 1 && size <= LARGEST_SIZE)
        return (uint32_t)round_up(size, STACK_ALIGNMENT);
    stil_error(x->module, (stil_pos){0},
               "the size of the stack must be a number of bytes from 1 to %d, not '%s'",
               LARGEST_SIZE, text);
    return USUAL_SIZE;
}

typedef struct {
    uint64_t slot_bytes; /* of all functions */
    bool calls_host;
} stack_needs;

/* Any function that is a value may be one that the host has added to the table. */
static stack_needs find_needs(const stil_expansion *x)
{
    const layout *l = x->state;
    stack_needs needs = {0};
    for (const stil_func *f = stil_first_func(x->source); f; f = stil_next_func(f)) {
        needs.calls_host |= f->symbol.linkage == STIL_IMPORTED;
        EACH_BLOCK (b, f) {
            EACH_NODE (a, f, b->node.first) {
                needs.calls_host |= a->kind == NODE_CALL_INDIRECT;
                if (a->kind == NODE_OP && l->expanders && l->expanders[a->op] == expand_stack_slot)
                    needs.slot_bytes +=
                        round_up((uint64_t)(attrs_of(a)[0].integer + attrs_of(a)[1].integer),
                                 STACK_ALIGNMENT);
            }
        }
    }
    return needs;
}

/* ---- The functions that move the stack ---- */

static stil_builder *begin_helper(const stil_expansion *x, stil_func **made, const char *name,
                                  stil_types params, stil_types results)
{
    *made = stil_new_func(
        x->module, own_name(x, name),
        stil_func_type(x->module, params.items, params.count, results.items, results.count));
    return stil_build(*made, 0);
}

static stil_var *address(stil_builder *b, uint32_t value)
{
    return stil_i32(b, (int32_t)value);
}

static stil_var *moved(stil_builder *b, stil_var *base, int64_t bytes)
{
    return operate(b, wasm_OP_add_i32, base, address(b, (uint32_t)bytes));
}

/* A call's number lies just above the room for its frames. */
static stil_var *read_mark(stil_builder *b, const call_stack *s, stil_var *limit)
{
    return stil_result(stil_emit(b, wasm_OP_load_i64, &(stil_attr){.integer = s->size}, &limit, 1),
                       0);
}

/* Takes a frame of zeros.  The pointer stays at its bottom for as long as its function runs. */
static void make_push(const stil_expansion *x, call_stack *s)
{
    const layout *l = x->state;
    const stil_type *param = STIL_I32;
    stil_builder *b = begin_helper(x, &s->push, "push", (stil_types){&param, 1}, (stil_types){0});
    stil_var *size = stil_param(s->push, 0), *top = stil_get_global(b, s->pointer);
    stil_var *room = operate(b, wasm_OP_sub_i32, top, stil_get_global(b, s->limit));
    trap_if(b, operate(b, wasm_OP_ult_i32, room, size), STIL_TRAP_STACK_OVERFLOW);
    stil_var *bottom = operate(b, wasm_OP_sub_i32, top, size);
    stil_set_global(b, s->pointer, bottom);
    stil_emit(b, wasm_OP_memory_fill, &(stil_attr){.symbol = l->memory},
              (stil_var *[]){bottom, stil_i32(b, 0), size}, 3);
    stil_finish(b);
}

/* Chooses where a call begins among the zones, marks the place, and returns the top of its frames.
 */
static stil_var *claim_zone(const stil_expansion *x, stil_builder *b, const call_stack *s)
{
    const uint32_t zone = s->size + MARK_SIZE;
    stil_var *start = stil_get_global(b, s->start);
    stil_var *is_first = operate(b, wasm_OP_eq_i32, start, address(b, FLOOR + 3 * zone));
    stil_var *fits_ring =
        operate(b, wasm_OP_ule_i32, moved(b, start, -(int64_t)(FLOOR + zone)), address(b, zone));
    stil_var *choice[] = {operate(b, wasm_OP_or_bool, is_first, fits_ring), start,
                          address(b, FLOOR + 2 * zone)};
    stil_var *base = stil_result(stil_emit(b, wasm_OP_select, NULL, choice, 3), 0);
    stil_set_global(b, s->limit, moved(b, base, -(int64_t)zone));

    stil_global *last = stil_new_global(x->module, own_name(x, "mark"), STIL_I64, NULL);
    stil_var *mark = operate(b, wasm_OP_add_i64, stil_get_global(b, last), stil_i64(b, mark_step));
    stil_set_global(b, last, mark);
    stil_var *top = moved(b, base, -MARK_SIZE);
    stil_emit(b, wasm_OP_store_i64, &(stil_attr){.integer = 0}, (stil_var *[]){top, mark}, 2);
    return top;
}

static void make_enter(const stil_expansion *x, call_stack *s, bool has_zones)
{
    stil_builder *b = begin_helper(x, &s->enter, "enter", (stil_types){0}, (stil_types){0});
    stil_set_global(b, s->pointer, has_zones ? claim_zone(x, b, s) : stil_get_global(b, s->start));
    stil_finish(b);
}

/* What the first returns before a call of the host, the second takes after it. */
static void make_suspend_and_resume(const stil_expansion *x, call_stack *s)
{
    enum { START, POINTER, LIMIT, MARK, NUM_SAVED };
    stil_global *const globals[MARK] = {s->start, s->pointer, s->limit};
    const stil_type *types[NUM_SAVED] = {STIL_I32, STIL_I32, STIL_I32, STIL_I64};
    stil_var *saved[NUM_SAVED];

    stil_builder *b =
        begin_helper(x, &s->suspend, "suspend", (stil_types){0}, (stil_types){types, NUM_SAVED});
    for (size_t i = 0; i < MARK; i++)
        saved[i] = stil_get_global(b, globals[i]);
    saved[MARK] = read_mark(b, s, saved[LIMIT]);
    stil_set_global(b, s->start, saved[POINTER]);
    stil_return_values(b, saved, NUM_SAVED);
    stil_finish(b);

    b = begin_helper(x, &s->resume, "resume", (stil_types){types, NUM_SAVED}, (stil_types){0});
    for (size_t i = 0; i < MARK; i++)
        stil_set_global(b, globals[i], stil_param(s->resume, i));
    stil_var *found = read_mark(b, s, stil_param(s->resume, LIMIT));
    trap_if(b, operate(b, wasm_OP_ne_i64, found, stil_param(s->resume, MARK)),
            STIL_TRAP_STACK_OVERFLOW);
    stil_finish(b);
}

uint64_t lay_out_stack(stil_expansion *x)
{
    call_stack *s = &((layout *)x->state)->stack;
    const stack_needs needs = find_needs(x);
    s->size = chosen_size(x, needs.slot_bytes);
    if (!needs.slot_bytes)
        return FLOOR + s->size;
    const uint32_t end = FLOOR + (needs.calls_host ? 3 * (s->size + MARK_SIZE) : s->size);
    s->start = export_own_number(x, "__stack_pointer", end);
    s->pointer = stil_new_global(x->module, own_name(x, "stack"), STIL_I32, NULL);
    s->limit =
        stil_new_global(x->module, own_name(x, "limit"), STIL_I32, &(stil_value){.i32 = FLOOR});
    make_push(x, s);
    make_enter(x, s, needs.calls_host);
    if (needs.calls_host)
        make_suspend_and_resume(x, s);
    return end;
}

/* ---- Frames ---- */

bool expand_stack_slot(stil_expansion *x)
{
    layout *l = layout_of(x);
    if (!l)
        return false;
    stil_builder *b = x->builder;
    const stil_attr *attrs = stil_attrs(x->assign);
    uint64_t size = (uint64_t)attrs[0].integer, alignment = (uint64_t)attrs[1].integer;
    uint64_t slack = alignment > STACK_ALIGNMENT ? alignment - STACK_ALIGNMENT : 0;
    uint32_t *frame = &l->places[stil_func_of(x->assign)->symbol.id].frame;
    uint64_t offset = round_up(*frame, slack ? STACK_ALIGNMENT : alignment) + slack;
    /* An empty slot has an address of its own too. */
    uint64_t end = offset + (size ? size : 1);
    if (end > l->stack.size)
        stil_error(b, (stil_pos){0},
                   "the stack slots take more than the %u bytes of the stack; the module's "
                   "annotation stack_size, or --stack-size, makes it larger",
                   l->stack.size);
    *frame = (uint32_t)end;
    stil_var *slot = moved(b, stil_get_global(b, l->stack.pointer), (int64_t)offset);
    stil_yield(x, slack ? apply(x, wasm_OP_and_i32, slot, stil_i32(b, -(int32_t)alignment)) : slot);
    return true;
}

void add_frame(const layout *l, stil_func *f, uint32_t bytes)
{
    const uint32_t size = (uint32_t)round_up(bytes, STACK_ALIGNMENT);
    stil_builder *cursor = stil_new_cursor(f);
    stil_block *entry = stil_first_block(f);
    if (stil_first_assign(entry))
        stil_cursor_before(cursor, stil_first_assign(entry));
    else
        stil_cursor_at_end(cursor, entry);
    stil_call(cursor, l->stack.push, (stil_var *[]){address(cursor, size)}, 1);
    EACH_BLOCK (b, f) {
        if (b->node.reachable && !stil_num_succs((stil_block *)b) && b->node.op != STIL_EXIT_TRAP) {
            stil_cursor_at_end(cursor, (stil_block *)b);
            stil_set_global(cursor, l->stack.pointer,
                            moved(cursor, stil_get_global(cursor, l->stack.pointer), size));
        }
    }
}
