/* calls.c - calls of all kinds, and the entries that a function has for them.
 *
 *   its body    is what the function lowers to.  It may return with an exception pending, or with
 *               a thunk named as the next
 *   its inner   is what this instance calls: the body, and then any such thunks
 *   its entry   is what C calls: the inner, and a trap if an exception is pending
 *   its thunk   takes the arguments from the area, and runs the body.  After the results it gives
 *               the next thunk and the pending exception, so any instance can run it
 */
#include "il/handle.h"
#include "il/module/diagnostic.h"
#include "il/support/buffer.h"
#include "il/types/layout.h"
#include "ops/wasm/rules.h"
#include "ops/wasm/running/instance.h"

/* The signature is text, which each instance has once.  So a record with the very same pointer is
 * of the right type, and of this instance. */
typedef struct {
    void *signature, *inner, *entry;
    void *thunk, *area; /* null if a call of the entry will do */
} record;

#define RECORD_FIELD(b, at, name) field_at(b, at, offsetof(record, name))
#define LOAD_FIELD(b, at, name) base_op_load_ptr(b, RECORD_FIELD(b, at, name))

typedef VEC(base_var) var_list;

static stil_func *body_of(const instance *in, const symbol *f)
{
    return stil_symbol_part(in->x, f, 0);
}

static var_list params_of(const instance *in, const stil_func *f)
{
    var_list params = {0};
    for (size_t i = 0; i < stil_num_params(f); i++)
        vec_push(in->heap, &params, (base_var){stil_param(f, i)});
    return params;
}

static var_list results_of(const instance *in, base_assign call, size_t count)
{
    var_list results = {0};
    for (size_t i = 0; i < count; i++)
        vec_push(in->heap, &results, base_result(call, i));
    return results;
}

static void return_list(const instance *in, base_builder b, var_list results)
{
    base_return_values(b, results.at, results.count);
    vec_free(in->heap, &results);
}

static void return_results(const instance *in, base_builder b, base_assign call)
{
    return_list(in, b, results_of(in, call, stil_num_results(call.raw)));
}

/* ---- Thunks ---- */

static uint64_t room_for(const stil_type *type)
{
    return type ? round_up(type->size, WORD) : 0;
}

static base_var address_of_area(instance *in, base_builder b)
{
    uint64_t largest = 0;
    for (const stil_func *f = in->area ? NULL : stil_first_func(in->x->source); f;
         f = stil_next_func(f)) {
        const stil_types params = stil_type_params(stil_type_of(body_of(in, &f->symbol)));
        uint64_t size = 0;
        for (size_t i = 0; i < params.count; i++)
            size += room_for(params.items[i]);
        largest = size > largest ? size : largest;
    }
    if (!in->area)
        in->area = new_own_data(in, NULL, "arguments", largest);
    return base_op_address_of(b, in->area);
}

static void store_arguments(base_builder b, base_var area, const base_var *args, size_t count)
{
    for (uint64_t i = 0, offset = 0; i < count; offset += room_for(base_type_of(args[i++])))
        store_value(b, field_at(b, area, offset), args[i]);
}

static stil_global *next_thunk(instance *in)
{
    return own_global(in, &in->next_thunk, "next", STIL_PTR);
}

static base_var take_next_thunk(instance *in, base_builder b)
{
    const base_var next = base_get_global(b, next_thunk(in));
    base_set_global(b, next_thunk(in), null_pointer(b));
    return next;
}

static const stil_type *type_of_thunk(const instance *in, stil_types results)
{
    VEC(const stil_type *) all = {0};
    vec_extend(in->heap, &all, results.items, results.count);
    vec_extend(in->heap, &all, ((const stil_type *[]){STIL_PTR, STIL_PTR}), 2);
    const stil_type *type = stil_func_type(in->m, NULL, 0, all.at, all.count);
    vec_free(in->heap, &all);
    return type;
}

static stil_func *thunk_of(instance *in, const symbol *f)
{
    stil_func **thunk = &facts_of(in, f)->thunk, *body = body_of(in, f);
    if (*thunk)
        return *thunk;
    const stil_types params = stil_type_params(stil_type_of(body));
    const base_builder b = begin_own_func(in, thunk, f, "thunk",
                                          type_of_thunk(in, stil_type_results(stil_type_of(body))));
    const base_var area = address_of_area(in, b);
    var_list args = {0};
    for (uint64_t i = 0, offset = 0; i < params.count; offset += room_for(params.items[i++]))
        vec_push(in->heap, &args, load_value(b, params.items[i], field_at(b, area, offset)));
    const base_assign call = base_call(b, (base_func){body}, args.at, args.count);
    var_list results = results_of(in, call, stil_num_results(call.raw));
    vec_push(in->heap, &results, take_next_thunk(in, b));
    vec_push(in->heap, &results, pending_or_null(in, b));
    return_list(in, b, results);
    base_finish(b);
    vec_free(in->heap, &args);
    return *thunk;
}

