/* context.c - the life of a context, what the host binds in it, and its traps. */
#include "il/evaluation/context.h"

#include <string.h>

#include "il/evaluation/memory.h"
#include "il/module/diagnostic.h"
#include "il/support/chunks.h"
#include "il/types/layout.h"
#include "il/types/value.h"

static bool init_context(stil_context *c)
{
    const stil_program *p = c->program;
    c->globals = heap_zeroed(&c->heap, p->globals_size, 1);
    c->bindings = heap_zeroed(&c->heap, p->num_symbols, sizeof *c->bindings);
    if (!c->globals || !c->bindings || !vec_resize(&c->heap, &c->segments, 1) || !add_segment(c, 0))
        return false;
    if (p->is_shared)
        return true;
    for (uint32_t i = 0; i < p->num_symbols; i++) {
        const prepared_symbol *s = &p->symbols[i];
        if (s->symbol && s->symbol->kind == NODE_GLOBAL && !s->imported)
            memcpy(c->globals + s->address, ((const stil_global *)s->symbol)->initial,
                   s->symbol->type->size);
    }
    return map_data(c);
}

stil_context *stil_new_context(const stil_program *program, const stil_context_options *options)
{
    stil_context *c =
        program && (!options || LEAVES_RESERVED(options)) ? chunk_alloc(sizeof *c) : NULL;
    if (!c)
        return NULL;
    memset(c, 0, sizeof *c);
    c->program = program;
    c->eval.context = c;
    c->trap.message = c->message;
    if (options)
        c->options = *options;
    if (!c->options.max_stack_bytes)
        c->options.max_stack_bytes = 256 << 20;
    if (!c->options.output)
        c->options.output = stdout;
    heap_init(&c->heap, c->options.max_bytes ? c->options.max_bytes : (size_t)4 << 30);
    if (c->options.max_stack_bytes > c->heap.max_bytes)
        c->options.max_stack_bytes = c->heap.max_bytes;
    if (init_context(c))
        return c;
    stil_context_release(c);
    return NULL;
}

void stil_context_release(stil_context *context)
{
    if (context) {
        heap_release(&context->heap);
        chunk_free(context, sizeof *context);
    }
}

uint64_t stil_steps_run(const stil_context *context)
{
    return context ? context->steps : 0;
}

/* ---- Traps ---- */

stil_trap_code stil_fail(stil_context *context, stil_trap_code code, const char *format, ...)
{
    if (context && format) {
        /* The arguments may include the message of an earlier trap. */
        char text[sizeof context->message];
        va_list args;
        va_start(args, format);
        vsnprintf(text, sizeof text, format, args);
        va_end(args);
        memcpy(context->message, text, strlen(text) + 1);
        context->worded = code;
        context->recorded = false;
    }
    return code;
}

const char *usual_trap_words(stil_trap_code code)
{
    static const char *const words[] = {
        [STIL_TRAP_UNREACHABLE] = "reached code that was marked unreachable",
        [STIL_TRAP_DIVIDE_BY_ZERO] = "division by zero",
        [STIL_TRAP_OVERFLOW] = "integer overflow",
        [STIL_TRAP_BAD_CONVERSION] = "bad conversion: the value is out of range",
        [STIL_TRAP_BAD_ACCESS] = "bad memory access",
        [STIL_TRAP_BAD_CALL] = "bad call",
        [STIL_TRAP_STACK_OVERFLOW] = "stack overflow",
        [STIL_TRAP_STEP_LIMIT] = "the step limit was reached",
        [STIL_TRAP_OUT_OF_MEMORY] = "out of memory",
        [STIL_TRAP_LEAK] = "memory leak",
        [STIL_TRAP_OUTPUT_FAILED] = "the output could not be written",
        [STIL_TRAP_NO_MEANING] = "an operator has no meaning",
        [STIL_TRAP_UNCAUGHT] = "an uncaught exception",
    };
    return code < COUNT_OF(words) ? words[code] : NULL;
}

