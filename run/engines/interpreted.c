/* interpreted.c - the engine that interprets the lowered module, at the host's own addresses.
 *
 * Globals and data objects lie in one block, which all threads share.  Each call from C takes a
 * context that is idle, or else a new one.
 */
#include <sys/mman.h>

#include "il/evaluation/memory.h"
#include "il/module/diagnostic.h"
#include "il/module/module.h"
#include "il/module/symbol.h"
#include "il/tree.h"
#include "passes/lower/whole_access.h"
#include "run/engines/glue.h"
#include "run/engines/guard.h"
#include "run/interpreter/translate.h"
#include "targets/native/data.h"

enum { STACK_BYTES = 256 << 20 };

typedef struct runner {
    stil_context *context;
    void *stack;
    struct runner *next_idle, *next;
    struct runner *outer; /* while it runs: what its thread was running before */
    const stil_code *code;
} runner;

struct interpreted {
    stil_module *module;
    stil_program *program;
    import_caller *callers; /* by the id of a symbol */
    runner *idle, *all;     /* the code's lock guards these */
};

/* ---- From the interpreter to C ---- */

static _Thread_local runner *running;

typedef struct {
    import_caller caller;
    stil_value *values;
} foreign_call;

static void make_call(void *user)
{
    const foreign_call *call = user;
    call->caller(call->values);
}

/* The results follow the arguments, as the glue expects. */
static stil_trap_code call_import(stil_context *c, void *caller, const stil_value *args,
                                  stil_value *results)
{
    const stil_site *site = c->eval.site;
    for (uint32_t i = 0; i < site->num_results; i++) {
        const stil_type *type = site->types[site->num_operands + i];
        if (is_boxed(type) && !(results[i].bytes = push_stack(c, type->size)))
            return STIL_TRAP_STACK_OVERFLOW;
    }
    stil_trap_info trap;
    if (!stil_guard(make_call, &(foreign_call){*(import_caller *)caller, (stil_value *)args},
                    &trap))
        return STIL_NO_TRAP;
    stil_fail(c, trap.code, "%s", trap.message);
    if (trap.position.line)
        record_trap(c, trap.code, NULL, trap.position);
    return trap.code;
}

/* ---- From C to the interpreter ---- */

static void release_runner(runner *r)
{
    stil_context_release(r->context);
    if (r->stack != MAP_FAILED)
        munmap(r->stack, STACK_BYTES);
}

static bool fill_context(const struct interpreted *in, stil_context *c)
{
    EACH_SYMBOL (s, in->module) {
        const stil_data *data = (const stil_data *)s;
        void *bytes = (void *)(uintptr_t)in->program->symbols[s->id].address;
        if (in->callers[s->id])
            c->bindings[s->id] = (binding){call_import, &in->callers[s->id], 0};
        /* The host may give one range for two imports, which then are not told apart. */
        if (s->kind == NODE_DATA && bytes &&
            !stil_allow_memory(c, bytes, data->size, !data->constant) && heap_exhausted(&c->heap))
            return false;
    }
    return true;
}

static runner *new_runner(stil_code *code)
{
    struct interpreted *in = code->interpreted;
    runner made = {
        stil_new_context(in->program, &(stil_context_options){.max_stack_bytes = STACK_BYTES}),
        mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
             -1, 0),
        .next = in->all, .code = code};
    runner *r = made.context && made.stack != MAP_FAILED && fill_context(in, made.context)
                    ? pool_alloc(&code->pool, sizeof *r)
                    : NULL;
    if (!r) {
        release_runner(&made);
        return NULL;
    }
    share_addresses(made.context, made.stack);
    *r = made;
    return in->all = r;
}

static runner *take_runner(stil_code *code)
{
    struct interpreted *in = code->interpreted;
    pthread_mutex_lock(&code->lock);
    runner *r = in->idle ? in->idle : new_runner(code);
    in->idle = r ? r->next_idle : NULL;
    pthread_mutex_unlock(&code->lock);
    if (!r)
        deliver_trap(code, STIL_TRAP_OUT_OF_MEMORY, NULL, (stil_pos){0});
    r->outer = running;
    return running = r;
}

