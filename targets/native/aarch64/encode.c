/* encode.c - the words of moves, and of each instruction that stays within its block.  No move
 * changes the flags. */
#include "targets/native/aarch64/words.h"

enum {
    MADD = 0x1b000000,
    MSUB = 0x1b008000,
    SBFM = 0x13000000, /* these two move a field of bits, and so shift and extend */
    UBFM = 0x53000000,
    CSEL = 0x1a800000,
    CLZ = 0x5ac01000,
    ORN = ORR | 1 << 21
};

/* ---- Moves ---- */

static memory_place home_of(const assembler *as, vreg v)
{
    return offset_from(SP, offset_in_frame(as, value_numbered(as->mf, v)));
}

static unsigned size_at_home(const machine_value *value)
{
    return value->size ? value->size : 8;
}

/* The 8 bits that stand for a float with an exponent from -3 to 4 and 4 bits of fraction, or -1. */
static int32_t short_real(uint64_t bits, unsigned size)
{
    const unsigned unused = size == 8 ? 48 : 19, sign = 8 * size - 1;
    const uint64_t kept = bits >> unused & 0x7f, middle = UINT64_C(1) << (sign - 1);
    const uint64_t rest = kept & 0x40 ? middle - (UINT64_C(0x40) << unused) : middle;
    const uint64_t meant = (bits >> sign & 1) << sign | rest | (kept & 0x3f) << unused;
    return meant == bits ? (int32_t)((bits >> sign) << 7 | kept) : -1;
}

static void fetch_real(assembler *as, unsigned reg, vreg v)
{
    enum { CLEAR = 0x6f00e400, FMOV_NUMBER = 0x1e201000 };
    static const vector_bytes zeros;
    const machine_value *value = value_numbered(as->mf, v);
    const unsigned size = value->bits >> 32 ? 8 : 4;
    const int32_t field = value->size ? -1 : short_real(value->bits, size);
    if (value->size ? memcmp(as->mf->vectors.at[value->bits].bytes, zeros.bytes, value->size) == 0
                    : !value->bits)
        put_with_regs(as, CLEAR, reg, 0, 0);
    else if (field >= 0)
        put_with_regs(as, FMOV_NUMBER | double_bit(size) | (uint32_t)field << 13, reg, 0, 0);
    else
        load_real_at_label(as, size_at_home(value), reg, label_of_constant(as, v));
}

static void fetch(assembler *as, unsigned reg, vreg v, unsigned from)
{
    const machine_value *value = value_numbered(as->mf, v);
    if (from != AT_HOME)
        move_register(as, reg, from);
    else if (value->kind <= VALUE_ARGUMENT)
        access_memory(as, LOADS, size_at_home(value), reg, home_of(as, v));
    else if (value->kind == VALUE_CONSTANT && reg < V0)
        load_number(as, reg, value->bits);
    else if (value->kind == VALUE_CONSTANT)
        fetch_real(as, reg, v);
    else if (value->kind == VALUE_SYMBOL)
        load_symbol_address(as, reg, (uint32_t)value->bits);
    else
        compute_address(as, reg, home_of(as, v));
}

void encode_aarch64_move(assembler *as, const machine_move *move, bool keeps_flags)
{
    (void)keeps_flags;
    const machine_value *value = value_numbered(as->mf, move->value);
    const unsigned reg = move->to != AT_HOME     ? move->to
                         : move->from != AT_HOME ? move->from
                         : value->size           ? V_SPARE
                                                 : SECOND_SPARE;
    fetch(as, reg, move->value, move->from);
    if (move->to == AT_HOME)
        access_memory(as, STORES, size_at_home(value), reg, home_of(as, move->owner));
}

/* ---- Memory ---- */

static memory_place memory_operand(const assembler *as, const instruction *in)
{
    memory_place place =
        in->form == FORM_KNOWN ? home_of(as, in->known) : offset_from(in->regs[B], 0);
    place.displacement += in->displacement;
    place.index = in->values[INDEX] ? in->regs[INDEX] : ZR;
    place.scale = in->scale;
    return place;
}

static void move_field(assembler *as, uint32_t word, unsigned size, unsigned to, unsigned from,
                       unsigned rotation, unsigned last_bit)
{
    put_with_regs(as, word | wide_bit(size) | double_bit(size) | last_bit << 10 | rotation << 16,
                  to, from, 0);
}

