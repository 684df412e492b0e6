/* check_lowerings.c - looks for values on which an operator's lowering differs from its meaning.
 *
 * An *instance* chooses the operator's types and attributes, and has a function for each *trial*,
 * which applies the operator to values of its own.  The module is run in three forms:
 *
 *  1. with the operator's C read so that it traps where C is undefined.  Such trials are dropped,
 *     since the compiled meaning could give anything for them, or crash;
 *  2. as it is, which gives the expected results;
 *  3. lowered.  Those results have been added as literals, so they are split as the operator's are.
 */
#include <stdio.h>

#include <stil/builder.h>
#include <stil/run.h>

#include "il/module/diagnostic.h"
#include "il/syntax/keywords.h"
#include "il/types/descriptors.h"
#include "il/types/value.h"
#include "passes/lower/lower.h"
#include "passes/meanings/tokens.h"
#include "run/rules/check_derivatives.h"
#include "run/rules/outcomes.h"
#include "run/rules/samples.h"

enum { TRIALS_AT_ONCE = 128, MOST_ATTEMPTS = 200, MOST_STEPS = 100000, MEMORY_SIZE = 512 };

typedef struct {
    stil_value operands[STIL_FIELDS_MAX], expected[STIL_FIELDS_MAX];
    stil_trap_code trap;
    bool is_dropped;
    unsigned char memory[MEMORY_SIZE]; /* as the meaning has left it */
} trial;

typedef struct {
    stil_module *log;
    sampler sampler;
    int opcode;
    const stil_op_desc *op;
    size_t next_edges; /* the mix of edge values that the next trial gets */

    stil_module *m;
    const stil_type *scalar, *operands[STIL_FIELDS_MAX], *results[STIL_FIELDS_MAX];
    stil_attr attrs[STIL_FIELDS_MAX];
    trial trials[TRIALS_AT_ONCE];
    _Alignas(16) unsigned char memory[MEMORY_SIZE], fresh_memory[MEMORY_SIZE];
} checker;

typedef struct {
    char text[32];
} symbol_name;

static symbol_name name_for(const char *stem, unsigned number, unsigned part)
{
    symbol_name name;
    snprintf(name.text, sizeof name.text, "%s.%u.%u", stem, number, part);
    return name;
}

/* ---- Making an instance ---- */

static stil_builder *begin(const checker *c, symbol_name name, size_t num_results)
{
    stil_func *f =
        stil_new_func(c->m, name.text, stil_func_type(c->m, NULL, 0, c->results, num_results));
    stil_set_linkage(f, STIL_EXPORTED);
    return stil_build(f, 0);
}

/* Mostly the operands are globals, but an expander may treat a literal in a way of its own. */
static const stil_assign *apply(checker *c, stil_builder *b, unsigned number)
{
    stil_var *operands[STIL_FIELDS_MAX];
    for (unsigned i = 0; i < c->op->num_operands; i++) {
        const stil_value *value = &c->trials[number].operands[i];
        operands[i] =
            draw(&c->sampler, 4)
                ? stil_get_global(b, stil_new_global(c->m, name_for("operand", number, i).text,
                                                     c->operands[i], value))
                : stil_literal(stil_builder_func(b), c->operands[i], *value);
    }
    const stil_rhs rhs = {STIL_RHS_OP, c->opcode,           c->attrs,
                          operands,    c->op->num_operands, .result_types = c->results};
    return stil_emit_rhs(b, &rhs, NULL, 0);
}

static void choose_operands(checker *c, trial *t)
{
    size_t edges = c->next_edges++;
    const bool is_at_edges = edges < (c->op->num_operands > 1 ? NUM_EDGES * NUM_EDGES : NUM_EDGES);
    *t = (trial){.is_dropped = false};
    for (unsigned i = 0; i < c->op->num_operands; i++, edges /= NUM_EDGES) {
        void *bytes = pool_alloc(&c->m->bytes, c->operands[i]->size);
        if (!bytes)
            return;
        sample_value(&c->sampler, c->operands[i],
                     is_at_edges && i < 2 ? edges % NUM_EDGES : ANY_VALUE, bytes);
        t->operands[i] = value_at(c->operands[i], bytes);
    }
}

