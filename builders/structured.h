/* structured.h - the structured builder. */
#ifndef BUILDERS_STRUCTURED_H
#define BUILDERS_STRUCTURED_H

#include <stil/builder.h>

#include "il/layout.h"

/* The compound statement that the builder is directly in, or NULL. */
node *innermost_open(const stil_builder *b);

/* Makes the builder a structured one, at the start of an empty body. */
bool begin_structured(stil_builder *b);

#endif
