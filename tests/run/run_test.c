/* The interpreter, and what a host can do with it. */
#include <pthread.h>

#include "tests/support/support.h"

static stil_module *m;
static stil_program *program;
static stil_context *context;

static void prepare(stil_module *module, stil_context_options options)
{
    m = module;
    program = stil_new_program(m);
    context = stil_new_context(program, &options);
    assert_non_null(context);
}

static void release(void)
{
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
}

static stil_status call(const char *name, int64_t arg, stil_value *results)
{
    return stil_run(context, stil_find_func(m, name), &(stil_value){.i64 = arg}, 1, results);
}

static int64_t value_of(const char *name, int64_t arg)
{
    stil_value result = {0};
    if (call(name, arg, &result) != STIL_RETURNED)
        fail_msg("%s", stil_last_trap(context)->message);
    return result.i64;
}

static void assert_trap(const char *name, int64_t arg, stil_trap_code code, const char *words)
{
    assert_int_equal(call(name, arg, NULL), STIL_TRAPPED);
    assert_int_equal(stil_last_trap(context)->code, code);
    if (!strstr(stil_last_trap(context)->message, words))
        fail_msg("expected \"%s\" in \"%s\"", words, stil_last_trap(context)->message);
}

TEST(phis_are_assigned_together)
{
    stil_module *module =
        read_base("func @f(%n: i64) -> i64 {\n ^entry:\n"
                  " while {\n"
                  "  %a: i64 = phi ^entry 1, ^body %b\n"
                  "  %b: i64 = phi ^entry 2, ^body %a\n"
                  "  %i: i64 = phi ^entry 0, ^body %j\n"
                  "  %more = lt_i64 %i, %n\n"
                  " } %more do { ^body: %j = add_i64 %i, 1 }\n"
                  " %tens = mul_i64 %a, 10; %r = add_i64 %tens, %b; return %r\n}");
    assert_int_equal(run_ints(stil_first_func(module), ARGS(3)), 21);
    assert_int_equal(run_ints(stil_first_func(module), ARGS(4)), 12);
    stil_module_release(module);
}

TEST(recursion_runs_deep_and_then_traps_with_a_position)
{
    stil_module *module = read_base("func @depth(%n: i64) -> i64 {\n"
                                    " %done = eq_i64 %n, 0; if %done { return 0 }\n"
                                    " %less = sub_i64 %n, 1\n"
                                    " %below = call @depth(%less)\n"
                                    " %r = add_i64 %below, 1; return %r\n}");
    assert_int_equal(run_ints(stil_first_func(module), ARGS(100000)), 100000);
    assert_int_equal(
        assert_traps(stil_first_func(module), ARGS(-1), STIL_TRAP_STACK_OVERFLOW, "stack overflow"),
        5);
    stil_module_release(module);
}

static const char *const memory_user =
    "const data @text = \"abcdefgh\"\n"
    "data @scratch align 8 = zeros 16\n"
    "func @peek(%i: i64) -> i64 {\n %t = address_of<@text>; %p = add_ptr %t, %i\n %c = uload8_i64 "
    "%p; return %c\n}\n"
    "func @poke(%i: i64) {\n %t = address_of<@text>; store8_i64 %t, %i\n}\n"
    "func @read(%a: i64) -> i64 {\n %p = i64_to_ptr %a; %x = load_i64 %p; return %x\n}\n"
    "func @write(%a: i64) -> i64 {\n %p = i64_to_ptr %a; store_i64 %p, 42; return 0\n}\n"
    "func @leak(%x: i64) -> i64 {\n %s = stack_slot<8, 8>; %a = ptr_to_i64 %s; return %a\n}\n"
    "func @dangle(%x: i64) -> i64 {\n %a = call @leak(0); %v = call @read(%a); return %v\n}\n"
    "func @tally(%n: i64) -> i64 {\n"
    " do { %s = stack_slot<8, 8>; %v = load_i64 %s; %w = add_i64 %v, 1; store_i64 %s, %w\n"
    "      %more = lt_i64 %w, %n } while %more\n return %w\n}\n"
    "func @shuffle(%n: i64) -> i64 {\n"
    " %t = address_of<@text>; %s = address_of<@scratch>; %high = add_ptr %s, 8\n"
    " store_ptr %high, %t; %again = load_ptr %high\n"
    " copy_memory %s, %again, %n; fill_memory %s, 0x1ff, 1; %x = load16_i64 %s; return %x\n}\n";

