/* file.c - stil_print_wasm: lowers a module to what the binary format can hold, and writes it. */
#include "il/module/bodies.h"
#include "il/module/diagnostic.h"
#include "il/verify/verify.h"
#include "ops/wasm/vector_codes.h"
#include "passes/lower/lower.h"
#include "targets/wasm/writer.h"

/* An engine's memory for compiling grows as locals times blocks, and V8 gives up well within the
 * format's limit. */
enum { MOST_UNSHARED_LOCALS = 4000 };

typedef struct {
    const writer *w;
    atomic_bool is_encodable;
} survey;

/* Locals are written as they are, unless there are so many that they had better be shared, or one
 * hides which table a callee is from. */
static void survey_func(stil_func *f, void *with)
{
    survey *s = with;
    bool fits = s->is_encodable;
    uint32_t num_locals = 0;
    EACH_NODE (local, f, f->locals)
        fits &= ++num_locals <= MOST_UNSHARED_LOCALS && !is_func_type(type_of(f, local));
    for (ref r = next_in_memory(f, 0); fits && r; r = next_in_memory(f, r)) {
        const node *a = node_at(f, r);
        fits =
            a->kind != NODE_OP || a->erased ||
            (works_on_lanes(a) ? target_has(&wasm_vector_target, f, a) : can_encode(s->w, a->op));
    }
    if (!fits)
        s->is_encodable = false;
}

/* What the reader and the stock passes make needs no copy. */
static bool is_encodable(const writer *w, stil_module *m)
{
    survey s = {w, m->il == wasm_il()};
    for (uint32_t id = 1; id < m->num_types; id++) {
        const stil_type *type = type_by_id(m, id);
        if (stil_type_kind_of(type) == STIL_TYPE_TUPLE ||
            (type && is_vector(type) && (is_mask(type) || !fits_register(type, V128_SIZE))))
            return false;
    }
    if (s.is_encodable)
        for_each_body(m, survey_func, &s);
    return s.is_encodable;
}

static void fit_to_wasm(const stil_module *original, stil_module *m)
{
    finish_for_target(original, m, false, &wasm_vector_target);
}

static bool write_module(writer *w, FILE *file)
{
    buffer out = {&w->heap, {0}};
    w->code.heap = &w->heap;
    w->indexes = heap_zeroed(&w->heap, w->m->num_symbols, sizeof *w->indexes);
    w->referred = heap_zeroed(&w->heap, w->m->num_symbols, sizeof *w->referred);
    if (!heap_exhausted(&w->heap))
        put_sections(w, &out);
    return stil_ok(w->m) && write_buffer(file, &out);
}

bool stil_print_wasm(FILE *file, stil_module *module, unsigned flags)
{
    if (!check_flags(blame_module(module), "stil_print_wasm", flags, 0) || !file ||
        !ensure_sound(module))
        return false;
    writer w = {0};
    lowering_residue residue = {0};
    heap_init(&w.heap, module->heap.max_bytes);
    w.codes = heap_zeroed(&w.heap, wasm_il()->num_ops, sizeof *w.codes);
    if (w.codes) {
        find_codes(&w);
        const translation_goal goal = {.is_for_back_end = true,
                                       .lacks_structs = true,
                                       .calls = CALLS_HELPERS,
                                       .residue = &residue};
        w.m = is_encodable(&w, module)
                  ? module
                  : lower_beyond_base(module, base_il(), goal, &lowering_to_wasm,
                                      module->has_vectors || module->awaits_target ? fit_to_wasm
                                                                                   : NULL);
    }
    bool written = stil_ok(w.m) && write_module(&w, file);
    if (!w.m || heap_exhausted(&w.heap) || heap_exhausted(&w.m->heap))
        module->heap.exhausted = true;
    else if (w.m != module && stil_ok(module))
        adopt_diagnostics(module, w.m);
    if (w.m != module)
        stil_module_release(w.m);
    free_residue(&residue);
    release_bodies(&w);
    heap_release(&w.heap);
    return written;
}
