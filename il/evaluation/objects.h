/* objects.h - memory of evaluators that the context frees once the program has no use for it. */
#ifndef IL_EVALUATION_OBJECTS_H
#define IL_EVALUATION_OBJECTS_H

#include "il/evaluation/context.h"

/* Objects that these bytes name last as long as the context. */
void keep_objects_in(stil_context *c, const void *bytes, size_t size);

/* After a call from the host: frees what it has made, but for its results and the globals. */
void settle_objects(stil_context *c);

#endif
