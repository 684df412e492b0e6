/* table.h - the descriptors of an IL, and what type rules and evaluators work with.
 *
 * functor.h makes descriptors from tables.  They are plain data, so a program may also fill them
 * in at run time; they must outlive the modules that use them.  They grow by new kinds of clause,
 * and by fields at their ends that a higher `version` announces.
 */
#ifndef STIL_TABLE_H
#define STIL_TABLE_H

#include <stil/type.h>

STIL_BEGIN_API

/* ---- Type rules ---- */

/* An operation that is being checked.  Only the library makes one. */
typedef struct stil_typing {
    stil_module *module;
    const stil_attr *attrs;
    const stil_type *const *operands;
    size_t num_operands;       /* less what its bodies capture */
    const stil_type **results; /* the rule fills in those that the signature leaves open */
} stil_typing;

/* Runs once the operands fit the signature.  Returns true, or the result of stil_reject. */
typedef bool (*stil_type_rule)(stil_typing *typing);

/* Says what is wrong with the operation, and returns false. */
bool stil_reject(stil_typing *typing, const char *format, ...) STIL_PRINTF(2, 3);

/* An instance of a declared type that is being checked.  Only the library makes one. */
typedef struct stil_shape {
    stil_module *module;
    const stil_type_arg *args;
    size_t num_args;
    const stil_type *element; /* set both to make the type an array that CONS can build */
    size_t num_elements;
} stil_shape;

/* Returns NULL if the arguments make a type, and otherwise what was expected of them. */
typedef const char *(*stil_shape_rule)(stil_shape *shape);

/* A declared type's own spelling of a value, which the text form puts in quotes.  The formatter
 * writes at most STIL_SPELLING_MAX bytes and returns their number, or 0 if it has no spelling. */
enum { STIL_SPELLING_MAX = 256 };
typedef size_t (*stil_formatter)(char *text, const void *value);
typedef bool (*stil_parser)(const char *text, size_t length, void *value);

/* ---- Evaluators ---- */

/* An operation as the interpreter has prepared it.  The arrays list operands, then results. */
typedef struct stil_site {
    const stil_attr *attrs;
    const stil_type *const *types;
    const uint32_t *offsets;
    uint32_t num_operands, num_results;
} stil_site;

/* An operation that is being run or folded.  Only the library makes one. */
typedef struct stil_eval {
    const stil_site *site;
    unsigned char *frame;
    stil_context *context; /* NULL while folding; the calls of run.h then fail */
} stil_eval;

/* The addresses of an operand's and a result's value.  The results of a pinned operation start
 * each call of its function as zero bytes, and keep their values from one run to the next. */
#define STIL_OPERAND(eval, index) ((const void *)((eval)->frame + (eval)->site->offsets[index]))
#define STIL_RESULT(eval, index) \
    ((void *)((eval)->frame + (eval)->site->offsets[(eval)->site->num_operands + (index)]))

/* Returns STIL_NO_TRAP, or why the program must stop. */
typedef stil_trap_code (*stil_evaluator)(const stil_eval *eval);

/* ---- Lowerings and the conditions of rewrite rules ---- */

typedef struct stil_lowering stil_lowering; /* see lower.h for both */
typedef struct stil_expansion stil_expansion;

/* Expands a type, a value or an operation.  Returns false, having done nothing, to decline. */
typedef bool (*stil_expander)(stil_expansion *x);

/* `constants` points at the value of each GIVEN and LET clause in turn.  It sets those of the LETs,
 * and returns whether the rule applies. */
typedef bool (*stil_condition)(void *const *constants);

/* ---- Passes that come with a type or an operator ---- */

/* Returns the passes that -O runs first in any IL that has the type, or last in any that has the
 * operator.  The list ends in NULL. */
struct stil_pass; /* see pass.h */
typedef const struct stil_pass *const *(*stil_pass_supplier)(void);

/* ---- Derivatives ---- */

/* For a type that holds floats behind a pointer: emits a new value like `model`, with zeros for
 * them.  Given no builder, it returns `model` if that type has floats at all, and else NULL. */
struct stil_builder; /* see builder.h */
typedef stil_var *(*stil_zeros_maker)(struct stil_builder *builder, stil_var *model);

/* ---- Descriptors ---- */

typedef enum {
    STIL_ATTR_INT,
    STIL_ATTR_DOUBLE,
    STIL_ATTR_BOOL,
    STIL_ATTR_STRING,
    STIL_ATTR_TYPE,
    STIL_ATTR_SYMBOL,
    STIL_ATTR_INTS,
    STIL_ATTR_TYPES,
    STIL_ATTR_SYMBOLS,
    STIL_ATTR_BODY /* a function, as `symbol`: see doc/bodies.md.  These come last. */
} stil_attr_kind;

/* An operand or result, with a stil_type_kind, or an attribute, with a stil_attr_kind. */
typedef struct {
    unsigned kind;
    const char *name;
} stil_field;

