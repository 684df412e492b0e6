/* Memory and threads. */
#include <pthread.h>

#include "tests/support/programs.h"

TEST(a_cap_on_bytes_gives_a_diagnostic_wherever_it_falls)
{
    static random_program p;
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    generate_program(&p, 5, true);
    stil_module *whole = build_program(&p, STIL_DEFAULT_UNWRITTEN);
    char *text = stil_to_string(whole, 0);
    unsigned outcomes[2] = {0};
    for (size_t cap = 1; cap < 300000; cap += 211) {
        stil_module *m = stil_read_text(registry, "text", text, strlen(text),
                                        &(stil_module_options){.max_bytes = cap});
        stil_clone_func(stil_find_func(m, "main"), "copy");
        stil_program_release(stil_new_program(m));
        assert_true(stil_module_bytes(m) <= cap);
        outcomes[stil_ok(m)]++;
        if (m && !stil_ok(m))
            assert_string_equal(stil_first_diagnostic(m)->message, "out of memory");
        free(stil_to_string(m, 0));
        stil_module_release(m);
    }
    assert_true(outcomes[false] > 50 && outcomes[true] > 50);
    free(text);
    stil_module_release(whole);
    stil_registry_release(registry);
}

enum { THREADS = 4, FUNCS = 400 };

typedef struct {
    stil_func **funcs;
    size_t first, stride;
} share;

/* Each function makes types that others make too, and every tenth has a mistake. */
static void *build_share(void *argument)
{
    const share *s = argument;
    for (size_t i = s->first; i < FUNCS; i += s->stride) {
        base_func f = base_func_from(s->funcs[i]);
        base_builder b = base_build(f, 0);
        base_var parts[40];
        for (size_t k = 0; k < LENGTH(parts); k++)
            parts[k] = k == i % 7 ? base_f32(b, 1) : base_param(f, 0);
        base_local x =
            base_declare(b, "x", base_element(b, base_cons(b, NULL, parts, 8 + i % 32), 7));
        base_while(b);
        base_do(b,
                base_op_lt_i64(b, base_get(b, x), i % 10 ? base_i64(b, (int64_t)i) : parts[i % 7]));
        base_set(b, x, base_result(base_call(b, base_func_from(s->funcs[i / 2]), parts + 7, 1), 0));
        base_end(b);
        base_return(b, base_get(b, x));
        base_finish(b);
        stil_verify(f.raw);
    }
    return NULL;
}

static char *build_on_threads(size_t count)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    stil_func *funcs[FUNCS];
    for (size_t i = 0; i < FUNCS; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%zu", i);
        funcs[i] = new_int_func(m, name, 1);
    }
    pthread_t threads[THREADS];
    share shares[THREADS];
    for (size_t i = 0; i < count; i++) {
        shares[i] = (share){funcs, i, count};
        assert_int_equal(pthread_create(&threads[i], NULL, build_share, &shares[i]), 0);
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    stil_print(file, m, 0);
    stil_print_diagnostics(file, m, 0);
    fclose(file);
    stil_module_release(m);
    return text;
}

TEST(functions_built_on_many_threads_come_out_as_on_one)
{
    char *expected = build_on_threads(1);
    assert_non_null(strstr(expected, "error: in @f390: operand 2 of lt_i64"));
    for (int round = 0; round < 20; round++) {
        char *found = build_on_threads(THREADS);
        assert_true(strcmp(found, expected) == 0);
        free(found);
    }
    free(expected);
}

RUN_TESTS(CASE(a_cap_on_bytes_gives_a_diagnostic_wherever_it_falls),
          CASE(functions_built_on_many_threads_come_out_as_on_one))
