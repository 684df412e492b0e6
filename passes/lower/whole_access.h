/* whole_access.h - an IL in which a user's C types can still cross borders as themselves. */
#ifndef PASSES_LOWER_WHOLE_ACCESS_H
#define PASSES_LOWER_WHOLE_ACCESS_H

#include "passes/lower/lower.h"

/* A new, empty module with the IL and the options of `like`, which lasts as long as the residue. */
stil_module *add_keeper(lowering_residue *residue, const stil_module *like);

/* `base`, with the types of the module's IL and the two operators that move them; or NULL. */
const stil_il *add_whole_access(lowering_residue *residue, const stil_il *base,
                                const stil_module *m);

#endif
