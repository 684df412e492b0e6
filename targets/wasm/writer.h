/* writer.h - what the parts of the WebAssembly writer share.
 *
 * A function goes through three stages.  schedule.c turns each block into steps of a
 * stack machine, slots.c gives locals to the values that cannot stay on the stack, and control.c
 * writes the tree around the steps, which instructions.c encodes.
 */
#ifndef TARGETS_WASM_WRITER_H
#define TARGETS_WASM_WRITER_H

#include "il/support/buffer.h"
#include "il/tree.h"
#include "ops/wasm/format.h"
#include "ops/wasm/rules.h"
#include "targets/vectors/fit.h"

typedef enum { STEP_NONE, STEP_PUSH, STEP_RUN, STEP_SET, STEP_TEE, STEP_DROP } step_kind;

typedef struct {
    step_kind kind;
    ref node; /* the assignment to run, or else a var */
} step;

typedef struct {
    ref source;     /* the var that has the same bits, if another does */
    uint32_t uses;  /* that are written */
    uint32_t slot;  /* the index of its local, if it needs one */
    uint32_t born;  /* schedule.c, as is the rest: the number of its assignment */
    uint32_t place; /* among the pending values */
    uint32_t last_user;
    uint32_t tee;   /* the link that has left it on the stack, and in its local too */
    ref lead;       /* the nearest such value that its own steps begin with, or 0 */
    uint32_t early; /* slots.c: the latest early write for a phi, counted from 1 */
    bool is_wanted; /* on the stack, by something in its own block */
} value_plan;

/* Of any statement, though most is about blocks. */
typedef struct {
    uint32_t first, end;               /* its steps */
    uint32_t first_early, end_early;   /* the early writes that it makes before its test, */
    uint32_t first_spared, end_spared; /* and those that spare its jump a copy */
    ref test;
    ref lands;      /* the first block from here on that does something */
    uint32_t depth; /* of the label that leads here */
    bool needs_label;
    bool is_bare;      /* it does nothing but jump */
    bool is_silent;    /* its jump goes where control would fall anyway */
    bool is_skipped;   /* an arm that its branch has written already */
    bool is_open;      /* a test that is written as an `if` */
    bool has_arm_code; /* a switch, while planning: an arm further on has code of its own */
} stmt_plan;

/* A phi may get a literal before a test, where its local is free.  The arm then needs no copy, and
 * can be a br_if.  Later jumps with the same literal need none either. */
typedef struct {
    const node *phi, *literal;
    const block *last; /* of the blocks in a row that it dominates */
    ref life;
    bool is_made; /* it has got the phi's local */
} early_write;

/* A block, a loop or an if that is open.  See constructs.c. */
typedef struct {
    uint32_t type_at;        /* in the code */
    uint32_t slot, last_set; /* what the ways to its end set; the last of those, counted from 1 */
    bool is_mixed, lacks_else;
} construct;

typedef struct {
    uint32_t start, end, earlier;
} set_place;

/* A place in the code of a body that wants the index of a type.  Those are given out in order of
 * first use, which is known only once all bodies are written. */
typedef struct {
    uint32_t offset;
    bool is_signed; /* as the type of a block is */
    const stil_type *type;
} type_gap;

/* A body that has been written, in the heap of some thread's writer. */
typedef struct {
    const char *code;
    const type_gap *gaps;
    uint32_t size, num_gaps;
} written_body;

/* There is one for the module, and a copy with a heap of its own for each thread. */
typedef struct writer {
    heap heap;
    stil_module *m;
    int *codes;        /* by opcode: its instruction, or 0 */
    uint32_t *indexes; /* by symbol id */
    VEC(const symbol *) spaces[NUM_SPACES];
    VEC(const stil_type *) types;
    index_vec type_indexes; /* by type id, counted from 1 */
    bool *referred;         /* by symbol id: a function that ref.func names */
    bool needs_data_count;
    written_body *bodies; /* by the index of their function */
    struct writer *helpers;
    unsigned num_helpers;

    /* Of the function in hand. */
    stil_func *f;
    VEC(value_plan) values; /* by ref */
    VEC(stmt_plan) stmts;   /* by id */
    VEC(block *) blocks;    /* all, in tree order */
    VEC(step) steps;
    VEC(const node *) operands;
    char_vec slot_forms;  /* the type of each local, the parameters first */
    VEC(bool) is_written; /* by local, so far */
    bool catches;         /* and so its last local holds an exception for a moment */
    buffer code;
    VEC(type_gap) gaps;
    VEC(early_write) earlies;
    index_vec spared; /* indexes of those */
    VEC(construct) constructs;
    VEC(set_place) sets, cuts;
    uint32_t loop_depth;
    uint32_t dead_end; /* the size of the code after the last instruction that does not go on */

    /* The last instruction, if it ends the code and a peephole may change it. */
    struct {
        uint32_t start, end;
        uint32_t slot; /* of a local.set */
        int opposite;  /* of a comparison: that instruction, or 0 */
    } last;
} writer;

static inline const stil_attr *item_attrs(const symbol *s)
{
    return ((const stil_item *)s)->attrs;
}

static inline value_plan *plan_of(const writer *w, const node *var)
{
    return &w->values.at[ref_of(var)];
}

