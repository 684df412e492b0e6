/* functor/entries.h - defines the entries as the macros of a stage, for read.h.
 *
 * STIL_PP_STAGE_OF_OPS names the stage for operators and rules: with _KNOW, STIL_OP is
 * STIL_PP_KNOW_OP.  STIL_PP_STAGE_OF_TYPES does so for types and items.  A stage whose errors are
 * the table's fault comes this way, so that all its macros are those of system headers.
 */

#pragma GCC system_header

#define STIL_PP_ENTRY(stage, kind) STIL_PP_ENTRY_(stage, kind)
#define STIL_PP_ENTRY_(stage, kind) STIL_PP##stage##kind

#ifdef STIL_PP_STAGE_OF_OPS
#define STIL_OP STIL_PP_ENTRY(STIL_PP_STAGE_OF_OPS, _OP)
#define STIL_REWRITE STIL_PP_ENTRY(STIL_PP_STAGE_OF_OPS, _REWRITE)
#endif
#ifdef STIL_PP_STAGE_OF_TYPES
#define STIL_TYPE STIL_PP_ENTRY(STIL_PP_STAGE_OF_TYPES, _TYPE)
#define STIL_ITEM STIL_PP_ENTRY(STIL_PP_STAGE_OF_TYPES, _ITEM)
#endif