TEST(every_access_is_checked_at_both_pointer_widths)
{
    for (int narrow = 0; narrow < 2; narrow++) {
        char text[2000];
        snprintf(text, sizeof text, "stil 1 base%s\n%s", narrow ? " ptr32" : "", memory_user);
        prepare(read_with(NULL, text), (stil_context_options){0});
        assert_int_equal(value_of("peek", 7), 'h');
        assert_trap("peek", 8, STIL_TRAP_BAD_ACCESS, "a read of 1 byte");
        assert_int_equal(stil_last_trap(context)->position.line, 6);
        assert_string_equal(stil_name(stil_last_trap(context)->func), "peek");
        assert_trap("peek", -1, STIL_TRAP_BAD_ACCESS, "not within an object");
        assert_trap("poke", 0, STIL_TRAP_BAD_ACCESS, "read-only");
        assert_trap("read", 0, STIL_TRAP_BAD_ACCESS, "at 0x0,");
        assert_trap("read", -4, STIL_TRAP_BAD_ACCESS, "not within an object");
        assert_trap("dangle", 0, STIL_TRAP_BAD_ACCESS, "not within an object");
        assert_int_equal(value_of("tally", 1000), 1000);
        assert_int_equal(value_of("tally", 0), 1);
        assert_int_equal(value_of("shuffle", 8), 'b' << 8 | 0xff);
        assert_trap("shuffle", 9, STIL_TRAP_BAD_ACCESS, "a read of 9 bytes");
        assert_trap("shuffle", -1, STIL_TRAP_BAD_ACCESS, "a write of");
        if (narrow)
            assert_int_equal(value_of("peek", (INT64_C(1) << 32) + 1), 'b');

        int64_t shown[2] = {5, 6}, hidden = 7;
        int64_t address = (int64_t)stil_allow_memory(context, shown, sizeof shown, false);
        assert_true(narrow ? address >> 32 == 0 : address == (intptr_t)shown);
        assert_int_equal(value_of("read", address + 8), 6);
        assert_trap("read", address + 9, STIL_TRAP_BAD_ACCESS, "not within");
        assert_trap("write", address, STIL_TRAP_BAD_ACCESS, "read-only");
        assert_trap("read", (intptr_t)&hidden, STIL_TRAP_BAD_ACCESS, "not within");
        assert_true(narrow || !stil_allow_memory(context, shown + 1, 8, true));
        assert_true(stil_revoke_memory(context, (uint64_t)address));
        assert_trap("read", address, STIL_TRAP_BAD_ACCESS, "not within");
        value_of("write", (int64_t)stil_allow_memory(context, &hidden, sizeof hidden, true));
        assert_int_equal(hidden, 42);
        release();
    }
}

TEST(many_ranges_come_and_go_in_any_order)
{
    enum { COUNT = 3000 };
    static int64_t cells[COUNT + 1];
    bool allowed[COUNT + 1] = {false};
    uint64_t seed = 1;
    prepare(read_base(""), (stil_context_options){0});
    for (int step = 0; step < 20 * COUNT; step++) {
        uint32_t i = roll(&seed, COUNT);
        uint64_t address = (uintptr_t)&cells[i];
        assert_ptr_equal(stil_access(context, address + 4, 4, true),
                         allowed[i] ? (char *)&cells[i] + 4 : NULL);
        if (allowed[i] || allowed[i + 1])
            assert_false(stil_allow_memory(context, &cells[i], 2 * sizeof *cells, true));
        /* It fills and drains by turns. */
        bool filling = step / (5 * COUNT) % 2 == 0;
        if (filling)
            assert_int_equal(stil_allow_memory(context, &cells[i], sizeof *cells, true),
                             allowed[i] ? 0 : address);
        else
            assert_int_equal(stil_revoke_memory(context, address), allowed[i]);
        allowed[i] = filling;
    }
    release();
}

