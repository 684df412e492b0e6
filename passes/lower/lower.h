/* lower.h - translating a module, and the passes that follow an IL's chain. */
#ifndef PASSES_LOWER_LOWER_H
#define PASSES_LOWER_LOWER_H

#include "il/module/layout.h"

/* What a back end asks of a translation. */
typedef struct {
    /* For a last step within one IL, which keeps only what the back end can write; else NULL. */
    bool (*has_meaning)(const stil_op_desc *op);
    const char *language; /* what messages call the target */
    bool lacks_structs;   /* so that nothing is kept whole at a border */
} translation_goal;

/* stil_translate, to any IL and with any options. */
stil_module *translate_module(stil_module *from, const stil_il *il, const stil_lowering *lowering,
                              const stil_module_options *options, translation_goal goal);

/* The module's import of a C function, which is added if need be.  An import must have its C name,
 * so an internal symbol makes way. */
stil_func *import_c_function(stil_module *m, const char *name, const stil_type *type);

/* Copies the diagnostics of a module that was made from `m`. */
void adopt_diagnostics(stil_module *m, stil_module *from);

#endif
