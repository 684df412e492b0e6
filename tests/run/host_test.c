/* What evaluators and imported functions can ask of the context that runs them. */
#include "tests/support/support.h"

typedef struct {
    int64_t calls;
    stil_pos last_call;
} tally;

static stil_trap_code complain_of_odd_tally(stil_context *context, void *state, stil_pos *position)
{
    const tally *t = state;
    *position = t->last_call;
    return t->calls % 2 ? stil_fail(context, STIL_TRAP_USER, "%d is odd", (int)t->calls)
                        : STIL_NO_TRAP;
}

static const stil_state_desc tally_desc = {.size = sizeof(tally), .at_exit = complain_of_odd_tally};

/* Counts its calls, says so, and adds the first byte of @seed to what a new stack slot holds. */
static stil_trap_code visit(stil_context *context, void *seed, const stil_value *args,
                            stil_value *results)
{
    (void)args;
    tally *t = stil_context_state(context, &tally_desc);
    t->calls++;
    t->last_call = stil_context_position(context);
    fprintf(stil_context_output(context), "call %d, %u bits;", (int)t->calls,
            stil_context_pointer_bits(context));
    uint64_t slot = stil_stack_slot(context, 8, 8);
    const unsigned char *from = stil_access(context, stil_address_of(context, seed), 1, false);
    int64_t *to = stil_access(context, slot, sizeof *to, true);
    if (!from || !to)
        return STIL_TRAP_BAD_ACCESS;
    results[0].i64 = *to + *from;
    *to = 1;
    return STIL_NO_TRAP;
}

static const char visitor[] = "stil 1 base ptr32\n"
                              "const data @seed = \"*\"\n"
                              "import func @visit() -> i64\n"
                              "func @f() -> i64 {\n"
                              "  %x = call @visit()\n"
                              "  return %x\n"
                              "}\n";

TEST(an_import_has_state_output_and_memory)
{
    char *said = NULL;
    size_t length = 0;
    FILE *output = open_memstream(&said, &length);
    stil_module *m = read_with(NULL, visitor);
    assert_int_equal(stil_module_pointer_bits(m), 32);
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, &(stil_context_options){.output = output});
    assert_true(stil_supply_func(context, "visit", visit, stil_find_symbol(m, "seed")));

    for (int calls = 1; calls <= 2; calls++) {
        stil_value result = {0};
        assert_int_equal(stil_run(context, stil_find_func(m, "f"), NULL, 0, &result),
                         STIL_RETURNED);
        assert_int_equal(result.i64, '*');
        assert_int_equal(stil_run_exit_checks(context), calls == 2);
        if (calls == 1) {
            assert_string_equal(stil_last_trap(context)->message, "1 is odd");
            assert_int_equal(stil_last_trap(context)->position.line, 5);
        }
    }
    fclose(output);
    assert_string_equal(said, "call 1, 32 bits;call 2, 32 bits;");
    free(said);
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
}

TEST(host_memory_counts_against_the_limit)
{
    enum { LIMIT = 1 << 20, MOST_OF_IT = LIMIT / 4 * 3 };
    stil_module *m = read_base("");
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, &(stil_context_options){.max_bytes = LIMIT});
    for (int turn = 0; turn < 3; turn++) {
        char *bytes = stil_context_alloc(context, MOST_OF_IT);
        assert_non_null(bytes);
        assert_int_equal(bytes[MOST_OF_IT - 1], 0);
        bytes[MOST_OF_IT - 1] = 1;
        stil_context_free(context, bytes);
    }
    assert_non_null(stil_context_alloc(context, MOST_OF_IT));
    assert_null(stil_context_alloc(context, MOST_OF_IT));
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
}

RUN_TESTS(CASE(an_import_has_state_output_and_memory), CASE(host_memory_counts_against_the_limit))