/* Runs one after another, and returns what the last gives. */
static void run_thunks(instance *in, base_builder b, base_var first)
{
    const stil_types results = stil_type_results(stil_type_of(stil_builder_func(b.raw)));
    const base_local thunk = base_declare(b, "thunk", first);
    base_while(b);
    const base_assign call = base_call_indirect(
        b, base_op_ptr_to_func(b, type_of_thunk(in, results), base_get(b, thunk)), NULL, 0);
    base_set(b, thunk, base_result(call, results.count));
    base_do(b, is_not_null(b, base_get(b, thunk)));
    base_end(b);
    take_exception(in, b, base_result(call, results.count + 1));
    return_list(in, b, results_of(in, call, results.count));
}

static stil_func *inner_of(instance *in, const symbol *f)
{
    stil_func **inner = &facts_of(in, f)->inner, *body = body_of(in, f);
    if (*inner || !facts_of(in, f)->makes_tail_calls)
        return *inner ? *inner : body;
    const base_builder b = begin_own_func(in, inner, f, "whole", stil_type_of(body));
    var_list params = params_of(in, *inner);
    const base_assign call = base_call(b, (base_func){body}, params.at, params.count);
    const base_var next = take_next_thunk(in, b);
    base_if(b, is_null(b, next));
    return_results(in, b, call);
    base_end(b);
    run_thunks(in, b, next);
    base_finish(b);
    vec_free(in->heap, &params);
    return *inner;
}

/* ---- Records ---- */

static signature_facts *signature_facts_of(instance *in, const stil_type *type)
{
    return type->id < in->signatures.count || vec_resize(in->heap, &in->signatures, type->id + 1)
               ? &in->signatures.at[type->id]
               : in->signatures.at;
}

/* An exnref has as many words as its module's largest payload, so that is a part of the type. */
static base_var signature_text(instance *in, base_builder b, const stil_type *type)
{
    stil_data **text = &signature_facts_of(in, type)->text;
    if (!*text) {
        buffer words = {in->heap, {0}};
        char number[16];
        say_text(&words, type->name);
        if (strstr(type->name, "exnref"))
            say_number(&words, in->payload_words);
        snprintf(number, sizeof number, "type_%u", type->id);
        *text = stil_new_data(in->m, name_for_own(in, NULL, number), text_of(&words),
                              words.text.count + 1, 1, false);
        vec_free(in->heap, &words.text);
    }
    return base_op_address_of(b, *text);
}

base_var reference_to(const instance *in, base_builder b, const stil_node *f)
{
    stil_data **object = &facts_of(in, f)->object;
    if (stil_type_kind_of(stil_type_of(f)) != STIL_TYPE_FUNC ||
        ((const symbol *)f)->kind != NODE_FUNC)
        return (base_var){report(blame_module(in->m), "@%s is no function", stil_name(f))};
    if (!*object)
        *object = new_own_data(in, f, "record", sizeof(record));
    return base_op_address_of(b, *object);
}

void fill_record(instance *in, base_builder b, const symbol *f)
{
    const symbol_facts *facts = facts_of(in, f);
    const bool is_defined = f->linkage != STIL_IMPORTED;
    const bool throws_out =
        in->has_exceptions && is_defined && (facts->is_exported || in->shares_references);
    const base_var at = reference_to(in, b, f), inner = base_op_address_of(b, inner_of(in, f));
    base_op_store_ptr(b, at, signature_text(in, b, f->type));
    base_op_store_ptr(b, RECORD_FIELD(b, at, inner), inner);
    const base_var entry = throws_out ? base_op_address_of(b, new_entry(in, f)) : inner;
    base_op_store_ptr(b, RECORD_FIELD(b, at, entry), entry);
    if (throws_out || facts->makes_tail_calls) {
        const base_var thunk = base_op_address_of(b, thunk_of(in, f)),
                       area = address_of_area(in, b);
        base_op_store_ptr(b, RECORD_FIELD(b, at, thunk), thunk);
        base_op_store_ptr(b, RECORD_FIELD(b, at, area), area);
    }
    if (facts->link) {
        const base_var theirs = base_get_global(b, facts->link);
        base_if(b, is_not_null(b, theirs));
        base_op_copy_memory(b, at, theirs, base_i64(b, sizeof(record)));
        base_end(b);
    }
}

