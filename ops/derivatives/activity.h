/* activity.h - which values of a lowered function, and of those that it calls, have derivatives.
 *
 * A float *varies* if it depends on a marked parameter.  A pointer varies if such floats may lie
 * behind it.  Their derivatives then lie in a *shadow* of that memory, which has the same layout.
 * Only the memory of lowerings has shadows: stored tensors, arrays, and the variables of meanings.
 */
#ifndef OPS_DERIVATIVES_ACTIVITY_H
#define OPS_DERIVATIVES_ACTIVITY_H

#include "il/links.h"

typedef enum { FORWARD, REVERSE } direction;

/* On a parameter that varies.  With the value WITH_ZEROS, a gradient's sweep is given its shadow.
 */
#define VARIES_KEY "varies"
#define WITH_ZEROS "with_zeros"

/* On a stack slot that no lowering has made. */
#define USERS_MEMORY_KEY "users_memory"

enum {
    VARIES = 1 << 0,
    FOREIGN = 1 << 1, /* a pointer that may have no shadow */
    HOLDS_F32 = 1 << 2,
    HOLDS_F64 = 1 << 3
};

typedef struct {
    stil_func *f;
    uint8_t *vars, *results; /* sets of those bits, by ref and by index */
    stil_func *versions[2];  /* that have been made of it */
} active_func;

typedef struct {
    stil_module *m;
    VEC(active_func *) funcs;
    active_func **by_id; /* of a symbol */
    uint32_t num_symbols;
    uint32_t last_built;
    bool has_changed;
} activity;

static inline bool is_float_kind(stil_type_kind kind)
{
    return kind == STIL_TYPE_F32 || kind == STIL_TYPE_F64;
}

static inline bool varies(const active_func *in, const node *var)
{
    return in->vars[ref_of(var)] & VARIES;
}

/* The function that an assignment calls, if anything that it takes or gives varies; else NULL. */
active_func *active_callee(const activity *all, const node *a);

/* A function for which a version has been declared, and not yet built; or NULL. */
active_func *next_to_build(activity *all);

/* Whether it calls malloc or free for a lowering. */
bool is_temporary_call(const node *a);

/* How many of the last parameters of a function whose tangent is wanted point at its results. */
size_t num_stored_results(const stil_func *root, const stil_func *sweep);

/* False after a diagnostic, such as for a value that goes where its derivative cannot. */
bool find_activity(activity *all, stil_func *root, const stil_func *sweep, direction way);
void free_activity(activity *all);

#endif
