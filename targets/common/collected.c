/* collected.c - the allocator of closures in emitted code, which asks the Boehm collector.
 *
 * The host need know nothing of it.  So the first allocation starts the collector, and each thread
 * that allocates is made known to it, since it must be able to stop that thread and read its stack.
 */
#include "targets/common/collected.h"

#include <signal.h>

#include <stil/builder.h>

#include "il/handle.h"
#include "il/module/diagnostic.h"
#include "il/module/symbol.h"
#include "il/tree.h"
#include "targets/common/c_words.h"
#include "targets/common/linking.h"

typedef struct {
    stil_module *m;
    stil_builder *b;
    stil_data *key; /* 1 more than a pthread_key_t, which is set on the threads that this code has
                       registered; or 0 until there is one */
    stil_data *key_once;
    stil_func *make_key;
} runtime;

enum { ROOM = 128 };              /* for a sigset_t, which is the largest of the C objects here */
enum { DLOPEN_TO_KEEP = 0x1005 }; /* RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE */

#define ARGS(...) \
    (stil_var *[]){__VA_ARGS__}, sizeof((stil_var *[]){__VA_ARGS__}) / sizeof(stil_var *)

/* The result may be NULL, for none. */
static stil_var *call_c(const runtime *r, const char *name, const stil_type *result,
                        stil_var *const *args, size_t count)
{
    const stil_type *params[3];
    for (size_t i = 0; i < count; i++)
        params[i] = stil_type_of(args[i]);
    const stil_type *type = stil_func_type(r->m, params, count, &result, result != NULL);
    const stil_assign *call = stil_call(r->b, import_c_function(r->m, name, type), args, count);
    return result ? stil_result(call, 0) : NULL;
}

static stil_var *apply(const runtime *r, stock_id id, const stil_attr *attrs,
                       stil_var *const *operands, size_t count)
{
    return stil_result(stil_emit(r->b, stock_opcode(r->m->il, id), attrs, operands, count), 0);
}

static stil_var *address_of(const runtime *r, stil_node *object)
{
    return apply(r, STOCK_address_of, &(stil_attr){.symbol = object}, NULL, 0);
}

static stil_var *new_slot(const runtime *r, const char *name)
{
    stil_var *slot =
        apply(r, STOCK_stack_slot, (stil_attr[]){{.integer = ROOM}, {.integer = 8}}, NULL, 0);
    stil_set_name(slot, name);
    return slot;
}

static stil_data *new_data(const runtime *r, const char *name, const char *text)
{
    return stil_new_data(r->m, unused_symbol_name(r->m, "collector", name), text,
                         text ? strlen(text) + 1 : 8, 8, text != NULL);
}

static stil_var *null_pointer(const runtime *r)
{
    return stil_default_value(stil_builder_func(r->b), STIL_PTR);
}

static void if_zero(const runtime *r, stil_var *value)
{
    stil_if(r->b, apply(r, STOCK_eq_i32, NULL, ARGS(value, stil_i32(r->b, 0))));
}

/* Opens an `if`, within which the result is the key. */
static stil_var *if_key_exists(const runtime *r)
{
    stil_var *stored = apply(r, STOCK_load_i32, NULL, ARGS(address_of(r, r->key)));
    stil_if(r->b, apply(r, STOCK_ne_i32, NULL, ARGS(stored, stil_i32(r->b, 0))));
    return apply(r, STOCK_sub_i32, NULL, ARGS(stored, stil_i32(r->b, 1)));
}

static stil_var *standard_error(const runtime *r)
{
    symbol *s = find_symbol(r->m, span_of("stderr"));
    if (s && s->linkage == STIL_IMPORTED && s->kind == NODE_DATA)
        return apply(r, STOCK_load_ptr, NULL, ARGS(address_of(r, s)));
    if (s && s->linkage == STIL_IMPORTED && s->kind == NODE_GLOBAL && s->type == STIL_I64)
        return apply(r, STOCK_i64_to_ptr, NULL, ARGS(stil_get_global(r->b, (stil_global *)s)));
    if (s && s->linkage == STIL_INTERNAL) {
        stil_set_name(s, unused_symbol_name(r->m, "stderr", "own"));
        s = NULL;
    }
    if (!s && (s = (symbol *)stil_new_global(r->m, "stderr", STIL_PTR, NULL)))
        stil_set_linkage(s, STIL_IMPORTED);
    if (s && (s->linkage != STIL_IMPORTED || s->type != STIL_PTR))
        return report(blame_node(s), "@stderr clashes with the C variable stderr, which is needed "
                                     "as a ptr");
    return stil_get_global(r->b, (stil_global *)s);
}

