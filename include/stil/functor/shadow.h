/* functor/shadow.h - the stages that find the stock names which a user's table has taken too.
 *
 * They leave the macro STIL_PP_SHADOWED_OP_x defined if there is both a stock and a user's operator
 * called x, and likewise STIL_PP_SHADOWED_TYPE_x.  STIL_PP_OWN, in macros.h, goes by these marks.
 *
 * An entry cannot define a macro, but it can save one and restore it, with the pragmas push_macro
 * and pop_macro.  So each stock table comes with a list that defines the marks of all its names,
 * and the stages below take back those that are not wanted.  The mark of a name that only a stock
 * table has is saved once, while it is undefined, and so ends undefined.  That of a name that a
 * user has too is saved a second time, while it is defined, and so ends defined.
 */

/* Save the marks of the stock names, and then define them. */
#define STIL_PP_LISTING_NAMES
#define STIL_PP_ON_NAME STIL_PP_IF(STIL_PP_STOCK, STIL_PP_SAVE, STIL_PP_DROP)
#include <stil/functor/read_names.h>
#undef STIL_PP_LISTING_NAMES

/* Save the marks of the user's names.  end.h restores them, for the next IL. */
#define STIL_PP_ON_NAME STIL_PP_IF(STIL_PP_STOCK, STIL_PP_DROP, STIL_PP_SAVE)
#include <stil/functor/read_names.h>

/* Restore the marks of the stock names to what was saved last. */
#define STIL_PP_ON_NAME STIL_PP_IF(STIL_PP_STOCK, STIL_PP_RESTORE, STIL_PP_DROP)
#include <stil/functor/read_names.h>
