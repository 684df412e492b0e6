/* functor/read.h - reads the IL's tables for the stage that is set up, and then ends the stage. */

#include <stil/functor/entries.h>

#ifndef STIL_OP
#define STIL_OP(...)
#endif
#ifndef STIL_TYPE
#define STIL_TYPE(...)
#endif
#ifndef STIL_ITEM
#define STIL_ITEM(...)
#endif
#ifndef STIL_REWRITE
#define STIL_REWRITE(...)
#endif
#ifndef STIL_PRELUDE
#define STIL_PRELUDE(...)
#endif
#ifndef STIL_ONCE
#define STIL_ONCE(guard) 1
#endif

#if defined(STIL_WITH_BASE) && !defined(STIL_PP_OWN_TABLES)
#include <stil/ops/base.def>
#endif
#ifdef STIL_TABLE_1
#include STIL_TABLE_1
#endif
#ifdef STIL_TABLE_2
#include STIL_TABLE_2
#endif
#ifdef STIL_TABLE_3
#include STIL_TABLE_3
#endif
#ifdef STIL_TABLE_4
#include STIL_TABLE_4
#endif
#ifdef STIL_TABLE_5
#include STIL_TABLE_5
#endif
#ifdef STIL_TABLE_6
#include STIL_TABLE_6
#endif
#ifdef STIL_TABLE_7
#include STIL_TABLE_7
#endif
#ifdef STIL_TABLE_8
#include STIL_TABLE_8
#endif
#ifdef STIL_TABLE_9
#include STIL_TABLE_9
#endif
#ifdef STIL_TABLE_10
#include STIL_TABLE_10
#endif
#ifdef STIL_TABLE_11
#include STIL_TABLE_11
#endif
#ifdef STIL_TABLE_12
#include STIL_TABLE_12
#endif
#ifdef STIL_TABLE_13
#include STIL_TABLE_13
#endif
#ifdef STIL_TABLE_14
#include STIL_TABLE_14
#endif
#ifdef STIL_TABLE_15
#include STIL_TABLE_15
#endif
#ifdef STIL_TABLE_16
#include STIL_TABLE_16
#endif

#undef STIL_PP_STAGE_OF_OPS
#undef STIL_PP_STAGE_OF_TYPES
#undef STIL_OP
#undef STIL_TYPE
#undef STIL_ITEM
#undef STIL_REWRITE
#undef STIL_PRELUDE
#undef STIL_ONCE
