/* file.c - getting a module to what the binary format has, and writing it. */
#include "passes/passes.h"
#include "printers/wasm/writer.h"

enum { LONGEST_CHAIN = 100 };

static bool is_encodable_func(const writer *w, const stil_func *f)
{
    EACH_BLOCK (b, f)
        EACH_NODE (a, f, b->node.first)
            if (a->kind == NODE_OP && !can_encode(w, a->op))
                return false;
    return !f->locals;
}

/* What the reader and -O make needs no copy. */
static bool is_encodable(const writer *w, const stil_module *m)
{
    if (m->il != wasm_il())
        return false;
    for (uint32_t id = 1; id < m->num_types; id++)
        if (stil_type_kind_of(type_by_id(m, id)) == STIL_TYPE_TUPLE)
            return false;
    for (const stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
        if (!is_encodable_func(w, f))
            return false;
    return true;
}

static stil_module *lowered_copy(stil_module *module)
{
    static const stil_pass *const tidying[] = {&dce_pass};
    stil_module *m = module;
    for (int steps = 0;; steps++) {
        bool is_last = !stil_lower_il(m->il) || m->il == wasm_il() || steps == LONGEST_CHAIN;
        bool is_foreign = m->il != wasm_il();
        const stil_module_options options = {.pointer_bits = m->pointer_bits,
                                             .max_bytes = m->heap.max_bytes};
        stil_module *made =
            translate_module(m, is_last ? wasm_il() : stil_lower_il(m->il),
                             is_last ? &lowering_to_wasm : m->il->lowering, &options, NULL);
        if (m != module)
            stil_module_release(m);
        m = made;
        if (is_last && is_foreign && stil_ok(m))
            stil_run_passes(m, tidying, COUNT_OF(tidying), NULL);
        if (is_last || !stil_ok(m))
            return m;
    }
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
    (void)flags;
    if (!file || !stil_verify(module))
        return false;
    writer w = {0};
    heap_init(&w.heap, module->heap.max_bytes);
    w.codes = heap_zeroed(&w.heap, wasm_il()->num_ops, sizeof *w.codes);
    if (w.codes) {
        find_codes(&w);
        w.m = is_encodable(&w, module) ? module : lowered_copy(module);
    }
    bool written = stil_ok(w.m) && write_module(&w, file);
    if (!w.m || heap_exhausted(&w.heap) || heap_exhausted(&w.m->heap))
        module->heap.exhausted = true;
    else if (w.m != module && stil_ok(module))
        adopt_diagnostics(module, w.m);
    if (w.m != module)
        stil_module_release(w.m);
    heap_release(&w.heap);
    return written;
}
