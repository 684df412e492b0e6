/* reducer.h - the state of `stil reduce`, which reduce.c sets up and search.c works on. */
#ifndef CLI_REDUCE_REDUCER_H
#define CLI_REDUCE_REDUCER_H

#include "cli/reduce/tester.h"

/* A module that verifies.  Edits cannot be undone, so each cut starts from its text. */
typedef struct {
    char *text;
    input_file file; /* what the command is given: the same text, or WebAssembly */
    size_t weight, lines;
} candidate;

typedef struct {
    const stil_registry *registry;
    const options *o;
    const char *output;
    bool as_wasm;
    bool saves_early; /* the output is a file, which can be replaced again and again */
    tester tester;
    verdict wanted;
    candidate best;
    uint64_t *refused; /* hashes of the candidates that did not fail as wanted */
    size_t num_refused;
} reducer;

/* Returns false if the module does not read back from its file.  Release it either way. */
bool make_candidate(const reducer *r, stil_module *module, candidate *c);
void release_candidate(candidate *c);

bool is_wanted(const reducer *r, verdict found);
int save_best(const reducer *r);

/* Cuts until no cut is left that keeps the failure, or the tester is stopped. */
int search(reducer *r);

#endif
