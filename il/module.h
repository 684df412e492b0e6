/* module.h - the representation of modules, symbols and diagnostics. */
#ifndef IL_MODULE_H
#define IL_MODULE_H

#include <stdarg.h>

#include <stil/module.h>
#include <stil/node.h>

#include "il/message.h"
#include "il/pool.h"
#include "il/type.h"

/* The first byte of everything that a stil_node can point to.  The kinds of assignment come first,
 * with the values of stil_rhs_kind. */
typedef enum {
    NODE_UNUSED,
    NODE_COPY,
    NODE_OP = 3,
    NODE_CONS,
    NODE_ELEMENT,
    NODE_CALL,
    NODE_CALL_INDIRECT,
    NODE_FUNC_VALUE,
    NODE_GET_LOCAL,
    NODE_SET_LOCAL,
    NODE_GET_GLOBAL,
    NODE_SET_GLOBAL,
    NODE_PHI,

    NODE_RESULT, /* one of several results; its parent is the assignment */
    NODE_PARAM,
    NODE_LITERAL,
    NODE_UNDEFINED, /* from stil_new_var */
    NODE_LOCAL,

    NODE_BLOCK,
    NODE_SEQ,
    NODE_IF,
    NODE_WHILE,
    NODE_SWITCH,
    NODE_SCOPE,

    NODE_MODULE,
    NODE_FUNC,
    NODE_GLOBAL,
    NODE_DATA,
    NODE_ITEM,

    /* These are no nodes, but are easily passed for one, and then count as poison. */
    NODE_BUILDER,
    NODE_TYPE
} node_kind;

/* Whether a user's struct has left its room for later fields alone. */
#define LEAVES_RESERVED(options)                                               \
    (memcmp((options)->reserved, (uint64_t[COUNT_OF((options)->reserved)]){0}, \
            sizeof(options)->reserved) == 0)
#define RESERVED_IS_SET(type) "the field `reserved` of a " #type " is not zero"

/* How a builder begins. */
typedef struct {
    uint8_t tag;
    stil_func *f;
} builder_head;

/* Lists of annotations are never changed, so nodes can share them. */
typedef struct {
    size_t count;
    struct annotation {
        const char *key, *value;
    } at[];
} annotations;

typedef struct {
    const char *name;
    const annotations *annotations;
} notes;

typedef struct diagnostic {
    stil_diagnostic public;
    struct diagnostic *next;
    const stil_module *module;
    bool is_of_verifier; /* which had found its function's tree sound, so that it can be printed */
} diagnostic;

typedef struct {
    diagnostic *first, *last;
    atomic_uint count;
} diagnostics;

enum { SOURCE_PADDING = 16 }; /* so that a reader can look at a word or two at once */

struct stil_source {
    const stil_module *module;
    const char *name;
    const char *text; /* NULL, or followed by NULs */
    size_t length;
    struct stil_source *next;
};

typedef struct symbol {
    uint8_t kind;
    uint8_t linkage;
    bool erased;
    uint32_t id;
    stil_module *module;
    struct symbol *next;
    const stil_type *type; /* of a function or global */
    notes notes;
    stil_pos position;
} symbol;

struct stil_global {
    symbol symbol;
    const void *initial;
};

struct stil_data {
    symbol symbol;
    const void *bytes;
    size_t size, alignment;
    bool constant;
};

struct stil_item {
    symbol symbol;
    const stil_item_desc *desc;
    const stil_attr *attrs;
};

/* What is asked of an operator for every assignment, in a form that is quick to read. */
typedef struct {
    uint8_t traits; /* with those that its clauses imply */

    /* Most operators are *plain*: they have one or two operands, at most one result, and nothing to
     * check but that those have these scalar types.  For any other, `arity` is 0. */
    uint8_t arity, first, last, result;
    uint8_t num_attrs;
} op_facts;

/* Where closure.def lies in an IL; `new_cell` is -1 if it lacks the table. */
typedef struct {
    int new_cell, read_cell, write_cell, make_closure, captures, closure_code, clobber;
    stil_type_kind cell, closure;
} closure_ops;

enum { MAX_THREADS = 256 };

struct stil_module {
    uint8_t kind;
    uint8_t pointer_bits;
    unsigned threads;
    const stil_il *il;
    const op_facts *ops; /* by opcode */
    int negation;        /* the opcode that has STIL_ROLE_NOT, or -1 */
    closure_ops closures;
    notes notes;
    atomic_bool effects_known;
    bool effects_are_in_use;   /* by concurrent passes, and so stay known until those have ended */
    atomic_bool items_changed; /* since any function was verified; type rules may look at them */
    stil_module *predecessor;  /* what it held before it was lowered, kept for the old handles */
    stil_module *successor;    /* in such a one: the module that its errors go to */
    heap heap;
    pool bytes, pages;

    /* Readers of the table need no lock: when it grows, the old one stays. */
    const stil_type **_Atomic types;
    atomic_uint num_types;
    atomic_bool failed; /* the module or one of its functions has a diagnostic */

    pthread_mutex_t lock; /* guards all that follows */
    uint32_t types_capacity;
    map types_by_name, symbols_by_name;
    symbol *first_symbol, *last_symbol;
    uint32_t num_symbols;
    stil_source *sources;
    diagnostics diagnostics;
    diagnostic out_of_memory;

