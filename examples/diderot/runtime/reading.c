/* reading.c - images and sequences, from any file that Teem reads. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <teem/ell.h>
#include <teem/nrrd.h>

#include "world.h"

int teem_type(scalar s)
{
    return (int[]){nrrdTypeUChar, nrrdTypeInt, nrrdTypeLLong, nrrdTypeFloat, nrrdTypeDouble}[s];
}

void give_up_on(const char *verb, const char *path)
{
    /* Teem has a line for each of its functions, and the last one names the cause. */
    char *lines = biffGetDone(NRRD), reason[300];
    for (size_t end = strlen(lines); end && lines[end - 1] == '\n';)
        lines[--end] = '\0';
    const char *last = strrchr(lines, '\n') ? strrchr(lines, '\n') + 1 : lines;
    snprintf(reason, sizeof reason, "%s", strstr(last, ": ") ? strstr(last, ": ") + 2 : last);
    free(lines);
    give_up("cannot %s %s: %s", verb, path, reason);
}

static Nrrd *read_nrrd(const char *path)
{
    static Nrrd *latest; /* a leak checker finds it here, if the program gives up */
    nrrdStateVerboseIO = 0;
    latest = allocated(nrrdNew());
    if (nrrdLoad(latest, path, NULL))
        give_up_on("read", path);
    if (latest->type == nrrdTypeBlock)
        give_up("%s has blocks of bytes, and not numbers", path);
    return latest;
}

buffer *load_sequence(const char *path, int64_t item_scalar, int64_t item_count)
{
    Nrrd *file = read_nrrd(path);
    const size_t total = nrrdElementNumber(file), count = (size_t)item_count;
    /* A text file always has two axes, though one may have a single place. */
    const size_t across = count == 1 && file->axis[0].size == total ? 1 : file->axis[0].size;
    if (file->dim > 2 || across != count)
        give_up("%s must list items of %zu numbers each, but its %u axes begin with one of %zu",
                path, count, file->dim, file->axis[0].size);
    if (total / count > INT32_MAX)
        give_up("%s has more than %d items", path, INT32_MAX);
    const scalar wanted = (scalar)item_scalar;
    buffer *items = new_buffer((int64_t)(total / count), (int64_t)(count * size_of_scalar(wanted)));
    for (size_t i = 0; i < total; i++) {
        const double number = nrrdDLookup[file->type](file->data, i);
        const bool is_int = wanted == SCALAR_I32 || wanted == SCALAR_I64;
        const double limit = wanted == SCALAR_I32 ? 0x1p31 : 0x1p63;
        if (file->type == nrrdTypeLLong && wanted == SCALAR_I64)
            memcpy(&items->items[i], (const int64_t *)file->data + i, sizeof(int64_t));
        else if (is_int && (number != floor(number) || number < -limit || number >= limit))
            give_up("%s has the number %g, which is no int", path, number);
        else if (is_int && file->type == nrrdTypeFloat && fabs(number) >= 0x1p24)
            give_up("%s is read as floats, which round an int near %.0f; make it an NRRD of ints",
                    path, number);
        else
            nrrdDInsert[teem_type(wanted)](items->items, i,
                                           wanted == SCALAR_BOOL ? number != 0 : number);
    }
    nrrdNuke(file);
    return items;
}

/* ---- Images ---- */

/* Without directions, an axis has a spacing and a first place, or two ends.  It is 1 and 0 if not.
 */
static void read_plain_axis(const NrrdAxisInfo *axis, double *step, double *origin)
{
    const bool has_nodes = axis->center == nrrdCenterNode;
    const double between_ends = (axis->max - axis->min) / (double)(axis->size - has_nodes);
    *step = isfinite(axis->spacing) ? axis->spacing : isfinite(between_ends) ? between_ends : 1;
    *origin = !isfinite(axis->min) ? 0 : has_nodes ? axis->min : axis->min + *step / 2;
}

