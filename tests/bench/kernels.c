/* kernels.c - times the kernels of kernels.stil, as emitted, beside the same written in C. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RUNS = 11, MATRIX_SIZE = 360, SIDE = 512, ROWS = 1 << 20 };

double emitted_mandelbrot(int64_t size);
void emitted_square(void *in, void *out, int64_t size);
double emitted_planet(int64_t steps);
void emitted_blur(void *in, void *out, int64_t width, int64_t height);
double emitted_filtered_sum(void *prices, void *counts, int64_t rows);

static double mandelbrot(int64_t size)
{
    double step = 2.0 / (double)size;
    int64_t total = 0;
    for (int64_t row = 0; row < size; row++) {
        for (int64_t column = 0; column < size; column++) {
            double cx = (double)column * step - 1.5, cy = (double)row * step - 1.0, x = 0, y = 0;
            int64_t rounds = 0;
            for (; rounds < 200 && !(x * x + y * y > 4.0); rounds++) {
                double next = x * x - y * y + cx;
                y = 2.0 * x * y + cy;
                x = next;
            }
            total += rounds;
        }
    }
    return (double)total;
}

static void square(void *in, void *out, int64_t size)
{
    const double *from = in;
    double *to = out;
    for (int64_t i = 0; i < size; i++) {
        for (int64_t j = 0; j < size; j++) {
            double sum = 0;
            for (int64_t k = 0; k < size; k++)
                sum += from[i * size + k] * from[k * size + j];
            to[i * size + j] = sum;
        }
    }
}

static double planet(int64_t steps)
{
    double x = 1.0, y = 0.0, z = 0.1, vx = 0.0, vy = 0.9, vz = 0.0;
    for (int64_t i = 0; i < steps; i++) {
        double r = sqrt(x * x + y * y + z * z), pull = -0.001 / (r * r * r);
        vx += pull * x;
        vy += pull * y;
        vz += pull * z;
        x += 0.001 * vx;
        y += 0.001 * vy;
        z += 0.001 * vz;
    }
    return sqrt(x * x + y * y + z * z);
}

static void blur(void *in, void *out, int64_t width, int64_t height)
{
    const float *from = in;
    float *to = out;
    for (int64_t y = 1; y < height - 1; y++)
        for (int64_t x = 1; x < width - 1; x++) {
            const int64_t at = y * width + x;
            to[at] =
                (from[at - width] + from[at - 1] + from[at] + from[at + 1] + from[at + width]) *
                0.2F;
        }
}

static double filtered_sum(void *price_column, void *count_column, int64_t rows)
{
    const double *prices = price_column;
    const int32_t *counts = count_column;
    int64_t total = 0;
    for (int64_t i = 0; i < rows; i++)
        if ((prices[i] > 250) & (prices[i] < 750) & (counts[i] < 50))
            total += counts[i];
    return (double)total;
}

static double blur_often(void (*volatile kernel)(void *, void *, int64_t, int64_t), int64_t rounds)
{
    static float images[2][SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        images[0][i] = images[1][i] = (float)(i % 251);
    for (int64_t i = 0; i < rounds; i++)
        kernel(images[i % 2], images[1 - i % 2], SIDE, SIDE);
    return images[0][SIDE * SIDE / 2 + 7];
}

static double filter_often(double (*volatile kernel)(void *, void *, int64_t), int64_t rounds)
{
    static double prices[ROWS];
    static int32_t counts[ROWS];
    for (uint64_t i = 0, seed = 1; !prices[ROWS - 1] && i < ROWS; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        prices[i] = (double)(seed >> 40) / (1 << 24) * 1000;
        counts[i] = (int32_t)(seed >> 20 & 0xffff) % 100;
    }
    double total = 0;
    for (int64_t i = 0; i < rounds; i++)
        total += kernel(prices, counts, ROWS);
    return total;
}

static double blurs(int64_t rounds)
{
    return blur_often(blur, rounds);
}

static double emitted_blurs(int64_t rounds)
{
    return blur_often(emitted_blur, rounds);
}

static double filters(int64_t rounds)
{
    return filter_often(filtered_sum, rounds);
}

static double emitted_filters(int64_t rounds)
{
    return filter_often(emitted_filtered_sum, rounds);
}

static double sum_of_square(void (*kernel)(void *, void *, int64_t), int64_t size)
{
    static double in[MATRIX_SIZE * MATRIX_SIZE], out[MATRIX_SIZE * MATRIX_SIZE];
    double sum = 0;
    for (int64_t i = 0; i < size * size; i++)
        in[i] = (double)(i % 17) / 7;
    kernel(in, out, size);
    for (int64_t i = 0; i < size * size; i++)
        sum += out[i];
    return sum;
}

static double product(int64_t size)
{
    return sum_of_square(square, size);
}

static double emitted_product(int64_t size)
{
    return sum_of_square(emitted_square, size);
}

/* The size is volatile so that the compiler knows no more of it here than in the emitted file. */
static double seconds_for(double (*kernel)(int64_t), volatile int64_t size, double *result)
{
    clock_t start = clock();
    *result = kernel(size);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static int by_value(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

int main(void)
{
    static const struct {
        const char *name;
        double (*emitted)(int64_t), (*written)(int64_t);
        int64_t size;
    } kernels[] = {{"Mandelbrot set", emitted_mandelbrot, mandelbrot, 600},
                   {"matrix product, in memory", emitted_product, product, MATRIX_SIZE},
                   {"orbit, with tensors", emitted_planet, planet, 3000000},
                   {"blur", emitted_blurs, blurs, 200},
                   {"filtered sum", emitted_filters, filters, 10}};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        double ratios[RUNS], found = 0, expected = 0;
        for (int run = 0; run < RUNS; run++)
            ratios[run] = seconds_for(kernels[i].emitted, kernels[i].size, &found) /
                          seconds_for(kernels[i].written, kernels[i].size, &expected);
        if (found != expected) {
            fprintf(stderr, "%s: %.17g, not %.17g\n", kernels[i].name, found, expected);
            return 1;
        }
        qsort(ratios, RUNS, sizeof *ratios, by_value);
        printf("  %-38s %.2f\n", kernels[i].name, ratios[RUNS / 2]);
    }
    return 0;
}
