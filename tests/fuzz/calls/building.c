/* building.c - the calls of builder.h and language.h. */
#include "tests/fuzz/calls/calls.h"

static const stil_type *operand_type(const stil_op_desc *op, size_t index)
{
    const stil_type_kind kind = op->operands[index].kind;
    return kind >= STIL_TYPE_BOOL && kind <= STIL_TYPE_PTR ? stil_scalar_type(kind) : NULL;
}

static stil_attr attribute(stil_attr_kind kind, uint8_t choice)
{
    return kind == STIL_ATTR_SYMBOL ? (stil_attr){.symbol = pick(FUNCS, choice)}
           : kind == STIL_ATTR_TYPE ? (stil_attr){.type = type_for(choice)}
                                    : (stil_attr){.integer = (int8_t)choice};
}

/* Without a builder, the assignment is in no block. */
static void apply_operator(call c, stil_builder *builder)
{
    const stil_il *il = closure_il();
    const size_t opcode = (size_t)c.which % 2 * 256 + c.x;
    const stil_op_desc *op = il->ops[opcode % il->num_ops];
    stil_attr attrs[STIL_FIELDS_MAX] = {{0}};
    for (size_t i = 0; i < op->num_attrs; i++)
        attrs[i] = attribute(op->attrs[i].kind, c.z);
    stil_var *operands[STIL_FIELDS_MAX];
    for (size_t i = 0; i < op->num_operands; i++)
        operands[i] = var_of(operand_type(op, i), i % 2 ? c.z : c.y);
    const stil_rhs rhs = {STIL_RHS_OP, (int)opcode, attrs, operands,
                          .num_operands = op->num_operands};
    keep_results(builder ? stil_emit_rhs(builder, &rhs, NULL, 0)
                         : stil_new_assign(state.f, &rhs, NULL, 0));
}

void operator_calls(call c)
{
    static const char *const usual[] = {"add_i64", "sub_i64", "mul_i64", "div_i64",
                                        "and_i64", "lt_i64",  "eq_i64",  "ge_i64"};
    stil_var *operands[] = {var_of(STIL_I64, c.y), var_of(STIL_I64, c.z)};
    if (c.which < COUNT_OF(usual))
        keep_results(
            stil_emit(state.b, stil_find_op(closure_il(), usual[c.which]), NULL, operands, 2));
    else
        apply_operator(c, c.which < 14 ? state.b : NULL);
}

void value_calls(call c)
{
    stil_builder *b = state.b;
    stil_var *vars[MAX_LIST];
    stil_func *callee = pick(FUNCS, c.x);
    stil_local *local = pick(LOCALS, c.x);
    stil_global *global = pick(GLOBALS, c.x);
    switch (c.which) {
    case 0:
        keep(VARS, stil_i64(b, (int8_t)c.x));
        break;
    case 1:
        keep(VARS, c.x % 2 ? stil_bool(b, c.y % 2) : stil_f64(b, (int8_t)c.y / 4.0));
        break;
    case 2:
        keep(VARS, stil_copy(b, var_of(NULL, c.x)));
        break;
    case 3:
        vars[0] = var_of(NULL, c.x), vars[1] = var_of(NULL, c.y);
        keep(VARS, stil_cons(b, c.z < 128 ? NULL : type_for(c.z), vars, c.z % 3));
        break;
    case 4:
        keep(VARS, stil_element(b, var_of(NULL, c.x), c.y % 3));
        break;
    case 5:
        keep_results(
            stil_call(b, callee, vars, vars_of(stil_type_params(stil_type_of(callee)), c.y, vars)));
        break;
    case 6:
        keep_results(stil_call_indirect(
            b, c.z % 2 ? var_of(NULL, c.z) : keep(VARS, stil_func_value(b, callee)), vars,
            vars_of(stil_type_params(stil_type_of(callee)), c.y, vars)));
        break;
    case 7:
        keep(VARS, stil_get_global(b, global));
        break;
    case 8:
        stil_set_global(b, global, var_of(stil_type_of(global), c.y));
        break;
    case 9:
        keep(LOCALS, stil_declare(b, name_for(c.x), var_of(NULL, c.y)));
        break;
    case 10:
        keep(LOCALS, stil_declare_unwritten(b, name_for(c.x), type_for(c.y)));
        break;
    case 11:
    case 12:
        keep(VARS, stil_get(b, local));
        break;
    case 13:
    case 14:
        stil_set(b, local, var_of(stil_type_of(local), c.y));
        break;
    default:
        keep(BLOCKS, stil_current_block(b));
    }
}

void structured_calls(call c)
{
    stil_builder *b = state.b;
    const int64_t values[] = {(int8_t)c.x, (int8_t)c.y, INT64_MIN};
    switch (c.which) {
    case 0:
        open_statement(stil_if(b, var_of(STIL_BOOL, c.x)));
        break;
    case 1:
        stil_else(b), leave_arm();
        break;
    case 2:
        open_statement(stil_while(b));
        break;
    case 3:
        stil_do(b, var_of(STIL_BOOL, c.x));
        break;
    case 4:
        open_statement((c.y % 2 ? stil_switch_through : stil_switch)(b, var_of(STIL_I64, c.x)));
        if (c.z < FIRST_WILD)
            stil_case(b, values, 1);
        break;
    case 5:
        stil_case(b, values, (c.z + 1U) % 4), leave_arm();
        break;
    case 6:
        stil_default(b), leave_arm();
        break;
    case 7:
        open_statement(stil_scope(b));
        break;
    case 8:
        stil_break(b, c.y % 2 ? stil_current_loop(b) : pick(STMTS, c.x));
        break;
    case 9:
        stil_continue(b, c.y % 2 ? stil_current_loop(b) : pick(STMTS, c.x));
        break;
    case 10:
        give_results(c.x, c.y % 4 == 3);
        break;
    case 11:
        c.x % 2 ? stil_die(b) : stil_trap(b, c.y * 3U);
        break;
    default:
        stil_end(b), close_statement();
    }
}

