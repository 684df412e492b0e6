/* calls.c - encoding indirect calls, tail calls and exceptions.
 *
 * In the IL an exception is a value, and a handler is ordinary code.  So each try_table that is
 * written holds a single instruction, and leaves on the stack what the IL expects.
 */
#include "il/handle.h"
#include "il/module/diagnostic.h"
#include "targets/wasm/writer.h"

static void put_type_index(writer *w, const stil_type *type, bool is_signed)
{
    if (type)
        vec_push(&w->heap, &w->gaps, (type_gap){w->code.text.count, is_signed, type});
}

static void open_typed(writer *w, unsigned code, stil_types params, stil_types results)
{
    put_byte(&w->code, code);
    if (!params.count && results.count <= 1)
        put_byte(&w->code, results.count ? form_of(results.items[0]) : FORM_EMPTY);
    else
        put_type_index(
            w, stil_func_type(w->m, params.items, params.count, results.items, results.count),
            true);
}

#define PUT_BYTES(w, ...) say_span(&(w)->code, (char[]){__VA_ARGS__}, sizeof((char[]){__VA_ARGS__}))

static void put_index(writer *w, index_space space, const node *a)
{
    put_unsigned(&w->code, index_in(w, space, attrs_of(a)[0].symbol, assign_handle(a)));
}

/* ---- Calls ---- */

/* The assignment that has named the callee of an indirect call. */
static const node *callee_of(const writer *w, const node *call)
{
    const node *callee = operand(w->f, call, 0);
    while (callee->kind == NODE_COPY)
        callee = operand(w->f, callee, 0);
    return callee;
}

static void put_through_table(writer *w, unsigned code, const node *call, const stil_type *type)
{
    const node *callee = callee_of(w, call);
    const bool names_table =
        applies(callee, wasm_OP_callee) ||
        (applies(callee, wasm_OP_catching_callee) && code == CODE_CALL_INDIRECT);
    if (!names_table ||
        stil_type_kind_of(element_type(attrs_of(callee)[0].symbol)) != wasm_TYPE_funcref) {
        report(blame_inner(call),
               "an indirect call needs the result of `callee`, on a table of funcref");
        return;
    }
    put_byte(&w->code, code);
    put_type_index(w, type, false);
    put_index(w, SPACE_TABLE, callee);
}

/* After a return, null follows the results.  After an exception, zeros go under it. */
static void put_catching_call(writer *w, const node *call, const node *callee)
{
    const stil_types all = stil_type_results(type_of(w->f, callee));
    const stil_types results = {all.items, all.count - 1},
                     exception = {all.items + results.count, 1};
    const stil_type *taken[MOST_PARAMS + 1];
    stil_types params = stil_type_params(type_of(w->f, callee));
    if (applies(callee, wasm_OP_catching_callee) && params.count <= MOST_PARAMS) {
        memcpy(taken, params.items, params.count * sizeof *taken);
        taken[params.count] = STIL_I32;
        params = (stil_types){taken, params.count + 1};
    }
    open_typed(w, CODE_BLOCK, params, all);
    if (results.count)
        open_typed(w, CODE_BLOCK, params, exception);
    open_typed(w, CODE_TRY_TABLE, params, results);
    PUT_BYTES(w, 1, CATCH_ALL | CATCH_GIVES_EXCEPTION, 0);
    if (applies(callee, wasm_OP_catching)) {
        put_byte(&w->code, CODE_CALL);
        put_index(w, SPACE_FUNC, callee);
    } else {
        put_through_table(w, CODE_CALL_INDIRECT, call,
                          without_exception(w->m, type_of(w->f, callee)));
    }
    put_byte(&w->code, CODE_END);
    put_constant(&w->code, exception.items[0], NULL);
    if (results.count) {
        PUT_BYTES(w, CODE_BR, 1, CODE_END, CODE_LOCAL_SET);
        put_unsigned(&w->code, w->slot_forms.count - 1);
        for (size_t i = 0; i < results.count; i++)
            put_constant(&w->code, results.items[i], NULL);
        put_byte(&w->code, CODE_LOCAL_GET);
        put_unsigned(&w->code, w->slot_forms.count - 1);
    }
    put_byte(&w->code, CODE_END);
}

