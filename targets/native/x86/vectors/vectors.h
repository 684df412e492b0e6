/* vectors.h - vectors on x86-64: in 16 bytes with SSE4, in 32 with AVX2, and in 64 with AVX-512.
 *
 * A smaller vector lies at the start of a register, whose other bytes may be anything.  The variant
 * of a machine instruction on vectors says which of instructions.def it is.
 */
#ifndef TARGETS_NATIVE_X86_VECTORS_VECTORS_H
#define TARGETS_NATIVE_X86_VECTORS_VECTORS_H

#include "targets/native/x86/bytes.h"
#include "targets/vectors/fit.h"

/* Where an instruction has its operands.  One that has no result gives k1, and one that has no B
 * takes that. */
typedef enum {
    OF_TWO,
    COMMUTING,
    OF_REGISTERS, /* B cannot be in memory, as also in the next six */
    OF_ONE_REGISTER,
    EXTRACTING, /* from B */
    SHIFTING_RIGHT,
    SHIFTING_SIGNED,
    SHIFTING_LEFT,
    CHOOSING, /* B where INDEX says so, and else A */
    OF_ONE,   /* B */
    INTO_A,   /* of A, INDEX and B */
    STORING   /* A to B, under the mask INDEX unless it is under k1 */
} vector_form;

typedef enum {
    NO_INSTRUCTION,
#define INSTRUCTION(name, opcode, form) V_##name,
#include "targets/native/x86/vectors/instructions.def"
#undef INSTRUCTION
    NUM_VECTOR_INSTRUCTIONS
} vector_instruction;

typedef struct {
    const char *name;
    uint32_t opcode;
    vector_form form;
} vector_encoding;

extern const vector_encoding vector_encodings[NUM_VECTOR_INSTRUCTIONS];

/* ---- steps.c ---- */

/* An instruction that is to be added.  Without a `result`, that is a new vector. */
typedef struct {
    unsigned which, size;
    vreg result, a;
    last_operand b;
    unsigned immediate;
} vector_step;

/* Gives its result.  The second is for what has none. */
vreg add_vector_step(selector *s, vector_step made);
void add_step_without_result(selector *s, vector_step made);

/* result = A op B, or op B if there is no A. */
vreg step_on_vectors(selector *s, unsigned which, unsigned size, vreg a, vreg b);

/* A vector, or the memory that it is loaded from if that has just the bytes that will be read. */
last_operand vector_operand(selector *s, const node *var, unsigned bytes_read);

/* ---- patterns.c ---- */

vector_target x86_vector_target(unsigned features);
void select_x86_vector_operation(selector *s, const node *a);

/* ---- masks.c ---- */

void select_lane_test(selector *s, const node *a, vector_operation op);
void select_blend(selector *s, const node *a, vector_operation op);
void select_sign_bits(selector *s, const node *a, vector_operation op);
void select_masked_access(selector *s, const node *a, vector_operation op);

/* A test that gives a new vector, or `result`.  `immediate` is for one of floats. */
vreg test_vectors(selector *s, vector_step test, unsigned lane_size);

/* ---- shuffles.c ---- */

void select_shuffle(selector *s, const node *a, vector_operation op);
void select_splat(selector *s, const node *a, vector_operation op);
void select_lane(selector *s, const node *a, vector_operation op);
void select_with_lane(selector *s, const node *a, vector_operation op);

/* ---- encode.c ---- */

/* For a machine instruction whose registers and B are settled. */
void encode_vector(assembler *as, const instruction *in, rm_operand b);

/* So many bytes between a register and memory, or from another register. */
void move_vector(assembler *as, unsigned size, unsigned reg, rm_operand rm, bool stores);

/* Before code that may be older than AVX, which would otherwise run slowly. */
void clear_upper_halves(assembler *as);

#endif
