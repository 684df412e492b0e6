/* eigen.c - eigensystems of small symmetric matrices, by Jacobi's rotations.  Unlike the roots of
 * the characteristic polynomial, those stay accurate where two eigenvalues are close. */
#include <math.h>
#include <string.h>

#include "runtime.h"

enum { MOST_SWEEPS = 12 };

static void rotate_pair(double *x, double *y, double cosine, double sine)
{
    const double old = *x;
    *x = cosine * old - sine * *y;
    *y = sine * old + cosine * *y;
}

/* Makes m[p][q] zero.  Returns false if it was too small to matter. */
static bool rotate(double m[3][3], double vectors[3][3], int p, int q)
{
    if (!(fabs(m[p][q]) > 0x1p-60 * (fabs(m[p][p]) + fabs(m[q][q]))))
        return false;
    const double half_gap = (m[q][q] - m[p][p]) / 2;
    const double tangent = m[p][q] / (half_gap + copysign(hypot(half_gap, m[p][q]), half_gap));
    const double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
    const int other = 3 - p - q;
    m[p][p] -= tangent * m[p][q];
    m[q][q] += tangent * m[p][q];
    m[p][q] = m[q][p] = 0;
    rotate_pair(&m[other][p], &m[other][q], cosine, sine);
    m[p][other] = m[other][p];
    m[q][other] = m[other][q];
    for (int i = 0; i < 3; i++)
        rotate_pair(&vectors[p][i], &vectors[q][i], cosine, sine);
    return true;
}

void solve_eigensystem(double *matrix, int64_t size)
{
    double m[3][3] = {{0}}, vectors[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    bool has_nan = false;
    double scale = 1; /* so that no sum of entries overflows */
    for (int i = 0; i < size * size; i++)
        scale = fabs(matrix[i]) > 0x1p1000 ? 16 : scale;
    for (int i = 0; i < size; i++)
        for (int j = i; j < size; j++)
            has_nan |= isnan(m[i][j] = m[j][i] = matrix[i * size + j] / scale);
    for (int sweep = 0, rotations = 1; rotations && sweep < MOST_SWEEPS; sweep++) {
        rotations = rotate(m, vectors, 0, 1);
        rotations += rotate(m, vectors, 0, 2);
        rotations += rotate(m, vectors, 1, 2);
    }
    /* Rotations keep the frame right-handed.  So does an exchange, if it also turns one round. */
    double values[3] = {m[0][0], m[1][1], m[2][2]};
    for (int i = 0; i < size; i++) {
        for (int j = i + 1; j < size; j++) {
            if (!(values[j] > values[i]))
                continue;
            const double less = values[i];
            values[i] = values[j];
            values[j] = less;
            for (int k = 0; k < 3; k++)
                rotate_pair(&vectors[i][k], &vectors[j][k], 0, -1);
        }
        matrix[i] = has_nan ? NAN : values[i] * scale;
        memcpy(matrix + (i + 1) * size, vectors[i], (size_t)size * sizeof(double));
    }
}