void record_trap(stil_context *c, stil_trap_code code, const prepared_symbol *func,
                 stil_pos position)
{
    /* A trap that the host passes on from a call of its own keeps its first place. */
    if (c->recorded && c->trap.code == code)
        return;
    if (c->worded != code && usual_trap_words(code))
        stil_fail(c, code, "%s", usual_trap_words(code));
    else if (c->worded != code)
        stil_fail(c, code, "trap %u", code);
    if (!position.source && !position.line && func)
        position = func->symbol->position;
    c->trap = (stil_trap_report){code, c->message, position,
                                 func ? (const stil_func *)func->symbol : NULL};
    c->recorded = true;
}

const stil_trap_report *stil_last_trap(const stil_context *context)
{
    static const stil_trap_report poison = {
        .code = STIL_TRAP_BAD_CALL,
        .message = "nothing can run: the module has errors, or memory ran out"};
    return context ? &context->trap : &poison;
}

bool stil_run_exit_checks(stil_context *context)
{
    for (uint32_t i = 0; context && i < context->states.count; i++) {
        il_state state = context->states.at[i];
        stil_pos position = {0};
        forget_trap(context);
        stil_trap_code code =
            state.desc->at_exit ? state.desc->at_exit(context, state.bytes, &position) : 0;
        if (code) {
            record_trap(context, code, NULL, position);
            return false;
        }
    }
    return context;
}

/* ---- What the host supplies ---- */

static const prepared_symbol *find_import(const stil_context *c, const char *name, node_kind kind)
{
    const prepared_symbol *s =
        c ? find_prepared(c->program, stil_find_symbol(c->program->module, name), kind) : NULL;
    return s && s->imported ? s : NULL;
}

bool stil_supply_func(stil_context *context, const char *name, stil_host_func func, void *user)
{
    const prepared_symbol *s = find_import(context, name, NODE_FUNC);
    if (s)
        context->bindings[s->symbol->id] = (binding){.func = func, .user = user};
    return s;
}

bool stil_supply_data(stil_context *context, const char *name, void *bytes)
{
    const prepared_symbol *s = find_import(context, name, NODE_DATA);
    if (!s)
        return false;
    const stil_data *data = (const stil_data *)s->symbol;
    binding *bound = &context->bindings[s->symbol->id];
    stil_revoke_memory(context, bound->address);
    bound->address = stil_allow_memory(context, bytes, data->size, !data->constant);
    return bound->address != 0;
}

static char *global_bytes(stil_context *c, const stil_global *global)
{
    const prepared_symbol *s = c ? find_prepared(c->program, global, NODE_GLOBAL) : NULL;
    return s ? c->globals + s->address : NULL;
}

bool stil_read_global(stil_context *context, const stil_global *global, stil_value *value)
{
    const char *bytes = value ? global_bytes(context, global) : NULL;
    if (bytes)
        *value = value_at(global->symbol.type, bytes);
    return bytes;
}

bool stil_write_global(stil_context *context, const stil_global *global, stil_value value)
{
    char *bytes = global_bytes(context, global);
    const void *source = bytes ? value_bytes(global->symbol.type, &value) : NULL;
    if (source) {
        memmove(bytes, source, global->symbol.type->size);
        adopt_pointers(context, global->symbol.type, bytes);
    }
    return source;
}

/* ---- For evaluators ---- */

void *stil_context_alloc(stil_context *context, size_t size)
{
    return context ? heap_zeroed(&context->heap, size, 1) : NULL;
}

void stil_context_free(stil_context *context, void *bytes)
{
    if (context)
        heap_free(&context->heap, bytes);
}

FILE *stil_context_output(const stil_context *context)
{
    return context ? context->options.output : NULL;
}

unsigned stil_context_pointer_bits(const stil_context *context)
{
    return context ? context->program->module->pointer_bits : 0;
}

stil_pos stil_context_position(const stil_context *context)
{
    const placed_site *site = context ? (const placed_site *)context->eval.site : NULL;
    return site ? site->position : (stil_pos){0};
}

void *stil_context_state(stil_context *context, const stil_state_desc *desc)
{
    if (!context || !desc || !LEAVES_RESERVED(desc))
        return NULL;
    for (uint32_t i = 0; i < context->states.count; i++)
        if (context->states.at[i].desc == desc)
            return context->states.at[i].bytes;
    il_state state = {desc, stil_context_alloc(context, desc->size)};
    return state.bytes && vec_push(&context->heap, &context->states, state) ? state.bytes : NULL;
}
