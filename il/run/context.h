/* context.h - the state of one running program. */
#ifndef IL_RUN_CONTEXT_H
#define IL_RUN_CONTEXT_H

#include "il/run/program.h"

/* Memory that the program may touch. */
typedef struct {
    uint64_t address, size;
    char *bytes;
    bool writable;
    bool from_host;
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

struct stil_context {
    const stil_program *program;
    heap heap;
    stil_context_options options;
    stil_eval eval; /* the operation that is running */
    uint64_t steps;
    uint64_t laps;      /* a loop may be empty of steps, and must still meet the limit */
    uint64_t last_step; /* the limit of the host's outermost call */
    unsigned depth;     /* of calls from the host */

    char *globals;
    binding *bindings; /* by symbol id */
    VEC(il_state) states;
    VEC(region_vec) groups; /* all regions but the slots, in order; no group is empty */
    region_vec slots;
    uint64_t next_host_address, next_slot_address;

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

/* Completes the report of a trap, with the stock words unless stil_fail has given others. */
void record_trap(stil_context *c, stil_trap_code code, const prepared_symbol *func,
                 stil_pos position);

/* ---- Memory (memory.c) ---- */

/* Gives the context its data objects. */
bool map_data(stil_context *c);

bool add_segment(stil_context *c, size_t size);

/* Uninitialised bytes, aligned to 16, or NULL if the stack is full. */
static inline void *push_stack(stil_context *c, size_t size)
{
    if (size > c->options.max_stack_bytes)
        return NULL;
    size = round_up(size, 16);
    size_t total = c->top.total + size + sizeof(waiting_call);
    if (total > c->options.max_stack_bytes ||
        (c->top.used + size > c->segments.at[c->top.segment].size && !add_segment(c, size)))
        return NULL;
    char *bytes = c->segments.at[c->top.segment].bytes + c->top.used;
    c->top.used += size;
    c->top.total = total;
    return bytes;
}

static inline void pop_stack(stil_context *c, stack_mark mark)
{
    c->top = mark;
    c->slots.count = mark.num_slots;
}

#endif
