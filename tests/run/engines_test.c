/* What a host relies on, in each of the three engines. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "tests/support/native/engines.h"

static int unread(int x)
{
    return 3 * x + 1;
}

static stil_trap_code count_calls(const stil_eval *e)
{
    static const stil_state_desc calls = {.size = sizeof(int64_t)};
    int64_t *count = stil_context_state(e->context, &calls);
    *(int64_t *)STIL_RESULT(e, 0) = ++*count;
    return *count > 3
               ? stil_fail(e->context, STIL_TRAP_USER + 1, "call %d is too many", (int)*count)
               : STIL_NO_TRAP;
}

#define STIL_IL hosted
#define STIL_WITH_BASE
#define STIL_TABLE_1 "tests/run/hosted.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

#define EACH_ENGINE(engine) for (stil_engine engine = 0; (engine) <= STIL_ENGINE_CC; (engine)++)

typedef int64_t (*int_func)(int64_t);

/* The module is gone before the code runs. */
static stil_code *compile_text(const char *text, stil_engine_options options)
{
    stil_module *m = read_with(hosted_il(), text);
    stil_code *code = compile_checked(m, &options, 0);
    stil_module_release(m);
    return code;
}

typedef struct {
    int_func f;
    int64_t number; /* the argument, and then the result */
    stil_trap_info trap;
} int_call;

static void make_call(void *user)
{
    int_call *call = user;
    call->number = call->f(call->number);
}

static int_call try_call(const stil_code *code, const char *name, int64_t number)
{
    int_call call = {(int_func)stil_code_func(code, name), .number = number};
    stil_guard(make_call, &call, &call.trap);
    return call;
}

static void assert_gives(const stil_code *code, const char *name, int64_t number, int64_t expected)
{
    const int_call call = try_call(code, name, number);
    assert_string_equal(call.trap.message, "");
    assert_int_equal(call.number, expected);
}

static void assert_traps_at(const stil_code *code, const char *name, int64_t number,
                            stil_trap_code trap, uint32_t line, const char *message)
{
    const int_call call = try_call(code, name, number);
    assert_string_equal(call.trap.message, message);
    assert_int_equal(call.trap.code, trap);
    assert_int_equal(call.trap.position.line, line);
    if (line)
        assert_string_equal(stil_source_name(call.trap.position.source), "test.stil");
}

/* ---- Calls ---- */

static int64_t halve(int64_t x)
{
    if (x % 2)
        stil_raise(STIL_TRAP_USER, "%d is odd", (int)x);
    return x / 2;
}

static int64_t twice(int_func f, int64_t x)
{
    return f(f(x));
}

static const char sharing[] =
    "stil 1 hosted\n"
    "import func @halve(i64) -> i64\n"
    "import func @twice(func(i64) -> i64, i64) -> i64\n"
    "import func @cbrt(f64) -> f64\n"
    "import func @never_used()\n"
    "import func @snprintf(ptr, i64, ptr, f32, i64) -> i32\n"
    "import global @step: i64\n"
    "import data @table align 8 size 16\n"
    "export global @calls: i64 = 40\n"
    "const data @format = \"%.9g %ld\\0\"\n"
    "export func @next(%x: i64) -> i64 { %step = get @step; %y = add_i64 %x, %step\n"
    "  %n = get @calls; %more = add_i64 %n, 1; set @calls, %more; return %y }\n"
    "export func @by_host(%x: i64) -> i64 { %f = func @next; %y = call @twice(%f, %x); %z = call "
    "@halve(%y); return %z }\n"
    "export func @apply(%f: func(i64) -> i64, %x: i64) -> i64 { %y = call %f(%x); return %y }\n"
    "export func @sin(%to: ptr, %x: f64) -> f64 { %root = call @cbrt(%x); %narrow = f64_to_f32 "
    "%root\n"
    "  %at = address_of<@table>; %n = load_i64 %at; %f = address_of<@format>\n"
    "  %length = call @snprintf(%to, 20, %f, %narrow, %n); return %root }\n"
    "func @hidden() { }\n";