void goto_calls(call c)
{
    stil_builder *b = state.b;
    stil_label *labels[3];
    const uint8_t choices[] = {c.x, c.y, c.z};
    const int64_t values[] = {c.x % 4, 5, -c.z};
    /* A label that has been placed is still good to jump to. */
    const size_t count = state.pools[LABELS].count;
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        labels[i] = count && choices[i] != POISON
                        ? state.pools[LABELS].at[count - 1 - choices[i] % count].handle
                        : NULL;
    switch (c.which % 8) {
    case 0:
        keep(LABELS, stil_new_label(b, name_for(c.x)));
        break;
    case 1:
        keep(LABELS, stil_new_label(b, NULL)), stil_place(b, spend(LABELS, 0));
        break;
    case 2:
    case 3:
        stil_place(b, spend(LABELS, c.x));
        break;
    case 4:
        stil_goto(b, labels[0]);
        break;
    case 5:
        stil_goto_table(b, var_of(STIL_I64, c.which), values, labels, c.y % 4, labels[2]);
        break;
    default:
        stil_branch(b, var_of(STIL_BOOL, c.z), labels[0], labels[1]);
    }
}

void language_calls(call c)
{
    stil_builder *b = state.b;
    stil_var *value = NULL;
    switch (c.which) {
    case 0:
        stil_and_then(b, var_of(STIL_BOOL, c.x)), open_statement(NULL);
        break;
    case 1:
        stil_or_else(b, var_of(STIL_BOOL, c.x)), open_statement(NULL);
        break;
    case 2:
        stil_else_with(b, var_of(type_for(c.y), c.x)), leave_arm();
        break;
    case 3:
    case 4:
        value = stil_end_with(b, var_of(type_for(c.y), c.x));
        close_statement();
        break;
    case 5:
        open_statement(stil_for(b));
        break;
    case 6:
        open_statement(stil_do_while(b));
        break;
    case 7:
        stil_step(b), leave_arm();
        break;
    case 8:
        value = stil_range(b, var_of(STIL_I64, c.x), var_of(STIL_I64, c.y), (int8_t)c.z);
        open_statement(stil_current_loop(b));
        break;
    case 9:
    case 10:
        stil_try(b, c.x % 5), open_statement(NULL);
        break;
    case 11:
        value = stil_catch(b, type_for(c.x)), leave_arm();
        break;
    case 12:
        stil_finally(b), leave_arm();
        break;
    case 13:
    case 14:
        stil_throw(b, var_of(type_for(c.y), c.x));
        break;
    default:
        stil_may_throw(b, pick(ASSIGNS, c.x));
    }
    keep(VARS, value);
}

static void call_closure(call c)
{
    stil_var *vars[MAX_LIST], *closure = var_of(NULL, c.x);
    const stil_type *type = stil_type_arg_at(stil_type_of(closure), 0).type;
    keep_results(
        stil_call_closure(state.b, closure, vars, vars_of(stil_type_params(type), c.y, vars)));
}

void name_calls(call c)
{
    stil_builder *b = state.b;
    stil_binding *binding = c.z % 2 ? stil_lookup(b, name_for(c.x)) : pick(BINDINGS, c.x);
    const stil_type *type = stil_binding_type(binding);
    const unsigned flags = flags_for(signature(c.y), c.z);
    switch (c.which) {
    case 0:
        stil_open_names(b);
        break;
    case 1:
        stil_close_names(b);
        break;
    case 2:
    case 3:
        binding = keep(BINDINGS, stil_bind(b, name_for(c.x), type_for(c.y), c.z % 4));
        if (c.which == 2)
            stil_define(b, binding, var_of(type_for(c.y), c.z / 4));
        break;
    case 4:
        stil_define(b, binding, var_of(type, c.y));
        break;
    case 5:
    case 6:
        keep(VARS, stil_get_binding(b, binding));
        break;
    case 7:
        stil_set_binding(b, binding, var_of(type, c.y));
        break;
    case 8:
        stil_renew(b, binding);
        break;
    case 9:
    case 10:
        begin((c.which == 9 ? stil_build_nested : stil_build_nested_gotos)(b, name_for(c.x),
                                                                           signature(c.y), flags),
              true);
        stil_annotate(state.f, "throws", flags & STIL_THROWS ? "" : NULL);
        break;
    case 11:
        finish(c.x);
        break;
    case 12:
        call_closure(c);
        break;
    case 13:
        keep(VARS, stil_cell_of(b, binding));
        break;
    case 14:
        stil_may_change_scope(b);
        break;
    default:
        stil_may_change_escaped(b);
    }
}
