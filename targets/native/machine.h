/* machine.h - the machine IR: a function as flat arrays, apart from the IL.
 *
 * Blocks keep the order of the tree, so every value is made before it is used, and a loop or an arm
 * is a range of instructions.  An instruction's index is its *position*; the first is 1.  Selection
 * fills in the instructions, on *values* that are still in SSA form.  Allocation then gives each
 * operand a register, and adds *moves* between instructions.
 */
#ifndef TARGETS_NATIVE_MACHINE_H
#define TARGETS_NATIVE_MACHINE_H

#include "il/links.h"
#include "targets/native/operations.h"

typedef uint32_t vreg;    /* the number of a value; 0 is none */
typedef uint64_t reg_set; /* a bit for each register */

enum { GENERAL, FLOATING, NUM_REG_CLASSES };
enum { MAX_REGS = 64, AT_HOME = MAX_REGS - 1 }; /* where a value is when it is in no register */

static inline reg_set only(unsigned reg)
{
    return (reg_set)1 << reg;
}

/* No register for AT_HOME. */
static inline reg_set reg_bit(uint8_t reg)
{
    return only(reg) & ~only(AT_HOME);
}

static inline uint8_t lowest(reg_set set)
{
    return (uint8_t)__builtin_ctzll(set);
}

/* Of a size that is a power of two. */
static inline unsigned log_of(uint32_t size)
{
    return (unsigned)__builtin_ctz(size);
}

static inline int count_of(reg_set set)
{
    return __builtin_popcountll(set);
}

