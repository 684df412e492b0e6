/* control.c - the bytes of what comes and goes: entry, calls, returns, switches and traps.
 *
 * There is no frame pointer.  From the stack pointer up lie the arguments for calls, the slots and
 * the other areas, the saved registers, and the return address.
 */
#include "targets/native/x86/vectors/vectors.h"

enum { PAGE = 4096, PUSH = 0x50, POP = 0x58, LEA = 0x8d | WIDE, INDIRECT_GROUP = 0xff };

static rm_operand in_thread(int32_t offset)
{
    return (rm_operand){IN_THREAD, .index = NO_REG, .displacement = offset};
}

static void put_push_or_pop(assembler *as, unsigned opcode, unsigned reg)
{
    if (reg >= R8)
        put_byte(as, 0x41);
    put_byte(as, opcode | (reg & 7));
}

static void put_call(assembler *as, uint32_t number)
{
    if (!is_near(as->mf->job, number) && (number >= as->mf->job->m->num_symbols ||
                                          as->mf->job->symbols[number]->linkage == STIL_IMPORTED)) {
        put_instruction(as, INDIRECT_GROUP, 2, beside_code(IN_ADDRESS_TABLE, number, 0));
        return;
    }
    put_byte(as, 0xe8);
    add_mark(as, NOTE_CALL, 0, number, -4);
    put_bytes(as, 0, 4);
}

void call_x86_trap_routine(assembler *as, stil_trap_code trap)
{
    clear_upper_halves(as);
    put_number(as, RDI, trap, false);
    put_call(as, trap_symbol(as->mf->job));
    put_byte(as, 0xcc); /* so that the return address still lies in the function */
}

/* It keeps all registers, and takes in r11 how much stack is needed, or 0 if it is fuel that is. */
void call_x86_attend_routine(assembler *as, uint32_t frame_size)
{
    put_number(as, R11, frame_size, false);
    put_call(as, attend_symbol(as->mf->job));
}

/* ---- Entry and return ---- */

static reg_set saved_regs(const assembler *as)
{
    return as->mf->used_regs & x86_64.preserved;
}

/* Each page is touched in turn, so that a guard page cannot be passed over. */
static void lower_stack_pointer(assembler *as, uint32_t above)
{
    const uint32_t whole_pages = as->frame_size / PAGE * PAGE;
    if (whole_pages) {
        put_instruction(as, LEA, R11, in_memory(RSP, -(int32_t)whole_pages));
        note_unwinding(as, NOTE_FRAME, R11, above + whole_pages);
        const uint32_t again = new_label(as);
        place_label(as, again);
        put_arithmetic(as, AS_SUB, 8, in_register(RSP), PAGE);
        put_arithmetic(as, AS_OR, 4, in_memory(RSP, 0), 0);
        put_instruction(as, 0x3b | WIDE, RSP, in_register(R11));
        add_jump_to(as, IF_NOT_EQUAL, again);
    }
    if (as->frame_size > whole_pages)
        put_arithmetic(as, AS_SUB, 8, in_register(RSP), (int32_t)(as->frame_size - whole_pages));
    if (as->frame_size)
        note_unwinding(as, NOTE_FRAME, RSP, above + as->frame_size);
}

static void zero_slots(assembler *as)
{
    enum { MOVUPS = 0x11 | ESCAPE, MOST_UNROLLED = 128 };
    const uint32_t size = (uint32_t)round_up(as->mf->area_sizes[VALUE_ZEROED - VALUE_OUTGOING], 16);
    rm_operand start = in_memory(RSP, (int32_t)as->area_offsets[VALUE_ZEROED - VALUE_OUTGOING]);
    make_room_in_draft(as);
    if (size)
        put_instruction(as, 0x57 | ESCAPE, XMM15, in_register(XMM15));
    for (uint32_t done = 0; size <= MOST_UNROLLED && done < size;
         done += 16, start.displacement += 16)
        put_instruction(as, MOVUPS, XMM15, start);
    if (size <= MOST_UNROLLED)
        return;
    const uint32_t again = new_label(as);
    start.index = R11;
    put_number(as, R11, size - 16, false);
    place_label(as, again);
    put_instruction(as, MOVUPS, XMM15, start);
    put_arithmetic(as, AS_SUB, 4, in_register(R11), 16);
    add_jump_to(as, IF_NOT_BELOW, again);
}

