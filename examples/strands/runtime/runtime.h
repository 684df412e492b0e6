/* runtime.h - what a compiled program links with.  It does not need stil.
 *
 * A program is three functions.  `setup` takes the inputs, and describes the strands through the
 * calls below.  `create` fills in the state of the strand with some index.  `step` updates one, and
 * returns 0 while it is active, 1 once it is stable, and 2 if it has died.
 */
#ifndef RUNTIME_H
#define RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

/* Runs strands until none is active, writes the outputs, and returns the exit status. */
int strands_main(int argc, char **argv, void (*setup)(void), void (*create)(void *, int64_t),
                 int32_t (*step)(void *), bool in_parallel);

/* The value of the option --NAME, or the usual one.  A name is a string; the IL has only `void *`.
 */
bool strands_bool(void *name, bool usual);
int64_t strands_int(void *name, int64_t usual);
double strands_real(void *name, int64_t index, int64_t count, double usual);

/* Loads an image as floats, and then tells its sizes. */
void *strands_image(void *name, void *usual_file, int64_t axes);
int64_t strands_image_size(int64_t axis);

/* A state is so many slots of 8 bytes, and an output some of them. */
void strands_state(int64_t slots);
void strands_output(void *name, int64_t first_slot, int64_t slots);

/* Adds an axis along which there are strands, slowest first. */
void strands_axis(int64_t count, bool is_grid);

#endif
