/* compile.c - what all engines share: lowering a copy of the module, and the table of exports. */
#include <stil/lower.h>
#include <stil/pass.h>

#include "il/checks.h"
#include "il/module/copy.h"
#include "il/module/diagnostic.h"
#include "il/module/symbol.h"
#include "il/support/chunks.h"
#include "il/verify/verify.h"
#include "passes/link/link.h"
#include "passes/scalar/dce.h"
#include "run/engines/services.h"
#include "targets/common/borders.h"
#include "targets/common/c_words.h"
#include "targets/common/large_frames.h"
#include "targets/common/stand_ins.h"
#include "targets/native/compile.h"

/* Well within the margin of the stack's limit. */
enum { MOST_IN_SLOTS = 16 << 10 };

typedef struct {
    const symbol *symbol; /* while compiling */
    uintptr_t address;
    uint64_t size;
    bool is_func;
} exported;

static bool check_options(stil_module *m, const stil_engine_options *options)
{
    if (!LEAVES_RESERVED(options))
        return report(blame_module(m), RESERVED_IS_SET(stil_engine_options));
    if ((unsigned)options->engine > STIL_ENGINE_CC)
        return report(blame_module(m), "%u is not an engine", (unsigned)options->engine);
    if (options->num_imports && !options->imports)
        return report(blame_module(m), "stil_compile is told of imports, and given none");
    if (m->pointer_bits != 8 * sizeof(void *))
        return report(blame_module(m),
                      "the module has pointers of %u bits, and cannot share them with its host",
                      m->pointer_bits);
    return check_flags(blame_module(m), "stil_compile", options->flags,
                       STIL_STOPPABLE | STIL_NAMES_FOR_PERF | STIL_NAMES_FOR_GDB);
}

/* ---- Lowering ---- */

/* Most modules of `base` need no copy, which would take as long as all the rest. */
static bool is_ready(const engine_job *job)
{
    EACH_SYMBOL (s, job->b.m)
        if (s->linkage == STIL_IMPORTED ? num_fixed_params(s) || stil_annotation(s, TEMPORARY_KEY)
                                        : is_sharer(s))
            return false;
    return job->options->engine == STIL_ENGINE_NATIVE &&
           is_ready_for_machine(job->b.m, MOST_IN_SLOTS);
}

static bool optimize_for_engine(engine_job *job, bool needs_tidying)
{
    stil_module *m = job->b.m;
    machine_job machine = {.is_for_engine = true};
    if (job->options->engine != STIL_ENGINE_NATIVE)
        return !needs_tidying || job->options->engine == STIL_ENGINE_INTERPRETER ||
               stil_optimize(m, NULL);
    return choose_processor(&machine, m, NULL, job->options->cpu) &&
           finish_for_target(job->b.original, m, needs_tidying, &machine.vectors);
}

static bool lower_copy(engine_job *job)
{
    backend *b = &job->b;
    const bool is_interpreted = job->options->engine == STIL_ENGINE_INTERPRETER;
    const stil_lowering *lowering = b->original->il->lowering;
    const bool is_tidy = lowering && lowering->is_tidy && lowering->target() == base_il();
    /* A lowering makes a copy anyway.  The interpreter keeps its module, which must therefore
     * borrow nothing. */
    b->m = is_tidy && !b->exports_all                     ? b->original
           : !is_interpreted && is_plain_ssa(b->original) ? borrow_copy(b->original)
                                                          : stil_translate(b->original, NULL);
    if (!stil_ok(b->m))
        return false;
    EACH_SYMBOL (s, b->m)
        if (b->exports_all && is_export(job, s))
            stil_set_linkage(s, STIL_EXPORTED);
    stil_module *lowered = lower_to_base(b->m, base_il(),
                                         (translation_goal){.is_for_back_end = true,
                                                            .calls = CALLS_EVALUATORS,
                                                            .residue = &job->code->residue});
    const bool was_lowered = lowered != b->m;
    if (was_lowered && b->m != b->original)
        stil_module_release(b->m);
    if (!stil_ok(b->m = lowered))
        return false;
    b->heap = &b->m->heap;
    b->layouts = (layouts){b->m, b->heap, .convention = host_convention()};
    const bool passes_as_c = job->options->engine == STIL_ENGINE_CC || !can_run_native_code() ||
                             check_passing(b, "an engine");
    if (!passes_as_c || !check_border_types(b, "an engine") ||
        !optimize_for_engine(job, was_lowered && !is_tidy))
        return false;
    b->exports_all = false;
    if (!is_interpreted)
        move_large_frames(b, (frame_rules){MOST_IN_SLOTS, NEW_FRAME_IMPORT, FREE_FRAME_IMPORT});
    add_stand_ins(b, false);
    return stil_ok(b->m);
}

/* ---- Exports ---- */

