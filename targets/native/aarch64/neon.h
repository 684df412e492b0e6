/* neon.h - vectors on AArch64, in 16 bytes.
 *
 * A smaller vector lies at the start of a register, whose other bytes may be anything.  Selection
 * makes the whole word of an instruction, but for its registers.
 */
#ifndef TARGETS_NATIVE_AARCH64_NEON_H
#define TARGETS_NATIVE_AARCH64_NEON_H

#include "targets/native/aarch64/aarch64.h"

typedef enum {
    UNSIZED,
    OF_BYTES,
    SIZED_TO_32,
    SIZED,
    OF_REAL_LANES,
    SHIFTING,
    OF_ONE_LANE
} neon_form;

enum {
    NO_NEON_INSTRUCTION,
#define NEON(name, word, form) N_##name,
#include "targets/native/aarch64/neon.def"
#undef NEON
    NUM_NEON_INSTRUCTIONS
};

typedef struct {
    const char *name;
    uint32_t word;
    neon_form form;
} neon_encoding;

extern const neon_encoding neon_encodings[NUM_NEON_INSTRUCTIONS];

/* Has an instruction that fills or reads the lower half take the upper, and umov take 64 bits. */
enum { UPPER_HALF = 1 << 30 };

/* An instruction that is to be added.  Without a `result`, that is a new vector. */
typedef struct {
    unsigned which, lane_size;
    vreg result, first, second;
    uint32_t fields; /* any more bits of its word */
} neon_step;

/* ---- neon.c ---- */

/* Both give the result.  The second is for an instruction that reads that too. */
vreg put_neon(selector *s, neon_step made);
vreg put_into(selector *s, neon_step made, vreg before);

vector_target neon_target(unsigned features);
void select_neon_operation(selector *s, const node *a);

/* ---- lanes.c ---- */

void select_neon_splat(selector *s, const node *a, vector_operation op);
void select_neon_lane(selector *s, const node *a, vector_operation op);
void select_neon_with_lane(selector *s, const node *a, vector_operation op);
void select_neon_sign_bits(selector *s, const node *a, vector_operation op);
void select_neon_shuffle(selector *s, const node *a, vector_operation op);

#endif
