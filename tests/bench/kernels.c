/* kernels.c - times the kernels of kernels.stil, as emitted, beside the same written in C. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RUNS = 11, MATRIX_SIZE = 360 };

double emitted_mandelbrot(int64_t size);
void emitted_square(void *in, void *out, int64_t size);
double emitted_planet(int64_t steps);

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
                   {"orbit, with tensors", emitted_planet, planet, 3000000}};
    puts("\nTime of emitted C over that of the same in C");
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