TEST(the_host_and_the_code_share_functions_and_memory)
{
    EACH_ENGINE(engine)
    {
        int64_t step = 3, table[2] = {-77};
        const stil_import imports[] = {{"halve", .func = (stil_c_func)halve},
                                       {"twice", .func = (stil_c_func)twice},
                                       {"snprintf", .func = (stil_c_func)snprintf},
                                       {"step", .data = &step},
                                       {"table", .data = table},
                                       {"unknown", .data = table}};
        stil_code *code = compile_text(
            sharing, (stil_engine_options){engine, .imports = imports, LENGTH(imports)});
        assert_gives(code, "by_host", 10, 8);
        assert_traps_at(code, "by_host", 11, STIL_TRAP_USER,
                        engine == STIL_ENGINE_INTERPRETER ? 13 : 0, "17 is odd");
        step = 5;
        int64_t (*apply)(int_func, int64_t) =
            (int64_t(*)(int_func, int64_t))stil_code_func(code, "apply");
        assert_int_equal(apply(halve, 8), 4);
        assert_int_equal(apply((int_func)stil_code_func(code, "next"), 8), 13);
        assert_int_equal(*(int64_t *)stil_code_data(code, "calls", sizeof(int64_t)), 45);
        char text[20];
        assert_true(((double (*)(char *, double))stil_code_func(code, "sin"))(text, 8) == 2);
        assert_string_equal(text, "2 -77");
        assert_true(!stil_code_func(code, "hidden") && !stil_code_func(code, "calls") &&
                    !stil_code_data(code, "calls", 9));
        stil_code_release(code);
    }
}

TEST(what_cannot_be_read_is_called)
{
    EACH_ENGINE(engine)
    {
        stil_code *code = compile_text("stil 1 hosted\n"
                                       "func @f(%x: i64) -> i64 { %i = i64_to_i32 %x\n"
                                       "  %y = unread %i; %z = i32_to_i64 %y; return %z }\n"
                                       "func @g(%x: i64) -> i64 {\n"
                                       "  %n = count; return %n }\n",
                                       (stil_engine_options){.engine = engine});
        assert_gives(code, "f", 5, 16);
        assert_traps_at(code, "f", -1, STIL_TRAP_USER, 3, "trap 256");
        for (int64_t n = 1; n <= 3; n++)
            assert_gives(code, "g", 0, n);
        assert_traps_at(code, "g", 0, STIL_TRAP_USER + 1, 5, "call 4 is too many");
        stil_code_release(code);
    }
}

/* ---- Traps and limits ---- */

static const char trapping[] =
    "stil 1 base\n"
    "func @divide(%x: i64) -> i64 {\n"
    "  %a = div_i64 100, %x\n"
    "  %less = sub_i64 %x, 1; %b = rem_i64 %a, %less\n"
    "  %is_two = eq_i64 %x, 2; if %is_two { trap 300 }\n"
    "  return %b }\n"
    "func @deep(%n: i64) -> i64 { %is_done = eq_i64 %n, 0; if %is_done { return 0 }\n"
    "  %less = sub_i64 %n, 1; %r = call @deep(%less); return %r }\n"
    "func @spin(%n: i64) -> i64 { local $i: i64\n"
    "  while { %more = ne_i64 $i, %n } %more do { $i = add_i64 $i, 1 }\n"
    "  return $i }\n"
    "func @wide(%n: i64) -> i64 { %room = stack_slot<100000, 8>; %end = add_ptr %room, 99992; "
    "store_i64 %end, %n\n"
    "  %less = sub_i64 %n, 1; %is_last = lt_i64 %less, 0\n"
    "  if %is_last { %r = call @divide(%n); return %r }\n"
    "  %s = call @wide(%less); %kept = load_i64 %end; %sum = add_i64 %s, %kept; return %sum }\n";

