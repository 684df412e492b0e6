/* clone.h - copying a function. */
#ifndef IL_EDIT_CLONE_H
#define IL_EDIT_CLONE_H

#include "il/layout.h"

/* Copies the locals and the body of a function that verifies, edges and all, and returns the new
 * SEQ.  The parameters become the arguments of `call`, or with none the parameters of `to`. */
node *copy_body(stil_func *from, stil_func *to, const node *call);

#endif
