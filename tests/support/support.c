#include "tests/support/support.h"

#include <pthread.h>

enum { MAX_ARGS = 32 };

uint32_t roll(uint64_t *seed, uint32_t bound)
{
    uint64_t x = *seed += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return (uint32_t)((x >> 32) * bound >> 32);
}

stil_func *new_int_func(stil_module *module, const char *name, size_t num_params)
{
    const stil_type *types[MAX_ARGS];
    for (size_t i = 0; i < MAX_ARGS; i++)
        types[i] = STIL_I64;
    return stil_new_func(module, name, stil_func_type(module, types, num_params, types, 1));
}

stil_module *read_with(const stil_il *il, const char *text)
{
    stil_registry *registry = stil_new_registry();
    assert_true(stil_register_stock(registry));
    assert_true(!il || stil_register_il(registry, il));
    stil_module *module = stil_read_text(registry, "test.stil", text, strlen(text), NULL);
    stil_registry_release(registry);
    return module;
}

stil_module *read_base(const char *declarations)
{
    size_t size = strlen(declarations) + 32;
    char *text = malloc(size);
    snprintf(text, size, "stil 1 base\n%s", declarations);
    stil_module *module = read_with(NULL, text);
    free(text);
    assert_verifies(module);
    return module;
}

static bool is_named(const stil_node *node, const char *name)
{
    return stil_name(node) && strcmp(stil_name(node), name) == 0;
}

stil_var *var_named(stil_func *func, const char *name)
{
    for (size_t i = 0; i < stil_num_params(func); i++)
        if (is_named(stil_param(func, i), name))
            return stil_param(func, i);
    for (stil_block *b = stil_first_block(func); b; b = stil_following_block(b))
        for (int list = 0; list < 2; list++)
            for (stil_assign *a = list ? stil_first_assign(b) : stil_first_phi(b); a;
                 a = stil_next_assign(a))
                for (size_t i = 0; i < stil_num_results(a); i++)
                    if (is_named(stil_result(a, i), name))
                        return stil_result(a, i);
    fail_msg("there is no var %s", name);
    return NULL;
}

stil_block *block_named(stil_func *func, const char *name)
{
    for (stil_block *b = stil_first_block(func); b; b = stil_following_block(b))
        if (is_named(b, name))
            return b;
    fail_msg("there is no block %s", name);
    return NULL;
}

size_t count_phis(const stil_func *func)
{
    size_t count = 0;
    for (stil_block *b = stil_first_block(func); b; b = stil_following_block(b))
        for (stil_assign *a = stil_first_phi(b); a; a = stil_next_assign(a))
            count++;
    return count;
}

size_t count_in(const stil_node *node, const char *words)
{
    char *text = stil_to_string(node, 0);
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, words)); at++)
        count++;
    free(text);
    return count;
}

void assert_verifies(stil_module *module)
{
    if (!stil_verify(module)) {
        stil_print(stderr, module, 0);
        stil_print_diagnostics(stderr, module, 0);
        fail_msg("the module does not verify");
    }
}

static void assert_contains(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("expected \"%s\" in \"%s\"", words, text);
}

void assert_error(stil_module *module, const char *words)
{
    if (stil_verify(module))
        fail_msg("expected the error \"%s\", found none", words);
    assert_contains(stil_first_diagnostic(module)->message, words);
    stil_module_release(module);
}

void assert_prints(const stil_node *node, const char *expected)
{
    char *text = stil_to_string(node, 0);
    if (strcmp(text, expected) != 0)
        fprintf(stderr, "---- expected\n%s---- found\n%s", expected, text);
    assert_true(strcmp(text, expected) == 0);
    free(text);
}

void assert_round_trip(const stil_module *module)
{
    for (unsigned flags = 0; flags <= STIL_PRINT_POSITIONS; flags++) {
        char *first = stil_to_string(module, flags);
        stil_module *again = read_with(stil_module_il(module), first);
        char *second = stil_to_string(again, flags);
        if (!stil_ok(again) || strcmp(first, second) != 0) {
            fprintf(stderr, "---- first\n%s---- second\n%s", first, second);
            stil_print_diagnostics(stderr, again, 0);
            fail_msg("the text does not read back the same");
        }
        free(first);
        free(second);
        stil_module_release(again);
    }
}

/* Whether a value other than `avoided` can flow into the phi without passing `avoided`. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool has_other_source(const stil_var *var, const stil_var *avoided, const stil_var **seen,
                             size_t *count)
{
    if (stil_same_var(var, avoided))
        return false;
    const stil_assign *phi = stil_def(var);
    if (stil_rhs_kind_of(phi) != STIL_RHS_PHI)
        return true;
    for (size_t i = 0; i < *count; i++)
        if (stil_same_var(seen[i], var))
            return false;
    seen[(*count)++] = var;
    for (size_t i = 0; i < stil_num_operands(phi); i++)
        if (has_other_source(stil_operand(phi, i), avoided, seen, count))
            return true;
    return false;
}

void assert_no_redundant_phi(const stil_func *func)
{
    enum { MOST_PHIS = 2000 };
    const stil_var *seen[MOST_PHIS];
    assert_true(count_phis(func) <= MOST_PHIS);
    /* The one var that a redundant set merges is an operand of one of its phis. */
    for (stil_block *b = stil_first_block(func); b; b = stil_following_block(b))
        for (stil_assign *phi = stil_first_phi(b); phi; phi = stil_next_assign(phi))
            for (size_t i = 0; i < stil_num_operands(phi); i++)
                assert_true(stil_same_var(stil_operand(phi, i), stil_result(phi, 0)) ||
                            has_other_source(stil_result(phi, 0), stil_operand(phi, i), seen,
                                             &(size_t){0}));
}

typedef struct {
    stil_status status;
    int64_t result;
    stil_trap_code code;
    uint32_t line;
    char message[200];
} outcome;

static outcome run(stil_func *func, const int64_t *args, size_t count)
{
    assert_verifies(stil_module_of(func));
    stil_program *program = stil_new_program(stil_module_of(func));
    stil_context *context =
        stil_new_context(program, &(stil_context_options){.max_stack_bytes = 32 << 20});
    stil_value values[MAX_ARGS], result = {0};
    for (size_t i = 0; i < count; i++)
        values[i].i64 = args[i];
    outcome o = {.status = stil_run(context, func, values, count, &result)};
    o.result = result.i64;
    o.code = stil_last_trap(context)->code;
    o.line = stil_last_trap(context)->position.line;
    snprintf(o.message, sizeof o.message, "%s", stil_last_trap(context)->message);
    stil_context_release(context);
    stil_program_release(program);
    return o;
}

int64_t run_ints(stil_func *func, const int64_t *args, size_t count)
{
    outcome o = run(func, args, count);
    if (o.status != STIL_RETURNED)
        fail_msg("the function did not return: %s", o.message);
    return o.result;
}

uint32_t assert_traps(stil_func *func, const int64_t *args, size_t count, stil_trap_code code,
                      const char *words)
{
    outcome o = run(func, args, count);
    assert_int_equal(o.status, STIL_TRAPPED);
    assert_contains(o.message, words);
    assert_int_equal(o.code, code);
    return o.line;
}

void on_small_stack(void *(*body)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, 256 << 10), 0);
    assert_int_equal(pthread_create(&thread, &attributes, body, argument), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

void run_pass(stil_module *module, const char *name)
{
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    const stil_pass *pass = stil_find_pass(registry, name);
    assert_non_null(pass);
    stil_run_passes(module, &pass, 1, NULL);
    stil_registry_release(registry);
}