/* This comes first, since an engine may rename symbols. */
static bool list_exports(engine_job *job)
{
    stil_code *code = job->code;
    arena room = {0};
    EACH_SYMBOL (s, job->b.m) {
        if (!is_export(job, s))
            continue;
        const size_t length = strlen(s->notes.name);
        exported *own = arena_alloc(&room, &code->pool, sizeof *own + length);
        map_entry *entry = own ? map_insert(&code->heap, &code->exports,
                                            (span){memcpy(own + 1, s->notes.name, length), length})
                               : NULL;
        if (!entry)
            return false;
        *own = (exported){s, .is_func = s->kind == NODE_FUNC};
        if (s->kind != NODE_FUNC)
            own->size = s->kind == NODE_DATA ? ((const stil_data *)s)->size
                                             : c_layout_of(&job->b.layouts, s->type).size;
        entry->pointer = own;
    }
    return true;
}

static void give_addresses(const engine_job *job)
{
    const map *exports = &job->code->exports;
    for (uint32_t i = 0; i < exports->capacity; i++) {
        exported *own = exports->entries[i].key ? exports->entries[i].pointer : NULL;
        if (own)
            own->address = job->addresses.at[own->symbol->id];
    }
}

static const exported *find_export(const stil_code *code, const char *name, bool is_func)
{
    const map_entry *entry = code && name ? map_find(&code->exports, span_of(name)) : NULL;
    const exported *own = entry ? entry->pointer : NULL;
    return own && own->is_func == is_func ? own : NULL;
}

stil_c_func stil_code_func(const stil_code *code, const char *name)
{
    const exported *own = find_export(code, name, true);
    return own ? (stil_c_func)own->address : NULL;
}

void *stil_code_data(const stil_code *code, const char *name, size_t size)
{
    const exported *own = find_export(code, name, false);
    return own && own->size >= size ? (void *)own->address : NULL;
}

/* ---- The code ---- */

static stil_code *new_code(const stil_module *m, const stil_engine_options *options)
{
    stil_code *code = chunk_alloc(sizeof *code);
    if (!code)
        return NULL;
    *code = (stil_code){.max_laps = options->max_laps,
                        .on_trap = options->on_trap,
                        .user = options->user,
                        .threads = options->threads < UINT32_MAX ? (uint32_t)options->threads
                                                                 : UINT32_MAX};
    heap_init(&code->heap, m->heap.max_bytes);
    pool_init(&code->pool, &code->heap, 8);
    pthread_mutex_init(&code->lock, NULL);
    return code;
}

static bool run_engine(engine_job *job)
{
    static bool (*const engines[])(engine_job *) = {load_native_code, load_interpreted,
                                                    load_with_cc};
    if ((!is_ready(job) && !lower_copy(job)) || !resolve_imports(job) || !list_exports(job) ||
        !engines[job->options->engine](job) || heap_exhausted(&job->code->heap))
        return false;
    give_addresses(job);
    return true;
}

stil_code *stil_compile(stil_module *module, const stil_engine_options *options)
{
    return compile_on_trial(module, options, (machine_trial){0});
}

stil_code *stil_compile_func(stil_func *func, const stil_engine_options *options)
{
    if (!check_idle(func))
        return NULL;
    stil_module *whole = func->symbol.module, *part = extract_func(func);
    stil_code *code = stil_ok(part) ? stil_compile(part, options) : NULL;
    if (!part || heap_exhausted(&part->heap))
        whole->heap.exhausted = true;
    else if (!code && stil_ok(whole))
        adopt_diagnostics(whole, part);
    stil_module_release(part);
    return code;
}

stil_code *compile_on_trial(stil_module *module, const stil_engine_options *options,
                            machine_trial trial)
{
    static const stil_engine_options defaults;
    options = options ? options : &defaults;
    if (!ensure_sound(module) || !check_options(module, options))
        return NULL;
    heap scratch;
    heap_init(&scratch, module->heap.max_bytes);
    engine_job job = {new_code(module, options), options,
                      .b = {module, module, &scratch,
                            .layouts = {module, &scratch, .convention = host_convention()},
                            .exports_all = !exports_a_function(module)},
                      .trial = trial};
    const bool is_done = job.code && run_engine(&job);
    stil_module *m = job.b.m;
    if (!is_done && m != module && m && !stil_ok(m) && !heap_exhausted(&m->heap))
        adopt_diagnostics(module, m);
    else if (!is_done && stil_ok(module))
        module->heap.exhausted = true;
    if (m != module && !job.code->interpreted)
        stil_module_release(m);
    heap_release(&scratch);
    if (!is_done) {
        stil_code_release(job.code);
        return NULL;
    }
    vec_free(&job.code->heap, &job.addresses);
    return job.code;
}

void stil_code_release(stil_code *code)
{
    if (!code)
        return;
    release_native_code(code);
    release_library(code);
    release_interpreted(code);
    close_evaluation(code);
    free_blocks(&code->blocks, NULL);
    free_residue(&code->residue);
    pthread_mutex_destroy(&code->lock);
    pool_release(&code->pool);
    heap_release(&code->heap);
    chunk_free(code, sizeof *code);
}
