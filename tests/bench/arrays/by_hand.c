/* by_hand.c - the pipelines of speed.c, fused by hand.  They add in the same order, but for the
 * sum, which may be in any. */
#include <stdint.h>

void blur(float *restrict out, const float *restrict in, int64_t height, int64_t width);
double filtered_sum(const double *in, int64_t n);
double shared_sum(const double *in, int64_t n);

static float sum_of_three(const float *at)
{
    return at[0] + at[1] + at[2];
}

void blur(float *restrict out, const float *restrict in, int64_t height, int64_t width)
{
    for (int64_t y = 0; y < height - 2; y++) {
        for (int64_t x = 0; x < width - 2; x++) {
            const float *at = in + y * width + x;
            out[y * (width - 2) + x] =
                (sum_of_three(at) + sum_of_three(at + width) + sum_of_three(at + 2 * width)) *
                0.11111111F;
        }
    }
}

double filtered_sum(const double *in, int64_t n)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < n; i++) {
        const double x = in[i] * in[i] + 0.5;
        sum += x > 0.75 ? x : 0;
    }
    return sum;
}

/* The same on two threads, which shows what the memory allows. */
double shared_sum(const double *in, int64_t n)
{
    double sum = 0;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
    for (int64_t half = 0; half < 2; half++)
        sum += filtered_sum(in + half * (n / 2), half ? n - n / 2 : n / 2);
    return sum;
}
