/* bodies.c - writing the bodies of functions, each on whichever thread is free. */
#include "il/module/diagnostic.h"
#include "il/support/workers.h"
#include "targets/wasm/writer.h"

static const void *copy_of(heap *h, const void *bytes, size_t size)
{
    void *copy = size ? heap_alloc(h, size) : NULL;
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static void write_job(size_t job, unsigned worker, void *with)
{
    const writer *whole = with;
    writer *w = &whole->helpers[worker];
    stil_func *f = (stil_func *)w->spaces[SPACE_FUNC].at[job];
    if (!f->body || heap_exhausted(&w->heap))
        return;
    w->code.text.count = w->gaps.count = 0;
    put_body(w, f);
    w->bodies[job] = (written_body){copy_of(&w->heap, w->code.text.at, w->code.text.count),
                                    copy_of(&w->heap, w->gaps.at, w->gaps.count * sizeof(type_gap)),
                                    w->code.text.count, w->gaps.count};
}

static size_t weigh_job(size_t job, void *with)
{
    return ((const stil_func *)((const writer *)with)->spaces[SPACE_FUNC].at[job])->next_ref;
}

static heap *heap_of_helper(unsigned worker, void *with)
{
    return &((const writer *)with)->helpers[worker].heap;
}

void write_bodies(writer *w)
{
    const uint32_t count = w->spaces[SPACE_FUNC].count, num_symbols = w->m->num_symbols;
    w->bodies = heap_zeroed(&w->heap, count, sizeof *w->bodies);
    w->helpers = heap_zeroed(&w->heap, num_workers(w->m->threads, count), sizeof *w->helpers);
    for (; !heap_exhausted(&w->heap) && w->num_helpers < num_workers(w->m->threads, count);
         w->num_helpers++) {
        writer *helper = &w->helpers[w->num_helpers];
        *helper =
            (writer){.m = w->m, .codes = w->codes, .indexes = w->indexes, .bodies = w->bodies};
        memcpy(helper->spaces, w->spaces, sizeof w->spaces);
        heap_init(&helper->heap, w->heap.max_bytes);
        helper->code.heap = &helper->heap;
        helper->referred = heap_zeroed(&w->heap, num_symbols, sizeof *helper->referred);
    }
    if (heap_exhausted(&w->heap))
        return;
    run_jobs(&w->m->heap, w->m->threads, &(jobs){count, w, write_job, weigh_job, heap_of_helper});
    for (const writer *helper = w->helpers; helper < w->helpers + w->num_helpers; helper++) {
        w->heap.exhausted |= heap_exhausted(&helper->heap);
        w->needs_data_count |= helper->needs_data_count;
        for (uint32_t id = 0; id < num_symbols; id++)
            w->referred[id] |= helper->referred[id];
    }
}

void release_bodies(writer *w)
{
    while (w->num_helpers > 0)
        heap_release(&w->helpers[--w->num_helpers].heap);
}

void put_written_body(writer *w, buffer *out, const symbol *f)
{
    if (heap_exhausted(&w->heap))
        return;
    const written_body body = w->bodies[w->indexes[f->id]];
    uint32_t done = 0;
    for (uint32_t i = 0; i < body.num_gaps; done = body.gaps[i++].offset) {
        say_span(&w->code, body.code + done, body.gaps[i].offset - done);
        if (body.gaps[i].is_signed)
            put_signed(&w->code, type_index(w, body.gaps[i].type));
        else
            put_unsigned(&w->code, type_index(w, body.gaps[i].type));
    }
    say_span(&w->code, body.code + done, body.size - done);
    if (w->code.text.count > LARGEST_BODY)
        report(blame_node(f), "@%s takes %u bytes of WebAssembly, and engines allow %d",
               f->notes.name, w->code.text.count, LARGEST_BODY);
    put_sized(out, &w->code);
}
