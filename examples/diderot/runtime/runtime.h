/* runtime.h - the functions that compiled code calls, and the structs that it reads. */
#ifndef RUNTIME_H
#define RUNTIME_H

#include "program.h"

/* The values from the command line, or NULL. */
void *given_input(int64_t index);

bool same_text(const char *a, const char *b);
void print_text(const char *text);
void print_int(int64_t number);
void print_real(double number);

/* Replaces a symmetric matrix, of which it reads the upper triangle, by a row of its eigenvalues
 * from the greatest, and then a row for each eigenvector. */
void solve_eigensystem(double *matrix, int64_t size);

typedef enum { BORDER_CLAMP, BORDER_WRAP, BORDER_MIRROR, BORDER_VALUE } border;

typedef struct {
    char *voxels; /* reals: all of the first component, then all of the next, and so on */
    int64_t sizes[3], strides[3], component_stride; /* strides are in bytes */
    double to_index[3][4];                          /* from (x, y, z, 1) in the world */
    int64_t axes, components;
    border border;
    const char *outside; /* the components, for BORDER_VALUE */
} image_desc;

image_desc *load_image(const char *path, int64_t axes, int64_t components);
image_desc *with_border(const image_desc *from, int64_t control, const void *outside);

enum { MAX_TAPS = 6 };

/* Fills a block of `taps` voxels along each axis with those around a point. */
void copy_voxels(char *block, const image_desc *from, int64_t component, int64_t taps, double x,
                 double y, double z);

/* A dynamic sequence is a length, and the buffer that begins with its items.  No item ever changes,
 * so sequences may share a buffer, and the longest of them may grow in it. */
typedef struct buffer {
    _Atomic int64_t length, holders;
    int64_t capacity;
    double items[];
} buffer;

typedef struct {
    buffer *buffer;
    int64_t length;
} sequence;

/* A buffer that begins like this one, which may be NULL, and has `extra` more items to fill in. */
buffer *extend_sequence(buffer *from, int64_t length, int64_t extra, int64_t item_size);
buffer *load_sequence(const char *path, int64_t item_scalar, int64_t item_count);

/* A buffer lasts only until its method returns, unless a strand or a global keeps it. */
void keep_sequence(buffer *kept, buffer *in_place_of);

void add_grid_axis(int64_t size);

/* The place for a strand's parameters.  The rest is initialised when the phase has ended. */
void *new_strand(void);

/* These give pointers to strands, in the order of their birth.  The first gives the others that are
 * nearer than `radius`, as they were when the step began. */
typedef enum { ALL_STRANDS, ACTIVE_STRANDS, STABLE_STRANDS } strand_set;
buffer *find_neighbours(const void *self, double x, double y, double z, double radius);
buffer *list_strands(int64_t set);

/* While strands run, it gives the count from when the step began. */
int64_t count_strands(int64_t set);

void end_active_strands(int64_t status);
void run_task(int64_t number);

#endif
