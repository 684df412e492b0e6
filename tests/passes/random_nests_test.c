/* Random loop nests keep their results, their traps and what they write, whatever reshapes them. */
#include <inttypes.h>

#include "tests/support/compiled.h"
#include "tests/support/native/engines.h"
#include "tests/support/random/nests.h"

static const int64_t args[][3] = {
    {4, 3, 31}, {0, 0, 0}, {3, 1, 8}, {-2, 6, INT64_MAX - 3}, {INT32_MAX, 7, -9}};

typedef struct {
    int64_t results[LENGTH(args)], sums[LENGTH(args)], traps[LENGTH(args)];
} outcome;

static outcome observe(stil_module *m)
{
    assert_verifies(m);
    stil_program *program = stil_new_program(m);
    stil_context *context =
        stil_new_context(program, &(stil_context_options){.max_steps = 10000000});
    outcome seen = {{0}, {0}, {0}};
    for (size_t i = 0; i < LENGTH(args); i++) {
        const stil_value values[] = {{args[i][0]}, {args[i][1]}, {args[i][2]}};
        stil_value result = {0}, sum = {0};
        if (stil_run(context, stil_find_func(m, "run0"), values, 3, &result) == STIL_TRAPPED) {
            const stil_trap_report *trap = stil_last_trap(context);
            /* Only check_bounds may find an access bad, and it has no more to say. */
            if (strstr(trap->message, "0x") || trap->code == STIL_TRAP_STEP_LIMIT)
                seen.traps[i] = -1;
            seen.traps[i] |= trap->code;
        }
        assert_int_equal(stil_run(context, stil_find_func(m, "sum0"), values, 3, &sum),
                         STIL_RETURNED);
        seen.results[i] = result.i64;
        seen.sums[i] = sum.i64;
    }
    stil_context_release(context);
    stil_program_release(program);
    return seen;
}

typedef struct {
    uint64_t seed;
    char *text;
    outcome expected;
} sample;

/* Some keep their locals, and some have been cleaned up, which brings equal addresses together. */
static sample take_sample(uint64_t seed)
{
    last_seed = seed;
    stil_module *m = random_nests(seed, 1);
    const outcome expected = observe(m);
    for (size_t i = 0; i < LENGTH(args); i++)
        if (expected.traps[i] < 0)
            fail_msg("the program of seed %" PRIu64 " is at fault", seed);
    if (seed % 8 > 3)
        stil_clean_up(m, NULL);
    else if (seed % 8 > 0)
        run_pass(m, "enter-ssa");
    const sample made = {seed, stil_to_string(m, 0), expected};
    stil_module_release(m);
    return made;
}

/* With STIL_TEST_KEEP, a failure leaves both texts in the scratch folder. */
static void assert_still_does(stil_module *m, const sample *s, const char *what)
{
    const outcome seen = stil_verify(m) ? observe(m) : (outcome){.traps = {-2}};
    if (memcmp(&seen, &s->expected, sizeof seen) == 0)
        return;
    stil_print_diagnostics(stderr, m, 0);
    write_scratch_text("before.stil", s->text);
    write_scratch_text("after.stil", stil_to_string(m, 0));
    fail_msg("seed %" PRIu64 " differs after %s, in %s", s->seed, what, scratch_path(""));
}

/* ---- Passes ---- */

static const char *const pass_names[] = {
    "promote-slots",   "forward-stores", "dead-stores",  "hoist-loads",
    "keep-in-vars",    "rotate",         "unroll",       "unswitch",
    "reduce-strength", "tail-calls",     "prune-checks", "thread-jumps",
    "selects",         "divide",         "licm",         "dce"};

static void count_change(const stil_pass_report *report, void *count)
{
    *(uint64_t *)count += report->changed;
}

TEST(each_pass_alone_and_all_together)
{
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    const stil_pass *passes[LENGTH(pass_names)];
    uint64_t changes[LENGTH(pass_names)] = {0};
    for (size_t i = 0; i < LENGTH(passes); i++)
        passes[i] = stil_find_pass(registry, pass_names[i]);
    const uint64_t count = seeds_to_try(250);
    for (uint64_t seed = first_seed(); seed < first_seed() + count; seed++) {
        const sample s = take_sample(seed);
        stil_module *m = NULL;
        for (size_t i = 0; i < LENGTH(passes); i++) {
            const uint64_t before = changes[i];
            m = m ? m : read_with(NULL, s.text);
            stil_run_passes(m, &passes[i], 1,
                            &(stil_pipeline_options){.observe = count_change, .user = &changes[i]});
            if (changes[i] == before && stil_verify(m))
                continue;
            assert_still_does(m, &s, pass_names[i]);
            stil_module_release(m);
            m = NULL;
        }
        m = m ? m : read_with(NULL, s.text);
        const stil_pass *mixed[8];
        uint64_t dice = seed;
        for (size_t i = 0; i < LENGTH(mixed); i++)
            mixed[i] = passes[roll(&dice, LENGTH(passes))];
        stil_run_passes(m, mixed, LENGTH(mixed), &(stil_pipeline_options){.verify_each = true});
        assert_still_does(m, &s, "a random pipeline");
        stil_module_release(m);

        m = read_with(NULL, s.text);
        stil_optimize(m, &(stil_pipeline_options){.verify_each = seed % 2});
        assert_still_does(m, &s, "-O");
        assert_engine_agrees(m, args, LENGTH(args), (stil_engine_options){0}, seed % 4 ? 0 : 4);
        stil_module_release(m);
        free(s.text);
    }
    for (size_t i = 0; i < LENGTH(passes); i++) {
        print_message("# %s changed %" PRIu64 " of %" PRIu64 "\n", pass_names[i], changes[i],
                      count);
        assert_true(changes[i] * 50 > count);
    }
    stil_registry_release(registry);
}

