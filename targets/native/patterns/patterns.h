/* patterns.h - the instructions for the operators on scalars, as far as processors agree on them.
 *
 * A processor has a table of its own for the operators that it does otherwise.
 */
#ifndef TARGETS_NATIVE_PATTERNS_PATTERNS_H
#define TARGETS_NATIVE_PATTERNS_PATTERNS_H

#include "targets/native/select.h"

/* How a stock operator is selected: by a function, with what that needs to know. */
struct pattern {
    void (*select)(selector *s, const node *a, pattern p);
    uint8_t op, variant, size;
};

/* Rows of a table of patterns. */
#define ONE(name, ...) [STOCK_##name] = {__VA_ARGS__}
#define INTS(stem, ...) ONE(stem##_i32, __VA_ARGS__), ONE(stem##_i64, __VA_ARGS__)
#define FLOATS(stem, ...) ONE(stem##_f32, __VA_ARGS__), ONE(stem##_f64, __VA_ARGS__)
#define TRUNCATIONS(to, ...)                                      \
    ONE(f32_to_##to, __VA_ARGS__), ONE(f64_to_##to, __VA_ARGS__), \
        ONE(f32_to_##to##_sat, __VA_ARGS__), ONE(f64_to_##to##_sat, __VA_ARGS__)

static inline const node *first_of(const selector *s, const node *a)
{
    return operand(s->f, a, 0);
}

static inline const node *second_of(const selector *s, const node *a)
{
    return operand(s->f, a, 1);
}

/* ---- table.c ---- */

extern const pattern common_patterns[NUM_STOCK_OPS];

/* It has no `select` if a function of libm does the work. */
static inline pattern pattern_of(const selector *s, const node *a)
{
    const pattern *const *tables = s->processor->patterns;
    return a->op < NUM_STOCK_OPS ? tables[!tables[0][a->op].select][a->op]
                                 : (pattern){.select = NULL};
}

/* ---- operands.c ---- */

/* The operand B, before the instruction that is to have it is added. */
typedef struct {
    operand_form form;
    vreg base, index;
    uint8_t scale;
    int32_t number; /* the immediate, or the displacement */
} last_operand;

bool is_immediate(const node *var);
bool is_foldable_load(const selector *s, const node *var);

last_operand address_operand(selector *s, const node *pointer);

/* The sum of two integers, or of a pointer and an integer, as an address.  It has no form unless
 * one of them is scaled. */
last_operand sum_operand(selector *s, const node *a, const node *b);

/* A value, or the memory that it is loaded from. */
last_operand value_or_memory(selector *s, const node *var);
last_operand any_operand(selector *s, const node *var);
last_operand number_operand(selector *s, unsigned size, int64_t number);
last_operand real_operand(selector *s, unsigned size, double real);

static inline last_operand value_operand(vreg value)
{
    return (last_operand){FORM_VALUE, .base = value};
}

/* The same, or its number in a register if the processor's instruction cannot hold that. */
last_operand operand_for(selector *s, unsigned op, unsigned size, last_operand b);

/* Adds an instruction, and gives its result.  `op` has the variant in its second byte. */
vreg put(selector *s, unsigned op, unsigned size, vreg result, vreg a, last_operand b);

#define WITH(op, variant) ((op) | (unsigned)(variant) << 8)

/* The same, for an integer or a float that only the pattern itself uses. */
vreg step(selector *s, unsigned op, unsigned size, vreg a, last_operand b);
vreg float_step(selector *s, unsigned op, unsigned size, vreg a, last_operand b);

/* A constant vector with these bits in each lane. */
vreg constant_lanes(selector *s, unsigned size, unsigned lane_size, uint64_t bits);

/* ---- arithmetic.c ---- */

void select_binary(selector *s, const node *a, pattern p);
void select_unary(selector *s, const node *a, pattern p);
void select_in_registers(selector *s, const node *a, pattern p);
void select_in_place(selector *s, const node *a, pattern p);
void select_sum(selector *s, const node *a, pattern p);
void select_product(selector *s, const node *a, pattern p);
void select_extension(selector *s, const node *a, pattern p);
void select_shift(selector *s, const node *a, pattern p);
void select_min_max(selector *s, const node *a, pattern p);
void select_saturating(selector *s, const node *a, pattern p);

/* ---- conditions.c ---- */

void select_comparison(selector *s, const node *a, pattern p);
void select_check(selector *s, const node *a, pattern p);
void select_overflow(selector *s, const node *a, pattern p);
void select_choice(selector *s, const node *a, pattern p);

/* Traps unless the float that `a` truncates has a whole part that its result can hold. */
void check_truncation(selector *s, const node *a, bool is_signed);

/* ---- division.c ---- */

void select_division(selector *s, const node *a, pattern p);

/* ---- memory.c ---- */

void select_load(selector *s, const node *a, pattern p);
void select_store(selector *s, const node *a, pattern p);
void select_copy(selector *s, const node *a, pattern p);
void select_fill(selector *s, const node *a, pattern p);
void select_slot(selector *s, const node *a, pattern p);
void select_vector_move(selector *s, const node *a, vector_operation op);

/* An instruction like M_STORE, with a var as its A. */
void put_store(selector *s, unsigned op, unsigned size, const node *value, last_operand to);

#endif
