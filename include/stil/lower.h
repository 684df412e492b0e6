/* lower.h - translating a module from one IL to another.  doc/lowering.md shows how.
 *
 * A type becomes any number of types, its *parts*, and a var of it becomes as many vars: in phis,
 * calls, tuples and globals alike.  For each type and operation, the first of these that applies
 * says what it becomes:
 *
 *  1. the lowering's own expander
 *  2. itself, if the target has it too and none of its types is split
 *  3. the LOWER clause of its table
 *  4. for an array, the parts of its elements; or if it is *stored*, a pointer to its bytes
 *
 * What is exported or imported keeps each value whole, unless it or its module is annotated
 * `split`.
 */
#ifndef STIL_LOWER_H
#define STIL_LOWER_H

#include <stil/builder.h>
#include <stil/table.h>

STIL_BEGIN_API

/* What an expander is to expand.  Only the library makes one. */
struct stil_expansion {
    stil_module *source, *module; /* the one that is being read, and the one being made */
    void *user;
    void *state; /* the lowering's `state_size` bytes, which start each module as zeros */

    const stil_type *type; /* a type, or the type of `value` */
    stil_value value;

    stil_assign *assign;     /* an assignment other than a phi or an access to a local, */
    stil_builder *builder;   /* a structured builder that stands where it is to go, */
    stil_var *const *inputs; /* and the parts of all its operands, in order */
    size_t num_inputs;
};

/* Zero is the default of every field but `target`. */
struct stil_lowering {
    const stil_il *(*target)(void);
    stil_expander type; /* calls stil_yield_type for each part */
    stil_expander
        value;        /* stil_yield_value; by default, the bytes begin with a struct of the parts */
    stil_expander op; /* stil_yield, for each part of each result */
    void (*finish)(stil_expansion *x); /* called when all else has been made */
    void *user;
    size_t state_size;
    bool is_tidy; /* what it makes gains too little from -O for an engine to run that */
    uint64_t reserved[5];
};

/* A part's var or global is named after the whole, and after `suffix` or else its number. */
void stil_yield_type(stil_expansion *x, const stil_type *type, const char *suffix);
void stil_yield_value(stil_expansion *x, stil_value value);
void stil_yield(stil_expansion *x, stil_var *var);

/* One of `inputs`, or a part of any var that dominates the operation.  NULL past the last. */
stil_var *stil_input(stil_expansion *x, size_t index);
stil_var *stil_part(stil_expansion *x, const stil_var *var, size_t index);

/* The parts of a type, and of a symbol.  Only a global that is split has several, and an item of a
 * kind that the target lacks has none.  The part of a function takes and gives parts. */
stil_types stil_type_parts(stil_expansion *x, const stil_type *type);
stil_node *stil_symbol_part(stil_expansion *x, const stil_node *symbol, size_t index);

/* Calls the body that is attribute `attr` of the operation, with the parts of its own parameters.
 * The results of the call are parts too. */
stil_assign *stil_call_body(stil_expansion *x, size_t attr, stil_var *const *args, size_t count);

/* These emit calls of malloc, which traps with `out_of_memory`, and of free.  If the code traps in
 * between, an engine frees the memory. */
stil_var *stil_emit_malloc(stil_builder *builder, stil_var *size);
void stil_emit_free(stil_builder *builder, stil_var *pointer);

/* Emits code that runs a body, just made by this builder, for each i64 below `count`.  Threads may
 * share those calls.  The body captures only scalars, and has no results. */
void stil_emit_parallel(stil_builder *builder, stil_func *body, stil_var *count);

/* Whether the type is an array that is kept in memory.  An expander may read the bytes of such an
 * operand until it returns.  For such a result it yields a pointer to bytes, which are copied. */
bool stil_is_stored(stil_expansion *x, const stil_type *type);

/* A new module, in SSA form, which has diagnostics if anything failed.  With no lowering, it is in
 * the same IL. */
stil_module *stil_translate(stil_module *module, const stil_lowering *lowering);

/* The IL that this one lowers to, or NULL. */
const stil_il *stil_lowering_target(const stil_il *il);

/* Takes a module one step down its IL's chain, in place.  Its old symbols are erased, so find them
 * again by name.  Returns false, and changes nothing, at the end of the chain or after an error. */
bool stil_lower(stil_module *module);

STIL_END_API
#endif
