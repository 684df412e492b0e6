/* functor/check.h - the stages that look for mistakes in the entries, before any other trips. */

#define STIL_PP_OWN_TABLES

/* ---- The form of each entry ---- */

#define STIL_PP_TABLES_ARE_WRONG
#pragma push_macro("STIL_PP_TABLES_ARE_WRONG")
#undef STIL_PP_TABLES_ARE_WRONG

#pragma push_macro("OUT")
#undef OUT
#pragma push_macro("IN")
#undef IN
#pragma push_macro("ATTRS")
#undef ATTRS
#define OUT(...) , (_OUT, (__VA_ARGS__))
#define IN(...) , (_IN, (__VA_ARGS__))
#define ATTRS(...) , (_ATTRS, (__VA_ARGS__))

#define STIL_PP_STAGE_OF_OPS _FORM
#define STIL_PP_STAGE_OF_TYPES _FORM
#include <stil/functor/read.h>

#undef OUT
#pragma pop_macro("OUT")
#undef IN
#pragma pop_macro("IN")
#undef ATTRS
#pragma pop_macro("ATTRS")

/* A file that is not there is the one way to stop every compiler, before the echoes begin. */
#ifdef STIL_PP_TABLES_ARE_WRONG
#include "stopped at the mistake above"
#endif
#pragma pop_macro("STIL_PP_TABLES_ARE_WRONG")
#undef STIL_PP_TABLES_ARE_WRONG

/* ---- The names of types ---- */

typedef int STIL_PP_NAME(_KNOWS_bool), STIL_PP_NAME(_KNOWS__Bool), STIL_PP_NAME(_KNOWS_i32),
    STIL_PP_NAME(_KNOWS_i64), STIL_PP_NAME(_KNOWS_f32), STIL_PP_NAME(_KNOWS_f64),
    STIL_PP_NAME(_KNOWS_ptr), STIL_PP_NAME(_KNOWS_tuple), STIL_PP_NAME(_KNOWS_func),
    STIL_PP_NAME(_KNOWS_method), STIL_PP_NAME(_KNOWS_any), STIL_PP_NAME(_KNOWS_given),
    STIL_PP_NAME(_KNOWS_many);

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgcc-compat"
#pragma clang diagnostic fatal "-Wuser-defined-warnings"
#endif
#undef STIL_PP_OWN_TABLES
#define STIL_PP_STAGE_OF_TYPES _KNOW
#include <stil/functor/read.h>

#define STIL_PP_OWN_TABLES
#define STIL_PP_STAGE_OF_OPS _KNOW
#include <stil/functor/read.h>
#ifdef __clang__
#pragma clang diagnostic pop
#endif

#undef STIL_PP_OWN_TABLES
