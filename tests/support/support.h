/* support.h - what the C tests share. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <stil/stil.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test(name)
#define RUN_TESTS(...) RUN_TESTS_IF(true, "", __VA_ARGS__)

/* Skips the whole program, because cmocka 1.1.5 reports a skipped test as "not ok". */
#define RUN_TESTS_IF(condition, reason, ...)              \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        if (!(condition))                                 \
            return puts("1..0 # SKIP " reason) < 0;       \
        cmocka_set_message_output(CM_OUTPUT_TAP);         \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

/* A list of i64 arguments, and their number. */
#define ARGS(...) (const int64_t[]){__VA_ARGS__}, LENGTH(((const int64_t[]){__VA_ARGS__}))
#define NO_ARGS NULL, 0

/* A number below `bound`, from a seeded generator. */
uint32_t roll(uint64_t *seed, uint32_t bound);

/* A function from `num_params` i64s to an i64. */
stil_func *new_int_func(stil_module *module, const char *name, size_t num_params);

/* Reads text in one of the stock ILs or in `il`, which may be NULL.  It may have diagnostics. */
stil_module *read_with(const stil_il *il, const char *text);

/* Reads declarations in the IL `base`, which must be good. */
stil_module *read_base(const char *declarations);

/* The var, or the block, of that name. */
stil_var *var_named(stil_func *func, const char *name);
stil_block *block_named(stil_func *func, const char *name);

size_t count_phis(const stil_func *func);

/* How often the words stand in the text of a node. */
size_t count_in(const stil_node *node, const char *words);

/* Runs a stock pass, which may leave diagnostics. */
void run_pass(stil_module *module, const char *name);

void assert_verifies(stil_module *module);

/* The module's first diagnostic, after verifying, has these words in it.  Releases the module. */
void assert_error(stil_module *module, const char *words);

void assert_prints(const stil_node *node, const char *expected);

/* Printing, reading and printing again gives the same text, with and without positions. */
void assert_round_trip(const stil_module *module);

/* No phi, or set of phis, merges only one var.  For small functions. */
void assert_no_redundant_phi(const stil_func *func);

/* Runs a function of i64s, which must return. */
int64_t run_ints(stil_func *func, const int64_t *args, size_t count);

/* Runs one that must trap, with these words, and returns the line. */
uint32_t assert_traps(stil_func *func, const int64_t *args, size_t count, stil_trap_code code,
                      const char *words);

typedef struct {
    stil_trap_code trap;
    stil_value results[2];
} answer;

/* Runs an operator of `base` on scalars, and checks that folding it gives the same (operators.c).
 */
answer apply_op(int opcode, const stil_value *args);

/* The opcode in `base` of the name that `format` makes of two strings. */
int op_named(const char *format, const char *first, const char *second);

/* Runs `body` on a thread with a stack of 256 KiB. */
void on_small_stack(void *(*body)(void *), void *argument);

#endif
