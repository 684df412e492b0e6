/* emit.h - literals and assignments, through any kind of builder. */
#ifndef BUILDERS_EMIT_H
#define BUILDERS_EMIT_H

#include <stil/builder.h>

#include "il/layout.h"

/* Places a new assignment at the builder's position.  Passes NULL through. */
node *add_assign(stil_builder *b, node *a);

#endif
