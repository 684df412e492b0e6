/* functor/declare.h - the stages that every user of an IL needs. */

#include <stil/functor/constructor.h>

/* ---- Kinds of type ---- */

enum {
    STIL_PP_NAME(_TYPE_any) = STIL_TYPE_ANY,
    STIL_PP_NAME(_TYPE_given) = STIL_TYPE_ANY,
    STIL_PP_NAME(_TYPE_bool) = STIL_TYPE_BOOL,
    STIL_PP_NAME(_TYPE__Bool) = STIL_TYPE_BOOL,
    STIL_PP_NAME(_TYPE_i32) = STIL_TYPE_I32,
    STIL_PP_NAME(_TYPE_i64) = STIL_TYPE_I64,
    STIL_PP_NAME(_TYPE_f32) = STIL_TYPE_F32,
    STIL_PP_NAME(_TYPE_f64) = STIL_TYPE_F64,
    STIL_PP_NAME(_TYPE_ptr) = STIL_TYPE_PTR,
    STIL_PP_NAME(_TYPE_tuple) = STIL_TYPE_TUPLE,
    STIL_PP_NAME(_TYPE_func) = STIL_TYPE_FUNC,
    STIL_PP_NAME(_TYPE_method) = STIL_TYPE_METHOD,
    STIL_PP_NAME(_TYPE_many) = STIL_TYPE_MANY, /* the last before STIL_TYPE_DECLARED */
#define STIL_TYPE(name, c_type, clauses, doc) STIL_PP_CONSTANT(_TYPE_##name),
#include <stil/functor/read.h>
};

/* ---- Opcodes ---- */

typedef enum {
    STIL_PP_NAME(_NO_OP) = -1, /* an assignment that applies no operator */
#define STIL_OP(name, results, operands, attrs, traits, meaning, doc) STIL_PP_CONSTANT(_OP_##name),
#include <stil/functor/read.h>
} STIL_PP_NAME(_op);

STIL_PP_INLINE STIL_PP_NAME(_op) STIL_PP_NAME(_opcode)(STIL_PP_NAME(_assign) stil_a)
{
    return (STIL_PP_NAME(_op))stil_opcode(stil_a.raw);
}

/* ---- Constructors, views and matchers ---- */

#define STIL_OP(name, results, operands, attrs, traits, meaning, doc)                     \
    STIL_PP_DECLARE_OP(STIL_PP_OWN(_OP_##name, _op_##name), STIL_PP_CONSTANT(_OP_##name), \
                       STIL_PP_OWN(_OP_##name, _view_##name),                             \
                       STIL_PP_OWN(_OP_##name, _match_##name),                            \
                       STIL_PP_OWN(_OP_##name, _args_##name), STIL_PP_OUT_##results,      \
                       STIL_PP_IN_##operands, STIL_PP_ATTRS_##attrs)
#include <stil/functor/read.h>
