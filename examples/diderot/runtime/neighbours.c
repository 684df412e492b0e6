/* neighbours.c - finds the strands near a point, with a k-d tree.
 *
 * The tree is an array.  The middle of each range splits the rest along one axis, and the axes take
 * turns.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "world.h"

enum { LEAF = 8 };

typedef struct {
    double at[3];
    size_t index;
} place;

static pile surveyed; /* a copy of the strands */
static pile places, tree;

static void swap(place *a, place *b)
{
    const place kept = *a;
    *a = *b;
    *b = kept;
}

/* Quickselect: nothing before the middle is then greater, and nothing after it is less. */
static void find_median(place *p, ptrdiff_t count, int axis)
{
    for (ptrdiff_t low = 0, high = count - 1, middle = count / 2; low < high;) {
        const double pivot = p[low + (high - low) / 2].at[axis];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (p[i].at[axis] < pivot)
                i++;
            while (p[j].at[axis] > pivot)
                j--;
            if (i <= j)
                swap(&p[i++], &p[j--]);
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
}

static int next_axis(int axis)
{
    return axis + 1 < options.program->pos_axes ? axis + 1 : 0;
}

static void arrange(place *p, size_t count, int axis) /* NOLINT(misc-no-recursion): it halves */
{
    if (count <= LEAF)
        return;
    find_median(p, (ptrdiff_t)count, axis);
    arrange(p, count / 2, next_axis(axis));
    arrange(p + count / 2 + 1, (count - 1) / 2, next_axis(axis));
}

static void copy_pile(pile *to, const pile *from)
{
    to->size = 0;
    if (from->size)
        memcpy(add_to_pile(to, from->size), from->bytes, from->size);
}

void survey_strands(void)
{
    pile now = {0};
    for (size_t i = 0; i < count_all(); i++) {
        place p = {.index = i};
        for (int axis = 0; axis < options.program->pos_axes; axis++)
            p.at[axis] = real_at(strand_at(i) + options.program->pos_offset, (size_t)axis);
        if (world.statuses.bytes[i] != DEAD && !isnan(p.at[0] + p.at[1] + p.at[2]))
            *(place *)add_to_pile(&now, sizeof p) = p;
    }
    if (now.size != places.size || (now.size && memcmp(now.bytes, places.bytes, now.size) != 0)) {
        copy_pile(&tree, &now);
        arrange((place *)tree.bytes, tree.size / sizeof(place), 0);
    }
    free_pile(&places);
    places = now;
    copy_pile(&surveyed, &world.strands);
}

typedef struct {
    place centre; /* its index is that of the strand that asks */
    double radius;
    buffer *found;
    int64_t count;
} query;

static void consider(query *q, const place *p)
{
    double square = 0;
    for (int axis = 0; axis < 3; axis++)
        square += (p->at[axis] - q->centre.at[axis]) * (p->at[axis] - q->centre.at[axis]);
    if (!(square < q->radius * q->radius) || p->index == q->centre.index)
        return;
    if (q->count == q->found->capacity)
        q->found = extend_sequence(q->found, q->count, 1, sizeof(char *));
    ((char **)q->found->items)[q->count++] =
        surveyed.bytes + p->index * options.program->strand_size;
}

static void search(query *q, const place *p, size_t count, int axis) /* NOLINT(misc-no-recursion) */
{
    if (count <= LEAF) {
        for (size_t i = 0; i < count; i++)
            consider(q, &p[i]);
        return;
    }
    const place *middle = &p[count / 2];
    consider(q, middle);
    if (q->centre.at[axis] - q->radius <= middle->at[axis])
        search(q, p, count / 2, next_axis(axis));
    if (q->centre.at[axis] + q->radius >= middle->at[axis])
        search(q, middle + 1, (count - 1) / 2, next_axis(axis));
}

static int by_address(const void *a, const void *b)
{
    const char *x = *(char *const *)a, *y = *(char *const *)b;
    return (x > y) - (x < y);
}

buffer *find_neighbours(const void *self, double x, double y, double z, double radius)
{
    const size_t index =
        (size_t)((const char *)self - world.strands.bytes) / options.program->strand_size;
    query q = {{{x, y, z}, index}, radius, new_buffer(32, sizeof(char *)), 0};
    if (radius > 0)
        search(&q, (const place *)tree.bytes, tree.size / sizeof(place), 0);
    qsort(q.found->items, (size_t)q.count, sizeof(char *), by_address);
    q.found->length = q.count;
    return q.found;
}
