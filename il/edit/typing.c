/* typing.c - the type rules of right-hand sides, exits and conditions.
 *
 * Constructors and the verifier share them.
 */
#include "il/edit/typing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "il/checks.h"
#include "il/edit/lane_typing.h"
#include "il/support/message.h"
#include "il/types/attr.h"
#include "il/types/intern.h"
#include "il/types/lanes.h"

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static const stil_type *var_type(blame where, const stil_var *var)
{
    return type_of(where.func, (const node *)var);
}

static bool yields(rhs_results *results, const stil_type *type)
{
    results->room[0] = type;
    results->types = (stil_types){results->room, 1};
    return type;
}

static bool check_count(blame where, const char *what, size_t wanted, size_t found)
{
    if (found != wanted)
        report(where, "%s expects %zu operand%s, found %zu", what, wanted, plural(wanted), found);
    return found == wanted;
}

/* Checks vars against a list of types.  Messages read "NOUN 2 of SIGIL OWNER". */
static bool check_list(blame where, const char *noun, const char *sigil, const char *owner,
                       stil_types wanted, stil_var *const *vars, size_t count)
{
    if (count != wanted.count)
        return report(where, "%s%s expects %zu %s%s, found %zu", sigil, owner, wanted.count, noun,
                      plural(wanted.count), count);
    for (size_t i = 0; i < count; i++)
        if (var_type(where, vars[i]) != wanted.items[i])
            return report(where, "%s %zu of %s%s: expected %s, found %s", noun, i + 1, sigil, owner,
                          wanted.items[i]->name, var_type(where, vars[i])->name);
    return true;
}

/* ---- Operators ---- */

typedef struct {
    stil_typing public;
    blame where;
    const stil_op_desc *op;
    bool rejected;
} typing;

bool stil_reject(stil_typing *public, const char *format, ...)
{
    typing *t = (typing *)public;
    if (!t || !format)
        return false;
    char text[MAX_MESSAGE];
    va_list args;
    va_start(args, format);
    format_message(text, sizeof text, format, args);
    va_end(args);
    t->rejected = true;
    return report(t->where, "%s: %s", t->op->name, text);
}

const char *type_kind_name(const stil_il *il, stil_type_kind kind)
{
    static const char *const names[] = {[STIL_TYPE_ANY] = "any",
                                        [STIL_TYPE_TUPLE] = "tuple",
                                        [STIL_TYPE_FUNC] = "func",
                                        [STIL_TYPE_METHOD] = "method",
                                        [STIL_TYPE_MANY] = "many"};
    if (kind >= STIL_TYPE_DECLARED)
        return il->types[kind - STIL_TYPE_DECLARED]->name;
    return stil_scalar_type(kind) ? stil_scalar_type(kind)->name : names[kind];
}

/* What the operator's signature and rule see of an operand. */
static const stil_type *seen_type(blame where, const stil_var *var, bool is_lanewise)
{
    return is_lanewise ? scalar_of(var_type(where, var)) : var_type(where, var);
}

static bool check_signature(blame where, const stil_op_desc *op, const stil_rhs *rhs,
                            bool is_lanewise)
{
    bool variadic = op->num_operands && op->operands[op->num_operands - 1].kind == STIL_TYPE_MANY;
    size_t fixed = op->num_operands - variadic;
    if (variadic && rhs->num_operands < fixed)
        return report(where, "%s expects at least %zu operand%s, found %zu", op->name, fixed,
                      plural(fixed), rhs->num_operands);
    if (!variadic && !check_count(where, op->name, fixed, rhs->num_operands))
        return false;
    for (size_t i = 0; i < fixed; i++) {
        const stil_type *found = var_type(where, rhs->operands[i]);
        if (!fits_kind(seen_type(where, rhs->operands[i], is_lanewise), op->operands[i].kind))
            return report(where, "operand %zu of %s: expected %s, found %s", i + 1, op->name,
                          type_kind_name(where.module->il, op->operands[i].kind), found->name);
    }
    return true;
}

/* The types of the operands, for the caller to free. */
static const stil_type **operand_types(blame where, const stil_rhs *rhs, bool is_lanewise)
{
    const stil_type **types = heap_zeroed(&where.module->heap, rhs->num_operands, sizeof(void *));
    for (size_t i = 0; types && i < rhs->num_operands; i++)
        types[i] = seen_type(where, rhs->operands[i], is_lanewise);
    return types;
}