static void encode_load(assembler *as, const instruction *in)
{
    static const uint8_t ways[] = {LOADS, LOADS_SIGNED_TO_32, LOADS_SIGNED_TO_64};
    const unsigned reg = in->regs[RESULT];
    if (in->form != FORM_VALUE)
        access_memory(as, ways[in->variant], in->size, reg, memory_operand(as, in));
    else if (in->size == 8)
        move_register(as, reg, in->regs[B]);
    else
        move_field(as, in->variant ? SBFM : UBFM, in->variant == SIGNED_TO_64 ? 8 : 4, reg,
                   in->regs[B], 0, 8U * in->size - 1);
}

/* ---- Integers ---- */

static void encode_arithmetic(assembler *as, const instruction *in)
{
    enum { ANDS = AND | 3 << 29, OF_BITS = 0x18000000 /* turns AND's bits into its own */ };
    static const uint32_t words[NUM_AARCH64_OPS] = {
        [M_ADD] = ADD, [M_SUB] = SUB, [M_AND] = AND,  [M_OR] = ORR,
        [M_XOR] = EOR, [M_CMP] = SUB, [M_TEST] = ANDS};
    const unsigned op = in->op == A_SHIFTED ? in->variant : in->op,
                   reg = in->values[RESULT] ? in->regs[RESULT] : ZR;
    const bool is_sum = words[op] == ADD || words[op] == SUB;
    const uint32_t flags = op == M_CMP || (op == in->op && in->variant) ? WITH_FLAGS : 0,
                   word = words[op] | wide_bit(in->size);
    const int64_t number = in->immediate;
    if (in->form != FORM_IMMEDIATE)
        put_with_regs(as, word | flags | (uint32_t)number, reg, in->regs[A], in->regs[B]);
    else if (is_sum && !number)
        put_with_regs(as, word | flags, reg, in->regs[A],
                      ZR); /* x + 0 and x - 0 carry differently */
    else if (is_sum)
        add_number(as, in->size, flags, reg, in->regs[A], op == M_ADD ? number : -number);
    else
        put_with_regs(as, (word ^ OF_BITS) | (uint32_t)bit_pattern_of((uint64_t)number, in->size),
                      reg, in->regs[A], 0);
}

static void encode_shift(assembler *as, const instruction *in)
{
    enum { EXTR = 0x13800000 };
    const unsigned bits = 8U * in->size, count = (unsigned)in->immediate, reg = in->regs[RESULT],
                   x = in->regs[A];
    const bool goes_left = in->variant == SHIFT_LEFT || in->variant == ROTATE_LEFT;
    const unsigned rotation = goes_left ? (bits - count) % bits : count;
    if (in->variant < SHIFT_LEFT)
        move_field(as, EXTR, in->size, reg, x, x, rotation); /* its fields lie the same way */
    else
        move_field(as, in->variant == SHIFT_SIGNED ? SBFM : UBFM, in->size, reg, x, rotation,
                   bits - 1 - (goes_left ? count : 0));
}

static void encode_shift_by(assembler *as, const instruction *in)
{
    static const uint32_t words[] = {[ROTATE_LEFT] = 0x1ac02c00,
                                     [ROTATE_RIGHT] = 0x1ac02c00,
                                     [SHIFT_LEFT] = 0x1ac02000,
                                     [SHIFT_RIGHT] = 0x1ac02400,
                                     [SHIFT_SIGNED] = 0x1ac02800};
    if (in->variant == ROTATE_LEFT)
        put_with_regs(as, SUB, SPARE, ZR, in->regs[B]);
    put_with_regs(as, words[in->variant] | wide_bit(in->size), in->regs[RESULT], in->regs[A],
                  in->variant == ROTATE_LEFT ? SPARE : in->regs[B]);
}

static void multiply(assembler *as, uint32_t word, unsigned to, unsigned a, unsigned b,
                     unsigned added)
{
    put_with_regs(as, word | (added & 31) << 10, to, a, b);
}

static void take_high_product(assembler *as, const instruction *in, unsigned to, bool is_signed)
{
    multiply(as, (is_signed ? 0x1b400000 : 0x1bc00000) | wide_bit(8), to, in->regs[A], in->regs[B],
             ZR);
}

