/* assemble.h - from allocated instructions to the bytes of a function.
 *
 * A processor's encoder writes a *draft*, which lacks the jumps and the padding, and sets *marks*
 * where those go and where something must be filled in.  Once all sizes are known, the draft is
 * copied out with the shortest jumps that reach.
 */
#ifndef TARGETS_NATIVE_ASSEMBLE_H
#define TARGETS_NATIVE_ASSEMBLE_H

#include "targets/native/processor.h"

typedef enum {
    MARK_LABEL,
    MARK_JUMP,     /* to a label, if the condition in `detail` holds; see also add_reaching */
    MARK_ALIGN,    /* to `detail` bytes */
    MARK_DISTANCE, /* 4 bytes here get the distance from here to a label, plus `amount` */

    /* The rest are handed on as notes. */
    NOTE_NEAR,  /* the code here reaches a symbol, plus `amount` */
    NOTE_FAR,   /* or where the table of addresses has that of a symbol */
    NOTE_CALL,  /* or calls a function */
    NOTE_LINE,  /* the code from here on comes from a node */
    NOTE_FRAME, /* from here on, the frame begins `amount` bytes above register `detail` */
    NOTE_SAVED  /* register `detail` has been saved `amount` bytes below that */
} mark_kind;

struct code_mark {
    uint32_t at;
    uint8_t kind, detail;
    uint8_t size;    /* that it adds */
    uint32_t target; /* a label, the number of a symbol, or the ref of a node */
    int32_t amount;
};

static inline bool names_symbol(const code_mark *note)
{
    return note->kind >= NOTE_NEAR && note->kind <= NOTE_CALL;
}

/* Code that is seldom run, and stands after the function. */
typedef struct {
    uint32_t label;
    stil_trap_code trap; /* or none, if it calls the routine that attends, */
    uint32_t back;       /* and goes on at this label */
    ref origin;
} code_stub;

/* Each entry is the distance from the table to a block.  It stands after all the code. */
struct jump_table {
    uint32_t label, otherwise;
    const machine_case *cases;
    uint32_t count;
};

enum { FEWEST_IN_TABLE = 4, ENTRIES_FOR_EACH_CASE = 8 };

static inline bool fit_one_table(const machine_case *cases, uint32_t count)
{
    return count >= FEWEST_IN_TABLE && (uint64_t)cases[count - 1].value - (uint64_t)cases->value <
                                           (uint64_t)count * ENTRIES_FOR_EACH_CASE;
}

typedef struct {
    const stil_func *f;
    uint32_t offset, size, alignment; /* the first is among all the module's code */
    uint32_t code_size;               /* after which come its constants and tables */
    const uint8_t *bytes;
    const code_mark *notes;
    uint32_t num_notes;
} compiled_func;

struct assembler {
    const machine_func *mf;
    const processor *processor;
    VEC(uint8_t) draft;
    uint8_t *at,
        *limit; /* where the next byte goes, and how far it may be before more room is made */
    VEC(code_mark) marks;
    VEC(code_stub) stubs;
    VEC(jump_table) tables;
    index_vec constants; /* the values of those that are read from memory */
    index_vec order, targets, label_offsets;
    index_vec deciders;  /* by block: the value that a switch will test, if only jumps lead there */
    uint32_t num_labels; /* a block's is its number */
    ref origin;          /* of the instruction that is being encoded */
    const machine_block *block;
    bool holds_vector;       /* in the scratch register, to break a circle of moves */
    bool is_repeat;          /* of a block that has been written before */
    uint32_t next_block;     /* in the layout */
    uint32_t first_in_frame; /* the block that makes the frame; those before it do without */
    uint32_t alignment;
    uint8_t spare[256]; /* for the draft, once memory has run out */

    /* Where things lie from the stack pointer. */
    uint32_t frame_size, slots_offset, area_offsets[NUM_AREAS];
};

/* Takes what it gives from the arena.  Its `bytes` are NULL if memory has run out. */
compiled_func assemble_func(assembler *as, arena *lasting, pool *from);

/* ---- threading.c ---- */

enum { MOST_COPIED_MOVES = 16 };

