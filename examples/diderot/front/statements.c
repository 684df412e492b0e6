/* statements.c - translates statements. */
#include "compiler.h"

/* NOLINTBEGIN(misc-no-recursion): the parser limits the depth */

/* ---- Printing ---- */

static void print_mark(compiler *c, const char *text)
{
    CALL(c->b, "print_text", string_value(c, text).var);
}

static void print_value(compiler *c, value v);

static void print_sequence(compiler *c, value v)
{
    print_mark(c, "{");
    if (v.type.item) {
        const iteration plan = iteration_over(c, v);
        stil_local *separator = stil_declare(c->b, "separator", string_value(c, "").var);
        value item = begin_iteration(c, &plan);
        item.position = v.position;
        CALL(c->b, "print_text", stil_get(c->b, separator));
        stil_set(c->b, separator, string_value(c, ",").var);
        print_value(c, item);
        end_iteration(c);
    }
    print_mark(c, "}");
}

static void print_tensor(compiler *c, shape s, stil_var **components)
{
    if (!s.rank) {
        CALL(c->b, "print_real", components[0]);
        return;
    }
    const shape inner = part_of_shape(s, 1, s.rank);
    for (int i = 0; i < s.sizes[0]; i++) {
        print_mark(c, i ? "," : "[");
        print_tensor(c, inner, components + i * count_components(inner));
    }
    print_mark(c, "]");
}

static void print_value(compiler *c, value v)
{
    if (v.type.kind == BOOL) {
        stil_var *yes = string_value(c, "true").var;
        CALL(c->b, "print_text", APPLY(c->b, "select", v.var, yes, string_value(c, "false").var));
    } else if (v.type.kind == INT || v.type.kind == STRING) {
        CALL(c->b, v.type.kind == INT ? "print_int" : "print_text", v.var);
    } else if (v.type.kind == TENSOR) {
        print_tensor(c, v.type.shape, unpack(c, v));
    } else if (v.type.kind == SEQUENCE) {
        print_sequence(c, v);
    } else {
        fail_on_type(c, v, "a value that can be printed");
    }
}

/* An argument may print too, and that comes first. */
static void print(compiler *c, const node *s)
{
    value *values = NEW(c, value, s->count);
    for (int i = 0; i < s->count; i++)
        values[i] = expression(c, s->parts[i]);
    for (int i = 0; i < s->count; i++)
        print_value(c, values[i]);
}

/* ---- Variables ---- */

value initial_value(compiler *c, const node *declaration, type t)
{
    move_to(c, declaration->position);
    c->declared = t;
    return declaration->parts[1] ? expression_as(c, declaration->parts[1], t) : default_value(c, t);
}

static void assignment(compiler *c, const node *s)
{
    if (!s->name->variable)
        FAIL(c, s->position, "`%s` has not been declared", s->name->text);
    c->declared = s->name->variable->type;
    assign(c, s, expression(c, s->parts[0]));
}

/* ---- Control ---- */

static bool branch(compiler *c, const node *s)
{
    open_scope(c);
    c->num_branches++;
    const bool can_end = statement(c, s);
    c->num_branches--;
    close_scope(c);
    return can_end;
}

static bool if_statement(compiler *c, const node *s)
{
    stil_if(c->b, expression_as(c, s->parts[0], bool_type).var);
    const bool first_can_end = branch(c, s->parts[1]);
    stil_else(c->b);
    const bool second_can_end = branch(c, s->parts[2]);
    stil_end(c->b);
    return first_can_end || second_can_end;
}

static void foreach(compiler *c, const node *s)
{
    const type t = type_of_node(c, s->parts[0]);
    const node *iterator = s->parts[1];
    const iteration plan = plan_iteration(c, iterator->parts[0]);
    move_to(c, iterator->position);
    declare(c, iterator, convert(c, begin_iteration(c, &plan), t), "the variable of a loop");
    branch(c, s->parts[2]);
    end_iteration(c);
}

static bool block(compiler *c, const node *s)
{
    bool can_end = true;
    open_scope(c);
    for (int i = 0; i < s->count; i++)
        can_end &= statement(c, s->parts[i]);
    close_scope(c);
    return can_end;
}

/* In a global block, it ends all the active strands, and the block goes on. */
static bool end_strand(compiler *c, strand_status status)
{
    expect_place(c, IN_UPDATE | IN_GLOBAL_STEP, status == DEAD ? "`die`" : "`stabilize`");
    if (status == DEAD && c->tree->is_grid)
        FAIL(c, c->position, "the strands of a grid cannot die; make them a collection");
    if (c->place == IN_GLOBAL_STEP) {
        CALL(c->b, "end_active_strands", stil_i64(c->b, status));
        return true;
    }
    stil_set(c->b, c->status, stil_i32(c->b, (int32_t)status));
    stil_break(c->b, c->steps);
    return false;
}

bool statement(compiler *c, const node *s)
{
    if (!s)
        return true;
    move_to(c, s->position);
    switch (s->kind) {
    case STMT_BLOCK:
        return block(c, s);
    case STMT_IF:
        return if_statement(c, s);
    case STMT_FOREACH:
        foreach(c, s);
        return true;
    case STMT_ASSIGN:
        assignment(c, s);
        return true;
    case STMT_PRINT:
        print(c, s);
        return true;
    case STMT_NEW:
        expect_place(c, IN_UPDATE, "`new`");
        if (c->tree->is_grid)
            FAIL(c, s->position, "a grid cannot gain strands; make it a collection");
        c->description->keeps_step = true;
        create_strand(c, s);
        return true;
    case STMT_RETURN:
        expect_place(c, IN_FUNCTION, "`return`");
        stil_return(c->b, expression_as(c, s->parts[0], c->function->result).var);
        return false;
    case STMT_CONTINUE:
        expect_place(c, IN_UPDATE | IN_STABILIZE | IN_GLOBAL_STEP, "`continue`");
        if (c->place == IN_GLOBAL_STEP)
            stil_return_values(c->b, NULL, 0);
        else
            stil_continue(c->b, c->steps);
        return false;
    case STMT_STABILIZE:
    case STMT_DIE:
        return end_strand(c, s->kind == STMT_DIE ? DEAD : STABLE);
    default:
        declare(c, s, initial_value(c, s, type_of_node(c, s->parts[0])), NULL);
        return true;
    }
}

/* NOLINTEND(misc-no-recursion) */
