/* build.c - builds each instruction of a body. */
#include "builders/readers/wasm/build.h"

#include "il/literal.h"
#include "ops/wasm/rules.h"

/* A local is made when it is first named. */
static stil_local *local_at(const body_builder *s, uint32_t index)
{
    stil_local **local = &s->r->declared.at[index];
    if (!*local || func_of(*local) != stil_builder_func(s->b))
        *local = stil_declare_unwritten(s->b, NULL, local_type(s->r, index));
    return *local;
}

static stil_assign *emit_operator(body_builder *s, int op, const instruction *in)
{
    size_t count = s->r->m->il->ops[op]->num_operands;
    stil_var **operands = pop_values(s, count);
    if (!in->type)
        return stil_emit(s->b, op, in->attrs, operands, count);
    stil_rhs rhs = {STIL_RHS_OP, op, in->attrs, operands, count, .result_types = &in->type};
    return stil_emit_rhs(s->b, &rhs, NULL, 0);
}

static void call_and_catch(body_builder *s, const instruction *in)
{
    const bool is_indirect = in->code == CODE_CALL_INDIRECT;
    const size_t count = in->params.count;
    stil_var **args = pop_values(s, count + is_indirect);
    const stil_type *type = with_exception(s->r->m, in->type);
    const stil_rhs rhs = {STIL_RHS_OP, is_indirect ? wasm_OP_catching_callee : wasm_OP_catching,
                          in->attrs,   args + count,
                          is_indirect, .result_types = &type};
    stil_var *callee = stil_result(stil_emit_rhs(s->b, &rhs, NULL, 0), 0);
    push_results(s, stil_call_indirect(s->b, callee, args, count));
    if (!is_reading(s->r))
        return;
    stil_var *exception = vec_pop(&s->stack);
    stil_if(s->b, apply(s, wasm_OP_ref_is_null, exception, NULL));
    stil_else(s->b);
    pass_exception_on(s, exception);
    stil_end(s->b);
}

static void build_throw(body_builder *s, const instruction *in)
{
    const size_t count = in->code == CODE_THROW ? in->params.count : 1;
    stil_var **vars = pop_values(s, count);
    if (in->code == CODE_THROW && !s->handlers.count) {
        leave_by_operator(s, wasm_OP_throw, in->attrs, vars, count);
    } else if (in->code == CODE_THROW) {
        pass_exception_on(
            s, stil_result(stil_emit(s->b, wasm_OP_new_exception, in->attrs, vars, count), 0));
    } else {
        /* To throw null is a trap, which no handler sees. */
        if (s->handlers.count) {
            stil_if(s->b, apply(s, wasm_OP_ref_is_null, *vars, NULL));
            leave_by_operator(s, wasm_OP_throw_ref, NULL, vars, 1);
            stil_end(s->b);
        }
        pass_exception_on(s, *vars);
    }
}

static void build_tail_call(body_builder *s, const instruction *in)
{
    const size_t count = in->params.count;
    if (in->code == CODE_RETURN_CALL) {
        leave_by_operator(s, wasm_OP_tail_call, in->attrs, pop_values(s, count), count);
        return;
    }
    stil_var *callee = stil_result(emit_operator(s, wasm_OP_callee, in), 0);
    const stil_rhs rhs = {STIL_RHS_OP, wasm_OP_tail_call_indirect, .operands = &callee,
                          .num_operands = 1};
    stil_emit_rhs(s->b, &rhs, pop_values(s, count), count);
    stil_trap(s->b, STIL_TRAP_UNREACHABLE);
}

