/* Random loops keep their results when they are vectorised: at every length, however their arrays
 * overlap, and with no byte to spare at either end. */
#include <inttypes.h>
#include <sys/mman.h>

#include "tests/support/compiled.h"
#include "tests/support/native/engines.h"
#include "tests/support/random/vectors.h"

enum { PAGE = 4096, ROOM = 4 * PAGE, LONGEST = 70, APART = 1 << 20 };

/* Between two pages that cannot be read. */
static char *new_room(void)
{
    char *pages = mmap(NULL, ROOM + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages + PAGE, ROOM, PROT_READ | PROT_WRITE), 0);
    return pages + PAGE;
}

typedef struct {
    stil_c_func kernel;
    char *arrays[NUM_KERNEL_ARRAYS], *table;
    int64_t n, k, result;
} call;

static void make_call(void *user)
{
    call *c = user;
    c->result = ((int64_t(*)(char *, char *, char *, char *, int64_t, int64_t))c->kernel)(
        c->arrays[0], c->arrays[1], c->arrays[2], c->table, c->n, c->k);
}

typedef struct {
    kernel_array shapes[NUM_KERNEL_ARRAYS];
    char *rooms[NUM_KERNEL_ARRAYS + 1], noise[ROOM], expected[ROOM];
    stil_code *plain, *vectorized;
} bench;

static int64_t size_of_array(kernel_array shape, int64_t n)
{
    return n ? shape.stride * (n - 1) + shape.reach : 0;
}

/* The output lies `distance` bytes after the first input, and the two end or begin with their room.
 */
static void compare_at(bench *b, int64_t n, int64_t distance)
{
    call c = {.table = b->rooms[NUM_KERNEL_ARRAYS] + ROOM - KERNEL_TABLE_SIZE,
              .n = n,
              .k = (n + distance) & 15};
    const bool is_at_end = (n + distance) % 5;
    int64_t sizes[NUM_KERNEL_ARRAYS];
    for (size_t i = 0; i < NUM_KERNEL_ARRAYS; i++) {
        sizes[i] = size_of_array(b->shapes[i], n);
        c.arrays[i] = b->rooms[i] + (is_at_end ? ROOM - sizes[i] : 0);
    }
    int64_t size = sizes[0];
    char *start = c.arrays[0];
    if (distance != APART) {
        const int64_t low = distance < 0 ? distance : 0;
        size = (distance + sizes[0] > sizes[1] ? distance + sizes[0] : sizes[1]) - low;
        start = b->rooms[0] + (is_at_end ? ROOM - size : 0);
        c.arrays[1] = start - low;
        c.arrays[0] = c.arrays[1] + distance;
    }
    int64_t results[2];
    stil_trap_code traps[2];
    for (size_t i = 0; i < 2; i++) {
        memcpy(b->expected, start, (size_t)size);
        memcpy(start, b->noise + n, (size_t)size);
        c.kernel = stil_code_func(i ? b->vectorized : b->plain, "kernel");
        traps[i] = stil_guard(make_call, &c, NULL);
        results[i] = traps[i] ? 0 : c.result;
    }
    if (traps[0] != traps[1] || results[0] != results[1] ||
        memcmp(b->expected, start, (size_t)size) != 0)
        fail_msg("%" PRId64 " rounds differ at a distance of %" PRId64, n, distance);
}

/* Each length meets each distance in the long run, and in any run a few. */
static void compare_everywhere(bench *b, uint64_t seed)
{
    enum { FARTHEST = 140 };
    const int64_t step = seeds_to_try(1) > 1 && seed % 16 == 0 ? 1 : 23;
    for (int64_t n = 0; n <= LONGEST; n++) {
        compare_at(b, n, APART);
        compare_at(b, n, 0);
        for (int64_t distance = -FARTHEST + n % step; distance <= FARTHEST; distance += step)
            compare_at(b, n, distance);
    }
    for (int64_t distance = -FARTHEST; distance <= FARTHEST; distance++)
        compare_at(b, 130 + (int64_t)(seed % 150), distance % 7 ? distance : 4 * distance);
    compare_at(b, 300, APART);
}

static stil_module *optimized_kernel(uint64_t seed, const char *annotation, const char *cpu)
{
    char *text = random_kernel(seed, annotation, (kernel_array[NUM_KERNEL_ARRAYS]){{0}});
    stil_module *m = read_with(NULL, text);
    if (getenv("STIL_TEST_KEEP"))
        write_scratch_text("kernel.stil", text);
    free(text);
    assert_verifies(m);
    assert_true(stil_set_target(m, &(stil_object_options){.cpu = cpu}));
    stil_optimize(m, &(stil_pipeline_options){.verify_each = seed % 2});
    return m;
}

/* Returns whether it could be vectorised.  It is even where that gains nothing. */
static bool try_kernel(bench *b, uint64_t seed, const char *cpu)
{
    stil_module *m = optimized_kernel(seed, "[vectorize]", cpu);
    const bool is_vectorized = stil_ok(m);
    if (!is_vectorized) {
        assert_error(m, "this loop cannot be vectorised");
        m = optimized_kernel(seed, "", cpu);
    }
    b->vectorized = stil_compile(m, &(stil_engine_options){.cpu = cpu});
    assert_verifies(m);
    compare_everywhere(b, seed);
    stil_code_release(b->vectorized);
    stil_module_release(m);
    return is_vectorized;
}

TEST(vectorised_loops_do_what_they_did)
{
    static bench b;
    uint64_t dice = 1, tried = 0, vectorized = 0;
    for (size_t i = 0; i < ROOM; i++)
        b.noise[i] = (char)(roll(&dice, 4) ? roll(&dice, 256) : i % 2 * 0x41);
    for (size_t i = 0; i < LENGTH(b.rooms); i++)
        b.rooms[i] = memcpy(new_room(), b.noise + 77 * i, ROOM - 77 * i);
    for (uint64_t seed = first_seed(); seed < first_seed() + seeds_to_try(200); seed++) {
        char *text = random_kernel(last_seed = seed, "", b.shapes);
        stil_module *m = read_with(NULL, text);
        b.plain = stil_compile(m, NULL);
        assert_verifies(m);
        for (const char *const *cpu = usable_cpus(); *cpu; cpu++, tried++)
            vectorized += try_kernel(&b, seed, *cpu);
        stil_code_release(b.plain);
        stil_module_release(m);
        free(text);
    }
    print_message("# %" PRIu64 " of %" PRIu64 " were vectorised\n", vectorized, tried);
    assert_true(2 * vectorized > tried);
}

RUN_TESTS_IF(*usable_cpus(), "there is no native code here",
             SEEDED_CASE(vectorised_loops_do_what_they_did))