#define EACH_REG(reg, set)                                                                \
    for (reg_set reg##_left = (set), reg; reg##_left && (reg = lowest(reg##_left), true); \
         reg##_left &= reg##_left - 1)

/* ---- Values ---- */

enum { WIDEST_VECTOR = 64 };

typedef struct {
    uint8_t bytes[WIDEST_VECTOR];
    vreg value;
} vector_bytes;

/* The kind of a value says what its *home* is.  Only the first kind is made by an instruction. */
typedef enum {
    VALUE_COMPUTED, /* a slot of the frame, if it ever needs one */
    VALUE_ARGUMENT, /* where the caller has put it: `bits` bytes into the stack's arguments */
    VALUE_CONSTANT, /* none, since it is made again.  So are the rest, which are addresses: */
    VALUE_SYMBOL,   /* of symbol number `bits` */
    VALUE_OUTGOING, /* `bits` bytes into an area of the frame */
    VALUE_TEMPORARY,
    VALUE_ZEROED,
    VALUE_INCOMING
} value_kind;

enum { NUM_AREAS = VALUE_INCOMING - VALUE_OUTGOING + 1 };

typedef struct {
    uint8_t class, kind;
    uint8_t hint;      /* a register that would save a move, or AT_HOME */
    uint8_t reg;       /* where the allocator has it just now */
    uint8_t first_reg; /* where it is made */
    uint8_t size;      /* of a vector, which is at least 16; else 0 */
    bool is_used : 1, is_phi : 1;
    bool shares_slot : 1;        /* with its web */
    bool is_needed_at_home : 1;  /* something reads it there */
    bool is_dirty : 1;           /* on some way into the join that is being planned */
    uint32_t birth, end;         /* positions that cover its life */
    uint32_t next_use, last_use; /* indexes into `uses` */
    uint32_t web;
    vreg next_owner; /* of the web's slot */
    uint32_t slot;   /* or 0; for a constant, its label in the code */
    float tally;     /* for whatever is being counted */
    union {
        uint64_t bits; /* for a constant vector, its number among `vectors` */
        struct {
            float birth_weight, store_weight;
        };
    };
} machine_value;

/* ---- Instructions ---- */

/* What the operand B is. */
typedef enum {
    FORM_NONE,
    FORM_IMMEDIATE,
    FORM_VALUE,
    FORM_MEMORY, /* at B + INDEX * 2^scale + displacement */
    FORM_KNOWN   /* likewise from `known`, an address that needs no register */
} operand_form;

enum { RESULT, A, B, INDEX, NUM_PLACES };

typedef struct {
    uint8_t op, size;
    uint8_t variant; /* mostly a condition, where flipping the lowest bit gives the opposite */
    uint8_t form : 4, scale : 4;
    uint8_t regs[NUM_PLACES];
    vreg values[NUM_PLACES], known;
    int32_t immediate, displacement;
    ref origin;         /* the node of the IL that it comes from */
    uint32_t num_moves; /* that come before it */
} instruction;

/* Copies `value` from a register or its home, to a register or to the home of `owner`. */
typedef struct {
    uint32_t before; /* a position */
    vreg value, owner;
    uint8_t from, to;
    bool is_optional; /* a store that is needed only if something reads the home */
} machine_move;

/* ---- Blocks ---- */

typedef struct {
    uint32_t first, count;
} index_range;

typedef struct {
    vreg phi, input;
} phi_copy;

typedef struct {
    int64_t value;
    uint32_t block;
} machine_case;

/* Only a block that ends in M_JUMP leads to one that has other predecessors. */
typedef struct {
    const block *source; /* NULL for the way out of a loop's test */
    uint32_t first, end; /* positions */
    uint32_t
        successors[2];   /* a branch takes the first if its condition holds; a switch's default */
    uint32_t pred;       /* the last of those that come before it, */
    uint32_t other_pred; /* each of which has the one before */
    uint32_t arm, loop;  /* the innermost that it lies in */
    index_range copies, edge_moves; /* of its jump */
    uint32_t first_move;
    float weight; /* a guess at how often it runs */
    bool is_cold; /* it is all of an arm that traps, or that leaves a loop */
} machine_block;

/* Arms and loops are ranges of blocks.  Number 0 of either is the whole function. */
typedef struct {
    uint32_t parent, end;
    uint32_t resume; /* the first block after it that control can go to from within, or 0 */

    /* For a case, its first block, and the arm around it.  Whatever comes to that block may as well
     * go to another case. */
    uint32_t entry, around;
} machine_arm;

typedef struct {
    uint32_t head, end;
    uint32_t tail;     /* the first block from which control cannot leave it without going round */
    uint32_t farthest; /* the last block that it leads to */
    bool has_inner_loop, has_call;
    bool always_calls; /* on each way round, as far as that is plain */
} machine_loop;

typedef struct {
    uint32_t first, last; /* positions */
    uint32_t offset;      /* among the slots */
    bool is_for_vector;
    uint32_t readers, writer; /* while the moves of an edge are put in order */
} frame_slot;

typedef struct machine_job machine_job;

/* The vectors keep their room from one function to the next. */
typedef struct {
    const machine_job *job;
    heap *heap;
    stil_func *f;
    VEC(machine_value) values;
    VEC(instruction) code;
    VEC(machine_block) blocks; /* the first is 1, and there is one more after the last */
    VEC(machine_arm) arms;
    VEC(machine_loop) loops;
    VEC(phi_copy) copies;
    VEC(machine_case) cases;
    VEC(vector_bytes) vectors;
    index_vec values_by_ref; /* of an aggregate, the first of a row */
    uint64_t area_sizes[NUM_AREAS];
    bool calls, traps;
    uint8_t widest_value; /* the size of that vector, or 0 */

    /* From allocation. */
    index_vec
        uses; /* the positions where each value is used, in order and each row ended by NEVER */
    VEC(machine_move) moves;
    VEC(frame_slot) slots;
    uint32_t slots_size;
    reg_set used_regs;
} machine_func;

#define NEVER UINT32_MAX

static inline machine_value *value_numbered(const machine_func *mf, vreg v)
{
    return &mf->values.at[v];
}

static inline uint32_t num_blocks(const machine_func *mf)
{
    return mf->blocks.count - 1;
}

static inline instruction *last_of(const machine_func *mf, const machine_block *b)
{
    return &mf->code.at[b->end - 1];
}

#define EACH_COPY(copy, mf, b)                                       \
    for (const phi_copy *copy = (mf)->copies.at + (b)->copies.first, \
                        *copy##_end = copy + (b)->copies.count;      \
         copy != copy##_end; copy++)

#endif
