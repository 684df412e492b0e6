/* builder.h - making a function in one walk of a syntax tree, or from labels and jumps.
 *
 * A builder appends to a current block.  There are three kinds, which share the calls that make
 * assignments and exits, and all but the second those of structured control:
 *
 *     stil_build        structured: if, while, switch and scope, each closed by stil_end
 *     stil_build_gotos  labels and jumps in any order; stil_finish recovers the tree
 *     stil_new_cursor   adds to blocks that exist, for passes and for the constructors of edit.h
 *
 * The first two turn locals into vars and phis, and leave no redundant phi.  They check the code
 * that cannot be reached, and then drop it.  Until stil_finish, the function takes no other edits.
 */
#ifndef STIL_BUILDER_H
#define STIL_BUILDER_H

#include <stil/edit.h>

STIL_BEGIN_API

typedef struct stil_builder stil_builder;
typedef struct stil_label stil_label;

/* ---- Starting and finishing ---- */

enum {
    STIL_KEEP_LOCALS = 1 << 0,       /* locals form: keep reads and writes, and make no phis */
    STIL_DEFAULT_UNWRITTEN = 1 << 1, /* a read that no write reaches is a default, not an error */
    STIL_THROWS =
        1 << 2 /* the last two results are for exceptions (language.h); returns omit them */
};

/* These begin the body of a function that has none.  `flags` is a set of the bits above. */
stil_builder *stil_build(stil_func *func, unsigned flags);
stil_builder *stil_build_gotos(stil_func *func, unsigned flags);

/* Completes the body.  Returns whether the function is free of diagnostics, and for an outermost
 * one, whether those nested in it (language.h) are too. */
bool stil_finish(stil_builder *builder);

/* A cursor needs a place before it is used.  It keeps locals, and needs no finishing; but
 * stil_finish turns those that have been made since it declared its first into vars and phis. */
stil_builder *stil_new_cursor(stil_func *func);
void stil_cursor_at_end(stil_builder *cursor, stil_block *block);
void stil_cursor_before(stil_builder *cursor, stil_assign *assign);

/* Where the builder stands. */
stil_func *stil_builder_func(const stil_builder *builder);
stil_block *stil_current_block(const stil_builder *builder);

/* Sets the position of all that is made, and of all errors, from here on. */
void stil_at(stil_builder *builder, stil_pos position);

/* ---- Literals ---- */

/* The function's one var for the value.  Nothing is added to the block. */
stil_var *stil_bool(stil_builder *builder, bool value);
stil_var *stil_i32(stil_builder *builder, int32_t value);
stil_var *stil_i64(stil_builder *builder, int64_t value);
stil_var *stil_f32(stil_builder *builder, float value);
stil_var *stil_f64(stil_builder *builder, double value);

/* ---- Assignments ---- */

/* An operator of the module's IL.  The functor's IL_op_NAME is the typed way to call this. */
stil_assign *stil_emit(stil_builder *builder, int opcode, const stil_attr *attrs,
                       stil_var *const *operands, size_t count);

/* Any right-hand side but a phi, with `more` after its operands, as a variadic operator has them.
 */
stil_assign *stil_emit_rhs(stil_builder *builder, const stil_rhs *rhs, stil_var *const *more,
                           size_t num_more);

/* An operator with no attributes, by name: NAME_T if the IL has that for the type T of the first
 * operand, or of its lanes, and else NAME.  So "add" serves for add_i32, add_f64 and add_tensor.
 * Returns its first result, if it has one. */
stil_var *stil_apply(stil_builder *builder, const char *name, stil_var *const *operands,
                     size_t count);

/* A read and a write of a whole value, `offset` bytes past `address`: a scalar, a vector, or a
 * tuple or tensor of those, whose elements lie as in a C struct.  The IL must have memory.def. */
stil_var *stil_emit_load(stil_builder *builder, const stil_type *type, stil_var *address,
                         size_t offset);
void stil_emit_store(stil_builder *builder, stil_var *address, size_t offset, stil_var *value);

/* A new var with the same value. */
stil_var *stil_copy(stil_builder *builder, stil_var *var);

/* A tuple or tensor of `type`; if that is NULL, the tuple of these elements. */
stil_var *stil_cons(stil_builder *builder, const stil_type *type, stil_var *const *elements,
                    size_t count);
stil_var *stil_element(stil_builder *builder, stil_var *aggregate, size_t index);

/* stil_result gives the results of a call. */
stil_assign *stil_call(stil_builder *builder, stil_func *callee, stil_var *const *args,
                       size_t count);
stil_assign *stil_call_indirect(stil_builder *builder, stil_var *callee, stil_var *const *args,
                                size_t count);
stil_var *stil_func_value(stil_builder *builder, stil_func *func);

/* A read and a write of a global. */
stil_var *stil_get_global(stil_builder *builder, stil_global *global);
void stil_set_global(stil_builder *builder, stil_global *global, stil_var *var);

