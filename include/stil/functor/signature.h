/* functor/signature.h - the typed face of the generic API.
 *
 * A typed handle is a struct whose one member, `raw`, is the generic handle; IL_KIND_from goes the
 * other way, and checks the IL.  Each function in the list below is stil_NAME under the name
 * IL_NAME, with typed handles.  Whatever is not listed is called with `.raw`.
 */

#ifndef STIL_FUNCTOR_SIGNATURE_H
#define STIL_FUNCTOR_SIGNATURE_H

/* For each word of the list: the typed C type, and how to unwrap a value of it. */
#define STIL_PP_SIG_var STIL_PP_NAME(_var), STIL_PP_RAW
#define STIL_PP_SIG_assign STIL_PP_NAME(_assign), STIL_PP_RAW
#define STIL_PP_SIG_block STIL_PP_NAME(_block), STIL_PP_RAW
#define STIL_PP_SIG_stmt STIL_PP_NAME(_stmt), STIL_PP_RAW
#define STIL_PP_SIG_func STIL_PP_NAME(_func), STIL_PP_RAW
#define STIL_PP_SIG_local STIL_PP_NAME(_local), STIL_PP_RAW
#define STIL_PP_SIG_label STIL_PP_NAME(_label), STIL_PP_RAW
#define STIL_PP_SIG_builder STIL_PP_NAME(_builder), STIL_PP_RAW
#define STIL_PP_SIG_vars const STIL_PP_NAME(_var) *, STIL_PP_RAW_VARS
#define STIL_PP_SIG_stmts const STIL_PP_NAME(_stmt) *, STIL_PP_RAW_STMTS
#define STIL_PP_SIG_labels const STIL_PP_NAME(_label) *, STIL_PP_RAW_LABELS
#define STIL_PP_SIG_cases const STIL_PP_NAME(_switch_case) *, STIL_PP_RAW_CASES
#define STIL_PP_SIG_name const char *, STIL_PP_OPEN
#define STIL_PP_SIG_type const stil_type *, STIL_PP_OPEN
#define STIL_PP_SIG_types const stil_type *const *, STIL_PP_OPEN
#define STIL_PP_SIG_values const int64_t *, STIL_PP_OPEN
#define STIL_PP_SIG_binding stil_binding *, STIL_PP_OPEN
#define STIL_PP_SIG_lasting stil_binding_kind, STIL_PP_OPEN
#define STIL_PP_SIG_global stil_global *, STIL_PP_OPEN
#define STIL_PP_SIG_expansion stil_expansion *, STIL_PP_OPEN
#define STIL_PP_SIG_source const stil_var *, STIL_PP_OPEN
#define STIL_PP_SIG_size size_t, STIL_PP_OPEN
#define STIL_PP_SIG_flags unsigned, STIL_PP_OPEN
#define STIL_PP_SIG_truth bool, STIL_PP_OPEN
#define STIL_PP_SIG_i32 int32_t, STIL_PP_OPEN
#define STIL_PP_SIG_i64 int64_t, STIL_PP_OPEN
#define STIL_PP_SIG_f32 float, STIL_PP_OPEN
#define STIL_PP_SIG_f64 double, STIL_PP_OPEN
#define STIL_PP_SIG_value stil_value, STIL_PP_OPEN
#define STIL_PP_SIG_pos stil_pos, STIL_PP_OPEN
#define STIL_PP_SIG_code stil_trap_code, STIL_PP_OPEN
#define STIL_PP_SIG_exit stil_exit_kind, STIL_PP_OPEN

#define STIL_PP_RAW(handle) (handle).raw
#define STIL_PP_RAW_VARS(list) (stil_var *const *)(const void *)(list)
#define STIL_PP_RAW_STMTS(list) (stil_stmt *const *)(const void *)(list)
#define STIL_PP_RAW_LABELS(list) (stil_label *const *)(const void *)(list)
#define STIL_PP_RAW_CASES(list) (const stil_switch_case *)(const void *)(list)

