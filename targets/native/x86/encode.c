/* encode.c - the bytes of moves, and of each instruction that stays within its block.  Sequences
 * may use r11 and xmm15, which hold nothing from one instruction to the next. */
#include "targets/native/x86/vectors/vectors.h"

enum {
    MOV = 0x8b,
    MOV_TO_MEMORY = 0x89,
    LEA = 0x8d,
    MOVS = 0x10 | ESCAPE,
    MOVS_TO_MEMORY = 0x11 | ESCAPE,
    XORPS = 0x57 | ESCAPE,
    UCOMIS = 0x2e | ESCAPE,
    UNARY_GROUP = 0xf7
};

/* ---- Operands ---- */

/* What lies at an address that needs no register, or at the home of a value that is in memory. */
static rm_operand memory_of(assembler *as, vreg v)
{
    const machine_value *value = value_numbered(as->mf, v);
    if (value->kind == VALUE_CONSTANT)
        return beside_code(AT_LABEL, label_of_constant(as, v), 0);
    if (value->kind == VALUE_SYMBOL)
        return beside_code(AT_SYMBOL, (uint32_t)value->bits, 0);
    return in_memory(RSP, offset_in_frame(as, value));
}

static rm_operand operand_b(assembler *as, const instruction *in)
{
    if (in->form == FORM_VALUE)
        return in->regs[B] == AT_HOME ? memory_of(as, in->values[B]) : in_register(in->regs[B]);
    rm_operand rm = in->form == FORM_KNOWN ? memory_of(as, in->known) : in_memory(in->regs[B], 0);
    rm.displacement += in->displacement;
    rm.index = in->values[INDEX] ? in->regs[INDEX] : NO_REG;
    rm.scale = in->scale;
    return rm;
}

/* ---- Moves ---- */

static void fetch_vector(assembler *as, unsigned reg, vreg v, unsigned from)
{
    static const vector_bytes zeros;
    const machine_value *value = value_numbered(as->mf, v);
    if (from == AT_HOME && value->kind == VALUE_CONSTANT &&
        memcmp(&as->mf->vectors.at[value->bits], &zeros, sizeof zeros) == 0)
        put_instruction(as, XORPS, reg, in_register(reg));
    else if (from != reg)
        move_vector(as, value->size, reg, from == AT_HOME ? memory_of(as, v) : in_register(from),
                    false);
}

static void fetch(assembler *as, unsigned reg, vreg v, unsigned from, bool keeps_flags)
{
    const machine_value *value = value_numbered(as->mf, v);
    if (value->size)
        fetch_vector(as, reg, v, from);
    else if (from != AT_HOME)
        put_register_move(as, reg, from);
    else if (value->kind == VALUE_CONSTANT && reg < XMM0)
        put_number(as, reg, value->bits, keeps_flags);
    else if (value->kind == VALUE_CONSTANT && !value->bits)
        put_instruction(as, XORPS, reg, in_register(reg));
    else if (value->kind <= VALUE_CONSTANT)
        put_instruction(as, reg < XMM0 ? MOV | WIDE : MOVS | PREFIX_F2, reg, memory_of(as, v));
    else if (value->kind == VALUE_SYMBOL && !is_near(as->mf->job, (uint32_t)value->bits))
        put_instruction(as, MOV | WIDE, reg,
                        beside_code(IN_ADDRESS_TABLE, (uint32_t)value->bits, 0));
    else
        put_instruction(as, LEA | WIDE, reg, memory_of(as, v));
}

static void store_immediate(assembler *as, unsigned size, rm_operand to, int32_t immediate)
{
    put_instruction(as,
                    size == 1   ? 0xc6 | THEN_1
                    : size == 2 ? 0xc7 | PREFIX_66 | THEN_2
                                : 0xc7 | wide_if(size) | THEN_4,
                    0, to);
    put_bytes(as, (uint32_t)immediate, size < 4 ? size : 4);
}

static void store_register(assembler *as, unsigned size, rm_operand to, unsigned reg)
{
    if (reg >= XMM0 && size != 4 && size != 8) {
        move_vector(as, size, reg, to, true);
        return;
    }
    put_instruction(as,
                    reg >= XMM0 ? MOVS_TO_MEMORY | scalar_prefix(size)
                    : size == 1 ? 0x88 | BYTE_REGS
                                : MOV_TO_MEMORY | (size == 2 ? PREFIX_66 : wide_if(size)),
                    reg, to);
}

