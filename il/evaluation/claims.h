/* claims.h - checks what a program claims about its memory: regions, and [noalias] parameters.
 *
 * Both say that no byte is written by one *party* and touched by another.  The parties are the
 * regions, for as long as the host's call lasts; or the pointers that come from a parameter and all
 * the others, for as long as its function runs.  A *ledger* notes who has touched each byte.
 */
#ifndef IL_EVALUATION_CLAIMS_H
#define IL_EVALUATION_CLAIMS_H

#include "il/evaluation/context.h"
#include "il/evaluation/origins.h"

/* The numbers of regions.  A program gives its own from FIRST_REGION on. */
enum { NO_REGION, REGION_OF_CONSTANTS, FIRST_REGION, MOST_REGIONS = 32767 };

/* A pointer that comes from a [noalias] parameter has a *tag* for its origin, which names the
 * claim. */
static inline bool is_tag(uint64_t origin)
{
    return origin >> 63;
}

/* The true origin.  It is 0 for the tag of a call that has ended. */
uint64_t untagged(const stil_context *c, uint64_t origin);

/* Makes the claim of a parameter whose value is in `cell`, and tags that.  False if memory runs
 * out. */
bool claim_noalias(stil_context *c, void *cell, const char *name);

/* Ends all but the first `count` of those claims. */
void end_claims(stil_context *c, uint32_t count);

/* Stops checking the claims on a pointer that is about to become a number, or part of a C type. */
void lose_track_of(stil_context *c, const void *cell);

/* Forgets who has touched some bytes that are now a new object's; or what all regions have. */
void forget_claims_on(stil_context *c, uint64_t address, uint64_t size);
void forget_regions(stil_context *c);

static inline bool has_claims(const stil_context *c)
{
    return c->claims.count || c->program->regions.count;
}

/* Notes an access in the region `c->region`.  False, with the trap worded, if it breaks a claim. */
bool keeps_claims(stil_context *c, pointer p, uint64_t size, bool writing);

#endif
