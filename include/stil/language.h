/* language.h - the builder's calls for a whole language: its expressions, loops, exceptions, names
 * and closures.  doc/languages.md shows them.
 *
 * They make the IL's plain statements, and mix freely with the calls of builder.h.  Names and
 * closures also serve the goto builder; the rest needs the structured one.
 */
#ifndef STIL_LANGUAGE_H
#define STIL_LANGUAGE_H

#include <stil/builder.h>

STIL_BEGIN_API

/* ---- Expressions.  Any code may stand in their parts. ----
 *
 *     and_then(a) ... end_with(b)                 a && b
 *     or_else(a) ... end_with(b)                  a || b
 *     if(c) ... else_with(a) ... end_with(b)      c ? a : b
 */

/* These open the part that runs only if `left` does not decide. */
void stil_and_then(stil_builder *builder, stil_var *left);
void stil_or_else(stil_builder *builder, stil_var *left);

/* These end an arm with its value.  The second closes the statement, and returns the whole's. */
void stil_else_with(stil_builder *builder, stil_var *value);
stil_var *stil_end_with(stil_builder *builder, stil_var *value);

/* ---- Loops.  A continue goes to the step. ----
 *
 *     for HEADER do(c) BODY [step STEP] end       if c is the literal true, there is no test
 *     do_while BODY step HEADER do(c) end
 *     range(from, to, by) BODY end
 */

/* These open a loop, and begin its step.  A break or continue can name what the first two return.
 */
stil_stmt *stil_for(stil_builder *builder);
stil_stmt *stil_do_while(stil_builder *builder);
void stil_step(stil_builder *builder);

/* Counts up or down in signed i32s or i64s, and stops before `to`.  It returns the index, and
 * stil_current_loop then gives the loop.  The IL must have int.def. */
stil_var *stil_range(stil_builder *builder, stil_var *from, stil_var *to, int64_t by);

/* Like stil_switch, but each arm runs on into the next.  Returns what a break names to leave it. */
stil_stmt *stil_switch_through(stil_builder *builder, stil_var *value);

/* ---- Exceptions ----
 *
 *     try(parts) BODY [catch HANDLER] [finally CLEANUP] end
 */

enum { STIL_WITH_CATCH = 1 << 0, STIL_WITH_FINALLY = 1 << 1 };

/* `parts` is a set of the bits above, and says what will follow the body. */
void stil_try(stil_builder *builder, unsigned parts);

/* Returns the exception.  All that are thrown to this handler must have the type. */
stil_var *stil_catch(stil_builder *builder, const stil_type *type);
void stil_finally(stil_builder *builder);

/* With no handler around it, the exception leaves a function that is built with STIL_THROWS, and in
 * any other is the trap STIL_TRAP_UNCAUGHT. */
void stil_throw(stil_builder *builder, stil_var *exception);

/* The signature with two more results: an exception, and a bool that says whether there is one. */
const stil_type *stil_throwing_type(stil_module *module, const stil_type *signature,
                                    const stil_type *exception);

/* Throws here what a call of a function of such a type has thrown.  Returns the call. */
stil_assign *stil_may_throw(stil_builder *builder, stil_assign *call);

/* ---- Names ---- */

typedef struct stil_binding stil_binding;

typedef enum {
    STIL_LET,    /* lasts until its names are closed */
    STIL_CONST,  /* the same, and cannot be assigned to */
    STIL_HOISTED /* lasts for the whole function, starts as a default, and may be bound again */
} stil_binding_kind;

/* A block of names.  Each function begins in one. */
void stil_open_names(stil_builder *builder);
void stil_close_names(stil_builder *builder);

/* Makes the name mean a new variable from here on.  A use that control can reach without coming by
 * here finds the type's default, or is a diagnostic. */
stil_binding *stil_bind(stil_builder *builder, const char *name, const stil_type *type,
                        stil_binding_kind kind);

/* What the name means here, perhaps in an outer function; or NULL, with no diagnostic. */
stil_binding *stil_lookup(stil_builder *builder, const char *name);
const stil_type *stil_binding_type(const stil_binding *binding);

/* Gives the first value.  In the binding's own function, no use may come before it, unless the
 * binding is hoisted. */
void stil_define(stil_builder *builder, stil_binding *binding, stil_var *value);

/* A read and a write of the variable, which may be an outer function's. */
stil_var *stil_get_binding(stil_builder *builder, stil_binding *binding);
void stil_set_binding(stil_builder *builder, stil_binding *binding, stil_var *value);

/* Goes on with a copy of the variable.  Closures that were made before keep the old one. */
void stil_renew(stil_builder *builder, stil_binding *binding);

/* ---- Closures.  The IL must have closure.def. ---- */

/* The type of the closures that are called with this function or method type. */
const stil_type *stil_closure_type(stil_module *module, const stil_type *signature);

/* These begin a function that sees the names of the outer one.  Its parameter 0 is its own closure,
 * and those of `signature` follow.  `name` may be NULL, and need not be unique.  The function is
 * complete once the outermost one is finished. */
stil_builder *stil_build_nested(stil_builder *outer, const char *name, const stil_type *signature,
                                unsigned flags);
stil_builder *stil_build_nested_gotos(stil_builder *outer, const char *name,
                                      const stil_type *signature, unsigned flags);

/* Finishes such a function, and makes its closure where the outer builder stands. */
stil_var *stil_finish_nested(stil_builder *nested);

/* `args` are those of the signature, without the closure itself. */
stil_assign *stil_call_closure(stil_builder *builder, stil_var *closure, stil_var *const *args,
                               size_t count);

/* The cell that holds a variable, for an operator or an import of your own to read and write. */
stil_var *stil_cell_of(stil_builder *builder, stil_binding *binding);

/* These mark a point at which every variable in sight may change, as by `eval`; or every one that
 * code elsewhere can reach, as during `yield`. */
void stil_may_change_scope(stil_builder *builder);
void stil_may_change_escaped(stil_builder *builder);

STIL_END_API
#endif
