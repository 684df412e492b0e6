/* control.c - the words of what comes and goes: entry, calls, returns, switches and traps.
 *
 * There is no frame pointer, and x29 stays as it is.  From the stack pointer up lie the arguments
 * for calls, the slots and the other areas, and the saved registers.  The stack pointer only ever
 * moves by multiples of 16.
 */
#include "targets/native/aarch64/words.h"

enum { PAGE = 4096, CALL_REGISTER = 0x563f0000, JUMP_TO_REGISTER = 0x561f0000, RET = 0x565f0000 };

static void go_to_register(assembler *as, uint32_t word, unsigned reg)
{
    put_with_regs(as, word | wide_bit(8), 0, reg, 0);
}

/* A linker sees to it that a call reaches, but an engine's imports may lie anywhere. */
static void call_symbol(assembler *as, uint32_t number)
{
    if (as->mf->job->is_for_engine && !is_near(as->mf->job, number)) {
        load_symbol_address(as, SPARE, number);
        go_to_register(as, CALL_REGISTER, SPARE);
        return;
    }
    add_mark(as, NOTE_CALL, 0, number, 0);
    put_word(as, 0x94000000);
}

void call_aarch64_trap_routine(assembler *as, stil_trap_code trap)
{
    load_number(as, X0, trap);
    call_symbol(as, trap_symbol(as->mf->job));
    put_word(as, 0xd4200000); /* brk, so that the return address still lies in the function */
}

/* It keeps all registers, and takes in x15 how much stack is needed, or 0 if it is fuel that is. */
void call_aarch64_attend_routine(assembler *as, uint32_t frame_size)
{
    load_number(as, X15, frame_size);
    call_symbol(as, attend_symbol(as->mf->job));
}

/* Loads a gauge of the thread's into SECOND_SPARE, and gives its place. */
static memory_place read_gauge(assembler *as, int32_t offset)
{
    put_with_regs(as, 0xd53bd040, X15, 0, 0); /* mrs of tpidr_el0 */
    access_memory(as, LOADS, 8, SECOND_SPARE, offset_from(X15, offset));
    return offset_from(X15, offset);
}

/* ---- Saved registers ---- */

enum { MOVES_SP_AFTER = 1 << 23, AT_OFFSET = 2 << 23, MOVES_SP_BEFORE = 3 << 23 };

/* Two registers of one class, or one if `second` is AT_HOME. */
static void access_stack(assembler *as, unsigned how, unsigned size, unsigned first,
                         unsigned second, uint32_t mode, int32_t offset)
{
    enum { PAIR = 0x28000000, SINGLE = 0x38000000, OF_VECTOR = 1 << 26 };
    const uint32_t word = (first >= V0 ? OF_VECTOR : 0) | how << 22;
    if (second != AT_HOME)
        put_with_regs(as,
                      word | PAIR | (first >= V0 && size == 8 ? 1U : 2U) << 30 | mode |
                          (uint32_t)(offset / (int32_t)size) % 128 << 15 | (second & 31) << 10,
                      first, SP, 0);
    else if (mode != AT_OFFSET)
        put_with_regs(as, word | SINGLE | 3U << 30 | mode >> 13 | (uint32_t)offset % 512 << 12,
                      first, SP, 0);
    else
        access_memory(as, how, size, first, offset_from(SP, offset));
}

/* Takes the lowest register out of a set, and the next if that is of the same class. */
static unsigned take_pair(reg_set *set, unsigned *second)
{
    const unsigned first = lowest(*set);
    *set &= *set - 1;
    *second = *set && (lowest(*set) >= V0) == (first >= V0) ? lowest(*set) : AT_HOME;
    *set &= ~reg_bit((uint8_t)*second);
    return first;
}

/* The registers lie in a row from an offset on. */
static void access_row(assembler *as, unsigned how, unsigned size, reg_set set, int32_t offset)
{
    while (set) {
        unsigned second;
        const unsigned first = take_pair(&set, &second);
        access_stack(as, how, size, first, second, AT_OFFSET, offset);
        offset += (int32_t)(second == AT_HOME ? size : 2 * size);
    }
}

static reg_set saved_regs(const assembler *as)
{
    const machine_func *mf = as->mf;
    const bool may_call = mf->calls || mf->traps || mf->job->is_stoppable || as->frame_size >= PAGE;
    return (mf->used_regs & aarch64.preserved) | (may_call ? only(LINK) : 0);
}

static uint32_t size_of_saved(const assembler *as)
{
    return (uint32_t)round_up(8 * (uint64_t)count_of(saved_regs(as)), 16);
}

/* The first two registers move the stack pointer too. */
static void push_or_pop(assembler *as, unsigned how)
{
    const int32_t size = (int32_t)size_of_saved(as);
    reg_set rest = saved_regs(as);
    if (!rest)
        return;
    unsigned second;
    const unsigned first = take_pair(&rest, &second);
    if (how == STORES) {
        access_stack(as, how, 8, first, second, MOVES_SP_BEFORE, -size);
        note_unwinding(as, NOTE_FRAME, SP, (uint32_t)size);
    }
    access_row(as, how, 8, rest, second == AT_HOME ? 8 : 16);
    if (how == LOADS) {
        access_stack(as, how, 8, first, second, MOVES_SP_AFTER, size);
        note_unwinding(as, NOTE_FRAME, SP, 0);
    }
}

