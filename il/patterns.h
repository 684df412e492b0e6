/* patterns.h - rewrite rules, parsed and type-checked. */
#ifndef IL_PATTERNS_H
#define IL_PATTERNS_H

#include "il/module.h"

enum { MAX_TERMS = 64, MAX_VARIABLES = 16, MAX_COMMUTING = 8, MAX_CONSTANT_SIZE = 256 };

typedef enum { TERM_OP, TERM_VARIABLE, TERM_LITERAL } term_form;

/* Terms lie in preorder: an operator, its attributes, and then its operands. */
typedef struct {
    uint8_t form;
    bool is_attr;
    bool binds;           /* the first of its variable */
    uint8_t num_operands; /* of an operator */
    uint16_t index;       /* an opcode or a variable */
    unsigned kind;        /* of type, or of attribute, that its place asks for */
    const char *text;     /* of a literal */
    stil_attr value;      /* of a literal that is an attribute or a scalar */
} term;

typedef struct {
    span name;
    bool is_attr, is_bound;
    unsigned kind;               /* as in a term */
    const stil_clause *constant; /* its GIVEN or LET, or NULL */
} rule_variable;

/* The constants are the first variables, in the order of their clauses. */
typedef struct rewrite {
    const stil_rewrite_desc *desc;
    const term *pattern, *replacement;
    const rule_variable *variables;
    uint8_t num_variables, num_constants;
    const struct rewrite *next; /* for the same operator */
} rewrite;

/* The place where the rule is written, and a diagnostic there. */
stil_pos rule_position(stil_module *m, const stil_rewrite_desc *desc);
bool report_rule(stil_module *m, const stil_rewrite_desc *desc, const char *format, ...)
    STIL_PRINTF(3, 4);

/* NULL, after a diagnostic, if the rule is not sound. */
rewrite *parse_rewrite(stil_module *m, const stil_rewrite_desc *desc);

/* The rules whose patterns begin with an operator, in the order of their tables, or NULL.  They
 * are parsed when first asked for. */
const rewrite *rewrites_for(stil_module *m, uint16_t opcode);

/* Reads the text of a literal as a value of a type. */
bool read_term(heap *h, const term *t, const stil_type *type, void *bytes);

#endif