static void copy_by_words(assembler *as, const machine_move *move)
{
    rm_operand from = memory_of(as, move->value), to = memory_of(as, move->owner);
    for (int done = 0; done == 0 || done < value_numbered(as->mf, move->value)->size; done += 8) {
        put_instruction(as, MOV | WIDE, R11, from);
        put_instruction(as, MOV_TO_MEMORY | WIDE, R11, to);
        from.displacement += 8;
        to.displacement += 8;
    }
}

/* From memory to memory goes by xmm15 or by r11.  One of them may hold a value that breaks a circle
 * of moves. */
void encode_x86_move(assembler *as, const machine_move *move, bool keeps_flags)
{
    const machine_value *value = value_numbered(as->mf, move->value);
    as->holds_vector = move->to == XMM15 || (as->holds_vector && move->from != XMM15);
    if (move->to != AT_HOME) {
        fetch(as, move->to, move->value, move->from, keeps_flags);
    } else if (move->from == AT_HOME && as->holds_vector && value->kind <= VALUE_CONSTANT) {
        copy_by_words(as, move);
    } else if (move->from == AT_HOME && value->kind == VALUE_CONSTANT && !value->size &&
               (int64_t)value->bits == (int32_t)value->bits) {
        store_immediate(as, 8, memory_of(as, move->owner), (int32_t)value->bits);
    } else {
        const unsigned reg = move->from != AT_HOME                          ? move->from
                             : value->kind <= VALUE_ARGUMENT || value->size ? XMM15
                                                                            : R11;
        fetch(as, reg, move->value, move->from, keeps_flags);
        store_register(as, value->size ? value->size : 8, memory_of(as, move->owner), reg);
    }
}

/* Puts A in the result's register, and gives that. */
static unsigned begin_with_a(assembler *as, const instruction *in)
{
    fetch(as, in->regs[RESULT], in->values[A], in->regs[A], in->op == M_SELECT);
    return in->regs[RESULT];
}

/* ---- Integers ---- */

static void encode_load(assembler *as, const instruction *in)
{
    const unsigned reg = in->regs[RESULT], wide = in->variant == SIGNED_TO_64 ? WIDE : 0;
    const rm_operand from = operand_b(as, in);
    unsigned opcode = MOV | wide_if(in->size);
    if (reg >= XMM0 && in->size != 4 && in->size != 8) {
        move_vector(as, in->size, reg, from, false);
        return;
    }
    if (reg >= XMM0)
        opcode = MOVS | scalar_prefix(in->size);
    else if (in->size < 4)
        opcode = ((in->variant ? 0xbe : 0xb6) + in->size - 1U) | ESCAPE | wide |
                 (in->size == 1 && from.kind == IN_REGISTER ? BYTE_REGS : 0);
    else if (wide)
        opcode = 0x63 | WIDE;
    put_instruction(as, opcode, reg, from);
}

static void encode_arithmetic(assembler *as, const instruction *in, unsigned extension)
{
    const bool is_immediate = in->form == FORM_IMMEDIATE;
    /* lea adds without first copying A. */
    const bool is_sum =
        in->op == M_ADD || (in->op == M_SUB && is_immediate && in->immediate != INT32_MIN);
    if (is_sum && !in->variant && in->regs[A] != in->regs[RESULT] && in->regs[A] != AT_HOME &&
        (is_immediate || (in->form == FORM_VALUE && in->regs[B] != AT_HOME))) {
        rm_operand sum = in_memory(in->regs[A], !is_immediate     ? 0
                                                : in->op == M_ADD ? in->immediate
                                                                  : -in->immediate);
        sum.index = is_immediate ? NO_REG : in->regs[B];
        put_instruction(as, LEA | wide_if(in->size), in->regs[RESULT], sum);
    } else if (is_immediate) {
        put_arithmetic(as, extension, in->size, in_register(begin_with_a(as, in)), in->immediate);
    } else {
        const unsigned reg = begin_with_a(as, in);
        put_instruction(as, (extension << 3 | 3) | wide_if(in->size), reg, operand_b(as, in));
    }
}

