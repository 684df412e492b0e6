/* diagnostic.h - collecting errors. */
#ifndef IL_MODULE_DIAGNOSTIC_H
#define IL_MODULE_DIAGNOSTIC_H

#include "il/layout.h"

/* Whether a user's struct has left its room for later fields alone. */
#define LEAVES_RESERVED(options)                                               \
    (memcmp((options)->reserved, (uint64_t[COUNT_OF((options)->reserved)]){0}, \
            sizeof(options)->reserved) == 0)
#define RESERVED_IS_SET(type) "the field `reserved` of a " #type " is not zero"

/* The module or function that a diagnostic will belong to, and where it points. */
typedef struct {
    stil_module *module;
    stil_func *func;
    stil_node *node;
    stil_pos position;
} blame;

/* These return NULL, the poison that their callers mostly return next. */
void *vreport(blame where, const char *format, va_list args) STIL_PRINTF(2, 0);
void *add_diagnostic(blame where, const char *format, ...) STIL_PRINTF(2, 3);

/* The same, in a form whose result compilers and analysers can see. */
#define report(...) as_poison(add_diagnostic(__VA_ARGS__))

static inline void *as_poison(const void *reported)
{
    (void)reported;
    return NULL;
}

/* Whether `flags` has only the `known` bits; if not, that is reported of the call. */
bool check_flags(blame where, const char *call, unsigned flags, unsigned known);
#define UNKNOWN_FLAGS "%s does not know the flags %#x"

/* Reports that `what` is NULL, unless an earlier failure may have made it poison. */
void *report_poison(blame where, const char *what);

/* Words for the module that something belongs to, which is not the one where it is used. */
const char *describe_home(const stil_module *home, const stil_module *user);

blame blame_node(const stil_node *handle);

static inline blame blame_module(stil_module *m)
{
    return (blame){.module = m};
}

blame blame_func(stil_func *f);
blame blame_inner(const void *n);

#endif