static void *overflow_the_stack(void *code)
{
    static int_call call;
    call = try_call(code, "deep", -1);
    return call.trap.code == STIL_TRAP_STACK_OVERFLOW &&
                   try_call(code, "deep", 100).trap.code == STIL_NO_TRAP
               ? NULL
               : (abort(), code);
}

TEST(a_trap_has_its_place_and_the_code_runs_again)
{
    EACH_ENGINE(engine)
    {
        stil_code *code = compile_text(trapping, (stil_engine_options){.engine = engine});
        assert_traps_at(code, "divide", 0, STIL_TRAP_DIVIDE_BY_ZERO, 3, "division by zero");
        assert_traps_at(code, "divide", 1, STIL_TRAP_DIVIDE_BY_ZERO, 4, "division by zero");
        assert_traps_at(code, "divide", 2, 300, 5, "trap 300");
        assert_gives(code, "divide", 7, 2);
        assert_traps_at(code, "deep", -1, STIL_TRAP_STACK_OVERFLOW,
                        engine == STIL_ENGINE_INTERPRETER ? 8 : 7, "stack overflow");
        assert_gives(code, "deep", 10000, 0);
        on_small_stack(overflow_the_stack, code);
        stil_code_release(code);
    }
}

static stil_trap_code first_trap;

static void *call_first(void *code)
{
    first_trap = try_call(code, "give", 0).trap.code;
    return NULL;
}

/* The copy that it passes takes more of the thread's stack than the margin leaves. */
TEST(a_large_frame_is_checked_on_the_first_call_of_a_thread)
{
    enum { NUM_WORDS = 20000 };
    static char more_words[5 * NUM_WORDS + 1], text[3 * sizeof more_words];
    for (size_t i = 0; i < NUM_WORDS; i++)
        memcpy(more_words + 5 * i, ", i64", sizeof ", i64");
    snprintf(
        text, sizeof text,
        "stil 1 base\nglobal @all: tuple<i64%s>\n"
        "func @take(%%copy: tuple<i64%s>) -> i64 [inline=never] {\n"
        "  %%last = element %%copy, 19999; return %%last }\n"
        "func @give(%%n: i64) -> i64 { %%copy = get @all; %%r = call @take(%%copy); return %%r }\n",
        more_words, more_words);
    stil_code *code = compile_text(text, (stil_engine_options){.engine = STIL_ENGINE_NATIVE});
    assert_gives(code, "give", 0, 0);
    on_small_stack(call_first, code);
    assert_int_equal(first_trap, STIL_TRAP_STACK_OVERFLOW);
    stil_code_release(code);
}

static void *stop_soon(void *code)
{
    usleep(20000);
    stil_set_stopped(code, true);
    return NULL;
}

TEST(a_budget_or_another_thread_stops_a_loop)
{
    EACH_ENGINE(engine)
    {
        stil_code *code = compile_text(trapping, (stil_engine_options){engine, .max_laps = 5000});
        assert_gives(code, "spin", 4999, 4999);
        assert_traps_at(code, "spin", 5000, STIL_TRAP_STEP_LIMIT, 10, "the step limit was reached");
        assert_traps_at(code, "deep", 6000, STIL_TRAP_STEP_LIMIT, 7, "the step limit was reached");
        stil_code_release(code);

        code = compile_text(trapping, (stil_engine_options){engine, .flags = STIL_STOPPABLE});
        pthread_t other;
        pthread_create(&other, NULL, stop_soon, code);
        assert_traps_at(code, "spin", -1, STIL_TRAP_STEP_LIMIT, 10, "stopped by the host");
        pthread_join(other, NULL);
        stil_set_stopped(code, false);
        assert_gives(code, "spin", 3000, 3000);
        stil_code_release(code);
    }
}

