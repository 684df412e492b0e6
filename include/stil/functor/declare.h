/* functor/declare.h - the stages that every user of an IL needs. */

#ifndef STIL_FUNCTOR_DECLARE_H
#define STIL_FUNCTOR_DECLARE_H

/* The parameters of a constructor, and the members of a view. */
#define STIL_PP_ATTR_PARAM(x, n, kind, name) , STIL_PP_ATTR_TYPE(kind) name
#define STIL_PP_ATTR_MEMBER_OF_VIEW(x, n, kind, name) STIL_PP_ATTR_TYPE(kind) name;
#define STIL_PP_PARAM(x, n, type, name) STIL_PP_BY_OPERAND(STIL_PP_PARAM, type)(name)
#define STIL_PP_PARAM_FIXED(name) , STIL_PP_NAME(_var) name
#define STIL_PP_PARAM_REST(name) , const STIL_PP_NAME(_var) * name, size_t num_##name
#define STIL_PP_MEMBER(x, n, type, name) STIL_PP_BY_OPERAND(STIL_PP_MEMBER, type)(name)
#define STIL_PP_MEMBER_FIXED(name) STIL_PP_NAME(_var) name;
#define STIL_PP_MEMBER_REST(name) size_t num_##name;

/* The body of a constructor.  Naming each type's kind catches a misspelt one in every user. */
#define STIL_PP_PUT_ATTR(count, n, kind, name) \
    stil_attr_list[(count) - (n)].STIL_PP_ATTR_MEMBER(kind) = name;
