/* expressions.c - the grammar of C's expressions. */
#include "passes/meanings/reader.h"

/* NOLINTBEGIN(misc-no-recursion): go_deeper stops it */

static c_expr *read_unary(c_reader *r);

static c_expr *use_variable(c_reader *r, c_variable *variable)
{
    return new_expr(r, (c_expr){EXPR_VARIABLE, variable->type, .variable = variable});
}

static _Noreturn void decline_name(c_reader *r, span name)
{
    const c_name *known = find_c_name(r, name, false);
    if (known && known->why_not)
        decline(r, "`%.*s` cannot be read: %s", SPAN_ARGS(name), known->why_not);
    if (known && known->function)
        decline(r, "it uses the function `%.*s` as a value", SPAN_ARGS(name));
    decline(r, "no prelude defines `%.*s`; it may be a macro, or come from a library",
            SPAN_ARGS(name));
}

/* ---- Operands ---- */

static c_expr *read_call(c_reader *r, span name)
{
    enum { MOST_ARGS = 64 };
    c_expr *given[MOST_ARGS];
    uint32_t count = 0;
    for (expect(r, "("); !passes(r, ")"); count++) {
        if (count == MOST_ARGS)
            decline(r, "a call has more than %d arguments", MOST_ARGS);
        if (count)
            expect(r, ",");
        given[count] = value_of(r, read_argument(r));
    }
    const c_name *known = find_c_name(r, name, false);
    if (known && known->variable)
        decline(r, "it calls through the pointer `%.*s`", SPAN_ARGS(name));
    if (count == 1 && library_constant_type(name))
        return convert(r, given[0], library_constant_type(name));
    c_function *callee = known && known->function && known->function->params
                             ? known->function
                             : library_function(r, name, count ? given[0]->type : &c_void);
    if (!callee && !(callee = known ? known->function : NULL))
        decline_name(r, name);
    if (callee->type->flaw || count != callee->type->count)
        decline(r, "`%.*s` does not have a parameter for each argument", SPAN_ARGS(name));
    c_expr **args = allot(r, count * sizeof *args);
    const c_member *param = callee->type->members;
    for (uint32_t i = 0; i < count; i++, param = param->next)
        args[i] = convert(r, given[i], param->type);
    r->at.calls = ALLOT(r, c_call, callee, r->at.calls);
    return value_of(
        r, new_expr(r, (c_expr){EXPR_CALL, callee->type->inner, .callee = callee, .args = args}));
}

static c_expr *read_member(c_reader *r, c_expr *whole)
{
    const span name = advance(r).text;
    for (;;) {
        const c_member *member = find_member(whole->type, name);
        if (!member)
            decline(r, "there is no member `%.*s`; it may be a macro", SPAN_ARGS(name));
        whole = select_part(r, whole, *member);
        if (member->name.length)
            return whole;
    }
}

static c_expr *read_offset(c_reader *r)
{
    expect(r, "(");
    const c_type *type = read_type_name(r);
    c_expr *part = follow_pointer(r, whole_constant(r, pointer_to(r, type), 0));
    expect(r, ",");
    do
        part = read_member(r, part);
    while (passes(r, "."));
    expect(r, ")");
    uint64_t offset = 0;
    for (; part->kind == EXPR_PART; part = part->a)
        offset += part->offset;
    return whole_constant(r, C_SIZE, offset);
}

static c_expr *read_primary(c_reader *r)
{
    if (r->at.next.kind == TOKEN_NUMBER || r->at.next.kind == TOKEN_QUOTED)
        return read_c_literal(r);
    if (passes(r, "offsetof"))
        return read_offset(r);
    if (r->at.next.kind != TOKEN_WORD) {
        expect(r, "(");
        c_expr *inner = read_expression(r);
        expect(r, ")");
        return inner;
    }
    const span name = advance(r).text;
    if (sees(r, "("))
        return read_call(r, name);
    const c_name *known = find_c_name(r, name, false);
    c_expr *e = !known            ? library_constant(r, name)
                : known->variable ? use_variable(r, known->variable)
                                  : known->constant;
    if (!e)
        decline_name(r, name);
    return e;
}

