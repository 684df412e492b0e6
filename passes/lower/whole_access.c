/* whole_access.c - the last IL of a back end's chain, where a module has C types of its own.
 *
 * Within the module such a value is its scalars.  But C passes a struct of three bytes, or a union,
 * unlike any tuple.  So at a border it is put together in memory, and loaded as itself.
 */
#include "passes/lower/whole_access.h"

#include <stil/run.h>

#include "il/module/module.h"

static bool give_second_type(stil_typing *t)
{
    t->results[0] = t->operands[1];
    return true;
}

static void *whole_at(const stil_eval *e, bool writing)
{
    return stil_access(e->context, *(const uint64_t *)STIL_OPERAND(e, 0), e->site->types[1]->size,
                       writing);
}

static stil_trap_code load_whole(const stil_eval *e)
{
    const void *bytes = whole_at(e, false);
    if (bytes)
        memcpy(STIL_RESULT(e, 0), bytes, e->site->types[1]->size);
    return bytes ? STIL_NO_TRAP : STIL_TRAP_BAD_ACCESS;
}

static stil_trap_code store_whole(const stil_eval *e)
{
    void *bytes = whole_at(e, true);
    if (bytes)
        memcpy(bytes, STIL_OPERAND(e, 1), e->site->types[1]->size);
    return bytes ? STIL_NO_TRAP : STIL_TRAP_BAD_ACCESS;
}

static const stil_field fields[] = {{STIL_TYPE_PTR, "address"}, {STIL_TYPE_ANY, "value"}};

const stil_op_desc load_whole_op = {
    "load_whole",
    "",
    "whole",
    STIL_READS,
    1,
    2,
    .results = &fields[1],
    .operands = fields,
    .evaluate = load_whole,
    .clauses = (const stil_clause[]){
        {STIL_CLAUSE_RULE, .function = (void (*)(void))give_second_type},
        {STIL_CLAUSE_C, .text = "(memcpy(&value, address, sizeof value), value)"},
        {0}}};

const stil_op_desc store_whole_op = {
    "store_whole",
    "",
    "whole",
    STIL_WRITES,
    0,
    2,
    .operands = fields,
    .evaluate = store_whole,
    .clauses = (const stil_clause[]){
        {STIL_CLAUSE_C, .text = "memcpy(address, &value, sizeof value)"}, {0}}};

stil_module *add_keeper(lowering_residue *residue, const stil_module *like)
{
    const stil_module_options options = options_of(like);
    stil_module *keeper = stil_new_module(like->il, &options);
    if (keeper) {
        keeper->predecessor = residue->keepers;
        residue->keepers = keeper;
    }
    return keeper;
}

void free_residue(lowering_residue *residue)
{
    stil_module_release(residue->keepers);
    *residue = (lowering_residue){0};
}

const stil_il *add_whole_access(lowering_residue *residue, const stil_il *base,
                                const stil_module *m)
{
    const stil_il *own = m->il;
    stil_module *keeper = add_keeper(residue, m);
    if (!keeper)
        return NULL;
    stil_il *il = pool_alloc(&keeper->bytes, sizeof *il);
    const stil_op_desc **ops = pool_alloc(&keeper->bytes, (base->num_ops + 2) * sizeof *ops);
    if (!il || !ops)
        return NULL;
    memcpy(ops, base->ops, base->num_ops * sizeof *ops);
    ops[base->num_ops] = &load_whole_op;
    ops[base->num_ops + 1] = &store_whole_op;
    *il = (stil_il){STIL_IL_VERSION,           base->name,        ops,
                    base->num_ops + 2,         own->types,        own->num_types,
                    .preludes = own->preludes, own->num_preludes, .parent = base};
    return il;
}
