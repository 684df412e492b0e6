/* Vectors of any number of lanes mean on every target what they mean to the interpreter. */
#include <inttypes.h>

#include "tests/support/compiled.h"
#include "tests/support/native/engines.h"
#include "tests/support/random/vectors.h"

static const int64_t args[][3] = {{0, 0, 0}, {8, 1, 1}, {404, 0, 6}, {731, 1, -1}};

TEST(native_code_agrees_on_each_processor)
{
    for (uint64_t seed = first_seed(); seed < first_seed() + seeds_to_try(150); seed++) {
        stil_module *m = random_vector_programs(last_seed = seed, 1);
        if (seed % 2 == 0)
            stil_optimize(m, &(stil_pipeline_options){.verify_each = true});
        for (const char *const *cpu = usable_cpus(); *cpu; cpu++)
            assert_engine_agrees(m, args, LENGTH(args), (stil_engine_options){.cpu = *cpu},
                                 seed % 5 ? 0 : 4);
        stil_module_release(m);
    }
}

static int64_t result_of(stil_module *m, const int64_t *triple)
{
    return run_ints(stil_find_func(m, "run0"), triple, 3);
}

TEST(the_optimiser_keeps_their_meaning)
{
    for (uint64_t seed = first_seed(); seed < first_seed() + seeds_to_try(150); seed++) {
        stil_module *m = random_vector_programs(last_seed = seed, 1);
        const int64_t *triple = args[seed % LENGTH(args)], expected = result_of(m, triple);
        stil_optimize(m, NULL);
        assert_round_trip(m);
        assert_int_equal(result_of(m, triple), expected);
        stil_module_release(m);
    }
}

TEST(compilers_agree)
{
    enum { BATCH = 12 };
    for (uint64_t batch = 0; batch < seeds_to_try(1); batch++) {
        stil_module *m = random_vector_programs(last_seed = first_seed() + BATCH * batch, BATCH);
        stil_annotate(m, "vectors", batch % 3 == 1 ? "avx2" : NULL);
        if (batch % 2)
            stil_optimize(m, NULL);
        assert_compiles_alike(m, args, LENGTH(args), (EVERY_COMPILER & ~ENGINES) | NODE);
        stil_module_release(m);
    }
}

RUN_TESTS(SEEDED_CASE(native_code_agrees_on_each_processor),
          SEEDED_CASE(the_optimiser_keeps_their_meaning), SEEDED_CASE(compilers_agree))
