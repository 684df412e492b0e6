/* value.c - values as bytes, and the names of traps. */
#include "il/types/value.h"

#include <string.h>

#include "il/support/heap.h"
#include "il/types/layout.h"

_Static_assert(sizeof(void *) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "stil needs a 64-bit little-endian host");

stil_value value_at(const stil_type *type, const void *bytes)
{
    stil_value value = {0};
    if (is_boxed(type))
        value.bytes = bytes;
    else
        memcpy(&value, bytes, type->size);
    return value;
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
void write_default(const stil_type *type, void *bytes)
{
    const stil_clause *given = type->desc && !type->element
                                   ? stil_find_clause(type->desc->clauses, STIL_CLAUSE_DEFAULT)
                                   : NULL;
    if (given && given->data)
        memcpy(bytes, given->data, type->size);
    else
        memset(bytes, 0, type->size);
    for (size_t i = 0; type->size && i < type->num_elements; i++)
        if (is_boxed(stil_type_element(type, i)))
            write_default(stil_type_element(type, i),
                          (char *)bytes + stil_type_element_offset(type, i));
}

const char *stil_trap_name(stil_trap_code code)
{
    static const char *const names[] = {
        [STIL_TRAP_UNREACHABLE] = "unreachable",
        [STIL_TRAP_DIVIDE_BY_ZERO] = "divide_by_zero",
        [STIL_TRAP_OVERFLOW] = "overflow",
        [STIL_TRAP_BAD_CONVERSION] = "bad_conversion",
        [STIL_TRAP_BAD_ACCESS] = "bad_access",
        [STIL_TRAP_BAD_CALL] = "bad_call",
        [STIL_TRAP_STACK_OVERFLOW] = "stack_overflow",
        [STIL_TRAP_STEP_LIMIT] = "step_limit",
        [STIL_TRAP_OUT_OF_MEMORY] = "out_of_memory",
        [STIL_TRAP_LEAK] = "leak",
        [STIL_TRAP_OUTPUT_FAILED] = "output_failed",
        [STIL_TRAP_NO_MEANING] = "no_meaning",
        [STIL_TRAP_UNCAUGHT] = "uncaught",
    };
    return code < COUNT_OF(names) ? names[code] : NULL;
}
