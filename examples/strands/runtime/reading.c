/* reading.c - images from NRRD and PGM files. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"

typedef struct {
    const char *names; /* NRRD's, with bars around each */
    int size;
    bool is_signed, is_float;
} sample_type;

static const sample_type types[] = {
    {"|uchar|unsigned char|uint8|uint8_t|", 1, false, false},
    {"|ushort|unsigned short|unsigned short int|uint16|uint16_t|", 2, false, false},
    {"|uint|unsigned int|uint32|uint32_t|", 4, false, false},
    {"|signed char|int8|int8_t|", 1, true, false},
    {"|short|short int|signed short|signed short int|int16|int16_t|", 2, true, false},
    {"|int|signed int|int32|int32_t|", 4, true, false},
    {"|float|", 4, true, true},
    {"|double|", 8, true, true}};

typedef struct {
    const char *path;
    char *at, *end;
    raster image;
    const sample_type *type;
    bool is_big_endian;
} reader;

/* ---- Samples ---- */

static double next_sample(reader *r)
{
    const sample_type *type = r->type;
    union {
        uint64_t bits;
        float single;
        double twice;
    } sample = {0};
    for (int i = 0; i < type->size; i++)
        sample.bits =
            sample.bits << 8 | (unsigned char)r->at[r->is_big_endian ? i : type->size - 1 - i];
    r->at += type->size;
    if (type->is_float)
        return type->size == 4 ? sample.single : sample.twice;
    double range = (double)(UINT64_C(1) << 8 * type->size), value = (double)sample.bits;
    return type->is_signed && value >= range / 2 ? value - range : value;
}

/* Allocates the samples, if the file is long enough to have so many of that size. */
static int64_t make_room(reader *r, int sample_size)
{
    int64_t count = 1;
    for (int axis = 0; axis < r->image.axes; axis++) {
        if (r->image.sizes[axis] > (r->end - r->at) / sample_size / count)
            give_up("%s: the file is too short for its sizes", r->path);
        count *= r->image.sizes[axis];
    }
    r->image.samples = allocated(calloc((size_t)count, sizeof(float)));
    return count;
}

static int64_t number(const reader *r, char **at, int64_t least, int64_t most, const char *what)
{
    char *end = NULL;
    int64_t value = strtoll(*at, &end, 10);
    if (end == *at || value < least || value > most)
        give_up("%s: expected %s from %lld to %lld", r->path, what, (long long)least,
                (long long)most);
    *at = end;
    return value;
}

/* ---- NRRD ---- */

/* Ends the line in place, in lower case and without its trailing space. */
static char *next_line(reader *r)
{
    char *line = r->at, *end = memchr(line, '\n', (size_t)(r->end - line));
    if (!end)
        give_up("%s: the header does not end; one with a separate data file is not supported",
                r->path);
    r->at = end + 1;
    while (end > line && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    for (char *at = line; at < end; at++)
        *at = (char)tolower((unsigned char)*at);
    return line;
}

static const sample_type *type_called(const reader *r, const char *name)
{
    char wanted[40];
    snprintf(wanted, sizeof wanted, "|%s|", name);
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (strstr(types[i].names, wanted))
            return &types[i];
    give_up("%s: the type '%.40s' is not supported", r->path, name);
}

static void nrrd_field(reader *r, const char *field, char *value)
{
    if (strcmp(field, "type") == 0) {
        r->type = type_called(r, value);
    } else if (strcmp(field, "dimension") == 0) {
        r->image = (raster){.axes = (int)number(r, &value, 2, 3, "a dimension")};
    } else if (strcmp(field, "sizes") == 0) {
        for (int axis = 0; axis < r->image.axes; axis++)
            r->image.sizes[axis] = number(r, &value, 1, INT32_MAX, "a size");
    } else if (strcmp(field, "endian") == 0) {
        r->is_big_endian = strcmp(value, "big") == 0;
    } else if (strcmp(field, "encoding") == 0 && strcmp(value, "raw") != 0) {
        give_up("%s: the encoding '%.40s' is not supported; only raw is", r->path, value);
    } else if ((strstr(field, "skip") && strcmp(value, "0") != 0) || strstr(field, "file")) {
        give_up("%s: the field '%.40s' is not supported", r->path, field);
    }
}

static void read_nrrd(reader *r)
{
    next_line(r);
    for (char *line; *(line = next_line(r));) {
        char *colon = strchr(line, ':');
        if (*line == '#' || (colon && colon[1] == '='))
            continue;
        if (!colon)
            give_up("%s: expected 'field: value', found '%.40s'", r->path, line);
        *colon = '\0';
        nrrd_field(r, line, colon + 1 + strspn(colon + 1, " \t"));
    }
    if (!r->type || !r->image.sizes[0])
        give_up("%s: the header needs a type, a dimension and then sizes", r->path);
    for (int64_t i = 0, count = make_room(r, r->type->size); i < count; i++)
        ((float *)r->image.samples)[i] = (float)next_sample(r);
}

/* ---- PGM ---- */

static int64_t pgm_number(reader *r, int64_t least, int64_t most, const char *what)
{
    while (*(r->at += strspn(r->at, " \t\r\n")) == '#')
        r->at += strcspn(r->at, "\r\n");
    return number(r, &r->at, least, most, what);
}

static void read_pgm(reader *r)
{
    bool is_text = r->at[1] == '2';
    r->at += 2;
    r->image.axes = 2;
    for (int axis = 0; axis < 2; axis++)
        r->image.sizes[axis] = pgm_number(r, 1, INT32_MAX, "a size");
    int64_t white = pgm_number(r, 1, UINT16_MAX, "a greatest value");
    r->at += r->at < r->end;
    r->type = &types[white > UINT8_MAX];
    r->is_big_endian = true;
    for (int64_t i = 0, count = make_room(r, is_text ? 1 : r->type->size); i < count; i++) {
        double grey = is_text ? (double)pgm_number(r, 0, white, "a sample") : next_sample(r);
        ((float *)r->image.samples)[i] = (float)(grey / (double)white);
    }
}

raster read_image(const char *path)
{
    size_t length = 0;
    char *bytes = read_file(path, &length);
    reader r = {path, bytes, .end = bytes + length};
    if (strncmp(bytes, "NRRD000", 7) == 0)
        read_nrrd(&r);
    else if (strncmp(bytes, "P2", 2) == 0 || strncmp(bytes, "P5", 2) == 0)
        read_pgm(&r);
    else
        give_up("%s: expected NRRD or PGM", path);
    free(bytes);
    return r.image;
}
