/* writing.c - outputs as text, NRRD and PNG. */
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"

static size_t count_of(const raster *r)
{
    size_t count = (size_t)r->components;
    for (int axis = 0; axis < r->axes; axis++)
        count *= (size_t)r->sizes[axis];
    return count;
}

static bool write_text(FILE *file, const raster *r)
{
    for (size_t i = 0, count = count_of(r); i < count; i++)
        fprintf(file, "%.17g%c", ((const double *)r->samples)[i],
                (i + 1) % (size_t)r->components ? ' ' : '\n');
    return true;
}

static bool write_nrrd(FILE *file, const raster *r)
{
    fprintf(file, "NRRD0004\ntype: double\ndimension: %d\nsizes:", r->axes + (r->components > 1));
    if (r->components > 1)
        fprintf(file, " %lld", (long long)r->components);
    for (int axis = 0; axis < r->axes; axis++)
        fprintf(file, " %lld", (long long)r->sizes[axis]);
    fputs("\nendian: little\nencoding: raw\n\n", file);
    fwrite(r->samples, sizeof(double), count_of(r), file);
    return true;
}

static bool write_png(FILE *file, const raster *r)
{
    static const png_uint_32 formats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                          PNG_FORMAT_RGBA};
    size_t count = count_of(r);
    png_byte *bytes = allocated(malloc(count));
    for (size_t i = 0; i < count; i++) {
        double value = ((const double *)r->samples)[i];
        bytes[i] = (png_byte)(value >= 1 ? 255 : value > 0 ? value * 255 + 0.5 : 0);
    }
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)r->sizes[0],
                     .height = (png_uint_32)r->sizes[1],
                     .format = formats[r->components - 1]};
    bool is_written = png_image_write_to_stdio(&png, file, 0, bytes, 0, NULL);
    if (!is_written)
        fprintf(stderr, "error: cannot make a PNG: %s\n", png.message);
    free(bytes);
    return is_written;
}

bool write_values(const char *path, const raster *values)
{
    const char *ending = path && strrchr(path, '.') ? strrchr(path, '.') : "";
    bool is_png = strcmp(ending, ".png") == 0;
    const char *fault = NULL;
    if (path && !is_png && strcmp(ending, ".nrrd") != 0)
        fault = "an output's file must end in .png or .nrrd";
    else if (is_png && (values->axes != 2 || values->components > 4))
        fault = "a PNG needs a grid of two axes, and an output of up to four reals";
    if (fault) {
        fprintf(stderr, "error: %s: %s\n", path, fault);
        return false;
    }
    new_file file = begin_file(path);
    return end_file(&file, (!path    ? write_text
                            : is_png ? write_png
                                     : write_nrrd)(file.stream, values));
}
