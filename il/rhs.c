/* rhs.c - reading, comparing and hashing assignments and vars. */
#include "il/rhs.h"

#include "il/handle.h"
#include "il/types/attr.h"

_Static_assert((int)NODE_COPY == STIL_RHS_VAR && (int)NODE_OP == STIL_RHS_OP &&
                   (int)NODE_PHI == STIL_RHS_PHI,
               "the kinds of assignment are those of stil_rhs_kind");

stil_rhs rhs_of(const stil_func *f, const node *a)
{
    return (stil_rhs){
        .kind = (stil_rhs_kind)a->kind,
        .opcode = a->kind == NODE_OP ? a->op : -1,
        .attrs = attrs_of(a),
        .target = has_symbol(a)  ? (stil_node *)a->spill->symbol
                  : has_local(a) ? (stil_node *)local_of(f, a)
                                 : NULL,
        .type = a->kind == NODE_CONS ? type_of(f, a) : NULL,
        .index = a->kind == NODE_ELEMENT ? a->operands[1] : 0,
    };
}

static stil_rhs rhs_of_handle(const stil_assign *assign)
{
    const node *a = assign_node(assign);
    return a ? rhs_of(func_of(a), a) : (stil_rhs){.opcode = -1};
}

stil_rhs_kind stil_rhs_kind_of(const stil_assign *assign)
{
    stil_rhs_kind kind = (stil_rhs_kind)(assign ? assign_node(assign)->kind : 0);
    return kind == STIL_RHS_VAR && stil_is_literal(stil_operand(assign, 0)) ? STIL_RHS_LIT : kind;
}

int stil_opcode(const stil_assign *assign)
{
    const node *a = assign_node(assign);
    return a && a->kind == NODE_OP ? a->op : -1;
}

const stil_attr *stil_attrs(const stil_assign *assign)
{
    return assign ? attrs_of(assign_node(assign)) : NULL;
}

stil_node *stil_target(const stil_assign *assign)
{
    return rhs_of_handle(assign).target;
}

size_t stil_element_index(const stil_assign *assign)
{
    return rhs_of_handle(assign).index;
}

stil_block *stil_block_of(const stil_assign *assign)
{
    const node *a = assign_node(assign);
    return a ? (stil_block *)parent_of(func_of(a), a) : NULL;
}

size_t stil_num_results(const stil_assign *assign)
{
    return assign ? num_results(assign_node(assign)) : 0;
}

stil_var *stil_result(const stil_assign *assign, size_t index)
{
    const node *a = assign_node(assign);
    if (!a || index >= num_results(a))
        return NULL;
    node *var = result(func_of(a), a, index);
    return var->retired ? NULL : (stil_var *)var;
}

stil_var *stil_phi_operand(const stil_assign *phi, const stil_block *pred)
{
    const node *a = assign_node(phi);
    const block *from = (const block *)pred;
    if (!a || !from || a->kind != NODE_PHI || func_of(from) != func_of(a) ||
        from->jump != a->parent)
        return NULL;
    return stil_operand(phi, from->slot);
}

stil_traits traits_of_other(const node *a)
{
    static const stil_traits traits[] = {[NODE_CALL_INDIRECT] = STIL_EFFECTS,
                                         [NODE_GET_LOCAL] = STIL_READS,
                                         [NODE_SET_LOCAL] = STIL_WRITES,
                                         [NODE_GET_GLOBAL] = STIL_READS,
                                         [NODE_SET_GLOBAL] = STIL_WRITES};
    if (a->kind == NODE_CALL)
        return stil_func_traits((const stil_func *)a->spill->symbol);
    return a->kind < COUNT_OF(traits) ? traits[a->kind] : STIL_PURE;
}

stil_traits stil_traits_of(const stil_assign *assign)
{
    const node *a = assign_node(assign);
    return a ? traits_of(func_of(a), a) : STIL_PURE;
}

static bool commutes(const stil_func *f, const node *a)
{
    return a->kind == NODE_OP && (op_facts_of(f, a).traits & STIL_COMMUTATIVE) &&
           num_operands(a) >= 2;
}

/* An operand's ref, with those of a commutative operation in a fixed order. */
static ref ordered_operand(const stil_func *f, const node *a, uint32_t index)
{
    const node *var = operand(f, a, index);
    if (index < 2 && commutes(f, a)) {
        ref x = ref_of(operand(f, a, 0)), y = ref_of(operand(f, a, 1));
        return (x < y) == (index == 0) ? x : y;
    }
    return var ? ref_of(var) : 0;
}

/* What tells the operation from others of its kind, apart from attributes. */
static uint32_t operation_key(const node *a)
{
    if (has_symbol(a))
        return a->spill->symbol->id;
    if (has_local(a) || a->kind == NODE_ELEMENT)
        return a->operands[1];
    return a->kind == NODE_PHI ? a->parent : a->op;
}

bool same_rhs(const stil_func *f, const node *a, const node *b)
{
    if (a->kind != b->kind || operation_key(a) != operation_key(b) ||
        num_operands(a) != num_operands(b) || num_results(a) != num_results(b))
        return false;
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (ordered_operand(f, a, i) != ordered_operand(f, b, i))
            return false;
    for (uint32_t i = 0; i < num_results(a); i++)
        if (result(f, a, i)->type != result(f, b, i)->type)
            return false;
    return a->kind != NODE_OP || same_attrs(op_attr_fields(op_of(f, a)), attrs_of(a), attrs_of(b));
}

uint64_t hash_rhs(const stil_func *f, const node *a)
{
    uint64_t hash = hash_mix(a->kind, (uint64_t)operation_key(a) << 8);
    uint32_t count = num_operands(a), i = commutes(f, a) ? 2 : 0;
    if (i)
        hash = hash_mix(hash, (uint64_t)ordered_operand(f, a, 0) << 32 | ordered_operand(f, a, 1));
    for (; i < count; i++)
        hash = hash_mix(hash, operand(f, a, i) ? operands_of(a)[i] : 0);
    return attrs_of(a) ? hash_attrs(hash, op_attr_fields(op_of(f, a)), attrs_of(a)) : hash;
}

bool stil_same_rhs(const stil_assign *first, const stil_assign *second)
{
    const node *a = assign_node(first), *b = assign_node(second);
    return a && b && !a->erased && !b->erased && func_of(a) == func_of(b) &&
           same_rhs(func_of(a), a, b);
}

uint64_t stil_rhs_hash(const stil_assign *assign)
{
    const node *a = assign_node(assign);
    return a ? hash_rhs(func_of(a), a) : 0;
}

bool stil_same_var(const stil_var *a, const stil_var *b)
{
    return var_node(a) == var_node(b);
}

size_t stil_use_count(const stil_var *var)
{
    return var ? var_node(var)->uses : 0;
}

stil_assign *stil_def(const stil_var *var)
{
    return var ? assign_handle(def_of(func_of(var), var_node(var))) : NULL;
}
