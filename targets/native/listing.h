/* listing.h - the machine IR as text. */
#ifndef TARGETS_NATIVE_LISTING_H
#define TARGETS_NATIVE_LISTING_H

#include <stil/backend.h>

#include "targets/native/processor.h"

typedef struct {
    machine_stage stage;
    stil_line_taker take;
    void *user;
} listing_request;

/* For a job's `observe`, with a listing_request. */
void list_machine_func(const machine_func *mf, machine_stage stage, void *request);

#endif
