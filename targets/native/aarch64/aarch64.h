/* aarch64.h - the registers and operations of AArch64, which the files of this folder share.
 *
 * The encoder takes any number, offset and distance, and where one instruction cannot hold it, goes
 * by registers that it keeps for itself.  So selection need only know what is cheap.
 */
#ifndef TARGETS_NATIVE_AARCH64_AARCH64_H
#define TARGETS_NATIVE_AARCH64_AARCH64_H

#include "targets/native/assemble.h"
#include "targets/native/patterns/patterns.h"

/* An instruction has the low five bits of these numbers. */
enum {
    X0,
    X8 = 8,
    X9,
    X15 = 15,     /* breaks circles of moves, as does V29 */
    SPARE,        /* x16, for addresses; these two and V_SPARE hold nothing between instructions */
    SECOND_SPARE, /* x17, for numbers */
    X19 = 19,
    X28 = 28,
    LINK = 30,
    SP,      /* in an address, or a sum with an immediate or an extended register; */
    ZR = SP, /* and elsewhere this, which reads as zero */
    V0,
    V8 = V0 + 8,
    V15 = V0 + 15,
    V29 = V0 + 29,
    V_SPARE
};

enum {
    A_SHIFTED = FIRST_OWN_OP, /* the variant's operation, with B shifted as `immediate` says */
    A_MADD,                   /* B + A * INDEX */
    A_MSUB,
    A_FNEG,
    A_FABS,
    A_VECTOR,        /* the instruction `immediate`, which the variant names, of A and B */
    A_VECTOR_INTO_A, /* likewise of B and INDEX, into what A was */
    NUM_AARCH64_OPS
};

/* Added to the variant of M_TO_FLOAT and of M_TRUNCATE. */
enum { AS_UNSIGNED = 1 };

/* ---- Selection ---- */

/* patterns.c */
extern const pattern aarch64_patterns[NUM_STOCK_OPS];
bool aarch64_takes_number(unsigned op, unsigned size, int32_t number);

/* ---- Encoding ---- */

/* encode.c */
void encode_aarch64(assembler *as, const instruction *in);
void encode_aarch64_move(assembler *as, const machine_move *move, bool keeps_flags);

/* control.c */
void encode_aarch64_entry(assembler *as);
void encode_aarch64_control(assembler *as, const instruction *in);
void encode_aarch64_branch(assembler *as, const instruction *in, unsigned condition,
                           uint32_t label);
void call_aarch64_trap_routine(assembler *as, stil_trap_code trap);
void call_aarch64_attend_routine(assembler *as, uint32_t frame_size);
void compare_aarch64_case(assembler *as, const instruction *in, int64_t value);
void jump_by_aarch64_table(assembler *as, const instruction *in, const jump_table *table);
size_t write_aarch64_routines(uint8_t *to, engine_routines routines, unsigned features);

/* Whether it compares a register with zero for the branch after it, which then does both. */
bool is_part_of_branch(const instruction *in);

#endif
