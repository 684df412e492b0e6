/* context.h - the state of one running program. */
#ifndef IL_EVALUATION_CONTEXT_H
#define IL_EVALUATION_CONTEXT_H

#include "il/evaluation/program.h"

typedef struct stray stray;
typedef struct noalias_claim noalias_claim;

/* Memory that the program may touch. */
typedef struct {
    uint64_t address, size;
    char *bytes;
    bool writable;
    bool from_host;
    stray **strays; /* NULL until one is stored here */
} region;

typedef VEC(region) region_vec; /* sorted by address */

/* The stack grows by segments, so that frames never move. */
typedef struct {
    char *bytes;
    size_t size;
} segment;

/* A height of the stack, to go back to. */
typedef struct {
    uint32_t segment, num_slots;
    size_t used;  /* of the segment */
    size_t total; /* what counts against the limit */
} stack_mark;

/* A call that is waiting for its callee. */
typedef struct {
    const prepared_symbol *func;
    const step *call;
    unsigned char *frame;
    stack_mark mark;
} waiting_call;

/* What the host has supplied for an import. */
typedef struct {
    stil_host_func func;
    void *user;
    uint64_t address;
} binding;

typedef struct {
    const stil_state_desc *desc;
    void *bytes;
} il_state;

/* See objects.c. */
typedef struct {
    uint64_t number;
    void *bytes;
    size_t size;
    bool is_named, is_kept;
} context_object;

struct stil_context {
    const stil_program *program;
    heap heap;
    stil_context_options options;
    stil_eval eval;     /* the operation that is running */
    bool origins_given; /* its evaluator has set those of the results */
    uint64_t steps;
    uint64_t laps;      /* a loop may be empty of steps, and must still meet the limit */
    uint64_t last_step; /* the limit of the host's outermost call */
    unsigned depth;     /* of calls from the host */

    char *globals;
    binding *bindings; /* by symbol id */
    VEC(il_state) states;
    VEC(region_vec) groups; /* all regions but the slots, in order; no group is empty */
    region_vec slots;
    uint32_t end_of_slots_with_strays; /* no slot from this one on holds any */
    uint64_t next_host_address, next_slot_address;

    /* In an engine, an address is the host's own, and what lies in no region is the host's memory.
     */
    bool shares_addresses;
    region host_memory;

    /* See claims.h. */
    VEC(noalias_claim) claims;
    uint64_t claims_made;
    map regions_touched;
    uint32_t region; /* of the operation that is running */

    VEC(context_object) objects; /* in the order of their numbers */
    uint64_t objects_made;
    size_t bytes_since_collection, bytes_after_collection;

    VEC(segment) segments;
    stack_mark top;
    VEC(waiting_call) waiting;
    char_vec result_bytes;

    stil_trap_report trap;
    stil_trap_code worded; /* the code that `message` is about, if it is new */
    bool recorded;         /* `trap` is about the trap that is under way */
    char message[512];
};

static inline void forget_trap(stil_context *c)
{
    c->worded = STIL_NO_TRAP;
    c->recorded = false;
}

/* NULL for a code of the user's. */
const char *usual_trap_words(stil_trap_code code);

/* Completes the report of a trap, with the stock words unless stil_fail has given others. */
void record_trap(stil_context *c, stil_trap_code code, const prepared_symbol *func,
                 stil_pos position);

#endif
