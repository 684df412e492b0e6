/* scaling.c - how the time of each pass grows with the function, on shapes that are quadratic in
 * other toolkits.  Each figure is the median of several runs, taken in turns at the two sizes. */
#include <stdlib.h>
#include <time.h>

#include <stil/base.h>

enum { MOST_ROUNDS = 5, FEW = 4 };

typedef struct {
    base_builder b;
    base_var n;
    base_local *locals;
    size_t size, num_locals;
} site;

static void add_to(const site *s, size_t local, base_var amount)
{
    base_set(s->b, s->locals[local],
             base_op_add_i64(s->b, base_get(s->b, s->locals[local]), amount));
}

/* Each if writes a local of its own, and all of them are read at the end. */
static void chain_of_ifs(const site *s)
{
    for (size_t i = 0; i < s->size; i++) {
        base_if(s->b, base_op_lt_i64(s->b, s->n, base_i64(s->b, (int64_t)i)));
        add_to(s, i, base_get(s->b, s->locals[i / 2]));
        base_end(s->b);
    }
}

/* Each level has something that can be hoisted out of them all. */
static void nest_of_loops(const site *s)
{
    for (size_t i = 0; i < s->size; i++) {
        base_while(s->b);
        base_do(s->b, base_op_lt_i64(s->b, base_get(s->b, s->locals[i % FEW]), s->n));
        add_to(s, i % FEW, base_op_mul_i64(s->b, s->n, base_i64(s->b, (int64_t)i)));
    }
    for (size_t i = 0; i < s->size; i++)
        base_end(s->b);
}

static void wide_join(const site *s)
{
    base_stmt scope = base_scope(s->b);
    for (size_t i = 0; i < s->size; i++) {
        add_to(s, i % FEW, s->n);
        base_if(s->b, base_op_lt_i64(s->b, base_get(s->b, s->locals[i % FEW]),
                                     base_i64(s->b, (int64_t)i)));
        base_break(s->b, scope);
        base_end(s->b);
    }
    base_end(s->b);
}

static void row_of_guards(const site *s)
{
    for (size_t i = 0; i < s->size; i++) {
        base_if(s->b, base_op_eq_i64(s->b, s->n, base_i64(s->b, (int64_t)i)));
        add_to(s, 0, base_i64(s->b, (int64_t)i));
        base_return(s->b, base_get(s->b, s->locals[0]));
        base_end(s->b);
    }
}

static const struct shape {
    const char *name;
    void (*build)(const site *);
    bool many_locals;
} shapes[] = {{"chain of ifs", chain_of_ifs, true},
              {"nest of loops", nest_of_loops, false},
              {"wide join", wide_join, false},
              {"row of guards", row_of_guards, false}};

static stil_module *build(const struct shape *shape, size_t size, unsigned flags)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    const stil_type *i64 = STIL_I64;
    base_func f = base_new_func(m, "f", stil_func_type(m, &i64, 1, &i64, 1));
    site s = {base_build(f, flags), base_param(f, 0), calloc(size, sizeof(base_local)), size,
              shape->many_locals ? size : FEW};
    for (size_t i = 0; i < s.num_locals; i++)
        s.locals[i] = base_declare(s.b, NULL, s.n);
    shape->build(&s);
    for (size_t i = 1; i < s.num_locals; i++)
        add_to(&s, 0, base_get(s.b, s.locals[i]));
    base_return(s.b, base_get(s.b, s.locals[0]));
    base_finish(s.b);
    free(s.locals);
    return m;
}

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static void add_time(const stil_pass_report *report, void *total)
{
    *(double *)total += report->seconds;
}

static const struct work {
    const char *name;
    unsigned flags;
} works[] = {{"build", 0},
             {"-O", 0},
             {"leave-ssa", 0},
             {"enter-ssa", STIL_KEEP_LOCALS},
             {"ssaify", STIL_KEEP_LOCALS}};

static double measure(const stil_registry *registry, const struct shape *shape,
                      const struct work *work, size_t size)
{
    double start = now();
    stil_module *m = build(shape, size, work->flags);
    double seconds = work == works ? now() - start : 0;
    const stil_pipeline_options options = {.observe = add_time, .user = &seconds};
    const stil_pass *pass = stil_find_pass(registry, work->name);
    if (pass)
        stil_run_passes(m, &pass, 1, &options);
    else if (work != works)
        stil_optimize(m, &options);
    if (!stil_ok(m)) {
        stil_print_diagnostics(stderr, m, 0);
        exit(EXIT_FAILURE);
    }
    stil_module_release(m);
    return seconds;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *times, size_t rounds)
{
    qsort(times, rounds, sizeof *times, compare);
    return times[rounds / 2];
}

static void print_table(const stil_registry *registry, size_t size, size_t rounds)
{
    printf("\nTime at %zu statements over time at %zu (and ms at %zu); median of %zu\n  %-14s",
           size * 10, size, size * 10, rounds, "");
    for (size_t w = 0; w < sizeof works / sizeof *works; w++)
        printf(" %13s", works[w].name);
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++) {
        printf("\n  %-14s", shapes[s].name);
        for (size_t w = 0; w < sizeof works / sizeof *works; w++) {
            double small[MOST_ROUNDS], large[MOST_ROUNDS];
            for (size_t i = 0; i < rounds; i++) {
                small[i] = measure(registry, &shapes[s], &works[w], size);
                large[i] = measure(registry, &shapes[s], &works[w], size * 10);
            }
            printf(" %5.1f (%5.0f)", median(large, rounds) / median(small, rounds),
                   median(large, rounds) * 1e3);
            fflush(stdout);
        }
    }
    putchar('\n');
}

int main(void)
{
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    /* The smallest size fits in a processor's cache, and the other two do not. */
    print_table(registry, 10000, MOST_ROUNDS);
    print_table(registry, 100000, 3);
    stil_registry_release(registry);
    return 0;
}