/* ---- Functions of other instances ---- */

static stil_global *foreign_record(instance *in)
{
    return own_global(in, &in->foreign_record, "foreign", STIL_PTR);
}

/* Calls the function whose record has just been noted, by its thunk. */
static stil_func *foreign_caller(instance *in, const stil_type *type)
{
    stil_func *made = signature_facts_of(in, type)->foreign_caller;
    if (made)
        return made;
    char name[32];
    snprintf(name, sizeof name, "call_%u", type->id);
    const base_builder b = begin_own_func(in, &made, NULL, name, signature_in_base(in, type));
    const base_var theirs = base_get_global(b, foreign_record(in));
    var_list params = params_of(in, made);
    store_arguments(b, LOAD_FIELD(b, theirs, area), params.at, params.count);
    run_thunks(in, b, LOAD_FIELD(b, theirs, thunk));
    base_finish(b);
    vec_free(in->heap, &params);
    return signature_facts_of(in, type)->foreign_caller = made;
}

static void trap_unless_same_text(base_builder b, base_var one, base_var other)
{
    const base_local i = base_declare(b, "i", base_i64(b, 0));
    base_while(b);
    const base_var byte = base_op_uload8_i32(b, base_op_add_ptr(b, one, base_get(b, i)));
    const base_var wanted = base_op_uload8_i32(b, base_op_add_ptr(b, other, base_get(b, i)));
    trap_when(b, base_op_ne_i32(b, byte, wanted), STIL_TRAP_BAD_CALL);
    base_set(b, i, base_op_add_i64(b, base_get(b, i), base_i64(b, 1)));
    base_do(b, base_op_ne_i32(b, byte, base_i32(b, 0)));
    base_end(b);
}

/* Takes a record, the signature that it must have, and a foreign caller or null.  Gives what to
 * call.
 */
static stil_func *adapter(instance *in)
{
    const stil_type *pointers[] = {STIL_PTR, STIL_PTR, STIL_PTR};
    if (in->adapt)
        return in->adapt;
    const base_builder b = begin_own_func(in, &in->adapt, NULL, "adapt",
                                          stil_func_type(in->m, pointers, 3, pointers, 1));
    const base_var at = {stil_param(in->adapt, 0)}, caller = {stil_param(in->adapt, 2)};
    stil_annotate(in->adapt, "inline", "never");
    trap_unless_same_text(b, LOAD_FIELD(b, at, signature), (base_var){stil_param(in->adapt, 1)});
    if (links_by_records(in)) {
        base_if(b, is_not_null(b, LOAD_FIELD(b, at, thunk)));
        base_set_global(b, foreign_record(in), at);
        base_return(b, caller);
        base_end(b);
    }
    base_return(b, LOAD_FIELD(b, at, entry));
    base_finish(b);
    return in->adapt;
}

/* What to call for a record that is not null, if it has that type of the source. */
static base_var code_in(instance *in, base_builder b, base_var at, const stil_type *type)
{
    const base_var text = signature_text(in, b, type);
    const base_local code = base_declare(b, "code", LOAD_FIELD(b, at, inner));
    base_if(b, base_op_ne_ptr(b, LOAD_FIELD(b, at, signature), text));
    const base_var caller =
        links_by_records(in) ? base_op_address_of(b, foreign_caller(in, type)) : null_pointer(b);
    base_set(
        b, code,
        base_result(base_call(b, (base_func){adapter(in)}, (base_var[]){at, text, caller}, 3), 0));
    base_end(b);
    return base_op_ptr_to_func(b, signature_in_base(in, type), base_get(b, code));
}

/* ---- Calls ---- */

/* What is called: a function of the source, or else a record. */
typedef struct {
    const symbol *f;
    base_var record;
    const stil_type *type;
    const base_var *args;
} callee;

static callee named_callee(const instance *in, base_builder b, const symbol *f,
                           const base_var *args)
{
    return facts_of(in, f)->link ? (callee){NULL, reference_to(in, b, f), f->type, args}
                                 : (callee){f, {NULL}, f->type, args};
}

