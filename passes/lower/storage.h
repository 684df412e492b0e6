/* storage.h - for the stock expanders: operands and results in memory, whether stored or not. */
#ifndef PASSES_LOWER_STORAGE_H
#define PASSES_LOWER_STORAGE_H

#include <stil/lower.h>

/* Whether any operand or result of the operation is stored. */
bool has_stored_values(stil_expansion *x);

/* `address` plus `index` times `stride` bytes. */
stil_var *address_of_item(stil_expansion *x, stil_var *address, stil_var *index, size_t stride);

/* These are for scalars and arrays of them.  The bytes of an operand, which must not be changed;
 * and room for the result, which is that of the first operand if an IN_PLACE operator may reuse it.
 */
stil_var *operand_address(stil_expansion *x, size_t index);
stil_var *result_address(stil_expansion *x);

void store_operand(stil_expansion *x, size_t index, stil_var *address);
void yield_from(stil_expansion *x, stil_var *address);

#endif