/* Values of such a type lie behind pointers, which differ between a meaning and a lowering. */
static bool has_prepared_type(const stil_type *const *types, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (types[i] && types[i]->desc &&
            stil_find_clause(types[i]->desc->clauses, STIL_CLAUSE_PREPARE))
            return true;
    return false;
}

/* False if the guess does not type-check, or cannot be compared. */
static bool choose_types(checker *c)
{
    const stil_op_desc *op = c->op;
    stil_var *operands[STIL_FIELDS_MAX];
    c->scalar = stil_scalar_type(STIL_TYPE_BOOL + draw(&c->sampler, 5));
    for (unsigned i = 0; i < op->num_attrs; i++)
        if (!sample_attr(c->m, &c->sampler, op->attrs[i].kind, c->scalar, &c->attrs[i]))
            return false;
    for (unsigned i = 0; i < op->num_operands; i++) {
        const stil_type_kind kind = op->operands[i].kind;
        c->operands[i] =
            i && kind == op->operands[i - 1].kind && draw(&c->sampler, 4)
                ? c->operands[i - 1]
                : sample_type(c->m, &c->sampler, kind == STIL_TYPE_MANY ? STIL_TYPE_ANY : kind,
                              c->scalar);
        if (!c->operands[i])
            return false;
    }
    stil_func *f =
        stil_new_func(c->m, "shape", stil_func_type(c->m, c->operands, op->num_operands, NULL, 0));
    stil_builder *b = stil_build(f, 0);
    for (unsigned i = 0; i < op->num_operands; i++)
        operands[i] = stil_param(f, i);
    for (unsigned i = 0; i < op->num_results; i++)
        c->results[i] = op->results[i].kind == STIL_TYPE_ANY ? c->scalar : NULL;
    const stil_assign *a = stil_emit(b, c->opcode, c->attrs, operands, op->num_operands);
    for (unsigned i = 0; i < op->num_results; i++)
        c->results[i] = stil_type_of(stil_result(a, i));
    return stil_finish(b) && !has_prepared_type(c->operands, op->num_operands) &&
           !has_prepared_type(c->results, op->num_results);
}

static stil_module *lower_fully(const checker *c)
{
    return lower_to_base(c->m, base_il(), (translation_goal){.lacks_structs = true});
}

/* False if nothing lowers the operator. */
static bool name_numbers_of_lowering(checker *c)
{
    stil_module *lowered = lower_fully(c);
    const bool can_lower = stil_ok(lowered);
    for (stil_func *f = can_lower ? stil_first_func(lowered) : NULL; f; f = stil_next_func(f))
        name_literals_of(&c->sampler, f);
    stil_module_release(lowered);
    return can_lower;
}

static void add_trials(checker *c)
{
    stil_var *results[STIL_FIELDS_MAX];
    for (unsigned number = 0; number < TRIALS_AT_ONCE && stil_ok(c->m); number++) {
        choose_operands(c, &c->trials[number]);
        stil_builder *b = begin(c, name_for("trial", number, 0), c->op->num_results);
        const stil_assign *a = apply(c, b, number);
        for (unsigned i = 0; i < c->op->num_results; i++)
            results[i] = stil_result(a, i);
        stil_return_values(b, results, c->op->num_results);
        stil_finish(b);
    }
}

static void add_expectation(const checker *c, unsigned number)
{
    stil_var *results[STIL_FIELDS_MAX];
    stil_builder *b = begin(c, name_for("expected", number, 0), c->op->num_results);
    for (unsigned i = 0; i < c->op->num_results; i++)
        results[i] =
            stil_literal(stil_builder_func(b), c->results[i], c->trials[number].expected[i]);
    stil_return_values(b, results, c->op->num_results);
    stil_finish(b);
}

