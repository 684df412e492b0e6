/* locals.h - reads and writes of locals, and replacing results, for builders and passes. */
#ifndef IL_EDIT_LOCALS_H
#define IL_EDIT_LOCALS_H

#include "il/layout.h"

/* Makes result `index` of `a` mean `var`, unless it has been replaced already. */
void replace_result(const stil_func *f, const node *a, uint32_t index, node *var);

/* A read or a write of a local, placed before `anchor` or else last.  They pass NULL through. */
node *add_get(stil_func *f, block *b, node *anchor, node *local);
node *add_set(stil_func *f, block *b, node *anchor, node *local, node *var);

/* A local that takes after a var or another local, and has its type. */
node *local_like(stil_func *f, const node *model);
void erase_local(stil_func *f, node *local);

#endif
