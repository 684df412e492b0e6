/* functor/evaluator.h - an operator's evaluator, which loads the operands, runs the clauses in
 * order, and stores the results. */
#ifndef STIL_FUNCTOR_EVALUATOR_H
#define STIL_FUNCTOR_EVALUATOR_H

#include <stil/functor/macros.h>

#pragma GCC system_header

/* ---- Operands and attributes ---- */

/* For the types whose values have no one layout. */
typedef struct {
    char use_EVAL_for_this_type;
} stil_pp_no_c_type;

#define STIL_PP_LOAD_ATTR(count, n, kind, name)                                                  \
    STIL_PP_ATTR_TYPE(kind) name = stil_e->site->attrs[(count) - (n)].STIL_PP_ATTR_MEMBER(kind); \
    (void)(name);
#define STIL_PP_LOAD(count, n, type, name)                       \
    STIL_PP_OWN(_TYPE_##type, _C_##type) name;                   \
    if (!STIL_PP_SAME_TYPE(__typeof__(name), stil_pp_no_c_type)) \
        memcpy(&(name), STIL_OPERAND(stil_e, (count) - (n)), sizeof(name));
#define STIL_PP_COPY_OF(x, n, type, name) {&(name), sizeof(name)},

/* ---- Accesses ---- */

/* Within a block, the integers go by their own names in a type that they do not overflow. */
#define STIL_PP_WIDEN(count, n, type, name) \
    STIL_PP_SECOND(STIL_PP_WIDTH_OF_##type, STIL_PP_DROP)(name, STIL_OPERAND(stil_e, (count) - (n)))
#define STIL_PP_WIDEN_ATTR(count, n, kind, name)                 \
    STIL_PP_SECOND(STIL_PP_WIDTH_OF_##kind##_ATTR, STIL_PP_DROP) \
    (name, &stil_e->site->attrs[(count) - (n)])
#define STIL_PP_WIDTH_OF_i32 ~, STIL_PP_WIDEN_32
#define STIL_PP_WIDTH_OF_i64 ~, STIL_PP_WIDEN_64
#define STIL_PP_WIDTH_OF_int_ATTR ~, STIL_PP_WIDEN_64
#define STIL_PP_WIDEN_32(name, at) __attribute__((unused)) __int128_t name = *(const int32_t *)(at);
#define STIL_PP_WIDEN_64(name, at) __attribute__((unused)) __int128_t name = *(const int64_t *)(at);

/* There, whether the value is one that the expression could not have had in its own type. */
#define STIL_PP_OVERFLOWS(type, value) \
    (sizeof(value) == sizeof(__int128_t) && (value) != (int64_t)(type)(value))

#define STIL_PP_RUN_ACCESS(op, writing, pointer_text, offset_text, size_text, pointer, offset,     \
                           size)                                                                   \
    STIL_PP_BEFORE_C(op, "LOADS and STORES")                                                       \
    {                                                                                              \
        static_assert(STIL_PP_IS_POINTER(pointer), STIL_PP_WHO_IS op                               \
                      "an access begins with a ptr operand, which " pointer_text " is not");       \
        typedef __typeof__(offset) stil_offset_type;                                               \
        typedef __typeof__(size) stil_size_type;                                                   \
        {                                                                                          \
            STIL_PP_WIDENED_IN op if (STIL_PP_OVERFLOWS(stil_offset_type, offset) ||               \
                                      STIL_PP_OVERFLOWS(                                           \
                                          stil_size_type,                                          \
                                          size)) return stil_fail(stil_e->context,                 \
                                                                  STIL_TRAP_BAD_ACCESS,            \
                                                                  "bad memory access: its offset " \
                                                                  "or its size overflows");        \
        }                                                                                          \
        if (!stil_pp_follow(stil_e, stil_copies, &(pointer), (int64_t)(offset), (uint64_t)(size),  \
                            writing))                                                              \
            return STIL_TRAP_BAD_ACCESS;                                                           \
    }

/* An operator that touches memory, and neither says where nor has an EVAL to see to that, may
 * follow any `ptr` operand. */
#define STIL_PP_OR_IS_PTR(x, n, type, name) || STIL_PP_SECOND(STIL_PP_IS_PTR_##type, 0)
#define STIL_PP_IS_PTR_ptr ~, 1
#define STIL_PP_OR_CHECKS(x, n, clause) \
    || STIL_PP_SECOND(STIL_PP_CAT(STIL_PP_CHECKS, STIL_PP_FIRST clause), 0)
#define STIL_PP_CHECKS_ACCESS ~, 1
#define STIL_PP_CHECKS_CALL ~, 1
#define STIL_PP_MAY_FOLLOW_ANY(operands, traits, clauses)  \
    (((traits) & (STIL_READS | STIL_WRITES)) &&            \
     (0 STIL_PP_FIELDS(STIL_PP_OR_IS_PTR, ~, operands)) && \
     !(0 STIL_PP_EACH(STIL_PP_OR_CHECKS, ~, clauses)))

/* ---- Results ---- */

/* In C(a, b), expression n is stored as result n, both counted from the end. */
#define STIL_PP_RESULT_TYPE(count, n, type)                                              \
    typedef STIL_PP_OWN(_TYPE_##type, _C_##type) stil_result##n __attribute__((unused)); \
    enum { stil_index##n = (count) - (n) };

/* Equal values should have equal bytes. */
#if __GNUC__ >= 11
#define STIL_PP_CLEAR_PADDING(value) __builtin_clear_padding(&(value))
#else
#define STIL_PP_CLEAR_PADDING(value)
#endif

/* STIL_PP_EACH is in use here, and cannot be used again, so these stand in for it. */
#define STIL_PP_STORE(n, ...)                                                             \
    {                                                                                     \
        stil_result##n stil_computed = (__VA_ARGS__);                                     \
        STIL_PP_CLEAR_PADDING(stil_computed);                                             \
        memcpy(STIL_RESULT(stil_e, stil_index##n), &stil_computed, sizeof stil_computed); \
    }
#define STIL_PP_STORE_0(...) (void)(__VA_ARGS__);
#define STIL_PP_STORE_1(...) STIL_PP_STORE(1, __VA_ARGS__)
#define STIL_PP_STORE_2(a, b) STIL_PP_STORE(2, a) STIL_PP_STORE(1, b)
#define STIL_PP_STORE_3(a, ...) STIL_PP_STORE(3, a) STIL_PP_STORE_2(__VA_ARGS__)
#define STIL_PP_STORE_4(a, ...) STIL_PP_STORE(4, a) STIL_PP_STORE_3(__VA_ARGS__)

/* ---- The clauses.  `op` is a list of what they need to know, which these take apart. ---- */

#define STIL_PP_WHO_IS(name, num_results, widened) STIL_PP_WHO(operator, name)
#define STIL_PP_RESULTS_OF(name, num_results, widened) num_results
#define STIL_PP_WIDENED_IN(name, num_results, widened) widened

/* A C clause hides this, for the rest of its evaluator. */
enum { stil_pp_is_after_c = 0 };
#define STIL_PP_BEFORE_C(op, words)    \
    static_assert(!stil_pp_is_after_c, \
                  STIL_PP_WHO_IS op "clauses run in order, so " words " must come before C");

#define STIL_PP_RUN_SKIP(...)
#define STIL_PP_RUN_HOOK(...)
#define STIL_PP_RUN_NAMED(...)
#define STIL_PP_RUN_NUMBER(...)
#define STIL_PP_RUN_WORD(...)
#define STIL_PP_RUN_GUARD(op, text, condition, code) \
    STIL_PP_BEFORE_C(op, "TRAP_IF")                  \
    if (condition)                                   \
        return code;                                 \
    stil_guarded = true;
#define STIL_PP_RUN_CALL(op, function) return ((stil_evaluator)(function))(stil_e);
#define STIL_PP_RUN_VALUE(op, text, ...) \
    enum { stil_pp_is_after_c = 1 };     \
    STIL_PP_CAT(STIL_PP_STORE_, STIL_PP_RESULTS_OF op)(__VA_ARGS__) return STIL_NO_TRAP;

#define STIL_PP_EVALUATOR(text, name, results, operands, attrs, traits, clauses)                 \
    static stil_trap_code name(const stil_eval *stil_e)                                          \
    {                                                                                            \
        bool stil_guarded = false;                                                               \
        STIL_PP_FIELDS(STIL_PP_LOAD_ATTR, STIL_PP_COUNT attrs, attrs)                            \
        STIL_PP_FIELDS(STIL_PP_LOAD, STIL_PP_COUNT operands, operands)                           \
        const stil_pp_operand stil_copies[] = {                                                  \
            STIL_PP_FIELDS(STIL_PP_COPY_OF, ~, operands){NULL, 0}};                              \
        if (STIL_PP_MAY_FOLLOW_ANY(operands, traits, clauses) &&                                 \
            !stil_pp_follow_all(stil_e, stil_copies))                                            \
            return STIL_TRAP_BAD_ACCESS;                                                         \
        STIL_PP_EACH(STIL_PP_RESULT_TYPE, STIL_PP_COUNT results, results)                        \
        STIL_PP_CLAUSES(STIL_PP_RUN,                                                             \
                        (text, STIL_PP_COUNT results,                                            \
                         STIL_PP_FIELDS(STIL_PP_WIDEN_ATTR, STIL_PP_COUNT attrs, attrs)          \
                             STIL_PP_FIELDS(STIL_PP_WIDEN, STIL_PP_COUNT operands, operands)),   \
                        clauses)                                                                 \
        return stil_guarded && STIL_PP_COUNT results == 0 ? STIL_NO_TRAP : STIL_TRAP_NO_MEANING; \
    }

#endif
