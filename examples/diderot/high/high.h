/* high.h - the compiler's own IL: `base`, tensors, fields and voxels.  It lowers to `base`. */
#ifndef HIGH_H
#define HIGH_H

#include <stil/stil.h>

/* voxels.c */
const char *samples_shape(stil_shape *shape);
bool voxels_rule(stil_typing *t);
bool weights_rule(stil_typing *t);
bool weigh_rule(stil_typing *t);
bool lower_samples(stil_expansion *x);
bool lower_covers(stil_expansion *x);
bool lower_voxels(stil_expansion *x);
bool lower_weights(stil_expansion *x);
bool lower_weigh(stil_expansion *x);

/* high.c */
bool eigensystem_rule(stil_typing *t);
bool lower_eigensystem(stil_expansion *x);

#define STIL_IL high
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/tensor.def>
#define STIL_TABLE_2 "fields.def"
#define STIL_TABLE_3 "voxels.def"
#define STIL_TABLE_4 "matrices.def"
#define STIL_LOWERING high_to_base
#include <stil/functor.h>

/* Emits the operator of that name for the type of the first operand: APPLY(b, "add", x, y). */
#define APPLY(b, name, ...) stil_apply(b, name, VARS(__VA_ARGS__))
#define VARS(...) \
    (stil_var *[]){__VA_ARGS__}, sizeof((stil_var *[]){__VA_ARGS__}) / sizeof(stil_var *)

/* A literal of any integer or float type. */
stil_var *number_of_type(stil_builder *b, const stil_type *type, double number);

/* An integer or a float, as another such type. */
stil_var *cast(stil_builder *b, stil_var *number, const stil_type *type);

/* Room on the stack for a value. */
stil_var *new_slot(stil_builder *b, size_t size);

#endif
