/* kernels.h - the kernels that reconstruct a continuous field from an image. */
#ifndef KERNELS_H
#define KERNELS_H

enum { MAX_DEGREE = 6 };

/* The coefficients go from that of 1 to that of the highest power. */
typedef struct {
    double coefficients[MAX_DEGREE + 1];
} polynomial;

typedef struct {
    const char *name;
    int continuity; /* how many derivatives a field may take of it */
    int taps;       /* how many voxels it takes along each axis */
    const polynomial *pieces;
} kernel_desc;

/* The list ends in one with no name. */
extern const kernel_desc kernels[];

/* The weight of one of the voxels around a point, as a function of how far the point is past the
 * voxel below it. */
polynomial weight_of_tap(const kernel_desc *k, int tap, int order);

#endif
