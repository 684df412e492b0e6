/* threads.h - sharing the calls of a task among threads: see stil_emit_parallel. */
#ifndef RUN_ENGINES_THREADS_H
#define RUN_ENGINES_THREADS_H

#include "run/engines/code.h"

void serve_sharing(stil_code *code, void (*task)(void *record, int64_t number), void *record,
                   int64_t count);

#endif