static stil_func *begin(runtime *r, const char *name, const stil_type *type)
{
    stil_func *f = stil_new_func(r->m, unused_symbol_name(r->m, "collector", name), type);
    r->b = stil_build(f, 0);
    return f;
}

/* A key must outlive a plug-in, for the sake of its threads, and a process has only so many.  So
 * none is made before a thread needs it. */
static stil_func *build_make_key(runtime *r)
{
    const stil_type *status = STIL_I32;
    stil_func *f = begin(r, "make_key", stil_func_type(r->m, NULL, 0, NULL, 0));
    stil_var *unregister =
        address_of(r, import_c_function(r->m, "GC_unregister_my_thread",
                                        stil_func_type(r->m, NULL, 0, &status, 1)));
    stil_var *slot = new_slot(r, "key");
    if_zero(r, call_c(r, "pthread_key_create", STIL_I32, ARGS(slot, unregister)));
    stil_var *key = apply(r, STOCK_load_i32, NULL, ARGS(slot));
    stil_var *stored = apply(r, STOCK_add_i32, NULL, ARGS(key, stil_i32(r->b, 1)));
    stil_var *place = address_of(r, r->key);
    stil_emit(r->b, stock_opcode(r->m->il, STOCK_store_i32), NULL, ARGS(place, stored));
    stil_end(r->b);
    stil_finish(r->b);
    return f;
}

/* The collector aborts if it cannot stop a registered thread, and servers often block signals. */
static stil_func *build_adopt_thread(runtime *r)
{
    stil_func *f = begin(r, "adopt_thread", stil_func_type(r->m, NULL, 0, NULL, 0));
    stil_var *signals = new_slot(r, "signals");
    static const char *const getters[] = {"GC_get_suspend_signal", "GC_get_thr_restart_signal"};
    for (size_t i = 0; i < COUNT_OF(getters); i++) {
        stil_var *number = call_c(r, getters[i], STIL_I32, NULL, 0);
        call_c(r, "sigaddset", STIL_I32, (stil_var *[]){signals, number}, 2);
    }
    call_c(r, "pthread_sigmask", STIL_I32,
           ARGS(stil_i32(r->b, SIG_UNBLOCK), signals, null_pointer(r)));
    stil_var *once = address_of(r, r->key_once);
    call_c(r, "pthread_once", STIL_I32, ARGS(once, address_of(r, r->make_key)));
    stil_var *key = if_key_exists(r);
    call_c(r, "pthread_setspecific", STIL_I32, ARGS(key, address_of(r, r->key)));
    stil_end(r->b);
    stil_finish(r->b);
    return f;
}

static stil_func *build_start(runtime *r, stil_func *adopt_thread)
{
    stil_func *f = begin(r, "start", stil_func_type(r->m, NULL, 0, NULL, 0));
    /* Its signal handlers and the key's destructor outlive a plug-in that is unloaded. */
    call_c(
        r, "dlopen", STIL_PTR,
        ARGS(address_of(r, new_data(r, "library", "libgc.so.1")), stil_i32(r->b, DLOPEN_TO_KEEP)));
    /* Another module may be starting it too.  A stream has a lock that all of them can find,
     * however they were loaded. */
    stil_var *lock = standard_error(r);
    call_c(r, "flockfile", NULL, ARGS(lock));
    if_zero(r, call_c(r, "GC_is_init_called", STIL_I32, NULL, 0));
    /* It takes the thread that starts it for the main one, which this may not be. */
    stil_var *stack = new_slot(r, "stack");
    call_c(r, "GC_get_stack_base", STIL_I32, ARGS(stack));
    call_c(r, "GC_set_stackbottom", NULL, ARGS(null_pointer(r), stack));
    call_c(r, "GC_set_markers_count", NULL, ARGS(stil_i32(r->b, 1)));
    call_c(r, "GC_set_handle_fork", NULL, ARGS(stil_i32(r->b, 1)));
    /* Its own choice of signals would take SIGXCPU, by which `ulimit -t` ends a process. */
    call_c(r, "GC_set_suspend_signal", NULL, ARGS(stil_i32(r->b, SIGRTMAX - 1)));
    call_c(r, "GC_set_thr_restart_signal", NULL, ARGS(stil_i32(r->b, SIGRTMAX - 2)));
    call_c(r, "GC_init", NULL, NULL, 0);
    stil_call(r->b, adopt_thread, NULL, 0);
    stil_end(r->b);
    call_c(r, "GC_allow_register_threads", NULL, NULL, 0);
    call_c(r, "funlockfile", NULL, ARGS(lock));
    stil_finish(r->b);
    return f;
}

