/* loops.h - reshaping counted loops.  doc/loops.md has the conditions, and an example.
 *
 * Each call returns a loop of the result.  If it cannot show that the meaning would stay, it
 * changes no statement and returns NULL.  That is no error; `*why_not` then gets the reason, unless
 * that is NULL.
 */
#ifndef STIL_LOOPS_H
#define STIL_LOOPS_H

#include <stil/analysis.h>

STIL_BEGIN_API

/* Puts a copy of the loop before it, which makes as many of its rounds as are a multiple of
 * `multiple`.  Returns that copy, whose header is only its test.  The loop makes the rest. */
stil_stmt *stil_split_loop(stil_stmt *loop, size_t multiple, const char **why_not);

/* Makes a nest of `count` loops twice as deep: the outer loops go from tile to tile, and the inner
 * through one, of at most those sizes.  Returns the outermost; the old nest is erased. */
stil_stmt *stil_tile_loops(stil_stmt *outer, const size_t *sizes, size_t count,
                           const char **why_not);

/* Lets a loop and the one within it change places.  Returns the outer; the old two are erased. */
stil_stmt *stil_interchange_loops(stil_stmt *outer, const char **why_not);

/* Adds the body of the loop that follows to that of the first, which it returns. */
stil_stmt *stil_fuse_loops(stil_stmt *first, stil_stmt *second, const char **why_not);

STIL_END_API
#endif