/* No product sets flags, so the high half is compared with what extending the low one gives. */
static void encode_checked_product(assembler *as, const instruction *in)
{
    enum { SMADDL = 0x1b200000, UMADDL = 0x1ba00000, SHIFTED_SIGN = 2 << 22 | 63 << 10 };
    enum { SIGNED_WORD = 0x0020c000, UNSIGNED_WORD = 0x00204000 };
    const bool is_signed = in->op == M_MUL;
    const unsigned reg = in->regs[RESULT];
    const uint32_t compare = SUB | WITH_FLAGS | wide_bit(8);
    if (in->size == 4) {
        multiply(as, (is_signed ? SMADDL : UMADDL) | wide_bit(8), reg, in->regs[A], in->regs[B],
                 ZR);
        put_with_regs(as, compare | (is_signed ? SIGNED_WORD : UNSIGNED_WORD), ZR, reg, reg);
        return;
    }
    take_high_product(as, in, SPARE, is_signed);
    multiply(as, MADD | wide_bit(8), reg, in->regs[A], in->regs[B], ZR);
    put_with_regs(as, compare | SHIFTED_SIGN, ZR, SPARE, is_signed ? reg : ZR);
}

/* The processor's division never faults.  Only the least integer overflows when 1 is taken off. */
static void encode_division(assembler *as, const instruction *in)
{
    enum { UDIV = 0x1ac00800, SDIV = 0x1ac00c00, COMPARE_WITH_1_IF_EQUAL = 0x7a410800 };
    const uint32_t wide = wide_bit(in->size);
    const unsigned a = in->regs[A], b = in->regs[B];
    jump_by_zero(as, IF_EQUAL, in->size, b, add_stub(as, STIL_TRAP_DIVIDE_BY_ZERO, 0));
    if (in->variant && in->op == M_DIV) {
        add_number(as, in->size, WITH_FLAGS, ZR, b, 1);
        put_with_regs(as, COMPARE_WITH_1_IF_EQUAL | wide, 0, a, 0);
        add_jump_to(as, IF_OVERFLOW, add_stub(as, STIL_TRAP_OVERFLOW, 0));
    }
    put_with_regs(as, (in->variant ? SDIV : UDIV) | wide,
                  in->op == M_DIV ? in->regs[RESULT] : SPARE, a, b);
    if (in->op == M_REM)
        multiply(as, MSUB | wide, in->regs[RESULT], SPARE, b, a);
}

/* Only the vector unit counts ones. */
static void encode_count_of_ones(assembler *as, const instruction *in)
{
    enum { FMOV_WORD = 0x1e270000, COUNT_IN_BYTES = 0x0e205800, ADD_BYTES = 0x0e31b800 };
    put_with_regs(as, FMOV_WORD | wide_bit(in->size) | double_bit(in->size), V_SPARE, in->regs[B],
                  0);
    put_with_regs(as, COUNT_IN_BYTES, V_SPARE, V_SPARE, 0);
    put_with_regs(as, ADD_BYTES, V_SPARE, V_SPARE, 0);
    move_register(as, in->regs[RESULT], V_SPARE);
}

static void encode_selection(assembler *as, const instruction *in)
{
    enum { FCSEL = 0x1e600c00, CSINV = 0x5a800000, DUP_WORD = 0x4e040c00, BSL = 0x6e601c00 };
    const unsigned reg = in->regs[RESULT];
    const uint32_t holds = aarch64_condition(in->variant) << 12;
    if (!value_numbered(as->mf, in->values[RESULT])->size) {
        put_with_regs(as, (reg >= V0 ? FCSEL : CSEL | wide_bit(in->size)) | holds, reg, in->regs[B],
                      in->regs[A]);
        return;
    }
    put_with_regs(as, CSINV | holds, SPARE, ZR, ZR);
    put_with_regs(as, DUP_WORD, V_SPARE, SPARE, 0);
    put_with_regs(as, BSL, V_SPARE, in->regs[A], in->regs[B]);
    move_register(as, reg, V_SPARE);
}

/* ---- Floats ---- */

