/* execute.c - running steps.  Calls within the program use the context's stack, not C's. */
#include <string.h>

#include "il/evaluation/by_lanes.h"
#include "il/evaluation/claims.h"
#include "il/evaluation/memory.h"
#include "il/evaluation/objects.h"
#include "il/types/layout.h"
#include "il/types/value.h"
#include "run/interpreter/libm.h"
#include "run/interpreter/temporaries.h"
#include "run/interpreter/translate.h"

enum {
    MAX_HOST_DEPTH = 64
}; /* calls from the host within calls to it; an engine checks C's stack */

/* The running function. */
typedef struct {
    const prepared_symbol *func;
    unsigned char *frame;
    const step *at;
} activation;

static inline void copy_value(void *to, const void *from, uint32_t size)
{
    if (size == 8)
        memcpy(to, from, 8);
    else if (size == 16)
        memcpy(to, from, 16);
    else
        memmove(to, from, size);
}

static unsigned char *push_frame(stil_context *c, const prepared_symbol *func)
{
    unsigned char *frame = push_stack(c, func->frame_size);
    if (frame)
        memcpy(frame + func->preset_offset, func->preset, func->preset_size);
    return frame;
}

/* Arithmetic on null is a way to name an address, as i64_to_ptr is.  A pointer that only passes
 * through address 0 keeps its object, as the passes take it to. */
static inline void derive_pointer(const stil_context *c, void *cell, pointer base)
{
    uint64_t address;
    memcpy(&address, cell, sizeof address);
    uint64_t origin = base.address || base.origin ? base.origin : pointer_at(c, address).origin;
    memcpy((char *)cell + sizeof address, &origin, sizeof origin);
}

