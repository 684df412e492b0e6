/* kernels.c - the kernels, and their derivatives. */
#include "kernels.h"

/* clang-format off */
const kernel_desc kernels[NUM_KERNELS] = {
    {"tent", 2, {{1, {1, -1}},
                 {1, {0, 1}}}},
    {"catmull_rom", 4, {{3, {0, -0.5, 1, -0.5}},
                        {3, {1, 0, -2.5, 1.5}},
                        {3, {0, 0.5, 2, -1.5}},
                        {3, {0, 0, -0.5, 0.5}}}},
    {"bspline", 4, {{3, {1.0 / 6, -0.5, 0.5, -1.0 / 6}},
                    {3, {4.0 / 6, 0, -1, 0.5}},
                    {3, {1.0 / 6, 0.5, 0.5, -0.5}},
                    {3, {0, 0, 0, 1.0 / 6}}}},
};
/* clang-format on */

static polynomial derivative(polynomial p)
{
    polynomial slope = {p.degree ? p.degree - 1 : 0, {0}};
    for (int i = 1; i <= p.degree; i++)
        slope.coefficients[i - 1] = i * p.coefficients[i];
    return slope;
}

polynomial kernel_piece(int64_t kernel, int64_t order, int64_t tap)
{
    polynomial p = kernels[kernel].pieces[tap];
    while (order-- > 0)
        p = derivative(p);
    return p;
}

double evaluate(polynomial p, double x)
{
    double sum = p.coefficients[p.degree];
    for (int i = p.degree - 1; i >= 0; i--)
        sum = p.coefficients[i] == 0 ? sum * x : sum * x + p.coefficients[i];
    return sum;
}
