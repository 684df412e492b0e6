/* functor/constructor.h - the constructor, view and matcher of an operator. */
#ifndef STIL_FUNCTOR_CONSTRUCTOR_H
#define STIL_FUNCTOR_CONSTRUCTOR_H

#pragma GCC system_header

/* The parameters of a constructor, and the members of a view. */
#define STIL_PP_RESULT_PARAM(x, n, type) STIL_PP_BY_RESULT(STIL_PP_PARAM, type)(n)
#define STIL_PP_PARAM_KNOWN(n)
#define STIL_PP_PARAM_GIVEN(n) , const stil_type *stil_given_type##n
#define STIL_PP_ATTR_PARAM(x, n, kind, name) , STIL_PP_ATTR_TYPE(kind) name
#define STIL_PP_ATTR_MEMBER_OF_VIEW(x, n, kind, name) STIL_PP_ATTR_TYPE(kind) name;
#define STIL_PP_PARAM(x, n, type, name) STIL_PP_BY_OPERAND(STIL_PP_PARAM, type)(name)
#define STIL_PP_PARAM_FIXED(name) , STIL_PP_NAME(_var) name
#define STIL_PP_PARAM_REST(name) , const STIL_PP_NAME(_var) * name, size_t num_##name
#define STIL_PP_MEMBER(x, n, type, name) STIL_PP_BY_OPERAND(STIL_PP_MEMBER, type)(name)
#define STIL_PP_MEMBER_FIXED(name) STIL_PP_NAME(_var) name;
#define STIL_PP_MEMBER_REST(name) size_t num_##name;

/* The body of a constructor. */
#define STIL_PP_PUT_ATTR(count, n, kind, name) \
    stil_attr_list[(count) - (n)].STIL_PP_ATTR_MEMBER(kind) = name;
#define STIL_PP_PUT_RESULT(count, n, type) STIL_PP_BY_RESULT(STIL_PP_PUT, type)((count) - (n), n)
#define STIL_PP_PUT_KNOWN(index, n)
#define STIL_PP_PUT_GIVEN(index, n)                \
    stil_result_types[index] = stil_given_type##n; \
    stil_plain = false;
#define STIL_PP_PUT(count, n, type, name) STIL_PP_BY_OPERAND(STIL_PP_PUT, type)((count) - (n), name)
#define STIL_PP_PUT_FIXED(index, name) stil_fixed[index] = (name).raw;
#define STIL_PP_PUT_REST(index, name)   \
    stil_rest = STIL_PP_RAW_VARS(name); \
    stil_num_rest = num_##name;         \
    stil_num_fixed = (index);           \
    stil_plain = false;

STIL_PP_INLINE stil_assign *stil_pp_emit(stil_builder *b, int opcode, const stil_attr *attrs,
                                         stil_var *const *fixed, size_t num_fixed,
                                         stil_var *const *rest, size_t num_rest,
                                         const stil_type *const *types)
{
    const stil_rhs rhs = {STIL_RHS_OP, opcode, attrs, fixed, num_fixed, NULL, NULL, 0, types, {0}};
    return stil_emit_rhs(b, &rhs, rest, num_rest);
}

#define STIL_PP_YIELDS_NONE STIL_PP_NAME(_assign)
#define STIL_PP_YIELDS_ONE STIL_PP_NAME(_var)
#define STIL_PP_YIELDS_MANY STIL_PP_NAME(_assign)
#define STIL_PP_YIELD_NONE stil_made
#define STIL_PP_YIELD_ONE STIL_PP_NAME(_result)(stil_made, 0)
#define STIL_PP_YIELD_MANY stil_made

/* The body of a matcher. */
#define STIL_PP_TAKE_ATTR(count, n, kind, name) \
    stil_seen->name = stil_attrs(stil_a.raw)[(count) - (n)].STIL_PP_ATTR_MEMBER(kind);
