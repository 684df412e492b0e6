/* array.h - what the files of the IL `array` share.  They use the public API alone, as the files of
 * a user's operators would. */
#ifndef OPS_ARRAY_ARRAY_H
#define OPS_ARRAY_ARRAY_H

#include <stil/ops/array.h>
#include <stil/stil.h>

enum { MAX_AXES = STIL_ARRAY_AXES_MAX };

/* The product of the sizes that are not 0 must stay below this, so that bytes can be counted. */
#define TOO_MANY_ELEMENTS (INT64_C(1) << 56)

typedef enum {
    NOT_OF_ARRAYS,
    GENERATE,
    FROM_MEMORY,
    TO_MEMORY,
    SIZE,
    ELEMENT_AT,
    MAP,
    ZIP,
    REDUCE,
    SUM,
    SCAN,
    FILTER,
    SLICE,
    TRANSPOSE,
    WINDOWS,
    COUNT_REFERENCES
} array_op;

/* What an assignment applies, in whichever IL. */
array_op array_op_of(const stil_assign *a);

/* The body of such an operation, or NULL; and how many operands come before what that captures. */
stil_func *array_body_of(const stil_assign *a);
size_t num_own_operands(const stil_assign *a);

bool is_array_type(const stil_module *m, const stil_type *type);

/* Whether it is an array, or a tuple with one in it. */
bool holds_arrays(const stil_module *m, const stil_type *type);

static inline const stil_type *element_type_of(const stil_type *array)
{
    return stil_type_arg_at(array, 0).type;
}

static inline size_t num_axes_of(const stil_type *array)
{
    return (size_t)stil_type_arg_at(array, 1).integer;
}

/* ---- What plan.c tells the lowering, as annotations ---- */

/* The result is not stored.  Its one user computes each element where it needs that. */
#define LAZY_KEY "lazy"

/* Of `from_memory`: nothing changes the memory while the array is in use, so it needs no copy. */
#define BORROWED_KEY "borrowed"

/* Whether the operation, its function or its module has the annotation. */
bool has_leave_to(const stil_assign *a, const char *key);

#endif