static c_expr *read_element(c_reader *r, c_expr *array)
{
    c_expr *index = value_of(r, read_expression(r));
    expect(r, "]");
    const c_type *element = array->type->inner;
    /* Then the array need not lie in memory. */
    if (array->type->kind == C_ARRAY && index->kind == EXPR_CONSTANT && is_integral(index->type) &&
        index->bits < array->type->count)
        return select_part(
            r, array,
            (c_member){.type = element,
                       .offset = (uint32_t)index->bits * element->size,
                       .first_scalar = (uint32_t)index->bits * element->num_scalars});
    return follow_pointer(r, apply_binary(r, C_ADD, array, index));
}

/* place = place OP value, where the place is found only once. */
static c_expr *update(c_reader *r, c_expr *place, c_operator op, c_expr *value)
{
    c_variable *old = ALLOT(r, c_variable, .type = place->type);
    return assign_to(r, place, apply_binary(r, op, use_variable(r, old), value), old);
}

static bool sees_step(const c_reader *r)
{
    return sees(r, "++") || sees(r, "--");
}

static c_expr *take_step(c_reader *r, c_expr *place, token mark)
{
    return update(r, place, *mark.text.at == '+' ? C_ADD : C_SUB, whole_constant(r, C_INT, 1));
}

static c_expr *read_postfixes(c_reader *r, c_expr *e)
{
    for (;;) {
        if (passes(r, "[")) {
            e = read_element(r, e);
        } else if (passes(r, ".")) {
            e = read_member(r, e);
        } else if (passes(r, "->")) {
            e = read_member(r, follow_pointer(r, e));
        } else if (sees_step(r)) {
            e = take_step(r, e, advance(r));
            e->gives_old = true;
        } else if (sees(r, "(")) {
            decline(r, "it calls through a pointer");
        } else {
            return e;
        }
    }
}

/* ---- Prefixes ---- */

/* A type in parentheses, if one is next. */
static const c_type *read_enclosed_type(c_reader *r)
{
    if (!sees(r, "(") || !begins_type(r, peek_past_next(r)))
        return NULL;
    advance(r);
    const c_type *type = read_type_name(r);
    expect(r, ")");
    return type;
}

static c_expr *read_compound_literal(c_reader *r, const c_type *type)
{
    return read_postfixes(r, read_initializer(r, ALLOT(r, c_variable, .type = type)));
}

static c_expr *read_measure(c_reader *r, bool is_size)
{
    c_call *const calls = r->at.calls; /* those in the operand are not made */
    const c_type *type = read_enclosed_type(r);
    if (!type || sees(r, "{"))
        type = (type ? read_compound_literal(r, type) : read_unary(r))->type;
    r->at.calls = calls;
    if (type->is_opaque || !type->size)
        decline(r, "it measures a type whose layout is not known");
    return whole_constant(r, C_SIZE, is_size ? type->size : type->alignment);
}

static c_expr *apply_sign(c_reader *r, char mark, c_expr *a)
{
    if (mark == '!')
        return convert(r, apply_unary(r, C_INVERT, convert(r, a, &c_bool)), C_INT);
    if (!(mark == '~' ? is_integral : is_arithmetic)(a->type))
        decline(r, "`%c` does not take its operand", mark);
    a = convert(r, a, promoted(a->type));
    return mark == '+' ? a : apply_unary(r, mark == '-' ? C_NEGATE : C_INVERT, a);
}