/* It gives whether the thread may allocate.  Without a key it may not, since the collector would
 * not learn of its end. */
static stil_func *build_join(runtime *r, stil_func *adopt_thread)
{
    const stil_type *answer = STIL_BOOL;
    stil_func *f = begin(r, "join", stil_func_type(r->m, NULL, 0, &answer, 1));
    /* A thread that misses a key which is just being made has no mark under it either. */
    stil_var *mark =
        call_c(r, "pthread_getspecific", STIL_PTR, (stil_var *[]){if_key_exists(r)}, 1);
    stil_if(r->b, apply(r, STOCK_ne_ptr, NULL, ARGS(mark, null_pointer(r))));
    stil_return(r->b, stil_bool(r->b, true));
    stil_end(r->b);
    stil_end(r->b);
    if_zero(r, call_c(r, "GC_thread_is_registered", STIL_I32, NULL, 0));
    stil_var *stack = new_slot(r, "stack");
    call_c(r, "GC_get_stack_base", STIL_I32, ARGS(stack));
    stil_call(r->b, adopt_thread, NULL, 0);
    if_zero(r, apply(r, STOCK_load_i32, NULL, ARGS(address_of(r, r->key))));
    stil_return(r->b, stil_bool(r->b, false));
    stil_end(r->b);
    call_c(r, "GC_register_my_thread", STIL_I32, ARGS(stack));
    stil_end(r->b);
    stil_return(r->b, stil_bool(r->b, true));
    stil_finish(r->b);
    return f;
}

/* It has the type of calloc, whose calls it takes over. */
static stil_func *build_allocate(runtime *r, const stil_type *type)
{
    r->key = new_data(r, "key", NULL);
    r->key_once = new_data(r, "key_once", NULL);
    r->make_key = build_make_key(r);
    stil_func *adopt_thread = build_adopt_thread(r), *start = build_start(r, adopt_thread);
    stil_func *join = build_join(r, adopt_thread);
    stil_func *f = begin(r, "allocate", type);
    stil_var *once = address_of(r, new_data(r, "once", NULL));
    call_c(r, "pthread_once", STIL_I32, ARGS(once, address_of(r, start)));
    stil_if(r->b, stil_result(stil_call(r->b, join, NULL, 0), 0));
    stil_var *size = apply(r, STOCK_mul_i64, NULL, ARGS(stil_param(f, 0), stil_param(f, 1)));
    if (r->m->pointer_bits == 32)
        size = apply(r, STOCK_i64_to_i32, NULL, ARGS(size));
    stil_return(r->b, call_c(r, "GC_malloc", STIL_PTR, ARGS(size)));
    stil_end(r->b);
    stil_return(r->b, null_pointer(r));
    stil_finish(r->b);
    return f;
}

void use_collector(backend *b)
{
    const symbol *plain = find_symbol(b->m, span_of("calloc"));
    if (!plain || !libc_prototype(plain))
        return;
    stil_func *allocate = NULL;
    for (stil_func *f = stil_first_func(b->m); f && stil_ok(b->m); f = stil_next_func(f)) {
        EACH_BLOCK (at, f) {
            EACH_NODE (a, f, at->node.first) {
                if (a->kind != NODE_CALL || a->spill->symbol != plain ||
                    !stil_annotation(assign_handle(a), "collected"))
                    continue;
                if (!allocate && make_way_for_collector(b))
                    allocate = build_allocate(&(runtime){.m = b->m}, plain->type);
                if (!allocate)
                    return;
                a->spill->symbol = &allocate->symbol;
            }
        }
    }
    stil_invalidate(b->m, STIL_ALL_ANALYSES);
}
