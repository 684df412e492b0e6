/* check_rewrites.c - looking for counterexamples to rewrite rules.
 *
 * An *instance* of a rule chooses its types, attributes and constants.  The pattern is built as two
 * functions, the pass's own matcher rewrites one, and the interpreter runs both.  Types are
 * guessed, and an instance that does not type-check or match is dropped.
 */
#include <stdio.h>
#include <string.h>

#include <stil/builder.h>
#include <stil/run.h>

#include "il/literal.h"
#include "il/syntax/keywords.h"
#include "il/types/value.h"
#include "passes/rewrite/rewrite.h"
#include "run/rules/outcomes.h"
#include "run/rules/samples.h"

enum { MOST_ATTEMPTS = 4000, MOST_INSTANCES = 100 };

typedef struct {
    const rewrite *rule;
    sampler *sampler;
    stil_module *m;
    const stil_type *scalar;
    struct {
        const stil_type *type; /* NULL for an attribute */
        void *bytes;
        stil_attr attr;
    } values[MAX_VARIABLES];
    const stil_type *params[MAX_VARIABLES];
    uint8_t param_of[MAX_VARIABLES], num_params;

    stil_builder *b;
    const term *at;
    sampler for_literals; /* so that both functions guess the same */
    bool has_returned;    /* in some run, so that values were compared */
} instance;

/* ---- Making an instance ---- */

static bool choose_value(instance *in, unsigned index, unsigned edge)
{
    const rule_variable *v = &in->rule->variables[index];
    if (v->is_attr)
        return sample_attr(in->m, in->sampler, v->kind, in->scalar, &in->values[index].attr);
    const stil_type *type = sample_type(in->m, in->sampler, v->kind, in->scalar);
    for (unsigned i = 0; i < index; i++)
        if (v->kind == in->rule->variables[i].kind && in->values[i].type && draw(in->sampler, 2))
            type = in->values[i].type;
    void *bytes = type ? pool_alloc(&in->m->bytes, type->size) : NULL;
    if (!bytes)
        return false;
    in->values[index].type = type;
    in->values[index].bytes = bytes;
    if (!v->constant) {
        in->param_of[index] = in->num_params;
        in->params[in->num_params++] = type;
        return true;
    }
    sample_value(in->sampler, type, edge, bytes);
    /* It may stand for an attribute, where small numbers are the ones that type-check. */
    if (type == STIL_I64 && edge >= NUM_EDGES && draw(in->sampler, 2))
        *(int64_t *)bytes = draw(in->sampler, 4);
    if (!is_boxed(type))
        memcpy(&in->values[index].attr, bytes, type->size);
    return true;
}

static stil_var *build_leaf(instance *in, const term *t)
{
    stil_func *f = stil_builder_func(in->b);
    if (t->form == TERM_VARIABLE && !in->rule->variables[t->index].constant)
        return stil_param(f, in->param_of[t->index]);
    if (t->form == TERM_VARIABLE)
        return (stil_var *)literal(f, in->values[t->index].type, in->values[t->index].bytes);
    const stil_type *type = sample_type(in->m, &in->for_literals, t->kind, in->scalar);
    void *bytes = type ? pool_alloc(&in->m->bytes, type->size) : NULL;
    return bytes && read_term(&in->m->heap, t, type, bytes) ? (stil_var *)literal(f, type, bytes)
                                                            : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): a pattern has at most MAX_TERMS */
static stil_var *build_term(instance *in)
{
    const term *t = in->at++;
    if (t->form != TERM_OP)
        return build_leaf(in, t);
    stil_attr attrs[STIL_FIELDS_MAX];
    stil_var *operands[MAX_TERMS];
    for (unsigned i = 0; i < in->m->il->ops[t->index]->num_attrs; i++, in->at++)
        attrs[i] = in->at->form == TERM_LITERAL ? in->at->value : in->values[in->at->index].attr;
    for (unsigned i = 0; i < t->num_operands; i++)
        operands[i] = build_term(in);
    stil_rhs rhs = {STIL_RHS_OP, t->index,        attrs,
                    operands,    t->num_operands, .result_types = &in->scalar};
    return stil_result(stil_emit_rhs(in->b, &rhs, NULL, 0), 0);
}

/* The pattern as a function that returns `result`, or nothing if that is NULL.  Returns its root.
 */
