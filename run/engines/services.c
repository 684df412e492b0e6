/* services.c - memory for running code, and the operators that it cannot do without C. */
#include "run/engines/services.h"

#include <stil/base.h>

#include "il/evaluation/memory.h"
#include "il/support/chunks.h"
#include "run/engines/guard.h"

static size_t product_or_most(size_t count, size_t size)
{
    size_t product;
    return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX : product;
}

void *serve_calloc(stil_code *code, size_t count, size_t size)
{
    pthread_mutex_lock(&code->lock);
    void *bytes = hold_bytes(&code->blocks, product_or_most(count, size), code->collects);
    pthread_mutex_unlock(&code->lock);
    return bytes;
}

void serve_free(stil_code *code, void *bytes)
{
    pthread_mutex_lock(&code->lock);
    if (bytes)
        free_held_bytes(bytes);
    pthread_mutex_unlock(&code->lock);
}

void *serve_collected(stil_code *code, size_t count, size_t size)
{
    return code->collects ? collected_alloc(product_or_most(count, size), false)
                          : serve_calloc(code, count, size);
}

void *serve_new_frame(stil_code *code, size_t count, size_t size)
{
    return hold_bytes(thread_frames(), product_or_most(count, size), code->collects);
}

void serve_free_frame(stil_code *code, void *bytes)
{
    (void)code;
    if (bytes)
        free_held_bytes(bytes);
}

void *serve_temporary(stil_code *code, size_t size)
{
    (void)code;
    return hold_unset_bytes(thread_frames(), size);
}

void stil_code_free(stil_code *code, void *memory)
{
    serve_free_frame(code, memory);
}

/* ---- Evaluators ---- */

/* An evaluator expects a context, and may keep state there.  So the code has one, of an empty
 * program, in which one operator runs at a time. */
struct evaluation {
    stil_module *module;
    stil_program *program;
    stil_context *context;
    pthread_mutex_t lock;
};

bool open_evaluation(stil_code *code)
{
    struct evaluation *e = code->evaluation = heap_zeroed(&code->heap, 1, sizeof *e);
    if (!e)
        return false;
    pthread_mutexattr_t recursive; /* an evaluator may call the code again */
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&e->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    e->module = stil_new_module(base_il(), NULL);
    e->program = stil_new_program(e->module);
    e->context = stil_new_context(e->program, NULL);
    if (e->context)
        share_addresses(e->context, NULL);
    return e->context;
}

void close_evaluation(stil_code *code)
{
    struct evaluation *e = code->evaluation;
    if (e) {
        stil_context_release(e->context);
        stil_program_release(e->program);
        stil_module_release(e->module);
        pthread_mutex_destroy(&e->lock);
    }
}

typedef struct {
    const stil_op_desc *op;
    stil_eval eval;
} operation;

static void evaluate(void *user)
{
    const operation *o = user;
    stil_context *c = o->eval.context;
    const stil_trap_code trap = o->op->evaluate(&o->eval);
    if (trap)
        deliver_trap(NULL, trap, c->worded == trap ? c->message : NULL, (stil_pos){0});
}

static bool needs_context(const stil_op_desc *op)
{
    return !stil_find_clause(op->clauses, STIL_CLAUSE_C) ||
           (stil_op_traits(op) & (STIL_READS | STIL_WRITES));
}

/* The interpreter knows the position of any call, and compiled code only that of a trap. */
static stil_trap_code pass_on(const stil_code *code, stil_trap_code trap, const char *message)
{
    if (trap && code->interpreted)
        deliver_trap(code, trap, message, (stil_pos){0});
    if (trap)
        keep_pending_trap(trap, message);
    return trap;
}

stil_trap_code serve_evaluate(stil_code *code, const called_meaning *call, unsigned char *frame)
{
    if (!needs_context(call->op))
        return pass_on(code, call->op->evaluate(&(stil_eval){&call->site, frame, NULL}), NULL);
    struct evaluation *e = code->evaluation;
    stil_trap_info trap;
    pthread_mutex_lock(&e->lock);
    forget_trap(e->context);
    stil_guard(evaluate, &(operation){call->op, {&call->site, frame, e->context}}, &trap);
    pthread_mutex_unlock(&e->lock);
    return pass_on(code, trap.code, trap.message);
}
