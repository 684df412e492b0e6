/* fitter.h - what the steps of fitting share.
 *
 * Two walks replace vars by others of other types, their *pieces*: the first each mask by integers,
 * and the second each vector that does not fit by several that do.  A walk also visits the code
 * that it has just made, so that code need only be nearer to what the target has.
 */
#ifndef TARGETS_VECTORS_FITTER_H
#define TARGETS_VECTORS_FITTER_H

#include "il/support/index_map.h"
#include "targets/vectors/fit.h"

typedef struct fitter fitter;

typedef struct {
    bool (*replaces)(const fitter *t, const stil_type *type);

    /* The type of the piece of a phi that begins at a lane. */
    const stil_type *(*type_of_piece)(const fitter *t, const node *phi, uint32_t first);

    /* Those lanes of any var, in that type. */
    node *(*piece_of)(fitter *t, spot at, node *var, uint32_t first, const stil_type *type);

    /* For what only moves values, such as a call.  The first may be NULL. */
    void (*take_apart)(fitter *t, spot at, node *var);
    node *(*put_together)(fitter *t, spot at, node *var);

    /* Does the work of an operation before it, and returns true; or leaves it as it is. */
    bool (*rewrite)(fitter *t, node *a);
} fitting_walk;

typedef struct {
    uint32_t first, count; /* among `pieces` */
    bool is_final;         /* the walk is not to visit it */
} fitted_var;

struct fitter {
    stil_func *f;
    const vector_target *target;
    int num_stock_ops;
    VEC(fitted_var) vars; /* by ref */
    ref_vec pieces, phis, leftovers;
    node *dummy; /* a slot for the accesses of lanes that are not active */
    bool has_changed;
};

/* ---- walk.c ---- */

void walk_to_fit(fitter *t, const fitting_walk *way);

/* The pieces of one var must be added in a row, from its first lanes on. */
void add_piece(fitter *t, const node *var, const node *piece);
node *make_final(fitter *t, node *a);

static inline uint32_t num_pieces(const fitter *t, const node *var)
{
    return ref_of(var) < t->vars.count ? t->vars.at[ref_of(var)].count : 0;
}

static inline node *piece_at(const fitter *t, const node *var, uint32_t index)
{
    return resolve(t->f, node_at(t->f, t->pieces.at[t->vars.at[ref_of(var)].first + index]));
}

/* Gives the uses of an operation's only result to a value of the same type.  Returns true. */
bool replace_by(const fitter *t, node *a, node *value);

/* ---- masks.c and split.c ---- */

extern const fitting_walk widening_masks, splitting;

/* ---- expand.c ---- */

/* Does the work of any operation on vectors by simpler ones. */
void expand_vector_operation(fitter *t, node *a);

/* ---- lanes.c ---- */

/* Puts a vector together from the scalars that `make` gives, which is called for each in turn. */
typedef node *(*lane_maker)(fitter *t, node *a, uint32_t lane);
node *assemble_lanes(fitter *t, node *a, const stil_type *type, lane_maker make);

/* Does a lanewise operation as one of scalars for each lane. */
void go_lane_by_lane(fitter *t, node *a);

/* ---- accesses.c ---- */

/* For an access that is masked, gathers or scatters. */
void expand_vector_access(fitter *t, node *a);

node *offset_address(spot at, node *address, int64_t bytes);

/* An operation like `model`, with its annotations. */
node *add_like(spot at, const node *model, stock_id id, const stil_type *type,
               node *const *operands, size_t count);

/* ---- math.c ---- */

/* Replaces what has [approximate] by polynomials.  It adds ifs, and so comes before the walks. */
bool approximate_math(stil_func *f, bool has_fma);

#endif