    pthread_mutex_t rewrites_lock;
    const struct rewrite_set *_Atomic *rewrites; /* by opcode: see patterns.h */

    /* The working memory of a finished builder, for the next one. */
    void *_Atomic spare_builder;
};

#define EACH_SYMBOL(s, m) for (symbol *s = (m)->first_symbol; s; s = s->next)

static inline const stil_type *type_by_id(const stil_module *m, uint32_t id)
{
    return atomic_load_explicit(&m->types, memory_order_acquire)[id];
}

/* The IL of a module whose real one is unknown or unusable. */
extern const stil_il no_il;

/* For a module that is made from this one. */
stil_module_options options_of(const stil_module *m);

/* Copies, with a NUL added, that last as long as the module. */
char *module_copy(stil_module *m, const void *bytes, size_t size);

/* Gives `m` the IL and the symbols of `fresh`, which it then owns.  Its old symbols are erased. */
void replace_contents(stil_module *m, stil_module *fresh);

symbol *find_symbol(stil_module *m, span name);

/* Makes a symbol of `size` bytes that is not in the module yet, and then adds it. */
void *new_symbol(stil_module *m, node_kind kind, size_t size, const char *name);
bool add_symbol(symbol *s);
/* Erases the symbols that are not `kept`, which is indexed by id.  Returns whether there were any.
 */
bool erase_symbols(stil_module *m, const bool *kept);
void rename_symbol(symbol *s, const char *name);

/* `stem`, an underscore and `suffix`, with a number added if a symbol has that name already. */
const char *unused_symbol_name(stil_module *m, const char *stem, const char *suffix);

/* The symbol that a handle means, or NULL if it is anything else. */
symbol *symbol_node(const stil_node *handle);

/* Whether a data object can have this alignment. */
bool is_alignment(uint64_t alignment);

/* ---- Diagnostics (diagnostic.c) ---- */

/* The module or function that a diagnostic will belong to, and where it points. */
typedef struct {
    stil_module *module;
    stil_func *func;
    stil_node *node;
    stil_pos position;
} blame;

/* These return NULL, the poison that their callers mostly return next. */
void *vreport(blame where, const char *format, va_list args) STIL_PRINTF(2, 0);
RARE void *add_diagnostic(blame where, const char *format, ...) STIL_PRINTF(2, 3);

/* The same, in a form whose result compilers and analysers can see. */
#define report(...) as_poison(add_diagnostic(__VA_ARGS__))

static inline void *as_poison(const void *reported)
{
    (void)reported;
    return NULL;
}

/* Whether `flags` has only the `known` bits; if not, that is reported of the call. */
bool check_flags(blame where, const char *call, unsigned flags, unsigned known);
#define UNKNOWN_FLAGS "%s does not know the flags %#x"

/* Reports that `what` is NULL, unless an earlier failure may have made it poison. */
void *report_poison(blame where, const char *what);

/* Words for the module that something belongs to, which is not the one where it is used. */
const char *describe_home(const stil_module *home, const stil_module *user);

blame blame_node(const stil_node *handle);

static inline blame blame_module(stil_module *m)
{
    return (blame){.module = m};
}

/* Whether the type is good for use in the module; if not, that is reported. */
bool check_type(blame where, const stil_type *type);

/* ---- Descriptors and attributes (table.c and attr.c) ---- */

/* Reports a descriptor that could not be used safely. */
bool check_il(stil_module *m, const stil_il *il);

/* Fills in `ops` and `negation`, and makes room for `rewrites`, once the module has its IL. */
bool study_ops(stil_module *m);

/* A table goes by the name of its file, without folder or ending. */
span table_name(const char *path);

const stil_item_desc *find_item_kind(const stil_il *il, span name);

/* Whether the text form has a meaning of its own for a word where a type or a value may stand. */
bool is_reserved_word(span word);
bool is_literal_word(span word);

typedef struct {
    const char *owner; /* the name of the operator or kind of item */
    const stil_field *fields;
    size_t count;
} attr_fields;

static inline attr_fields op_attr_fields(const stil_op_desc *op)
{
    return (attr_fields){op->name, op->attrs, op->num_attrs};
}

static inline attr_fields item_attr_fields(const stil_item_desc *item)
{
    return (attr_fields){item->name, item->attrs, item->num_attrs};
}

/* The symbols, and the types, that one attribute names. */
static inline stil_symbols attr_symbols(unsigned kind, const stil_attr *attr)
{
    return kind == STIL_ATTR_SYMBOLS ? attr->symbols
                                     : (stil_symbols){&attr->symbol, kind == STIL_ATTR_SYMBOL};
}

static inline stil_types attr_types(unsigned kind, const stil_attr *attr)
{
    return kind == STIL_ATTR_TYPES ? attr->types
                                   : (stil_types){&attr->type, kind == STIL_ATTR_TYPE};
}

bool same_attr_kinds(attr_fields a, attr_fields b);

/* Whether one operator can take the place of another, as far as counts and attributes go. */
bool same_arity(const stil_op_desc *a, const stil_op_desc *b);

bool check_attrs(blame where, attr_fields fields, const stil_attr *attrs);
const stil_attr *copy_attrs(stil_module *m, attr_fields fields, const stil_attr *attrs);
bool same_attrs(attr_fields fields, const stil_attr *a, const stil_attr *b);
uint64_t hash_attrs(uint64_t hash, attr_fields fields, const stil_attr *attrs);

#endif
