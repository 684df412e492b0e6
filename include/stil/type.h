/* type.h - types, and values as text.
 *
 * The six scalar types belong to every module; any other type belongs to the module that made it.
 * Types nest at most 64 deep, and a value takes at most 16 MiB.
 */
#ifndef STIL_TYPE_H
#define STIL_TYPE_H

#include <stil/core.h>

STIL_BEGIN_API

/* A type's outermost constructor.  The i-th type that an IL declares is STIL_TYPE_DECLARED + i. */
typedef unsigned stil_type_kind;
enum {
    STIL_TYPE_ANY, /* in a signature: any type.  Also the kind of poison. */
    STIL_TYPE_BOOL,
    STIL_TYPE_I32,
    STIL_TYPE_I64,
    STIL_TYPE_F32,
    STIL_TYPE_F64,
    STIL_TYPE_PTR,
    STIL_TYPE_TUPLE,
    STIL_TYPE_FUNC,
    STIL_TYPE_METHOD,
    STIL_TYPE_SIMD,
    STIL_TYPE_I8, /* these two are only ever the lanes of a vector */
    STIL_TYPE_I16,
    STIL_TYPE_MANY = 31, /* last in a signature: any number of operands, of any types */
    STIL_TYPE_DECLARED
};

/* The scalar type of a kind from STIL_TYPE_BOOL to STIL_TYPE_PTR. */
const stil_type *stil_scalar_type(stil_type_kind kind);

#define STIL_BOOL stil_scalar_type(STIL_TYPE_BOOL)
#define STIL_I32 stil_scalar_type(STIL_TYPE_I32)
#define STIL_I64 stil_scalar_type(STIL_TYPE_I64)
#define STIL_F32 stil_scalar_type(STIL_TYPE_F32)
#define STIL_F64 stil_scalar_type(STIL_TYPE_F64)
#define STIL_PTR stil_scalar_type(STIL_TYPE_PTR)

/* A parameter of a declared type: `type`, or `integer` when `type` is NULL. */
typedef struct {
    const stil_type *type;
    int64_t integer;
} stil_type_arg;

/* The type of these elements together.  There may be none. */
const stil_type *stil_tuple_type(stil_module *module, const stil_type *const *elements,
                                 size_t count);

/* A signature, which is also the type of a function as a value. */
const stil_type *stil_func_type(stil_module *module, const stil_type *const *params,
                                size_t num_params, const stil_type *const *results,
                                size_t num_results);

/* A method may also end in STABILIZE or DIE.  A call of one yields its results (defaults after
 * DIE) and then an i32, which is a stil_status. */
const stil_type *stil_method_type(stil_module *module, const stil_type *const *params,
                                  size_t num_params, const stil_type *const *results,
                                  size_t num_results);

/* A vector: from 1 to STIL_LANES_MAX lanes of bool, i8, i16, i32, i64, f32 or f64.  Its bytes are
 * those of its lanes, in order.  doc/vectors.md says what can be done with one. */
enum { STIL_LANES_MAX = 256 };
const stil_type *stil_simd_type(stil_module *module, stil_type_kind lane, size_t count);

/* A type that the module's IL declares, such as "tensor" with the arguments f64, 3 and 3.  If the
 * user has a type of that name too, the stock one is "tensor.tensor". */
const stil_type *stil_declared_type(stil_module *module, const char *name,
                                    const stil_type_arg *args, size_t count);

/* Which constructor made the type. */
stil_type_kind stil_type_kind_of(const stil_type *type);

/* The type as the text form spells it. */
const char *stil_type_name(const stil_type *type);

/* The bytes that a value takes in the interpreter, where a tuple is laid out as a C struct. */
size_t stil_type_size(const stil_type *type);

/* The arguments of a declared type. */
size_t stil_type_num_args(const stil_type *type);
stil_type_arg stil_type_arg_at(const stil_type *type, size_t index);

/* What CONS makes a tuple or a tensor of, and where each element lies in the value. */
size_t stil_type_num_elements(const stil_type *type);
const stil_type *stil_type_element(const stil_type *type, size_t index);
size_t stil_type_element_offset(const stil_type *type, size_t index);

/* The kind and the number of a vector's lanes; 0 for any other type. */
stil_type_kind stil_type_lane(const stil_type *type);
size_t stil_type_num_lanes(const stil_type *type);

/* The signature of a function or method type. */
stil_types stil_type_params(const stil_type *type);
stil_types stil_type_results(const stil_type *type);

/* Spells a value as a literal of the text form.  Like snprintf, it writes at most `size` bytes
 * and returns the length of the whole text. */
size_t stil_format_value(char *text, size_t size, const stil_type *type, stil_value value);

/* Reads a literal that fills `text`; a type with a spelling of its own may leave out the quotes.
 * The bytes of a value that is no scalar belong to the module.  Failure adds no diagnostic. */
bool stil_parse_value(stil_module *module, const stil_type *type, const char *text,
                      stil_value *value);

STIL_END_API
#endif
