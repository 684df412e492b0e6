/* search.c - choosing what to cut.
 *
 * Each kind of cut is tried on all its sites at once, then on halves, quarters and so on.  What
 * goes is gone from the next pass, so k sites that matter among n cost about 2k log n runs.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/reduce/cuts.h"
#include "cli/reduce/reducer.h"

bool is_wanted(const reducer *r, verdict found)
{
    return found.how == r->wanted.how && found.number == r->wanted.number;
}

/* FNV-1a.  Two texts with one hash would cost a cut, and no more. */
static uint64_t hash_of(const input_file *file)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < file->length; i++)
        hash = (hash ^ (unsigned char)file->text[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static bool was_refused(const reducer *r, uint64_t hash)
{
    for (size_t i = 0; i < r->num_refused; i++)
        if (r->refused[i] == hash)
            return true;
    return false;
}

static void note_refusal(reducer *r, uint64_t hash)
{
    uint64_t *longer = realloc(r->refused, (r->num_refused + 1) * sizeof *longer);
    if (longer) {
        r->refused = longer;
        r->refused[r->num_refused++] = hash;
    }
}

/* If the command fails on the candidate as it should, that changes places with the best. */
static int try_candidate(reducer *r, candidate *c, const char *what)
{
    uint64_t hash = hash_of(&c->file);
    if (c->weight >= r->best.weight || was_refused(r, hash))
        return EXIT_DONE;
    /* A terminal shows each run until the next line, which is longer, overwrites it. */
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "run %u\r", r->tester.runs + 1);
    verdict found;
    int status = run_test(&r->tester, &c->file, &found);
    if (status != EXIT_DONE || is_stopped(&r->tester))
        return status;
    if (!is_wanted(r, found)) {
        note_refusal(r, hash);
        return EXIT_DONE;
    }
    candidate old = r->best;
    r->best = *c;
    *c = old;
    fprintf(stderr, "run %u: %s, %zu lines left\n", r->tester.runs, what, r->best.lines);
    return r->saves_early ? save_best(r) : EXIT_DONE;
}

/* Tries the cut on `size` sites, or as many as there are, that end before `*end`.  Moves that to
 * their start, and sets `*total` to the number of sites that there were. */
static int try_chunk(reducer *r, const cut_kind *kind, size_t size, size_t *end, size_t *total)
{
    stil_module *module =
        stil_read_text(r->registry, "candidate.stil", r->best.text, strlen(r->best.text), NULL);
    if (!stil_ok(module)) {
        int status = show_diagnostics(module);
        stil_module_release(module);
        return status;
    }
    site_list sites = list_sites(module, kind->count_sites);
    size_t last = *end < sites.count ? *end : sites.count, first = last > size ? last - size : 0;
    *end = first;
    *total = sites.count;
    candidate c = {0};
    bool is_made = !sites.exhausted && first < last &&
                   make_cuts(module, kind, sites.at + first, last - first) &&
                   make_candidate(r, module, &c);
    free(sites.at);
    stil_module_release(module);
    int status = is_made           ? try_candidate(r, &c, kind->name)
                 : sites.exhausted ? complain(EXIT_BAD_INPUT, "out of memory")
                                   : EXIT_DONE;
    release_candidate(&c);
    return status;
}

static int try_kind(reducer *r, const cut_kind *kind)
{
    for (size_t size = SIZE_MAX, total = 0;; size = (size + 1) / 2) {
        for (size_t end = SIZE_MAX; end > 0;) {
            int status = try_chunk(r, kind, size, &end, &total);
            if (status != EXIT_DONE || is_stopped(&r->tester))
                return status;
        }
        size = size < total ? size : total;
        if (size <= 1)
            return EXIT_DONE;
    }
}

int search(reducer *r)
{
    for (size_t before = SIZE_MAX; r->best.weight < before;) {
        before = r->best.weight;
        for (size_t i = 0; cut_kind_at(i); i++) {
            int status = try_kind(r, cut_kind_at(i));
            if (status != EXIT_DONE || is_stopped(&r->tester))
                return status;
        }
    }
    return EXIT_DONE;
}
