/* freedoms.h - keeps code that is moved or merged from gaining [contract] and its kin.  To lose
 * one is harmless. */
#ifndef PASSES_FREEDOMS_H
#define PASSES_FREEDOMS_H

#include "il/links.h"

typedef unsigned freedom_set;

/* Whether it is part of an operation, and so has the freedoms of the place that calls it. */
static inline bool inherits_freedoms(const stil_func *f)
{
    return f->is_body || f->is_meaning;
}

/* Reports a freedom or a [vectorize] that says neither yes nor no, on the module or the function
 * and its nodes. */
void check_module_switches(stil_module *m);
void check_switches(stil_func *f);

/* Gives the copy of a function, in another module, the freedoms that the original has. */
void carry_freedoms(const stil_func *original, stil_func *copy);

/* Where statements speak of a freedom, each operation that lacks it is made to say so itself.  It
 * can then be moved into and out of any statement. */
void pin_freedoms(stil_func *f);

/* Whether `other` has a freedom that the equal assignment `a` must not be given. */
bool is_freer(const stil_func *f, const node *other, const node *a);

/* Those that the function or any of its nodes speaks of. */
freedom_set freedoms_named_in(const stil_func *f);

/* Gives a copy of the callee's body, before it takes the call's place, the freedoms that it had.
 * Those in `unsettled` are stated even if the place of the call agrees for now. */
void keep_freedoms(stil_func *f, node *copy, const node *call, freedom_set unsettled);

#endif