/* ---- Running it ---- */

typedef struct {
    stil_module *m;
    stil_program *program;
    stil_context *context;
} runner;

static runner start_running(checker *c, stil_module *m)
{
    runner r = {m, .program = stil_ok(m) ? stil_new_program(m) : NULL};
    r.context = stil_new_context(
        r.program, &(stil_context_options){.max_steps = MOST_STEPS, .max_stack_bytes = 1 << 20});
    stil_allow_memory(r.context, c->memory, MEMORY_SIZE, true);
    return r;
}

static void stop_running(const checker *c, runner r)
{
    stil_context_release(r.context);
    stil_program_release(r.program);
    if (r.m != c->m)
        stil_module_release(r.m);
}

/* Returns the trap, or else the results, which last as long as the module. */
static stil_trap_code run(checker *c, runner r, symbol_name name, stil_value **results,
                          stil_types *types)
{
    const stil_func *f = stil_find_func(r.m, name.text);
    *types = stil_type_results(stil_type_of(f));
    *results = pool_alloc(&r.m->bytes, types->count * sizeof **results);
    memcpy(c->memory, c->fresh_memory, MEMORY_SIZE);
    if (!*results || stil_run(r.context, f, NULL, 0, *results) == STIL_TRAPPED)
        return *results ? stil_last_trap(r.context)->code : STIL_TRAP_OUT_OF_MEMORY;
    for (size_t i = 0; i < types->count; i++)
        if (is_boxed(types->items[i]) &&
            !((*results)[i].bytes = module_copy(r.m, (*results)[i].bytes, types->items[i]->size)))
            return STIL_TRAP_OUT_OF_MEMORY;
    return STIL_NO_TRAP;
}

/* Where the C cannot be read, a lowering that fails shows where not to trust the meaning. */
static bool drop_undefined_trials(checker *c)
{
    const translation_goal goal = {.lacks_structs = true, .checks_meanings = true};
    stil_module *read = translate_for(c->m, base_il(), NULL, goal);
    const bool is_read = stil_ok(read);
    if (!is_read)
        stil_module_release(read);
    const runner r = start_running(c, is_read ? read : lower_fully(c));
    for (unsigned number = 0; r.context && number < TRIALS_AT_ONCE; number++) {
        stil_value *results;
        stil_types types;
        const stil_trap_code trap = run(c, r, name_for("trial", number, 0), &results, &types);
        c->trials[number].is_dropped =
            is_read ? trap && trap != STIL_TRAP_UNCAUGHT
                    : trap == STIL_TRAP_STEP_LIMIT || trap == STIL_TRAP_STACK_OVERFLOW ||
                          trap == STIL_TRAP_BAD_CALL ||
                          (trap && has_c_text(c->op) &&
                           !stil_find_clause(c->op->clauses, STIL_CLAUSE_TRAP_IF));
    }
    stop_running(c, r);
    /* Only C that has been read is known to touch nothing but the memory that it is given. */
    return r.context && (is_read || !(stil_op_traits(c->op) & (STIL_READS | STIL_WRITES)));
}

static void run_meaning(checker *c)
{
    const runner r = start_running(c, c->m);
    for (unsigned number = 0; number < TRIALS_AT_ONCE; number++) {
        trial *t = &c->trials[number];
        stil_value *results;
        stil_types types;
        if (t->is_dropped || (t->is_dropped = !r.context))
            continue;
        t->trap = run(c, r, name_for("trial", number, 0), &results, &types);
        t->is_dropped = t->trap == STIL_TRAP_BAD_ACCESS || t->trap == STIL_TRAP_NO_MEANING;
        memcpy(t->memory, c->memory, MEMORY_SIZE);
        if (!t->trap) {
            memcpy(t->expected, results, types.count * sizeof *results);
            add_expectation(c, number);
        }
    }
    stop_running(c, r);
}

/* ---- Reporting ---- */

enum { LIST_SIZE = 600 };