TEST(indirect_calls_check_their_callee)
{
    prepare(read_base(
                "func @twice(%x: i64) -> i64 {\n %r = add_i64 %x, %x; return %r\n}\n"
                "func @other() {\n}\n"
                "func @good(%x: i64) -> i64 {\n %f = func @twice; %r = call %f(%x); return %r\n}\n"
                "func @null(%x: i64) -> i64 {\n %f: func(i64) -> i64 = null; %r = call %f(%x); "
                "return %r\n}\n"
                "func @cast(%x: i64) -> i64 {\n %a = address_of<@other>; %p = add_ptr %a, %x\n"
                " %f = ptr_to_func<func(i64) -> i64> %p; %r = call %f(%x); return %r\n}"),
            (stil_context_options){0});
    assert_int_equal(value_of("good", 4), 8);
    assert_trap("null", 0, STIL_TRAP_BAD_CALL, "the callee is null");
    assert_trap("cast", 0, STIL_TRAP_BAD_CALL, "@other is a func() -> (), not a func(i64) -> i64");
    assert_trap("cast", 1, STIL_TRAP_BAD_CALL, "not a function");
    assert_int_equal(stil_run(context, stil_find_func(m, "twice"), NULL, 0, NULL), STIL_TRAPPED);
    release();
}

TEST(tuples_cross_calls_globals_and_the_host)
{
    typedef struct {
        bool flag;
        int64_t number;
    } pair;
    prepare(
        read_base("global @last: tuple<bool, i64> = (true, 5)\n"
                  "func @swap(%new: tuple<bool, i64>) -> (tuple<bool, i64>, i64) {\n"
                  " %old = get @last; set @last, %new; %n = element %old, 1; return %old, %n\n}\n"
                  "func @f(%x: i64) -> i64 {\n %t = cons false, %x; %old, %n = call @swap(%t); "
                  "return %n\n}"),
        (stil_context_options){0});
    assert_int_equal(value_of("f", 8), 5);
    stil_value results[2], now;
    assert_int_equal(stil_run(context, stil_find_func(m, "swap"),
                              &(stil_value){.bytes = &(pair){true, 9}}, 1, results),
                     STIL_RETURNED);
    assert_true(!((const pair *)results[0].bytes)->flag && results[1].i64 == 8);
    assert_true(stil_read_global(context, stil_find_symbol(m, "last"), &now));
    assert_int_equal(((const pair *)now.bytes)->number, 9);
    assert_true(stil_write_global(context, stil_find_symbol(m, "last"),
                                  (stil_value){.bytes = &(pair){true, 3}}));
    assert_int_equal(value_of("f", 0), 3);
    release();
}

static stil_trap_code host_scale(stil_context *c, void *user, const stil_value *args,
                                 stil_value *results)
{
    if (args[0].i64 < 0)
        return stil_fail(c, STIL_TRAP_USER + 1, "%d is negative", (int)args[0].i64);
    results[0].i64 = args[0].i64 * *(const int64_t *)user;
    return STIL_NO_TRAP;
}

static stil_trap_code host_call_back(stil_context *c, void *user, const stil_value *args,
                                     stil_value *results)
{
    return stil_run(c, user, args, 1, results) == STIL_TRAPPED ? stil_last_trap(c)->code
                                                               : STIL_NO_TRAP;
}

