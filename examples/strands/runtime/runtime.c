/* runtime.c - options, the loop over strands, and outputs. */
#include "runtime.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"

#ifdef _OPENMP
#define PRAGMA(text) _Pragma(#text)
#else
#define PRAGMA(text)
#endif

enum { ACTIVE, STABLE, DEAD };
enum { MAX_OUTPUTS = 32, MAX_STRANDS = 1 << 30 };

typedef struct {
    const char *name, *file;
    int64_t first_slot, slots;
} output;

static struct {
    char **args;
    int num_args;
    bool *is_taken;
    raster *images;
    size_t num_images;
    output outputs[MAX_OUTPUTS];
    int num_outputs;
    int64_t slots, count, sizes[3];
    int axes;
    bool is_grid;
} world;

/* ---- Options ---- */

static const char *option(const char *name)
{
    const char *value = NULL;
    for (int i = 0; i + 1 < world.num_args; i += 2) {
        if (strncmp(world.args[i], "--", 2) == 0 && strcmp(world.args[i] + 2, name) == 0) {
            world.is_taken[i] = true;
            value = world.args[i + 1];
        }
    }
    return value;
}

bool strands_bool(void *name, bool usual)
{
    const char *text = option(name);
    if (text && strcmp(text, "true") != 0 && strcmp(text, "false") != 0)
        give_up("--%s: expected true or false, found '%s'", (char *)name, text);
    return text ? *text == 't' : usual;
}

int64_t strands_int(void *name, int64_t usual)
{
    const char *text = option(name);
    char *end = NULL;
    errno = 0;
    int64_t value = text ? strtoll(text, &end, 10) : usual;
    if (text && (errno || end == text || *end))
        give_up("--%s: expected an int, found '%s'", (char *)name, text);
    return value;
}

double strands_real(void *name, int64_t index, int64_t count, double usual)
{
    const char *text = option(name), *at = text;
    for (int64_t i = 0; text && i <= index; i++) {
        char *end = NULL;
        usual = strtod(at, &end);
        if (end == at || *end != (i + 1 < count ? ',' : '\0'))
            give_up("--%s: expected %d real%s, found '%s'", (char *)name, (int)count,
                    count > 1 ? "s with commas between" : "", text);
        at = end + 1;
    }
    return usual;
}

void *strands_image(void *name, void *usual_file, int64_t axes)
{
    const char *file = option(name) ? option(name) : usual_file;
    if (!*file)
        give_up("--%s FILE is needed", (char *)name);
    world.images = allocated(realloc(world.images, (world.num_images + 1) * sizeof *world.images));
    raster *image = &world.images[world.num_images++];
    *image = read_image(file);
    if (image->axes != axes)
        give_up("%s: expected an image of %d axes, found %d", file, (int)axes, image->axes);
    return image->samples;
}

int64_t strands_image_size(int64_t axis)
{
    return world.images[world.num_images - 1].sizes[axis];
}

/* ---- Strands ---- */

void strands_state(int64_t slots)
{
    world.slots = slots ? slots : 1;
}

void strands_output(void *name, int64_t first_slot, int64_t slots)
{
    world.outputs[world.num_outputs++] = (output){name, option(name), first_slot, slots};
}

void strands_axis(int64_t count, bool is_grid)
{
    if (count < 1 || count > MAX_STRANDS / world.count)
        give_up("there must be from 1 to %d strands", MAX_STRANDS);
    world.sizes[world.axes++] = count;
    world.count *= count;
    world.is_grid = is_grid;
}

/* A collection leaves out the dead.  A grid has zeros in their place. */
static bool write_output(const output *o, const double *states, const char *statuses)
{
    double *values = allocated(calloc((size_t)world.count, (size_t)o->slots * sizeof *values));
    int64_t count = 0;
    for (int64_t i = 0; i < world.count; i++) {
        if (statuses[i] != DEAD)
            memcpy(values + count * o->slots, states + i * world.slots + o->first_slot,
                   (size_t)o->slots * sizeof *values);
        count += statuses[i] != DEAD || world.is_grid;
    }
    raster result = {world.is_grid ? world.axes : 1, {count}, o->slots, values};
    for (int axis = 0; world.is_grid && axis < world.axes; axis++)
        result.sizes[axis] = world.sizes[world.axes - 1 - axis];
    bool is_written = write_values(o->file, &result);
    free(values);
    return is_written;
}

int strands_main(int argc, char **argv, void (*setup)(void), void (*create)(void *, int64_t),
                 int32_t (*step)(void *), bool in_parallel)
{
    world.args = argv + 1;
    world.num_args = argc - 1;
    world.is_taken = allocated(calloc((size_t)argc, sizeof(bool)));
    world.count = 1;
    setup();
    for (int i = 0; i < world.num_args; i += 2)
        if (!world.is_taken[i])
            give_up("'%s' is not an input or an output, as --NAME VALUE", world.args[i]);

    const int64_t count = world.count, slots = world.slots;
    double *states = allocated(calloc((size_t)count, (size_t)slots * sizeof *states));
    char *statuses = allocated(calloc((size_t)count, 1));
    (void)in_parallel;
    PRAGMA(omp parallel for if (in_parallel))
    for (int64_t i = 0; i < count; i++)
        create(states + i * slots, i);
    for (int64_t active = count; active > 0;) {
        active = 0;
        PRAGMA(omp parallel for if (in_parallel) reduction(+ : active) schedule(dynamic, 512))
        for (int64_t i = 0; i < count; i++) {
            if (statuses[i] == ACTIVE)
                statuses[i] = (char)step(states + i * slots);
            active += statuses[i] == ACTIVE;
        }
    }

    bool is_written = true;
    for (int i = 0; i < world.num_outputs; i++)
        is_written &= write_output(&world.outputs[i], states, statuses);
    while (world.num_images)
        free(world.images[--world.num_images].samples);
    free(world.images);
    free(world.is_taken);
    free(states);
    free(statuses);
    return !is_written;
}
