/* context.h - the state of one running program. */
#ifndef IL_RUN_CONTEXT_H
#define IL_RUN_CONTEXT_H

#include "il/run/origins.h"

typedef struct stray stray;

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

/* ---- Pointers in memory (strays.c).  A `place` is an address within the region. ---- */

/* Notes that a pointer has been stored.  False if memory has run out. */
bool remember_pointer(stil_context *c, region *r, uint64_t place, pointer stored);

/* The pointer whose address has been loaded. */
pointer recall_pointer(const stil_context *c, const region *r, uint64_t place, uint64_t address);

/* These note that bytes, at least one, are written over or copied. */
void forget_pointers(const stil_context *c, const region *r, uint64_t place, uint64_t size);
bool copy_pointers(stil_context *c, region *to, uint64_t place, const region *from, uint64_t source,
                   uint64_t size);

/* For a region that goes, and for the slots from `first` on. */
void free_strays(stil_context *c, const region *r);
void free_strays_of_slots(stil_context *c, uint32_t first);

/* ---- Memory (memory.c) ---- */

/* Whether an address is within the region, or just past it. */
static inline bool lies_in(const region *r, uint64_t address)
{
    return address - r->address <= r->size;
}

/* The region that an address lies in, or NULL; where two meet, the later one. */
region *object_at(const stil_context *c, uint64_t address);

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
    if (c->end_of_slots_with_strays > mark.num_slots)
        free_strays_of_slots(c, mark.num_slots);
    c->top = mark;
    c->slots.count = mark.num_slots;
}

#endif
