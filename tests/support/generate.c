/* generate.c - making random programs. */
#include <inttypes.h>

#include "tests/support/programs.h"

typedef struct {
    random_func *f;
    uint64_t seed;
    unsigned index;  /* of the function */
    unsigned locals; /* how many it uses: few locals make many phis */
    part_kind around[16];
    unsigned depth;
} generator;

static uint16_t add_part(generator *g, part_kind kind)
{
    static const int64_t numbers[] = {0, 1, 1, 2, 3, -1, 7, 100, INT64_MIN, INT64_MAX};
    part *p = &g->f->parts[++g->f->num_parts];
    *p = (part){.kind = kind};
    p->to = (uint8_t)roll(&g->seed, g->locals);
    p->a = (uint8_t)roll(&g->seed, g->locals);
    p->b = (uint8_t)roll(&g->seed, g->locals);
    p->n = numbers[roll(&g->seed, LENGTH(numbers))];
    return g->f->num_parts;
}

static uint16_t add_simple(generator *g)
{
    part_kind kind = (part_kind)roll(&g->seed, g->index ? DO_CALL + 1 : DO_CALL);
    uint16_t at = add_part(g, kind == DO_DIV && roll(&g->seed, 3) ? DO_ADD_CONST : kind);
    if (kind == DO_CALL)
        g->f->parts[at].n = roll(&g->seed, g->index);
    return at;
}

static uint16_t add_exit(generator *g)
{
    unsigned level = roll(&g->seed, g->depth);
    part_kind target = g->around[level];
    bool is_loop = target == DO_WHILE || target == DO_LOOP;
    if (!is_loop && target != DO_SCOPE)
        return add_part(g, roll(&g->seed, 8) ? DO_RETURN : DO_TRAP);
    uint16_t at = add_part(g, is_loop && roll(&g->seed, 2) ? DO_CONTINUE : DO_BREAK);
    g->f->parts[at].n = level;
    return at;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static uint16_t add_list(generator *g, unsigned longest)
{
    uint16_t first = 0, *link = &first;
    for (unsigned left = roll(&g->seed, longest + 1); left > 0 && g->f->num_parts < MAX_PARTS - 2;
         left--) {
        unsigned choice = roll(&g->seed, 100);
        if (choice < 55 || g->depth >= 5) {
            *link = add_simple(g);
        } else if (choice < 68 && g->depth > 0) {
            *link = add_exit(g);
        } else {
            static const part_kind kinds[] = {DO_IF,    DO_IF,   DO_IF,     DO_WHILE,
                                              DO_WHILE, DO_LOOP, DO_SWITCH, DO_SCOPE};
            part_kind kind = kinds[roll(&g->seed, LENGTH(kinds))];
            *link = add_part(g, kind);
            g->around[g->depth++] = kind;
            for (int arm = 0; arm < (kind == DO_SWITCH ? 3 : kind >= DO_LOOP ? 1 : 2); arm++)
                g->f->parts[*link].arms[arm] =
                    add_list(g, kind >= DO_LOOP && kind != DO_SWITCH ? 5 : 3);
            g->depth--;
        }
        link = &g->f->parts[*link].next;
    }
    return first;
}

static void add_graph(generator *g)
{
    random_func *f = g->f;
    f->num_blocks = (uint16_t)(2 + roll(&g->seed, MAX_BLOCKS - 1));
    unsigned backwards = roll(&g->seed, 60);
    for (unsigned b = 0; b < f->num_blocks; b++) {
        uint16_t *link = &f->blocks[b];
        for (unsigned left = roll(&g->seed, 4); left > 0; left--) {
            *link = add_simple(g);
            link = &f->parts[*link].next;
        }
        static const part_kind ends[] = {DO_GOTO,   DO_GOTO,   DO_BRANCH, DO_BRANCH,
                                         DO_BRANCH, DO_BRANCH, DO_TABLE,  DO_RETURN};
        unsigned ahead = f->num_blocks - b - 1;
        *link = add_part(g, ahead ? ends[roll(&g->seed, LENGTH(ends))] : DO_RETURN);
        for (int arm = 0; arm < 3; arm++)
            f->parts[*link].arms[arm] =
                (uint16_t)(roll(&g->seed, 100) < backwards
                               ? roll(&g->seed, b + 1)
                               : b + 1 + roll(&g->seed, ahead < 3 ? ahead : 3));
        unsigned other = roll(&g->seed, b + 1);
        f->placing[b] = f->placing[other];
        f->placing[other] = (uint8_t)b;
    }
}

void generate_program(random_program *p, uint64_t seed, bool as_graphs)
{
    memset(p, 0, sizeof *p);
    for (unsigned i = 0; i < NUM_FUNCS; i++) {
        generator g = {.f = &p->funcs[i], .seed = seed * NUM_FUNCS + i, .index = i};
        g.seed = roll(&g.seed, UINT32_MAX);
        g.locals = 2 + roll(&g.seed, NUM_LOCALS - 1);
        g.f->is_graph = as_graphs;
        if (as_graphs)
            add_graph(&g);
        else
            g.f->blocks[0] = add_list(&g, i + 1 == NUM_FUNCS ? 12 : 5);
    }
}

uint64_t seeds_to_try(uint64_t usual)
{
    const char *effort = getenv("STIL_TEST_EFFORT");
    return effort ? usual * strtoul(effort, NULL, 10) : usual;
}

uint64_t first_seed(void)
{
    const char *text = getenv("STIL_TEST_SEED");
    return text ? strtoull(text, NULL, 10) : 0;
}

uint64_t last_seed;

int name_the_seed(void **state)
{
    (void)state;
    return printf("# the last seed was %" PRIu64 "\n", last_seed) < 0;
}