#define STIL_PP_NAME_TYPE(x, n, type) (void)STIL_PP_NAME(_TYPE_##type);
#define STIL_PP_PUT(count, n, type, name) \
    (void)STIL_PP_NAME(_TYPE_##type);     \
    STIL_PP_BY_OPERAND(STIL_PP_PUT, type)((count) - (n), name)
#define STIL_PP_PUT_FIXED(index, name) stil_fixed[index] = (name).raw;
#define STIL_PP_PUT_REST(index, name)                                                            \
    stil_made.raw = stil_emit_variadic(stil_b.raw, stil_code, stil_attr_list, stil_fixed, index, \
                                       STIL_PP_RAW_VARS(name), num_##name);                      \
    stil_done = true;

#define STIL_PP_YIELDS_NONE STIL_PP_NAME(_assign)
#define STIL_PP_YIELDS_ONE STIL_PP_NAME(_var)
#define STIL_PP_YIELDS_MANY STIL_PP_NAME(_assign)
#define STIL_PP_YIELD_NONE stil_made
#define STIL_PP_YIELD_ONE STIL_PP_NAME(_result)(stil_made, 0)
#define STIL_PP_YIELD_MANY stil_made

/* The body of a matcher. */
#define STIL_PP_TAKE_ATTR(count, n, kind, name) \
    stil_view->name = stil_attrs(stil_a.raw)[(count) - (n)].STIL_PP_ATTR_MEMBER(kind);
#define STIL_PP_TAKE(count, n, type, name) \
    STIL_PP_BY_OPERAND(STIL_PP_TAKE, type)((count) - (n), name)
#define STIL_PP_TAKE_FIXED(index, name) stil_view->name.raw = stil_operand(stil_a.raw, index);
#define STIL_PP_TAKE_REST(index, name) \
    stil_view->num_##name = stil_num_operands(stil_a.raw) - (index);

#define STIL_PP_DECLARE_OP(make, opcode, view, match, args, results, operands, attrs)    \
    STIL_PP_INLINE STIL_PP_CAT(STIL_PP_YIELDS, STIL_PP_AMOUNT(results))                  \
        make(STIL_PP_NAME(_builder) stil_b STIL_PP_FIELDS(STIL_PP_ATTR_PARAM, ~, attrs)  \
                 STIL_PP_FIELDS(STIL_PP_PARAM, ~, operands))                             \
    {                                                                                    \
        const int stil_code = opcode;                                                    \
        stil_attr stil_attr_room[STIL_PP_COUNT attrs + 1];                               \
        stil_attr *stil_attr_list = STIL_PP_COUNT attrs ? stil_attr_room : NULL;         \
        stil_var *stil_fixed[STIL_PP_COUNT operands + 1] = {NULL};                       \
        STIL_PP_NAME(_assign) stil_made = {NULL};                                        \
        bool stil_done = false;                                                          \
        STIL_PP_EACH(STIL_PP_NAME_TYPE, ~, results)                                      \
        STIL_PP_FIELDS(STIL_PP_PUT_ATTR, STIL_PP_COUNT attrs, attrs)                     \
        STIL_PP_FIELDS(STIL_PP_PUT, STIL_PP_COUNT operands, operands)                    \
        if (!stil_done)                                                                  \
            stil_made.raw = stil_emit(stil_b.raw, stil_code, stil_attr_list, stil_fixed, \
                                      STIL_PP_COUNT operands);                           \
        return STIL_PP_CAT(STIL_PP_YIELD, STIL_PP_AMOUNT(results));                      \
    }                                                                                    \
    typedef struct {                                                                     \
        STIL_PP_NAME(_assign) stil_assignment;                                           \
        STIL_PP_FIELDS(STIL_PP_ATTR_MEMBER_OF_VIEW, ~, attrs)                            \
        STIL_PP_FIELDS(STIL_PP_MEMBER, ~, operands)                                      \
    } view;                                                                              \
    STIL_PP_INLINE bool match(STIL_PP_NAME(_assign) stil_a, view *stil_view)             \
    {                                                                                    \
        if (stil_opcode(stil_a.raw) != opcode)                                           \
            return false;                                                                \
        if (stil_view) {                                                                 \
            stil_view->stil_assignment = stil_a;                                         \
            STIL_PP_FIELDS(STIL_PP_TAKE_ATTR, STIL_PP_COUNT attrs, attrs)                \
            STIL_PP_FIELDS(STIL_PP_TAKE, STIL_PP_COUNT operands, operands)               \
        }                                                                                \
        return true;                                                                     \
    }                                                                                    \
    STIL_PP_INLINE view args(STIL_PP_NAME(_assign) stil_a)                               \
    {                                                                                    \
        view stil_view;                                                                  \
        memset(&stil_view, 0, sizeof stil_view);                                         \
        match(stil_a, &stil_view);                                                       \
        return stil_view;                                                                \
    }

#endif

/* ---- Preludes.  They come first, so that STIL_ONCE is an include guard. ---- */

/* The folder, the interpreter and compiled code must round alike, so a*b+c is never fused. */
#ifdef __clang__
#pragma float_control(push)
#pragma clang fp contract(off)
#else
#pragma GCC push_options
#pragma GCC optimize("fp-contract=off")
#endif
#define STIL_PRELUDE(...) __VA_ARGS__
#define STIL_ONCE(guard) (!(guard))
#include <stil/functor/read.h>
#ifdef __clang__
#pragma float_control(pop)
#else
#pragma GCC pop_options
#endif

/* ---- Kinds of type ---- */

enum {
    STIL_PP_NAME(_TYPE_any) = STIL_TYPE_ANY,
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
#define STIL_TYPE(name, c_type, clauses, doc) STIL_PP_NAME(_TYPE_##name),
#include <stil/functor/read.h>
};

/* ---- Opcodes ---- */

typedef enum {
    STIL_PP_NAME(_NO_OP) = -1, /* an assignment that applies no operator */
#define STIL_OP(name, results, operands, attrs, traits, meaning, doc) STIL_PP_NAME(_OP_##name),
#include <stil/functor/read.h>
} STIL_PP_NAME(_op);

STIL_PP_INLINE STIL_PP_NAME(_op) STIL_PP_NAME(_opcode)(STIL_PP_NAME(_assign) stil_a)
{
    return (STIL_PP_NAME(_op))stil_opcode(stil_a.raw);
}

/* ---- Constructors, views and matchers ---- */

#define STIL_OP(name, results, operands, attrs, traits, meaning, doc)                            \
    STIL_PP_DECLARE_OP(STIL_PP_NAME(_op_##name), STIL_PP_NAME(_OP_##name),                       \
                       STIL_PP_NAME(_view_##name), STIL_PP_NAME(_match_##name),                  \
                       STIL_PP_NAME(_args_##name), STIL_PP_OUT_##results, STIL_PP_IN_##operands, \
                       STIL_PP_ATTRS_##attrs)
#include <stil/functor/read.h>
