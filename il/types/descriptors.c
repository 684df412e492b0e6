/* descriptors.c - looking things up in the descriptors of an IL. */
#include "il/types/descriptors.h"

#include <stil/lower.h>

const stil_il no_il = {.version = STIL_IL_VERSION, .name = "none"};

int stil_find_op(const stil_il *il, const char *name)
{
    for (size_t i = 0; il && name && i < il->num_ops; i++)
        if (strcmp(il->ops[i]->name, name) == 0)
            return (int)i;
    return -1;
}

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

int find_declared_type(const stil_il *il, span name)
{
    for (size_t i = 0; i < il->num_types; i++)
        if (span_is(name, il->types[i]->name))
            return (int)i;
    return -1;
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