static void read_orientation(image_desc *made, const Nrrd *file, const unsigned *axes,
                             const char *path)
{
    double to_world[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1}, origin[3] = {0}, inverse[9];
    for (int i = 0; i < made->axes; i++) {
        const NrrdAxisInfo *axis = &file->axis[axes[i]];
        if (!file->spaceDim || !isfinite(axis->spaceDirection[0]))
            read_plain_axis(axis, &to_world[4 * i], &origin[i]);
        else
            for (int row = 0; row < made->axes; row++)
                to_world[3 * row + i] = axis->spaceDirection[row];
        if (file->spaceDim && isfinite(file->spaceOrigin[i]))
            origin[i] = file->spaceOrigin[i];
    }
    ell_3m_inv_d(inverse, to_world);
    for (int row = 0; row < 3; row++) {
        memcpy(made->to_index[row], &inverse[3 * row], sizeof origin);
        made->to_index[row][3] = -ELL_3V_DOT(&inverse[3 * row], origin);
        if (!isfinite(made->to_index[row][3]))
            give_up("the axes of %s do not span their space", path);
    }
}

/* Sorts the file's axes into those of space and those of a voxel's components.  The first are those
 * with a direction, or else those of a spatial kind, or else the last. */
static void find_space_axes(const Nrrd *file, int wanted, unsigned *axes, const char *path)
{
    unsigned found = nrrdSpatialAxesGet(file, axes);
    if (!found && (found = nrrdDomainAxesGet(file, axes)) > (unsigned)wanted) {
        memmove(axes, axes + found - wanted, (size_t)wanted * sizeof *axes);
        found = (unsigned)wanted;
    }
    if (found != (unsigned)wanted || (file->spaceDim && file->spaceDim != found))
        give_up("%s has %u axes of space, but the program expects %d", path,
                found == (unsigned)wanted ? file->spaceDim : found, wanted);
}

image_desc *load_image(const char *path, int64_t num_axes, int64_t components)
{
    Nrrd *file = read_nrrd(path);
    unsigned order[NRRD_DIM_MAX], placed = (unsigned)num_axes;
    if (num_axes == 1 && file->dim == 2 && !file->spaceDim && file->axis[1].size == 1 &&
        components == 1)
        file->dim = 1;
    find_space_axes(file, (int)num_axes, order, path);
    const scalar real = options.program->real;
    image_desc made = {.axes = num_axes,
                       .components = components,
                       .component_stride = (int64_t)size_of_scalar(real)};
    for (int i = 0; i < 3; i++) {
        made.sizes[i] = i < num_axes ? (int64_t)file->axis[order[i]].size : 1;
        made.strides[i] = made.component_stride;
        made.component_stride *= made.sizes[i];
    }
    const size_t found =
        nrrdElementNumber(file) / (size_t)(made.component_stride / made.strides[0]);
    if (found != (size_t)components)
        give_up("%s has %zu numbers in each voxel of its last %d axes, but the program expects %d",
                path, found, (int)num_axes, (int)components);
    read_orientation(&made, file, order, path);

    /* The components become the slowest axes. */
    for (unsigned axis = 0, next = 0; axis < file->dim; axis++) {
        if (next < num_axes && order[next] == axis)
            next++;
        else
            order[placed++] = axis;
    }
    Nrrd *planar = allocated(nrrdNew()), *reals = allocated(nrrdNew());
    const bool is_planar = order[0] == 0 && order[num_axes - 1] == num_axes - 1;
    if (!is_planar && nrrdAxesPermute(planar, file, order))
        give_up_on("read", path);
    Nrrd *last = is_planar ? file : planar;
    if (last->type != teem_type(real) && nrrdConvert(reals, last, teem_type(real)))
        give_up_on("read", path);
    last = reals->data ? reals : last;
    made.voxels = last->data;
    last->data = NULL;
    nrrdNuke(file);
    nrrdNuke(planar);
    nrrdNuke(reals);
    return with_border(&made, BORDER_CLAMP, NULL);
}
