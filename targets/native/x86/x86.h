/* x86.h - the registers, conditions and operations of x86-64, which the files of this folder share.
 */
#ifndef TARGETS_NATIVE_X86_X86_H
#define TARGETS_NATIVE_X86_X86_H

#include "targets/native/assemble.h"
#include "targets/native/patterns/patterns.h"

/* Registers have the numbers that instructions know them by. */
enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    XMM0,
    XMM15 = XMM0 + 15
};

/* The number that instructions know a condition by.  M_FEQUAL sets the flags to "not equal" if the
 * two are equal. */
static inline unsigned x86_condition(unsigned condition)
{
    return (condition & 15) ^ ((condition | 1) == (OF_REALS | IF_NOT_EQUAL));
}

/* Beyond x86-64-v2. */
enum { HAS_BMI1 = 1, HAS_BMI2 = 2, HAS_LZCNT = 4, HAS_FMA = 8, HAS_AVX2 = 16 };
enum { HAS_AVX512 = 32 }; /* with its parts BW, DQ, VL and VBMI */

static inline bool has_feature(const selector *s, unsigned feature)
{
    return s->mf->job->features & feature;
}

enum {
    X_SHIFT_CL = FIRST_OWN_OP, /* M_SHIFT_BY is that of BMI2 */
    X_BSF,
    X_BSR,
    X_LESSER, /* A < B ? A : B */
    X_GREATER,
    X_FAND,
    X_FOR,
    X_FXOR,
    X_ADD_TO, /* as M_STORE, but it adds */
    X_VECTOR, /* see vectors/vectors.h; the rest differ only in what the allocator must know */
    X_VECTOR_OF_REGS,
    X_VECTOR_INTO_A,
    X_VECTOR_IN_PLACE,
    X_VECTOR_COMMUTING,
    NUM_X86_OPS
};

/* ---- Selection ---- */

/* patterns.c */
extern const pattern x86_patterns[NUM_STOCK_OPS];

/* floats.c */
void select_sign(selector *s, const node *a, pattern p);
void select_x86_choice(selector *s, const node *a, pattern p);
void select_truncation(selector *s, const node *a, pattern p);
void select_from_unsigned(selector *s, const node *a, pattern p);

/* ---- Encoding ---- */

/* encode.c */
void encode_x86(assembler *as, const instruction *in);
void encode_x86_move(assembler *as, const machine_move *move, bool keeps_flags);

/* control.c */
void encode_x86_entry(assembler *as);
void encode_control(assembler *as, const instruction *in);
void call_x86_trap_routine(assembler *as, stil_trap_code trap);
void call_x86_attend_routine(assembler *as, uint32_t frame_size);
void compare_x86_case(assembler *as, const instruction *in, int64_t value);
void jump_by_x86_table(assembler *as, const instruction *in, const jump_table *table);
size_t write_x86_routines(uint8_t *to, engine_routines routines, unsigned features);

#endif