/* ---- Entry and return ---- */

/* Each page is touched in turn, so that a guard page cannot be passed over.  A call touches
 * nothing, so less than half a page may be left untouched. */
static void lower_stack_pointer(assembler *as, uint32_t above)
{
    const uint32_t whole_pages = as->frame_size / PAGE * PAGE, rest = as->frame_size % PAGE;
    if (whole_pages) {
        add_number(as, 8, 0, X15, SP, -(int64_t)whole_pages);
        note_unwinding(as, NOTE_FRAME, X15, above + whole_pages);
        const uint32_t again = new_label(as);
        place_label(as, again);
        add_number(as, 8, 0, SP, SP, -PAGE);
        access_memory(as, STORES, 8, ZR, offset_from(SP, 0));
        put_with_regs(as, SUB | WITH_FLAGS | EXTENDED | wide_bit(8), ZR, SP, X15);
        add_jump_to(as, IF_NOT_EQUAL, again);
    }
    if (rest)
        add_number(as, 8, 0, SP, SP, -(int64_t)rest);
    if (as->frame_size)
        note_unwinding(as, NOTE_FRAME, SP, above + as->frame_size);
    if (rest >= PAGE / 2)
        access_memory(as, STORES, 8, ZR, offset_from(SP, 0));
}

static void zero_slots(assembler *as)
{
    enum { MOST_UNROLLED = 128, ZEROS = 0x29007c1f /* stp of xzr twice */ };
    const uint32_t size = (uint32_t)round_up(as->mf->area_sizes[VALUE_ZEROED - VALUE_OUTGOING], 16);
    if (!size)
        return;
    make_room_in_draft(as);
    add_number(as, 8, 0, X15, SP, as->area_offsets[VALUE_ZEROED - VALUE_OUTGOING]);
    for (uint32_t done = 0; size <= MOST_UNROLLED && done < size; done += 16)
        put_with_regs(as, ZEROS | wide_bit(8) | done / 8 << 15, 0, X15, 0);
    if (size <= MOST_UNROLLED)
        return;
    const uint32_t again = new_label(as);
    load_number(as, SPARE, size / 16);
    place_label(as, again);
    put_with_regs(as, (ZEROS ^ AT_OFFSET) | MOVES_SP_AFTER | wide_bit(8) | 2 << 15, 0, X15, 0);
    add_number(as, 4, 0, SPARE, SPARE, -1);
    jump_by_zero(as, IF_NOT_EQUAL, 4, SPARE, again);
}

/* The flags then say "below" if the stack lacks so many more bytes. */
static void compare_with_stack_limit(assembler *as, uint32_t needed)
{
    read_gauge(as, as->mf->job->stack_limit_offset);
    if (needed)
        add_number(as, 8, 0, SPARE, SP, -(int64_t)needed);
    put_with_regs(as, SUB | WITH_FLAGS | EXTENDED | wide_bit(8), ZR, needed ? SPARE : SP,
                  SECOND_SPARE);
}

/* The limit leaves a margin, so a small frame may be made before it is checked, and one of a
 * function that calls nothing need not be. */
void encode_aarch64_entry(assembler *as)
{
    const machine_func *mf = as->mf;
    as->frame_size = (uint32_t)round_up(lay_out_frame(as), 16);
    const uint32_t above = size_of_saved(as), back = new_label(as);
    const bool is_large = as->frame_size >= PAGE;
    as->area_offsets[VALUE_INCOMING - VALUE_OUTGOING] = as->frame_size + above;
    push_or_pop(as, STORES);
    uint32_t below = above + 8;
    EACH_REG (reg, saved_regs(as))
        note_unwinding(as, NOTE_SAVED, (unsigned)reg, below -= 8);
    make_room_in_draft(as);
    if (mf->job->is_for_engine && is_large) {
        note_origin(as, 0, true);
        compare_with_stack_limit(as, as->frame_size);
        add_jump_to(as, IF_NOT_BELOW, back);
        call_aarch64_attend_routine(as, as->frame_size);
        place_label(as, back);
    }
    lower_stack_pointer(as, above);
    if (mf->job->is_for_engine && !is_large && mf->calls) {
        compare_with_stack_limit(as, 0);
        add_jump_to(as, IF_BELOW, add_stub(as, STIL_NO_TRAP, back));
        place_label(as, back);
    }
    zero_slots(as);
}

static void encode_return(assembler *as)
{
    const bool has_frame = as->block >= as->mf->blocks.at + as->first_in_frame;
    if (has_frame && as->frame_size) {
        add_number(as, 8, 0, SP, SP, as->frame_size);
        note_unwinding(as, NOTE_FRAME, SP, size_of_saved(as));
    }
    if (has_frame)
        push_or_pop(as, LOADS);
    go_to_register(as, RET, LINK);
    if (has_frame)
        note_unwinding(as, NOTE_FRAME, SP, size_of_saved(as) + as->frame_size);
}

