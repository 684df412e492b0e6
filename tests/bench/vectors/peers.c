/* peers.c - the kernels, for a C compiler. */
#include <math.h>
#include <stdint.h>

#define STIL_PRELUDE(...) __VA_ARGS__
#define STIL_OP(...)
#define KERNEL(name, ...)                                                \
    void run_##name(void *out, const void *a, const void *b, int64_t n); \
    void run_##name(void *out, const void *a, const void *b, int64_t n)  \
    {                                                                    \
        name(out, a, b, n);                                              \
    }
#include "kernels.def"