static inline stmt_plan *stmt_plan_of(const writer *w, const void *stmt)
{
    return &w->stmts.at[((const node *)stmt)->id];
}

static inline const node *source_of(const writer *w, const node *var)
{
    ref source = plan_of(w, var)->source;
    return source ? node_at(w->f, source) : var;
}

/* The statement whose test the block makes, or NULL. */
static inline const node *test_of(const writer *w, const block *b)
{
    return node_or_null(w->f, stmt_plan_of(w, b)->test);
}

/* The phis that a block's jump gives values to, other than those that nothing needs. */
#define EACH_NEEDED_PHI(phi, w, b)                 \
    EACH_NODE (phi, (w)->f, phis_after((w)->f, b)) \
        if (plan_of(w, phi)->uses)

static inline const node *incoming(const writer *w, const node *phi, const block *b)
{
    return source_of(w, operand(w->f, phi, b->slot));
}

/* ---- encode.c ---- */

static inline void put_byte(buffer *out, unsigned byte)
{
    vec_push(out->heap, &out->text, (char)byte);
}

void put_unsigned(buffer *out, uint64_t value);
void put_signed(buffer *out, int64_t value);
void put_utf8(buffer *out, const char *name);

/* Moves all of `part` to `out`, after its length. */
void put_sized(buffer *out, buffer *part);

/* `bytes` may be NULL, for zeros. */
void put_constant(buffer *out, const stil_type *type, const void *bytes);

unsigned form_of(const stil_type *type);
uint32_t type_index(writer *w, const stil_type *type);

/* NUM_SPACES for a symbol that has no index. */
index_space space_of(const symbol *s);

/* Reports, at `user`, a symbol of another kind. */
uint32_t index_in(const writer *w, index_space space, const symbol *s, stil_node *user);

/* ---- schedule.c and slots.c ---- */

static inline bool compares_with_zero(const stil_func *f, const node *a, int op)
{
    return applies(a, op) && !a->is_lanewise && operand(f, a, 1)->kind == NODE_LITERAL &&
           !operand(f, a, 1)->bits;
}

/* Whether the assignment compares its first operand with an integer 0 for equality. */
static inline bool is_zero_test(const writer *w, const node *a)
{
    return compares_with_zero(w->f, a, wasm_OP_eq_i32) ||
           compares_with_zero(w->f, a, wasm_OP_eq_i64);
}

/* The values that a br_table can cover, or a count of 0 if it is better done without. */
typedef struct {
    int64_t low;
    uint32_t count;
} value_span;

value_span table_span(const stil_func *f, const node *stmt);

/* What a switch tests if it must read that more than once, and so not from the stack; or NULL. */
const node *held_value(const writer *w, const block *b);

void schedule(writer *w);
void assign_slots(writer *w);

/* ---- constructs.c.  A `depth` is how many were open once the target had been opened. ---- */

void open_construct(writer *w, unsigned code);
void put_else(writer *w);
void close_construct(writer *w);

/* A br; and the label of any other branch. */
void put_jump(writer *w, uint32_t depth);
void put_label(writer *w, uint32_t depth);

/* After an instruction that control does not go on from. */
void note_dead_end(writer *w);

/* Completes the body. */
void apply_cuts(writer *w);

/* ---- calls.c ---- */

/* A call of a function as a value, a tail call, or an operator on exceptions. */
void put_call_or_throw(writer *w, const node *a);

/* ---- vectors.c ---- */

extern const vector_target wasm_vector_target;

/* Of an operator that `base` has too. */
static inline bool works_on_lanes(const node *a)
{
    return is_vector_operation(a) && a->op < wasm_OP_load_i32;
}

/* Whether its result lies in the v128 of its first operand as it is. */
bool keeps_bits(const stil_func *f, const node *a);

void put_vector_constant(buffer *out, const void *bytes, size_t size);
void put_vector_access(writer *w, const node *a);
void put_vector_operation(writer *w, const node *a);

/* ---- instructions.c and control.c ---- */

void put_memory_argument(writer *w, const node *a, unsigned log_size);

void find_codes(writer *w);
bool can_encode(const writer *w, int opcode);

static inline bool last_is(const writer *w, unsigned code)
{
    return w->last.end == w->code.text.count && (uint8_t)w->code.text.at[w->last.start] == code;
}

void put_push(writer *w, const node *var);
void put_write(writer *w, unsigned code, uint32_t slot);
void put_early_writes(writer *w, const block *b);
void put_steps(writer *w, const block *b);

/* Negates the condition on the stack. */
void put_negation(writer *w);

bool needs_copies(const writer *w, const block *b);
void put_copies(writer *w, const block *b);

/* Leaves the locals and the code of a function in `w->code`. */
void put_body(writer *w, stil_func *f);

/* ---- segments.c ---- */

#define STANDS_APART UINT64_MAX

/* By the index of a data segment: the number of zeros that join it to the one before, or
 * STANDS_APART, as after the last.  Call it once the bodies are written. */
uint64_t *plan_segments(writer *w, bool is_memory_imported);

/* ---- bodies.c and sections.c ---- */

/* Fills in `bodies`, once the symbols have their indexes. */
void write_bodies(writer *w);
void release_bodies(writer *w);

/* The body of a function, after its size. */
void put_written_body(writer *w, buffer *out, const symbol *f);

void put_sections(writer *w, buffer *out);

#endif