/* ---- Branches and switches ---- */

bool is_part_of_branch(const instruction *in)
{
    return in->op == M_TEST && in->form == FORM_VALUE && in->regs[A] == in->regs[B] &&
           in[1].op == M_BRANCH && !in[1].num_moves && (in[1].variant | 1) == IF_NOT_EQUAL;
}

void encode_aarch64_branch(assembler *as, const instruction *in, unsigned condition, uint32_t label)
{
    if (is_part_of_branch(in - 1))
        jump_by_zero(as, condition, in[-1].size, in[-1].regs[A], label);
    else
        add_jump_to(as, condition, label);
}

static void compare_with_number(assembler *as, unsigned size, unsigned reg, int64_t number)
{
    if (number && fits_a_sum(number)) {
        add_number(as, size, WITH_FLAGS, ZR, reg, -number);
        return;
    }
    if (number)
        load_number(as, SPARE, (uint64_t)number);
    put_with_regs(as, SUB | WITH_FLAGS | wide_bit(size), ZR, reg, number ? SPARE : ZR);
}

void compare_aarch64_case(assembler *as, const instruction *in, int64_t value)
{
    compare_with_number(as, in->size, in->regs[A], value);
}

void jump_by_aarch64_table(assembler *as, const instruction *in, const jump_table *table)
{
    const unsigned index = in->regs[RESULT];
    const int64_t first = table->cases->value;
    add_number(as, in->size, 0, index, in->regs[A], (int64_t)(0 - (uint64_t)first));
    compare_with_number(as, in->size, index, table->cases[table->count - 1].value - first);
    add_jump_to(as, IF_ABOVE, table->otherwise);
    load_label_address(as, X15, table->label);
    access_memory(as, LOADS_SIGNED_TO_64, 4, index, (memory_place){X15, (uint8_t)index, 2, 0});
    put_with_regs(as, ADD | wide_bit(8), index, index, X15);
    go_to_register(as, JUMP_TO_REGISTER, index);
}

/* ---- Instructions ---- */

static void encode_poll(assembler *as)
{
    const uint32_t back = new_label(as);
    const memory_place fuel = read_gauge(as, as->mf->job->fuel_offset);
    add_number(as, 8, WITH_FLAGS, SECOND_SPARE, SECOND_SPARE, -1);
    access_memory(as, STORES, 8, SECOND_SPARE, fuel);
    add_jump_to(as, IF_SIGN, add_stub(as, STIL_NO_TRAP, back));
    place_label(as, back);
}

void encode_aarch64_control(assembler *as, const instruction *in)
{
    switch (in->op) {
    case M_TRAP_IF:
        add_jump_to(as, in->variant, add_stub(as, (stil_trap_code)in->immediate, 0));
        break;
    case M_POLL:
        encode_poll(as);
        break;
    case M_CALL:
        if (in->immediate < 0)
            go_to_register(as, CALL_REGISTER, aarch64.callee);
        else
            call_symbol(as, (uint32_t)in->immediate);
        break;
    case M_RETURN:
        encode_return(as);
        break;
    default: /* what is passed or received is in its register */
        break;
    }
}

/* ---- An engine's routines ---- */

/* The second argument is in `reg`. */
static void go_to_routine(assembler *as, uint32_t how, const void *routine, void *code,
                          unsigned reg)
{
    uint64_t address;
    memcpy(&address, routine, sizeof address);
    move_register(as, X0 + 1, reg);
    move_register(as, X0 + 2, LINK);
    load_number(as, X0, (uintptr_t)code);
    load_number(as, SPARE, address);
    go_to_register(as, how, SPARE);
}

enum { ROOM_FOR_INTEGERS = 8 * 16, ROOM_FOR_ALL = ROOM_FOR_INTEGERS + 16 * 32 };

/* C keeps only half of any vector register. */
static void access_volatile_regs(assembler *as, unsigned how)
{
    access_row(as, how, 8, (aarch64.usable[GENERAL] & ~aarch64.preserved) | only(LINK), 0);
    access_row(as, how, 16, aarch64.usable[FLOATING], ROOM_FOR_INTEGERS);
}

size_t write_aarch64_routines(uint8_t *to, engine_routines routines, unsigned features)
{
    (void)features;
    assembler writer = {0}, *as = &writer;
    as->at = to;
    go_to_routine(as, JUMP_TO_REGISTER, &routines.trap, routines.code, X0);

    const size_t second = (size_t)(as->at - to);
    add_number(as, 8, 0, SP, SP, -ROOM_FOR_ALL);
    access_volatile_regs(as, STORES);
    go_to_routine(as, CALL_REGISTER, &routines.attend, routines.code, X15);
    access_volatile_regs(as, LOADS);
    add_number(as, 8, 0, SP, SP, ROOM_FOR_ALL);
    go_to_register(as, RET, LINK);
    return second;
}
