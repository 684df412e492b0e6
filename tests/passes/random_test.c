/* Random programs behave the same, traps included, after any passes. */
#include "tests/support/programs.h"

static stil_registry *registry;

static void note_change(const stil_pass_report *report, void *before)
{
    /* A pass must own up to a change, or stale analyses would be kept. */
    char *text = stil_to_string(report->module, 0), **previous = before;
    if (!report->changed && strcmp(text, *previous) != 0)
        fail_msg("%s changed the module, and said that it did not", report->pass->name);
    free(*previous);
    *previous = text;
}

/* With no passes, runs those of -O. */
static stil_module *try_passes(uint64_t seed, const stil_pass *const *passes, size_t count)
{
    static random_program p;
    generate_program(&p, seed, seed % 2);
    stil_module *m = build_program(&p, STIL_DEFAULT_UNWRITTEN | (seed % 3 ? 0 : STIL_KEEP_LOCALS));
    char *text = stil_to_string(m, 0);
    stil_pipeline_options options = {.verify_each = true, .observe = note_change, .user = &text};
    if (count)
        stil_run_passes(m, passes, count, &options);
    else
        stil_optimize(m, &options);
    free(text);
    assert_behaves_as(m, &p, seed);
    return m;
}

static size_t num_passes(void)
{
    if (!registry)
        stil_register_stock(registry = stil_new_registry());
    size_t count = 0;
    while (stil_registry_pass(registry, count))
        count++;
    return count;
}

TEST(the_standard_pipeline)
{
    for (uint64_t seed = 0; seed < seeds_to_try(1500); seed++) {
        stil_module *m = try_passes(seed, NULL, 0);
        assert_no_redundant_phi(stil_find_func(m, "main"));
        if (seed % 8 == 0)
            assert_round_trip(m);
        stil_module_release(m);
    }
}

/* No var but a parameter or a literal is used outside its block. */
static void assert_vars_stay_home(stil_func *f)
{
    for (stil_block *b = stil_first_block(f); b; b = stil_following_block(b))
        for (stil_assign *a = stil_first_assign(b); a; a = stil_next_assign(a))
            assert_false(stil_is_live_out(stil_result(a, 0), b));
}

TEST(each_pass_alone)
{
    for (size_t i = 0; i < num_passes(); i++) {
        const stil_pass *pass = stil_registry_pass(registry, i);
        for (uint64_t seed = 0; seed < seeds_to_try(600); seed++) {
            stil_module *m = try_passes(seed, &pass, 1);
            stil_func *f = stil_find_func(m, "main");
            if (strcmp(pass->name, "enter-ssa") == 0)
                assert_null(stil_first_local(f));
            if (strcmp(pass->name, "leave-ssa") == 0 || strcmp(pass->name, "ssaify") == 0)
                assert_int_equal(count_phis(f), 0);
            if (strcmp(pass->name, "leave-ssa") == 0)
                assert_vars_stay_home(f);
            stil_module_release(m);
        }
    }
}

TEST(random_pipelines)
{
    for (uint64_t seed = 0; seed < seeds_to_try(2500); seed++) {
        const stil_pass *passes[10];
        uint64_t dice = seed;
        size_t count = 2 + roll(&dice, LENGTH(passes) - 1);
        for (size_t i = 0; i < count; i++) {
            uint32_t choice = roll(&dice, (uint32_t)num_passes());
            passes[i] = stil_registry_pass(registry, choice);
        }
        stil_module_release(try_passes(seed, passes, count));
    }
}

RUN_TESTS(CASE(the_standard_pipeline), CASE(each_pass_alone), CASE(random_pipelines))