static stil_var *build_pattern(instance *in, const char *name, const stil_type *result)
{
    const stil_type *type =
        stil_func_type(in->m, in->params, in->num_params, &result, result != NULL);
    in->b = stil_build(stil_new_func(in->m, name, type), 0);
    in->at = in->rule->pattern;
    in->for_literals = *in->sampler;
    stil_var *root = in->b ? build_term(in) : NULL;
    stil_return_values(in->b, &root, result != NULL);
    return stil_finish(in->b) ? root : NULL;
}

/* Makes @before and @after.  False if the rule does not apply; `*broken` if it does, and fails. */
static bool instantiate(instance *in, unsigned attempt, bool *broken)
{
    in->scalar = stil_scalar_type(STIL_TYPE_BOOL + draw(in->sampler, 5));
    for (unsigned i = 0; i < in->rule->num_variables; i++)
        if (in->rule->variables[i].is_bound && !choose_value(in, i, i == 0 ? attempt : ANY_VALUE))
            return false;
    const stil_type *result = stil_type_of(build_pattern(in, "shape", NULL));
    stil_var *root =
        result && build_pattern(in, "before", result) ? build_pattern(in, "after", result) : NULL;
    bool applied = root && apply_rewrite(func_of(root), in->rule, (node *)root);
    *broken = root && !stil_ok(in->m);
    return applied;
}

/* ---- Running it ---- */

static outcome run_side(const instance *in, stil_context *context, const char *name)
{
    stil_value args[MAX_VARIABLES];
    for (unsigned i = in->rule->num_constants; i < in->rule->num_variables; i++)
        if (in->values[i].type)
            args[in->param_of[i]] = value_at(in->values[i].type, in->values[i].bytes);
    const stil_func *f = stil_find_func(in->m, name);
    outcome got = {.type = stil_type_results(f->symbol.type).items[0]};
    if (stil_run(context, f, args, in->num_params, &got.value) == STIL_TRAPPED)
        got.trap = stil_last_trap(context)->code;
    return got;
}

static void report_counterexample(stil_module *log, const instance *in, outcome before,
                                  outcome after)
{
    char given[MAX_VARIABLES * (SHOWN + 50)] = "";
    for (size_t i = 0, used = 0; i < in->rule->num_variables; i++) {
        const rule_variable *v = &in->rule->variables[i];
        const stil_type *type = v->is_attr && v->kind <= STIL_ATTR_BOOL ? scalar_attr_type(v->kind)
                                                                        : in->values[i].type;
        if (!type)
            continue;
        outcome value = {0, value_at(type, v->is_attr ? &in->values[i].attr : in->values[i].bytes),
                         type};
        used += (size_t)snprintf(given + used, sizeof given - used, "%s%.*s = %s",
                                 used ? ", " : " with ",
                                 (int)(v->name.length < 30 ? v->name.length : 30), v->name.at,
                                 spell_outcome(value).text);
    }
    report_rule(log, in->rule->desc, "it is wrong%s: %s gives %s, and %s gives %s", given,
                in->rule->desc->pattern, spell_outcome(before).text, in->rule->desc->replacement,
                spell_outcome(after).text);
}

/* Tries every mix of edge values for the first `swept` parameters, and then `trials` more. */
static bool compare_sides(stil_module *log, instance *in, unsigned swept, size_t trials)
{
    size_t sweeps = 1;
    for (unsigned i = 0; i < swept && i < in->num_params; i++)
        sweeps *= NUM_EDGES;
    stil_program *program = stil_new_program(in->m);
    /* A context each, since a result lasts only until the next run. */
    stil_context *first = stil_new_context(program, NULL),
                 *second = stil_new_context(program, NULL);
    bool sound = (first && second) || report_rule(log, in->rule->desc, "out of memory");
    for (size_t run = 0; sound && run < sweeps + trials; run++) {
        for (size_t i = in->rule->num_constants, edges = run; i < in->rule->num_variables; i++) {
            if (!in->values[i].type)
                continue;
            bool at_edge = run < sweeps && in->param_of[i] < swept;
            sample_value(in->sampler, in->values[i].type, at_edge ? edges % NUM_EDGES : ANY_VALUE,
                         in->values[i].bytes);
            edges /= NUM_EDGES;
        }
        outcome before = run_side(in, first, "before"), after = run_side(in, second, "after");
        in->has_returned |= !before.trap;
        if (before.trap == STIL_TRAP_NO_MEANING || after.trap == STIL_TRAP_NO_MEANING)
            sound = report_rule(
                log, in->rule->desc, "it cannot be tried: %s",
                stil_last_trap(before.trap == STIL_TRAP_NO_MEANING ? first : second)->message);
        else if (!(sound = before.trap == after.trap &&
                           (before.trap || (in->rule->is_inexact ? nearly_same_value : same_value)(
                                               before.type, value_bytes(before.type, &before.value),
                                               value_bytes(after.type, &after.value)))))
            report_counterexample(log, in, before, after);
    }
    stil_context_release(first);
    stil_context_release(second);
    stil_program_release(program);
    return sound;
}