TEST(the_host_supplies_imports)
{
    prepare(
        read_base(
            "import func @scale(i64) -> i64\nimport data @table size 8\n"
            "func @f(%x: i64) -> i64 {\n %y = call @scale(%x)\n %z = add_i64 %y, %x; return %z\n}\n"
            "func @g(%x: i64) -> i64 {\n %p = address_of<@table>; %y = load_i64 %p; return %y\n}"),
        (stil_context_options){0});
    int64_t factor = 10;
    assert_trap("f", 1, STIL_TRAP_BAD_CALL, "does not supply the imported function @scale");
    assert_trap("g", 1, STIL_TRAP_BAD_ACCESS, "does not supply the imported data @table");
    assert_false(stil_supply_func(context, "f", host_scale, NULL) ||
                 stil_supply_data(context, "scale", &factor));
    assert_true(stil_supply_func(context, "scale", host_scale, &factor) &&
                stil_supply_data(context, "table", &factor));
    assert_int_equal(value_of("f", 3), 33);
    assert_trap("f", -2, STIL_TRAP_USER + 1, "-2 is negative");
    assert_int_equal(stil_last_trap(context)->position.line, 5);
    stil_supply_func(context, "scale", host_call_back, stil_find_func(m, "g"));
    assert_int_equal(value_of("f", 3), 13);
    stil_supply_func(context, "scale", host_call_back, stil_find_func(m, "f"));
    assert_trap("f", 3, STIL_TRAP_STACK_OVERFLOW, "stack overflow");
    release();
}

static stil_trap_code host_ignore(stil_context *c, void *user, const stil_value *args,
                                  stil_value *results)
{
    stil_run(c, user, args, 1, results);
    return STIL_NO_TRAP;
}

TEST(calls_from_the_host_share_the_limit_and_keep_their_place)
{
    prepare(read_base("import func @host(i64)\nfunc @f(%x: i64) { loop { call @host(%x) } }\n"
                      "func @spin(%x: i64) {\n loop { }\n}"),
            (stil_context_options){.max_steps = 1000000});
    stil_supply_func(context, "host", host_call_back, stil_find_func(m, "spin"));
    assert_trap("f", 0, STIL_TRAP_STEP_LIMIT, "step limit");
    assert_int_equal(stil_last_trap(context)->position.line, 5);
    stil_supply_func(context, "host", host_ignore, stil_find_func(m, "spin"));
    assert_trap("f", 0, STIL_TRAP_STEP_LIMIT, "step limit");
    assert_int_equal(stil_steps_run(context), 2);
    release();
}

static const char *const counter = "global @total: i64\n"
                                   "func @count(%n: i64) -> i64 {\n"
                                   " do { %t = get @total; %u = add_i64 %t, 1; set @total, %u\n"
                                   "      %more = lt_i64 %u, %n } while %more\n return %u\n}\n"
                                   "func @spin(%n: i64) {\n loop { }\n}";

TEST(steps_are_counted_and_limited)
{
    prepare(read_base(counter), (stil_context_options){.max_steps = 50});
    assert_int_equal(value_of("count", 10), 10);
    assert_int_equal(stil_steps_run(context), 50);
    assert_trap("count", 21, STIL_TRAP_STEP_LIMIT, "step limit");
    assert_int_equal(stil_steps_run(context), 100);
    assert_trap("spin", 0, STIL_TRAP_STEP_LIMIT, "step limit");
    assert_int_equal(stil_last_trap(context)->position.line, 9);
    release();
}

static void *count_up(void *total)
{
    stil_context *own = stil_new_context(program, NULL);
    for (int64_t i = 1; i <= 1000; i++)
        stil_run(own, stil_find_func(m, "count"), &(stil_value){.i64 = i * 100}, 1, total);
    ((stil_value *)total)->i64 += (int64_t)stil_steps_run(own);
    stil_context_release(own);
    return NULL;
}

TEST(threads_share_a_program_and_nothing_else)
{
    prepare(read_base(counter), (stil_context_options){0});
    pthread_t threads[8];
    stil_value totals[8];
    for (size_t i = 0; i < LENGTH(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_up, &totals[i]), 0);
    for (size_t i = 0; i < LENGTH(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(totals[i].i64, 100000 + 500000);
    }
    release();
}

RUN_TESTS(CASE(phis_are_assigned_together),
          CASE(recursion_runs_deep_and_then_traps_with_a_position),
          CASE(every_access_is_checked_at_both_pointer_widths),
          CASE(many_ranges_come_and_go_in_any_order), CASE(indirect_calls_check_their_callee),
          CASE(tuples_cross_calls_globals_and_the_host), CASE(the_host_supplies_imports),
          CASE(calls_from_the_host_share_the_limit_and_keep_their_place),
          CASE(steps_are_counted_and_limited), CASE(threads_share_a_program_and_nothing_else))
