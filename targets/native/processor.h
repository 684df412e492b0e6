/* processor.h - all that the native back end needs to know of a processor, and of one job. */
#ifndef TARGETS_NATIVE_PROCESSOR_H
#define TARGETS_NATIVE_PROCESSOR_H

#include "il/support/buffer.h"
#include "ops/stock_ids.h"
#include "targets/common/convention.h"
#include "targets/native/machine.h"
#include "targets/vectors/fit.h"

typedef struct selector selector;   /* see select.h */
typedef struct pattern pattern;     /* see patterns/patterns.h */
typedef struct assembler assembler; /* see assemble.h, as for the next two */
typedef struct code_mark code_mark;
typedef struct jump_table jump_table;

/* What the allocator must know of an operation. */
enum {
    OVERWRITES_A = 1 << 0, /* A is first copied to the result, from its home if need be */
    COMMUTES = 1 << 1,
    B_MAY_BE_AT_HOME = 1 << 2,
    RESULT_STANDS_APART = 1 << 3, /* it shares no register with an operand */
    NEEDS_FRAME = 1 << 5,         /* it may call something, or leads to several blocks */
    READS_FLAGS = 1 << 4          /* so the moves before it must leave them alone */
};

typedef struct {
    const char *name;
    uint8_t traits;
    uint8_t result; /* the one register that it can give its result in, plus 1; or 0 */
    reg_set clobbers;
} machine_op;

/* The code that an engine's functions call, and whose address the loader chooses. */
typedef struct {
    void *code; /* the first argument of both */
    void (*trap)(void *code, stil_trap_code trap, const void *return_address);
    void (*attend)(void *code, uint32_t frame_size, const void *return_address);
} engine_routines;

typedef struct {
    const calling_convention *convention; /* which has the processor's name too */
    const machine_op *ops;
    const char *const *reg_names;
    const char *(*describe_variant)(const instruction *in);

    /* Registers that the allocator may use, those in which a call keeps a scalar, and two that it
     * never uses. */
    reg_set usable[NUM_REG_CLASSES], preserved;
    uint8_t scratch, vector_scratch;
    uint8_t callee;         /* where an indirect call has the address */
    uint8_t result_address; /* where any call has that of a result in memory */
    const uint8_t *argument_regs[NUM_REG_CLASSES], *result_regs[NUM_REG_CLASSES];

    /* The features of a named model, or of the host's for "native".  False if it is unknown. */
    bool (*find_features)(const char *cpu, unsigned *features);
    const char *oldest_model, *known_models;

    /* Selection. */
    const pattern *patterns[2]; /* by stock_id: its own, and then those for all the rest */
    bool has_memory_operands; /* in arithmetic, at a symbol, and with both index and displacement */
    bool (*takes_number)(unsigned op, unsigned size, int32_t number); /* as an immediate */
    vector_target (*vectors_for)(unsigned features);
    void (*select_vector_operation)(selector *s, const node *a);

    /* Encoding. */
    void (*encode_entry)(assembler *as); /* makes the frame */
    void (*encode_move)(assembler *as, const machine_move *move, bool keeps_flags);
    void (*encode)(assembler *as, const instruction *in);
    void (*encode_branch)(assembler *as, const instruction *in, unsigned condition, uint32_t label);
    void (*compare_with_case)(assembler *as, const instruction *in, int64_t value);
    void (*jump_by_table)(assembler *as, const instruction *in, const jump_table *table);
    void (*call_trap_routine)(assembler *as, stil_trap_code trap);
    void (*call_attend_routine)(assembler *as, uint32_t frame_size);
    uint8_t short_jump, long_jump, long_branch; /* their sizes */
    uint8_t loop_alignment;
    uint32_t short_reach, most_code_bytes;
    void (*write_jump)(uint8_t *to, const code_mark *jump, int32_t distance);
    void (*write_padding)(uint8_t *to, size_t size);

    /* Completes the code of a note that names a symbol, given the addresses of both. */
    void (*fill_in)(uint8_t *to, const code_mark *note, uint64_t here, uint64_t target);

    /* Writes the routines, at most ROUTINES_SIZE bytes, and gives the offset of the second. */
    size_t (*write_routines)(uint8_t *to, engine_routines routines, unsigned features);

    /* For ELF and DWARF. */
    const uint8_t *dwarf_regs;
    uint16_t elf_machine;
    uint16_t note_relocations[3][2]; /* from NOTE_NEAR on; a second is for 4 bytes further on */
    uint16_t distance_relocation, address_relocation, offset_relocation;
    uint8_t stack_pointer, dwarf_return_address;
    uint8_t pushed_by_call; /* the size of the return address, if that goes on the stack */
} processor;

enum { ROUTINES_SIZE = 576 };

extern const processor x86_64, aarch64;

/* How a value of some type lies in memory, as a row of scalars.  See aggregates.c. */
typedef struct {
    uint32_t num_scalars;
    const uint32_t *first_scalars, *offsets; /* of a tuple's elements, the latter as C has them */
} type_shape;

typedef enum { AFTER_SELECTION, AFTER_ALLOCATION } machine_stage;

/* What tests and listings ask of a job. */
typedef struct {
    unsigned most_regs; /* of each class, unless it is 0 */
    void (*observe)(const machine_func *mf, machine_stage stage, void *with); /* on one thread */
    void *with;
} machine_trial;

/* The compilation of one module, which uses only the operators of `base` and has no locals. */
struct machine_job {
    stil_module *m;
    const processor *processor;
    unsigned features;
    vector_target vectors;
    bool wants_lines, wants_unwinding;

    /* For an engine: where a thread's gauges lie from its thread pointer.  See run/engines/. */
    bool is_for_engine, is_stoppable;
    bool has_far_data; /* which is reached through the table of addresses */
    int32_t stack_limit_offset, fuel_offset;

    machine_trial trial;

    layouts layouts;        /* all are known before any thread starts, */
    type_shape *shapes;     /* as are these, by the id of a type */
    const symbol **symbols; /* by id */
};

/* Code names a symbol of the module by its id.  After those come the C library's function for each
 * stock operator that needs one, and then the two routines. */
static inline uint32_t library_symbol(const machine_job *job, stock_id id)
{
    return job->m->num_symbols + (uint32_t)id;
}

static inline uint32_t trap_symbol(const machine_job *job)
{
    return library_symbol(job, NUM_STOCK_OPS);
}

static inline uint32_t attend_symbol(const machine_job *job)
{
    return trap_symbol(job) + 1;
}

/* Whether code reaches the symbol by its distance, and not through the table of addresses.  Another
 * library may take the place of what an object exports, and all must agree on its address. */
static inline bool is_near(const machine_job *job, uint32_t number)
{
    if (number >= job->m->num_symbols)
        return number >= trap_symbol(job);
    const symbol *s = job->symbols[number];
    if (s->linkage == STIL_IMPORTED || (s->kind != NODE_FUNC && job->has_far_data))
        return false;
    return job->is_for_engine || s->linkage == STIL_INTERNAL;
}

/* The name of a library_symbol. */
span library_name(stock_id id);

#endif
