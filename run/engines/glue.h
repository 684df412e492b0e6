/* glue.h - the compiled functions through which C and the interpreter call each other.
 *
 * They pass *values*: a stil_value for each parameter, and then one for each result.  Where a
 * result has `bytes`, the caller has made room for them.
 */
#ifndef RUN_ENGINES_GLUE_H
#define RUN_ENGINES_GLUE_H

#include "run/engines/code.h"

/* What the glue of a function calls. */
typedef void (*interpreter_entry)(stil_code *code, const stil_func *f, stil_value *values);

/* The glue of an import. */
typedef void (*import_caller)(stil_value *values);

/* The annotation of an import that has no address, and whose first argument is the function to
 * call. */
#define CALLS_ITS_ARGUMENT "calls its argument"

/* Fills in the module of `glue`, which is new, and whose IL has whole access.  An export of it
 * stands for each function of the job's: `made` has it by the id of that. */
void build_glue(const engine_job *job, engine_job *glue, interpreter_entry entry,
                const symbol **made);

#endif
