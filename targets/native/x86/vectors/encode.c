/* encode.c - the bytes of instructions on vectors. */
#include "targets/native/x86/vectors/vectors.h"

_Static_assert(NUM_VECTOR_INSTRUCTIONS <= UINT8_MAX + 1, "a variant is a byte");

const vector_encoding vector_encodings[NUM_VECTOR_INSTRUCTIONS] = {
    {"", 0, OF_TWO},
#define INSTRUCTION(name, opcode, form) {#name, opcode, form},
#include "targets/native/x86/vectors/instructions.def"
#undef INSTRUCTION
};

enum { K1 = 1, MOVUPS = 0x10 | ESCAPE };

/* Before AVX, `other` is the same as the register that is written. */
static void put_on_vectors(assembler *as, unsigned opcode, unsigned size, unsigned reg,
                           unsigned other, rm_operand rm)
{
    if (size == 64 || (opcode & (ONLY_EVEX | UNDER_MASK)))
        put_evex(as, opcode, size, reg, other, rm);
    else if (size == 32 || (as->mf && (as->mf->job->features & HAS_AVX2)))
        put_vex(as, opcode | (size == 32 ? OF_32_BYTES : 0), reg, other, rm);
    else
        put_instruction(as, opcode, reg, rm);
}

void encode_vector(assembler *as, const instruction *in, rm_operand b)
{
    const vector_encoding how = vector_encodings[in->variant];
    const unsigned result = in->values[RESULT] ? in->regs[RESULT] : K1,
                   a = in->values[A] ? in->regs[A] : 0;
    const unsigned index = in->values[INDEX] && how.form >= CHOOSING ? in->regs[INDEX] : 0;
    const unsigned opcode =
        how.opcode | (in->values[RESULT] || how.form == STORING ? 0 : ONLY_EVEX);
    b = in->form == FORM_NONE ? in_register(K1) : b;
    switch (how.form) {
    case EXTRACTING:
        put_on_vectors(as, opcode, in->size, b.base, 0, in_register(result));
        break;
    case SHIFTING_RIGHT:
    case SHIFTING_SIGNED:
    case SHIFTING_LEFT:
        put_on_vectors(as, opcode, in->size, 2 + 2 * (how.form - SHIFTING_RIGHT), result,
                       in->values[A] ? in_register(result) : b);
        break;
    case INTO_A:
        put_on_vectors(as, opcode, in->size, result, index, b);
        break;
    case STORING:
        b.index = opcode & UNDER_MASK ? b.index : NO_REG;
        put_on_vectors(as, opcode, in->size, a, opcode & UNDER_MASK ? 0 : index, b);
        break;
    default:
        put_on_vectors(as, opcode, in->size, result, a, b);
    }
    if (opcode & THEN_1)
        put_byte(as, how.form == CHOOSING ? index << 4 : (unsigned)in->immediate);
}

void move_vector(assembler *as, unsigned size, unsigned reg, rm_operand rm, bool stores)
{
    if (size >= 16) {
        put_on_vectors(as, MOVUPS + stores, size, reg, 0, rm);
        return;
    }
    const unsigned which = (stores ? V_pextrb : V_pinsrb) + log_of(size);
    put_on_vectors(as, vector_encodings[which].opcode, 16, reg, stores ? 0 : reg, rm);
    put_byte(as, 0);
}

void clear_upper_halves(assembler *as)
{
    if (as->mf->widest_value > 16)
        put_bytes(as, 0x77f8c5, 3); /* vzeroupper */
}