#define STIL_PP_SIG_PARAM(x, n, word) \
    STIL_PP_FIRST(STIL_PP_SIG_##word) \
    stil_##word##n STIL_PP_SECOND(STIL_PP_LAST_##n, STIL_PP_COMMA)()
#define STIL_PP_SIG_ARG(x, n, word)    \
    STIL_PP_SECOND(STIL_PP_SIG_##word) \
    (stil_##word##n) STIL_PP_SECOND(STIL_PP_LAST_##n, STIL_PP_COMMA)()
#define STIL_PP_LAST_1 ~, STIL_PP_OPEN
#define STIL_PP_COMMA() ,

#define STIL_PP_SIG_HEAD(result, suffix, ...) \
    STIL_PP_INLINE result STIL_PP_NAME(suffix)(STIL_PP_EACH(STIL_PP_SIG_PARAM, ~, (__VA_ARGS__)))
#define STIL_PP_SIG_CALL(suffix, ...) stil##suffix(STIL_PP_EACH(STIL_PP_SIG_ARG, ~, (__VA_ARGS__)))

/* A function that returns a handle, a plain value, or nothing. */
#define STIL_PP_MAKES(handle, name, ...)                                              \
    STIL_PP_SIG_HEAD(STIL_PP_NAME(_##handle), _##name, __VA_ARGS__)                   \
    {                                                                                 \
        STIL_PP_NAME(_##handle) stil_made = {STIL_PP_SIG_CALL(_##name, __VA_ARGS__)}; \
        return stil_made;                                                             \
    }
#define STIL_PP_TELLS(type, name, ...)                 \
    STIL_PP_SIG_HEAD(type, _##name, __VA_ARGS__)       \
    {                                                  \
        return STIL_PP_SIG_CALL(_##name, __VA_ARGS__); \
    }
#define STIL_PP_DOES(name, ...)                  \
    STIL_PP_SIG_HEAD(void, _##name, __VA_ARGS__) \
    {                                            \
        STIL_PP_SIG_CALL(_##name, __VA_ARGS__);  \
    }

#define STIL_PP_HANDLE(kind) \
    typedef struct {         \
        stil_##kind *raw;    \
    } STIL_PP_NAME(_##kind);

#define STIL_PP_CAST(kind, node)                                                              \
    STIL_PP_INLINE STIL_PP_NAME(_##kind) STIL_PP_NAME(_##kind##_from)(stil_##kind * stil_raw) \
    {                                                                                         \
        STIL_PP_NAME(_##kind)                                                                 \
        stil_made = {stil_expect_il(node, STIL_PP_NAME(_il)()) ? stil_raw : NULL};            \
        return stil_made;                                                                     \
    }

#endif

STIL_PP_EXTERN const stil_il *STIL_PP_NAME(_il)(void);
#ifdef STIL_LOWERING
STIL_PP_EXTERN const stil_lowering STIL_LOWERING;
#endif

/* clang-format off */
STIL_PP_HANDLE(var)
STIL_PP_HANDLE(assign)
STIL_PP_HANDLE(block)
STIL_PP_HANDLE(stmt)
STIL_PP_HANDLE(func)
STIL_PP_HANDLE(local)
STIL_PP_HANDLE(label)
STIL_PP_HANDLE(builder)

STIL_PP_CAST(var, stil_raw)
STIL_PP_CAST(assign, stil_raw)
STIL_PP_CAST(block, stil_raw)
STIL_PP_CAST(stmt, stil_raw)
STIL_PP_CAST(func, stil_raw)
STIL_PP_CAST(local, stil_raw)
STIL_PP_CAST(label, stil_raw)
STIL_PP_CAST(builder, stil_builder_func(stil_raw))

typedef struct {
    stil_ints values;
    STIL_PP_NAME(_stmt) body;
} STIL_PP_NAME(_switch_case);

STIL_PP_INLINE STIL_PP_NAME(_func)
STIL_PP_NAME(_new_func)(stil_module *stil_owner, const char *stil_called, const stil_type *stil_signature)
{
    return STIL_PP_NAME(_func_from)(stil_new_func(stil_owner, stil_called, stil_signature));
}

/* tree.h */
STIL_PP_MAKES(stmt,   body,            func)
STIL_PP_MAKES(var,    param,           func, size)
STIL_PP_MAKES(block,  first_block,     func)
STIL_PP_MAKES(block,  following_block, block)
STIL_PP_MAKES(stmt,   parent,          stmt)
STIL_PP_MAKES(stmt,   first_child,     stmt)
STIL_PP_MAKES(stmt,   last_child,      stmt)
STIL_PP_MAKES(stmt,   next_sibling,    stmt)
STIL_PP_MAKES(block,  entry_block,     stmt)
STIL_PP_MAKES(block,  next_block,      stmt)
STIL_PP_MAKES(var,    cond,            stmt)
STIL_PP_MAKES(stmt,   block_parent,    block)
STIL_PP_MAKES(block,  pred,            block, size)
STIL_PP_MAKES(block,  first_succ,      block)
STIL_PP_MAKES(block,  next_succ,       block, block)
STIL_PP_MAKES(stmt,   exit_target,     block)
STIL_PP_MAKES(assign, first_phi,       block)
STIL_PP_MAKES(assign, first_assign,    block)
STIL_PP_MAKES(assign, last_assign,     block)
STIL_PP_MAKES(assign, next_assign,     assign)
STIL_PP_MAKES(assign, prev_assign,     assign)
STIL_PP_MAKES(block,  block_of,        assign)
STIL_PP_MAKES(var,    result,          assign, size)
STIL_PP_MAKES(var,    operand,         assign, size)
STIL_PP_MAKES(var,    phi_operand,     assign, block)
STIL_PP_MAKES(assign, def,             var)
STIL_PP_TELLS(stil_stmt_kind, stmt_kind_of,  stmt)
STIL_PP_TELLS(stil_exit_kind, exit_of,       block)
STIL_PP_TELLS(stil_rhs_kind,  rhs_kind_of,   assign)
STIL_PP_TELLS(size_t,         num_params,    func)
STIL_PP_TELLS(size_t,         num_preds,     block)
STIL_PP_TELLS(size_t,         num_succs,     block)
STIL_PP_TELLS(size_t,         num_results,   assign)
STIL_PP_TELLS(size_t,         num_operands,  assign)
STIL_PP_TELLS(size_t,         use_count,     var)
STIL_PP_TELLS(bool,           same_var,      var, var)
STIL_PP_TELLS(bool,           is_literal,    var)
STIL_PP_TELLS(stil_value,     literal_value, var)
STIL_PP_TELLS(const stil_type *, type_of,    var)

/* edit.h */
STIL_PP_MAKES(var,    new_var,       func, name, type)
STIL_PP_MAKES(var,    literal,       func, type, value)
STIL_PP_MAKES(var,    default_value, func, type)
STIL_PP_MAKES(local,  new_local,     func, name, type)
STIL_PP_MAKES(block,  new_block,     func, name)
STIL_PP_MAKES(assign, add_phi,       block, var)
STIL_PP_MAKES(block,  split_block,   block, assign)
STIL_PP_MAKES(stmt,   mk_block,      block)
STIL_PP_MAKES(stmt,   mk_seq,        func, stmts, size)
STIL_PP_MAKES(stmt,   mk_if,         block, var, stmt, stmt)
STIL_PP_MAKES(stmt,   mk_while,      func, stmt, var, stmt)
STIL_PP_MAKES(stmt,   mk_scope,      func, stmt)
STIL_PP_MAKES(stmt,   mk_switch,     block, var, cases, size, stmt)
STIL_PP_MAKES(func,   clone_func,    func, name)
STIL_PP_DOES(replace_var,      var, var)
STIL_PP_DOES(set_operand,      assign, size, var)
STIL_PP_DOES(append,           block, assign)
STIL_PP_DOES(insert_before,    assign, assign)
STIL_PP_DOES(erase,            assign)
STIL_PP_DOES(set_phi_operand,  assign, block, var)
STIL_PP_DOES(set_exit,         block, exit, vars, size)
STIL_PP_DOES(set_break,        block, stmt)
STIL_PP_DOES(set_continue,     block, stmt)
STIL_PP_DOES(set_trap,         block, code)
STIL_PP_DOES(merge_next_block, block)
STIL_PP_DOES(set_body,         func, stmt)
STIL_PP_DOES(insert_stmt,      block, stmt)
STIL_PP_DOES(replace_stmt,     stmt, stmt)

/* builder.h */
STIL_PP_MAKES(builder, build,             func, flags)
STIL_PP_MAKES(builder, build_gotos,       func, flags)
STIL_PP_MAKES(builder, new_cursor,        func)
STIL_PP_MAKES(func,    builder_func,      builder)
STIL_PP_MAKES(block,   current_block,     builder)
STIL_PP_MAKES(stmt,    current_loop,      builder)
STIL_PP_MAKES(var,     bool,              builder, truth)
STIL_PP_MAKES(var,     i32,               builder, i32)
STIL_PP_MAKES(var,     i64,               builder, i64)
STIL_PP_MAKES(var,     f32,               builder, f32)
STIL_PP_MAKES(var,     f64,               builder, f64)
STIL_PP_MAKES(var,     copy,              builder, var)
STIL_PP_MAKES(var,     cons,              builder, type, vars, size)
STIL_PP_MAKES(var,     element,           builder, var, size)
STIL_PP_MAKES(assign,  call,              builder, func, vars, size)
STIL_PP_MAKES(assign,  call_indirect,     builder, var, vars, size)
STIL_PP_MAKES(var,     func_value,        builder, func)
STIL_PP_MAKES(var,     get_global,        builder, global)
STIL_PP_MAKES(local,   declare,           builder, name, var)
STIL_PP_MAKES(local,   declare_unwritten, builder, name, type)
STIL_PP_MAKES(var,     get,               builder, local)
STIL_PP_MAKES(stmt,    if,                builder, var)
STIL_PP_MAKES(stmt,    while,             builder)
STIL_PP_MAKES(stmt,    switch,            builder, var)
STIL_PP_MAKES(stmt,    scope,             builder)
STIL_PP_MAKES(label,   new_label,         builder, name)
STIL_PP_MAKES(builder, begin_body,        builder, types, size)
STIL_PP_TELLS(stil_func *, end_body,      builder)
STIL_PP_TELLS(bool,    finish,            builder)
STIL_PP_DOES(cursor_at_end, builder, block)
STIL_PP_DOES(cursor_before, builder, assign)
STIL_PP_DOES(at,            builder, pos)
STIL_PP_DOES(set_global,    builder, global, var)
STIL_PP_DOES(set,           builder, local, var)
STIL_PP_DOES(return,        builder, var)
STIL_PP_DOES(return_values, builder, vars, size)
STIL_PP_DOES(stabilize,     builder, vars, size)
STIL_PP_DOES(die,           builder)
STIL_PP_DOES(trap,          builder, code)
STIL_PP_DOES(else,          builder)
STIL_PP_DOES(do,            builder, var)
STIL_PP_DOES(case,          builder, values, size)
STIL_PP_DOES(default,       builder)
STIL_PP_DOES(end,           builder)
STIL_PP_DOES(break,         builder, stmt)
STIL_PP_DOES(continue,      builder, stmt)
STIL_PP_DOES(place,         builder, label)
STIL_PP_DOES(goto,          builder, label)
STIL_PP_DOES(branch,        builder, var, label, label)
STIL_PP_DOES(goto_table,    builder, var, values, labels, size, label)

/* language.h */
STIL_PP_MAKES(var,     end_with,           builder, var)
STIL_PP_MAKES(stmt,    for,                builder)
STIL_PP_MAKES(stmt,    do_while,           builder)
STIL_PP_MAKES(var,     range,              builder, var, var, i64)
STIL_PP_MAKES(stmt,    switch_through,     builder, var)
STIL_PP_MAKES(var,     catch,              builder, type)
STIL_PP_MAKES(assign,  may_throw,          builder, assign)
STIL_PP_MAKES(var,     get_binding,        builder, binding)
STIL_PP_MAKES(builder, build_nested,       builder, name, type, flags)
STIL_PP_MAKES(builder, build_nested_gotos, builder, name, type, flags)
STIL_PP_MAKES(var,     finish_nested,      builder)
STIL_PP_MAKES(assign,  call_closure,       builder, var, vars, size)
STIL_PP_MAKES(var,     cell_of,            builder, binding)
STIL_PP_TELLS(stil_binding *, bind,        builder, name, type, lasting)
STIL_PP_TELLS(stil_binding *, lookup,      builder, name)
STIL_PP_DOES(and_then,           builder, var)
STIL_PP_DOES(or_else,            builder, var)
STIL_PP_DOES(else_with,          builder, var)
STIL_PP_DOES(step,               builder)
STIL_PP_DOES(try,                builder, flags)
STIL_PP_DOES(finally,            builder)
STIL_PP_DOES(throw,              builder, var)
STIL_PP_DOES(open_names,         builder)
STIL_PP_DOES(close_names,        builder)
STIL_PP_DOES(define,             builder, binding, var)
STIL_PP_DOES(set_binding,        builder, binding, var)
STIL_PP_DOES(renew,              builder, binding)
STIL_PP_DOES(may_change_scope,   builder)
STIL_PP_DOES(may_change_escaped, builder)

/* lower.h, for the IL that is being lowered to */
STIL_PP_MAKES(var, input, expansion, size)
STIL_PP_MAKES(var, part,  expansion, source, size)
STIL_PP_DOES(yield,       expansion, var)
/* clang-format on */
