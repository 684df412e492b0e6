/* replay.h - playing a lowered function to a goto builder, which both directions do.
 *
 * Each var has a local for its value.  One that varies has another, its *companion*: for a float
 * its derivative, and for a pointer the distance to its shadow, which is 0 if it has none.
 */
#ifndef OPS_DERIVATIVES_REPLAY_H
#define OPS_DERIVATIVES_REPLAY_H

#include <stil/base.h>

#include "ops/derivatives/activity.h"
#include "passes/lower/lowerer.h"

typedef struct {
    stil_local *local;
    stil_var *latest; /* what it holds, if that is known in this stretch of code */
    uint32_t stretch;
} holder;

typedef struct replay replay;

/* What a direction adds.  `assign` returns whether it has emitted the assignment itself. */
typedef struct {
    bool (*assign)(replay *r, const node *a);
    void (*begin_block)(replay *r, const block *b); /* these three may be NULL */
    void (*end_block)(replay *r, const block *b);
    void (*take_edge)(replay *r, const block *from);
    void (*leave)(replay *r, const block *b);
} replay_steps;

struct replay {
    activity *all;
    const active_func *in;
    stil_func *f;
    base_builder b;
    heap *heap;
    const replay_steps *steps;
    holder *values, *companions; /* by ref */
    stil_label **labels;         /* by the id of a block */
    uint32_t stretch;
    var_vec operands, results; /* of the assignment in hand */
};

bool open_replay(replay *r, activity *all, const active_func *in, stil_func *to);
void close_replay(replay *r);

/* Once the parameters have their values. */
void replay_blocks(replay *r, const replay_steps *steps);

stil_var *value_for(replay *r, const node *var);
void give_value(replay *r, const node *var, stil_var *value);

/* That of a var that does not vary is zero. */
const stil_type *companion_type(const stil_type *type);
stil_var *companion_of(replay *r, const node *var);
void set_companion(replay *r, const node *var, stil_var *value);

/* Emits the assignment as it is, and leaves its operands and results in the lists. */
void replay_assign(replay *r, const node *a);

/* A label that the code goes on from. */
void go_on_at(replay *r, stil_label *label);

/* Code between these two runs only if the pointer has a shadow.  The label may be NULL. */
stil_label *if_nonzero(replay *r, const node *pointer, stil_var *number);
void end_if(replay *r, stil_label *end);

/* As a number, and 0 if the pointer has none. */
stil_var *shadow_of(replay *r, const node *pointer);
stil_var *distance_to(replay *r, stil_var *pointer, stil_var *shadow);
stil_var *pointer_to_shadow(const replay *r, stil_var *shadow);

/* Whether it makes memory that needs a shadow; and whether it moves floats in such memory. */
bool makes_varying_memory(const replay *r, const node *a);
bool touches_shadow(const replay *r, const node *a);

/* A load of a scalar, or a store of `value`: through a pointer, and at such a number. */
stil_var *emit_access(stil_builder *b, stil_var *pointer, const stil_type *type, stil_var *value);
stil_var *access_shadow(const replay *r, stil_var *shadow, const stil_type *type, stil_var *value);

/* The signature of the lists, which this frees. */
const stil_type *take_signature(stil_module *m, type_vec *params, type_vec *results);

/* A function that is inlined where it can be, and goes once nothing uses it. */
stil_func *new_helper(stil_module *m, const char *stem, const char *suffix, const stil_type *type);

/* forward.c and reverse.c */
void build_tangents(activity *all, stil_func *root, stil_func *sweep);
void build_gradient(activity *all, stil_func *root, stil_func *sweep);

#endif
