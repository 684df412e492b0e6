/* compile.c - takes each function through selection, allocation and assembly, on several threads.
 */
#include "targets/native/compile.h"

#include <stil/lower.h>

#include "il/module/diagnostic.h"
#include "il/support/workers.h"
#include "targets/native/allocation/allocator.h"
#include "targets/native/select.h"

static const processor *processor_with(const calling_convention *convention)
{
    return convention == &system_v ? &x86_64 : convention == &aapcs64 ? &aarch64 : NULL;
}

const processor *host_processor(void)
{
    const processor *own = processor_with(host_convention());
    return own && own->find_features("native", &(unsigned){0}) ? own : NULL;
}

/* A model says which processor it is of. */
static const calling_convention *convention_implied(const stil_module *m, const char *cpu)
{
    unsigned features;
    return cpu && x86_64.find_features(cpu, &features)    ? x86_64.convention
           : cpu && aarch64.find_features(cpu, &features) ? aarch64.convention
                                                          : convention_for(m);
}

bool choose_processor(machine_job *job, stil_module *log, const char *target, const char *cpu)
{
    const bool is_for_host = job->is_for_engine || (cpu && strcmp(cpu, "native") == 0);
    job->processor = processor_with(target        ? convention_named(target)
                                    : is_for_host ? host_convention()
                                                  : convention_implied(log, cpu));
    if (target && !job->processor)
        return report(blame_module(log),
                      "stil makes no native code for '%s'; the targets are " KNOWN_TARGETS, target);
    if (!job->processor)
        return report(blame_module(log),
                      "stil makes native code only for Linux on " KNOWN_TARGETS
                      "; name one as the target, or use the C compiler or the interpreter");
    if (is_for_host && job->processor->convention != host_convention())
        return report(blame_module(log), "this processor is no %s; name a model, such as %s",
                      job->processor->convention->target, job->processor->oldest_model);
    if (log->pointer_bits != 64)
        return report(blame_module(log),
                      "native code has pointers of 64 bits, and the module has %u",
                      log->pointer_bits);
    unsigned own = 0;
    const bool can_run = job->processor->find_features("native", &own);
    if (is_for_host && !can_run)
        return report(blame_module(log),
                      "this processor is older than %s, which native code needs; use the C "
                      "compiler or the interpreter",
                      job->processor->oldest_model);
    if (!job->processor->find_features(cpu           ? cpu
                                       : is_for_host ? "native"
                                                     : job->processor->oldest_model,
                                       &job->features))
        return report(blame_module(log), "there is no processor called '%s'; there are %s", cpu,
                      job->processor->known_models);
    if (is_for_host && (job->features & ~own))
        return report(blame_module(log), "this processor cannot run code for %s", cpu);
    job->vectors = job->processor->vectors_for(job->features);
    return true;
}

static bool is_func_ready(const stil_func *f, uint64_t most_in_slots)
{
    uint64_t in_slots = 0;
    for (uint32_t i = 0; i < f->num_pages; i++) {
        const node *n = (const node *)(f->pages[i] + 1);
        const node *const end =
            n - 1 + (i + 1 < f->num_pages ? PAGE_SLOTS : f->next_ref - i * PAGE_SLOTS);
        for (; n < end; n += 1 + (n->kind == NODE_BLOCK)) {
            /* Few nodes pass this one test, which a processor therefore predicts. */
            if (!((n->kind == NODE_OP) &
                  ((n->op >= NUM_STOCK_OPS) | (n->op == STOCK_stack_slot))) ||
                n->erased)
                continue;
            if (n->op >= NUM_STOCK_OPS)
                return false;
            in_slots += (uint64_t)attrs_of(n)[0].integer;
        }
    }
    return !f->locals && in_slots <= most_in_slots;
}