static void add_to_list(char *list, const char *name, outcome value)
{
    const size_t used = strlen(list);
    snprintf(list + used, LIST_SIZE - used, "%s%s%s%s", used ? ", " : "", name ? name : "",
             name ? " = " : "", spell_outcome(value).text);
}

static void spell_results(char *list, stil_trap_code trap, stil_types types,
                          const stil_value *values)
{
    for (size_t i = 0; i < (trap ? 1 : types.count); i++)
        add_to_list(list, NULL,
                    trap ? (outcome){.trap = trap} : (outcome){0, values[i], types.items[i]});
    if (!*list)
        snprintf(list, LIST_SIZE, "no trap");
}

static blame blame_op(stil_module *log, const stil_op_desc *op)
{
    return (blame){log,
                   .position.source = op->table ? stil_new_source(log, op->table, NULL, 0) : NULL};
}

static void report_difference(const checker *c, const trial *t, const char *difference)
{
    char given[LIST_SIZE] = "";
    for (unsigned i = 0; i < c->op->num_attrs; i++)
        if (c->op->attrs[i].kind <= STIL_ATTR_BOOL) {
            const stil_type *type = scalar_attr_type(c->op->attrs[i].kind);
            add_to_list(given, c->op->attrs[i].name,
                        (outcome){0, value_at(type, &c->attrs[i]), type});
        }
    for (unsigned i = 0; i < c->op->num_operands; i++)
        add_to_list(given, c->op->operands[i].name, (outcome){0, t->operands[i], c->operands[i]});
    report(blame_op(c->log, c->op), "the lowering of %s is wrong%s%s: %s", c->op->name,
           *given ? " with " : "", given, difference);
}

/* A float that has been stored may be another NaN. */
static bool same_memory(const unsigned char *a, const unsigned char *b)
{
    for (size_t at = 0; at < MEMORY_SIZE; at += 8)
        if (!same_value(STIL_F64, a + at, b + at) &&
            !(same_value(STIL_F32, a + at, b + at) && same_value(STIL_F32, a + at + 4, b + at + 4)))
            return false;
    return true;
}

static bool compare_trial(checker *c, runner r, unsigned number)
{
    const trial *t = &c->trials[number];
    stil_value *expected = NULL, *found = NULL;
    stil_types types;
    if (!t->trap && run(c, r, name_for("expected", number, 0), &expected, &types))
        return true;
    const stil_trap_code trap = run(c, r, name_for("trial", number, 0), &found, &types);
    bool is_same = trap == t->trap;
    for (size_t i = 0; is_same && !trap && i < types.count; i++)
        is_same = same_value(types.items[i], value_bytes(types.items[i], &expected[i]),
                             value_bytes(types.items[i], &found[i]));
    if (is_same && (trap || same_memory(t->memory, c->memory)))
        return true;
    char meaning[LIST_SIZE] = "", lowering[LIST_SIZE] = "", words[3 * LIST_SIZE];
    spell_results(meaning, t->trap, types, expected);
    spell_results(lowering, trap, types, found);
    snprintf(words, sizeof words, "the meaning gives %s, and the lowering gives %s", meaning,
             lowering);
    report_difference(c, t, is_same ? "the two leave different bytes in memory" : words);
    return false;
}

/* Returns how many trials agreed, or SIZE_MAX if one did not. */
static size_t compare_instance(checker *c)
{
    size_t agreed = 0;
    add_trials(c);
    if (!stil_ok(c->m) || !drop_undefined_trials(c))
        return 0;
    run_meaning(c);
    const runner r = start_running(c, lower_fully(c));
    for (unsigned number = 0; r.context && number < TRIALS_AT_ONCE && agreed != SIZE_MAX; number++)
        if (!c->trials[number].is_dropped)
            agreed = compare_trial(c, r, number) ? agreed + 1 : SIZE_MAX;
    stop_running(c, r);
    return agreed;
}