static void encode_product(assembler *as, const instruction *in)
{
    if (in->form != FORM_IMMEDIATE) {
        const unsigned reg = begin_with_a(as, in);
        put_instruction(as, 0xaf | ESCAPE | wide_if(in->size), reg, operand_b(as, in));
        return;
    }
    const bool is_short = in->immediate == (int8_t)in->immediate;
    const unsigned from = in->regs[A] == AT_HOME ? begin_with_a(as, in) : in->regs[A];
    put_instruction(as, (is_short ? 0x6b : 0x69) | wide_if(in->size), in->regs[RESULT],
                    in_register(from));
    put_bytes(as, (uint32_t)in->immediate, is_short ? 1 : 4);
}

static void encode_comparison(assembler *as, const instruction *in)
{
    const bool has_immediate = in->form == FORM_IMMEDIATE || !in->values[A];
    const rm_operand rm = in->form == FORM_IMMEDIATE ? in_register(in->regs[A]) : operand_b(as, in);
    if (!has_immediate) {
        put_instruction(as, (in->op == M_CMP ? 0x3b : 0x85) | wide_if(in->size), in->regs[A], rm);
    } else if (in->op == M_CMP) {
        put_arithmetic(as, AS_CMP, in->size, rm, in->immediate);
    } else {
        put_instruction(as, UNARY_GROUP | wide_if(in->size), 0, rm);
        put_bytes(as, (uint32_t)in->immediate, 4);
    }
}

static void encode_shift(assembler *as, const instruction *in)
{
    const unsigned wide = wide_if(in->size), reg = in->regs[RESULT];
    if (in->op == M_SHIFT) {
        put_instruction(as, 0xc1 | wide, in->variant, in_register(begin_with_a(as, in)));
        put_byte(as, (unsigned)in->immediate);
    } else if (in->op == M_SHIFT_BY) {
        const unsigned prefix = in->variant == SHIFT_LEFT    ? PREFIX_66
                                : in->variant == SHIFT_RIGHT ? PREFIX_F2
                                                             : PREFIX_F3;
        put_vex(as, 0xf7 | ESCAPE_38 | prefix | wide, reg, in->regs[B], in_register(in->regs[A]));
    } else {
        const unsigned shifted = reg == RCX || reg == in->regs[B] ? R11 : reg;
        put_register_move(as, shifted, in->regs[A]);
        put_register_move(as, RCX, in->regs[B]);
        put_instruction(as, 0xd3 | wide, in->variant, in_register(shifted));
        put_register_move(as, reg, shifted);
    }
}

/* Puts A in rax, and gives B in a place that is neither that nor rdx. */
static rm_operand begin_with_rax(assembler *as, const instruction *in)
{
    const bool is_in_the_way = in->regs[B] == RAX || in->regs[B] == RDX;
    if (is_in_the_way)
        put_register_move(as, R11, in->regs[B]);
    fetch(as, RAX, in->values[A], in->regs[A], false);
    return is_in_the_way ? in_register(R11) : operand_b(as, in);
}

/* The processor's signed division faults on the least integer over -1, so -1 is dealt with apart.
 */
static void encode_division(assembler *as, const instruction *in)
{
    const unsigned wide = wide_if(in->size);
    const rm_operand divisor = begin_with_rax(as, in);
    put_arithmetic(as, AS_CMP, in->size, divisor, 0);
    put_far_branch(as, IF_EQUAL, add_stub(as, STIL_TRAP_DIVIDE_BY_ZERO, 0));
    if (!in->variant) {
        put_number(as, RDX, 0, false);
        put_instruction(as, UNARY_GROUP | wide, 6, divisor);
        return;
    }
    put_arithmetic(as, AS_CMP, in->size, divisor, -1);
    uint8_t *const usual = begin_skip(as, IF_NOT_EQUAL);
    if (in->op == M_DIV) {
        put_instruction(as, UNARY_GROUP | wide, 3, in_register(RAX));
        put_far_branch(as, IF_OVERFLOW, add_stub(as, STIL_TRAP_OVERFLOW, 0));
    } else {
        put_number(as, RDX, 0, false);
    }
    uint8_t *const done = begin_skip(as, ALWAYS);
    end_skip(as, usual);
    put_bytes(as, wide ? 0x9948 : 0x99, wide ? 2 : 1); /* cqo or cdq */
    put_instruction(as, UNARY_GROUP | wide, 7, divisor);
    end_skip(as, done);
}

