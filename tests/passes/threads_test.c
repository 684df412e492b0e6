/* Output is the same on any number of threads, whether or not the pipeline is watched. */
#include <pthread.h>
#include <time.h>

#include <stil/backend.h>
#include <stil/wasm.h>

#include "tests/support/programs.h"

enum { MOST_THREADS = 8, PROGRAMS = 20, LONGEST_PIPELINE = 8 };

typedef struct {
    char *bytes;
    size_t length;
} blob;

static bool are_equal(blob a, blob b)
{
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static stil_func *add_random_program(stil_module *m, uint64_t seed)
{
    random_program *p = malloc(sizeof *p);
    char suffix[24];
    snprintf(suffix, sizeof suffix, "_%llu", (unsigned long long)seed);
    generate_program(p, seed, seed % 2);
    stil_func *entry =
        add_program(m, p, STIL_DEFAULT_UNWRITTEN | (seed % 3 ? 0 : STIL_KEEP_LOCALS), suffix);
    free(p);
    return entry;
}

static blob many_programs(uint64_t seed, bool as_wasm)
{
    stil_module *m = new_program_module();
    for (uint64_t i = 0; i < PROGRAMS; i++)
        add_random_program(m, seed * PROGRAMS + i);
    blob made = {0};
    FILE *file = open_memstream(&made.bytes, &made.length);
    assert_true(as_wasm ? stil_print_wasm(file, m, 0) : stil_print(file, m, 0));
    fclose(file);
    stil_module_release(m);
    return made;
}

/* With no passes, it optimises. */
typedef struct {
    blob input;
    const stil_pass *passes[LONGEST_PIPELINE];
    size_t num_passes;
} compilation;

static stil_module *read_on(unsigned threads, blob input)
{
    const stil_module_options options = {.threads = threads};
    if (input.bytes[0] == '\0')
        return stil_read_wasm("in", input.bytes, input.length, 0, &options);
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    stil_module *m = stil_read_text(registry, "in", input.bytes, input.length, &options);
    stil_registry_release(registry);
    return m;
}

/* The diagnostics if there are any, and otherwise the text and the binary. */
static blob compile(const compilation *c, unsigned threads, const stil_pipeline_options *watching)
{
    stil_module *m = read_on(threads, c->input);
    blob made = {0};
    FILE *file = open_memstream(&made.bytes, &made.length);
    if (c->num_passes ? stil_run_passes(m, c->passes, c->num_passes, watching)
                      : stil_optimize(m, watching)) {
        stil_print(file, m, STIL_PRINT_POSITIONS);
        stil_print_wasm(file, m, 0);
    }
    stil_print_diagnostics(file, m, 0);
    fclose(file);
    stil_module_release(m);
    return made;
}

static void ask_about_effects(const stil_pass_report *report, void *unused)
{
    (void)unused;
    stil_effects_of(stil_first_func(report->module));
}

/* The caller frees what they all give, which ends at the first zero byte of any binary. */
static char *assert_always_alike(const compilation *c)
{
    static const stil_pipeline_options ways[] = {
        {0}, {.observe = ask_about_effects}, {.verify_each = true}};
    static const unsigned counts[] = {1, 2, MOST_THREADS};
    const blob expected = compile(c, 1, NULL);
    for (size_t i = 1; i < LENGTH(ways) * LENGTH(counts); i++) {
        blob found = compile(c, counts[i % LENGTH(counts)], &ways[i / LENGTH(counts)]);
        if (!are_equal(found, expected))
            fail_msg("%u threads, watched in way %zu: expected\n%.2000s\nfound\n%.2000s",
                     counts[i % LENGTH(counts)], i / LENGTH(counts), expected.bytes, found.bytes);
        free(found.bytes);
    }
    return expected.bytes;
}

static void assert_compiles_alike(const compilation *c)
{
    char *text = assert_always_alike(c);
    assert_memory_equal(text, "stil 1 ", 7);
    free(text);
}

TEST(optimising_text_and_binaries)
{
    for (uint64_t seed = 0; seed < seeds_to_try(4); seed++) {
        const compilation c = {.input = many_programs(seed, seed % 2)};
        assert_compiles_alike(&c);
        free(c.input.bytes);
    }
}

TEST(stock_passes_in_any_order)
{
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    uint32_t num_stock = 0;
    while (stil_registry_pass(registry, num_stock))
        num_stock++;
    for (uint64_t seed = 0, dice = 0; seed < seeds_to_try(6); seed++) {
        compilation c = {.input = many_programs(seed, seed % 2)};
        while (c.num_passes < LONGEST_PIPELINE)
            c.passes[c.num_passes++] = stil_registry_pass(registry, roll(&dice, num_stock));
        assert_compiles_alike(&c);
        free(c.input.bytes);
    }
    stil_registry_release(registry);
}

TEST(a_binary_that_is_damaged_in_several_places)
{
    unsigned refused = 0;
    for (uint64_t seed = 0, dice = 0; seed < seeds_to_try(12); seed++) {
        const compilation c = {.input = many_programs(seed, true)};
        /* The second quarter lies within the code section. */
        const uint32_t quarter = (uint32_t)c.input.length / 4;
        for (int i = 0; i < 6; i++)
            c.input.bytes[quarter + roll(&dice, quarter)] = (char)roll(&dice, 256);
        char *text = assert_always_alike(&c);
        refused += strstr(text, "at byte 0x") != NULL;
        free(text);
        free(c.input.bytes);
    }
    assert_true(refused > 6);
}

/* ---- A user's passes ---- */

#define EACH_ASSIGN(a, f)                                                         \
    for (stil_block *b_ = stil_first_block(f); b_; b_ = stil_following_block(b_)) \
        for (stil_assign *a = stil_first_assign(b_); a; a = stil_next_assign(a))

/* Edits, makes types, asks about other functions, and drops analyses as it goes. */
static bool mark_calls(stil_func *f, void *unused)
{
    (void)unused;
    stil_builder *cursor = stil_new_cursor(f);
    EACH_ASSIGN (a, f) {
        if (stil_rhs_kind_of(a) != STIL_RHS_CALL)
            continue;
        stil_cursor_before(cursor, a);
        stil_var *parts[] = {stil_i32(cursor, (int32_t)stil_effects_of(a)), stil_operand(a, 0),
                             stil_f32(cursor, 1), stil_bool(cursor, true)};
        stil_var *tuple = stil_cons(cursor, NULL, parts, 2 + stil_id(a) % 3);
        stil_set_operand(a, 0, stil_element(cursor, tuple, 1));
        stil_annotate(a, "marked", "yes");
        stil_invalidate(f, STIL_CODE_ANALYSES);
    }
    return true;
}

/* Fails in each function that has the operator. */
static bool forbid_op(stil_func *f, void *name)
{
    const int opcode = stil_find_op(base_il(), name);
    EACH_ASSIGN (a, f) {
        if (stil_rhs_kind_of(a) == STIL_RHS_OP && stil_opcode(a) == opcode) {
            stil_error(a, (stil_pos){0}, "%s is forbidden", (const char *)name);
            stil_note(a, stil_position(f), "in this function");
        }
    }
    return false;
}

static const stil_pass marking = {.name = "mark", .run_func = mark_calls, .concurrent = true},
                       no_division = {"no-div", .run_func = forbid_op, .user = "div_i64",
                                      .concurrent = true},
                       no_loads = {"no-loads", .run_func = forbid_op, .user = "load_i64",
                                   .concurrent = true};

TEST(a_concurrent_pass_of_a_user)
{
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    const stil_pass *dce = stil_find_pass(registry, "dce");
    const compilation c = {
        many_programs(1, false), {&marking, stil_find_pass(registry, "gvn"), &marking, dce}, 4};
    char *text = assert_always_alike(&c);
    assert_non_null(strstr(text, "[marked=yes]"));
    free(text);
    free(c.input.bytes);
    stil_registry_release(registry);
}

TEST(only_the_first_pass_that_fails_has_its_say)
{
    const compilation c = {many_programs(2, false), {&marking, &no_division, &no_loads}, 3};
    char *text = assert_always_alike(&c);
    const char *first = strstr(text, "div_i64 is forbidden");
    assert_true(first && strstr(first + 1, "div_i64 is forbidden"));
    assert_null(strstr(text, "load_i64 is forbidden"));
    free(text);
    free(c.input.bytes);
}

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t all_came;
    unsigned count;
    struct timespec deadline; /* only so that a failure does not hang */
} meeting;

