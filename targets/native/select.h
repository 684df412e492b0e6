/* select.h - choosing instructions: what the generic part and a processor's patterns share.
 *
 * Selection goes backwards through the function, so it meets each use before the definition.  An
 * assignment gets instructions only if something has asked for its value, or if it has effects.  So
 * a pattern takes an operand in simply by looking through it, and never asking for it.
 */
#ifndef TARGETS_NATIVE_SELECT_H
#define TARGETS_NATIVE_SELECT_H

#include "il/tree.h"
#include "targets/native/processor.h"

enum { MOST_SCALARS_IN_A_VALUE = 1 << 16 };

struct selector {
    machine_func *mf;
    const processor *processor;
    stil_func *f;
    index_vec block_numbers; /* by the id of a block of the IL */
    index_vec open;          /* the statements around the block that is being planned */
    const machine_block *block;
    const node *origin; /* what is being selected: an assignment, a statement or a block */
    const node *place;  /* the assignment that it comes at, or NULL at the end of the block */
    bool keeps_loads;   /* apart, since what is being selected may be selected again */
    const node *done;   /* an assignment that the block's branch has selected with itself */
    vreg result_address, first_out_param; /* where the function puts its results, if in memory */
    instruction spare;                    /* what emit gives when memory has run out */
};

/* Fills in `mf`, whose `f` is set. */
void select_instructions(selector *s);

/* ---- blocks.c ---- */

/* Makes the blocks, with their edges, arms and loops. */
void plan_blocks(selector *s);

/* ---- values.c ---- */

static inline vreg add_value(selector *s, unsigned class, value_kind kind, uint64_t bits)
{
    machine_func *mf = s->mf;
    const uint32_t number = mf->values.count;
    if (!vec_reserve(mf->heap, &mf->values, (size_t)number + 1))
        return 0;
    mf->values.at[number] =
        (machine_value){(uint8_t) class, (uint8_t)kind, AT_HOME, AT_HOME, AT_HOME, .bits = bits};
    mf->values.count++;
    return number;
}

static inline vreg new_value(selector *s, unsigned class)
{
    return add_value(s, class, VALUE_COMPUTED, 0);
}

vreg new_constant(selector *s, unsigned class, uint64_t bits);
vreg new_vector(selector *s, unsigned size);
vreg vector_constant(selector *s, const void *bytes, unsigned size);
vreg symbol_address(selector *s, uint32_t number);

/* The address of new room in an area of the frame. */
vreg reserve_room(selector *s, value_kind area, uint64_t size, uint32_t alignment);
vreg address_in(selector *s, value_kind area, uint64_t offset);

static inline unsigned class_of_type(uint32_t type)
{
    return type == STIL_TYPE_F32 || type == STIL_TYPE_F64 ? FLOATING : GENERAL;
}

/* The bytes that instructions on a scalar work on.  A bool is 0 or 1 in 32 bits, and the upper half
 * of a register that holds 32 bits may have anything. */
static inline uint8_t size_of_type(uint32_t type)
{
    return type == STIL_TYPE_BOOL || type == STIL_TYPE_I32 || type == STIL_TYPE_F32 ? 4 : 8;
}

static inline bool is_op(const node *a, stock_id id)
{
    return a->kind == NODE_OP && a->op == id;
}

/* For a var that has no value yet. */
vreg find_value(selector *s, const node *var);

/* Asks for a scalar, or a vector that fits a register, and gives its value. */
static inline vreg use(selector *s, const node *var)
{
    const vreg known = s->mf->values_by_ref.at[ref_of(var)];
    return known ? known : find_value(s, var);
}

static inline vreg use_operand(selector *s, const node *a, size_t index)
{
    return use(s, operand(s->f, a, index));
}

/* The value that a scalar result is to be put in.  If nothing has asked for it, that is a new one.
 */
static inline vreg result_of(selector *s, const node *var)
{
    const vreg known = s->mf->values_by_ref.at[ref_of(var)];
    return known ? known : new_value(s, class_of_type(var->type));
}

