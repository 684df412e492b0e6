/* patterns.h - rewrite rules, parsed and type-checked. */
#ifndef IL_SYNTAX_PATTERNS_H
#define IL_SYNTAX_PATTERNS_H

#include "il/links.h"
#include "il/types/descriptors.h"
#include "il/types/op_names.h"

enum { MAX_TERMS = 64, MAX_VARIABLES = 16, MAX_COMMUTING = 8, MAX_CONSTANT_SIZE = 256 };

/* The last three stand only in a replacement: `do(x, ..., term)`, which makes a body; a call of a
 * body that the pattern has matched; and `if(condition, term, term)`. */
typedef enum { TERM_OP, TERM_VARIABLE, TERM_LITERAL, TERM_BODY, TERM_CALL, TERM_CHOICE } term_form;

/* Terms lie in preorder: an operator, its attributes, and then its operands. */
typedef struct {
    uint8_t form;
    bool is_attr;
    bool binds;           /* the first of its variable */
    uint8_t num_operands; /* of an operator or a call; the parameters of a body */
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
    bool is_used;                /* by the replacement */

    /* A parameter of a new body has the type that a body of the pattern takes it as. */
    bool is_param, is_passed, is_out_of_scope;
    uint8_t passed_to, passed_as;
} rule_variable;

/* The constants are the first variables, in the order of their clauses. */
typedef struct rewrite {
    const stil_rewrite_desc *desc;
    const term *pattern, *replacement;
    const rule_variable *variables;
    uint8_t num_variables, num_constants;
    bool has_bodies, is_inexact, expands;
    const struct rewrite *next; /* for the same operator */
} rewrite;

static inline const char *skip_spaces(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\n')
        at++;
    return at;
}

/* What the name of an operator means in a rule, or -1. */
static inline int op_in_rule(stil_module *m, const stil_rewrite_desc *desc, span name)
{
    return stock_il_of(desc->clauses) ? look_up_stock_op(m, name) : look_up_op(m, name);
}

/* The place where the rule is written, and a diagnostic there. */
stil_pos rule_position(stil_module *m, const stil_rewrite_desc *desc);
bool report_rule(stil_module *m, const stil_rewrite_desc *desc, const char *format, ...)
    STIL_PRINTF(3, 4);

/* NULL, after a diagnostic, if the rule is not sound. */
rewrite *parse_rewrite(stil_module *m, const stil_rewrite_desc *desc);

/* Operands fall into classes, by which most rules are ruled out without a look at their patterns.
 */
enum { CLASS_ZERO, CLASS_ONE, CLASS_ALL_ONES, CLASS_LITERAL, CLASS_OTHER, CLASS_OF_OPS };
enum { NUM_CLASSES = 64 };

static inline unsigned literal_class(uint64_t bits)
{
    if ((uint32_t)bits == UINT32_MAX)
        return CLASS_ALL_ONES;
    return bits <= CLASS_ONE ? (unsigned)bits : CLASS_LITERAL;
}

static inline unsigned op_class(unsigned opcode)
{
    return CLASS_OF_OPS + opcode % (NUM_CLASSES - CLASS_OF_OPS);
}

/* The rules whose patterns begin with one operator, in the order of their tables.  In a mask, bit i
 * stands for rule i, and the last bit for all the rest too. */
typedef struct rewrite_set {
    const rewrite *first;
    uint32_t accepting[2][NUM_CLASSES]; /* by the class of the first, and of the second operand */

    /* The rules that name one of those two operands again, as the other or as one of the first two
     * operands of the other.  So do `x - x` and `(x + y) - y`. */
    uint32_t repeating;
} rewrite_set;

static inline uint32_t next_rule_bit(uint32_t bit)
{
    return bit << 1 ? bit << 1 : bit;
}

/* They are parsed when first asked for. */
const rewrite_set *gather_rewrites(stil_module *m, uint16_t opcode);

static inline const rewrite_set *rewrites_for(stil_module *m, uint16_t opcode)
{
    const rewrite_set *set = atomic_load_explicit(&m->rewrites[opcode], memory_order_acquire);
    return set ? set : gather_rewrites(m, opcode);
}

/* Reads the text of a literal as a value of a type. */
bool read_term(heap *h, const term *t, const stil_type *type, void *bytes);

#endif