/* ---- Locals ----
 *
 * A local can be used anywhere in its function.  Where only some paths to a read have written it,
 * the others bring its type's default.  Its phis, and unnamed vars stored in it, take its name. */

/* A local of the type of `initial`, which is written to it here. */
stil_local *stil_declare(stil_builder *builder, const char *name, stil_var *initial);
stil_local *stil_declare_unwritten(stil_builder *builder, const char *name, const stil_type *type);

/* What the local holds here, and a write of a var of its type. */
stil_var *stil_get(stil_builder *builder, stil_local *local);
void stil_set(stil_builder *builder, stil_local *local, stil_var *var);

/* ---- Exits ---- */

/* These end the current block: with one result, or with any number. */
void stil_return(stil_builder *builder, stil_var *var);
void stil_return_values(stil_builder *builder, stil_var *const *vars, size_t count);

/* These also end a method's strand, which keeps these values, or is dropped. */
void stil_stabilize(stil_builder *builder, stil_var *const *vars, size_t count);
void stil_die(stil_builder *builder);

/* Stops the program. */
void stil_trap(stil_builder *builder, stil_trap_code code);

/* ---- Structured control ----
 *
 *     if(c) ... [else ...] end            while HEADER do(c) BODY end
 *     switch(v) case ... default ... end  while BODY do(c) end          a do-while
 *     scope ... end                       while BODY end                until an exit leaves it
 */

/* Opens the arm that runs if the bool `cond` is true, and goes on to the other. */
stil_stmt *stil_if(stil_builder *builder, stil_var *cond);
void stil_else(stil_builder *builder);

/* Opens a loop's header, and ends that with the test of whether to run the body. */
stil_stmt *stil_while(stil_builder *builder);
void stil_do(stil_builder *builder, stil_var *cond);

/* No arm falls into the next.  The default may stand anywhere, or be left out. */
stil_stmt *stil_switch(stil_builder *builder, stil_var *value);
void stil_case(stil_builder *builder, const int64_t *values, size_t count);
void stil_default(stil_builder *builder);

/* Opens a statement that is only there for a break to leave. */
stil_stmt *stil_scope(stil_builder *builder);

/* Closes the statement that was opened last. */
void stil_end(stil_builder *builder);

/* The target is an open loop or scope.  A continue goes to the start of the loop's header. */
void stil_break(stil_builder *builder, stil_stmt *loop_or_scope);
void stil_continue(stil_builder *builder, stil_stmt *loop);

/* The innermost open loop, or NULL. */
stil_stmt *stil_current_loop(const stil_builder *builder);

/* ---- The body of an operation ----
 *
 * doc/bodies.md has an example.  The inner builder takes the vars of the builders around it, and
 * reads their locals: the body *captures* those values.  Its first return says what its results
 * are.  The next operation that the outer builder is given the body for gets the captured vars as
 * its last operands. */

/* Opens a body with parameters of these types, and closes it. */
stil_builder *stil_begin_body(stil_builder *builder, const stil_type *const *params, size_t count);
stil_func *stil_end_body(stil_builder *inner);

/* ---- Cloning, at a cursor ----
 *
 * A cursor knows which var stands for which, until it is given another place. */

/* From now on, what the cursor clones uses `to` in place of `from`. */
void stil_map_var(stil_builder *cursor, stil_var *from, stil_var *to);

/* What stands for a var: what it was mapped to, its latest clone, or else itself. */
stil_var *stil_mapped_var(stil_builder *cursor, stil_var *var);

/* Copies a statement of the body to the cursor, which moves on past it.  Returns the copy, or for
 * a SEQ its first block.  A compound statement brings the phis of its join, and leaves its `pre`
 * block; the phis of a SEQ's first block are left, for you to map.
 *
 * Breaks and continues keep their targets, whose phis get operands.  If other code uses vars of the
 * statement, it gets those of the original or the copy, whichever has run last; that takes a walk
 * of the whole function. */
stil_stmt *stil_clone_stmt(stil_builder *cursor, stil_stmt *stmt);

/* ---- Labels and jumps ---- */

/* A label that jumps can name before it is placed.  `name` may be NULL. */
stil_label *stil_new_label(stil_builder *builder, const char *name);

/* Begins the label's block.  If the current block has not ended, it runs on into this one. */
void stil_place(stil_builder *builder, stil_label *label);

/* These end the current block. */
void stil_goto(stil_builder *builder, stil_label *label);
void stil_branch(stil_builder *builder, stil_var *cond, stil_label *then, stil_label *otherwise);

/* Goes to labels[i] if the i32 or i64 `value` is values[i]. */
void stil_goto_table(stil_builder *builder, stil_var *value, const int64_t *values,
                     stil_label *const *labels, size_t count, stil_label *otherwise);

STIL_END_API
#endif
