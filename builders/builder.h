/* builder.h - what cursors, structured builders and goto builders share. */
#ifndef BUILDERS_BUILDER_H
#define BUILDERS_BUILDER_H

#include <stil/builder.h>

#include "builders/ssa/construct.h"
#include "il/support/index_map.h"

typedef enum {
    BUILDER_CURSOR = 1,
    BUILDER_STRUCTURED = 2,
    BUILDER_GOTOS = 4,
    BUILDER_ANY = 7
} builder_kind;

/* What a builder needs only until it has finished. */
typedef struct {
    ssa *ssa;
    ref_vec loops;        /* the open ones */
    bool has_unreachable; /* code has been put where control cannot reach */
} workspace;

/* What each kind of builder does in its own way. */
typedef struct {
    void (*after_exit)(stil_builder *b);
    void (*finish)(stil_builder *b);
} builder_methods;

/* How the constructs of language/ step in, once a call of theirs has been made.  Each that returns
 * a bool says whether a construct has dealt with the call.  The default has no `values`. */
typedef struct {
    bool (*takes_else)(stil_builder *b);
    bool (*takes_do)(stil_builder *b, stil_var *cond);
    bool (*takes_case)(stil_builder *b, const stil_ints *values);
    bool (*takes_end)(stil_builder *b);
    bool (*takes_jump)(stil_builder *b, stil_exit_kind kind, const node *target);
    void (*exit)(stil_builder *b, stil_exit_kind kind, stil_var *const *vars, size_t count);
    void (*finish)(stil_builder *b);
} construct_methods;

struct stil_builder {
    uint8_t tag;  /* NODE_PROXY */
    uint8_t kind; /* a builder_kind, or 0 once it has finished */
    uint8_t flags;
    stil_func *f;
    const heap *heap;
    const stil_il *il;
    const op_facts *ops;
    block *current;
    node *anchor; /* a cursor inserts before this, or else at the end */
    workspace *work;
    struct graph *graph;       /* of a goto builder */
    struct language *language; /* once a call of language.h has been made */
    const builder_methods *methods;
    const construct_methods *constructs; /* with `language` */

    /* If set, all of stil_finish.  It returns false if a nested function has errors. */
    bool (*finish_nested)(stil_builder *b);
    stil_pos position;
    stil_builder *outer; /* if it makes the body of an operation */

    /* Of a cursor. */
    struct cursor_state *control; /* once it has opened a statement */
    index_map copies;             /* see clone.c */
    ref first_local;              /* that it has declared */
};

_Static_assert(offsetof(stil_builder, f) == offsetof(proxy, f), "builder layout");

bool check_builder(stil_builder *b, unsigned kinds);

/* Whether the builder can take a call that needs one of these kinds.  If not, that is reported. */
static inline bool is_ready(stil_builder *b, unsigned kinds)
{
    if (!b || heap_exhausted(b->heap))
        return false;
    if (b->kind & kinds & ~(unsigned)BUILDER_CURSOR)
        return true;
    return check_builder(b, kinds);
}

/* Whether reads and writes of locals become vars as they come. */
static inline bool makes_ssa(const stil_builder *b)
{
    return b->kind == BUILDER_STRUCTURED && !(b->flags & STIL_KEEP_LOCALS);
}

stil_builder *new_builder(stil_func *f, builder_kind kind);

/* After an error, the condition is a literal, so that the calls that follow still match up. */
node *checked_cond(const stil_builder *b, node_kind kind, const stil_var *cond);

/* A builder for a function that has no body. */
stil_builder *start_builder(stil_func *f, builder_kind kind, unsigned flags);

/* Like is_ready, for a call that ends the current block. */
bool can_leave(stil_builder *b, unsigned kinds);

/* Goes on after the current block has been given an exit. */
void after_exit(stil_builder *b);

/* A return, stabilize or die as it stands, whatever constructs are open. */
void exit_plainly(stil_builder *b, stil_exit_kind kind, stil_var *const *vars, size_t count);

/* Makes the builder a fresh one of this kind, or a finished one for 0. */
void reset_builder(stil_builder *b, stil_func *f, unsigned kind);

/* The two halves of stil_finish. */
void finish_body(stil_builder *b);
void retire_builder(stil_builder *b);

#endif
