/* words.c - numbers and addresses, in the fewest instructions that hold them. */
#include "targets/native/aarch64/words.h"

uint32_t aarch64_condition(unsigned condition)
{
    enum { EQ, NE, HS, LO, MI, VS = 6, LS = 9, GE, LT, GT, LE };
    static const uint8_t numbers[] = {[IF_OVERFLOW] = VS,
                                      [IF_BELOW] = LO,
                                      [IF_EQUAL] = EQ,
                                      [IF_NOT_ABOVE] = LS,
                                      [IF_SIGN] = MI,
                                      [IF_UNORDERED] = VS,
                                      [IF_LESS] = LT,
                                      [IF_NOT_GREATER] = LE,
                                      [OF_REALS | IF_BELOW] = LT,
                                      [OF_REALS | IF_NOT_ABOVE] = LE,
                                      [OF_REALS | IF_EQUAL] = EQ,
                                      [OF_SUM | IF_BELOW] = HS,
                                      [OF_PRODUCT | IF_OVERFLOW] = NE};
    return numbers[condition & ~1U] ^ (condition & 1);
}

/* ---- Numbers ---- */

static uint64_t magnitude_of(int64_t number)
{
    return number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
}

bool fits_a_sum(int64_t number)
{
    const uint64_t magnitude = magnitude_of(number);
    return magnitude <= 0xfff || !(magnitude & ~UINT64_C(0xfff000));
}

static uint64_t rotated_right(uint64_t bits, unsigned count)
{
    return bits >> count % 64 | bits << (0 - count) % 64;
}

/* Such bits repeat with some period, within which they are one row of ones, rotated. */
int32_t bit_pattern_of(uint64_t bits, unsigned size)
{
    bits = size == 4 ? (uint32_t)bits * UINT64_C(0x100000001) : bits;
    const uint64_t starts = bits & ~rotated_right(bits, 63);
    const unsigned rows = (unsigned)__builtin_popcountll(starts);
    if (!rows || !is_power_of_two(rows) || rotated_right(bits, 64 / rows) != bits)
        return -1;
    const unsigned period = 64 / rows, ones = (unsigned)__builtin_popcountll(bits) / rows,
                   rotation = (period - (unsigned)__builtin_ctzll(starts)) % period;
    return (int32_t)((period == 64) << 22 | rotation << 16 |
                     ((0 - 2 * period) % 64 | (ones - 1)) << 10);
}

static unsigned num_halfwords(uint64_t bits)
{
    unsigned count = 0;
    for (; bits; bits >>= 16)
        count += (bits & 0xffff) != 0;
    return count;
}

/* The first instruction sets 16 bits, and makes the others all zeros or all ones. */
void load_number(assembler *as, unsigned reg, uint64_t bits)
{
    enum { ORR_BITS = 0x32000000 };
    const unsigned size = bits >> 32 ? 8 : 4;
    const uint64_t inverse = size == 8 ? ~bits : (uint32_t)~bits;
    const bool is_inverted = num_halfwords(inverse) < num_halfwords(bits);
    uint64_t rest = is_inverted ? inverse : bits;
    if (num_halfwords(rest) > 1 && bit_pattern_of(bits, size) >= 0) {
        put_with_regs(as, ORR_BITS | wide_bit(size) | (uint32_t)bit_pattern_of(bits, size), reg, ZR,
                      0);
        return;
    }
    uint32_t word = is_inverted ? MOVN : MOVZ;
    do {
        const unsigned half = rest ? (unsigned)__builtin_ctzll(rest) / 16 : 0;
        const uint32_t field = (word == MOVK ? bits : rest) >> 16 * half & 0xffff;
        put_with_regs(as, word | wide_bit(size) | half << 21 | field << 5, reg, 0, 0);
        rest &= ~(UINT64_C(0xffff) << 16 * half);
        word = MOVK;
    } while (rest);
}