static bool check_op(checker *c, size_t trials)
{
    size_t rounds = (trials + NUM_EDGES * NUM_EDGES) / TRIALS_AT_ONCE + 1, agreed = 0;
    c->next_edges = c->sampler.num_named = 0;
    name_numbers_of(&c->sampler, c->op->clauses);
    for (unsigned failures = 0; rounds > 0 && failures < MOST_ATTEMPTS && agreed != SIZE_MAX;) {
        c->m = stil_new_module(c->log->il, NULL);
        if (c->m && choose_types(c) && name_numbers_of_lowering(c)) {
            const size_t more = compare_instance(c);
            agreed = more == SIZE_MAX ? more : agreed + more;
            rounds--;
        } else {
            failures += stil_ok(c->m) ? MOST_ATTEMPTS / 10 : 1;
        }
        stil_module_release(c->m);
    }
    return agreed;
}

static bool is_of_base(const stil_op_desc *op)
{
    return stock_il_of(op->clauses) && strcmp(stock_il_of(op->clauses), "base") == 0;
}

stil_module *stil_check_lowerings(const stil_il *il, size_t trials, uint64_t seed, size_t *compared)
{
    stil_module *log = stil_new_module(il, NULL);
    checker *c = stil_ok(log) ? heap_zeroed(&log->heap, 1, sizeof *c) : NULL;
    size_t count = 0;
    if (c) {
        c->log = log;
        c->sampler = (sampler){il, seed, new_c_reader(&log->heap, il),
                               .pointer = (uintptr_t)c->memory + MEMORY_SIZE / 4};
        /* Small numbers, which may serve as indexes and lengths, and then any bytes. */
        for (size_t i = 0; i < MEMORY_SIZE; i++)
            c->fresh_memory[i] = (unsigned char)(i > MEMORY_SIZE / 4 + 16 ? draw(&c->sampler, 256)
                                                 : i % 8                  ? 0
                                                                          : draw(&c->sampler, 8));
    }
    for (size_t i = 0; c && i < il->num_ops; i++) {
        c->opcode = (int)i;
        c->op = il->ops[i];
        const stil_traits traits = stil_op_traits(c->op);
        if (!is_of_base(c->op) && c->op->evaluate && !(traits & STIL_PINNED) &&
            !log->ops[i].num_bodies &&
            (has_c_text(c->op) || !(traits & (STIL_READS | STIL_WRITES))))
            count += check_op(c, trials);
        if (stil_find_clause(c->op->clauses, STIL_CLAUSE_DERIVATIVE))
            check_derivative(log, &c->sampler, c->opcode, blame_op(log, c->op), trials);
    }
    if (c) {
        free_c_reader(c->sampler.reader);
        heap_free(&log->heap, c);
    }
    if (compared)
        *compared = count;
    return log;
}

stil_module *stil_check_meanings(const stil_il *il)
{
    stil_module *log = stil_new_module(il, NULL);
    c_reader *reader = stil_ok(log) ? new_c_reader(&log->heap, il) : NULL;
    for (size_t i = 0; reader && i < il->num_ops; i++) {
        const stil_op_desc *op = il->ops[i];
        if (stock_il_of(op->clauses) || !has_c_text(op) ||
            stil_find_clause(op->clauses, STIL_CLAUSE_LOWER))
            continue;
        stil_type_kind kinds[2 * STIL_FIELDS_MAX];
        for (unsigned k = 0; k < op->num_operands + op->num_results; k++) {
            kinds[k] =
                (k < op->num_operands ? op->operands[k] : op->results[k - op->num_operands]).kind;
            kinds[k] = kinds[k] == STIL_TYPE_ANY ? STIL_TYPE_I64 : kinds[k];
        }
        const c_meaning *meaning = read_meaning(reader, op, kinds);
        if (meaning && meaning->why_not)
            report(blame_op(log, op), "The C of `%s` is not read, since %s", op->name,
                   meaning->why_not);
    }
    free_c_reader(reader);
    return log;
}