static void encode_float(assembler *as, const instruction *in)
{
    static const uint32_t words[NUM_AARCH64_OPS] = {
        [M_FADD] = 0x1e202800,   [M_FSUB] = 0x1e203800,     [M_FMUL] = 0x1e200800,
        [M_FDIV] = 0x1e201800,   [M_FMIN] = 0x1e205800,     [M_FMAX] = 0x1e204800,
        [M_FMA] = 0x1f000000,    [M_SQRT] = 0x1e21c000,     [M_ROUND] = 0x1e244000,
        [M_WIDEN] = 0x1e22c000,  [M_NARROW] = 0x1e224000,   [M_FCMP] = 0x1e202000,
        [M_FEQUAL] = 0x1e202000, [M_TO_FLOAT] = 0x1e220000, [M_TRUNCATE] = 0x1e380000,
        [A_FNEG] = 0x1e214000,   [A_FABS] = 0x1e20c000};
    static const uint8_t roundings[] = {[UPWARDS] = 1, [DOWNWARDS] = 2, [TOWARDS_ZERO] = 3};
    uint32_t word = words[in->op] | double_bit(in->size);
    if (in->op == M_ROUND)
        word |= (uint32_t)roundings[in->variant] << 15;
    else if (in->op == M_TO_FLOAT || in->op == M_TRUNCATE)
        word |= wide_bit(in->variant & ~(unsigned)AS_UNSIGNED) | (in->variant & AS_UNSIGNED) << 16;
    if (in->op == M_FMA)
        multiply(as, word, in->regs[RESULT], in->regs[A], in->regs[INDEX], in->regs[B]);
    else if (in->values[A])
        put_with_regs(as, word, in->values[RESULT] ? in->regs[RESULT] : 0, in->regs[A],
                      in->regs[B]);
    else
        put_with_regs(as, word, in->regs[RESULT], in->regs[B], 0);
}

/* ---- Any instruction ---- */

void encode_aarch64(assembler *as, const instruction *in)
{
    enum { RBIT = 0x5ac00000, CSINC = 0x1a800400 };
    const unsigned reg = in->regs[RESULT], a = in->regs[A], b = in->regs[B];
    const uint32_t wide = wide_bit(in->size);
    switch (in->op) {
    case M_COPY:
    case M_MOVE_BITS:
        fetch(as, reg, in->values[B], b);
        break;
    case M_LOAD:
        encode_load(as, in);
        break;
    case M_STORE: /* whose only immediate is 0 */
        access_memory(as, STORES, in->size, in->values[A] ? a : ZR, memory_operand(as, in));
        break;
    case M_ADDRESS:
        compute_address(as, reg, memory_operand(as, in));
        break;
    case M_SELECT:
        encode_selection(as, in);
        break;
    case M_TEST:
        if (in->form != FORM_VALUE || a != b)
            encode_arithmetic(as, in);
        else if (!is_part_of_branch(in))
            put_with_regs(as, SUB | WITH_FLAGS | wide, ZR, a, ZR);
        break;
    case M_ADD:
    case M_SUB:
    case M_AND:
    case M_OR:
    case M_XOR:
    case M_CMP:
    case A_SHIFTED:
        encode_arithmetic(as, in);
        break;
    case M_MUL:
    case M_MUL_LOW:
        if (in->variant)
            encode_checked_product(as, in);
        else
            multiply(as, MADD | wide, reg, a, b, ZR);
        break;
    case A_MADD:
    case A_MSUB:
        multiply(as, (in->op == A_MADD ? MADD : MSUB) | wide, reg, a, in->regs[INDEX], b);
        break;
    case M_MUL_HIGH:
        take_high_product(as, in, reg, in->variant);
        break;
    case M_NEG:
    case M_NOT:
        put_with_regs(as, (in->op == M_NEG ? SUB : ORN) | wide, reg, ZR, a);
        break;
    case M_SHIFT:
        encode_shift(as, in);
        break;
    case M_SHIFT_BY:
        encode_shift_by(as, in);
        break;
    case M_DIV:
    case M_REM:
        encode_division(as, in);
        break;
    case M_CTZ:
        put_with_regs(as, RBIT | wide, reg, b, 0);
        put_with_regs(as, CLZ | wide, reg, reg, 0);
        break;
    case M_CLZ:
        put_with_regs(as, CLZ | wide, reg, b, 0);
        break;
    case M_POPCNT:
        encode_count_of_ones(as, in);
        break;
    case M_SET:
        put_with_regs(as, CSINC | aarch64_condition(in->variant ^ 1U) << 12, reg, ZR, ZR);
        break;
    case A_VECTOR:
        put_with_regs(as, (uint32_t)in->immediate, reg, a, in->values[B] ? b : 0);
        break;
    case A_VECTOR_INTO_A:
        fetch(as, reg, in->values[A], a);
        put_with_regs(as, (uint32_t)in->immediate, reg, b, in->values[INDEX] ? in->regs[INDEX] : 0);
        break;
    default:
        (in->op >= M_FADD ? encode_float : encode_aarch64_control)(as, in);
    }
}