bool is_ready_for_machine(const stil_module *m, uint64_t most_in_slots)
{
    if (m->has_vectors || m->awaits_target ||
        (m->il != base_il() && (m->il->parent != base_il() || m->il->lowering || m->il->num_types)))
        return false;
    for (const stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
        if (!is_func_ready(f, most_in_slots))
            return false;
    return true;
}

span library_name(stock_id id)
{
    if (id == STOCK_copy_memory || id == STOCK_fill_memory)
        return span_of(id == STOCK_copy_memory ? "memmove" : "memset");
    const char *call = stil_find_clause(base_il()->ops[id]->clauses, STIL_CLAUSE_C)->text;
    return (span){call, strcspn(call, "(")};
}

/* ---- Functions ---- */

/* What one thread works with. */
typedef struct {
    machine_func mf;
    selector selector;
    allocator allocator;
    assembler assembler;
    arena lasting;
} workshop;

typedef struct {
    machine_job *job;
    machine_code *code;
    workshop *shops;
} compilation;

static bool has_room_for_frame(const machine_func *mf)
{
    uint64_t size = mf->slots_size;
    for (unsigned area = 0; area < NUM_AREAS; area++)
        size += mf->area_sizes[area];
    return size <= 1 << 30 ||
           report(blame_func(mf->f), "the frame of @%s would take more than 1 GiB",
                  mf->f->symbol.notes.name);
}

static void compile_func(size_t index, unsigned worker, void *with)
{
    const compilation *c = with;
    const machine_job *job = c->job;
    workshop *shop = &c->shops[worker];
    machine_func *mf = &shop->mf;
    mf->f = (stil_func *)c->code->funcs[index].f;
    select_instructions(&shop->selector);
    if (!is_func_ok(mf->f) || heap_exhausted(mf->heap))
        return;
    if (job->trial.observe)
        job->trial.observe(mf, AFTER_SELECTION, job->trial.with);
    allocate_registers(&shop->allocator);
    if (heap_exhausted(mf->heap) || !has_room_for_frame(mf))
        return;
    if (job->trial.observe)
        job->trial.observe(mf, AFTER_ALLOCATION, job->trial.with);
    c->code->funcs[index] = assemble_func(&shop->assembler, &shop->lasting, &c->code->pool);
}

static size_t weigh_func(size_t index, void *with)
{
    return ((const compilation *)with)->code->funcs[index].f->next_ref;
}

static void open_workshop(workshop *shop, const machine_job *job, heap *h)
{
    shop->mf.job = job;
    shop->mf.heap = h;
    shop->selector.mf = shop->allocator.mf = &shop->mf;
    shop->assembler.mf = &shop->mf;
    shop->selector.processor = shop->allocator.processor = shop->assembler.processor =
        job->processor;
}

static bool place_funcs(const machine_job *job, machine_code *code)
{
    const uint32_t most = job->processor->most_code_bytes;
    uint64_t size = 0;
    for (compiled_func *f = code->funcs; f < code->funcs + code->num_funcs; f++) {
        f->offset = (uint32_t)round_up(size, f->alignment);
        if ((size = (uint64_t)f->offset + f->size) > most)
            return report(blame_module(job->m), "the module's code would take more than %u MiB",
                          most >> 20);
    }
    code->size = (uint32_t)size;
    return true;
}

bool compile_module(machine_job *job, machine_code *code)
{
    stil_module *m = job->m;
    *code = (machine_code){.num_funcs = 0};
    heap_init(&code->heap, m->heap.max_bytes);
    pool_init(&code->pool, &code->heap, 8);
    heap scratch;
    heap_init(&scratch, m->heap.max_bytes);
    job->symbols = pool_alloc(&code->pool, m->num_symbols * sizeof *job->symbols);
    code->funcs = pool_alloc(&code->pool, m->num_symbols * sizeof *code->funcs);
    const unsigned threads = job->trial.observe ? 1 : m->threads,
                   count = num_workers(threads, m->num_symbols);
    compilation c = {job, code, heap_zeroed(&scratch, count, sizeof *c.shops)};
    if (job->symbols && code->funcs && c.shops && study_types(job, &code->heap)) {
        EACH_SYMBOL (s, m) {
            job->symbols[s->id] = s;
            if (s->kind == NODE_FUNC && ((stil_func *)s)->body)
                code->funcs[code->num_funcs++] = (compiled_func){.f = (stil_func *)s};
        }
        for (unsigned i = 0; i < count; i++)
            open_workshop(&c.shops[i], job, &scratch);
        run_jobs(&scratch, threads, &(jobs){code->num_funcs, &c, compile_func, weigh_func, NULL});
    }
    if (heap_exhausted(&scratch) || heap_exhausted(&code->heap))
        m->heap.exhausted = true;
    heap_release(&scratch);
    return stil_ok(m) && place_funcs(job, code);
}

void release_machine_code(machine_code *code)
{
    pool_release(&code->pool);
    heap_release(&code->heap);
}

void copy_code(const machine_job *job, const machine_code *code, uint8_t *to)
{
    uint32_t end = 0;
    for (const compiled_func *f = code->funcs; f < code->funcs + code->num_funcs; f++) {
        job->processor->write_padding(to + end, f->offset - end);
        memcpy(to + f->offset, f->bytes, f->size);
        end = f->offset + f->size;
    }
}
