/* bytes.c - the encoding of instructions, as Intel's manual has it in chapter 2 of volume 2. */
#include "targets/native/x86/bytes.h"

static bool fits_a_byte(int32_t number)
{
    return number == (int8_t)number;
}

static void put_distance(assembler *as, unsigned opcode, rm_operand rm)
{
    const mark_kind kind = rm.kind == AT_LABEL    ? MARK_DISTANCE
                           : rm.kind == AT_SYMBOL ? NOTE_NEAR
                                                  : NOTE_FAR;
    add_mark(as, kind, 0, rm.target, rm.displacement - 4 - (int32_t)(opcode / THEN_1 % 8));
    put_bytes(as, 0, 4);
}

enum { HAS_SIB = 4, NO_BASE = 5 };

static void put_rare_modrm(assembler *as, unsigned opcode, unsigned reg, rm_operand rm)
{
    put_byte(as, reg | (rm.kind == IN_THREAD ? HAS_SIB : NO_BASE));
    if (rm.kind == IN_THREAD)
        put_bytes(as, (HAS_SIB << 3 | NO_BASE) | (uint64_t)(uint32_t)rm.displacement << 8, 5);
    else
        put_distance(as, opcode, rm);
}

/* Here and below, a byte that may be left out is written anyway, and then passed or not. */
static inline void put_modrm(assembler *as, uint8_t *at, unsigned opcode, unsigned reg,
                             rm_operand rm)
{
    const unsigned base = rm.base & 7;
    reg = (reg & 7) << 3;
    if (rm.kind == IN_REGISTER) {
        *at = (uint8_t)(0xc0 | reg | base);
        as->at = at + 1;
    } else if (rm.kind == IN_MEMORY) {
        /* EVEX would multiply a displacement of one byte. */
        const unsigned has_displacement = (rm.displacement != 0) | (base == NO_BASE);
        const unsigned mode =
            has_displacement +
            (has_displacement & (!fits_a_byte(rm.displacement) | ((opcode & ONLY_EVEX) != 0)));
        const bool has_sib = (rm.index != NO_REG) | (base == HAS_SIB);
        at[0] = (uint8_t)(mode << 6 | reg | (has_sib ? HAS_SIB : base));
        at[1] = (uint8_t)((unsigned)rm.scale << 6 | (rm.index & 7U) << 3 | base);
        memcpy(at + 1 + has_sib, &rm.displacement, sizeof rm.displacement);
        as->at = at + 1 + has_sib + (size_t)mode * mode;
    } else {
        as->at = at;
        put_rare_modrm(as, opcode, reg, rm);
    }
}

/* R, X and B: the fourth bits of the three registers. */
static unsigned high_bits(unsigned reg, rm_operand rm)
{
    return (reg & 8) >> 1 | (rm.index & 8U) >> 2 | (rm.base & 8U) >> 3;
}

/* Where the upper halves of registers are in use, the older forms would have to wait for them. What
 * only moves or compares has no first operand. */
static void put_scalar_as_vex(assembler *as, unsigned opcode, unsigned reg, rm_operand rm)
{
    static const uint8_t moves[] = {0x10, 0x11, 0x28, 0x2c, 0x2e, 0x6e, 0x7e};
    put_vex(as, opcode, reg, memchr(moves, (uint8_t)opcode, sizeof moves) ? 0 : reg, rm);
}

void put_instruction(assembler *as, unsigned opcode, unsigned reg, rm_operand rm)
{
    if ((reg | rm.base) >= XMM0 && as->mf && as->mf->widest_value > 16) {
        put_scalar_as_vex(as, opcode, reg, rm);
        return;
    }
    static const uint8_t prefixes[] = {0, 0x66, 0xf3, 0xf2}, escapes[] = {0, 0, 0x38, 0x3a};
    const unsigned escape = opcode / ESCAPE % 4;
    unsigned rex = (opcode & WIDE ? 8 : 0) | high_bits(reg, rm);
    uint8_t *at = as->at;
    if (opcode & (PREFIX_F2 | BYTE_REGS | BY_THREAD)) {
        *at = 0x64;
        at += (opcode & BY_THREAD) != 0;
        *at = prefixes[opcode / PREFIX_66 % 4];
        at += *at != 0;
        rex |= (opcode & BYTE_REGS) && (rm.kind == IN_REGISTER ? rm.base : reg) >= RSP ? 0x40 : 0;
    }
    *at = (uint8_t)(0x40 | rex);
    at += rex != 0;
    at[0] = 0x0f;
    at[1] = escapes[escape];
    at += (escape > 0) + (escape > 1);
    *at = (uint8_t)opcode;
    put_modrm(as, at + 1, opcode, reg, rm);
}

void put_vex(assembler *as, unsigned opcode, unsigned reg, unsigned other, rm_operand rm)
{
    const unsigned high = high_bits(reg, rm), escape = opcode / ESCAPE % 4;
    const unsigned last =
        (~other & 15) << 3 | (opcode & OF_32_BYTES ? 4 : 0) | opcode / PREFIX_66 % 4;
    if (escape == 1 && !(high & 3) && !(opcode & WIDE))
        put_bytes(as, 0xc5 | (high ? last : last | 0x80) << 8, 2);
    else
        put_bytes(as,
                  0xc4 | ((~high & 7) << 5 | escape) << 8 |
                      (opcode & WIDE ? last | 0x80 : last) << 16,
                  3);
    put_byte(as, opcode);
    put_modrm(as, as->at, opcode, reg, rm);
}