static bool wait_for_the_others(stil_func *f, void *user)
{
    meeting *place = user;
    pthread_mutex_lock(&place->lock);
    place->count++;
    pthread_cond_broadcast(&place->all_came);
    while (place->count < MOST_THREADS && stil_ok(stil_module_of(f)))
        if (pthread_cond_timedwait(&place->all_came, &place->lock, &place->deadline) != 0)
            stil_error(f, (stil_pos){0}, "too few threads came");
    pthread_mutex_unlock(&place->lock);
    return false;
}

TEST(so_many_threads_are_at_work_at_once)
{
    meeting place = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, {time(NULL) + 100, 0}};
    const stil_pass *pass =
        &(stil_pass){"meet", .run_func = wait_for_the_others, .user = &place, .concurrent = true};
    const blob input = many_programs(0, false);
    stil_module *m = read_on(MOST_THREADS, input);
    assert_true(stil_run_passes(m, &pass, 1, NULL));
    assert_int_equal(place.count, PROGRAMS * NUM_FUNCS);
    stil_module_release(m);
    free(input.bytes);
}

/* ---- The host's own threads ---- */

typedef struct {
    uint64_t seed;
    stil_module *shared;
    blob made;
} task;

/* Each task makes the same, whether they take turns or run at once. */
static void assert_tasks_are_independent(void *(*perform)(void *))
{
    task alone[MOST_THREADS], together[MOST_THREADS];
    pthread_t threads[MOST_THREADS];
    stil_module *modules[] = {new_program_module(), new_program_module()};
    for (unsigned i = 0; i < MOST_THREADS; i++) {
        together[i] = (task){.seed = i, .shared = modules[0]};
        assert_int_equal(pthread_create(&threads[i], NULL, perform, &together[i]), 0);
    }
    for (unsigned i = 0; i < MOST_THREADS; i++)
        pthread_join(threads[i], NULL);
    for (unsigned i = 0; i < MOST_THREADS; i++) {
        alone[i] = (task){.seed = i, .shared = modules[1]};
        perform(&alone[i]);
        assert_true(alone[i].made.length > 1000 && are_equal(alone[i].made, together[i].made));
        free(alone[i].made.bytes);
        free(together[i].made.bytes);
    }
    for (size_t i = 0; i < LENGTH(modules); i++) {
        assert_verifies(modules[i]);
        stil_module_release(modules[i]);
    }
}

