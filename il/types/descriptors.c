/* descriptors.c - looking things up in the descriptors of an IL. */
#include "il/types/descriptors.h"

#include <stil/lower.h>

const stil_il no_il = {.version = STIL_IL_VERSION, .name = "none"};

const stil_clause *stil_find_clause(const stil_clause *clauses, stil_clause_kind kind)
{
    for (; clauses && clauses->kind != STIL_CLAUSE_END; clauses++)
        if (clauses->kind == kind)
            return clauses;
    return NULL;
}

int stil_find_role(const stil_il *il, stil_role role)
{
    for (size_t i = 0; il && i < il->num_ops; i++)
        for (const stil_clause *c = stil_find_clause(il->ops[i]->clauses, STIL_CLAUSE_ROLE); c;
             c = stil_find_clause(c + 1, STIL_CLAUSE_ROLE))
            if (c->number == role)
                return (int)i;
    return -1;
}

stil_traits stil_op_traits(const stil_op_desc *op)
{
    if (!op)
        return STIL_EFFECTS;
    stil_traits traits = op->traits;
    for (const stil_clause *c = op->clauses; c && c->kind != STIL_CLAUSE_END; c++)
        traits |= c->kind == STIL_CLAUSE_TRAP_IF  ? STIL_MAY_TRAP
                  : c->kind == STIL_CLAUSE_ACCESS ? c->number
                                                  : 0;
    return traits;
}

void stil_pp_inherit(stil_il *il, const stil_il *parent, const stil_op_desc **ops, size_t count)
{
    if (!il || !parent || !ops)
        return;
    il->parent = parent;
    if (count == parent->num_ops)
        memcpy(ops, parent->ops, count * sizeof *ops);
}

const char *stock_il_of(const stil_clause *clauses)
{
    const stil_clause *mark = stil_find_clause(clauses, STIL_CLAUSE_STOCK);
    return mark ? mark->text : NULL;
}

/* How well an entry answers to a name.  The best answer is the one that the name means. */
typedef enum { NO_MATCH, SECOND_CHOICE, FIRST_CHOICE } name_match;

static name_match match_name(span wanted, bool wants_stock, const char *name,
                             const stil_clause *clauses)
{
    if (span_is(wanted, name))
        return (stock_il_of(clauses) != NULL) == wants_stock ? FIRST_CHOICE : SECOND_CHOICE;
    const char *dot = memchr(wanted.at, '.', wanted.length);
    const char *stock_il = dot ? stock_il_of(clauses) : NULL;
    if (!stock_il)
        return NO_MATCH;
    const span before = {wanted.at, (size_t)(dot - wanted.at)};
    const span after = {dot + 1, wanted.length - before.length - 1};
    return span_is(before, stock_il) && span_is(after, name) ? SECOND_CHOICE : NO_MATCH;
}

typedef enum { AMONG_OPS, AMONG_TYPES } entry_list;

static int choose(const stil_il *il, entry_list list, span name, bool wants_stock)
{
    int second = -1;
    const size_t count = !name.length ? 0 : list == AMONG_OPS ? il->num_ops : il->num_types;
    const bool is_qualified = count && memchr(name.at, '.', name.length);
    for (size_t i = 0; i < count; i++) {
        const char *own = list == AMONG_OPS ? il->ops[i]->name : il->types[i]->name;
        if (!is_qualified && (own[0] != name.at[0] || (name.length > 1 && own[1] != name.at[1])))
            continue;
        const name_match match =
            match_name(name, wants_stock, own,
                       list == AMONG_OPS ? il->ops[i]->clauses : il->types[i]->clauses);
        if (match == FIRST_CHOICE)
            return (int)i;
        if (match == SECOND_CHOICE && second < 0)
            second = (int)i;
    }
    return second;
}

int find_op(const stil_il *il, span name)
{
    return choose(il, AMONG_OPS, name, false);
}

int find_stock_op(const stil_il *il, span name)
{
    return choose(il, AMONG_OPS, name, true);
}

int stil_find_op(const stil_il *il, const char *name)
{
    return il && name ? find_op(il, span_of(name)) : -1;
}

static bool same_op(const stil_op_desc *a, const stil_op_desc *b)
{
    if (strcmp(a->name, b->name) != 0 || !stock_il_of(a->clauses) != !stock_il_of(b->clauses))
        return false;
    const span table = table_name(a->table), other = table_name(b->table);
    return table.length == other.length && memcmp(table.at, other.at, table.length) == 0 &&
           same_arity(a, b);
}

int find_same_op(const stil_il *il, const stil_il *from, int opcode)
{
    if ((size_t)opcode < il->num_ops && il->ops[opcode] == from->ops[opcode])
        return opcode;
    for (size_t i = 0; i < il->num_ops; i++)
        if (same_op(il->ops[i], from->ops[opcode]))
            return (int)i;
    return -1;
}

int find_declared_type(const stil_il *il, span name)
{
    return choose(il, AMONG_TYPES, name, false);
}

int find_same_type(const stil_il *il, const stil_type_desc *type)
{
    for (size_t i = 0; i < il->num_types; i++)
        if (strcmp(il->types[i]->name, type->name) == 0 &&
            !stock_il_of(il->types[i]->clauses) == !stock_il_of(type->clauses))
            return (int)i;
    return -1;
}

const char *op_qualifier(const stil_il *il, int opcode)
{
    const stil_op_desc *op = il->ops[opcode];
    return find_op(il, span_of(op->name)) == opcode ? NULL : stock_il_of(op->clauses);
}

const char *type_qualifier(const stil_il *il, int index)
{
    const stil_type_desc *type = il->types[index];
    return find_declared_type(il, span_of(type->name)) == index ? NULL : stock_il_of(type->clauses);
}

span table_name(const char *path)
{
    const char *name = !path ? "operators" : strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return (span){name, strcspn(name, ".")};
}

const stil_item_desc *find_item_kind(const stil_il *il, span name)
{
    for (size_t i = 0; i < il->num_items; i++)
        if (span_is(name, il->items[i]->name))
            return il->items[i];
    return NULL;
}

bool same_attr_kinds(attr_fields a, attr_fields b)
{
    bool same = a.count == b.count && (b.fields || !b.count);
    for (size_t i = 0; same && i < a.count; i++)
        same = a.fields[i].kind == b.fields[i].kind;
    return same;
}

bool same_arity(const stil_op_desc *a, const stil_op_desc *b)
{
    return b && a->num_results == b->num_results && a->num_operands == b->num_operands &&
           same_attr_kinds(op_attr_fields(a), op_attr_fields(b));
}

const stil_il *stil_lowering_target(const stil_il *il)
{
    if (il && il->lowering)
        return il->lowering->target ? il->lowering->target() : NULL;
    return il ? il->parent : NULL;
}
