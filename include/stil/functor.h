/* functor.h - makes a typed IL from tables.  doc/tables.md describes their entries.
 *
 *     #define STIL_IL      shade
 *     #define STIL_TABLE_1 <stil/ops/float.def>
 *     #define STIL_TABLE_2 "color.def"             up to 16, found on the include path
 *     #define STIL_WITH_BASE                       optional: all of `base`, before those tables
 *     #define STIL_LOWERING shade_to_base          optional: a stil_lowering, which this declares
 *     #define STIL_IMPLEMENT                       in one translation unit
 *     #include <stil/functor.h>
 *
 * For each operator NAME, that declares:
 *
 *     shade_op_NAME(builder, attributes..., operands...)   its result, if it has exactly one,
 *                                                          and otherwise the assignment
 *     shade_OP_NAME                                        its opcode
 *     shade_view_NAME                                      a struct of its attributes and operands
 *     shade_match_NAME(assign, &view or NULL)              whether the assignment applies it
 *     shade_args_NAME(assign)                              the view; poison if it does not match
 *
 * It also declares shade_il(), the descriptor; shade_TYPE_NAME, the kind of each type; and the
 * handles and functions of functor/signature.h.  It undefines its arguments, so it can be applied
 * again.
 *
 * If a table of yours has the name of a stock operator or type, these names are yours, and those of
 * the stock one begin with shade_stock: shade_stock_op_NAME, shade_stock_TYPE_NAME and so on.
 */
#include <math.h>
#include <string.h>

#include <stil/functor/macros.h>
#include <stil/functor/mistakes.h>
#include <stil/stil.h>

#if !defined(STIL_IL) || !(defined(STIL_TABLE_1) || defined(STIL_WITH_BASE))
#error "define STIL_IL and STIL_TABLE_1 before including <stil/functor.h>"
#endif

#include <stil/functor/signature.h>
#include <stil/functor/words.h>

#include <stil/functor/preludes.h>

/* Checking `base` would triple the time that every file takes to include it. */
#ifndef STIL_PP_KNOWN_TO_BE_RIGHT
#include <stil/functor/check.h>
#include <stil/functor/shadow.h>
#endif

#include <stil/functor/declare.h>

#ifdef STIL_IMPLEMENT
#include <stil/functor/implement.h>
#endif

#include <stil/functor/end.h>
