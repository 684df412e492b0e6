/* on_gage.c - examples/diderot/programs/render.diderot in C, on Teem's gage.
 *
 *     on_gage VOLUME PIXELS OUTPUT
 *
 * It has a context for the value and one for the gradient, so that gage too works out the gradient
 * only where that is used.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <teem/gage.h>

static const double LEVEL = 0.3;

typedef struct {
    gageContext *context;
    const double *answer;
} prober;

typedef struct {
    prober value, gradient;
    double sizes[3], ahead[3], right[3], down[3], light[3], halfway[3];
} scene;

static void expect(int has_failed, const char *key)
{
    if (has_failed) {
        fputs(biffGetDone(key), stderr);
        exit(1);
    }
}

static prober new_prober(const Nrrd *volume, int item)
{
    const double scale[NRRD_KERNEL_PARMS_NUM] = {1};
    gageContext *context = gageContextNew();
    gagePerVolume *each = gagePerVolumeNew(context, volume, gageKindScl);
    expect(!each || gagePerVolumeAttach(context, each) ||
               gageKernelSet(context, gageKernel00, nrrdKernelBSpline3, scale) ||
               gageKernelSet(context, gageKernel11, nrrdKernelBSpline3D, scale) ||
               gageQueryItemOn(context, each, item) || gageUpdate(context),
           GAGE);
    return (prober){context, gageAnswerPointer(context, each, item)};
}

static const double *probe(const prober *p, const double *at)
{
    gageProbe(p->context, at[0], at[1], at[2]);
    return p->answer;
}

static void normalize(double *v)
{
    const double scale = 1 / ELL_3V_LEN(v);
    ELL_3V_SCALE(v, scale, v);
}

static void add_sample(const scene *s, const double *at, double weight, double *color)
{
    static const double paint[] = {1.0, 0.45, 0.2}, by_depth[] = {-0.9, 0.25, 0.9};
    double normal[3];
    const double *gradient = probe(&s->gradient, at);
    ELL_3V_SCALE(normal, -1, gradient);
    normalize(normal);
    const double shine = pow(fmax(0, ELL_3V_DOT(normal, s->halfway)), 40);
    const double lit = 0.25 + 0.85 * fmax(0, ELL_3V_DOT(normal, s->light));
    for (int i = 0; i < 3; i++)
        color[i] += weight * (lit * (paint[i] + at[2] / s->sizes[0] * by_depth[i]) + 0.6 * shine);
}

static void follow_ray(const scene *s, double u, double v, float *pixel)
{
    static const double background[] = {0.06, 0.07, 0.1};
    double at[3], color[3] = {0}, clear = 1, travelled = 0;
    for (int i = 0; i < 3; i++)
        at[i] = s->sizes[i] / 2 +
                s->sizes[0] * (0.85 * (u * s->right[i] + v * s->down[i]) - 0.45 * s->ahead[i]);
    do {
        int is_inside = 1;
        for (int i = 0; i < 3; i++)
            is_inside &= at[i] >= 1 && at[i] < s->sizes[i] - 2;
        const double above = is_inside ? *probe(&s->value, at) - LEVEL : 0;
        if (above > 0) {
            const double opacity = fmin(1, 6 * above);
            add_sample(s, at, clear * opacity, color);
            clear *= 1 - opacity;
        }
        ELL_3V_SCALE_INCR(at, 0.5, s->ahead);
        travelled += 0.5;
    } while (clear >= 0.01 && travelled <= 0.9 * s->sizes[0]);
    for (int i = 0; i < 3; i++)
        pixel[i] = (float)(color[i] + clear * background[i]);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const size_t pixels = strtoul(argv[2], NULL, 10);
    Nrrd *volume = nrrdNew(), *picture = nrrdNew();
    expect(nrrdLoad(volume, argv[1], NULL), NRRD);
    expect(nrrdAlloc_va(picture, nrrdTypeFloat, 3, (size_t)3, pixels, pixels), NRRD);
    scene s = {.ahead = {-0.3, -0.45, 1}};
    for (int i = 0; i < 3; i++) {
        s.sizes[i] = (double)volume->axis[i].size;
        volume->axis[i].spacing = 1;
    }
    s.value = new_prober(volume, gageSclValue);
    s.gradient = new_prober(volume, gageSclGradVec);
    normalize(s.ahead);
    ELL_3V_SET(s.right, s.ahead[2], 0, -s.ahead[0]);
    normalize(s.right);
    ELL_3V_CROSS(s.down, s.ahead, s.right);
    ELL_3V_SCALE_ADD3(s.light, -1, s.ahead, -0.7, s.down, -0.5, s.right);
    normalize(s.light);
    ELL_3V_SUB(s.halfway, s.light, s.ahead);
    normalize(s.halfway);

    const double start = airTime();
    for (size_t y = 0; y < pixels; y++)
        for (size_t x = 0; x < pixels; x++)
            follow_ray(&s, ((double)x + 0.5) / (double)pixels - 0.5,
                       ((double)y + 0.5) / (double)pixels - 0.5,
                       (float *)picture->data + 3 * (y * pixels + x));
    printf("usr=%g\n", airTime() - start);
    expect(nrrdSave(argv[3], picture, NULL), NRRD);
    return 0;
}