/* What generic passes may know an operator to mean.  Most roles are named for the stock operators
 * that have them, and take two integers of one type. */
typedef enum {
    STIL_ROLE_NOT = 1, /* bool -> bool */

    STIL_ROLE_EQUAL, /* these give a bool */
    STIL_ROLE_UNEQUAL,
    STIL_ROLE_LT,
    STIL_ROLE_LE,
    STIL_ROLE_GT,
    STIL_ROLE_GE,
    STIL_ROLE_ULT,
    STIL_ROLE_ULE,
    STIL_ROLE_UGT,
    STIL_ROLE_UGE,

    STIL_ROLE_ADD, /* these give an integer */
    STIL_ROLE_SUB,
    STIL_ROLE_MUL,
    STIL_ROLE_DIV,
    STIL_ROLE_UDIV,
    STIL_ROLE_REM,
    STIL_ROLE_UREM,
    STIL_ROLE_MIN,
    STIL_ROLE_MAX,
    STIL_ROLE_SHL,
    STIL_ROLE_SHR,
    STIL_ROLE_USHR,
    STIL_ROLE_XOR,
    STIL_ROLE_AND, /* this and the next may be of bools too */
    STIL_ROLE_OR,

    STIL_ROLE_ADD_OVERFLOW, /* these give both */
    STIL_ROLE_SUB_OVERFLOW,
    STIL_ROLE_MUL_OVERFLOW,

    STIL_ROLE_WIDEN,     /* i32 -> i64, signed */
    STIL_ROLE_UWIDEN,    /* the same, unsigned */
    STIL_ROLE_NARROW,    /* i64 -> i32 */
    STIL_ROLE_FROM_BOOL, /* bool -> 1 or 0 */
    STIL_ROLE_SAME_BITS, /* an integer -> the float of its size, or the reverse */
    STIL_ROLE_NEG,       /* these two take one integer */
    STIL_ROLE_COMPLEMENT,
    STIL_ROLE_SELECT,

    STIL_ROLE_ADD_PTR,
    STIL_ROLE_STACK_SLOT,
    STIL_ROLE_ADDRESS_OF,
    STIL_ROLE_CHECK_BOUNDS,
    STIL_ROLE_LOAD,  /* ptr -> a scalar: the bytes of its one LOADS, with their sign */
    STIL_ROLE_ULOAD, /* the same, unsigned */
    STIL_ROLE_STORE  /* ptr, a scalar: as many of its low bytes as its one STORES says */
} stil_role;

typedef enum {
    STIL_CLAUSE_END,
    STIL_CLAUSE_C,        /* text: the C expressions of the results, with commas between */
    STIL_CLAUSE_TRAP_IF,  /* text: a C condition; number: the trap code */
    STIL_CLAUSE_ACCESS,   /* text: a pointer that is followed; number: the traits that implies */
    STIL_CLAUSE_RULE,     /* function: a stil_type_rule */
    STIL_CLAUSE_ROLE,     /* number: a stil_role */
    STIL_CLAUSE_OPPOSITE, /* number: the opcode that gives the other truth value */
    STIL_CLAUSE_SHAPE,    /* function: a stil_shape_rule */
    STIL_CLAUSE_FORMAT,   /* function: a stil_formatter */
    STIL_CLAUSE_PARSE,    /* function: a stil_parser */
    STIL_CLAUSE_DEFAULT,  /* data: the default value, or NULL for none; without it, zero bytes */
    STIL_CLAUSE_LOWER,    /* function: a stil_expander */
    STIL_CLAUSE_FORM,     /* number: the opcode of a specialised form, or the kind of a default */
    STIL_CLAUSE_GIVEN,    /* text: a name in a pattern that matches a constant; number: its kind */
    STIL_CLAUSE_LET,      /* text: a name for a computed constant; number: its kind */
    STIL_CLAUSE_WHEN,     /* text: a C condition */
    STIL_CLAUSE_OFFSET,   /* text: in C, how far from its pointer the ACCESS before it begins */
    STIL_CLAUSE_SIZE,     /* text: in C, how many bytes that ACCESS touches */
    STIL_CLAUSE_PASSES,   /* function: a stil_pass_supplier */
    STIL_CLAUSE_STOCK,    /* text: the stock IL that the entry comes from; only stil sets it */
    STIL_CLAUSE_IN_PLACE, /* the result may be given the bytes of the first operand */
    STIL_CLAUSE_REGION,   /* text: the region of all the memory that it touches */
    STIL_CLAUSE_INEXACT,  /* the rule changes how floats are rounded */
    STIL_CLAUSE_PREPARE,  /* function: a stil_pass_supplier, for before the type is lowered */
    STIL_CLAUSE_DERIVATIVE, /* text: in C, that by each operand that is a float, with commas between
                             */
    STIL_CLAUSE_ZEROS,      /* function: a stil_zeros_maker */
    STIL_CLAUSE_EXPANDS,    /* the rule is one case of a definition, and sure to lead to an end */
} stil_clause_kind;