static void jump_back(const stil_trap_info *trap, void *back)
{
    longjmp(*(jmp_buf *)back, (int)trap->position.line);
}

TEST(outside_a_guard_the_hook_is_called)
{
    static jmp_buf back;
    static stil_engine engine;
    for (engine = 0; engine <= STIL_ENGINE_CC; engine++) {
        stil_code *code = compile_text(
            trapping, (stil_engine_options){engine, .on_trap = jump_back, .user = &back});
        if (setjmp(back) != 4)
            fail_msg("%d", (int)((int_func)stil_code_func(code, "divide"))(1));
        assert_gives(code, "divide", 7, 2);
        stil_code_release(code);
    }
}

TEST(the_interpreter_checks_accesses)
{
    stil_code *code = compile_text(
        "stil 1 base\nfunc @f(%i: i64) -> i64 { %a = stack_slot<16, 8>; %b = stack_slot<16, 8>\n"
        "%at = add_ptr %a, %i; %x = load_i64 %at; return %x }\n"
        "func @g(%i: i64) -> i64 { %at = i64_to_ptr %i; %x = load_i64 %at; return %x }",
        (stil_engine_options){.engine = STIL_ENGINE_INTERPRETER});
    assert_gives(code, "f", 8, 0);
    for (int64_t offset = 9; offset < 64; offset++)
        assert_int_equal(try_call(code, "f", offset).trap.code, STIL_TRAP_BAD_ACCESS);
    assert_gives(code, "g", (int64_t)(uintptr_t) & (int64_t){77}, 77);
    assert_int_equal(try_call(code, "g", 8).trap.code, STIL_TRAP_BAD_ACCESS);
    stil_code_release(code);
}

/* ---- Threads and memory ---- */

static atomic_int num_wrong;

static void *call_and_trap(void *code)
{
    for (int64_t i = 0; i < 300; i++) {
        const int_call good = try_call(code, "spin", i), bad = try_call(code, "divide", i % 2);
        num_wrong += good.number != i || bad.trap.position.line != 3 + i % 2;
    }
    return NULL;
}

static void *make_closures(void *code)
{
    num_wrong += try_call(code, "churn", 200000).number != 200000;
    return NULL;
}