static bool has_one_instance(const stil_module *m, const rewrite *rule)
{
    for (const rule_variable *v = rule->variables; v < rule->variables + rule->num_variables; v++)
        if (v->is_attr || (v->constant && v->is_bound) || !type_by_id(m, v->kind))
            return false;
    return true;
}

/* The first operator of a side that depends on more than its operands, or changes something. */
static const stil_op_desc *find_stateful_op(const stil_il *il, const term *t)
{
    for (size_t left = 1; left > 0; left--, t++) {
        if (t->form != TERM_OP)
            continue;
        const stil_op_desc *op = il->ops[t->index];
        if (stil_op_traits(op) & (STIL_READS | STIL_WRITES | STIL_PINNED))
            return op;
        left += op->num_attrs + t->num_operands;
    }
    return NULL;
}

static void name_numbers_of_side(sampler *s, const term *t)
{
    for (size_t left = 1; left > 0; left--, t++) {
        if (t->form != TERM_OP)
            continue;
        name_numbers_of(s, s->il->ops[t->index]->clauses);
        left += s->il->ops[t->index]->num_attrs + t->num_operands;
    }
}

static void name_numbers_of_rule(sampler *s, const rewrite *rule)
{
    name_numbers_in(s, rule->desc->pattern);
    name_numbers_in(s, rule->desc->replacement);
    name_numbers_of(s, rule->desc->clauses);
    name_numbers_of_side(s, rule->pattern);
    name_numbers_of_side(s, rule->replacement);
}

static void check_rule(stil_module *log, const rewrite *rule, size_t trials, sampler *s)
{
    const stil_op_desc *stateful = find_stateful_op(log->il, rule->pattern);
    if (stateful || (stateful = find_stateful_op(log->il, rule->replacement))) {
        report_rule(log, rule->desc,
                    "it cannot be tried: %s touches state, which is neither varied nor compared",
                    stateful->name);
        return;
    }
    bool single = has_one_instance(log, rule), sound = true, has_returned = false;
    unsigned found = 0, wanted = single ? 1 : MOST_INSTANCES;
    name_numbers_of_rule(s, rule);
    const uint32_t num_named = s->num_named < MOST_NAMED - 8 ? s->num_named : MOST_NAMED - 8;
    for (unsigned attempt = 0; sound && found < wanted && attempt < MOST_ATTEMPTS; attempt++) {
        instance in = {rule, s, .m = stil_new_module(log->il, NULL)};
        bool broken = false;
        s->num_named = num_named;
        if ((s->is_tame = rule->is_inexact))
            stil_annotate(in.m, "inexact", "");
        if (in.m && instantiate(&in, attempt, &broken)) {
            /* These have the constants that this instance has been given, and has computed. */
            name_literals_of(s, stil_find_func(in.m, "after"));
            sound = compare_sides(log, &in, single ? 2 : 1, (trials + wanted - 1) / wanted);
            has_returned |= in.has_returned;
            found++;
        } else if (broken) {
            sound = report_rule(log, rule->desc, "its replacement fails: %s",
                                stil_first_diagnostic(in.m)->message);
        }
        stil_module_release(in.m);
    }
    if (sound && !found)
        report_rule(log, rule->desc,
                    "it cannot be tried: no types and constants were found that it applies to");
    else if (sound && !has_returned)
        report_rule(log, rule->desc, "it cannot be tried: its pattern traps on every value tried");
}

stil_module *stil_check_rewrites(const stil_il *il, size_t trials, uint64_t seed)
{
    stil_module *log = stil_new_module(il, NULL);
    c_reader *reader = log ? new_c_reader(&log->heap, log->il) : NULL;
    for (size_t i = 0; reader && i < log->il->num_rewrites; i++) {
        const rewrite *rule = parse_rewrite(log, il->rewrites[i]);
        if (rule && !rule->has_bodies)
            check_rule(log, rule, trials, &(sampler){log->il, hash_mix(seed, i), .reader = reader});
    }
    free_c_reader(reader);
    return log;
}
