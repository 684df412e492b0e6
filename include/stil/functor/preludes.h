/* functor/preludes.h - the stage that compiles preludes.  It is the first, so that STIL_ONCE is an
 * include guard. */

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