/* Adds an instruction, for the caller to complete before it adds another. */
static inline instruction *emit(selector *s, unsigned op, unsigned size, vreg result, vreg a)
{
    machine_func *mf = s->mf;
    instruction *in = vec_reserve(mf->heap, &mf->code, mf->code.count + 1)
                          ? &mf->code.at[mf->code.count++]
                          : &s->spare;
    *in = (instruction){(uint8_t)op, (uint8_t)size, .values = {result, a},
                        .origin = ref_of(s->origin)};
    return in;
}

static inline instruction *last_emitted(selector *s)
{
    return heap_exhausted(s->mf->heap) ? &s->spare : &vec_top(&s->mf->code);
}

static inline instruction *with_value(instruction *in, vreg b)
{
    in->form = FORM_VALUE;
    in->values[B] = b;
    return in;
}

static inline void emit_trap_if(selector *s, uint8_t condition, stil_trap_code code)
{
    instruction *in = emit(s, M_TRAP_IF, 0, 0, 0);
    in->variant = condition;
    in->immediate = (int32_t)code;
    s->mf->traps = true;
}

/* The value of an integer literal, with its sign extended. */
static inline int64_t literal_value(const node *var)
{
    return var->type == STIL_TYPE_I32 ? (int32_t)var->bits : (int64_t)var->bits;
}

/* Whether no division by it can trap. */
static inline bool is_safe_divisor(const node *var)
{
    return var->kind == NODE_LITERAL && literal_value(var) != 0 && literal_value(var) != -1;
}

/* Makes B the memory so far from an address. */
instruction *with_memory(const selector *s, instruction *in, vreg base, int32_t displacement);

/* Whether an assignment may be done again as a part of what is being selected, at no loss. */
bool is_close(const selector *s, const node *a);

/* Whether a load has no other use, and would read the same if it were done only now. */
bool can_sink(const selector *s, const node *load);

/* ---- aggregates.c: a tuple, an array or a C type is a row of values ---- */

/* Fills in the job's `layouts` and `shapes`. */
bool study_types(machine_job *job, heap *h);

typedef struct {
    uint8_t class, size;
    bool is_vector;
    uint32_t offset;       /* as C has it */
    uint32_t value_offset; /* as a literal has it */
} scalar_place;

scalar_place scalar_place_at(const machine_job *job, const stil_type *type, uint32_t index);

/* 0, after a diagnostic, if it has too many. */
uint32_t num_scalars_of(const selector *s, const stil_type *type);

/* Asks for one scalar of a var of any type. */
vreg use_scalar(selector *s, const node *var, uint32_t index);

/* What a scalar of a result is to be put in, or 0 if nothing has asked for it. */
vreg wanted_scalar(const selector *s, const node *var, uint32_t index);

/* A var of any type, from or to memory as C has it. */
void load_var(selector *s, const node *var, vreg base, int32_t displacement);
void store_var(selector *s, const node *var, vreg base, int32_t displacement);

/* Stores a value of the type that is given as bytes. */
void store_bytes(selector *s, const stil_type *type, const void *bytes, vreg base);

/* A copy, a CONS, an ELEMENT, or a `select` of aggregates. */
void select_rearrangement(selector *s, const node *a);

/* ---- patterns/ ---- */

void select_scalar_operation(selector *s, const node *a);

/* Whether it may run where it is not wanted, to spare a branch. */
bool is_cheap_operation(const selector *s, const node *a);

/* These set the flags, and give the condition that says true. */
uint8_t select_test(selector *s, const node *cond);
uint8_t select_test_for_zero(selector *s, vreg value);

/* ---- calls.c ---- */

void select_parameters(selector *s);
void select_call(selector *s, const node *a);
void select_return(selector *s, const block *b);

/* Calls the C library's function for a stock operator, on its operands as they are. */
void select_library_call(selector *s, const node *a);

#endif