static void give_back(stil_code *code, runner *r)
{
    running = r->outer;
    pthread_mutex_lock(&code->lock);
    r->next_idle = code->interpreted->idle;
    code->interpreted->idle = r;
    pthread_mutex_unlock(&code->lock);
}

/* A call back into the code goes on with the context that has called out. */
static void interpret(stil_code *code, const stil_func *f, stil_value *values)
{
    const stil_type *type = f->symbol.type;
    const runner *busy = running;
    while (busy && busy->code != code)
        busy = busy->outer;
    runner *const taken = busy ? NULL : take_runner(code);
    stil_context *c = (busy ? busy : taken)->context;
    const stack_mark mark = c->top;
    stil_value *wanted = values + type->num_params,
               *results = push_stack(c, type->num_results * sizeof *results);
    const stil_status status =
        results ? stil_run(c, f, values, type->num_params, results) : STIL_TRAPPED;
    if (!results)
        record_trap(c, STIL_TRAP_STACK_OVERFLOW, NULL, f->symbol.position);
    for (uint32_t i = 0; status != STIL_TRAPPED && i < type->num_results; i++) {
        const stil_type *own = type->parts[type->num_params + i];
        memcpy(is_boxed(own) ? (void *)wanted[i].bytes : &wanted[i],
               is_boxed(own) ? results[i].bytes : &results[i], own->size);
    }
    wanted[type->num_results].i32 = (int32_t)status;
    stil_trap_info trap = {c->trap.code, .position = c->trap.position};
    if (status == STIL_TRAPPED)
        snprintf(trap.message, sizeof trap.message, "%.*s", (int)sizeof trap.message - 1,
                 c->message);
    pop_stack(c, mark);
    if (taken)
        give_back(code, taken);
    if (status == STIL_TRAPPED)
        deliver_trap(code, trap.code, trap.message, trap.position);
}

/* ---- Loading ---- */

/* A function that is called through a pointer may be the host's.  For each type of such calls, this
 * adds an import that takes the pointer too. */
