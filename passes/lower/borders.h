/* borders.h - keeping values whole where they cross to code that has not been lowered with them. */
#ifndef PASSES_LOWER_BORDERS_H
#define PASSES_LOWER_BORDERS_H

#include <stil/builder.h>

/* Ends a function that only stands in for the one it calls.  A method ends as that one did. */
void return_as_callee_did(stil_builder *b, const stil_assign *call, stil_var *const *results,
                          size_t count);

/* The same, given a method's status, or NULL for a function. */
void return_with_status(stil_builder *b, stil_var *status, stil_var *const *results, size_t count);

#endif