static void build_value(body_builder *s, const instruction *in)
{
    stil_builder *b = s->b;
    stil_var *var, **pair;
    switch (in->code) {
    case CODE_CALL:
        push_results(s, stil_call(b, in->attrs[0].symbol, pop_values(s, in->params.count),
                                  in->params.count));
        break;
    case CODE_CALL_INDIRECT:
        var = stil_result(emit_operator(s, wasm_OP_callee, in), 0);
        push_results(s,
                     stil_call_indirect(b, var, pop_values(s, in->params.count), in->params.count));
        break;
    case CODE_DROP:
        s->stack.count--;
        break;
    case CODE_SELECT:
    case CODE_SELECT_TYPED:
        var = pop_condition(s);
        pair = pop_values(s, 2);
        push_results(s,
                     stil_emit(b, wasm_OP_select, NULL, (stil_var *[]){var, pair[0], pair[1]}, 3));
        break;
    case CODE_LOCAL_GET:
        push(s, stil_get(b, local_at(s, in->index)));
        break;
    case CODE_LOCAL_SET:
    case CODE_LOCAL_TEE:
        stil_set(b, local_at(s, in->index), *top_values(s, 1));
        s->stack.count -= in->code == CODE_LOCAL_SET;
        break;
    case CODE_GLOBAL_GET:
        push(s, stil_get_global(b, in->attrs[0].symbol));
        break;
    case CODE_GLOBAL_SET:
        stil_set_global(b, in->attrs[0].symbol, *pop_values(s, 1));
        break;
    case CODE_I32_CONST:
        push(s, stil_i32(b, (int32_t)in->value.i64));
        break;
    case CODE_I64_CONST:
        push(s, stil_i64(b, in->value.i64));
        break;
    case CODE_F32_CONST:
    case CODE_F64_CONST:
    case CODE_REF_NULL:
        push(s, (stil_var *)literal(stil_builder_func(b), in->type,
                                    value_bytes(in->type, &in->value)));
        break;
    case CODE_I32_EQZ:
        var = vec_pop(&s->stack);
        push(s, is_bool(var) ? apply(s, wasm_OP_not_bool, var, NULL)
                             : apply(s, wasm_OP_eq_i32, var, stil_i32(b, 0)));
        break;
    case CODE_I64_EQZ:
        var = vec_pop(&s->stack);
        push(s, apply(s, wasm_OP_eq_i64, var, stil_i64(b, 0)));
        break;
    default:
        if (in->code < VECTOR_CODES)
            push_results(s, emit_operator(s, operator_codes[in->code].op, in));
        else
            build_vector_instruction(s, in);
    }
}

static void build(body_builder *s, const instruction *in)
{
    switch (in->code) {
    case CODE_NOP:
        return;
    case CODE_BLOCK:
    case CODE_LOOP:
    case CODE_IF:
    case CODE_TRY_TABLE:
        enter_frame(s, in);
        return;
    case CODE_CALL:
    case CODE_CALL_INDIRECT:
        (s->handlers.count ? call_and_catch : build_value)(s, in);
        return;
    case CODE_ELSE:
        enter_else(s);
        return;
    case CODE_END:
        leave_frame(s);
        return;
    case CODE_BR_IF:
        branch_on_condition(s, s->r->labels.at[0]);
        return;
    case CODE_UNREACHABLE:
        stil_trap(s->b, STIL_TRAP_UNREACHABLE);
        break;
    case CODE_BR:
    case CODE_RETURN:
        branch_to_label(s, in->code == CODE_BR ? s->r->labels.at[0] : s->frames.count - 1);
        break;
    case CODE_THROW:
    case CODE_THROW_REF:
        build_throw(s, in);
        break;
    case CODE_RETURN_CALL:
    case CODE_RETURN_CALL_INDIRECT:
        build_tail_call(s, in);
        break;
    case CODE_BR_TABLE:
        branch_by_table(s);
        break;
    default:
        build_value(s, in);
        return;
    }
    s->is_dead = true;
}

/* Reads up to the `else` or `end` of the frame in hand. */
static bool skip_dead_code(body_builder *s, instruction *in)
{
    for (uint32_t depth = 0; decode(s->r, in);) {
        if (depth == 0 && (in->code == CODE_ELSE || in->code == CODE_END))
            return true;
        bool opens = opens_frame(in->code);
        s->num_opened += opens;
        depth = depth + opens - (in->code == CODE_END);
    }
    return false;
}

void build_body(reader *r, stil_func *f)
{
    body_builder s = {r, stil_build(f, r->flags | STIL_DEFAULT_UNWRITTEN), .num_opened = 1};
    if (vec_reserve(r->heap, &s.stack, 16))
        vec_push(r->heap, &s.frames,
                 (frame){CODE_BLOCK, .results = stil_type_results(f->symbol.type)});
    for (uint32_t i = 0; s.frames.count && i < stil_num_params(f); i++)
        stil_set(s.b, local_at(&s, i), stil_param(f, i));
    for (instruction in = {0};
         s.frames.count && (s.is_dead ? skip_dead_code(&s, &in) : decode(r, &in));)
        build(&s, &in);
    stil_finish(s.b);
    vec_free(r->heap, &s.stack);
    vec_free(r->heap, &s.carriers);
    vec_free(r->heap, &s.frames);
    vec_free(r->heap, &s.handlers);
    vec_free(r->heap, &s.clauses);
    vec_free(r->heap, &s.entries);
    vec_free(r->heap, &s.values);
}