static bool apply_rule(blame where, const stil_op_desc *op, const stil_rhs *rhs,
                       rhs_results *results)
{
    const stil_clause *rule = stil_find_clause(op->clauses, STIL_CLAUSE_RULE);
    if (!rule)
        return true;
    const stil_type **types = operand_types(where, rhs, results->is_lanewise);
    if (!types)
        return false;
    typing t = {
        {where.module, rhs->attrs, types, rhs->num_operands, results->room}, where, op, false};
    bool accepted = ((stil_type_rule)rule->function)(&t.public);
    heap_free(&where.module->heap, types);
    if (!accepted && !t.rejected)
        report(where, "%s does not accept these operands", op->name);
    return accepted && !t.rejected;
}

/* Checks what the operation's bodies capture, and takes that off its operands. */
static bool strip_captures(blame where, const stil_op_desc *op, stil_rhs *rhs)
{
    if (!check_attrs(where, op_attr_fields(op), rhs->attrs))
        return false;
    for (size_t i = op->num_attrs; i-- > plain_attr_fields(op).count;) {
        const stil_func *body = rhs->attrs[i].symbol;
        if (!has_tag(body, NODE_FUNC) || body->symbol.type->kind != STIL_TYPE_FUNC ||
            is_draft(body) || body->symbol.linkage == STIL_IMPORTED)
            return report(where, "the body of %s must be a complete function of this module",
                          op->name);
        const stil_types all = stil_type_params(body->symbol.type);
        const size_t count = body->num_captures;
        if (count > rhs->num_operands)
            return report(where, "%s lacks the vars that its body captures", op->name);
        rhs->num_operands -= count;
        if (count && !check_list(where, "captured var", "the body of ", op->name,
                                 (stil_types){all.items + all.count - count, count},
                                 rhs->operands + rhs->num_operands, count))
            return false;
    }
    return true;
}

static bool type_op(blame where, const stil_rhs *rhs, stil_var *const *given, size_t num_given,
                    rhs_results *results)
{
    const stil_il *il = where.module->il;
    if (rhs->opcode < 0 || (size_t)rhs->opcode >= il->num_ops)
        return report(where, "the IL %s has no operator with the opcode %d", il->name, rhs->opcode);
    const stil_op_desc *op = il->ops[rhs->opcode];
    stil_rhs own;
    if (where.module->ops[rhs->opcode].num_bodies) {
        own = *rhs;
        if (!strip_captures(where, op, &own))
            return false;
        rhs = &own;
    } else {
        results->is_lanewise = where.module->has_vectors && goes_by_lanes(where, rhs);
    }
    if (!check_signature(where, op, rhs, results->is_lanewise) ||
        !check_attrs(where, op_attr_fields(op), rhs->attrs))
        return false;

    results->types = (stil_types){results->room, op->num_results};
    for (size_t i = 0; i < op->num_results; i++)
        results->room[i] = type_by_id(where.module, op->results[i].kind);
    if (!apply_rule(where, op, rhs, results))
        return false;
    if (results->is_lanewise)
        return spread_results(where, rhs,
                              given && num_given                     ? var_type(where, given[0])
                              : rhs->result_types && op->num_results ? rhs->result_types[0]
                                                                     : NULL,
                              results->room);
    bool was_open = false;
    for (size_t i = 0; i < op->num_results; i++) {
        was_open |= !results->room[i];
        if (!results->room[i] && given && i < num_given)
            results->room[i] = var_type(where, given[i]);
        if (!results->room[i] && rhs->result_types)
            results->room[i] = rhs->result_types[i];
        if (!results->room[i] || !fits_kind(results->room[i], op->results[i].kind))
            return report(where, "result %zu of %s needs a type that fits '%s'", i + 1, op->name,
                          type_kind_name(il, op->results[i].kind));
        if (!check_type(where, results->room[i]))
            return false;
    }
    /* The rule has yet to see the types that it left to the caller. */
    bool ok = !was_open || apply_rule(where, op, rhs, results);
    for (size_t i = 0; ok && was_open && i < op->num_results; i++)
        ok = check_type(where, results->room[i]);
    return ok;
}

/* ---- The other right-hand sides ---- */

