/* render.c - examples/strands/programs/render.strands in plain C, on the same runtime. */
#include <math.h>

#include "examples/strands/runtime/runtime.h"

typedef struct {
    double x, y, z;
} vec;

typedef struct {
    vec color, at;
    double clear, travelled;
} ray;

static const float *voxels;
static int64_t sizes[3], pixels;
static double level, width;
static vec ahead, right, down, light, halfway;

static vec add(vec a, vec b)
{
    return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static vec scale(double s, vec a)
{
    return (vec){s * a.x, s * a.y, s * a.z};
}

static double dot(vec a, vec b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vec cross(vec a, vec b)
{
    return (vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static vec normalize(vec a)
{
    return scale(1 / sqrt(dot(a, a)), a);
}

static void setup(void)
{
    voxels = strands_image("volume", "", 3);
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] = strands_image_size(axis);
    pixels = strands_int("pixels", 400);
    level = strands_real("level", 0, 1, 0.3);
    width = (double)sizes[0];
    ahead = scale(-1, normalize((vec){0.3, 0.45, -1}));
    right = normalize(cross((vec){0, 1, 0}, ahead));
    down = cross(ahead, right);
    light = normalize(add(add(scale(-1, ahead), scale(-0.7, down)), scale(-0.5, right)));
    halfway = normalize(add(light, scale(-1, ahead)));
    strands_output("color", 0, 3);
    strands_state(sizeof(ray) / sizeof(double));
    strands_axis(pixels, true);
    strands_axis(pixels, true);
}

static void create(void *state, int64_t index)
{
    int64_t row = index / pixels;
    double u = ((double)(index % pixels) + 0.5) / (double)pixels - 0.5,
           v = ((double)row + 0.5) / (double)pixels - 0.5;
    vec middle = scale(0.5, (vec){width, (double)sizes[1], (double)sizes[2]});
    vec away = add(scale(0.85, add(scale(u, right), scale(v, down))), scale(-0.45, ahead));
    *(ray *)state = (ray){{0, 0, 0}, add(middle, scale(width, away)), 1, 0};
}

/* The four voxels around a point along one axis, and the B-spline's weights for them. */
typedef struct {
    int64_t offsets[4];
    double fraction, weights[4];
} axis_taps;

static inline axis_taps taps_at(double at, int64_t size, int64_t stride)
{
    double below = floor(at), f = at - below;
    axis_taps t = {.fraction = f,
                   .weights = {((-1.0 / 6 * f + 0.5) * f - 0.5) * f + 1.0 / 6,
                               (0.5 * f - 1) * f * f + 4.0 / 6,
                               ((-0.5 * f + 0.5) * f + 0.5) * f + 1.0 / 6, 1.0 / 6 * f * f * f}};
    for (int i = 0; i < 4; i++) {
        int64_t index = (int64_t)below - 1 + i;
        t.offsets[i] = stride * (index < 0 ? 0 : index < size ? index : size - 1);
    }
    return t;
}

static inline void slopes_at(double f, double slopes[4])
{
    slopes[0] = (-0.5 * f + 1) * f - 0.5;
    slopes[1] = (1.5 * f - 2) * f;
    slopes[2] = (-1.5 * f + 1) * f + 0.5;
    slopes[3] = 0.5 * f * f;
}

static inline double sum(const double a[4], const double b[4])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

static inline double sum_of_row(const float *row, const axis_taps *x, const double w[4])
{
    return row[x->offsets[0]] * w[0] + row[x->offsets[1]] * w[1] + row[x->offsets[2]] * w[2] +
           row[x->offsets[3]] * w[3];
}

static vec shade(vec normal, vec place)
{
    vec paint = add((vec){1.0, 0.45, 0.2}, scale(place.z / width, (vec){-0.9, 0.25, 0.9}));
    double facing = dot(normal, light), mirrored = dot(normal, halfway);
    double shine = pow(mirrored > 0 ? mirrored : 0, 40);
    return add(scale(0.25 + 0.85 * (facing > 0 ? facing : 0), paint),
               scale(shine, (vec){0.6, 0.6, 0.6}));
}

static void gather(ray *r)
{
    axis_taps x = taps_at(r->at.x, sizes[0], 1), y = taps_at(r->at.y, sizes[1], sizes[0]),
              z = taps_at(r->at.z, sizes[2], sizes[0] * sizes[1]);
    double rows[4][4], planes[4];
    for (int k = 0; k < 4; k++) {
        for (int j = 0; j < 4; j++)
            rows[k][j] = sum_of_row(voxels + z.offsets[k] + y.offsets[j], &x, x.weights);
        planes[k] = sum(rows[k], y.weights);
    }
    double value = sum(planes, z.weights);
    if (!(value > level))
        return;
    double dx[4], dy[4], dz[4], along_x[4], along_y[4];
    slopes_at(x.fraction, dx);
    slopes_at(y.fraction, dy);
    slopes_at(z.fraction, dz);
    for (int k = 0; k < 4; k++) {
        double slopes[4];
        for (int j = 0; j < 4; j++)
            slopes[j] = sum_of_row(voxels + z.offsets[k] + y.offsets[j], &x, dx);
        along_x[k] = sum(slopes, y.weights);
        along_y[k] = sum(rows[k], dy);
    }
    vec gradient = {sum(along_x, z.weights), sum(along_y, z.weights), sum(planes, dz)};
    double opacity = 6 * (value - level) < 1 ? 6 * (value - level) : 1;
    r->color =
        add(r->color, scale(r->clear * opacity, shade(scale(-1, normalize(gradient)), r->at)));
    r->clear *= 1 - opacity;
}

static bool is_within(double at, int64_t size)
{
    return at >= 1 && at < (double)size - 2;
}

static int32_t step(void *state)
{
    ray *r = state;
    if (is_within(r->at.x, sizes[0]) && is_within(r->at.y, sizes[1]) &&
        is_within(r->at.z, sizes[2]))
        gather(r);
    r->at = add(r->at, scale(0.5, ahead));
    r->travelled += 0.5;
    if (r->clear >= 0.01 && r->travelled <= 0.9 * width)
        return 0;
    r->color = add(r->color, scale(r->clear, (vec){0.06, 0.07, 0.1}));
    return 1;
}

int main(int argc, char **argv)
{
    return strands_main(argc, argv, setup, create, step, true);
}
