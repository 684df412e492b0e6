/* lower.c - from the IL `bril` to `base`.  A program prints, and traps, as it did before. */
#include "il/module/symbol.h"
#include "ops/bril/bril.h"
#include "ops/bril/runtime.h"

static bool expand_type(stil_expansion *x)
{
    stil_type_kind kind = stil_type_kind_of(x->type);
    if (kind == bril_TYPE_char)
        stil_yield_type(x, STIL_I32, "code");
    if (kind != bril_TYPE_pointer)
        return kind == bril_TYPE_char;
    stil_yield_type(x, STIL_I32, "allocation");
    stil_yield_type(x, STIL_I32, "generation");
    stil_yield_type(x, STIL_I64, "index");
    return true;
}

static const base_var *inputs_of(const stil_expansion *x)
{
    return (const base_var *)(const void *)x->inputs;
}

/* ---- Printing ---- */

static void print_value(stil_expansion *x, base_builder b, stil_type_kind kind,
                        const base_var *parts)
{
    if (kind == STIL_TYPE_BOOL) {
        base_if(b, *parts);
        print_text(x, b, "true");
        base_else(b);
        print_text(x, b, "false");
        base_end(b);
    } else if (kind == bril_TYPE_pointer) {
        print_text(x, b, "pointer(");
        CALL(x, b, HELPER_PRINT_INT, base_op_u32_to_i64(b, parts[0]));
        print_text(x, b, ", ");
        CALL(x, b, HELPER_PRINT_INT, parts[2]);
        print_text(x, b, ")");
    } else {
        call_helper(x, b,
                    kind == STIL_TYPE_I64   ? HELPER_PRINT_INT
                    : kind == STIL_TYPE_F64 ? HELPER_PRINT_FLOAT
                                            : HELPER_PRINT_CHAR,
                    parts);
    }
}

static void expand_print(stil_expansion *x, base_builder b)
{
    for (size_t i = 0, next = 0; i < stil_num_operands(x->assign); i++) {
        const stil_type *type = stil_type_of(stil_operand(x->assign, i));
        if (i > 0)
            print_text(x, b, " ");
        print_value(x, b, type->kind, inputs_of(x) + next);
        next += stil_type_parts(x, type).count;
    }
    print_text(x, b, "\n");
}

/* ---- Memory ---- */

static void expand_alloc(stil_expansion *x, base_builder b)
{
    base_var count = base_input(x, 0);
    trap_if(b.raw, OP(le, count, INT(0)).raw, STIL_TRAP_BAD_ACCESS);
    base_assign made = CALL(x, b, HELPER_ALLOC, count, INT(stil_attrs(x->assign)[0].type->size));
    trap_if(b.raw, base_op_eq_i32(b, base_result(made, 0), base_i32(b, 0)).raw,
            STIL_TRAP_OUT_OF_MEMORY);
    base_yield(x, base_result(made, 0));
    base_yield(x, base_result(made, 1));
    base_yield(x, INT(0));
}

static void expand_access(stil_expansion *x, base_builder b, bool writing)
{
    const stil_type *type = stil_type_of(stil_operand(x->assign, 0))->args[0].type;
    const base_var *in = inputs_of(x);
    base_var place = base_result(
        CALL(x, b, HELPER_PLACE, in[0], in[1], in[2], INT(type->size), base_bool(b, writing)), 0);
    trap_if(b.raw, base_op_eq_ptr(b, place, NULL_PTR).raw, STIL_TRAP_BAD_ACCESS);
    stil_types parts = stil_type_parts(x, type);
    for (size_t i = 0; i < parts.count; i++) {
        if (i > 0)
            place = base_op_add_ptr(b, place, INT(parts.items[i - 1]->size));
        if (writing)
            EMIT(x, "store", parts.items[i], place.raw, in[3 + i].raw);
        else
            stil_yield(x, EMIT(x, "load", parts.items[i], place.raw));
    }
}

/* The operators on integers and characters have C of their own, which is read. */
static bool expand_op(stil_expansion *x)
{
    base_builder b = base_builder_from(x->builder);
    base_var first = base_input(x, 0), second = base_input(x, 1);
    const bril_op opcode = bril_opcode(bril_assign_from(x->assign));
    switch (opcode) {
    case bril_OP_alloc:
        expand_alloc(x, b);
        return true;
    case bril_OP_free:
        trap_if(b.raw,
                base_op_not_bool(b, base_result(call_helper(x, b, HELPER_RELEASE, inputs_of(x)), 0))
                    .raw,
                STIL_TRAP_BAD_ACCESS);
        return true;
    case bril_OP_ptradd:
        base_yield(x, first);
        base_yield(x, second);
        base_yield(x, OP(add, base_input(x, 2), base_input(x, 3)));
        return true;
    case bril_OP_load:
    case bril_OP_store:
        expand_access(x, b, opcode == bril_OP_store);
        return true;
    case bril_OP_print:
        expand_print(x, b);
        return true;
    default:
        return false;
    }
}

/* ---- The program's ends ---- */

/* Puts a new @main around the old one, which may be recursive, to look for leaks after it. */
static stil_func *check_for_leaks(stil_expansion *x, stil_func *program)
{
    stil_set_name(program, unused_symbol_name(x->module, "bril", "main"));
    stil_func *entry = stil_new_func(x->module, "main", stil_type_of(program));
    stil_set_linkage(entry, stil_linkage_of(program));
    stil_set_linkage(program, STIL_INTERNAL);
    stil_set_position(entry, stil_position(program));
    base_builder b = base_build(base_func_from(entry), 0);
    base_at(b, stil_position(program));
    heap *h = &x->module->heap;
    VEC(stil_var *) vars = {0};
    for (size_t i = 0; i < stil_num_params(entry); i++) {
        stil_set_name(stil_param(entry, i), stil_name(stil_param(program, i)));
        vec_push(h, &vars, stil_param(entry, i));
    }
    const stil_assign *call = stil_call(b.raw, program, vars.at, vars.count);
    trap_if(b.raw, OP(ne, base_get_global(b, heap_state(x, HEAP_LIVE)), INT(0)).raw,
            STIL_TRAP_LEAK);
    vars.count = 0;
    for (size_t i = 0; i < stil_type_results(stil_type_of(program)).count; i++)
        vec_push(h, &vars, stil_result(call, i));
    stil_return_values(b.raw, vars.at, vars.count);
    vec_free(h, &vars);
    base_finish(b);
    return entry;
}

/* The annotations tell `stil run` and the back ends how to start the program. */
static void finish(stil_expansion *x)
{
    const stil_func *original = stil_find_func(x->source, "main");
    stil_func *entry = stil_symbol_part(x, original, 0);
    if (!stil_body(entry) || stil_type_of(entry)->kind != STIL_TYPE_FUNC)
        return;
    if (((runtime *)x->state)->helpers[HELPER_ALLOC])
        entry = check_for_leaks(x, entry);
    stil_annotate(entry, "program", "");
    stil_types params = stil_type_params(stil_type_of(original));
    for (size_t i = 0, next = 0; i < params.count;
         next += stil_type_parts(x, params.items[i++]).count)
        if (params.items[i]->kind == bril_TYPE_char)
            stil_annotate(stil_param(entry, next), "character", "");
}

const stil_lowering bril_to_base = {base_il, expand_type, .op = expand_op, .finish = finish,
                                    .state_size = sizeof(runtime)};
