/* AddressSanitizer sees where each piece of a slab ends. */
#include <stil/base.h>

#include "il/func.h"

#include "tests/support/support.h"

/* Absent from other builds. */
int __asan_address_is_poisoned(const volatile void *address) __attribute__((weak));

static void assert_ends_after(const void *piece, size_t size)
{
    const char *bytes = piece;
    assert_false(__asan_address_is_poisoned(bytes) || __asan_address_is_poisoned(bytes + size - 1));
    assert_true(__asan_address_is_poisoned(bytes + size));
}

TEST(pieces_of_pools_and_arenas)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    stil_func *f = new_int_func(m, "f", 0);
    for (size_t size = 1; size < 200000; size += 1 + size / 16) {
        const void *pieces[] = {pool_alloc(&m->bytes, size), pool_alloc(&m->bytes, size),
                                func_alloc(f, size), func_alloc(f, size)};
        for (size_t i = 0; i < LENGTH(pieces); i++)
            assert_ends_after(pieces[i], size);
    }
    stil_module_release(m);
}

TEST(the_last_node_of_a_function)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    stil_func *f = new_int_func(m, "f", 0);
    assert_ends_after(new_node(f, NODE_UNUSED), sizeof(node));
    assert_ends_after(new_block(f), sizeof(block));
    stil_module_release(m);
}

RUN_TESTS_IF(IS_SANITIZED, "this is for make test-sanitized", CASE(pieces_of_pools_and_arenas),
             CASE(the_last_node_of_a_function))
