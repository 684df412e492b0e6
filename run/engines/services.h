/* services.h - the functions that lowerings import, as an engine has them.  Each takes the code
 * first, and then what the import does. */
#ifndef RUN_ENGINES_SERVICES_H
#define RUN_ENGINES_SERVICES_H

#include "run/engines/code.h"

/* calloc and free, for memory that goes with the code at the latest. */
void *serve_calloc(stil_code *code, size_t count, size_t size);
void serve_free(stil_code *code, void *bytes);

/* calloc, for memory that the collector frees. */
void *serve_collected(stil_code *code, size_t count, size_t size);

/* calloc and free, for large frames. */
void *serve_new_frame(stil_code *code, size_t count, size_t size);
void serve_free_frame(stil_code *code, void *bytes);

/* malloc, for memory that is freed as a frame is. */
void *serve_temporary(stil_code *code, size_t size);

/* EVALUATOR_IMPORT.  It needs `open_evaluation` first. */
stil_trap_code serve_evaluate(stil_code *code, const called_meaning *call, unsigned char *frame);
bool open_evaluation(stil_code *code);
void close_evaluation(stil_code *code);

#endif
