/* front.h - the front end.  It has no syntax tree: the parser calls the builder as it reads, the
 * type of an expression is that of its var, and the builder keeps the names. */
#ifndef FRONT_H
#define FRONT_H

#include <setjmp.h>

#include "levels.h"

enum { MAX_NAME = 64, MAX_LIST = 32, MAX_DEPTH = 200 };

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_MARK } token_kind;

typedef struct {
    token_kind kind;
    const char *text; /* of a string, what is between the quotes */
    size_t length;
    stil_pos position;
} token;

typedef struct {
    char text[MAX_NAME];
    stil_pos position;
} name;

/* Parameters, or the state of a strand. */
typedef struct {
    size_t count;
    name names[MAX_LIST];
    const stil_type *types[MAX_LIST];
    bool is_constant[MAX_LIST];
    stil_binding *bindings[MAX_LIST]; /* in the function that is being built */
} variables;

typedef struct {
    const char *at, *end, *line_start;
    stil_pos line;
    token next;
    int depth;
    jmp_buf failure; /* the first mistake ends the parse */

    stil_module *m;
    high_builder b, setup; /* the one in use, and the one for the top level */
    variables *state;      /* while `update` is read */
    name strand;
    int num_texts;
} parser;

/* A module in High, which has diagnostics if the program has a mistake (program.c). */
stil_module *parse_program(const char *file, const char *text, size_t length);

/* ---- tokens.c ---- */

_Noreturn void fail(parser *p, stil_pos position, const char *format, ...) STIL_PRINTF(3, 4);

/* Fails if the builder has found a mistake. */
void check(parser *p);

void advance(parser *p);
bool is_next(const parser *p, const char *text);
bool accept(parser *p, const char *text);
void expect(parser *p, const char *text);
name expect_name(parser *p);
int64_t expect_small_number(parser *p, int64_t least, int64_t most);

/* Around each construct that can nest. */
void descend(parser *p);
void ascend(parser *p);

/* ---- types.c ---- */

/* The type that comes next, or NULL if none does. */
const stil_type *accept_type(parser *p);
const stil_type *expect_type(parser *p);

/* As the language spells it. */
name type_name(const stil_type *type);

bool is_kind(high_var var, stil_type_kind kind);

/* The var as that type, to which an int may be converted. */
high_var convert(parser *p, high_var var, const stil_type *type, stil_pos position);

/* ---- expressions.c and operators.c ---- */

high_var expression(parser *p);
high_var expression_of(parser *p, const stil_type *type);

/* Reads the arguments of a call after its parenthesis.  The first `given` are there already. */
high_assign call(parser *p, high_func callee, high_var *args, size_t given);

high_var negate(parser *p, high_var x, stil_pos position);
high_var apply_operator(parser *p, const char *mark, high_var x, high_var y, stil_pos position);
high_var apply_builtin(parser *p, const name *builtin, const high_var *args, size_t count);

/* ---- statements.c ---- */

void declare(parser *p, const name *n, high_var value, bool is_constant);
void block(parser *p);

/* Ends `update` with the state as it is. */
void leave_update(parser *p, bool stabilizes);

#endif