static void encode_selection(assembler *as, const instruction *in)
{
    const unsigned reg = begin_with_a(as, in);
    if (reg < XMM0) {
        put_instruction(as, (0x40U | x86_condition(in->variant)) | ESCAPE | wide_if(in->size), reg,
                        operand_b(as, in));
        return;
    }
    uint8_t *const unchanged = begin_skip(as, in->variant ^ 1U);
    fetch(as, reg, in->values[B], in->regs[B], true);
    end_skip(as, unchanged);
}

/* ---- Floats ---- */

/* These write only a part of their register, and would wait for whatever wrote it last. */
static void encode_fresh(assembler *as, const instruction *in, unsigned opcode)
{
    const unsigned reg = in->regs[RESULT];
    if (in->form != FORM_VALUE || in->regs[B] != reg)
        put_instruction(as, XORPS, reg, in_register(reg));
    put_instruction(as, opcode, reg, operand_b(as, in));
}

static void put_float_comparison(assembler *as, unsigned size, unsigned reg, rm_operand rm)
{
    put_instruction(as, UCOMIS | (size == 8 ? PREFIX_66 : 0), reg, rm);
}

/* A NaN is passed on by adding.  Of two that are equal, the bits decide which zero it is. */
static void encode_extreme(assembler *as, const instruction *in)
{
    const unsigned reg = begin_with_a(as, in), scalar = ESCAPE | scalar_prefix(in->size);
    const rm_operand other = in_register(in->regs[B]);
    put_float_comparison(as, in->size, reg, other);
    uint8_t *const differ = begin_skip(as, IF_NOT_EQUAL), *const has_nan =
                                                              begin_skip(as, IF_UNORDERED);
    put_instruction(as, (in->op == M_FMIN ? 0x56 : 0x54) | ESCAPE, reg, other);
    uint8_t *const were_equal = begin_skip(as, ALWAYS);
    end_skip(as, has_nan);
    put_instruction(as, 0x58 | scalar, reg, other);
    uint8_t *const was_nan = begin_skip(as, ALWAYS);
    end_skip(as, differ);
    put_instruction(as, (in->op == M_FMIN ? 0x5d : 0x5f) | scalar, reg, other);
    end_skip(as, were_equal);
    end_skip(as, was_nan);
}

static void encode_float(assembler *as, const instruction *in)
{
    static const uint8_t opcodes[] = {
        [M_FADD] = 0x58,    [M_FSUB] = 0x5c, [M_FMUL] = 0x59, [M_FDIV] = 0x5e, [X_LESSER] = 0x5d,
        [X_GREATER] = 0x5f, [X_FAND] = 0x54, [X_FOR] = 0x56,  [X_FXOR] = 0x57};
    const unsigned scalar = ESCAPE | scalar_prefix(in->size), reg = in->regs[RESULT];
    switch (in->op) {
    case M_FMIN:
    case M_FMAX:
        encode_extreme(as, in);
        break;
    case M_FMA:
        begin_with_a(as, in);
        put_vex(as, 0xa9 | ESCAPE_38 | PREFIX_66 | wide_if(in->size), reg, in->regs[INDEX],
                operand_b(as, in));
        break;
    case M_SQRT:
        encode_fresh(as, in, 0x51 | scalar);
        break;
    case M_ROUND:
        encode_fresh(as, in, (in->size == 8 ? 0x0b : 0x0a) | ESCAPE_3A | PREFIX_66 | THEN_1);
        put_byte(as, in->variant | 8U); /* and raise no exception */
        break;
    case M_WIDEN:
    case M_NARROW:
        encode_fresh(as, in, 0x5a | scalar);
        break;
    case M_TO_FLOAT:
        encode_fresh(as, in, 0x2a | scalar | wide_if(in->variant));
        break;
    case M_TRUNCATE:
        put_instruction(as, 0x2c | scalar | wide_if(in->variant), reg, operand_b(as, in));
        break;
    case M_FCMP:
        put_float_comparison(as, in->size, in->regs[A], operand_b(as, in));
        break;
    case M_FEQUAL:
        put_register_move(as, XMM15, in->regs[A]);
        put_instruction(as, 0xc2 | scalar | THEN_1, XMM15, operand_b(as, in));
        put_byte(as, 0); /* cmpeq */
        put_register_move(as, R11, XMM15);
        put_instruction(as, 0x85, R11, in_register(R11));
        break;
    default:
        begin_with_a(as, in);
        put_instruction(as, opcodes[in->op] | (in->op >= X_FAND ? ESCAPE : scalar), reg,
                        operand_b(as, in));
    }
}

