/* words.h - the words of instructions, as section C4.1 of Arm's manual for the architecture has
 * them.  Each is its fixed bits, to which the registers and other fields are added. */
#ifndef TARGETS_NATIVE_AARCH64_WORDS_H
#define TARGETS_NATIVE_AARCH64_WORDS_H

#include "targets/native/aarch64/aarch64.h"

enum {
    ADD = 0x0b000000, /* these five take a register, which may be shifted */
    SUB = 0x4b000000,
    AND = 0x0a000000,
    ORR = 0x2a000000,
    EOR = 0x4a000000,
    WITH_FLAGS = 1 << 29, /* for ADD and SUB */
    EXTENDED = 0x00206000 /* for them too: the register is shifted by at most 4, and 31 is sp */
};

/* These set 16 bits of a register, and invert, clear or keep the rest. */
enum { MOVN = 0x12800000, MOVZ = 0x52800000, MOVK = 0x72800000 };

static inline uint32_t wide_bit(unsigned size)
{
    return size == 8 ? UINT32_C(1) << 31 : 0;
}

/* The same for an instruction on floats. */
static inline uint32_t double_bit(unsigned size)
{
    return size == 8 ? UINT32_C(1) << 22 : 0;
}

static inline void put_word(assembler *as, uint32_t word)
{
    put_bytes(as, word, sizeof word);
}

/* With the registers that the manual calls Rd or Rt, Rn and Rm.  One that it lacks is 0. */
static inline void put_with_regs(assembler *as, uint32_t word, unsigned d, unsigned n, unsigned m)
{
    put_word(as, word | (d & 31) | (n & 31) << 5 | (m & 31) << 16);
}

/* The number that instructions know a condition by. */
uint32_t aarch64_condition(unsigned condition);

/* ---- Numbers ---- */

/* Whether a sum or a difference can hold it, or else its negation. */
bool fits_a_sum(int64_t number);

/* The fields of a logical instruction that stand for these bits, or -1 if none do. */
int32_t bit_pattern_of(uint64_t bits, unsigned size);

void load_number(assembler *as, unsigned reg, uint64_t bits);

/* to = from + number, where both may be sp, or `to` ZR if `flags` is WITH_FLAGS. */
void add_number(assembler *as, unsigned size, uint32_t flags, unsigned to, unsigned from,
                int64_t number);

/* Between registers of any classes. */
void move_register(assembler *as, unsigned to, unsigned from);

/* ---- Memory ---- */

typedef struct {
    uint8_t base, index, scale; /* the index is ZR if there is none */
    int32_t displacement;
} memory_place;

static inline memory_place offset_from(unsigned base, int32_t displacement)
{
    return (memory_place){(uint8_t)base, ZR, 0, displacement};
}

enum { STORES, LOADS, LOADS_SIGNED_TO_64, LOADS_SIGNED_TO_32 };

/* `size` is up to 16 bytes.  It may overwrite SPARE, and no other. */
void access_memory(assembler *as, unsigned how, unsigned size, unsigned reg, memory_place place);
void compute_address(assembler *as, unsigned reg, memory_place place);

/* ---- What depends on a distance ---- */

void load_symbol_address(assembler *as, unsigned reg, uint32_t number);

/* These may overwrite both spare registers where the label is far. */
void load_label_address(assembler *as, unsigned reg, uint32_t label);
void load_real_at_label(assembler *as, unsigned size, unsigned reg, uint32_t label);

/* The condition is IF_EQUAL or IF_NOT_EQUAL. */
void jump_by_zero(assembler *as, unsigned condition, unsigned size, unsigned reg, uint32_t label);

void write_aarch64_jump(uint8_t *to, const code_mark *jump, int32_t distance);
void write_aarch64_padding(uint8_t *to, size_t size);
void fill_in_aarch64_note(uint8_t *to, const code_mark *note, uint64_t here, uint64_t target);

#endif
