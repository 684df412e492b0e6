/* borders.c - what an image has beyond its edges. */
#include <math.h>
#include <string.h>

#include "world.h"

image_desc *with_border(const image_desc *from, int64_t control, const void *outside)
{
    const size_t extra =
        control == BORDER_VALUE ? (size_t)(from->components * from->strides[0]) : 0;
    image_desc *made = (image_desc *)new_buffer(1, (int64_t)(sizeof *made + extra))->items;
    *made = *from;
    made->border = (border)control;
    made->outside = extra ? memcpy(made + 1, outside, extra) : NULL;
    return made;
}

/* The voxel that stands in for the one at `index`, or -1 if a value does. */
static int64_t stand_in(border control, int64_t index, int64_t size)
{
    if (index >= 0 && index < size)
        return index;
    if (control == BORDER_CLAMP)
        return index < 0 ? 0 : size - 1;
    if (control == BORDER_VALUE)
        return -1;
    const int64_t period = control == BORDER_WRAP ? size : 2 * size;
    const int64_t turned = (index % period + period) % period;
    return turned < size ? turned : period - 1 - turned;
}

void copy_voxels(char *block, const image_desc *from, int64_t component, int64_t taps, double x,
                 double y, double z)
{
    const double point[] = {x, y, z};
    const size_t size = (size_t)from->strides[0];
    int64_t counts[] = {1, 1, 1}, indices[3][MAX_TAPS] = {{0}};
    for (int axis = 0; axis < 3 && axis < from->axes; axis++) {
        const int64_t below = fabs(point[axis]) < 0x1p62 ? (int64_t)floor(point[axis])
                              : point[axis] > 0          ? INT64_C(1) << 62
                                                         : -(INT64_C(1) << 62);
        counts[axis] = taps;
        for (int64_t tap = 0; tap < taps; tap++)
            indices[axis][tap] =
                stand_in(from->border, below + tap + 1 - taps / 2, from->sizes[axis]);
    }
    for (const int64_t *k = indices[2]; k < indices[2] + counts[2]; k++) {
        for (const int64_t *j = indices[1]; j < indices[1] + counts[1]; j++) {
            for (const int64_t *i = indices[0]; i < indices[0] + counts[0]; i++, block += size) {
                const char *voxel = *i < 0 || *j < 0 || *k < 0
                                        ? from->outside + (size_t)component * size
                                        : from->voxels + component * from->component_stride +
                                              *i * from->strides[0] + *j * from->strides[1] +
                                              *k * from->strides[2];
                /* With a constant size, this is no call. */
                size == sizeof(float) ? memcpy(block, voxel, sizeof(float))
                                      : memcpy(block, voxel, sizeof(double));
            }
        }
    }
}