/* An optional part of a descriptor.  A list of them is NULL, or ends in STIL_CLAUSE_END. */
typedef struct {
    stil_clause_kind kind;
    uint32_t number;
    const char *text;
    const void *data;
    void (*function)(void);
} stil_clause;

/* Operators of two ILs are the same if they have the same table, name and signature.  A table of a
 * user's is never the same as a stock one. */
typedef struct {
    const char *name, *doc;
    const char *table; /* the file that it comes from */
    stil_traits traits;
    unsigned num_results, num_operands, num_attrs; /* at most STIL_FIELDS_MAX each */
    const stil_field *results, *operands, *attrs;
    stil_evaluator evaluate; /* may be NULL */
    const stil_clause *clauses;
} stil_op_desc;

typedef struct {
    const char *name, *doc;
    const char *c_type;
    size_t size, alignment;
    const stil_clause *clauses;
} stil_type_desc;

/* A kind of module item, such as a WebAssembly memory. */
typedef struct {
    const char *name, *doc;
    unsigned num_attrs;
    const stil_field *attrs;
} stil_item_desc;

/* A rewrite rule.  Both sides are terms such as "add_i32(x, 0)", with attributes first. */
typedef struct {
    const char *name, *pattern, *replacement;
    const char *table; /* where it is written, for messages */
    unsigned line;
    stil_condition condition; /* may be NULL */
    const stil_clause *clauses;
} stil_rewrite_desc;

enum { STIL_IL_VERSION = 1, STIL_FIELDS_MAX = 16 };

/* An opcode is an index into `ops`.  It may change whenever a table does. */
struct stil_il {
    unsigned version; /* STIL_IL_VERSION */
    const char *name;
    const stil_op_desc *const *ops;
    size_t num_ops;
    const stil_type_desc *const *types;
    size_t num_types;
    const stil_item_desc *const *items;
    size_t num_items;
    const char *const *preludes; /* C source that the operators' expressions need */
    size_t num_preludes;
    const stil_rewrite_desc *const *rewrites;
    size_t num_rewrites;
    const stil_lowering *lowering; /* the next step of its chain, or NULL */

    /* NULL, or an IL whose operators and types are the first of this one's.  Its preludes and
     * rewrite rules are this one's too, and it is what this one lowers to by default. */
    const stil_il *parent;
};

/* The opcode of the operator with this name or role, or -1.  A name means the user's operator if
 * there is one, and a qualified name, such as "base.add_i32", the stock one. */
int stil_find_op(const stil_il *il, const char *name);
int stil_find_role(const stil_il *il, stil_role role);

/* The first clause of a kind at or after `clauses`, or NULL. */
const stil_clause *stil_find_clause(const stil_clause *clauses, stil_clause_kind kind);

/* The operator's `traits`, with those that its clauses imply. */
stil_traits stil_op_traits(const stil_op_desc *op);

/* Whether the node is of a module of this IL, or of one whose parent it is.  If not, and it is not
 * poison, that is reported. */
bool stil_expect_il(const stil_node *node, const stil_il *il);

/* The descriptor of the stock IL `base`.  base.h has its typed face. */
const stil_il *base_il(void);

/* For the functor: makes `parent` the IL's own, and copies the first `count` of its operators to
 * `ops`.  If it has another number of them, the IL is left one that modules refuse. */
void stil_pp_inherit(stil_il *il, const stil_il *parent, const stil_op_desc **ops, size_t count);

/* For the functor: an evaluator's copy of an operand.  A list of them ends in a NULL `copy`. */
typedef struct {
    void *copy;
    size_t size;
} stil_pp_operand;

/* For the functor: these turn pointers among the copies into ones that C can follow.  The first
 * checks an access through the one at `place`.  False is a bad access, which has been worded. */
bool stil_pp_follow(const stil_eval *eval, const stil_pp_operand *operands, void *place,
                    int64_t offset, uint64_t size, bool writing);
bool stil_pp_follow_all(const stil_eval *eval, const stil_pp_operand *operands);

/* Tries each of the IL's own rewrite rules on edge values and on `trials` random ones, by running
 * both of its sides.  The result is an empty module, whose diagnostics are the counterexamples and
 * the rules that could not be tried.  Rules with bodies are only checked for their form. */
stil_module *stil_check_rewrites(const stil_il *il, size_t trials, uint64_t seed);

/* Likewise runs each of the IL's own operators beside what it lowers to, whether an expander gives
 * that or its C is read.  `compared`, which may be NULL, gets how many could be tried.  It also
 * compares each DERIVATIVE with differences. */
stil_module *stil_check_lowerings(const stil_il *il, size_t trials, uint64_t seed,
                                  size_t *compared);

/* Says which of the IL's own operators have C that cannot be read into `base`, and why.  The result
 * is an empty module with a diagnostic for each. */
stil_module *stil_check_meanings(const stil_il *il);

STIL_END_API
#endif
