/* access.h - checked accesses, for the evaluators of the library. */
#ifndef IL_EVALUATION_ACCESS_H
#define IL_EVALUATION_ACCESS_H

#include <stil/table.h>

/* As stil_access, of the bytes so far from a `ptr` operand, which must lie in its object. */
void *access_from_operand(const stil_eval *e, size_t index, uint64_t offset, size_t size,
                          bool writing);

#endif
