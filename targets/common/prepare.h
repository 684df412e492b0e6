/* prepare.h - the first and the last step of the C and LLVM back ends.  The first copies the
 * module, lowers the copy and names its symbols.  The last writes the text and frees the copy. */
#ifndef TARGETS_COMMON_PREPARE_H
#define TARGETS_COMMON_PREPARE_H

#include "targets/common/backend.h"

/* C writes any operator that has C of its own, and the other targets only those of `base`. */
extern const translation_goal c_goal, machine_goal;

/* Fills in `b`, which is zero but for what the target sets.  The goal says what the target can
 * write.
 */
bool open_backend(backend *b, stil_module *module, translation_goal goal, unsigned flags);

/* Writes the text unless anything has failed, passes diagnostics on, and frees all. */
bool close_backend(backend *b, FILE *file, const buffer *text);

/* Frees all, and leaves the original as it is. */
void abandon_backend(backend *b);

#endif