static bool type_cons(blame where, const stil_rhs *rhs, rhs_results *results)
{
    const stil_type *type = rhs->type;
    if (!type) {
        const char *why = "out of memory";
        const stil_type **types = operand_types(where, rhs, false);
        type =
            types ? tuple_type(where.module, (stil_types){types, rhs->num_operands}, &why) : NULL;
        heap_free(&where.module->heap, types);
        return yields(results, type ? type : report(where, "%s", why));
    }
    if (!check_type(where, type))
        return false;
    if (type->kind != STIL_TYPE_TUPLE && !type->element)
        return report(where, "cons makes a tuple or a tensor, and %s is neither%s", type->name,
                      is_vector(type) ? "; use from_lanes" : "");
    if (!check_count(where, type->name, type->num_elements, rhs->num_operands))
        return false;
    for (size_t i = 0; i < rhs->num_operands; i++)
        if (var_type(where, rhs->operands[i]) != stil_type_element(type, i))
            return report(where, "element %zu of %s: expected %s, found %s", i, type->name,
                          stil_type_element(type, i)->name,
                          var_type(where, rhs->operands[i])->name);
    return yields(results, type);
}

static bool type_element(blame where, const stil_rhs *rhs, rhs_results *results)
{
    if (!check_count(where, "element", 1, rhs->num_operands))
        return false;
    const stil_type *type = var_type(where, rhs->operands[0]);
    if (rhs->index >= type->num_elements)
        return report(where, "%s has no element %zu%s", type->name, rhs->index,
                      is_vector(type) ? "; use lane" : "");
    return yields(results, stil_type_element(type, rhs->index));
}

static const symbol *check_symbol(blame where, const stil_node *target, stil_node_kind kind)
{
    if (!target)
        return report_poison(where, describe_kind(kind));
    if (stil_node_kind_of(target) != kind)
        return report(where, "expected %s, found %s", describe_kind(kind),
                      describe_kind(stil_node_kind_of(target)));
    if (stil_module_of(target) != where.module)
        return report(where, "@%s belongs to %s", stil_name(target),
                      describe_home(stil_module_of(target), where.module));
    if (stil_is_erased(target))
        return report(where, "@%s has been erased", stil_name(target));
    return target;
}

static bool type_call(blame where, const stil_rhs *rhs, rhs_results *results)
{
    const symbol *callee = check_symbol(where, rhs->target, STIL_NODE_FUNC);
    if (!callee)
        return false;
    results->types = call_results(callee->type);
    return check_list(where, "argument", "@", callee->notes.name, stil_type_params(callee->type),
                      rhs->operands, rhs->num_operands);
}

static bool type_call_indirect(blame where, const stil_rhs *rhs, rhs_results *results)
{
    const stil_type *type = rhs->num_operands ? var_type(where, rhs->operands[0]) : NULL;
    if (!type || !is_func_type(type))
        return report(where, "the callee: expected a function, found %s",
                      type ? type->name : "nothing");
    results->types = call_results(type);
    return check_list(where, "argument", "", "the call", stil_type_params(type), rhs->operands + 1,
                      rhs->num_operands - 1);
}

bool check_write(blame where, const stil_node *target, const node *var)
{
    const stil_type *wanted = stil_type_of(target), *found = type_of(where.func, var);
    if (found == wanted)
        return true;
    const char *name = stil_name(target);
    return report(where, "a write to %s%s: expected %s, found %s",
                  symbol_node(target) ? "@"
                  : name              ? "the local "
                                      : "a local",
                  name ? name : "", wanted->name, found->name);
}

/* GET, SET and FUNC. */
static bool type_access(blame where, const stil_rhs *rhs, rhs_results *results)
{
    bool local = rhs->kind == STIL_RHS_GET_LOCAL || rhs->kind == STIL_RHS_SET_LOCAL;
    bool writes = rhs->kind == STIL_RHS_SET_LOCAL || rhs->kind == STIL_RHS_SET_GLOBAL;
    stil_node_kind kind = rhs->kind == STIL_RHS_FUNC ? STIL_NODE_FUNC : STIL_NODE_GLOBAL;
    if (local ? !check_node(where.func, rhs->target, STIL_NODE_LOCAL, "the local")
              : !check_symbol(where, rhs->target, kind))
        return false;
    if (!check_count(where, writes ? "a write" : "a read", writes, rhs->num_operands))
        return false;
    return writes ? check_write(where, rhs->target, (const node *)rhs->operands[0])
                  : yields(results, stil_type_of(rhs->target));
}