/* The first two inputs are what `callee` has become: a table and an index. */
static callee callee_in_table(const instance *in, base_builder b, const stil_type *type)
{
    const base_var at = load_funcref(b, input(in, 0), input(in, 1));
    trap_when(b, is_null(b, at), STIL_TRAP_BAD_CALL);
    return (callee){NULL, at, type, inputs_from(in, 2)};
}

static base_assign call_callee(instance *in, base_builder b, callee c)
{
    if (!c.f)
        return base_call_indirect(b, code_in(in, b, c.record, c.type), c.args, c.type->num_params);
    const base_func inner = {inner_of(in, c.f)};
    return base_call(b, inner, c.args, stil_num_params(inner.raw));
}

base_assign call_function(instance *in, base_builder b, const symbol *f, const base_var *args)
{
    return call_callee(in, b, named_callee(in, b, f, args));
}

stil_func *new_entry(instance *in, const symbol *f)
{
    stil_func *made;
    const base_builder b = begin_own_func(in, &made, f, "entry", stil_type_of(body_of(in, f)));
    var_list params = params_of(in, made);
    ensure_instance(in, b);
    const base_assign call = call_function(in, b, f, params.at);
    trap_if_pending(in, b);
    return_results(in, b, call);
    base_finish(b);
    vec_free(in->heap, &params);
    return made;
}

/* Whether each argument and result is one value, as all of WebAssembly's own are. */
static bool has_plain_type(const instance *in, const stil_type *type)
{
    return stil_type_kind_of(type) == STIL_TYPE_FUNC
               ? signature_in_base(in, type) != NULL
               : report(blame_module(in->m), "a table holds no %s", stil_type_name(type)) != NULL;
}

void expand_call(instance *in)
{
    const base_builder b = {in->x->builder};
    const node *a = assign_node(in->x->assign);
    const node *named = a->kind == NODE_CALL ? NULL : operand(func_of(a), a, 0);
    const bool catches = named && is_catching(named);
    const stil_type *type = named ? type_of(func_of(a), named) : NULL;
    if (catches)
        type = without_exception(in->x->source, type);
    if (named && !has_plain_type(in, type))
        return;
    const callee c = !named ? named_callee(in, b, a->spill->symbol, inputs_from(in, 0))
                     : applies(named, wasm_OP_catching)
                         ? named_callee(in, b, attrs_of(named)[0].symbol, inputs_from(in, 2))
                         : callee_in_table(in, b, type);
    const base_assign call = call_callee(in, b, c);
    for (size_t i = 0; i < stil_num_results(call.raw); i++)
        stil_yield(in->x, stil_result(call.raw, i));
    if (catches)
        stil_yield(in->x, catch_pending(in, b).raw);
    else
        return_if_pending(in, b);
    forget_memory(in);
}

static void leave_for_thunk(instance *in, base_builder b, callee c, base_var thunk, base_var area)
{
    store_arguments(b, area, c.args, c.type->num_params);
    base_set_global(b, next_thunk(in), thunk);
    return_zeros(b);
}

/* A callee that makes no tail call ends the chain, so an ordinary call of it takes no stack that
 * could add up. */
void expand_tail_call(instance *in)
{
    const base_builder b = {in->x->builder};
    const node *a = assign_node(in->x->assign);
    const symbol *f = a->op == wasm_OP_tail_call ? attrs_of(a)[0].symbol : NULL;
    const stil_type *type = f ? f->type : type_of(func_of(a), operand(func_of(a), a, 0));
    if (!has_same_results(func_of(a), type))
        stil_error(b.raw, (stil_pos){0}, TAIL_CALL_DIFFERS);
    if (!stil_ok(in->m) || !has_plain_type(in, type))
        return;
    const callee c = f ? named_callee(in, b, f, inputs_from(in, 0)) : callee_in_table(in, b, type);
    base_scope(b);
    if (!c.f) {
        const base_var code = code_in(in, b, c.record, type),
                       thunk = LOAD_FIELD(b, c.record, thunk);
        base_if(b, is_not_null(b, thunk));
        leave_for_thunk(in, b, c, thunk, LOAD_FIELD(b, c.record, area));
        base_end(b);
        return_results(in, b, base_call_indirect(b, code, c.args, type->num_params));
    } else if (facts_of(in, f)->makes_tail_calls) {
        const base_var thunk = base_op_address_of(b, thunk_of(in, f));
        leave_for_thunk(in, b, c, thunk, address_of_area(in, b));
    } else {
        return_results(in, b, call_callee(in, b, c));
    }
    base_end(b);
}
