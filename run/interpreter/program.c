/* program.c - preparing a module: giving each symbol its address and each function its code. */
#include <string.h>

#include "il/evaluation/origins.h"
#include "il/module/diagnostic.h"
#include "il/support/chunks.h"
#include "il/verify/verify.h"
#include "run/interpreter/translate.h"

static bool place_symbols(stil_program *p)
{
    address_space space = address_space_of(p->module);
    p->end_of_data = space.funcs + (uint64_t)p->num_symbols * FUNC_STRIDE + space.gap;
    EACH_SYMBOL (s, p->module) {
        prepared_symbol *prepared = &p->symbols[s->id];
        const stil_data *data = (const stil_data *)s;
        *prepared = (prepared_symbol){.symbol = s, .imported = s->linkage == STIL_IMPORTED};
        if (s->kind == NODE_FUNC) {
            prepared->address = space.funcs + (uint64_t)s->id * FUNC_STRIDE;
        } else if (s->kind == NODE_GLOBAL) {
            prepared->address = p->globals_size;
            p->globals_size = round_up(p->globals_size + size_with_origins(s->type), 16);
        } else if (s->kind == NODE_DATA && !prepared->imported) {
            prepared->address = round_up(p->end_of_data, data->alignment);
            p->end_of_data = prepared->address + data->size + space.gap;
            if (p->end_of_data > space.stack)
                return report(blame_node(s), "@%s does not fit in the interpreter's address space",
                              s->notes.name);
        }
    }
    return true;
}

static bool share_symbols(stil_program *p, const uintptr_t *addresses)
{
    EACH_SYMBOL (s, p->module) {
        prepared_symbol *prepared = &p->symbols[s->id];
        *prepared = (prepared_symbol){
            .symbol = s, .imported = s->linkage == STIL_IMPORTED, addresses[s->id]};
        const span key = {(const char *)&prepared->address, sizeof prepared->address};
        map_entry *entry = s->kind == NODE_FUNC && !prepared->imported
                               ? map_insert(&p->heap, &p->funcs_by_address, key)
                               : NULL;
        if (entry)
            entry->pointer = prepared;
    }
    return !heap_exhausted(&p->heap);
}

static bool prepare(stil_program *p, const uintptr_t *addresses)
{
    p->symbols = heap_zeroed(&p->heap, p->num_symbols, sizeof *p->symbols);
    if (!p->symbols || !(addresses ? share_symbols(p, addresses) : place_symbols(p)))
        return false;
    EACH_SYMBOL (s, p->module)
        if (s->kind == NODE_FUNC && s->linkage != STIL_IMPORTED &&
            !translate_func(p, &p->symbols[s->id]))
            return false;
    return true;
}

stil_program *stil_new_program(stil_module *module)
{
    return new_shared_program(module, NULL, NULL);
}

stil_program *new_shared_program(stil_module *module, const uintptr_t *addresses,
                                 const symbol *const *foreign_callers)
{
    if (!ensure_sound(module))
        return NULL;
    stil_program *p = chunk_alloc(sizeof *p);
    if (!p) {
        module->heap.exhausted = true;
        return NULL;
    }
    memset(p, 0, sizeof *p);
    p->module = module;
    p->il = module->il;
    p->run = stil_run;
    p->num_symbols = module->num_symbols;
    p->is_shared = addresses;
    p->foreign_callers = foreign_callers;
    heap_init(&p->heap, module->heap.max_bytes);
    pool_init(&p->pool, &p->heap, 16);
    if (prepare(p, addresses))
        return p;
    if (heap_exhausted(&p->heap))
        module->heap.exhausted = true;
    stil_program_release(p);
    return NULL;
}

void stil_program_release(stil_program *program)
{
    if (program) {
        pool_release(&program->pool);
        heap_release(&program->heap);
        chunk_free(program, sizeof *program);
    }
}
