/* captures.h - the body of an operation, while it is made in its place. */
#ifndef BUILDERS_CAPTURES_H
#define BUILDERS_CAPTURES_H

#include "il/layout.h"

typedef VEC(stil_var *) handle_vec;

/* A new function of this type, which takes the vars of `outer` as if they were its own. */
stil_func *open_body(stil_func *outer, const stil_type *type);

/* Once its code is complete: gives it a parameter for each var that it has captured. */
bool close_body(stil_func *body);

/* If `outer` has made the body and not used it yet, adds the vars that it captures to a list. */
bool take_captures(stil_func *outer, stil_func *body, handle_vec *operands);

#endif
