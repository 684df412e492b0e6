/* reader.h - the state of reading C, which the files that parse it share.
 *
 * The C has been through a compiler, so nothing here looks for mistakes beyond what keeps the
 * reader safe.  Whatever it does not know, it *declines*: that jumps out with the reason.  All that
 * it has allocated goes with the reader.
 */
#ifndef PASSES_MEANINGS_READER_H
#define PASSES_MEANINGS_READER_H

#include <setjmp.h>

#include "il/support/pool.h"
#include "passes/meanings/c_tree.h"
#include "passes/meanings/tokens.h"

enum { DEEPEST_NESTING = 100, DEEPEST_EXPRESSION = 300 };

typedef struct c_name {
    span name;
    bool is_tag;

    /* One of these says what it names. */
    const c_type *type;
    c_expr *constant;
    c_variable *variable;
    c_function *function;
    const char *why_not;

    struct c_name *outer;
} c_name;

/* Where the reader stands, and what is in scope there. */
typedef struct {
    token next;
    const char *rest;
    unsigned depth;
    bool is_local;
    c_name *locals, *outside; /* the latter is the first that the innermost block does not own */
    const c_type *result;     /* of the function */
    bool can_break, can_continue;
    c_call *calls;
} c_cursor;

typedef struct c_reader {
    heap *heap;
    pool pool;
    arena arena;
    const stil_il *il;
    bool has_read_preludes;
    map names, tags, library, meanings;
    c_cursor at;
    span declaring; /* the latest name at the scope of the file */
    jmp_buf *escape;
    const char *why_not;
    uint32_t visits;
} c_reader;

/* ---- reader.c ---- */

_Noreturn void decline(c_reader *r, const char *format, ...) STIL_PRINTF(2, 3);

/* Runs `read` on a text, with nothing local in scope.  Returns NULL, or why it has declined. */
const char *attempt(c_reader *r, const char *text, void (*read)(c_reader *r, void *with),
                    void *with);

void *allot(c_reader *r, size_t size);
#define ALLOT(r, T, ...) ((T *)memcpy(allot(r, sizeof(T)), &(T){__VA_ARGS__}, sizeof(T)))

token advance(c_reader *r);
token peek_past_next(const c_reader *r);
bool sees(const c_reader *r, const char *text);
bool passes(c_reader *r, const char *text); /* if it sees that */
void expect(c_reader *r, const char *text);

/* Passes the bracket that is next, and all up to its partner. */
void skip_brackets(c_reader *r);

/* These go around whatever can hold more of its own kind. */
void go_deeper(c_reader *r);
static inline void come_back(c_reader *r)
{
    r->at.depth--;
}

c_name *declare_name(c_reader *r, c_name name);
c_name *find_c_name(const c_reader *r, span name, bool is_tag);

const c_type *pointer_to(c_reader *r, const c_type *inner);
const c_type *array_of(c_reader *r, const c_type *element, uint64_t count);

/* ---- operations.c: making expressions, with C's conversions.  Constants are folded. ---- */

c_expr *new_expr(c_reader *r, c_expr e);
c_expr *whole_constant(c_reader *r, const c_type *type, uint64_t bits);
c_expr *real_constant(c_reader *r, const c_type *type, double real);

/* The value of an expression: for an array, the address of its first element. */
c_expr *value_of(c_reader *r, c_expr *e);
c_expr *convert(c_reader *r, c_expr *e, const c_type *type);
c_expr *take_address(c_reader *r, c_expr *e);
c_expr *follow_pointer(c_reader *r, c_expr *e);
c_expr *select_part(c_reader *r, c_expr *whole, c_member part);
c_expr *apply_unary(c_reader *r, c_operator op, c_expr *a);
c_expr *apply_binary(c_reader *r, c_operator op, c_expr *a, c_expr *b);
c_expr *choose_between(c_reader *r, c_expr *cond, c_expr *a, c_expr *b);
c_expr *assign_to(c_reader *r, c_expr *place, c_expr *value, c_variable *old);

/* ---- literals.c ---- */

/* A number, a character or a row of strings. */
c_expr *read_c_literal(c_reader *r);

/* ---- expressions.c ---- */

c_expr *read_expression(c_reader *r);
c_expr *read_argument(c_reader *r); /* which a comma ends */
uint64_t read_whole_constant(c_reader *r, const c_type *type);

/* ---- declarations.c ---- */

bool begins_type(const c_reader *r, token t);
const c_type *read_type_name(c_reader *r);

/* Returns what defines its variables that are not static, or NULL if there are none. */
c_expr *read_declaration(c_reader *r);

/* ---- initializers.c ---- */

/* Completes the variable's type if that is an array of no stated length. */
c_expr *read_initializer(c_reader *r, c_variable *variable);

/* Gives the variable of such a definition its `bytes`. */
void make_constant(c_reader *r, const c_expr *definition);

/* The member that has this name, or that has no name and has such a member in it; or NULL. */
const c_member *find_member(const c_type *type, span name);

/* ---- statements.c ---- */

/* For `attempt`, on the `text` of a c_function. */
void read_function_body(c_reader *r, void *function);

/* ---- library.c: what the standard headers have.  Each returns NULL for any other name. ---- */

const c_type *library_type(span name);
c_expr *library_constant(c_reader *r, span name);

/* The type that a macro such as INT64_C gives its constant. */
const c_type *library_constant_type(span name);

/* `first` is the type of the first argument, by which a macro such as isnan chooses. */
c_function *library_function(c_reader *r, span name, const c_type *first);
bool is_in_library(span name);

#endif
