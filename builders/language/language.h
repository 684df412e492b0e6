/* language.h - the state behind the calls of <stil/language.h>.
 *
 * A *construct*, such as a `for` or a `try`, is built from plain statements through the public
 * calls.  Each open construct has a *frame*, which records the statement that the front end is now
 * filling. A `do`, `case` or `end` that comes in that statement is handled by the construct.
 */
#ifndef BUILDERS_LANGUAGE_H
#define BUILDERS_LANGUAGE_H

#include <stil/language.h>

#include "builders/builder.h"

typedef enum {
    IN_EXPRESSION,
    IN_FOR_HEADER,
    IN_FOR_BODY,
    IN_STEP,
    IN_RANGE,
    IN_DO_BODY,
    IN_DO_TEST,
    IN_SWITCH,
    IN_TRY,     /* a catch is to come */
    IN_GUARDED, /* a finally is to come */
    IN_CATCH,   /* nothing is */
    IN_FINALLY
} stage;

/* An exit that waits while finally blocks run.  A throw that leaves the function is a TRAP. */
typedef struct {
    stil_exit_kind kind;
    stil_stmt *target; /* NULL for the function */
    int32_t number;
} way_out;

/* The code that a finally guards.  A *reach* is the id of the outermost statement that exits go to,
 * or 0 for the function. */
typedef struct {
    node *scope;
    VEC(way_out) landings; /* the exits for which this is the last finally */
    uint32_t reach, exception_reach;
    stil_local *exception; /* if one may be on its way */
    bool carries_results, completes;
} guard;

/* Where exceptions go. */
typedef struct {
    stil_stmt *scope; /* NULL for the function */
    stil_local *exception;
    stil_pos first_throw;
} handler;

typedef struct {
    stage stage;
    node *outer, *inner;
    stil_local *local; /* an expression's value, a range's index or a switch's selector */
    union {
        struct {
            stil_var *to;
            int64_t by;
        } range;
        struct {
            VEC(int64_t) values;
            uint32_t last_arm, first_later; /* indices of those */
            node *later;
            bool has_default, is_default_near;
        } cases;
        struct {
            unsigned parts;
            guard left;
            stil_var *way, *exception, **results; /* as they were when the finally began */
        } cleanup;
    };
} frame;

typedef struct language {
    VEC(frame) frames;
    VEC(guard) guards;
    VEC(handler) handlers; /* the first is the function's */
    ref_vec helpers;       /* scopes that go again if nothing leaves them */
    stil_local *way, **results;
    int32_t num_ways;
    struct unit *unit; /* see names.h */
} language;

/* ---- frames.c ---- */

/* The state of a builder of one of these kinds, or NULL after an error. */
language *language_of(stil_builder *b, unsigned kinds);

/* The same, for a call that begins a construct. */
language *language_for_construct(stil_builder *b);

/* The construct that the builder is directly in, or NULL. */
frame *current_frame(const stil_builder *b);

node *open_helper(stil_builder *b);

/* Closes the frame's inner statement, which it then no longer has. */
void close_inner(stil_builder *b, frame *f);

/* A local that any value will do for where nothing has written it. */
stil_local *lenient_local(stil_builder *b, const char *name, const stil_type *type);

/* These are among the construct_methods. */
bool construct_takes_do(stil_builder *b, stil_var *cond);
bool construct_takes_case(stil_builder *b, const stil_ints *values);
bool construct_takes_jump(stil_builder *b, stil_exit_kind kind, const node *target);
void exit_through_constructs(stil_builder *b, stil_exit_kind kind, stil_var *const *vars,
                             size_t count);

/* Begins the body of a function that has STIL_THROWS. */
bool begin_throwing(stil_builder *b);

/* ---- Each of these closes a construct, whose frame has been taken off ---- */

void end_loop(stil_builder *b, frame *f);
void end_switch(stil_builder *b, frame *f);
void end_try(stil_builder *b, frame *f);

/* The scope that a continue of this loop leaves, or NULL (loops.c). */
node *body_scope(const language *l, const node *loop);

/* Has an exit go by the finally blocks in its way.  False if there are none (finally.c). */
bool detour(stil_builder *b, stil_exit_kind kind, stil_stmt *target);
void end_finally(stil_builder *b, frame *f);

/* Leaves the function with the exception that is in its handler's local (exceptions.c). */
void throw_out(stil_builder *b);

#endif
