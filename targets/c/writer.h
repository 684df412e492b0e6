/* writer.h - the state of the C back end.
 *
 * A file is written in parts, since a function asks for the types, helpers and constants that must
 * stand before it only as it is written.
 */
#ifndef TARGETS_C_WRITER_H
#define TARGETS_C_WRITER_H

#include "targets/c/hosted.h"
#include "targets/c/variables.h"
#include "targets/common/backend.h"

/* How tightly an expression binds.  Any operand that is looser than a prefix gets parentheses. */
typedef enum { BINDS_LOOSELY, BINDS_AS_PREFIX, BINDS_TIGHTLY } binding;

typedef struct {
    backend b;
    unsigned flags;
    bool is_header;
    const c_host *host; /* or NULL */
    buffer typedefs, constants, helpers, code, scratch;
    VEC(const char *) type_names; /* by id */
    map helper_names, view_names, constant_names, regions;
    map wanted;         /* the words in the C of tables that has been written */
    uint8_t *op_styles; /* by opcode, as is the next */
    const char **plain_helpers;
    bool traps, names_regions;

    stil_func *f;
    stil_namer *namer; /* of the function */
    variables vars;
    VEC(const char *) label_names;
    index_vec
        labels; /* 1 more than an index there, by the id of a statement: its end, and its start */
    VEC(const char *) slots; /* the arrays of stack slots, by ref */
    const char **outs;       /* the names of the pointers to the results */
    unsigned depth;
    stil_pos line, last_line; /* what the compiler takes the next line for, and the last one */
} writer;

/* ---- types.c ---- */

/* A new name at the scope of the file. */
const char *file_name(writer *w, const char *wish);

const char *c_type(writer *w, const stil_type *type);

/* "TYPE NAME", where the name may begin with a star. */
void say_declarator(writer *w, buffer *out, const stil_type *type, const char *name);
void say_string(buffer *out, const void *bytes, size_t size);
void say_bytes(buffer *out, const void *bytes, size_t size);

/* Whether C has a constant expression for the value; if not, it is a union with its bytes. */
bool is_spellable(const stil_type *type, const void *bytes);
void say_initializer(writer *w, buffer *out, const stil_type *type, const void *bytes);
void say_union(writer *w, buffer *out, const stil_type *type, const char *name);
void say_union_bytes(writer *w, buffer *out, const stil_type *type, const void *bytes);
void say_literal(writer *w, buffer *out, const stil_type *type, const void *bytes, binding least);

/* ---- tables.c: the C that tables hold ---- */

void want_words(writer *w, const char *text);

/* The name of a function that applies the operator at the types of this assignment. */
const char *helper_for(writer *w, const node *a);
void say_preludes(writer *w, buffer *out, const stil_il *const *ils, size_t count);

/* By stil_attr_kind, for the kinds that C can take. */
extern const char *const attr_c_types[];

/* The expression of one of several results, in the text of a C clause. */
span next_result(const char **at);

/* ---- vectors.c ---- */

vector_target c_vector_target(const stil_module *m);
const char *c_lane_type(stil_type_kind lane);
void define_vector_helper(writer *w, const node *a, const char *name);

/* A module that has vectors has the opcodes of `base`. */
static inline bool works_on_vectors(const writer *w, const node *a)
{
    return w->b.m->has_vectors && is_vector_operation(a);
}

/* ---- regions.c ---- */

/* Whether the C has no other access of a definite type, with which one in a region may overlap. */
bool only_copies_bytes(const stil_module *m);

/* The name of a function that makes a load or a store in its region, or NULL for the usual one. */
const char *region_helper_for(writer *w, const node *a);

/* What goes before an exported function of a module that names regions. */
extern const char apart_from_callers[];

/* ---- file.c ---- */

/* The headers and pragmas that every file begins with. */
extern const char c_preamble[];

/* ---- expressions.c ---- */

const char *variable_name(writer *w, const node *var);
void say_value(writer *w, const node *var, binding least);
void say_negation(writer *w, const node *cond);
void say_assignment(writer *w, const node *a);
void say_copies(writer *w, const block *b);
void say_hoisted(writer *w, const node *stmt);

/* ---- traps.c ---- */

extern const char hook_declarations[];
void say_trap_support(const writer *w, buffer *out);

/* `at` is NULL within a helper. */
void say_stop(writer *w, buffer *out, stil_trap_code code, const node *at);

/* For a host, the helper of an operator that can trap takes the number of its site last. */
bool takes_site(const writer *w, const node *a);
void say_site(const writer *w, buffer *out, const node *at);

/* ---- statements.c ---- */

/* Indents, after a #line for the node if that is wanted.  The node may be NULL. */
void begin_line(writer *w, const node *at);
void begin_line_at(writer *w, stil_pos position);
void end_line(writer *w, const char *last_words);
void say_body(writer *w);

#endif
