/* temporaries.h - malloc and free, as the interpreter has them for stil_emit_malloc. */
#ifndef RUN_INTERPRETER_TEMPORARIES_H
#define RUN_INTERPRETER_TEMPORARIES_H

#include <stil/run.h>

#include "il/module/layout.h"

/* NULL for any other import. */
stil_host_func find_allocator(const symbol *import);

#endif
