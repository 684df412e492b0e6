/* guard.c - guards, traps, and the limits on a thread's stack and laps. */
#define _GNU_SOURCE /* NOLINT: for pthread_getattr_np */
#include "run/engines/guard.h"

#include <setjmp.h>
#include <stdlib.h>

#include "il/evaluation/context.h"

typedef struct guard {
    jmp_buf back;
    struct guard *outer;
    const held_block *frames;
    stil_trap_info *info;
} guard;

typedef struct {
    uintptr_t stack_limit; /* the greatest number, until the stack has been measured */
    int64_t fuel;
    uintptr_t stack_start;
    uint64_t laps; /* that the outermost guard has been given fuel for */
    guard *guard;
    held_block *frames;
    stil_trap_code pending;
} thread_state;

static _Thread_local thread_state thread
    __attribute__((tls_model("initial-exec"))) = {.stack_limit = UINTPTR_MAX};

/* As in emitted C, a host may define this. */
extern void stil_on_trap(uint32_t code) __attribute__((weak, visibility("default")));

int32_t stack_limit_offset(void)
{
    /* Else gcc reads the offset with an instruction that the linker does not expect. */
    const volatile uintptr_t address = (uintptr_t)&thread.stack_limit;
    return (int32_t)(address - (uintptr_t)__builtin_thread_pointer());
}

int32_t fuel_offset(void)
{
    return stack_limit_offset() + (int32_t)offsetof(thread_state, fuel);
}

held_block **thread_frames(void)
{
    return &thread.frames;
}

/* ---- Traps ---- */

stil_trap_code stil_guard(void (*body)(void *user), void *user, stil_trap_info *trap)
{
    stil_trap_info unwanted;
    guard own;
    own.outer = thread.guard;
    own.frames = thread.frames;
    own.info = trap ? trap : &unwanted;
    own.info->code = STIL_NO_TRAP;
    own.info->position = (stil_pos){0};
    own.info->message[0] = '\0';
    if (!own.outer)
        thread.fuel = 0, thread.laps = 0;
    thread.guard = &own;
    if (!setjmp(own.back) && body)
        body(user);
    thread.guard = own.outer;
    return own.info->code;
}

static void describe(stil_trap_info *info, stil_trap_code trap, const char *message)
{
    if (message || usual_trap_words(trap))
        snprintf(info->message, sizeof info->message, "%s",
                 message ? message : usual_trap_words(trap));
    else
        snprintf(info->message, sizeof info->message, "trap %u", trap);
}

void keep_pending_trap(stil_trap_code trap, const char *message)
{
    thread.pending = trap;
    if (thread.guard)
        describe(thread.guard->info, trap, message);
}

void deliver_trap(const stil_code *code, stil_trap_code trap, const char *message,
                  stil_pos position)
{
    stil_trap_info unguarded, *info = thread.guard ? thread.guard->info : &unguarded;
    const bool is_pending = trap == PENDING_TRAP && thread.pending;
    info->code = is_pending ? thread.pending : trap;
    info->position = position;
    thread.pending = STIL_NO_TRAP;
    if (!is_pending || !thread.guard)
        describe(info, info->code, is_pending ? NULL : message);
    if (thread.guard) {
        free_blocks(&thread.frames, thread.guard->frames);
        longjmp(thread.guard->back, 1);
    }
    if (code && code->on_trap)
        code->on_trap(info, code->user);
    if (stil_on_trap)
        stil_on_trap(info->code);
    fprintf(stderr, "trap %u %s\n", info->code,
            stil_trap_name(info->code) ? stil_trap_name(info->code) : "");
    exit(3);
}

void trap_at_site(stil_code *code, stil_trap_code trap, uint32_t site)
{
    deliver_trap(code, trap, NULL, code->sites.at[site].position);
}

void stil_raise(stil_trap_code code, const char *format, ...)
{
    char message[sizeof(stil_trap_info){0}.message];
    va_list args;
    va_start(args, format);
    if (format)
        vsnprintf(message, sizeof message, format, args);
    va_end(args);
    deliver_trap(NULL, code ? code : STIL_TRAP_UNREACHABLE, format ? message : NULL, (stil_pos){0});
}

/* ---- Limits ---- */

/* The margin is for frames that are made before they are checked, for imported functions, and for
 * the trap itself.  A stack that may grow without end is given one. */
static void measure_stack(uintptr_t here)
{
    enum { MARGIN = 128 << 10, LARGEST = 1 << 30 };
    pthread_attr_t attributes;
    void *start = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &start, &size);
        pthread_attr_destroy(&attributes);
    }
    thread.stack_start = (uintptr_t)start;
    /* Thread-local variables may take most of what is counted as the stack. */
    size = here - thread.stack_start < size ? here - thread.stack_start : size;
    thread.stack_limit = thread.stack_start + (size > LARGEST      ? size - LARGEST
                                               : size / 2 < MARGIN ? size / 2
                                                                   : MARGIN);
}

/* Below the thread's own stack lies that of a coroutine, whose end is not known. */
static bool has_stack_for(uint32_t frame_size)
{
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (thread.stack_limit == UINTPTR_MAX)
        measure_stack(here);
    return here < thread.stack_start || here >= thread.stack_limit + frame_size;
}

/* Fuel comes in small amounts, so that the code soon sees when it is to stop. */
static void refuel(stil_code *code, uint32_t site)
{
    enum { MOST_AT_ONCE = 1024 };
    const uint64_t most = thread.guard && code->max_laps ? code->max_laps : UINT64_MAX;
    if (atomic_load_explicit(&code->is_stopped, memory_order_relaxed))
        deliver_trap(code, STIL_TRAP_STEP_LIMIT, "stopped by the host",
                     code->sites.at[site].position);
    if (thread.laps >= most)
        trap_at_site(code, STIL_TRAP_STEP_LIMIT, site);
    const uint64_t given = most - thread.laps < MOST_AT_ONCE ? most - thread.laps : MOST_AT_ONCE;
    thread.laps += given;
    thread.fuel = (int64_t)given - 1;
}

void attend(stil_code *code, uint32_t frame_size, uint32_t site)
{
    if (!frame_size)
        refuel(code, site);
    else if (!has_stack_for(frame_size))
        trap_at_site(code, STIL_TRAP_STACK_OVERFLOW, site);
}

void burn_fuel(stil_code *code, uint32_t site)
{
    if (--thread.fuel < 0)
        refuel(code, site);
}

void stil_set_stopped(stil_code *code, bool is_stopped)
{
    if (code)
        atomic_store_explicit(&code->is_stopped, is_stopped, memory_order_relaxed);
}
