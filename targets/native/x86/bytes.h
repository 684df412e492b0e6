/* bytes.h - the bytes of one instruction: prefixes, the opcode, and the operand that ModRM names.
 */
#ifndef TARGETS_NATIVE_X86_BYTES_H
#define TARGETS_NATIVE_X86_BYTES_H

#include "targets/native/x86/x86.h"

enum { NO_REG = RSP }; /* as an index, which that register cannot be */

enum { IN_REGISTER, IN_MEMORY, AT_LABEL, AT_SYMBOL, IN_ADDRESS_TABLE, IN_THREAD };

/* A register, or memory. */
typedef struct {
    uint8_t kind, base, index, scale;
    int32_t displacement;
    uint32_t target; /* the label or the symbol */
} rm_operand;

static inline rm_operand in_register(unsigned reg)
{
    return (rm_operand){IN_REGISTER, (uint8_t)reg, .index = NO_REG};
}

static inline rm_operand in_memory(unsigned base, int32_t displacement)
{
    return (rm_operand){IN_MEMORY, (uint8_t)base, NO_REG, .displacement = displacement};
}

static inline rm_operand beside_code(int kind, uint32_t target, int32_t displacement)
{
    return (rm_operand){(uint8_t)kind, RAX, NO_REG, .displacement = displacement, .target = target};
}

/* An opcode is its last byte, with these added. */
enum {
    ESCAPE = 1 << 8, /* 0F; the next two are 0F 38 and 0F 3A */
    ESCAPE_38 = 2 << 8,
    ESCAPE_3A = 3 << 8,
    PREFIX_66 = 1 << 10,
    PREFIX_F3 = 2 << 10,
    PREFIX_F2 = 3 << 10,
    WIDE = 1 << 12,      /* REX.W */
    BYTE_REGS = 1 << 13, /* registers 4 to 7 are spl to dil */
    THEN_1 = 1 << 14, /* an immediate of so many bytes follows, which a distance must allow for */
    THEN_2 = 2 << 14,
    THEN_4 = 4 << 14,
    BY_THREAD = 1 << 17,   /* for an operand IN_THREAD */
    OF_32_BYTES = 1 << 18, /* VEX.L */
    ONLY_EVEX = 1 << 19,
    WIDE_IN_EVEX = 1 << 20,
    UNDER_MASK = 1 << 21, /* k1 says which lanes it writes, */
    ZEROES_REST = 1 << 22 /* and the others do not stay */
};

static inline unsigned wide_if(unsigned size)
{
    return size == 8 ? WIDE : 0;
}

/* The prefix that makes an instruction of SSE work on one float or one double. */
static inline unsigned scalar_prefix(unsigned size)
{
    return size == 8 ? PREFIX_F2 : PREFIX_F3;
}

/* `reg` is a register, or an extension of the opcode. */
void put_instruction(assembler *as, unsigned opcode, unsigned reg, rm_operand rm);

/* The same in the VEX form, which has one register more. */
void put_vex(assembler *as, unsigned opcode, unsigned reg, unsigned other, rm_operand rm);

/* And in the EVEX form, which may work on 64 bytes. */
void put_evex(assembler *as, unsigned opcode, unsigned size, unsigned reg, unsigned other,
              rm_operand rm);

/* add, or, and, sub, xor or cmp, by the extension of its opcode. */
enum { AS_ADD, AS_OR, AS_AND = 4, AS_SUB, AS_XOR, AS_CMP };
void put_arithmetic(assembler *as, unsigned extension, unsigned size, rm_operand rm,
                    int32_t immediate);

void put_number(assembler *as, unsigned reg, uint64_t bits, bool keeps_flags);

/* Between registers of any classes. */
void put_register_move(assembler *as, unsigned to, unsigned from);

/* A branch that is always long, so that it may stand between a short one and its end. */
void put_far_branch(assembler *as, unsigned condition, uint32_t label);

/* A short jump forward, within the sequence for one instruction.  It lands where it is ended. */
uint8_t *begin_skip(assembler *as, unsigned condition);
void end_skip(const assembler *as, uint8_t *after_jump);

void fill_in_x86_note(uint8_t *to, const code_mark *note, uint64_t here, uint64_t target);
void write_x86_jump(uint8_t *to, const code_mark *jump, int32_t distance);
void write_x86_padding(uint8_t *to, size_t size);

#endif
