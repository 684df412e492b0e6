/* Runs the SQL on standard input in a database in memory, and prints the rows.  With any argument,
 * it says on standard error how many milliseconds that took. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct sqlite3 sqlite3;
int sqlite3_open(const char *name, sqlite3 **database);
int sqlite3_exec(sqlite3 *database, const char *script, int (*take)(void *, int, char **, char **),
                 void *user, char **error);

static int print_row(void *user, int count, char **values, char **names)
{
    (void)user, (void)names;
    for (int i = 0; i < count; i++)
        printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
    return 0;
}

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

int main(int argc, char **argv)
{
    (void)argv;
    char *script = NULL, *error = NULL;
    sqlite3 *database;
    if (getdelim(&script, &(size_t){0}, '\0', stdin) < 0 || sqlite3_open(":memory:", &database))
        return 2;
    const double start = milliseconds();
    if (sqlite3_exec(database, script, print_row, NULL, &error))
        fprintf(stderr, "error: %s\n", error);
    if (argc > 1)
        fprintf(stderr, "%.1f\n", milliseconds() - start);
    free(script);
    return error != NULL;
}
