/* scan.c - one query of examples/query, written in C, on the same rows.  It prints as that does. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROWS = 10000000, RUNS = 15 };

static double price[ROWS], discount[ROWS];
static int32_t quantity[ROWS], day[ROWS];

static double scan(int64_t rows)
{
    double total = 0;
    for (int64_t row = 0; row < rows; row++)
        total += ((day[row] < 100) & (quantity[row] > 10))
                     ? price[row] * quantity[row] * (1 - discount[row])
                     : 0;
    return total;
}

int main(void)
{
    uint64_t random = 1;
    for (size_t row = 0; row < ROWS; row++) {
        random = random * 48271 % 2147483647;
        price[row] = (double)(random % 4000) / 4;
        discount[row] = (double)(random / 7 % 5) / 16;
        quantity[row] = (int32_t)(random / 1000 % 50 + 1);
        day[row] = (int32_t)(random / 100000 % 365 + 1);
    }
    double (*volatile const unknown)(int64_t) = scan;
    for (int run = 0; run < RUNS; run++) {
        const clock_t start = clock();
        const double total = unknown(ROWS);
        printf("%.15g\n  ran in %.1f ms\n", total,
               (double)(clock() - start) * 1e3 / CLOCKS_PER_SEC);
    }
    return EXIT_SUCCESS;
}
