/* large_frames.h - moves the stack slots that a thread's stack may have no room for to the heap. */
#ifndef TARGETS_COMMON_LARGE_FRAMES_H
#define TARGETS_COMMON_LARGE_FRAMES_H

#include "targets/common/backend.h"

void move_large_frames(backend *b);

#endif