static bool type_any(blame where, const stil_rhs *rhs, stil_var *const *given, size_t num_given,
                     rhs_results *results)
{
    switch (rhs->kind) {
    case STIL_RHS_VAR:
    case STIL_RHS_LIT:
        return check_count(where, "a copy", 1, rhs->num_operands) &&
               yields(results, var_type(where, rhs->operands[0]));
    case STIL_RHS_OP:
        return type_op(where, rhs, given, num_given, results);
    case STIL_RHS_CONS:
        return type_cons(where, rhs, results);
    case STIL_RHS_ELEMENT:
        return type_element(where, rhs, results);
    case STIL_RHS_CALL:
        return type_call(where, rhs, results);
    case STIL_RHS_CALL_INDIRECT:
        return type_call_indirect(where, rhs, results);
    case STIL_RHS_FUNC:
    case STIL_RHS_GET_LOCAL:
    case STIL_RHS_SET_LOCAL:
    case STIL_RHS_GET_GLOBAL:
    case STIL_RHS_SET_GLOBAL:
        return type_access(where, rhs, results);
    case STIL_RHS_PHI:
        return report(where, "a phi is made by stil_add_phi");
    }
    return report(where, "%u is not a kind of right-hand side", (unsigned)rhs->kind);
}

bool type_rhs(blame where, const stil_rhs *rhs, stil_var *const *given, size_t num_given,
              rhs_results *results)
{
    results->types = (stil_types){0};
    results->is_lanewise = false;
    if (!type_any(where, rhs, given, num_given, results))
        return false;
    if (!given)
        return true;
    stil_types types = results->types;
    if (num_given != types.count)
        return report(where, "the right-hand side has %zu result%s, and is assigned to %zu var%s",
                      types.count, plural(types.count), num_given, plural(num_given));
    for (size_t i = 0; i < num_given; i++)
        if (var_type(where, given[i]) != types.items[i])
            return report(where, "result %zu has the type %s, and is assigned to a var of type %s",
                          i + 1, types.items[i]->name, var_type(where, given[i])->name);
    return true;
}

/* ---- Exits and conditions ---- */

bool type_exit(blame where, stil_exit_kind kind, stil_var *const *vars, size_t count)
{
    const symbol *s = &where.func->symbol;
    if (kind != STIL_EXIT_RETURN && s->type->kind != STIL_TYPE_METHOD)
        return report(where, "only a method can %s, and @%s is a function",
                      kind == STIL_EXIT_DIE ? "die" : "stabilize", s->notes.name);
    if (kind == STIL_EXIT_DIE)
        return check_count(where, "die", 0, count);
    return check_list(where, "result", "@", s->notes.name, stil_type_results(s->type), vars, count);
}

bool type_cond(blame where, node_kind kind, const node *cond)
{
    if (kind != NODE_SWITCH && cond->type != STIL_TYPE_BOOL)
        return report(where, "the condition: expected bool, found %s",
                      type_of(where.func, cond)->name);
    if (kind == NODE_SWITCH && cond->type != STIL_TYPE_I32 && cond->type != STIL_TYPE_I64)
        return report(where, "the value of a switch: expected i32 or i64, found %s",
                      type_of(where.func, cond)->name);
    return true;
}

static int compare_values(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

bool check_distinct(blame where, int64_t *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, compare_values);
    for (size_t i = 1; i < count; i++)
        if (values[i] == values[i - 1])
            return report(where, "the switch has the case %" PRId64 " twice", values[i]);
    return true;
}

bool check_arms(blame where, const node *stmt)
{
    heap *h = &where.module->heap;
    VEC(int64_t) values = {0};
    size_t defaults = 0;
    EACH_NODE (arm, where.func, stmt->first) {
        if (arm->cases)
            vec_extend(h, &values, arm->cases->at, arm->cases->count);
        else
            defaults++;
    }
    bool distinct = check_distinct(where, values.at, values.count);
    vec_free(h, &values);
    if (defaults != 1)
        report(where, "a switch needs one default arm, found %zu", defaults);
    return distinct && defaults == 1;
}
