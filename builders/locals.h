/* locals.h - declaring, reading and writing locals. */
#ifndef BUILDERS_LOCALS_H
#define BUILDERS_LOCALS_H

#include <stil/builder.h>

#include "il/layout.h"

/* Tell a structured builder of a local, and of a read or a write that stays in the code. */
bool adopt_local(stil_builder *b, node *local);
void note_access(stil_builder *b, const node *local, bool writes);

#endif
