/* cuts.c - each kind of cut: where it applies, and what it does there.
 *
 * A cut may leave operands that have no definition; mend.c gives those defaults.  If a type has
 * none, the module gets a diagnostic, and the candidate is not tried.
 */
#include "cli/reduce/cuts.h"

#include "cli/cli.h"

/* ---- Symbols ---- */

static size_t at_symbol(const stil_node *node)
{
    return stil_node_kind_of(node) >= STIL_NODE_FUNC && stil_node_kind_of(node) <= STIL_NODE_ITEM;
}

static size_t at_body(const stil_node *node)
{
    return stil_node_kind_of(node) == STIL_NODE_FUNC && stil_body(node);
}

static void empty_body(site where)
{
    stil_set_body(where.node, stil_mk_block(stil_new_block(where.node, NULL)));
}

static void drop_locals(site where)
{
    stil_erase_unused_locals(where.node);
}

static size_t at_export(const stil_node *node)
{
    return stil_linkage_of(node) == STIL_EXPORTED;
}

static void drop_export(site where)
{
    stil_set_linkage(where.node, STIL_INTERNAL);
}

/* ---- Assignments ---- */

static bool lacks_default(const stil_var *var)
{
    stil_type_kind kind = stil_type_kind_of(stil_type_of(var));
    if (kind < STIL_TYPE_DECLARED)
        return false;
    const stil_il *il = stil_module_il(stil_module_of(var));
    const stil_clause *given =
        stil_find_clause(il->types[kind - STIL_TYPE_DECLARED]->clauses, STIL_CLAUSE_DEFAULT);
    return given && !given->data;
}

/* The first or last operand that could stand for a result, or NULL. */
static stil_var *operand_like(const stil_assign *assign, const stil_var *result, bool last)
{
    size_t count = stil_num_operands(assign);
    for (size_t i = 0; i < count; i++) {
        stil_var *operand = stil_operand(assign, last ? count - 1 - i : i);
        bool is_of_last_round = stil_rhs_kind_of(assign) == STIL_RHS_PHI &&
                                stil_block_of(stil_def(operand)) == stil_block_of(assign);
        if (stil_type_of(operand) == stil_type_of(result) && !is_of_last_round)
            return operand;
    }
    return NULL;
}

void drop_assign(stil_assign *assign)
{
    for (size_t i = 0; i < stil_num_results(assign); i++)
        if (stil_use_count(stil_result(assign, i)) && lacks_default(stil_result(assign, i)))
            return;
    for (size_t i = 0; i < stil_num_results(assign); i++) {
        stil_var *result = stil_result(assign, i);
        if (stil_use_count(result))
            stil_replace_var(result,
                             stil_default_value(stil_func_of(assign), stil_type_of(result)));
    }
    stil_erase(assign);
}

static size_t at_forwardable(const stil_node *node)
{
    for (size_t i = 0; stil_node_kind_of(node) == STIL_NODE_ASSIGN && i < stil_num_results(node);
         i++)
        if (stil_use_count(stil_result(node, i)) && operand_like(node, stil_result(node, i), false))
            return 1;
    return 0;
}

static void forward_operand(stil_assign *assign, bool last)
{
    for (size_t i = 0; i < stil_num_results(assign); i++) {
        stil_var *result = stil_result(assign, i), *operand = operand_like(assign, result, last);
        if (operand)
            stil_replace_var(result, operand);
    }
    drop_assign(assign);
}

static void forward_first(site where)
{
    forward_operand(where.node, false);
}

static void forward_last(site where)
{
    forward_operand(where.node, true);
}

/* ---- Statements ---- */

static size_t at_compound(const stil_node *node)
{
    return is_compound_stmt(node);
}

static void drop_stmt(site where)
{
    stil_replace_stmt(where.node, NULL);
}

static bool has_code(const stil_stmt *seq)
{
    for (const stil_stmt *s = stil_first_child(seq); s; s = stil_next_sibling(s))
        if (is_compound_stmt(s) || stil_first_assign(stil_entry_block(s)))
            return true;
    return false;
}

static size_t at_code(const stil_node *node)
{
    return stil_node_kind_of(node) == STIL_NODE_ASSIGN || is_compound_stmt(node);
}