static uint32_t switch_target(const step *s, const unsigned char *frame)
{
    stil_value cell;
    memcpy(&cell, frame + s->a, sizeof cell);
    int64_t value = s->code == STEP_SWITCH_32 ? cell.i32 : cell.i64;
    uint32_t low = 0, high = s->c;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (s->cases[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < s->c && s->cases[low].value == value ? s->cases[low].target : s->b;
}

/* ---- Calls ---- */

static const prepared_symbol *find_callee(stil_context *c, const stil_site *site,
                                          const unsigned char *frame)
{
    const stil_program *p = c->program;
    uint64_t address;
    memcpy(&address, frame + site->offsets[0], sizeof address);
    uint64_t id = (address - address_space_of(p->module).funcs) / FUNC_STRIDE;
    const prepared_symbol *callee = id < p->num_symbols ? &p->symbols[id] : NULL;
    if (p->is_shared && address) {
        const map_entry *own =
            map_find(&p->funcs_by_address, (span){(const char *)&address, sizeof address});
        if (!own)
            return &p->symbols[p->foreign_callers[site->types[0]->id]->id];
        callee = own->pointer;
    }
    if (!callee || !callee->symbol || callee->symbol->kind != NODE_FUNC ||
        callee->address != address)
        stil_fail(c, STIL_TRAP_BAD_CALL, "bad call: the callee is %s",
                  address ? "not a function" : "null");
    else if (callee->symbol->type != site->types[0])
        stil_fail(c, STIL_TRAP_BAD_CALL, "bad call: @%s is a %s, not a %s",
                  callee->symbol->notes.name, callee->symbol->type->name, site->types[0]->name);
    else
        return callee;
    return NULL;
}

static stil_trap_code call_host(stil_context *c, const prepared_symbol *callee,
                                const stil_site *site, unsigned char *frame)
{
    binding bound = c->bindings[callee->symbol->id];
    const char *name = callee->symbol->notes.name;
    if (!bound.func && (bound.user = (void *)find_in_libm(callee->symbol))) {
        bound.func = call_libm;
        c->bindings[callee->symbol->id] = bound;
    }
    if (!bound.func &&
        !(bound.func = c->bindings[callee->symbol->id].func = find_allocator(callee->symbol)))
        return stil_fail(c, STIL_TRAP_BAD_CALL,
                         "the host does not supply the imported function @%s", name);
    stack_mark mark = c->top;
    uint32_t operands = site->num_operands, count = operands + site->num_results;
    stil_value *values = push_stack(c, count * sizeof *values);
    if (!values)
        return STIL_TRAP_STACK_OVERFLOW;
    for (uint32_t i = 0; i < count; i++)
        values[i] =
            i < operands ? value_at(site->types[i], frame + site->offsets[i]) : (stil_value){0};

    c->eval.site = site;
    stil_trap_code trap = bound.func(
        c, bound.user, values + operands - callee->symbol->type->num_params, values + operands);
    for (uint32_t i = operands; !trap && i < count; i++) {
        const void *bytes = value_bytes(site->types[i], &values[i]);
        if (!bytes)
            return stil_fail(c, STIL_TRAP_BAD_CALL, "@%s returned no bytes for a result", name);
        copy_value(frame + site->offsets[i], bytes, site->types[i]->size);
        adopt_pointers(c, site->types[i], frame + site->offsets[i]);
    }
    if (!trap)
        forget_trap(c);
    pop_stack(c, mark);
    return trap;
}

/* Leaves `now` at the callee's first step, or after the call if the host has made it. */
static inline stil_trap_code call(stil_context *c, activation *now)
{
    const stil_site *site = &now->at->site->site;
    const prepared_symbol *callee =
        now->at->code == STEP_CALL ? now->at->callee : find_callee(c, site, now->frame);
    if (!callee)
        return STIL_TRAP_BAD_CALL;
    if (callee->imported) {
        stil_trap_code trap = call_host(c, callee, site, now->frame);
        now->at += !trap;
        return trap;
    }
    waiting_call caller = {now->func, now->at, now->frame, c->top};
    unsigned char *frame = push_frame(c, callee);
    if (!frame || !vec_push(&c->heap, &c->waiting, caller))
        return STIL_TRAP_STACK_OVERFLOW;
    uint32_t first = now->at->code == STEP_CALL_INDIRECT;
    for (uint32_t i = first; i < site->num_operands; i++)
        copy_value(frame + callee->param_offsets[i - first], now->frame + site->offsets[i],
                   size_with_origins(site->types[i]));
    *now = (activation){callee, frame, callee->steps};
    return STIL_NO_TRAP;
}

/* Writes `size` bytes of result `index` of the function that is at its return step. */
static inline void copy_result(const activation *now, uint32_t index, const stil_type *type,
                               void *to, uint32_t size)
{
    if (now->at->a == STIL_DIED)
        write_default(type, memset(to, 0, size));
    else
        copy_value(to, now->frame + now->at->site->site.offsets[index], size);
}

static inline void return_to_caller(stil_context *c, activation *now)
{
    const waiting_call *caller = &vec_pop(&c->waiting);
    const stil_site *site = &caller->call->site->site;
    uint32_t count = now->func->symbol->type->num_results, first = site->num_operands;
    for (uint32_t i = 0; i < count; i++)
        copy_result(now, i, site->types[first + i], caller->frame + site->offsets[first + i],
                    size_with_origins(site->types[first + i]));
    if (count < site->num_results)
        memcpy(caller->frame + site->offsets[first + count], &now->at->a, sizeof(int32_t));
    pop_stack(c, caller->mark);
    *now = (activation){caller->func, caller->frame, caller->call + 1};
}

/* ---- The loop ---- */

/* Runs until the first function returns or something traps, and leaves `*state` at that step. */
static stil_trap_code execute(stil_context *c, activation *state)
{
    activation now = *state;
    const uint32_t base = c->waiting.count;
    stil_trap_code trap = STIL_NO_TRAP;
    c->eval.frame = now.frame;
    while (!trap) {
        const step *s = now.at;
        unsigned char *frame = now.frame;
        if (c->steps + s->cost > c->last_step) {
            trap = STIL_TRAP_STEP_LIMIT;
            break;
        }
        c->steps += s->cost;
        switch ((step_code)s->code) {
        case STEP_EVAL:
            c->eval.site = &s->site->site;
            trap = s->evaluate(&c->eval);
            if (trap)
                continue;
            break;
        case STEP_EVAL_LANES:
            c->eval.site = &s->site->site;
            trap = evaluate_by_lanes(c->program->il->ops[s->a], &c->eval);
            if (trap)
                continue;
            break;
        case STEP_MOVE_WORD:
            memcpy(frame + s->a, frame + s->b, 8);
            break;
        case STEP_MOVE_PAIR:
            memmove(frame + s->a, frame + s->b, 16);
            break;
        case STEP_MOVE:
            memmove(frame + s->a, frame + s->b, s->c);
            break;
        case STEP_ZERO:
            memset(frame + s->a, 0, s->c);
            break;
        case STEP_WORD:
            memcpy(frame + s->a, &s->word, sizeof s->word);
            break;
        case STEP_NARROW:
            memset(frame + s->a + 4, 0, 4);
            break;
        case STEP_DERIVE:
            derive_pointer(c, frame + s->a, pointer_in(frame + s->b));
            break;
        case STEP_TRACE:
            trace_results(c, &s->site->site, frame);
            break;
        case STEP_GET_GLOBAL:
            copy_value(frame + s->a, c->globals + s->word, s->c);
            break;
        case STEP_SET_GLOBAL:
            copy_value(c->globals + s->word, frame + s->a, s->c);
            break;
        case STEP_LOAD:
            memcpy(frame + s->a, (const void *)(uintptr_t)s->word, s->c);
            break;
        case STEP_STORE:
            memcpy((void *)(uintptr_t)s->word, frame + s->a, s->c);
            break;
        case STEP_REGION:
            c->region = s->a;
            break;
        case STEP_CLAIM:
            if (claim_noalias(c, frame + s->a, s->name))
                break;
            trap = STIL_TRAP_OUT_OF_MEMORY;
            continue;
        case STEP_LOSE_TRACK:
            lose_track_of(c, frame + s->a);
            break;
        case STEP_END_CLAIMS:
            end_claims(c, c->claims.count - s->a);
            break;
        case STEP_LOOP:
            if (c->laps++ >= c->last_step)
                trap = STIL_TRAP_STEP_LIMIT;
            else
                now.at = now.func->steps + s->b;
            continue;
        case STEP_JUMP:
            now.at = now.func->steps + s->b;
            continue;
        case STEP_BRANCH:
            now.at = now.func->steps + (frame[s->a] ? s->b : s->c);
            continue;
        case STEP_SWITCH:
        case STEP_SWITCH_32:
            now.at = now.func->steps + switch_target(s, frame);
            continue;
        case STEP_CALL:
        case STEP_CALL_INDIRECT:
            trap = call(c, &now);
            c->eval.frame = now.frame;
            continue;
        case STEP_RETURN:
            if (c->waiting.count == base) {
                *state = now;
                return STIL_NO_TRAP;
            }
            return_to_caller(c, &now);
            c->eval.frame = now.frame;
            continue;
        case STEP_TRAP:
            trap = s->a;
            continue;
        }
        now.at++;
    }
    /* An engine's own functions have no positions, so their callers stand for them. */
    while (c->shares_addresses && c->waiting.count > base && !now.func->symbol->position.line &&
           !now.func->positions[now.at - now.func->steps].line) {
        const waiting_call *caller = &vec_pop(&c->waiting);
        now = (activation){caller->func, caller->frame, caller->call};
    }
    c->waiting.count = base;
    *state = now;
    return trap;
}

/* ---- Calls from the host ---- */

static stil_trap_code enter(stil_context *c, activation *now, const stil_value *args,
                            size_t num_args)
{
    const symbol *s = now->func->symbol;
    if (num_args != s->type->num_params || (num_args && !args))
        return stil_fail(c, STIL_TRAP_BAD_CALL, "@%s expects %u argument%s, found %zu",
                         s->notes.name, s->type->num_params, s->type->num_params == 1 ? "" : "s",
                         args ? num_args : 0);
    now->frame =
        c->depth <= MAX_HOST_DEPTH || c->shares_addresses ? push_frame(c, now->func) : NULL;
    if (!now->frame)
        return STIL_TRAP_STACK_OVERFLOW;
    for (size_t i = 0; i < num_args; i++) {
        const stil_type *type = s->type->parts[i];
        if (!value_bytes(type, &args[i]))
            return stil_fail(c, STIL_TRAP_BAD_CALL, "argument %zu of @%s has no bytes", i + 1,
                             s->notes.name);
        copy_value(now->frame + now->func->param_offsets[i], value_bytes(type, &args[i]),
                   type->size);
        adopt_pointers(c, type, now->frame + now->func->param_offsets[i]);
    }
    now->at = now->func->steps;
    return STIL_NO_TRAP;
}

static stil_trap_code hand_over_results(stil_context *c, const activation *now, stil_value *results)
{
    stil_types types = stil_type_results(now->func->symbol->type);
    size_t size = 1;
    for (size_t i = 0; i < types.count; i++)
        size += round_up(types.items[i]->size, 16);
    if (!vec_reserve(&c->heap, &c->result_bytes, size))
        return STIL_TRAP_OUT_OF_MEMORY;
    char *bytes = c->result_bytes.at;
    c->result_bytes.count = (uint32_t)size - 1;
    for (uint32_t i = 0; i < types.count; i++) {
        copy_result(now, i, types.items[i], bytes, types.items[i]->size);
        results[i] = value_at(types.items[i], bytes);
        bytes += round_up(types.items[i]->size, 16);
    }
    return STIL_NO_TRAP;
}

stil_status stil_run(stil_context *context, const stil_func *func, const stil_value *args,
                     size_t num_args, stil_value *results)
{
    stil_context *c = context;
    if (!c)
        return STIL_TRAPPED;
    forget_trap(c);
    activation now = {.func = find_prepared(c->program, func, NODE_FUNC)};
    if (!now.func || now.func->imported) {
        stil_fail(c, STIL_TRAP_BAD_CALL, "the function to run is not one that the program defines");
        record_trap(c, STIL_TRAP_BAD_CALL, NULL, (stil_pos){0});
        return STIL_TRAPPED;
    }
    uint64_t limit = c->options.max_steps;
    if (c->depth++ == 0) {
        c->laps = c->steps;
        c->last_step = limit && limit < UINT64_MAX - c->steps ? c->steps + limit : UINT64_MAX;
    }
    const stack_mark mark = c->top;
    const stil_eval outer = c->eval;
    const uint32_t outer_claims = c->claims.count, outer_region = c->region;
    c->region = NO_REGION;

    stil_trap_code trap = enter(c, &now, args, num_args);
    if (now.at)
        trap = execute(c, &now);
    if (now.at && !trap && results)
        trap = hand_over_results(c, &now, results);
    if (trap == STIL_TRAP_NO_MEANING && now.at && now.at->code == STEP_EVAL)
        stil_fail(c, trap, "the operator %s has no meaning that the interpreter can run",
                  c->program->il->ops[now.at->a]->name);
    if (trap)
        record_trap(c, trap, now.func,
                    now.at ? now.func->positions[now.at - now.func->steps] : (stil_pos){0});

    c->eval = outer;
    c->region = outer_region;
    end_claims(c, outer_claims);
    pop_stack(c, mark);
    if (--c->depth == 0) {
        forget_regions(c);
        settle_objects(c);
    }
    return trap || !now.at ? STIL_TRAPPED : (stil_status)now.at->a;
}
