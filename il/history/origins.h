/* origins.h - how edits tell the history of a module that one value led to another.
 *
 * The shared edits call these, so a pass seldom has to.  While no view is watching, each is one
 * test.  They ignore NULL, statements, and a literal as the origin.
 */
#ifndef IL_HISTORY_ORIGINS_H
#define IL_HISTORY_ORIGINS_H

#include "il/layout.h"

typedef enum {
    LINK_MADE_FROM,
    LINK_MADE_FROM_IF_NEW, /* only if `to` has no origin yet */
    LINK_REPLACED_BY
} link_kind;

/* Whatever `to` is computed from, and has no origin yet, is made from `from` too.  So an edit
 * names only the root of the code that it has built. */
void link_nodes(const node *from, link_kind kind, const node *to);

static inline void note_link(const node *from, link_kind kind, const node *to)
{
    if (from && func_of(from)->symbol.module->history)
        link_nodes(from, kind, to);
}

/* One function is made from another, or for it. */
void note_func_origin(const stil_func *from, const stil_func *made);

/* The values of a function from ref `first` on that have no origin yet are made from a node, or
 * with NULL, for the function's own sake. */
void note_origin_of_rest(const node *from, const stil_func *f, ref first);

/* Each value of a function has a copy with the same ref. */
void note_twin(const stil_func *from, const stil_func *copy);

#endif
