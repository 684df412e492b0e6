/* functor/implement.h - the stages that make an IL's evaluators and descriptors. */

#ifndef STIL_FUNCTOR_IMPLEMENT_H
#define STIL_FUNCTOR_IMPLEMENT_H

#include <assert.h>
#include <pthread.h>

#ifdef __cplusplus
#define STIL_PP_ALIGNOF(type) alignof(type)
#else
#define STIL_PP_ALIGNOF(type) _Alignof(type)
#endif

/* ---- An evaluator: load the operands, run the clauses in order, store the results ---- */

#define STIL_PP_LOAD_ATTR(count, n, kind, name)                                                  \
    STIL_PP_ATTR_TYPE(kind) name = stil_e->site->attrs[(count) - (n)].STIL_PP_ATTR_MEMBER(kind); \
    (void)(name);
#define STIL_PP_LOAD(count, n, type, name) \
    STIL_PP_NAME(_C_##type) name;          \
    if (STIL_PP_NAME(_SIZE_##type) != 0)   \
        memcpy(&(name), STIL_OPERAND(stil_e, (count) - (n)), sizeof(name));

/* In C(a, b), expression n is stored as result n, both counted from the end. */
#define STIL_PP_RESULT_TYPE(count, n, type)                                 \
    typedef STIL_PP_NAME(_C_##type) stil_result##n __attribute__((unused)); \
    enum { stil_index##n = (count) - (n) };

#define STIL_PP_RUN_SKIP(...)
#define STIL_PP_RUN_HOOK(...)
#define STIL_PP_RUN_NAMED(...)
#define STIL_PP_RUN_NUMBER(...)
#define STIL_PP_RUN_GUARD(results, text, condition, code) \
    if (condition)                                        \
        return code;                                      \
    stil_guarded = true;
#define STIL_PP_RUN_ACCESS(results, pointer, size, writing)                                  \
    (pointer) = stil_access(stil_e->context, (uintptr_t)(pointer), (size_t)(size), writing); \
    if (!(pointer))                                                                          \
        return STIL_TRAP_BAD_ACCESS;
#define STIL_PP_RUN_CALL(results, function) return function(stil_e);
#define STIL_PP_RUN_VALUE(results, text, ...) \
    STIL_PP_CAT(STIL_PP_STORE_, results)(__VA_ARGS__) return STIL_NO_TRAP;

/* STIL_PP_EACH is in use here, and cannot be used again, so these stand in for it. */
#define STIL_PP_STORE(n, ...)                                                             \
    {                                                                                     \
        stil_result##n stil_computed = (__VA_ARGS__);                                     \
        memcpy(STIL_RESULT(stil_e, stil_index##n), &stil_computed, sizeof stil_computed); \
    }
#define STIL_PP_STORE_0(...) (void)(__VA_ARGS__);
#define STIL_PP_STORE_1(...) STIL_PP_STORE(1, __VA_ARGS__)
#define STIL_PP_STORE_2(a, b) STIL_PP_STORE(2, a) STIL_PP_STORE(1, b)
#define STIL_PP_STORE_3(a, ...) STIL_PP_STORE(3, a) STIL_PP_STORE_2(__VA_ARGS__)
#define STIL_PP_STORE_4(a, ...) STIL_PP_STORE(4, a) STIL_PP_STORE_3(__VA_ARGS__)

#define STIL_PP_EVALUATOR(name, results, operands, attrs, clauses)                               \
    static stil_trap_code name(const stil_eval *stil_e)                                          \
    {                                                                                            \
        bool stil_guarded = false;                                                               \
        (void)stil_e;                                                                            \
        STIL_PP_FIELDS(STIL_PP_LOAD_ATTR, STIL_PP_COUNT attrs, attrs)                            \
        STIL_PP_FIELDS(STIL_PP_LOAD, STIL_PP_COUNT operands, operands)                           \
        STIL_PP_EACH(STIL_PP_RESULT_TYPE, STIL_PP_COUNT results, results)                        \
        STIL_PP_CLAUSES(STIL_PP_RUN, STIL_PP_COUNT results, clauses)                             \
        return stil_guarded && STIL_PP_COUNT results == 0 ? STIL_NO_TRAP : STIL_TRAP_NO_MEANING; \
    }

/* ---- The condition of a rewrite rule: its clauses, in order ---- */

#define STIL_PP_TRY_SKIP(...)
#define STIL_PP_TRY_GIVEN(x, text, kind, c_type, name) \
    STIL_PP_NAME(c_type) name;                         \
    memcpy(&(name), *stil_constants++, sizeof(name));
#define STIL_PP_TRY_LET(x, text, kind, c_type, name, ...) \
    STIL_PP_NAME(c_type) name = (__VA_ARGS__);            \
    memcpy(*stil_constants++, &(name), sizeof(name));
#define STIL_PP_TRY_WHEN(x, text, ...) \
    if (!(__VA_ARGS__))                \
        return false;

/* ---- Descriptors.  Each list has a last entry to spare, so that none is empty. ---- */

#define STIL_PP_LIST_SKIP(...)
#define STIL_PP_LIST_ACCESS(x, pointer, size, writing)                                           \
    {STIL_CLAUSE_ACCESS, STIL_MAY_TRAP | ((writing) ? STIL_WRITES : STIL_READS), #pointer, NULL, \
     NULL},
#define STIL_PP_LIST_CALL(...)
#define STIL_PP_LIST_VALUE(x, text, ...) {STIL_CLAUSE_C, 0, text, NULL, NULL},
#define STIL_PP_LIST_GUARD(x, text, condition, code) {STIL_CLAUSE_TRAP_IF, code, text, NULL, NULL},
#define STIL_PP_LIST_NUMBER(x, kind, number) {kind, number, NULL, NULL, NULL},
#define STIL_PP_LIST_NAMED(x, kind, text, number) {kind, STIL_PP_NAME(number), text, NULL, NULL},
#define STIL_PP_LIST_GIVEN(x, text, kind, ...) STIL_PP_LIST_NAMED(x, STIL_CLAUSE_GIVEN, text, kind)
#define STIL_PP_LIST_LET(x, text, kind, ...) STIL_PP_LIST_NAMED(x, STIL_CLAUSE_LET, text, kind)
#define STIL_PP_LIST_WHEN(x, text, ...) {STIL_CLAUSE_WHEN, 0, text, NULL, NULL},
#define STIL_PP_LIST_DEFAULT(c_type, object)                                                 \
    {STIL_CLAUSE_DEFAULT, sizeof(char[sizeof(object) == sizeof(c_type) ? 1 : -1]) - 1, NULL, \
     1 ? &(object) : (const c_type *)NULL, NULL},
/* The conditional has the compiler check the function's type, which the cast would hide. */
#define STIL_PP_LIST_HOOK(x, kind, type, function) \
    {kind, 0, NULL, NULL, (void (*)(void))(1 ? (function) : (type)NULL)},
#define STIL_PP_CLAUSE_LIST(name, c_type, clauses) \
    static const stil_clause name[] = {            \
        STIL_PP_CLAUSES(STIL_PP_LIST, c_type, clauses){STIL_CLAUSE_END, 0, NULL, NULL, NULL}};

#define STIL_PP_RESULT_FIELD(x, n, type) {STIL_PP_NAME(_TYPE_##type), NULL},
#define STIL_PP_OPERAND_FIELD(x, n, type, name) {STIL_PP_NAME(_TYPE_##type), #name},
#define STIL_PP_ATTR_FIELD(x, n, kind, name) {STIL_PP_ATTR_KIND(kind), #name},

#define STIL_PP_DESCRIBE_OP(text, desc, evaluator, fields, list, results, operands, attrs, traits, \
                            clauses, doc)                                                          \
    STIL_PP_EVALUATOR(evaluator, results, operands, attrs, clauses)                                \
    STIL_PP_CLAUSE_LIST(list, ~, clauses)                                                          \
    static const stil_field fields[] = {                                                           \
        STIL_PP_EACH(STIL_PP_RESULT_FIELD, ~, results)                                             \
            STIL_PP_FIELDS(STIL_PP_OPERAND_FIELD, ~, operands)                                     \
                STIL_PP_FIELDS(STIL_PP_ATTR_FIELD, ~, attrs){0, NULL}};                            \
    static const stil_op_desc desc = {text,                                                        \
                                      "" doc,                                                      \
                                      __FILE__,                                                    \
                                      traits,                                                      \
                                      STIL_PP_COUNT results,                                       \
                                      STIL_PP_COUNT operands,                                      \
                                      STIL_PP_COUNT attrs,                                         \
                                      fields,                                                      \
                                      (fields) + STIL_PP_COUNT results,                            \
                                      (fields) + STIL_PP_COUNT results + STIL_PP_COUNT operands,   \
                                      evaluator,                                                   \
                                      list};

#define STIL_PP_DESCRIBE_ITEM(text, desc, fields, attrs, doc)                                   \
    static const stil_field fields[] = {STIL_PP_FIELDS(STIL_PP_ATTR_FIELD, ~, attrs){0, NULL}}; \
    static const stil_item_desc desc = {text, "" doc, STIL_PP_COUNT attrs, fields};

/* Most rules have no clauses, and then need neither a list nor a function. */
#define STIL_PP_DESCRIBE_REWRITE(text, pattern, replacement, desc, condition, list, clauses) \
    STIL_PP_INLINE bool condition(void *const *stil_constants)                               \
    {                                                                                        \
        (void)stil_constants;                                                                \
        STIL_PP_CLAUSES(STIL_PP_TRY, ~, clauses)                                             \
        return true;                                                                         \
    }                                                                                        \
    STIL_PP_CLAUSE_LIST(list, ~, clauses)                                                    \
    static const stil_rewrite_desc desc = {text,                                             \
                                           pattern,                                          \
                                           replacement,                                      \
                                           __FILE__,                                         \
                                           __LINE__,                                         \
                                           STIL_PP_COUNT clauses > 1 ? (condition) : NULL,   \
                                           STIL_PP_COUNT clauses > 1 ? (list) : NULL};

/* The C type that a meaning sees, and whether values of the IL type have that one layout. */
#define STIL_PP_C_TYPE(c_name, size_name, c_type, fixed) \
    typedef c_type c_name;                               \
    enum { size_name = (fixed) };
#define STIL_PP_BUILTIN(name, c_type, fixed) \
    STIL_PP_C_TYPE(STIL_PP_NAME(_C_##name), STIL_PP_NAME(_SIZE_##name), c_type, fixed)

#define STIL_PP_WITH_LENGTH(list) STIL_PP_NAME(list), sizeof STIL_PP_NAME(list) / sizeof(void *) - 1

typedef struct {
    char use_EVAL_for_this_type;
} stil_pp_no_c_type;

#endif

/* clang-format off */
STIL_PP_BUILTIN(bool,   bool,     1)
STIL_PP_BUILTIN(_Bool,  bool,     1)
STIL_PP_BUILTIN(i32,    int32_t,  1)
STIL_PP_BUILTIN(i64,    int64_t,  1)
STIL_PP_BUILTIN(f32,    float,    1)
STIL_PP_BUILTIN(f64,    double,   1)
STIL_PP_BUILTIN(ptr,    void *,   1)
STIL_PP_BUILTIN(func,   void *,   1)
STIL_PP_BUILTIN(method, void *,   1)
STIL_PP_BUILTIN(any,    stil_pp_no_c_type, 0)
STIL_PP_BUILTIN(given,  stil_pp_no_c_type, 0)
STIL_PP_BUILTIN(many,   stil_pp_no_c_type, 0)
STIL_PP_BUILTIN(tuple,  stil_pp_no_c_type, 0)
/* clang-format on */

/* With STIL_WITH_BASE, the library's own descriptors stand for the tables of `base`. */
enum {
    STIL_PP_NAME(_ALL_OPS) = 0
#define STIL_OP(name, results, operands, attrs, traits, meaning, doc) +1
#include <stil/functor/read.h>
};
#define STIL_PP_OWN_TABLES

/* ---- Types and items ---- */

#define STIL_TYPE(name, c_type, clauses, doc)                                                  \
    STIL_PP_C_TYPE(STIL_PP_NAME(_C_##name), STIL_PP_NAME(_SIZE_##name), c_type, 1)             \
    static_assert(STIL_PP_ALIGNOF(c_type) <= 16, "a type can be aligned to at most 16 bytes"); \
    STIL_PP_CLAUSE_LIST(STIL_PP_NAME(_TYPE_CLAUSES_##name), STIL_PP_NAME(_C_##name),           \
                        (STIL_PP_NO_CLAUSE clauses))                                           \
    static const stil_type_desc STIL_PP_NAME(_TYPE_DESC_##name) = {                            \
        #name,                                                                                 \
        "" doc,                                                                                \
        #c_type,                                                                               \
        sizeof(c_type),                                                                        \
        STIL_PP_ALIGNOF(c_type),                                                               \
        STIL_PP_NAME(_TYPE_CLAUSES_##name)};
#define STIL_ITEM(name, attrs, doc)                               \
    STIL_PP_DESCRIBE_ITEM(#name, STIL_PP_NAME(_ITEM_DESC_##name), \
                          STIL_PP_NAME(_ITEM_FIELDS_##name), STIL_PP_ATTRS_##attrs, doc)
#include <stil/functor/read.h>

/* ---- Operators and rewrite rules ---- */

#ifdef __clang__
#pragma float_control(push)
#pragma clang fp contract(off)
#else
#pragma GCC push_options
#pragma GCC optimize("fp-contract=off")
#endif
#define STIL_OP(name, results, operands, attrs, traits, meaning, doc)                        \
    STIL_PP_DESCRIBE_OP(#name, STIL_PP_NAME(_DESC_##name), STIL_PP_NAME(_EVAL_##name),       \
                        STIL_PP_NAME(_FIELDS_##name), STIL_PP_NAME(_CLAUSES_##name),         \
                        STIL_PP_OUT_##results, STIL_PP_IN_##operands, STIL_PP_ATTRS_##attrs, \
                        traits, (STIL_PP_NO_CLAUSE meaning), doc)
#define STIL_REWRITE(name, pattern, replacement, clauses)                                      \
    STIL_PP_DESCRIBE_REWRITE(#name, #pattern, #replacement, STIL_PP_NAME(_REWRITE_##name),     \
                             STIL_PP_NAME(_CONDITION_##name), STIL_PP_NAME(_CONSTANTS_##name), \
                             (STIL_PP_NO_CLAUSE clauses))
#include <stil/functor/read.h>
#ifdef __clang__
#pragma float_control(pop)
#else
#pragma GCC pop_options
#endif

/* ---- The IL ---- */

static const stil_op_desc *const STIL_PP_NAME(_OPS_LIST)[] = {
#define STIL_OP(name, results, operands, attrs, traits, meaning, doc) &STIL_PP_NAME(_DESC_##name),
#include <stil/functor/read.h>
    NULL};
static const stil_type_desc *const STIL_PP_NAME(_TYPES_LIST)[] = {
#define STIL_TYPE(name, c_type, clauses, doc) &STIL_PP_NAME(_TYPE_DESC_##name),
#include <stil/functor/read.h>
    NULL};
static const stil_item_desc *const STIL_PP_NAME(_ITEM_LIST)[] = {
#define STIL_ITEM(name, attrs, doc) &STIL_PP_NAME(_ITEM_DESC_##name),
#include <stil/functor/read.h>
    NULL};
static const char *const STIL_PP_NAME(_PRELUDE_LIST)[] = {
#define STIL_PRELUDE(...) #__VA_ARGS__,
#include <stil/functor/read.h>
    NULL};
static const stil_rewrite_desc *const STIL_PP_NAME(_REWRITES_LIST)[] = {
#define STIL_REWRITE(name, pattern, replacement, clauses) &STIL_PP_NAME(_REWRITE_##name),
#include <stil/functor/read.h>
    NULL};
#undef STIL_PP_OWN_TABLES

static stil_il STIL_PP_NAME(_DESCRIBED) = {STIL_IL_VERSION,
                                           STIL_PP_STRING(STIL_IL),
                                           STIL_PP_WITH_LENGTH(_OPS_LIST),
                                           STIL_PP_WITH_LENGTH(_TYPES_LIST),
                                           STIL_PP_WITH_LENGTH(_ITEM_LIST),
                                           STIL_PP_WITH_LENGTH(_PRELUDE_LIST),
                                           STIL_PP_WITH_LENGTH(_REWRITES_LIST),
#ifdef STIL_LOWERING
                                           &STIL_LOWERING,
#else
                                           NULL,
#endif
                                           NULL};

#ifdef STIL_WITH_BASE
static void STIL_PP_NAME(_INHERIT)(void)
{
    static const stil_op_desc *stil_ops[STIL_PP_NAME(_ALL_OPS)];
    stil_il *stil_own = &STIL_PP_NAME(_DESCRIBED);
    size_t stil_inherited = STIL_PP_NAME(_ALL_OPS) - stil_own->num_ops;
    memcpy(stil_ops + stil_inherited, stil_own->ops, stil_own->num_ops * sizeof *stil_ops);
    stil_own->ops = stil_ops;
    stil_own->num_ops += stil_inherited;
    stil_pp_inherit(stil_own, base_il(), stil_ops, stil_inherited);
}
#endif

/* NOLINTNEXTLINE(misc-definitions-in-headers): only one translation unit gets here */
const stil_il *STIL_PP_NAME(_il)(void)
{
#ifdef STIL_WITH_BASE
    static pthread_once_t stil_once = PTHREAD_ONCE_INIT;
    pthread_once(&stil_once, STIL_PP_NAME(_INHERIT));
#endif
    return &STIL_PP_NAME(_DESCRIBED);
}
