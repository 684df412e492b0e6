/* x86.h - the registers, conditions and operations of x86-64, which the files of this folder share.
 */
#ifndef TARGETS_NATIVE_X86_X86_H
#define TARGETS_NATIVE_X86_X86_H

#include "targets/native/assemble.h"
#include "targets/native/select.h"

/* Registers and conditions have the numbers that instructions know them by. */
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

enum {
    IF_OVERFLOW,
    IF_BELOW = 2,
    IF_NOT_BELOW,
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_NOT_ABOVE,
    IF_ABOVE,
    IF_SIGN,
    IF_UNORDERED = 10,
    IF_LESS = 12,
    IF_NOT_LESS,
    IF_NOT_GREATER,
    IF_GREATER
};

/* Beyond x86-64-v2. */
enum { HAS_BMI1 = 1, HAS_BMI2 = 2, HAS_LZCNT = 4, HAS_FMA = 8, HAS_AVX2 = 16 };
enum { HAS_AVX512 = 32 }; /* with its parts BW, DQ, VL and VBMI */

/* Unless it says otherwise, each is "result = A op B" or "result = op B". */
enum {
    X_ADD = FIRST_OWN_OP, /* these five are done by lea only if the variant is not SETS_FLAGS */
    X_SUB,
    X_AND,
    X_OR,
    X_XOR,
    X_IMUL,
    X_CMP, /* A with B; or with no A, B with `immediate` */
    X_TEST,
    X_NEG, /* of A, as is the next */
    X_NOT,
    X_SHIFT, /* by an immediate, by cl or as BMI2 does; the variant is the opcode's extension */
    X_SHIFT_CL,
    X_SHIFTX,
    X_MUL_LOW,  /* for its flags */
    X_MUL_HIGH, /* for these three, the variant says whether the operands are signed */
    X_DIV,
    X_REM,
    X_BSF,
    X_BSR,
    X_TZCNT,
    X_LZCNT,
    X_POPCNT,
    X_SET, /* whether the variant's condition holds */

    X_FADD,
    X_FSUB,
    X_FMUL,
    X_FDIV,
    X_LESSER, /* A < B ? A : B */
    X_GREATER,
    X_FAND,
    X_FOR,
    X_FXOR,
    X_FMIN, /* as `base` has it */
    X_FMAX,
    X_FMA, /* A * INDEX + B */
    X_SQRT,
    X_ROUND, /* in the mode `immediate` */
    X_NARROW,
    X_FCMP,
    X_FEQUAL,   /* sets the flags to "not equal" if the two are equal */
    X_TO_FLOAT, /* for these two, the variant is the size of the integer */
    X_TRUNCATE,
    X_MOVE_BITS, /* from one class of registers to the other */
    X_ADD_TO,    /* as M_STORE, but it adds */
    X_VECTOR,    /* see vectors/vectors.h; the rest differ only in what the allocator must know */
    X_VECTOR_OF_REGS,
    X_VECTOR_INTO_A,
    X_VECTOR_IN_PLACE,
    X_VECTOR_COMMUTING,
    NUM_X86_OPS
};

enum { SETS_FLAGS = 1 };
enum { ROTATE_LEFT, ROTATE_RIGHT, SHIFT_LEFT = 4, SHIFT_RIGHT, SHIFT_SIGNED = 7 };

/* ---- Selection ---- */

/* How a stock operator is selected: by a function, with what that needs to know. */
typedef struct pattern {
    void (*select)(selector *s, const node *a, struct pattern p);
    uint8_t op, variant, size;
} pattern;

/* patterns.c */
void select_x86_operation(selector *s, const node *a);
bool is_cheap_on_x86(const node *a);
pattern pattern_of(const node *a);

/* operands.c */
bool is_immediate(const node *var);
bool is_foldable_load(const selector *s, const node *var);

/* The operand B, before the instruction that is to have it is added. */
typedef struct {
    operand_form form;
    vreg base, index;
    uint8_t scale;
    int32_t number; /* the immediate, or the displacement */
} x86_operand;

x86_operand address_operand(selector *s, const node *pointer);

/* The sum of two integers, or of a pointer and an integer, as an address. */
x86_operand sum_operand(selector *s, const node *a, const node *b);

/* A value, or the memory that it is loaded from. */
x86_operand value_or_memory(selector *s, const node *var);
x86_operand any_operand(selector *s, const node *var);
x86_operand number_operand(selector *s, unsigned size, int64_t number);

static inline x86_operand value_operand(vreg value)
{
    return (x86_operand){FORM_VALUE, .base = value};
}

/* Adds an instruction, and gives its result.  `op` has the variant in its second byte. */
vreg put(selector *s, unsigned op, unsigned size, vreg result, vreg a, x86_operand b);

#define WITH(op, variant) ((op) | (unsigned)(variant) << 8)

/* The same, for a result that only the pattern itself uses. */
vreg step(selector *s, unsigned op, unsigned size, vreg a, x86_operand b);

/* conditions.c */
uint8_t select_x86_test(selector *s, const node *cond);
uint8_t select_x86_test_for_zero(selector *s, vreg value);
void select_comparison(selector *s, const node *a, pattern p);
void select_check(selector *s, const node *a, pattern p);
void select_overflow(selector *s, const node *a, pattern p);
void select_choice(selector *s, const node *a, pattern p);

/* division.c */
void select_division(selector *s, const node *a, pattern p);

/* floats.c */
void select_sign(selector *s, const node *a, pattern p);
void select_fma(selector *s, const node *a, pattern p);
void select_truncation(selector *s, const node *a, pattern p);
void select_from_unsigned(selector *s, const node *a, pattern p);

/* ---- Encoding ---- */

/* encode.c */
void encode_x86(assembler *as, const instruction *in);
void encode_x86_move(assembler *as, const machine_move *move, bool keeps_flags);

/* control.c */
void encode_x86_entry(assembler *as);
void encode_control(assembler *as, const instruction *in);
void encode_x86_stubs(assembler *as);
size_t write_x86_routines(uint8_t *to, engine_routines routines, unsigned features);

#endif
