/* libm.h - the functions of <math.h>, which a module may import without the host's help. */
#ifndef RUN_INTERPRETER_LIBM_H
#define RUN_INTERPRETER_LIBM_H

#include <stil/run.h>

#include "il/module/layout.h"

typedef struct {
    const char *name;
    const char
        *shape; /* the result and the parameters: r is the real, i an i32, l an i64, p a ptr */
    void (*of_doubles)(void), (*of_floats)(void);
} libm_function;

/* The function that has the name and the type of an import, or NULL. */
const libm_function *find_in_libm(const symbol *import);

/* Its address, for code that passes pointers as they are. */
void (*address_in_libm(const char *name))(void);

/* A stil_host_func, whose user pointer is what find_in_libm has given. */
stil_trap_code call_libm(stil_context *context, void *function, const stil_value *args,
                         stil_value *results);

#endif