/* The compilers are told the claims too. */
TEST(compilers_agree)
{
    for (uint64_t batch = 0; 10 * batch < seeds_to_try(1); batch++) {
        stil_module *m = random_nests(first_seed() + 40 * batch, 40);
        (batch % 2 ? stil_clean_up : stil_optimize)(m, NULL);
        assert_compiles_alike(m, args, LENGTH(args), GCC_OPTIMIZING | CLANG_C | LLVM_19);
        stil_module_release(m);
    }
}

/* ---- The kit ---- */

static stil_stmt *split(stil_stmt *loop, uint64_t dice, const char **why)
{
    return stil_split_loop(loop, 1 + roll(&dice, 4), why);
}

static stil_stmt *tile(stil_stmt *loop, uint64_t dice, const char **why)
{
    size_t sizes[3];
    for (size_t i = 0; i < LENGTH(sizes); i++)
        sizes[i] = 1 + roll(&dice, 3);
    stil_stmt *made = NULL;
    for (size_t depth = LENGTH(sizes); depth > 0 && !made; depth--)
        made = stil_tile_loops(loop, sizes, depth, why);
    return made;
}

static stil_stmt *interchange(stil_stmt *loop, uint64_t dice, const char **why)
{
    (void)dice;
    return stil_interchange_loops(loop, why);
}

static stil_stmt *fuse(stil_stmt *loop, uint64_t dice, const char **why)
{
    (void)dice;
    stil_stmt *next = stil_next_sibling(loop);
    while (next && stil_stmt_kind_of(next) != STIL_STMT_WHILE)
        next = stil_next_sibling(next);
    return stil_fuse_loops(loop, next ? next : loop, why);
}

/* A body is run twice in each round of a split loop, as a user's pass would have it. */
static stil_stmt *double_body(stil_stmt *loop, uint64_t dice, const char **why)
{
    (void)dice;
    stil_stmt *first = stil_split_loop(loop, 2, why);
    if (!first)
        return NULL;
    stil_stmt *body = stil_last_child(first);
    stil_block *head = stil_entry_block(first), *end = stil_entry_block(stil_last_child(body));
    stil_builder *cursor = stil_new_cursor(stil_func_of(loop));
    stil_cursor_at_end(cursor, end);
    for (stil_assign *phi = stil_first_phi(head); phi; phi = stil_next_assign(phi)) {
        stil_var *next = stil_copy(cursor, stil_phi_operand(phi, end));
        stil_set_phi_operand(phi, end, next);
        stil_map_var(cursor, stil_result(phi, 0), next);
    }
    stil_clone_stmt(cursor, body);
    return first;
}

/* The loop of that number in tree order, or NULL. */
static stil_stmt *loop_numbered(stil_module *m, unsigned number)
{
    stil_func *f =
        stil_find_func(m, "kernel0") ? stil_find_func(m, "kernel0") : stil_find_func(m, "run0");
    for (stil_walk w = stil_walk_from(stil_body(f)); w.stmt; stil_walk_next(&w))
        if (!w.leaving && stil_stmt_kind_of(w.stmt) == STIL_STMT_WHILE && number-- == 0)
            return w.stmt;
    return NULL;
}

TEST(the_kit_keeps_the_meaning_or_says_why_not)
{
    static const struct {
        const char *name;
        stil_stmt *(*call)(stil_stmt *loop, uint64_t dice, const char **why);
    } tools[] = {{"split", split},
                 {"tile", tile},
                 {"interchange", interchange},
                 {"fuse", fuse},
                 {"clone", double_body}};
    uint64_t changes[LENGTH(tools)] = {0};
    const uint64_t count = seeds_to_try(250);
    for (uint64_t seed = first_seed(); seed < first_seed() + count; seed++) {
        const sample s = take_sample(seed);
        uint64_t dice = seed;
        for (size_t i = 0; i < LENGTH(tools); i++) {
            stil_module *m = read_with(NULL, s.text);
            bool changed = false;
            unsigned num_loops = 0;
            while (loop_numbered(m, num_loops))
                num_loops++;
            while (num_loops-- > 0) {
                const char *why = "";
                stil_stmt *loop = loop_numbered(m, num_loops);
                const bool is_done = loop && roll(&dice, 4) && tools[i].call(loop, dice, &why);
                assert_true(is_done == !why);
                changed |= is_done;
            }
            changes[i] += changed;
            if (changed && seed % 2)
                stil_optimize(m, NULL);
            if (changed || !stil_verify(m))
                assert_still_does(m, &s, tools[i].name);
            stil_module_release(m);
        }
        free(s.text);
    }
    for (size_t i = 0; i < LENGTH(tools); i++) {
        print_message("# %s changed %" PRIu64 " of %" PRIu64 "\n", tools[i].name, changes[i],
                      count);
        assert_true(changes[i] * 100 > count);
    }
}

RUN_TESTS(SEEDED_CASE(each_pass_alone_and_all_together),
          CASE(the_kit_keeps_the_meaning_or_says_why_not), CASE(compilers_agree))