static void add_immediate(assembler *as, uint32_t word, unsigned to, unsigned from, uint64_t number)
{
    enum {
        IMMEDIATE = 0x1a000000,
        TIMES_4096 = 1 << 22
    }; /* the first turns ADD's bits into its own */
    const uint32_t fields =
        number > 0xfff ? TIMES_4096 | (uint32_t)number >> 2 : (uint32_t)number << 10;
    put_with_regs(as, (word ^ IMMEDIATE) | fields, to, from, 0);
}

void add_number(assembler *as, unsigned size, uint32_t flags, unsigned to, unsigned from,
                int64_t number)
{
    const uint64_t magnitude = magnitude_of(number);
    const uint32_t word = (number < 0 ? SUB : ADD) | wide_bit(size) | flags;
    if (fits_a_sum(number)) {
        add_immediate(as, word, to, from, magnitude);
    } else if (!flags && magnitude < 1 << 24) {
        add_immediate(as, word, to, from, magnitude & 0xfff000);
        add_immediate(as, word, to, to, magnitude & 0xfff);
    } else {
        const unsigned holder = from == SPARE ? SECOND_SPARE : SPARE;
        load_number(as, holder, magnitude);
        put_with_regs(as, word | EXTENDED, to, from, holder);
    }
}

void move_register(assembler *as, unsigned to, unsigned from)
{
    enum { ORR_VECTORS = 0x4ea01c00, FMOV_TO_INTEGER = 0x1e660000, FMOV_TO_REAL = 0x1e670000 };
    if (to == from)
        return;
    if (to >= V0 && from >= V0)
        put_with_regs(as, ORR_VECTORS, to, from, from);
    else if (to >= V0 || from >= V0)
        put_with_regs(as, (to >= V0 ? FMOV_TO_REAL : FMOV_TO_INTEGER) | wide_bit(8), to, from, 0);
    else
        put_with_regs(as, ORR | wide_bit(8), to, ZR, from);
}

/* ---- Memory ---- */

static void add_index(assembler *as, unsigned to, unsigned from, memory_place place)
{
    put_with_regs(as, ADD | wide_bit(8) | (from == SP ? EXTENDED : 0) | (uint32_t)place.scale << 10,
                  to, from, place.index);
}

void compute_address(assembler *as, unsigned reg, memory_place place)
{
    if (place.index == ZR) {
        add_number(as, 8, 0, reg, place.base, place.displacement);
        return;
    }
    if (place.displacement)
        add_number(as, 8, 0, SPARE, place.base, place.displacement);
    add_index(as, reg, place.displacement ? SPARE : place.base, place);
}

/* An instruction takes an index that is scaled by its size or not at all, or else an offset: any
 * small one, or a multiple of its size. */
void access_memory(assembler *as, unsigned how, unsigned size, unsigned reg, memory_place place)
{
    enum { ACCESS = 0x38000000, OF_VECTOR = 1 << 26, SCALED = 1 << 24, INDEXED = 0x00206800 };
    const unsigned log = log_of(size);
    const uint32_t word =
        ACCESS | (reg >= V0 ? OF_VECTOR : 0) | log % 4 << 30 | log / 4 << 23 | how << 22;
    const uint32_t offset = (uint32_t)place.displacement;
    if (place.index != ZR && !offset && (!place.scale || place.scale == log)) {
        put_with_regs(as, word | INDEXED | (place.scale ? 1U << 12 : 0), reg, place.base,
                      place.index);
    } else if (place.index == ZR && offset % size == 0 && offset / size <= 0xfff) {
        put_with_regs(as, word | SCALED | offset / size << 10, reg, place.base, 0);
    } else if (place.index == ZR && offset + 256 < 512) {
        put_with_regs(as, word | offset % 512 << 12, reg, place.base, 0);
    } else {
        compute_address(as, SPARE, place);
        put_with_regs(as, word | SCALED, reg, SPARE, 0);
    }
}