static void *compile_own_module(void *argument)
{
    task *t = argument;
    const blob input = many_programs(t->seed, false);
    stil_module *m = read_on(2, input);
    FILE *file = open_memstream(&t->made.bytes, &t->made.length);
    stil_optimize(m, NULL);
    stil_print_c(file, m, 0);
    stil_print_llvm(file, m, 0);
    stil_print_wasm(file, m, 0);
    stil_program_release(stil_new_program(m));
    fclose(file);
    stil_module_release(m);
    free(input.bytes);
    return NULL;
}

TEST(host_threads_with_a_module_each)
{
    assert_tasks_are_independent(compile_own_module);
}

static void *add_to_shared_module(void *argument)
{
    task *t = argument;
    FILE *file = open_memstream(&t->made.bytes, &t->made.length);
    for (uint64_t i = 0; i < PROGRAMS; i++) {
        stil_func *entry = add_random_program(t->shared, t->seed * PROGRAMS + i);
        stil_verify(entry);
        fprintf(file, "%zu\n", stil_num_uses(stil_param(entry, 0)));
        stil_invalidate(entry, STIL_ALL_ANALYSES);
        stil_print(file, entry, STIL_PRINT_EDGES);
    }
    fclose(file);
    return NULL;
}

TEST(host_threads_that_add_functions_to_one_module)
{
    assert_tasks_are_independent(add_to_shared_module);
}

RUN_TESTS(CASE(optimising_text_and_binaries), CASE(stock_passes_in_any_order),
          CASE(a_binary_that_is_damaged_in_several_places), CASE(a_concurrent_pass_of_a_user),
          CASE(only_the_first_pass_that_fails_has_its_say),
          CASE(so_many_threads_are_at_work_at_once), CASE(host_threads_with_a_module_each),
          CASE(host_threads_that_add_functions_to_one_module))