/* ---- Any instruction ---- */

void encode_x86(assembler *as, const instruction *in)
{
    static const uint8_t extensions[] = {AS_ADD, AS_SUB, AS_AND, AS_OR, AS_XOR};
    static const uint16_t counts[] = {[X_BSF] = 0xbc,
                                      [X_BSR] = 0xbd,
                                      [M_CTZ] = 0xbc | PREFIX_F3,
                                      [M_CLZ] = 0xbd | PREFIX_F3,
                                      [M_POPCNT] = 0xb8 | PREFIX_F3};
    const unsigned reg = in->regs[RESULT], wide = wide_if(in->size);
    switch (in->op) {
    case M_COPY:
    case M_MOVE_BITS:
        fetch(as, reg, in->values[B], in->regs[B], false);
        break;
    case M_LOAD:
        encode_load(as, in);
        break;
    case M_STORE:
        if (in->values[A])
            store_register(as, in->size, operand_b(as, in), in->regs[A]);
        else
            store_immediate(as, in->size, operand_b(as, in), in->immediate);
        break;
    case X_ADD_TO:
        if (in->values[A])
            put_instruction(as, 0x01 | wide, in->regs[A], operand_b(as, in));
        else
            put_arithmetic(as, extensions[0], in->size, operand_b(as, in), in->immediate);
        break;
    case M_ADDRESS:
        put_instruction(as, LEA | wide, reg, operand_b(as, in));
        break;
    case M_SELECT:
        encode_selection(as, in);
        break;
    case M_ADD:
    case M_SUB:
    case M_AND:
    case M_OR:
    case M_XOR:
        encode_arithmetic(as, in, extensions[in->op - M_ADD]);
        break;
    case M_MUL:
        encode_product(as, in);
        break;
    case M_CMP:
    case M_TEST:
        encode_comparison(as, in);
        break;
    case M_NEG:
    case M_NOT:
        put_instruction(as, UNARY_GROUP | wide, in->op == M_NEG ? 3 : 2,
                        in_register(begin_with_a(as, in)));
        break;
    case M_SHIFT:
    case X_SHIFT_CL:
    case M_SHIFT_BY:
        encode_shift(as, in);
        break;
    case M_MUL_LOW:
    case M_MUL_HIGH:
        put_instruction(as, UNARY_GROUP | wide, in->op == M_MUL_HIGH && in->variant ? 5 : 4,
                        begin_with_rax(as, in));
        break;
    case M_DIV:
    case M_REM:
        encode_division(as, in);
        break;
    case X_BSF:
    case X_BSR:
    case M_CTZ:
    case M_CLZ:
    case M_POPCNT:
        put_instruction(as, counts[in->op] | ESCAPE | wide, reg, operand_b(as, in));
        break;
    case X_VECTOR_INTO_A:
    case X_VECTOR_IN_PLACE:
    case X_VECTOR_COMMUTING:
        begin_with_a(as, in);
        /* fall through */
    case X_VECTOR:
    case X_VECTOR_OF_REGS:
        encode_vector(as, in, operand_b(as, in));
        break;
    case M_SET:
        put_instruction(as, (0x90U | x86_condition(in->variant)) | ESCAPE | BYTE_REGS, 0,
                        in_register(reg));
        put_instruction(as, 0xb6 | ESCAPE | BYTE_REGS, reg, in_register(reg));
        break;
    default:
        (in->op >= M_FADD ? encode_float : encode_control)(as, in);
    }
}
