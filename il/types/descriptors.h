/* descriptors.h - looking things up in the descriptors of an IL. */
#ifndef IL_TYPES_DESCRIPTORS_H
#define IL_TYPES_DESCRIPTORS_H

#include <stil/table.h>

#include "il/support/map.h"

/* The IL of a module whose real one is unknown or unusable. */
extern const stil_il no_il;

/* A table goes by the name of its file, without folder or ending. */
span table_name(const char *path);

const stil_item_desc *find_item_kind(const stil_il *il, span name);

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

static inline bool names_one_symbol(unsigned kind)
{
    return kind == STIL_ATTR_SYMBOL || kind == STIL_ATTR_BODY;
}

static inline bool is_list_attr(unsigned kind)
{
    return kind >= STIL_ATTR_INTS && kind <= STIL_ATTR_SYMBOLS;
}

/* The attributes before its bodies. */
static inline attr_fields plain_attr_fields(const stil_op_desc *op)
{
    attr_fields plain = op_attr_fields(op);
    while (plain.count && op->attrs[plain.count - 1].kind == STIL_ATTR_BODY)
        plain.count--;
    return plain;
}

/* The symbols, and the types, that one attribute names. */
static inline stil_symbols attr_symbols(unsigned kind, const stil_attr *attr)
{
    return kind == STIL_ATTR_SYMBOLS ? attr->symbols
                                     : (stil_symbols){&attr->symbol, names_one_symbol(kind)};
}

static inline stil_types attr_types(unsigned kind, const stil_attr *attr)
{
    return kind == STIL_ATTR_TYPES ? attr->types
                                   : (stil_types){&attr->type, kind == STIL_ATTR_TYPE};
}

bool same_attr_kinds(attr_fields a, attr_fields b);

/* Whether one operator can take the place of another, as far as counts and attributes go. */
bool same_arity(const stil_op_desc *a, const stil_op_desc *b);

/* ---- Names ----
 *
 * An IL may have two operators, or two types, of one name: a stock one and a user's.  The name then
 * means the user's, and the stock one has a qualified name such as "base.add_i32".  Each search
 * returns an opcode, or an index among the IL's types, or -1.
 */

/* The stock IL that the entry with these clauses comes from, or NULL if it is a user's. */
const char *stock_il_of(const stil_clause *clauses);

/* What a name means when a user writes it. */
int find_op(const stil_il *il, span name);
int find_declared_type(const stil_il *il, span name);

/* What a name means in a stock rule or lowering.  A user's operator stands in for a stock one only
 * in an IL that lacks that. */
int find_stock_op(const stil_il *il, span name);

/* Finds in `il` what is the same as an operator or a type of another IL. */
int find_same_op(const stil_il *il, const stil_il *from, int opcode);
int find_same_type(const stil_il *il, const stil_type_desc *type);

/* What must be written before the name, with a dot between; NULL if the name alone will do. */
const char *op_qualifier(const stil_il *il, int opcode);
const char *type_qualifier(const stil_il *il, int index);

#endif