static void put_tail_call(writer *w, const node *a)
{
    const bool is_direct = a->op == wasm_OP_tail_call;
    const stil_type *type =
        is_direct ? stil_type_of(attrs_of(a)[0].symbol) : type_of(w->f, operand(w->f, a, 0));
    if (!has_same_results(w->f, type))
        report(blame_inner(a), TAIL_CALL_DIFFERS);
    if (is_direct) {
        put_byte(&w->code, CODE_RETURN_CALL);
        put_index(w, SPACE_FUNC, a);
    } else {
        put_through_table(w, CODE_RETURN_CALL_INDIRECT, a, type);
    }
}

/* ---- Exceptions.  The only way to make one, or to look into one, is to throw it. ---- */

static void put_new_exception(writer *w, const node *a)
{
    const stil_type *exnref = type_of(w->f, a);
    const stil_types payload = stil_type_params(tag_signature(attrs_of(a)[0].symbol));
    open_typed(w, CODE_BLOCK, payload, (stil_types){&exnref, 1});
    open_typed(w, CODE_TRY_TABLE, payload, (stil_types){0});
    PUT_BYTES(w, 1, CATCH_ALL | CATCH_GIVES_EXCEPTION, 0, CODE_THROW);
    put_index(w, SPACE_TAG, a);
    PUT_BYTES(w, CODE_END, CODE_UNREACHABLE, CODE_END);
}

/* `has_tag` or `payload`.  Of three blocks, the innermost ends with another tag, and the next with
 * this one's payload. */
static void put_unpacking(writer *w, const node *a)
{
    const stil_type *exnref = type_of(w->f, operand(w->f, a, 0));
    const stil_type *type = a->op == wasm_OP_has_tag ? STIL_I32 : type_of(w->f, a);
    const stil_types taken = {&exnref, 1},
                     payload = stil_type_params(tag_signature(attrs_of(a)[0].symbol));
    open_typed(w, CODE_BLOCK, taken, (stil_types){&type, 1});
    open_typed(w, CODE_BLOCK, taken, payload);
    open_typed(w, CODE_BLOCK, taken, (stil_types){0});
    open_typed(w, CODE_TRY_TABLE, taken, (stil_types){0});
    PUT_BYTES(w, 2, 0);
    put_index(w, SPACE_TAG, a);
    PUT_BYTES(w, 1, CATCH_ALL, 0, CODE_THROW_REF, CODE_END, CODE_END);
    put_constant(&w->code, type, NULL);
    PUT_BYTES(w, CODE_BR, 1, CODE_END);
    if (a->op == wasm_OP_has_tag)
        put_constant(&w->code, type, &(int32_t){1});
    else
        for (size_t i = (size_t)attrs_of(a)[1].integer + 1; i < payload.count; i++)
            put_byte(&w->code, CODE_DROP);
    PUT_BYTES(w, CODE_BR, 0, CODE_END);
}

void put_call_or_throw(writer *w, const node *a)
{
    if (a->kind == NODE_CALL_INDIRECT) {
        const node *callee = callee_of(w, a);
        if (is_catching(callee))
            put_catching_call(w, a, callee);
        else
            put_through_table(w, CODE_CALL_INDIRECT, a, type_of(w->f, callee));
    } else if (a->op == wasm_OP_tail_call || a->op == wasm_OP_tail_call_indirect) {
        put_tail_call(w, a);
    } else if (a->op == wasm_OP_throw) {
        put_byte(&w->code, CODE_THROW);
        put_index(w, SPACE_TAG, a);
    } else if (a->op == wasm_OP_throw_ref) {
        put_byte(&w->code, CODE_THROW_REF);
    } else if (a->op == wasm_OP_new_exception) {
        put_new_exception(w, a);
    } else if (!is_catching(a)) {
        put_unpacking(w, a);
    }
}
