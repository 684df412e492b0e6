/* kernels.h - reconstruction kernels, as a polynomial for each voxel that they touch. */
#ifndef KERNELS_H
#define KERNELS_H

#include <stdint.h>

enum { NUM_KERNELS = 3, MAX_TAPS = 4 };

typedef struct {
    int degree;
    double coefficients[4]; /* from the constant term up */
} polynomial;

/* Between the voxels n and n + 1, the first tap is n + 1 - taps / 2. */
typedef struct {
    const char *name;
    int taps;
    polynomial pieces[MAX_TAPS]; /* of the distance from n */
} kernel_desc;

extern const kernel_desc kernels[NUM_KERNELS];

polynomial kernel_piece(int64_t kernel, int64_t order, int64_t tap);
double evaluate(polynomial p, double x);

#endif