static c_expr *read_prefixed(c_reader *r)
{
    if (sees_step(r)) {
        const token mark = advance(r);
        return take_step(r, read_unary(r), mark);
    }
    if (is_mark(r->at.next, "+-~!")) {
        const char mark = *advance(r).text.at;
        return apply_sign(r, mark, read_unary(r));
    }
    if (passes(r, "&"))
        return take_address(r, read_unary(r));
    if (passes(r, "*"))
        return follow_pointer(r, read_unary(r));
    if (passes(r, "sizeof"))
        return read_measure(r, true);
    if (passes(r, "_Alignof") || passes(r, "alignof"))
        return read_measure(r, false);
    const c_type *type = read_enclosed_type(r);
    if (!type)
        return read_postfixes(r, read_primary(r));
    return sees(r, "{") ? read_compound_literal(r, type) : convert(r, read_unary(r), type);
}

static c_expr *read_unary(c_reader *r)
{
    go_deeper(r);
    c_expr *e = read_prefixed(r);
    come_back(r);
    return e;
}

/* ---- Infixes ---- */

enum { EITHER = 1, BOTH }; /* how tightly || and && bind */

static const struct infix {
    char mark[3];
    unsigned tightness;
    c_operator op;
} infixes[] = {{"||", EITHER, C_OR}, {"&&", BOTH, C_AND}, {"|", 3, C_OR},  {"^", 4, C_XOR},
               {"&", 5, C_AND},      {"==", 6, C_EQ},     {"!=", 6, C_NE}, {"<", 7, C_LT},
               {"<=", 7, C_LE},      {">", 7, C_GT},      {">=", 7, C_GE}, {"<<", 8, C_SHL},
               {">>", 8, C_SHR},     {"+", 9, C_ADD},     {"-", 9, C_SUB}, {"*", 10, C_MUL},
               {"/", 10, C_DIV},     {"%", 10, C_REM}};

static const struct infix *find_infix(span mark)
{
    for (size_t i = 0; mark.length && i < COUNT_OF(infixes); i++)
        if (*mark.at == *infixes[i].mark && span_is(mark, infixes[i].mark))
            return &infixes[i];
    return NULL;
}

static c_expr *read_infixes(c_reader *r, unsigned loosest)
{
    c_expr *a = read_unary(r);
    for (const struct infix *in; (in = find_infix(r->at.next.text)) && in->tightness >= loosest;) {
        advance(r);
        go_deeper(r);
        c_expr *b = read_infixes(r, in->tightness + 1);
        come_back(r);
        if (in->tightness == EITHER)
            a = choose_between(r, a, whole_constant(r, &c_bool, 1), convert(r, b, &c_bool));
        else if (in->tightness == BOTH)
            a = choose_between(r, a, convert(r, b, &c_bool), whole_constant(r, &c_bool, 0));
        else
            a = apply_binary(r, in->op, a, b);
    }
    return a;
}

static c_expr *read_conditional(c_reader *r)
{
    c_expr *e = read_infixes(r, EITHER);
    if (!passes(r, "?"))
        return e;
    go_deeper(r);
    c_expr *then = read_expression(r);
    expect(r, ":");
    e = choose_between(r, e, then, read_conditional(r));
    come_back(r);
    return e;
}

c_expr *read_argument(c_reader *r)
{
    c_expr *place = read_conditional(r);
    const span mark = r->at.next.text;
    if (r->at.next.kind != TOKEN_MARK || mark.at[mark.length - 1] != '=')
        return place;
    advance(r);
    go_deeper(r);
    c_expr *value = read_argument(r);
    come_back(r);
    const struct infix *in = find_infix((span){mark.at, mark.length - 1});
    return in ? update(r, place, in->op, value) : assign_to(r, place, value, NULL);
}

c_expr *read_expression(c_reader *r)
{
    c_expr *e = read_argument(r);
    while (passes(r, ",")) {
        c_expr *first = value_of(r, e), *last = value_of(r, read_argument(r));
        e = new_expr(r, (c_expr){EXPR_COMMA, last->type, .a = first, .b = last});
    }
    return e;
}

uint64_t read_whole_constant(c_reader *r, const c_type *type)
{
    const c_expr *e = convert(r, read_conditional(r), type);
    if (e->kind != EXPR_CONSTANT)
        decline(r, "a length or a label is not a constant");
    return e->bits;
}

/* NOLINTEND(misc-no-recursion) */
