/* writing.c - the outputs and their snapshots, which Teem writes. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <teem/nrrd.h>

#include "world.h"

/* Values that are to be a file.  The first axis goes through one value, unless that is a scalar. */
typedef struct {
    pile bytes;
    scalar scalar;
    unsigned num_axes;
    size_t sizes[NRRD_DIM_MAX];
    int kinds[NRRD_DIM_MAX];
} raster;

static void add_axis(raster *r, size_t size, int kind)
{
    r->sizes[r->num_axes] = size;
    r->kinds[r->num_axes++] = kind;
}

static raster raster_of_values(const output_desc *output)
{
    static const int vectors[] = {[2] = nrrdKind2Vector, nrrdKind3Vector, nrrdKind4Vector};
    raster r = {.scalar = output->scalar};
    if (output->count > 1)
        add_axis(&r, (size_t)output->count,
                 output->rank == 1 && output->count <= 4   ? vectors[output->count]
                 : output->rank == 2 && output->count == 4 ? nrrdKind2DMatrix
                 : output->rank == 2 && output->count == 9 ? nrrdKind3DMatrix
                                                           : nrrdKindList);
    return r;
}

static void add_strand_axes(raster *r, size_t count)
{
    const size_t *grid = (const size_t *)world.grid.bytes;
    for (size_t i = world.grid.size / sizeof *grid; i-- > 0;)
        add_axis(r, grid[i], nrrdKindSpace);
    if (!world.grid.size)
        add_axis(r, count, nrrdKindList);
}

/* A picture has bytes, for which reals are taken to run from 0 to 1. */
static Nrrd *as_picture(Nrrd *values, const char *path)
{
    Nrrd *bytes = allocated(nrrdNew());
    NrrdRange range = {.min = 0, .max = 1, .hasNonExist = nrrdHasNonExistUnknown};
    if (nrrdTypeIsIntegral[values->type] ? nrrdClampConvert(bytes, values, nrrdTypeUChar)
                                         : nrrdQuantize(bytes, values, &range, 8))
        give_up_on("write", path);
    return bytes;
}

/* Teem's own text would round every number to a float. */
static void write_text(FILE *file, const Nrrd *values)
{
    const size_t across = values->dim > 1 ? values->axis[0].size : 1;
    for (size_t i = 0; i < nrrdElementNumber(values); i++) {
        nrrdFprint[values->type](file, (const char *)values->data + i * nrrdElementSize(values));
        fputc((i + 1) % across ? ' ' : '\n', file);
    }
}

/* The ending of the path chooses the format, as everywhere in Teem. */
static void write_raster(raster *r, const char *path)
{
    Nrrd *values = allocated(nrrdNew());
    NrrdIoState *how = allocated(nrrdIoStateNew());
    if (nrrdWrap_nva(values, r->bytes.bytes, teem_type(r->scalar), r->num_axes, r->sizes))
        give_up_on("write", path);
    nrrdAxisInfoSet_nva(values, nrrdAxisInfoKind, r->kinds);
    nrrdStateVerboseIO = 0;
    how->format = nrrdFormatPNG->nameLooksLike(path)    ? nrrdFormatPNG
                  : nrrdFormatPNM->nameLooksLike(path)  ? nrrdFormatPNM
                  : nrrdFormatText->nameLooksLike(path) ? nrrdFormatText
                                                        : nrrdFormatNRRD;
    const bool is_picture = how->format == nrrdFormatPNG || how->format == nrrdFormatPNM;
    Nrrd *picture = is_picture ? as_picture(values, path) : NULL;
    if (!how->format->fitsInto(picture ? picture : values, how->encoding = nrrdEncodingRaw, true))
        give_up_on("write", path);
    if (airEndsWith(path, NRRD_EXT_NHDR)) {
        if (nrrdSave(path, values, how))
            give_up_on("write", path);
    } else {
        new_file file = begin_file(strcmp(path, "-") == 0 ? NULL : path);
        if (how->format == nrrdFormatText)
            write_text(file.stream, values);
        else if (nrrdWrite(file.stream, picture ? picture : values, how))
            give_up_on("write", path);
        if (!end_file(&file, true))
            exit(1);
    }
    nrrdIoStateNix(how);
    nrrdNuke(picture);
    nrrdNix(values);
    free_pile(&r->bytes);
}

