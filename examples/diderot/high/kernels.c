/* kernels.c - the kernels, and their derivatives. */
#include "kernels.h"

#include <stdbool.h>

/* Each is symmetric.  Its pieces are for distances from 0 to 1, from 1 to 2, and so on. */
static const polynomial tent[] = {{{1, -1}}};
static const polynomial catmull_rom[] = {{{1, 0, -2.5, 1.5}}, {{2, -4, 2.5, -0.5}}};
static const polynomial cubic_spline[] = {{{2.0 / 3, 0, -1, 0.5}}, {{4.0 / 3, -2, 1, -1.0 / 6}}};
static const polynomial quintic_spline[] = {{{11.0 / 20, 0, -0.5, 0, 0.25, -1.0 / 12}},
                                            {{17.0 / 40, 0.625, -1.75, 1.25, -0.375, 1.0 / 24}},
                                            {{81.0 / 40, -3.375, 2.25, -0.75, 0.125, -1.0 / 120}}};
static const polynomial hexic[] = {
    {{69.0 / 80, 0, -23.0 / 16, 0, 19.0 / 16, -7.0 / 12, 1.0 / 16}},
    {{3.0 / 160, 35.0 / 8, -341.0 / 32, 10, -147.0 / 32, 25.0 / 24, -3.0 / 32}},
    {{1539.0 / 160, -189.0 / 8, 747.0 / 32, -12, 109.0 / 32, -61.0 / 120, 1.0 / 32}}};

/* The last three claim more continuity than they have, to show what then goes wrong. */
const kernel_desc kernels[] = {{"tent", 0, 2, tent},
                               {"ctmr", 1, 4, catmull_rom},
                               {"bspln3", 2, 4, cubic_spline},
                               {"bspln5", 4, 6, quintic_spline},
                               {"c4hexic", 4, 6, hexic},
                               {"c1tent", 1, 2, tent},
                               {"c2tent", 2, 2, tent},
                               {"c2ctmr", 2, 4, catmull_rom},
                               {0}};

/* p(start + step * x), by Horner's rule on polynomials. */
static polynomial substitute(const polynomial *p, int start, int step)
{
    long double sum[MAX_DEGREE + 1] = {0};
    for (int term = MAX_DEGREE; term >= 0; term--)
        for (int i = MAX_DEGREE; i >= 0; i--)
            sum[i] = sum[i] * start + (i ? sum[i - 1] * step : p->coefficients[term]);
    /* Where fractions such as 1/6 cancel, they leave a trace that should be zero. */
    polynomial result;
    for (int i = 0; i <= MAX_DEGREE; i++)
        result.coefficients[i] = sum[i] > -1e-12 && sum[i] < 1e-12 ? 0 : (double)sum[i];
    return result;
}

polynomial weight_of_tap(const kernel_desc *k, int tap, int order)
{
    const int past_below = tap + 1 - k->taps / 2;
    const bool is_above = past_below > 0;
    polynomial p = is_above ? substitute(&k->pieces[past_below - 1], past_below, -1)
                            : substitute(&k->pieces[-past_below], -past_below, 1);
    for (; order > 0; order--)
        for (int i = 0; i <= MAX_DEGREE; i++)
            p.coefficients[i] = i < MAX_DEGREE ? (i + 1) * p.coefficients[i + 1] : 0;
    return p;
}
