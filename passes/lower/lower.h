/* lower.h - translating a module, and the passes that follow an IL's chain. */
#ifndef PASSES_LOWER_LOWER_H
#define PASSES_LOWER_LOWER_H

#include "il/module/layout.h"

/* A chain of ILs that is longer than this is taken to be a circle. */
enum { LONGEST_CHAIN = 100 };

/* What a back end asks of a translation. */
typedef struct {
    /* For a last step within one IL, which keeps only what the back end can write; else NULL. */
    bool (*has_meaning)(const stil_op_desc *op);
    const char *language; /* what messages call the target */
    bool lacks_structs;   /* so that nothing is kept whole at a border */
} translation_goal;

/* Takes a module down its IL's chain for a back end that can write the IL `writable`.  The last
 * step leads into that IL by `to_target`.  A back end that has no such lowering passes NULL, and
 * also writes any operator that has a meaning for its goal.  Its last step then stays in one IL,
 * and expands only the other operators.
 *
 * Returns the module itself if it needs no step, and otherwise a new one, which has diagnostics if
 * anything failed.  NULL means that memory has run out. */
stil_module *lower_for_target(stil_module *module, translation_goal goal, const stil_il *writable,
                              const stil_lowering *to_target);

/* The module's import of a C function, which is added if need be.  An import must have its C name,
 * so an internal symbol makes way. */
stil_func *import_c_function(stil_module *m, const char *name, const stil_type *type);

/* Copies the diagnostics of a module that was made from `m`. */
void adopt_diagnostics(stil_module *m, stil_module *from);

#endif
