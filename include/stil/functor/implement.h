/* functor/implement.h - the stages that make an IL's evaluators and descriptors. */

#include <pthread.h>

#include <stil/functor/descriptor.h>

/* ---- The C type in which a meaning sees each type ---- */

typedef bool STIL_PP_NAME(_C_bool), STIL_PP_NAME(_C__Bool);
typedef int32_t STIL_PP_NAME(_C_i32);
typedef int64_t STIL_PP_NAME(_C_i64);
typedef float STIL_PP_NAME(_C_f32);
typedef double STIL_PP_NAME(_C_f64);
typedef void *STIL_PP_NAME(_C_ptr), *STIL_PP_NAME(_C_func), *STIL_PP_NAME(_C_method);
typedef stil_pp_no_c_type STIL_PP_NAME(_C_any), STIL_PP_NAME(_C_given), STIL_PP_NAME(_C_many),
    STIL_PP_NAME(_C_tuple);

/* ---- Types and items ---- */

#define STIL_PP_STAGE_OF_TYPES _IMPLEMENT
#include <stil/functor/read.h>

static const stil_type_desc *const STIL_PP_NAME(_TYPES_LIST)[] = {
#define STIL_TYPE(name, c_type, clauses, doc) &STIL_PP_INNER(_TYPE_DESC_##name),
#include <stil/functor/read.h>
    NULL};
static const stil_item_desc *const STIL_PP_NAME(_ITEM_LIST)[] = {
#define STIL_ITEM(name, attrs, doc) &STIL_PP_INNER(_ITEM_DESC_##name),
#include <stil/functor/read.h>
    NULL};

/* ---- Operators and rewrite rules ---- */

/* With STIL_WITH_BASE, the library's own descriptors stand for those of `base`. */
enum {
    STIL_PP_NAME(_ALL_OPS) = 0
#define STIL_OP(name, results, operands, attrs, traits, meaning, doc) +1
#include <stil/functor/read.h>
};
#define STIL_PP_OWN_TABLES

#ifdef __clang__
#pragma float_control(push)
#pragma clang fp contract(off)
#else
#pragma GCC push_options
#pragma GCC optimize("fp-contract=off")
#endif
/* An access is computed a second time, with wider integers of the same names. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#define STIL_PP_STAGE_OF_OPS _IMPLEMENT
#include <stil/functor/read.h>
#pragma GCC diagnostic pop
#ifdef __clang__
#pragma float_control(pop)
#else
#pragma GCC pop_options
#endif

/* ---- The IL ---- */

static const stil_op_desc *const STIL_PP_NAME(_OPS_LIST)[] = {
#define STIL_OP(name, results, operands, attrs, traits, meaning, doc) &STIL_PP_INNER(_DESC_##name),
#include <stil/functor/read.h>
    NULL};
static const char *const STIL_PP_NAME(_PRELUDE_LIST)[] = {
#define STIL_PRELUDE(...) #__VA_ARGS__,
#include <stil/functor/read.h>
    NULL};
static const stil_rewrite_desc *const STIL_PP_NAME(_REWRITES_LIST)[] = {
#define STIL_REWRITE(name, pattern, replacement, clauses) &STIL_PP_INNER(_REWRITE_##name),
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