/* The limit leaves a margin, so a small frame may be made before it is checked, and one of a
 * function that calls nothing need not be. */
void encode_x86_entry(assembler *as)
{
    const machine_func *mf = as->mf;
    const uint32_t above = 8 * (1 + (uint32_t)count_of(saved_regs(as))), size = lay_out_frame(as);
    as->frame_size =
        size || mf->calls || mf->traps ? (uint32_t)round_up(size + above, 16) - above : 0;
    as->area_offsets[VALUE_INCOMING - VALUE_OUTGOING] = as->frame_size + above;
    const rm_operand limit = in_thread(mf->job->stack_limit_offset);
    const bool is_large = as->frame_size >= PAGE;
    if (mf->job->is_for_engine && is_large) {
        note_origin(as, 0, true);
        put_instruction(as, LEA, R11, in_memory(RSP, -(int32_t)as->frame_size));
        put_instruction(as, 0x3b | WIDE | BY_THREAD, R11, limit);
        uint8_t *const fits = begin_skip(as, IF_NOT_BELOW);
        call_x86_attend_routine(as, as->frame_size);
        end_skip(as, fits);
    }
    uint32_t pushed = 8;
    EACH_REG (reg, saved_regs(as)) {
        put_push_or_pop(as, PUSH, reg);
        note_unwinding(as, NOTE_FRAME, RSP, pushed += 8);
        note_unwinding(as, NOTE_SAVED, reg, pushed);
    }
    lower_stack_pointer(as, above);
    if (mf->job->is_for_engine && !is_large && mf->calls) {
        const uint32_t back = new_label(as);
        put_instruction(as, 0x3b | WIDE | BY_THREAD, RSP, limit);
        put_far_branch(as, IF_BELOW, add_stub(as, STIL_NO_TRAP, back));
        place_label(as, back);
    }
    zero_slots(as);
}

static void encode_return(assembler *as)
{
    const uint32_t above = 8 * (1 + (uint32_t)count_of(saved_regs(as)));
    uint32_t left = above;
    if (as->block < as->mf->blocks.at + as->first_in_frame) {
        put_byte(as, 0xc3);
        return;
    }
    if (as->frame_size) {
        put_arithmetic(as, AS_ADD, 8, in_register(RSP), (int32_t)as->frame_size);
        note_unwinding(as, NOTE_FRAME, RSP, left);
    }
    for (unsigned reg = R15; reg >= RBX; reg--) {
        if (saved_regs(as) & only(reg)) {
            put_push_or_pop(as, POP, reg);
            note_unwinding(as, NOTE_FRAME, RSP, left -= 8);
        }
    }
    put_byte(as, 0xc3);
    note_unwinding(as, NOTE_FRAME, RSP, above + as->frame_size);
}

/* ---- Switches ---- */

static void apply_number(assembler *as, unsigned extension, unsigned size, unsigned reg,
                         int64_t number)
{
    if (number == (int32_t)number) {
        put_arithmetic(as, extension, size, in_register(reg), (int32_t)number);
        return;
    }
    put_number(as, R11, (uint64_t)number, false);
    put_instruction(as, (extension << 3 | 3) | WIDE, reg, in_register(R11));
}

void compare_x86_case(assembler *as, const instruction *in, int64_t value)
{
    apply_number(as, AS_CMP, in->size, in->regs[A], value);
}

