/* A plug-in that is linked with libstil.a. */
#include <stdlib.h>

#include <stil/base.h>

void compile(void);

void compile(void)
{
    enum { SIZE = 1 << 20 };
    stil_module *m = stil_new_module(base_il(), NULL);
    void *bytes = calloc(SIZE, 1);
    stil_new_data(m, "d", bytes, SIZE, 1, true);
    free(bytes);
    stil_module_release(m);
}