/* A statement goes once it is hollow, so a run takes nothing that lies outside it. */
static void drop_code(site where)
{
    if (!is_compound_stmt(where.node)) {
        drop_assign(where.node);
        return;
    }
    for (const stil_stmt *part = stil_first_child(where.node); part; part = stil_next_sibling(part))
        if (has_code(part))
            return;
    drop_stmt(where);
}

/* Keeps the first or the last part that has code, or failing that an exit. */
static void keep_part(stil_stmt *stmt, bool last)
{
    stil_stmt *chosen = NULL;
    int best = 0;
    for (stil_stmt *part = stil_first_child(stmt); part; part = stil_next_sibling(part)) {
        int worth = has_code(part) ? 2 : stil_exit_of(stil_entry_block(part)) != STIL_EXIT_FALL;
        if (stil_is_reachable(stil_entry_block(part)) &&
            (!chosen || worth > best || (last && worth == best))) {
            chosen = part;
            best = worth;
        }
    }
    unwrap_stmt(stmt, chosen);
}

static void keep_first(site where)
{
    keep_part(where.node, false);
}

static void keep_last(site where)
{
    keep_part(where.node, true);
}

static size_t at_case(const stil_node *node)
{
    return stil_node_kind_of(node) == STIL_NODE_STMT && stil_case_values(node).count > 0;
}

static void drop_case(site where)
{
    stil_erase_case(where.node);
}

/* ---- Blocks and notes ---- */

static size_t at_exit(const stil_node *node)
{
    return stil_node_kind_of(node) == STIL_NODE_BLOCK && stil_exit_of(node) != STIL_EXIT_FALL;
}

static void drop_exit(site where)
{
    stil_set_exit(where.node, STIL_EXIT_FALL, NULL, 0);
}

/* A label that a phi names would only be printed as a number instead. */
static size_t at_idle_label(const stil_node *node)
{
    if (stil_node_kind_of(node) != STIL_NODE_BLOCK || !stil_name(node))
        return 0;
    for (const stil_block *succ = stil_first_succ(node); succ; succ = stil_next_succ(node, succ))
        if (stil_first_phi(succ))
            return 0;
    return 1;
}

static void drop_label(site where)
{
    stil_set_name(where.node, NULL);
}

static void drop_annotation(site where)
{
    stil_annotate(where.node, stil_annotation_key(where.node, where.index), NULL);
}

/* ---- All of them ---- */

const cut_kind *cut_kind_at(size_t index)
{
    static const cut_kind kinds[] = {
        {"dropped symbols", at_symbol, NULL, drop_symbols, false},
        {"emptied functions", at_body, empty_body, NULL, false},
        {"dropped code", at_code, drop_code, NULL, true},
        {"dropped cases", at_case, drop_case, NULL, false},
        {"unwrapped statements", at_compound, keep_first, NULL, false},
        {"unwrapped statements", at_compound, keep_last, NULL, false},
        {"dropped statements", at_compound, drop_stmt, NULL, false},
        {"put operands for results", at_forwardable, forward_first, NULL, false},
        {"put operands for results", at_forwardable, forward_last, NULL, false},
        {"dropped exits", at_exit, drop_exit, NULL, false},
        {"dropped unused locals", at_body, drop_locals, NULL, false},
        {"dropped annotations", count_annotations, drop_annotation, NULL, true},
        {"dropped labels", at_idle_label, drop_label, NULL, false},
        {"dropped exports", at_export, drop_export, NULL, false}};
    return index < COUNT_OF(kinds) ? &kinds[index] : NULL;
}

bool make_cuts(stil_module *module, const cut_kind *kind, const site *sites, size_t count)
{
    if (kind->cut_all)
        kind->cut_all(module, sites, count);
    for (size_t i = 0; kind->cut_one && i < count; i++) {
        site where = sites[kind->from_last ? count - 1 - i : i];
        if (!stil_is_erased(where.node))
            kind->cut_one(where);
    }
    /* The sites of a function are next to each other. */
    const stil_func *mended = NULL;
    for (size_t i = 0; i < count; i++) {
        stil_func *func = stil_func_of(sites[i].node);
        if (func != mended && !stil_is_erased(func) && stil_body(func))
            mend_func(func);
        mended = func;
    }
    return stil_ok(module) && stil_verify(module);
}
