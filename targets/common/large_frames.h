/* large_frames.h - moves the stack slots that a thread's stack may have no room for to the heap. */
#ifndef TARGETS_COMMON_LARGE_FRAMES_H
#define TARGETS_COMMON_LARGE_FRAMES_H

#include "targets/common/backend.h"

typedef struct {
    uint64_t most_on_stack;
    const char *allocate, *release; /* imports with the types of calloc and free */
} frame_rules;

void move_large_frames(backend *b, frame_rules rules);

#endif