void jump_by_x86_table(assembler *as, const instruction *in, const jump_table *table)
{
    const unsigned index = in->regs[RESULT];
    const machine_case *first = table->cases;
    put_instruction(as, 0x8b | wide_if(in->size), index, in_register(in->regs[A]));
    if (first->value)
        apply_number(as, AS_SUB, in->size, index, first->value);
    apply_number(as, AS_CMP, in->size, index, first[table->count - 1].value - first->value);
    add_jump_to(as, IF_ABOVE, table->otherwise);
    put_instruction(as, LEA, R11, beside_code(AT_LABEL, table->label, 0));
    put_instruction(as, 0x63 | WIDE, index,
                    (rm_operand){IN_MEMORY, R11, (uint8_t)index, .scale = 2});
    put_instruction(as, 0x03 | WIDE, index, in_register(R11));
    put_instruction(as, INDIRECT_GROUP, 4, in_register(index));
}

/* ---- Instructions ---- */

void encode_control(assembler *as, const instruction *in)
{
    const machine_func *mf = as->mf;
    uint32_t back;
    switch (in->op) {
    case M_TRAP_IF:
        put_far_branch(as, in->variant, add_stub(as, (stil_trap_code)in->immediate, 0));
        break;
    case M_POLL:
        put_arithmetic(as, AS_SUB, 8, in_thread(mf->job->fuel_offset), 1);
        put_far_branch(as, IF_SIGN, add_stub(as, STIL_NO_TRAP, back = new_label(as)));
        place_label(as, back);
        break;
    case M_CALL:
        clear_upper_halves(as);
        if (in->variant)
            put_number(as, RAX, in->variant - 1U, false);
        if (in->immediate < 0)
            put_instruction(as, INDIRECT_GROUP, 2, in_register(x86_64.callee));
        else
            put_call(as, (uint32_t)in->immediate);
        break;
    case M_RETURN:
        clear_upper_halves(as);
        encode_return(as);
        break;
    default: /* what is passed or received is in its register */
        break;
    }
}

/* ---- An engine's routines ---- */

static void put_routine_address(assembler *as, const void *routine, engine_routines routines)
{
    uint64_t address;
    memcpy(&address, routine, sizeof address);
    put_number(as, RDI, (uintptr_t)routines.code, false);
    put_number(as, RAX, address, false);
}

static void move_volatile_regs(assembler *as, bool are_saved, unsigned vector_size)
{
    int32_t offset = 0;
    EACH_REG (reg, (x86_64.usable[GENERAL] | x86_64.usable[FLOATING]) & ~x86_64.preserved) {
        if (reg < XMM0)
            put_instruction(as, (are_saved ? 0x89 : 0x8b) | WIDE, reg, in_memory(RBP, offset -= 8));
        else
            move_vector(as, vector_size, reg, in_memory(RBP, offset -= (int32_t)vector_size),
                        are_saved);
    }
}

size_t write_x86_routines(uint8_t *to, engine_routines routines, unsigned features)
{
    const unsigned vector_size = x86_vector_target(features).bytes;
    assembler writer = {0}, *as = &writer;
    as->at = to;
    put_register_move(as, RSI, RDI);
    put_instruction(as, 0x8b | WIDE, RDX, in_memory(RSP, 0));
    put_routine_address(as, &routines.trap, routines);
    put_instruction(as, INDIRECT_GROUP, 4, in_register(RAX));

    const size_t second = (size_t)(as->at - to);
    put_push_or_pop(as, PUSH, RBP);
    put_register_move(as, RBP, RSP);
    put_arithmetic(as, AS_SUB, 8, in_register(RSP), XMM0 * (8 + WIDEST_VECTOR));
    put_arithmetic(as, AS_AND, 8, in_register(RSP), -16);
    move_volatile_regs(as, true, vector_size);
    put_register_move(as, RSI, R11);
    put_instruction(as, 0x8b | WIDE, RDX, in_memory(RBP, 8));
    put_routine_address(as, &routines.attend, routines);
    put_instruction(as, INDIRECT_GROUP, 2, in_register(RAX));
    move_volatile_regs(as, false, vector_size);
    put_bytes(as, 0xc3c9, 2); /* leave; ret */
    return second;
}
