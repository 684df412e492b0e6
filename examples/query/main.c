/* main.c - reads a query from each line, compiles it, and runs it over made-up sales.
 *
 *     query [native|cc|interpreter] [ROWS]
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "query.h"

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static bool fill_table(table *t)
{
    const size_t count = (size_t)t->num_rows;
    double *price = calloc(count, sizeof *price), *discount = calloc(count, sizeof *discount);
    int32_t *quantity = calloc(count, sizeof *quantity), *day = calloc(count, sizeof *day);
    *t = (table){{{"price", STIL_F64, price},
                  {"discount", STIL_F64, discount},
                  {"quantity", STIL_I32, quantity},
                  {"day", STIL_I32, day}},
                 t->num_rows};
    const bool has_room = price && discount && quantity && day;
    uint64_t random = 1;
    for (size_t row = 0; has_room && row < count; row++) {
        random = random * 48271 % 2147483647;
        price[row] = (double)(random % 4000) / 4;
        discount[row] = (double)(random / 7 % 5) / 16;
        quantity[row] = (int32_t)(random / 1000 % 50 + 1);
        day[row] = (int32_t)(random / 100000 % 365 + 1);
    }
    return has_room;
}

static bool answer(const table *t, const char *text, stil_engine engine)
{
    const double start = microseconds();
    stil_module *module = parse_query(t, text);
    if (engine == STIL_ENGINE_NATIVE)
        stil_set_target(module, &(stil_object_options){.cpu = "native"});
    stil_optimize(module, NULL);
    stil_code *code = stil_compile(module, &(stil_engine_options){.engine = engine});
    stil_print_diagnostics(stderr, module, 0);
    stil_module_release(module);
    if (!code)
        return false;

    double (*scan)(const table *) = (double (*)(const table *))stil_code_func(code, "scan");
    const double compiled = microseconds(), result = scan(t), end = microseconds();
    printf("%.15g\n  compiled in %.0f us; ran in %.1f ms, %.0f million rows a second\n", result,
           compiled - start, (end - compiled) / 1e3, (double)t->num_rows / (end - compiled));
    stil_code_release(code);
    return true;
}

static bool answer_all(const table *t, stil_engine engine)
{
    const bool is_typed = isatty(STDIN_FILENO);
    if (is_typed)
        printf("%lld rows of price, discount, quantity and day.  Try:\n"
               "  sum price * quantity * (1 - discount) where day < 100 and quantity > 10\n",
               (long long)t->num_rows);
    char *line = NULL;
    size_t room = 0;
    bool are_all_good = true;
    while (fputs(is_typed ? "> " : "", stdout), fflush(stdout), getline(&line, &room, stdin) > 0) {
        const char *text =
            line + (strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0); /* a byte order mark */
        if (text[strspn(text, " \t\r\n")])
            are_all_good &= answer(t, text, engine);
    }
    free(line);
    return are_all_good;
}

int main(int argc, char **argv)
{
    static const char *const engines[] = {[STIL_ENGINE_NATIVE] = "native",
                                          [STIL_ENGINE_INTERPRETER] = "interpreter",
                                          [STIL_ENGINE_CC] = "cc"};
    stil_engine engine = STIL_ENGINE_NATIVE;
    while (argc > 1 && engine <= STIL_ENGINE_CC && strcmp(argv[1], engines[engine]) != 0)
        engine++;
    table t = {.num_rows = argc > 2 ? strtoll(argv[2], NULL, 10) : 5000000};
    if (engine > STIL_ENGINE_CC || t.num_rows < 1 || argc > 3) {
        fputs("usage: query [native|cc|interpreter] [ROWS]\n", stderr);
        return 2;
    }
    const bool has_table = fill_table(&t);
    if (!has_table)
        fputs("query: there is no memory for so many rows\n", stderr);
    const bool is_done = has_table && answer_all(&t, engine);
    for (size_t i = 0; i < NUM_COLUMNS; i++)
        free(t.columns[i].values);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
