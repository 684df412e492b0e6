/* listing.h - the machine IR as text. */
#ifndef TARGETS_NATIVE_LISTING_H
#define TARGETS_NATIVE_LISTING_H

#include <stil/backend.h>

#include "targets/native/processor.h"

extern const char *const stage_names[AFTER_ALLOCATION + 1];

/* Compiles the job's module once for each stage, and lists it. */
void list_machine_module(machine_job *job, stil_line_taker take, void *user);

#endif