void put_evex(assembler *as, unsigned opcode, unsigned size, unsigned reg, unsigned other,
              rm_operand rm)
{
    put_byte(as, 0x62);
    put_byte(as, (~high_bits(reg, rm) & 7) << 5 | 0x10 | opcode / ESCAPE % 4);
    put_byte(as, (opcode & (WIDE | WIDE_IN_EVEX) ? 0x80 : 0) | (~other & 15) << 3 | 4 |
                     opcode / PREFIX_66 % 4);
    put_byte(as, (opcode & ZEROES_REST ? 0x80 : 0) | size / 32 << 5 | 8 |
                     (opcode & UNDER_MASK ? 1 : 0));
    put_byte(as, opcode);
    put_modrm(as, as->at, opcode | ONLY_EVEX, reg, rm);
}

void put_arithmetic(assembler *as, unsigned extension, unsigned size, rm_operand rm,
                    int32_t immediate)
{
    const bool is_short = fits_a_byte(immediate);
    const unsigned opcode =
        size == 1 ? 0x80 | THEN_1 : wide_if(size) | (is_short ? 0x83 | THEN_1 : 0x81 | THEN_4);
    put_instruction(as, opcode | (rm.kind == IN_THREAD ? BY_THREAD : 0), extension, rm);
    put_bytes(as, (uint32_t)immediate, is_short ? 1 : 4);
}

void put_number(assembler *as, unsigned reg, uint64_t bits, bool keeps_flags)
{
    if (!bits && !keeps_flags) {
        put_instruction(as, 0x33, reg, in_register(reg));
    } else if (bits > UINT32_MAX && (int64_t)bits == (int32_t)bits) {
        put_instruction(as, 0xc7 | WIDE, 0, in_register(reg));
        put_bytes(as, bits, 4);
    } else {
        if (bits > UINT32_MAX || reg >= R8)
            put_byte(as, 0x40 | (bits > UINT32_MAX ? 8 : 0) | reg >> 3);
        put_byte(as, 0xb8 | (reg & 7));
        put_bytes(as, bits, bits > UINT32_MAX ? 8 : 4);
    }
}

void put_register_move(assembler *as, unsigned to, unsigned from)
{
    if (to == from)
        return;
    if ((to >= XMM0) == (from >= XMM0))
        put_instruction(as, to >= XMM0 ? 0x28 | ESCAPE : 0x8b | WIDE, to, in_register(from));
    else if (to >= XMM0)
        put_instruction(as, 0x6e | ESCAPE | PREFIX_66 | WIDE, to, in_register(from));
    else
        put_instruction(as, 0x7e | ESCAPE | PREFIX_66 | WIDE, from, in_register(to));
}

/* ---- Jumps ---- */

void put_far_branch(assembler *as, unsigned condition, uint32_t label)
{
    put_bytes(as, 0x0f | (0x80 | x86_condition(condition)) << 8, 2);
    put_distance(as, 0, beside_code(AT_LABEL, label, 0));
}

uint8_t *begin_skip(assembler *as, unsigned condition)
{
    put_bytes(as, condition == ALWAYS ? 0xeb : 0x70 | x86_condition(condition), 2);
    return as->at;
}

void end_skip(const assembler *as, uint8_t *after_jump)
{
    after_jump[-1] = (uint8_t)(as->at - after_jump);
}

void fill_in_x86_note(uint8_t *to, const code_mark *note, uint64_t here, uint64_t target)
{
    const uint32_t distance = (uint32_t)(target - here) + (uint32_t)note->amount;
    memcpy(to, &distance, sizeof distance);
}

void write_x86_jump(uint8_t *to, const code_mark *jump, int32_t distance)
{
    const unsigned condition = jump->detail, size = jump->size;
    distance -= (int32_t)size;
    if (size == 2) {
        to[0] = (uint8_t)(condition == ALWAYS ? 0xeb : 0x70 | x86_condition(condition));
        to[1] = (uint8_t)distance;
        return;
    }
    to[0] = condition == ALWAYS ? 0xe9 : 0x0f;
    to[1] = (uint8_t)(0x80 | x86_condition(condition));
    memcpy(to + size - sizeof distance, &distance, sizeof distance);
}

void write_x86_padding(uint8_t *to, size_t size)
{
    enum { LONGEST = 9 };
    static const uint8_t nops[LONGEST][LONGEST] = {{0x90},
                                                   {0x66, 0x90},
                                                   {0x0f, 0x1f, 0},
                                                   {0x0f, 0x1f, 0x40, 0},
                                                   {0x0f, 0x1f, 0x44, 0, 0},
                                                   {0x66, 0x0f, 0x1f, 0x44, 0, 0},
                                                   {0x0f, 0x1f, 0x80, 0, 0, 0, 0},
                                                   {0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0},
                                                   {0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0}};
    for (size_t length; size > 0; size -= length, to += length) {
        length = size < LONGEST ? size : LONGEST;
        memcpy(to, nops[length - 1], length);
    }
}
