/* bodies.c - reads the code section, whose bodies several threads may read at once.
 *
 * The threads report no errors.  Instead the first body that failed is read again afterwards, so
 * the error is the same with any number of threads.
 */
#include "builders/readers/wasm/reader.h"
#include "il/layout.h"
#include "il/support/workers.h"

typedef struct {
    reader *readers;             /* by worker */
    VEC(const uint8_t *) starts; /* of each body, and then of what follows the last */
    bool *is_read;
} code_section;

static void read_locals(reader *r, const stil_func *f)
{
    uint32_t total = f->symbol.type->num_params;
    r->locals.count = 0;
    for (uint32_t i = 0; i < total; i++)
        vec_push(r->heap, &r->locals, (local_group){i + 1, f->symbol.type->parts[i]});
    for (uint32_t groups = read_count(r); groups > 0 && is_reading(r); groups--) {
        r->mark = r->at;
        uint32_t count = read_u32(r);
        const stil_type *type = read_value_type(r);
        if (count > MOST_LOCALS - total)
            refuse_input(r, "a function may have at most %d locals", MOST_LOCALS);
        else
            total += count;
        vec_push(r->heap, &r->locals, (local_group){total, type});
    }
    if (total > r->declared.count)
        vec_resize(r->heap, &r->declared, total);
}

static void read_body(reader *r, uint32_t number)
{
    r->mark = r->at;
    stil_func *f = symbol_at(r, SPACE_FUNC, r->num_imports[SPACE_FUNC] + number);
    uint32_t size = read_count(r);
    if (!is_reading(r))
        return;
    const uint8_t *end = r->end;
    r->end = r->at + size;
    read_locals(r, f);
    const uint8_t *code = r->at;
    if (validate_body(r, f)) {
        r->at = code;
        build_body(r, f);
        f->is_sound = is_func_ok(f); /* validation has checked all that the verifier would */
    }
    r->end = end;
}

static void read_job(size_t job, unsigned worker, void *with)
{
    const code_section *s = with;
    reader r = s->readers[worker];
    r.at = s->starts.at[job];
    r.end = s->starts.at[job + 1];
    r.failed = false;
    read_body(&r, (uint32_t)job);
    s->is_read[job] = is_reading(&r);
    s->readers[worker] = r;
}

static size_t weigh_job(size_t job, void *with)
{
    const code_section *s = with;
    return (size_t)(s->starts.at[job + 1] - s->starts.at[job]);
}

static void free_body_state(reader *r)
{
    vec_free(r->heap, &r->locals);
    vec_free(r->heap, &r->declared);
    vec_free(r->heap, &r->targeted);
    vec_free(r->heap, &r->labels);
    vec_free(r->heap, &r->clauses);
}

/* Returns how many bodies have been read before any failed, and leaves `r` after them. */
static uint32_t read_quietly(reader *r, uint32_t count)
{
    code_section s = {0};
    reader quiet = *r;
    quiet.forgiving = true;
    while (!quiet.failed && vec_push(r->heap, &s.starts, quiet.at) && s.starts.count <= count)
        read_span(&quiet, read_count(&quiet));
    uint32_t found = s.starts.count - 1, done = 0;
    unsigned workers = num_workers(r->m->threads, found);
    s.readers = heap_zeroed(r->heap, workers, sizeof *s.readers);
    s.is_read = heap_zeroed(r->heap, s.starts.count, sizeof *s.is_read);
    if (is_reading(r)) {
        for (unsigned i = 0; i < workers; i++)
            s.readers[i] = quiet;
        run_jobs(&r->m->heap, r->m->threads, &(jobs){found, &s, read_job, weigh_job, NULL});
        for (unsigned i = 0; i < workers; i++)
            free_body_state(&s.readers[i]);
        while (s.is_read[done])
            done++;
        r->at = s.starts.at[done];
    }
    heap_free(r->heap, s.readers);
    heap_free(r->heap, s.is_read);
    vec_free(r->heap, &s.starts);
    return done;
}

void read_bodies(reader *r, uint32_t count)
{
    r->num_bodies = read_quietly(r, count);
    if (r->num_bodies < count && is_reading(r))
        read_body(r, r->num_bodies);
    free_body_state(r);
}
