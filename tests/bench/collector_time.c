/* collector_time.c - times every call to the collector, for a program that is linked with --wrap.
 */
#include <stdatomic.h>

#include "bench.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void *__real_GC_malloc_atomic_uncollectable(size_t size) __attribute__((weak));
void *__wrap_GC_malloc_atomic_uncollectable(size_t size);
void __real_GC_free(void *bytes) __attribute__((weak));
void __wrap_GC_free(void *bytes);

static atomic_llong spent_ns;

void *__wrap_GC_malloc_atomic_uncollectable(size_t size)
{
    double start = bench_now_ns();
    void *bytes = __real_GC_malloc_atomic_uncollectable(size);
    spent_ns += (long long)(bench_now_ns() - start);
    return bytes;
}

void __wrap_GC_free(void *bytes)
{
    double start = bench_now_ns();
    __real_GC_free(bytes);
    spent_ns += (long long)(bench_now_ns() - start);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

double collector_ns(void)
{
    return (double)spent_ns;
}