static void write_named(raster *r, const char *stem, const char *part, int64_t snapshot)
{
    char number[32] = "";
    if (snapshot >= 0)
        snprintf(number, sizeof number, "-%04" PRId64, snapshot);
    const size_t size = strlen(stem) + strlen(part) + strlen(number) + sizeof ".nrrd";
    char *path = allocated(malloc(size));
    snprintf(path, size, "%s%s%s.nrrd", stem, part, number);
    write_raster(r, path);
    free(path);
}

/* In the end, a collection gives only the strands that have stabilized. */
static bool is_written(size_t index, int64_t snapshot)
{
    const strand_status status = (strand_status)world.statuses.bytes[index];
    return snapshot >= 0 || world.grid.size ? status != DEAD : status == STABLE;
}

static void write_values(const output_desc *output, const char *given, int64_t snapshot)
{
    const size_t size = (size_t)output->count * size_of_scalar(output->scalar);
    raster values = raster_of_values(output);
    for (size_t i = 0; i < count_all(); i++)
        if (is_written(i, snapshot))
            memcpy(add_to_pile(&values.bytes, size), strand_at(i) + output->offset, size);
    add_strand_axes(&values, values.bytes.size / size);
    if (given && snapshot < 0)
        write_raster(&values, given);
    else
        write_named(&values, given ? given : output->name, "", snapshot);
}

/* One file has all the items, and another says where each strand's begin, and how many they are. */
static void write_sequences(const output_desc *output, const char *stem, int64_t snapshot)
{
    const size_t size = (size_t)output->count * size_of_scalar(output->scalar);
    raster items = raster_of_values(output), ranges = {.scalar = SCALAR_I32};
    for (size_t i = 0; i < count_all(); i++) {
        const sequence *s = (const sequence *)(strand_at(i) + output->offset);
        if (!is_written(i, snapshot))
            continue;
        if (items.bytes.size / size + (size_t)s->length > INT32_MAX)
            give_up("the output %s has more than %d items", output->name, INT32_MAX);
        const int32_t range[] = {(int32_t)(items.bytes.size / size), (int32_t)s->length};
        memcpy(add_to_pile(&ranges.bytes, sizeof range), range, sizeof range);
        if (s->length)
            memcpy(add_to_pile(&items.bytes, (size_t)s->length * size), s->buffer->items,
                   (size_t)s->length * size);
    }
    add_axis(&ranges, 2, nrrdKind2Vector);
    add_strand_axes(&ranges, ranges.bytes.size / (2 * sizeof(int32_t)));
    write_named(&ranges, stem, "-len", snapshot);
    add_axis(&items, items.bytes.size / size, nrrdKindList);
    if (items.bytes.size)
        write_named(&items, stem, "-data", snapshot);
    else
        fprintf(stderr, "warning: every sequence of %s is empty, so it has no file of data\n",
                output->name);
}

void write_outputs(int64_t snapshot)
{
    const program_desc *program = options.program;
    if (snapshot < 0 && program->num_outputs && !world.grid.size && !count_strands(STABLE_STRANDS))
        give_up("no strand has stabilized, so there is no output");
    for (int i = 0; i < program->num_outputs; i++) {
        const output_desc *output = &program->outputs[i];
        const char *given = (snapshot < 0 ? options.output_paths : options.snapshot_prefixes)[i];
        if (output->is_dynamic)
            write_sequences(output, given ? given : output->name, snapshot);
        else
            write_values(output, given, snapshot);
    }
}
