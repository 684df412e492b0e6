/* parse.c - turns a query into a loop over the rows, by calling the builder as it reads.
 *
 *     query     = ("count" | "sum" expression) ["where" expression]
 *     expression: or, and, not, < <= > >= = !=, + -, * /, on numbers and columns
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "query.h"

enum { DEEPEST = 200 };

typedef struct {
    const table *table;
    stil_module *module;
    const stil_source *source;
    const char *text, *at;
    base_builder b;
    base_var row, starts[NUM_COLUMNS];
    int depth;
} parser;

/* Those of a higher level bind more tightly. */
static const struct {
    const char *mark;
    int level;
    base_var (*apply)(base_builder, base_var, base_var);
} operators[] = {
    {"or", 1, base_op_or_bool}, {"and", 2, base_op_and_bool}, {"<=", 3, base_op_le_f64},
    {">=", 3, base_op_ge_f64},  {"!=", 3, base_op_ne_f64},    {"<", 3, base_op_lt_f64},
    {">", 3, base_op_gt_f64},   {"=", 3, base_op_eq_f64},     {"+", 4, base_op_add_f64},
    {"-", 4, base_op_sub_f64},  {"*", 5, base_op_mul_f64},    {"/", 5, base_op_div_f64}};

enum { NUM_OPERATORS = sizeof operators / sizeof *operators, COMPARISON = 3, TIGHTEST = 6 };

static stil_pos here(parser *p)
{
    p->at += strspn(p->at, " \t\r\n");
    return (stil_pos){p->source, 1, (uint32_t)(p->at - p->text) + 1};
}

static void require(parser *p, bool holds, stil_pos where, const char *complaint)
{
    if (!holds && stil_ok(p->module))
        stil_error(p->module, where, "%s", complaint);
}

static bool accept(parser *p, const char *word)
{
    here(p);
    const size_t length = strlen(word);
    if (strncmp(p->at, word, length) != 0 ||
        (isalpha(*word) && isalnum((unsigned char)p->at[length])))
        return false;
    p->at += length;
    return true;
}

/* ---- Expressions ---- */

static base_var load_cell(const parser *p, size_t index)
{
    const base_builder b = p->b;
    const stil_type *type = p->table->columns[index].type;
    const base_var offset = base_op_mul_i64(b, p->row, base_i64(b, (int64_t)stil_type_size(type)));
    const base_var at = base_op_add_ptr(b, p->starts[index], offset);
    return type == STIL_F64 ? base_op_load_f64(b, at)
                            : base_op_i32_to_f64(b, base_op_load_i32(b, at));
}

static base_var check_type(parser *p, base_var value, const stil_type *type, stil_pos where)
{
    require(p, base_type_of(value) == type, where,
            type == STIL_BOOL ? "expected a condition" : "expected a number");
    return stil_ok(p->module) ? value : (base_var){NULL};
}

/* NOLINTBEGIN(misc-no-recursion): at most DEEPEST */

static base_var expression(parser *p, int level);

static base_var typed(parser *p, int level, const stil_type *type)
{
    const stil_pos start = here(p);
    return check_type(p, expression(p, level), type, start);
}

static base_var operand(parser *p)
{
    for (size_t i = 0; i < NUM_COLUMNS; i++)
        if (accept(p, p->table->columns[i].name))
            return load_cell(p, i);
    if (accept(p, "not"))
        return base_op_not_bool(p->b, typed(p, COMPARISON, STIL_BOOL));
    if (accept(p, "-"))
        return base_op_neg_f64(p->b, typed(p, TIGHTEST, STIL_F64));
    if (accept(p, "(")) {
        const base_var inner = expression(p, 1);
        const bool is_closed = accept(p, ")");
        require(p, is_closed, here(p), "expected ')'");
        return inner;
    }
    char *end;
    const double number = strtod(p->at, &end);
    require(p, end != p->at && !isalpha((unsigned char)*p->at), here(p),
            "expected a number or a column");
    p->at = end;
    return base_f64(p->b, number);
}

static base_var expression(parser *p, int level)
{
    const stil_pos start = here(p);
    require(p, ++p->depth < DEEPEST, start, "this is nested too deeply");
    base_var left = stil_ok(p->module) ? operand(p) : (base_var){NULL};
    for (size_t i = 0; i < NUM_OPERATORS && stil_ok(p->module);) {
        if (operators[i].level < level || !accept(p, operators[i].mark)) {
            i++;
            continue;
        }
        const stil_type *type = operators[i].level < COMPARISON ? STIL_BOOL : STIL_F64;
        left = check_type(p, left, type, start);
        left = operators[i].apply(p->b, left, typed(p, operators[i].level + 1, type));
        i = 0;
    }
    p->depth--;
    return left;
}

/* NOLINTEND(misc-no-recursion) */

/* ---- The scan ---- */

/* What a row adds.  It takes no branch, which a processor would often guess wrongly. */
static base_var share_of_row(parser *p)
{
    const bool counts = accept(p, "count");
    const stil_pos start = here(p);
    require(p, counts || accept(p, "sum"), start, "expected 'count' or 'sum'");
    base_var share = counts ? base_f64(p->b, 1) : typed(p, 1, STIL_F64);
    if (accept(p, "where"))
        share = base_op_select(p->b, typed(p, 1, STIL_BOOL), share, base_f64(p->b, 0));
    const stil_pos end = here(p);
    require(p, !*p->at, end, "expected the end of the query");
    return share;
}

static base_var field_at(base_builder b, base_var object, size_t offset)
{
    return base_op_add_ptr(b, object, base_i64(b, (int64_t)offset));
}

stil_module *parse_query(const table *t, const char *text)
{
    stil_module *module = stil_new_module(base_il(), NULL);
    const stil_type *types[] = {STIL_PTR, STIL_F64};
    const base_func scan =
        base_new_func(module, "scan", stil_func_type(module, types, 1, types + 1, 1));
    const base_builder b = base_build(scan, 0);
    parser p = {t,    module, stil_new_source(module, "query", text, strlen(text)),
                text, text,   .b = b};

    const base_var given = base_param(scan, 0);
    for (size_t i = 0; i < NUM_COLUMNS; i++)
        p.starts[i] = base_op_load_ptr(
            b, field_at(b, given, offsetof(table, columns[0].values) + i * sizeof(column)));
    const base_var num_rows = base_op_load_i64(b, field_at(b, given, offsetof(table, num_rows)));
    const base_local row = base_declare(b, "row", base_i64(b, 0)),
                     total = base_declare(b, "total", base_f64(b, 0));
    /* A query does not say in which order its rows are summed, so each lane may keep a sum. */
    stil_annotate(scan.raw, "reassociate", "");
    base_while(b);
    base_do(b, base_op_lt_i64(b, p.row = base_get(b, row), num_rows));
    const base_var share = share_of_row(&p);
    base_set(b, total, base_op_add_f64(b, base_get(b, total), share));
    base_set(b, row, base_op_add_i64(b, p.row, base_i64(b, 1)));
    base_end(b);
    base_return(b, base_get(b, total));
    base_finish(b);
    return module;
}
