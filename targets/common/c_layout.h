/* c_layout.h - how C lays out the types of a module, with pointers of 8 bytes.
 *
 * That is as the interpreter does, except that a struct with no elements takes a byte.
 */
#ifndef TARGETS_COMMON_C_LAYOUT_H
#define TARGETS_COMMON_C_LAYOUT_H

#include <stil/table.h>

#include "il/support/heap.h"

/* What a byte of a value belongs to.  Where the members of a union differ, the greatest counts. */
typedef enum { BYTE_PADDING, BYTE_FLOAT, BYTE_DOUBLE, BYTE_INTEGER } byte_kind;

enum { DESCRIBED_BYTES = 64 };

typedef struct {
    uint64_t size;
    uint32_t alignment;
    bool is_opaque; /* it has a C type whose members could not be read, so `bytes` are incomplete */
    bool is_scalar, is_signed;
    uint8_t kinds; /* a bit for the byte_kind of each member among the first bytes */
    uint8_t bytes[DESCRIBED_BYTES]; /* the byte_kind of the first ones */
} c_layout;

/* The layouts that have been asked for so far.  Only the first three need be set. */
typedef struct {
    const stil_module *m;
    heap *heap;                                  /* which frees the rest */
    const struct calling_convention *convention; /* of the target, if that is known */
    VEC(c_layout) by_id;
    struct c_reader *reader; /* of the preludes */
} layouts;

c_layout c_layout_of(layouts *known, const stil_type *type);

/* Copies a value from the interpreter's layout into zeroed room for C's. */
void copy_as_c(layouts *known, const stil_type *type, const char *bytes, char *to);

#endif