/* The block that a jump can go straight to, or 0; and those whose moves it must then make. */
typedef struct {
    uint32_t to, count;
    const machine_block *passed[8];
} shortcut;

void find_deciders(assembler *as);

/* Whether the block's jump decides a switch. */
bool decides_switch(const assembler *as, const machine_block *b);

/* It needs the `targets`. */
shortcut shortcut_from(const assembler *as, const machine_block *b);

/* Whether a block, and those after it up to a switch, should be written again in place of each jump
 * back to it. */
bool is_short_dispatch(const assembler *as, uint32_t number);

/* ---- For an encoder ---- */

enum { LONGEST_SEQUENCE = 160 };

/* After this, LONGEST_SEQUENCE bytes may be written.  It is done before each move and instruction.
 */
void widen_draft(assembler *as);
static inline void make_room_in_draft(assembler *as)
{
    if (as->at > as->limit)
        widen_draft(as);
}

static inline void put_byte(assembler *as, unsigned byte)
{
    *as->at++ = (uint8_t)byte;
}

static inline void put_bytes(assembler *as, uint64_t bits, size_t count)
{
    memcpy(as->at, &bits, sizeof bits);
    as->at += count;
}

static inline uint32_t length_of_draft(const assembler *as)
{
    return (uint32_t)((uintptr_t)as->at - (uintptr_t)as->draft.at);
}

static inline void add_mark(assembler *as, mark_kind kind, unsigned detail, uint32_t target,
                            int32_t amount)
{
    vec_push(as->mf->heap, &as->marks,
             (code_mark){length_of_draft(as), (uint8_t)kind, (uint8_t)detail, 0, target, amount});
}

static inline uint32_t new_label(assembler *as)
{
    return as->num_labels++;
}

static inline void place_label(assembler *as, uint32_t label)
{
    add_mark(as, MARK_LABEL, 0, label, 0);
}

/* Anything that takes the room of a short jump if the label is near, and else `long_size`.
 * `detail` and `amount` tell the processor's `write_jump` what it is. */
static inline void add_reaching(assembler *as, unsigned detail, int32_t amount, uint32_t label,
                                uint8_t long_size)
{
    vec_push(
        as->mf->heap, &as->marks,
        (code_mark){length_of_draft(as), MARK_JUMP, (uint8_t)detail, long_size, label, amount});
}

static inline void add_jump_to(assembler *as, unsigned condition, uint32_t label)
{
    add_reaching(as, condition, 0, label,
                 condition == ALWAYS ? as->processor->long_jump : as->processor->long_branch);
}

/* A NOTE_FRAME or a NOTE_SAVED, if anything wants to know. */
static inline void note_unwinding(assembler *as, mark_kind kind, unsigned reg, uint32_t amount)
{
    if (as->mf->job->wants_unwinding)
        add_mark(as, kind, reg, 0, (int32_t)amount);
}

/* The label to go to for a block, which may be that of the block that it leads straight to. */
static inline uint32_t label_of_block(const assembler *as, uint32_t number)
{
    return as->targets.at[number];
}

uint32_t label_of_constant(assembler *as, vreg v);

/* Adds a stub for the current instruction, and gives its label. */
uint32_t add_stub(assembler *as, stil_trap_code trap, uint32_t back);

/* Says where the code from here on comes from, if anything wants to know. */
void note_origin(assembler *as, ref origin, bool is_a_site);

/* Gives the areas their offsets, and returns how many bytes they take.  That of VALUE_INCOMING is
 * left to the processor. */
uint32_t lay_out_frame(assembler *as);

/* Where a value that lies in the frame, or that is an address there, is from the stack pointer. */
int32_t offset_in_frame(const assembler *as, const machine_value *value);

/* ---- switches.c ---- */

void draft_switch(assembler *as, const instruction *in);
void draft_table(assembler *as, const jump_table *table);

/* ---- layout.c ---- */

/* Fills in `first_in_frame`, `targets`, and the `order` of the blocks that have code. */
void lay_out_blocks(assembler *as);

enum { ALIGNS_LOOP = 1 << 30 }; /* a flag of a block in that order */

#endif