#define STIL_PP_TAKE(count, n, type, name) \
    STIL_PP_BY_OPERAND(STIL_PP_TAKE, type)((count) - (n), name)
#define STIL_PP_TAKE_FIXED(index, name) stil_seen->name.raw = stil_operand(stil_a.raw, index);
#define STIL_PP_TAKE_REST(index, name) \
    stil_seen->num_##name = stil_num_operands(stil_a.raw) - (index);

#define STIL_PP_DECLARE_OP(make, opcode, view, match, args, results, operands, attrs)          \
    STIL_PP_INLINE STIL_PP_CAT(STIL_PP_YIELDS, STIL_PP_AMOUNT(results))                        \
        make(STIL_PP_NAME(_builder) stil_b STIL_PP_EACH(STIL_PP_RESULT_PARAM, ~, results)      \
                 STIL_PP_FIELDS(STIL_PP_ATTR_PARAM, ~, attrs)                                  \
                     STIL_PP_FIELDS(STIL_PP_PARAM, ~, operands))                               \
    {                                                                                          \
        stil_attr stil_attr_room[STIL_PP_COUNT attrs + 1];                                     \
        stil_attr *stil_attr_list = STIL_PP_COUNT attrs ? stil_attr_room : NULL;               \
        const stil_type *stil_result_types[STIL_PP_COUNT results + 1] = {NULL};                \
        stil_var *stil_fixed[STIL_PP_COUNT operands + 1] = {NULL}, *const *stil_rest = NULL;   \
        size_t stil_num_fixed = STIL_PP_COUNT operands, stil_num_rest = 0;                     \
        bool stil_plain = true;                                                                \
        STIL_PP_EACH(STIL_PP_PUT_RESULT, STIL_PP_COUNT results, results)                       \
        STIL_PP_FIELDS(STIL_PP_PUT_ATTR, STIL_PP_COUNT attrs, attrs)                           \
        STIL_PP_FIELDS(STIL_PP_PUT, STIL_PP_COUNT operands, operands)                          \
        STIL_PP_NAME(_assign)                                                                  \
        stil_made = {                                                                          \
            stil_plain                                                                         \
                ? stil_emit(stil_b.raw, opcode, stil_attr_list, stil_fixed, stil_num_fixed)    \
                : stil_pp_emit(stil_b.raw, opcode, stil_attr_list, stil_fixed, stil_num_fixed, \
                               stil_rest, stil_num_rest, stil_result_types)};                  \
        return STIL_PP_CAT(STIL_PP_YIELD, STIL_PP_AMOUNT(results));                            \
    }                                                                                          \
    typedef struct {                                                                           \
        STIL_PP_NAME(_assign) stil_assignment;                                                 \
        STIL_PP_FIELDS(STIL_PP_ATTR_MEMBER_OF_VIEW, ~, attrs)                                  \
        STIL_PP_FIELDS(STIL_PP_MEMBER, ~, operands)                                            \
    } view;                                                                                    \
    STIL_PP_INLINE bool match(STIL_PP_NAME(_assign) stil_a, view *stil_seen)                   \
    {                                                                                          \
        if (stil_opcode(stil_a.raw) != opcode)                                                 \
            return false;                                                                      \
        if (stil_seen) {                                                                       \
            stil_seen->stil_assignment = stil_a;                                               \
            STIL_PP_FIELDS(STIL_PP_TAKE_ATTR, STIL_PP_COUNT attrs, attrs)                      \
            STIL_PP_FIELDS(STIL_PP_TAKE, STIL_PP_COUNT operands, operands)                     \
        }                                                                                      \
        return true;                                                                           \
    }                                                                                          \
    STIL_PP_INLINE view args(STIL_PP_NAME(_assign) stil_a)                                     \
    {                                                                                          \
        view stil_seen;                                                                        \
        memset(&stil_seen, 0, sizeof stil_seen);                                               \
        match(stil_a, &stil_seen);                                                             \
        return stil_seen;                                                                      \
    }

#endif
