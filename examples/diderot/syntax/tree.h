/* tree.h - the syntax tree, which is the same for both versions of the language. */
#ifndef TREE_H
#define TREE_H

#include "source.h"

/* Beside each kind stand its parts.  One in brackets may be NULL. */
typedef enum {
    EXPR_BOOL,
    EXPR_INT,
    EXPR_REAL,
    EXPR_STRING,
    EXPR_NAME,
    EXPR_OPERATOR,      /* operands... */
    EXPR_AND,           /* left, right */
    EXPR_OR,            /* left, right */
    EXPR_CONDITIONAL,   /* value, condition, other value */
    EXPR_RANGE,         /* first, last */
    EXPR_CALL,          /* callee, arguments... */
    EXPR_INDEX,         /* whole, [index]... */
    EXPR_MEMBER,        /* strand */
    EXPR_TENSOR,        /* slices... */
    EXPR_FILLED,        /* sizes...; each component is `real` */
    EXPR_IDENTITY,      /* size */
    EXPR_SEQUENCE,      /* items... */
    EXPR_COMPREHENSION, /* item, iterators... */
    EXPR_ITERATOR,      /* sequence */
    EXPR_KERNEL,        /* a name, with `integer` as its continuity */
    EXPR_LOAD_IMAGE,    /* file */
    EXPR_LOAD_SEQUENCE, /* file */

    SPELLED_BOOL,
    SPELLED_INT,
    SPELLED_STRING,
    SPELLED_STRAND,
    SPELLED_TENSOR,   /* sizes... */
    SPELLED_SEQUENCE, /* item, [length] */
    SPELLED_IMAGE,    /* axes, tensor */
    SPELLED_FIELD,    /* axes, tensor; `integer` is the continuity, or -1 */
    SPELLED_KERNEL,   /* likewise */

    STMT_BLOCK,   /* statements... */
    STMT_IF,      /* condition, statement, [statement] */
    STMT_FOREACH, /* type, iterator, statement */
    STMT_ASSIGN,  /* value */
    STMT_PRINT,   /* values... */
    STMT_NEW,     /* arguments... */
    STMT_RETURN,  /* value */
    STMT_STABILIZE,
    STMT_DIE,
    STMT_CONTINUE,

    DECL_VARIABLE,       /* type, [value] */
    DECL_OUTPUT,         /* type, [value] */
    DECL_CONST,          /* type, [value] */
    DECL_INPUT,          /* type, [value], [help] */
    DECL_FIELD_FUNCTION, /* type, value, parameter */
    DECL_FUNCTION        /* type, statement, parameters... */
} node_kind;

typedef struct node {
    node_kind kind;
    stil_pos position;
    name *name; /* of a string, what it says; of an operator, its mark */
    int64_t integer;
    double real;
    const char *text; /* the value of an input, as it was written */
    struct node **parts;
    int count, height;
} node;

/* Each node here is a block, but for `creation`.  The methods and the global blocks may be NULL. */
typedef struct {
    int version;
    node *globals, *global_initialize, *global_start, *global_update;
    name *strand;
    node *parameters, *state, *initialize, *start, *update, *stabilize;
    node *creation; /* a comprehension, whose item is a STMT_NEW */
    bool is_grid;
} program_tree;

program_tree parse_program(source *s, const char *file, const char *text, size_t length);

/* A value from the command line. */
node *parse_value(source *s, const char *origin, const char *text);

#endif