static const symbol **add_foreign_callers(stil_module *m)
{
    const symbol **by_type = heap_zeroed(&m->heap, m->num_types, sizeof *by_type);
    for (const stil_func *f = by_type ? stil_first_func(m) : NULL; f; f = stil_next_func(f)) {
        EACH_BLOCK (b, f) {
            EACH_NODE (a, f, b->node.first) {
                const stil_type *type = a->kind == NODE_CALL_INDIRECT ? callee_type(f, a) : NULL;
                const stil_type **params =
                    type && !by_type[type->id]
                        ? heap_zeroed(&m->heap, type->num_params + 1, sizeof *params)
                        : NULL;
                if (!params)
                    continue;
                params[0] = type;
                memcpy(params + 1, type->parts, type->num_params * sizeof *params);
                char number[16];
                snprintf(number, sizeof number, "%u", type->id);
                const stil_types results = call_results(type);
                stil_func *caller = stil_import_func(
                    m, unused_symbol_name(m, "caller", number),
                    stil_func_type(m, params, type->num_params + 1, results.items, results.count),
                    STIL_EFFECTS);
                stil_annotate(caller, CALLS_ITS_ARGUMENT, "");
                by_type[type->id] = (const symbol *)caller;
            }
        }
    }
    return by_type;
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
static bool has_empty_part(const stil_type *type)
{
    bool has = !type->size;
    for (size_t i = 0; !has && i < (type->element ? 1 : type->num_elements); i++)
        has = has_empty_part(stil_type_element(type, i));
    return has;
}

static bool place_data(engine_job *job)
{
    data_plan plan;
    stil_module *m = job->b.m;
    uintptr_t start =
        plan_data(&job->b.layouts, &plan)
            ? (uintptr_t)hold_bytes(&job->code->blocks, plan.total + plan.alignment, false)
            : 0;
    uintptr_t starts[NUM_DATA_AREAS];
    for (data_area area = 0; start && area < NUM_DATA_AREAS;
         start = starts[area] + plan.sizes[area], area++)
        starts[area] = round_up(start, plan.alignment);
    for (const symbol *s = start ? m->first_symbol : NULL; s; s = s->next) {
        if (s->kind == NODE_GLOBAL && is_visible(s) && s->type->size && has_empty_part(s->type))
            return report(
                blame_node(s),
                "the interpreter cannot share @%s with C, which gives an empty tuple a byte",
                s->notes.name);
        if (!is_own_data(s))
            continue;
        const data_place *place = &plan.places[s->id];
        const void *bytes = s->kind == NODE_DATA ? ((const stil_data *)s)->bytes
                                                 : ((const stil_global *)s)->initial;
        set_address(job, s, starts[place->area] + place->offset);
        if (bytes)
            memcpy((void *)job->addresses.at[s->id], bytes,
                   s->kind == NODE_DATA ? place->size : s->type->size);
    }
    return start;
}

static bool load_glue(engine_job *job, stil_module *m)
{
    stil_engine_options options = {.cpu = job->options->cpu, .cc = job->options->cc};
    engine_job glue = {job->code, &options,
                       .b = {m, m, &m->heap, .layouts = {m, .heap = &m->heap}}};
    struct interpreted *in = job->code->interpreted;
    const symbol **made = heap_zeroed(&m->heap, job->b.m->num_symbols, sizeof *made);
    if (made)
        build_glue(job, &glue, interpret, made);
    if (!made || !stil_ok(m) || !vec_resize(&job->code->heap, &glue.addresses, m->num_symbols) ||
        !(can_run_native_code() ? load_native_code : load_with_cc)(&glue))
        return false;
    EACH_SYMBOL (s, job->b.m) {
        if (made[s->id] && s->linkage == STIL_IMPORTED)
            in->callers[s->id] = (import_caller)glue.addresses.at[made[s->id]->id];
        else if (made[s->id])
            set_address(job, s, glue.addresses.at[made[s->id]->id]);
    }
    return true;
}

bool load_interpreted(engine_job *job)
{
    stil_code *code = job->code;
    stil_module *m = job->b.m;
    const stil_type *check =
        stil_func_type(m, (const stil_type *[]){STIL_PTR, STIL_I32}, 2, NULL, 0);
    if (is_stoppable(job))
        add_checks(job, NULL, import_service(job, "burn_fuel", check, (stil_c_func)burn_fuel));
    const symbol **foreign_callers = add_foreign_callers(m);
    struct interpreted *in = code->interpreted = heap_zeroed(&code->heap, 1, sizeof *in);
    if (!in)
        return false;
    in->module = m;
    in->callers = heap_zeroed(&code->heap, m->num_symbols, sizeof *in->callers);
    if (!stil_ok(m) || !in->callers || !vec_resize(&code->heap, &job->addresses, m->num_symbols) ||
        !place_data(job))
        return false;
    const stil_module_options options = options_of(m);
    const stil_il *il = add_whole_access(&code->residue, base_il(), m);
    stil_module *glue = il ? stil_new_module(il, &options) : NULL;
    const bool has_glue = glue && load_glue(job, glue);
    if (glue && !stil_ok(glue) && !heap_exhausted(&glue->heap))
        adopt_diagnostics(m, glue);
    stil_module_release(glue);
    return has_glue && (in->program = new_shared_program(m, job->addresses.at, foreign_callers));
}

void release_interpreted(stil_code *code)
{
    struct interpreted *in = code->interpreted;
    if (!in)
        return;
    for (runner *r = in->all; r; r = r->next)
        release_runner(r);
    stil_program_release(in->program);
    stil_module_release(in->module);
}