static void on_four_threads(void *(*body)(void *), stil_code *code)
{
    pthread_t threads[4];
    for (size_t i = 0; i < LENGTH(threads); i++)
        pthread_create(&threads[i], NULL, body, code);
    for (size_t i = 0; i < LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(num_wrong, 0);
    stil_code_release(code);
}

TEST(threads_call_at_once)
{
    static char closures[4000];
    FILE *file = fopen("tests/targets/borders/counters.stil", "r");
    assert_true(fread(closures, 1, sizeof closures - 1, file) > 0);
    fclose(file);
    EACH_ENGINE(engine)
    {
        on_four_threads(call_and_trap,
                        compile_text(trapping, (stil_engine_options){.engine = engine}));
        if (engine != STIL_ENGINE_INTERPRETER)
            on_four_threads(make_closures,
                            compile_text(closures, (stil_engine_options){.engine = engine}));
    }
}

/* Of address space, which shows leaked mappings too. */
static long kilobytes_in_use(void)
{
    char line[100] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return strtol(line, NULL, 10) * (getpagesize() / 1024);
}

/* A sanitizer holds freed memory back, and finds leaks by itself. */
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
enum { MOST_GROWTH = 1 << 30, SHARE = 100 };
#else
enum { MOST_GROWTH = 1024, SHARE = 1 };
#endif

/* What is in use under an emulator is mostly its own. */
static void assert_steady_since(long before)
{
    if (!getenv("STIL_TEST_EMULATED"))
        assert_in_range(labs(kilobytes_in_use() - before), 0, MOST_GROWTH);
}

TEST(memory_stays_steady)
{
    EACH_ENGINE(engine)
    {
        stil_code *code = compile_text(trapping, (stil_engine_options){.engine = engine});
        long before = 0;
        for (int i = 0; i < 100000 / SHARE; i++) {
            before = i == 100 ? kilobytes_in_use() : before;
            assert_int_equal(
                try_call(code, i % 50 ? "divide" : "wide", i % 50 ? 0 : 3).trap.position.line, 3);
        }
        assert_steady_since(before);
        stil_code_release(code);

        const uint64_t rounds = engine == STIL_ENGINE_CC ? seeds_to_try(5) : 1000 / SHARE;
        for (uint64_t i = 0; i < rounds; i++) {
            before = i == 2 ? kilobytes_in_use() : before;
            code =
                compile_text(trapping, (stil_engine_options){engine, STIL_NAMES_FOR_GDB,
                                                             .cc = (const char *[]){"cc", NULL}});
            assert_int_equal(try_call(code, "wide", 2).trap.code, STIL_TRAP_DIVIDE_BY_ZERO);
            stil_code_release(code);
        }
        assert_steady_since(before);
    }
}

TEST(no_page_is_writable_and_executable)
{
    stil_code *code = compile_text(trapping, (stil_engine_options){0});
    FILE *file = fopen("/proc/self/maps", "r");
    for (char line[5000]; fgets(line, sizeof line, file);)
        assert_null(strstr(line, " rwx"));
    fclose(file);
    stil_code_release(code);
}

/* ---- Refusals ---- */

static void assert_refused(const char *text, stil_engine_options options, const char *words)
{
    stil_module *m = read_with(NULL, text);
    assert_null(stil_compile(m, &options));
    assert_error(m, words);
}

TEST(what_cannot_be_compiled_is_a_diagnostic)
{
    static const char calling[] =
        "stil 1 base\nimport func @free(ptr)\nfunc @f() {\ncall @free(null) }";
    EACH_ENGINE(engine)
    assert_refused(calling, (stil_engine_options){.engine = engine},
                   "the host does not supply the import @free");
    assert_refused(calling,
                   (stil_engine_options){.imports = &(stil_import){"free", .data = &num_wrong}, 1},
                   "needs its field `func`");
    assert_refused("stil 1 base ptr32\nfunc @f() { }", (stil_engine_options){0},
                   "pointers of 32 bits");
    assert_refused(trapping, (stil_engine_options){.cpu = "8086"},
                   "there is no processor called '8086'");
    assert_refused(trapping, (stil_engine_options){.flags = 1 << 9}, "does not know the flags");
    assert_refused(trapping, (stil_engine_options){.reserved = {1}}, "reserved");
    assert_refused(
        trapping,
        (stil_engine_options){STIL_ENGINE_CC, .cc = (const char *[]){"no; such $(compiler)", NULL}},
        getenv("STIL_TEST_EMULATED") /* which loses the reason on the way from the child */
            ? "the C compiler 'no; such $(compiler)'"
            : "cannot run the C compiler 'no; such $(compiler)': No such file");
    assert_refused(trapping,
                   (stil_engine_options){STIL_ENGINE_CC,
                                         .cc = (const char *[]){"cc", "--no-such-option", NULL}},
                   "--no-such-option");
    assert_null(stil_compile(NULL, NULL));
    assert_null(stil_code_func(NULL, "f"));
}

RUN_TESTS(CASE(the_host_and_the_code_share_functions_and_memory),
          CASE(what_cannot_be_read_is_called), CASE(a_trap_has_its_place_and_the_code_runs_again),
          CASE(a_large_frame_is_checked_on_the_first_call_of_a_thread),
          CASE(a_budget_or_another_thread_stops_a_loop), CASE(outside_a_guard_the_hook_is_called),
          CASE(the_interpreter_checks_accesses), CASE(threads_call_at_once),
          CASE(memory_stays_steady), CASE(no_page_is_writable_and_executable),
          CASE(what_cannot_be_compiled_is_a_diagnostic))
