/* layout.h - the representation of modules, symbols and diagnostics. */
#ifndef IL_MODULE_LAYOUT_H
#define IL_MODULE_LAYOUT_H

#include <stdarg.h>

#include <stil/module.h>
#include <stil/node.h>
#include <stil/table.h>

#include "il/support/map.h"
#include "il/support/pool.h"
#include "il/types/layout.h"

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
    NODE_PROXY,
    NODE_TYPE
} node_kind;

/* How a handle of another layer begins if it stands for a function, as a builder does. */
typedef struct {
    uint8_t tag;
    stil_func *f;
} proxy;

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
    uint8_t role;   /* a stil_role, or 0 */
    bool brings_passes : 1;
    uint8_t num_bodies : 5; /* with any, `traits` has all effects; effects_of knows better */
    bool only_faults;       /* it can trap, but only by a bad access */

    /* Most operators are *plain*: they have one or two operands, at most one result, no attributes,
     * and nothing to check but these scalar types.  For any other, `arity` is 0. */
    uint8_t arity, first, last, result;
} op_facts;

enum { NUM_ROLES = STIL_ROLE_STORE + 1 };

/* For each role, and each scalar type of a first operand, an opcode plus one. */
typedef struct {
    uint16_t at[NUM_ROLES][STIL_TYPE_PTR + 1];
} role_table;

enum { NUM_RECENT_VECTORS = 61 };

struct stil_module {
    uint8_t kind;
    uint8_t pointer_bits;
    unsigned threads;
    const stil_il *il;
    const op_facts *ops; /* by opcode */
    const role_table *roles;
    const struct op_index *_Atomic op_index; /* see op_names.h */
    notes notes;
    atomic_bool effects_known;
    bool effects_are_in_use;   /* by concurrent passes, and so stay known until those have ended */
    atomic_bool awaits_target; /* -O would have done more, had it known the target */
    atomic_bool items_changed; /* since any function was verified; type rules may look at them */
    stil_module *predecessor;  /* what it held before it was lowered, kept for the old handles */
    stil_module *successor;    /* in such a one: the module that its errors go to */
    const stil_module *lender; /* whose names and sources it uses, if it is a quick copy */
    struct history *history;   /* once a view has seen it: see history/history.h */
    uint32_t number_in_history;
    bool has_body_ops; /* in its IL */
    uint64_t serial;   /* no other module has had it; those that copy from this one know it so */
    map copies;        /* see passes/link/link.c */
    heap heap;
    pool bytes, pages;

    /* Readers of the table need no lock: when it grows, the old one stays. */
    const stil_type **_Atomic types;
    atomic_uint num_types;
    atomic_bool has_vectors; /* among its types */
    const stil_type *_Atomic recent_vectors[NUM_RECENT_VECTORS];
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
    const uint16_t *rule_heads; /* the opcode that each rule's pattern begins with */
};

#define EACH_SYMBOL(s, m) for (symbol *s = (m)->first_symbol; s; s = s->next)

static inline const stil_type *type_by_id(const stil_module *m, uint32_t id)
{
    return atomic_load_explicit(&m->types, memory_order_acquire)[id];
}

/* The operator that has a role for a first operand of this scalar type, or -1. */
static inline int op_in_role(const stil_module *m, stil_role role, uint32_t type)
{
    return type <= STIL_TYPE_PTR ? m->roles->at[role][type] - 1 : -1;
}

/* Copies, with a NUL added, that last as long as the module. */
static inline char *module_copy(stil_module *m, const void *bytes, size_t size)
{
    return pool_copy(&m->bytes, bytes, size);
}

#endif
